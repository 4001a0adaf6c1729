package icechunkstore

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/reference"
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

// A manifest says where chunks are. Its file spells out a URL for each virtual chunk,
// and can be five times as large as this form, which has each URL once.
type manifest struct {
	key     string
	arrays  map[[8]byte][]chunk // by node, in the order of their coordinates
	texts   texts
	decoder func() (*zstd.Decoder, error) // of URLs, or nil
}

type chunk struct {
	offset, length uint64
	coords         text // as uint32 in big-endian order, so that they sort as bytes
	source         text // a byte for its kind, and then the rest
	etag           text // or 0
	modified       uint32
}

// The kinds of sources.
const (
	ownBytes = iota
	ownFile
	plainURL
	compressedURL
)

// texts holds many small strings of bytes, each after its length. A text is the place of one.
type (
	texts []byte
	text  uint32
)

func (t texts) at(place text) []byte {
	return t[place:][:binary.LittleEndian.Uint32(t[place-4:])]
}

func (t *texts) add(content []byte) text {
	*t = append(binary.LittleEndian.AppendUint32(*t, uint32(len(content))), content...)
	return text(len(*t) - len(content))
}

// open returns a manifest, and the chunks that it has of an array.
func (ms manifests) open(ctx context.Context, name id, node [8]byte) (*manifest, []chunk, error) {
	m, err := ms.cache.Get(ctx, name, func() (*manifest, int64, error) {
		m := &manifest{key: "manifests/" + name.String(), arrays: map[[8]byte][]chunk{}}
		buffer, err := ms.load(ctx, m.key, manifestFile)
		if err != nil {
			return nil, 0, reference.Required(err)
		}
		err = parse(m.key, func() error { return m.unpack(rootOf(buffer), name) })
		return m, m.size(), err
	})
	if err != nil {
		return nil, nil, err
	}
	chunks, ok := m.arrays[node]
	if !ok {
		return nil, nil, &fault.Corrupt{Key: m.key, Err: errors.New("it has no chunks of an array that names it")}
	}
	return m, chunks, nil
}

func (m *manifest) size() int64 {
	size := cap(m.texts)
	for _, chunks := range m.arrays {
		size += 64 + len(chunks)*int(unsafe.Sizeof(chunk{}))
	}
	if m.decoder != nil {
		size += decoderSize
	}
	return int64(size)
}

func (m *manifest) useDictionary(dictionary []byte) {
	place := m.texts.add(dictionary)
	m.decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderDicts(m.texts.at(place)), zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(maxLocation))
	})
}

func (m *manifest) appendCoords(coords []int64, c chunk) []int64 {
	for rest := m.texts.at(c.coords); len(rest) > 0; rest = rest[4:] {
		coords = append(coords, int64(binary.BigEndian.Uint32(rest)))
	}
	return coords
}

// find takes coordinates that fit a uint32.
func (m *manifest) find(chunks []chunk, coords []int64) (reference.Target, error) {
	want := make([]byte, 0, 32)
	for _, at := range coords {
		want = binary.BigEndian.AppendUint32(want, uint32(at))
	}
	i, found := slices.BinarySearchFunc(chunks, want, func(c chunk, want []byte) int { return bytes.Compare(m.texts.at(c.coords), want) })
	if !found {
		return reference.Target{}, fs.ErrNotExist
	}
	return m.target(chunks[i])
}

func (m *manifest) target(c chunk) (t reference.Target, err error) {
	source := m.texts.at(c.source)
	switch kind, rest := source[0], source[1:]; kind {
	case ownBytes:
		t = reference.Inline(string(rest))
	case ownFile:
		t, err = reference.Immutable("chunks/"+id(rest).String(), int64(c.offset), int64(c.length))
	case plainURL:
		t, err = m.virtual(c, rest)
	case compressedURL:
		if rest, err = m.decompressURL(rest); err == nil {
			t, err = m.virtual(c, rest)
		}
	}
	if err != nil {
		return t, &fault.Corrupt{Key: m.key, Err: err}
	}
	return t, nil
}

func (m *manifest) virtual(c chunk, location []byte) (reference.Target, error) {
	t, err := reference.Span(string(location), int64(c.offset), int64(c.length))
	if c.etag != 0 {
		t = t.Checked(hasETag(string(m.texts.at(c.etag))))
	} else if c.modified != 0 {
		t = t.Checked(unchangedSince(int64(c.modified)))
	}
	return t, err
}

func (m *manifest) decompressURL(frame []byte) (url []byte, err error) {
	if m.decoder == nil {
		return nil, errors.New("it has a compressed URL, and no zstd dictionary")
	}
	decoder, err := m.decoder()
	if err == nil {
		url, err = decoder.DecodeAll(frame, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("a compressed URL: %w", err)
	}
	return url, nil
}
