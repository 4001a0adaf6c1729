package zipstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// tailSize covers the end record with the longest comment, and the directory of
// some 3,000 entries.
const tailSize = 256 << 10

// An archive gives ranges of one version of a zip file.
type archive struct {
	store   store.Store
	key     string
	version store.Version
	size    int64
	joinGap int64
	tail    []byte // its last bytes
}

func openArchive(ctx context.Context, s store.Store, key string, maxBuffer int64) (*archive, error) {
	obj, err := s.Get(ctx, key, store.GetOptions{Range: store.Range{Offset: -tailSize}, AcceptWhole: true})
	if err != nil {
		return nil, err
	}
	defer obj.Body.Close()
	keep := obj.Length
	if keep > maxBuffer {
		keep = min(keep, tailSize)
	}
	tail := bytes.NewBuffer(make([]byte, 0, min(keep, tailSize)+bytes.MinRead))
	if _, err = io.CopyN(io.Discard, obj.Body, obj.Length-keep); err == nil {
		_, err = io.CopyN(tail, obj.Body, keep)
	}
	if err != nil {
		return nil, storekit.Error("open", key, storekit.Early(err))
	}
	return &archive{s, key, obj.Version, obj.Size, s.Capabilities().JoinGap, tail.Bytes()}, nil
}

// span opens bytes of the archive. The body is an io.ReaderAt where the store's is.
func (a *archive) span(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	if offset < 0 || length < 0 || length > a.size-offset {
		return nil, fmt.Errorf("the archive %s is damaged: it points outside its %d bytes", a.key, a.size)
	}
	if held := a.size - int64(len(a.tail)); offset >= held || length == 0 {
		return section(bytes.NewReader(a.tail), nil, max(offset-held, 0), length), nil
	}
	obj, err := a.store.Get(ctx, a.key, store.GetOptions{Range: store.Range{Offset: offset, Length: length}, Version: a.version})
	if err == nil && obj.Size != a.size {
		obj.Body.Close()
		err = store.ErrChanged
	}
	// Neither may reach the caller, who would read fill or start over in vain.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrChanged) {
		return nil, fmt.Errorf("the archive %s was changed or removed after it was opened", a.key)
	} else if err != nil {
		return nil, err
	}
	return obj.Body, nil
}

// read returns a few bytes of the archive.
func (a *archive) read(ctx context.Context, offset int64, length int) (record, error) {
	body, err := a.span(ctx, offset, int64(length))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data := make([]byte, length)
	if _, err := io.ReadFull(body, data); err != nil {
		return nil, storekit.Early(err)
	}
	return data, nil
}

// section returns part of src as a body that is an io.ReaderAt.
func section(src io.ReaderAt, closer io.Closer, offset, length int64) io.ReadCloser {
	return storekit.Cut(src, closer, offset+length, "", store.Range{Offset: offset}).Body
}
