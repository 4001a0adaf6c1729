package icechunkstore

import (
	"bytes"
	"context"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// An id names a snapshot, a manifest or a file of chunks.
type id [12]byte

var crockford = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ").WithPadding(base32.NoPadding)

func (i id) String() string { return crockford.EncodeToString(i[:]) }

func parseID(text string) (i id, ok bool) {
	text = strings.ToUpper(text)
	decoded, _ := crockford.DecodeString(text)
	copy(i[:], decoded)
	return i, i.String() == text
}

// Each of a repository's own files starts with the magic, the name of its writer, and
// one byte each for the version, the kind of file and the compression.
const (
	magic      = "ICE🧊CHUNK"
	headerSize = len(magic) + 24 + 3

	newestVersion = 2
)

// The kinds of files.
const (
	snapshotFile = 1
	manifestFile = 2
	repoFile     = 6
)

// The compressions.
const (
	uncompressed = iota
	zstdCompressed
)

var errNoMagic = errors.New("it does not start as Icechunk's files do")

// files reads the files of a repository.
type files struct {
	store store.Store
	limit int64
}

// load returns the FlatBuffer in a file.
func (f files) load(ctx context.Context, key string, kind byte) ([]byte, error) {
	obj, err := f.store.Get(ctx, key, store.GetOptions{})
	if err != nil {
		return nil, err
	}
	defer obj.Body.Close()
	header := make([]byte, min(int64(headerSize), obj.Length))
	if _, err := io.ReadFull(obj.Body, header); err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	compression, err := checkHeader(key, header, kind)
	if err != nil {
		return nil, err
	}
	limit := min(f.limit, math.MaxInt32-1<<20) // no FlatBuffer is larger
	if obj.Length > limit {
		return nil, fault.Limit("the size of "+key, limit)
	}
	body, err := reference.ReadRest(key, obj)
	if err != nil || compression == uncompressed {
		return slices.Clip(body), err
	}
	return decompress(key, body, limit)
}

func checkHeader(key string, header []byte, kind byte) (compression byte, err error) {
	if !bytes.HasPrefix(header, []byte(magic)) {
		return 0, &fault.Corrupt{Key: key, Err: errNoMagic}
	} else if len(header) < headerSize {
		return 0, &fault.Corrupt{Key: key, Err: io.ErrUnexpectedEOF}
	}
	version, found, compression := header[headerSize-3], header[headerSize-2], header[headerSize-1]
	switch {
	case version > newestVersion:
		return 0, newerVersion(key, version)
	case version == 0 || found != kind:
		return 0, &fault.Corrupt{Key: key, Err: fmt.Errorf("its header has version %d and file type %d, where type %d belongs", version, found, kind)}
	case compression > zstdCompressed:
		return 0, fault.Refusal(fmt.Sprintf("%s has Icechunk's compression %d, which is not read", key, compression))
	}
	return compression, nil
}

func newerVersion(key string, version byte) error {
	return fault.Refusal(fmt.Sprintf("%s is in version %d of Icechunk's format, and only versions 1, 2 and 2.1 are read", key, version))
}

func decompress(key string, frames []byte, limit int64) ([]byte, error) {
	// Icechunk's frames do not give their size, and a guess that is too small costs a second try.
	scratch := buffer.Get(int(min(16*int64(len(frames))+4096, limit, 64<<20)))
	defer buffer.Put(scratch)
	data, err := zstdframe.Decode(scratch[:0], frames, bounds.Limited(limit))
	if errors.Is(err, fault.ErrLimit) {
		return nil, fault.Limit("the decompressed size of "+key, limit)
	} else if err != nil {
		return nil, &fault.Corrupt{Key: key, Err: err}
	}
	if len(data) <= cap(scratch) { // so it may lie there
		data = slices.Clone(data)
	}
	return slices.Clip(data), nil
}
