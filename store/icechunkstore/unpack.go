package icechunkstore

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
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

// An unpacker fills a manifest from its file.
type unpacker struct {
	*manifest
	left    allowance
	known   map[string]text // the URLs and ETags so far
	scratch []byte
}

// unpack runs inside parse.
func (m *manifest) unpack(root record, name id) error {
	if own := root.id(manifestID); own != name {
		return fmt.Errorf("it holds the manifest %s", own)
	}
	if root.has(manifestDictionary) && root.GetUint8Slot(manifestCompression.slot(), zstdCompressed) == zstdCompressed {
		m.useDictionary(root.bytes(manifestDictionary))
	}
	u := &unpacker{manifest: m, left: allowance(len(root.Bytes)), known: map[string]text{}}
	arrays := root.records(manifestArrays)
	for i := range arrays.len {
		chunks, err := u.array(arrays.at(i).records(refsChunks))
		if err != nil {
			return err
		}
		m.arrays[[8]byte(arrays.at(i).fixed(refsNode, 8))] = chunks
	}
	m.texts = slices.Clone(m.texts) // without the room that it has grown into
	return nil
}

func (u *unpacker) array(refs records) ([]chunk, error) {
	const least = 16 // that a chunk takes in the file
	if err := u.left.spend(least * refs.len); err != nil {
		return nil, err
	}
	chunks := make([]chunk, refs.len)
	var before chunk
	for i := range chunks {
		size := len(u.texts)
		c, err := u.chunk(refs.at(i), before)
		if err == nil {
			err = u.left.spend(max(len(u.texts)-size-least, 0))
		}
		if err != nil {
			return nil, err
		} else if i > 0 && bytes.Compare(u.texts.at(before.coords), u.texts.at(c.coords)) >= 0 {
			return nil, errors.New("its chunks are out of order") // so a search would miss some
		}
		chunks[i], before = c, c
	}
	return chunks, nil
}

func (u *unpacker) chunk(r record, before chunk) (chunk, error) {
	c := chunk{offset: r.uint64(chunkOffset), length: r.uint64(chunkLength), modified: r.uint32(chunkModified)}
	u.scratch = u.scratch[:0]
	for index, _ := r.vector(chunkIndex, 4); len(index) > 0; index = index[4:] {
		u.scratch = append(u.scratch, index[3], index[2], index[1], index[0])
	}
	c.coords = u.texts.add(u.scratch)

	kind, source := sourceOf(r)
	u.scratch = append(append(u.scratch[:0], kind), source...)
	if kind == ownBytes || kind == ownFile {
		c.source = u.texts.add(u.scratch)
		return c, nil
	}
	var etag []byte
	if r.has(chunkETag) {
		etag = r.bytes(chunkETag)
	}
	if len(source) > maxLocation || len(etag) > maxLocation {
		return c, fmt.Errorf("a URL or an ETag has more than %d bytes", maxLocation)
	}
	c.source = u.shared(u.scratch, before.source)
	if etag != nil {
		c.etag = u.shared(etag, before.etag)
	}
	return c, nil
}

func sourceOf(r record) (kind byte, source []byte) {
	switch {
	case r.has(chunkFile):
		return ownFile, r.fixed(chunkFile, len(id{}))
	case r.has(chunkCompressed):
		return compressedURL, r.bytes(chunkCompressed)
	case r.has(chunkLocation):
		return plainURL, r.bytes(chunkLocation)
	}
	return ownBytes, r.bytes(chunkInline)
}

// shared returns the one place of a text. Most often it is that of the chunk before.
func (u *unpacker) shared(content []byte, likely text) text {
	if likely != 0 && bytes.Equal(u.texts.at(likely), content) {
		return likely
	}
	place, known := u.known[string(content)]
	if !known {
		place = u.texts.add(content)
		u.known[string(content)] = place
	}
	return place
}
