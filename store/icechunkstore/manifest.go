package icechunkstore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sort"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/reference"
)

// The fields of the tables Manifest, ArrayManifest and ChunkRef.
const (
	manifestID          field = 0
	manifestArrays      field = 1
	manifestDictionary  field = 2
	manifestCompression field = 3

	refsNode   field = 0
	refsChunks field = 1

	chunkIndex      field = 0
	chunkInline     field = 1
	chunkOffset     field = 2
	chunkLength     field = 3
	chunkFile       field = 4
	chunkLocation   field = 5
	chunkETag       field = 6
	chunkModified   field = 7
	chunkCompressed field = 8
)

const (
	// maxLocation bounds the URL of a virtual chunk. Icechunk itself decompresses none above 1 KiB.
	maxLocation = 64 << 10
	// decoderSize is about what the decoder of a manifest's URLs holds.
	decoderSize = 64 << 10
)

// manifests loads those of a repository.
type manifests struct {
	files
	cache *reference.Cache[id, *manifest]
}

// A manifest is read in place, so only the chunks that are asked for cost more than a look at their coordinates.
type manifest struct {
	key     string
	arrays  map[[8]byte]records
	decoder func() (*zstd.Decoder, error) // of URLs
}

// open returns what a manifest holds of an array.
func (ms manifests) open(ctx context.Context, name id, node [8]byte) (chunkRefs, error) {
	m, err := ms.cache.Get(ctx, name, func() (*manifest, int64, error) {
		m := &manifest{key: "manifests/" + name.String(), arrays: map[[8]byte]records{}}
		buffer, err := ms.load(ctx, m.key, manifestFile)
		if err != nil {
			return nil, 0, reference.Required(err)
		}
		return m, int64(len(buffer)) + decoderSize, parse(m.key, func() error { return m.check(rootOf(buffer), name) })
	})
	if err != nil {
		return chunkRefs{}, err
	}
	refs, ok := m.arrays[node]
	if !ok {
		return chunkRefs{}, &fault.Corrupt{Key: m.key, Err: errors.New("it has no chunks of an array that names it")}
	}
	return chunkRefs{m, refs}, nil
}

// check runs inside parse. It follows every chunk's offsets as far as its coordinates, which are then safe to read.
func (m *manifest) check(root record, name id) error {
	if own := root.id(manifestID); own != name {
		return fmt.Errorf("it holds the manifest %s", own)
	}
	arrays, left := root.records(manifestArrays), allowance(len(root.Bytes))
	var coords, before []int64
	for i := range arrays.len {
		refs := chunkRefs{m, arrays.at(i).records(refsChunks)}
		m.arrays[[8]byte(arrays.at(i).fixed(refsNode, 8))] = refs.records
		for j := range refs.len {
			coords, before = refs.appendCoords(before[:0], j), coords
			if err := left.spend(4 * (len(coords) + 1)); err != nil {
				return err
			} else if j > 0 && slices.Compare(before, coords) >= 0 {
				return errors.New("its chunks are out of order") // so a search would miss some
			}
		}
	}
	var dictionary []byte
	if root.has(manifestDictionary) && root.GetUint8Slot(manifestCompression.slot(), zstdCompressed) == zstdCompressed {
		dictionary = root.bytes(manifestDictionary)
	}
	m.decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		if dictionary == nil {
			return nil, errors.New("there is no zstd dictionary for it")
		}
		return zstd.NewReader(nil, zstd.WithDecoderDicts(dictionary), zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(maxLocation))
	})
	return nil
}

// chunkRefs is the chunks of one array in a manifest, in the order of their coordinates.
type chunkRefs struct {
	manifest *manifest
	records
}

func (c chunkRefs) appendCoords(coords []int64, i int) []int64 {
	for index, _ := c.at(i).vector(chunkIndex, 4); len(index) > 0; index = index[4:] {
		coords = append(coords, int64(binary.LittleEndian.Uint32(index)))
	}
	return coords
}

func (c chunkRefs) find(coords []int64) (reference.Target, error) {
	var other []int64
	i, found := sort.Find(c.len, func(i int) int {
		other = c.appendCoords(other[:0], i)
		return slices.Compare(coords, other)
	})
	if !found {
		return reference.Target{}, fs.ErrNotExist
	}
	return c.target(i)
}

func (c chunkRefs) target(i int) (t reference.Target, err error) {
	err = parse(c.manifest.key, func() (err error) {
		switch r := c.at(i); {
		case r.has(chunkFile):
			t, err = reference.Immutable("chunks/"+r.id(chunkFile).String(), int64(r.uint64(chunkOffset)), int64(r.uint64(chunkLength)))
		case r.has(chunkCompressed), r.has(chunkLocation):
			t, err = c.manifest.virtual(r)
		default:
			t = reference.Inline(string(r.bytes(chunkInline)))
		}
		return err
	})
	return t, err
}

func (m *manifest) virtual(r record) (reference.Target, error) {
	location, err := m.location(r)
	if err != nil {
		return reference.Target{}, fmt.Errorf("the URL of a virtual chunk: %w", err)
	}
	t, err := reference.Span(string(location), int64(r.uint64(chunkOffset)), int64(r.uint64(chunkLength)))
	if r.has(chunkETag) {
		t = t.Checked(hasETag(r.bytes(chunkETag)))
	} else if seconds := r.uint32(chunkModified); seconds != 0 {
		t = t.Checked(unchangedSince(int64(seconds)))
	}
	return t, err
}

func (m *manifest) location(r record) ([]byte, error) {
	if !r.has(chunkCompressed) {
		if location := r.bytes(chunkLocation); len(location) <= maxLocation {
			return location, nil
		}
		return nil, fmt.Errorf("it has more than %d bytes", maxLocation)
	}
	decoder, err := m.decoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(r.bytes(chunkCompressed), nil)
}
