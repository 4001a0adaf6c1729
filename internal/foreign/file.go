package foreign

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// The first request of a file takes so many bytes, from a disk and across a network.
const nearHead, farHead = 4 << 10, 1 << 20

// A File gives ranges of one version of an object. It holds nothing open, and has no cache of its own.
type File struct {
	holder  store.Store
	key     string
	size    int64
	version store.Version
	state   store.Version // of its chunks: that of the file, and of those that have led to it
	joinGap int64
	pool    budget.Pool // for the requests that gather one chunk

	expected expected
}

// OpenFile opens the object at key, in one request, and returns its first bytes as well.
// The error matches [fs.ErrNotExist] only if there is no such object.
func OpenFile(ctx context.Context, s store.Store, key string) (_ *File, head []byte, err error) {
	caps := s.Capabilities()
	f := &File{holder: s, key: key, joinGap: caps.JoinGap, pool: budget.NewPool(1)}
	first := store.Range{Length: nearHead}
	if f.isFar() {
		first.Length, f.pool = farHead, budget.NewPool(max(caps.Concurrency, 1))
	}
	got, err := s.Get(ctx, key, store.GetOptions{Range: first, AcceptWhole: true})
	if err != nil {
		return nil, nil, err
	}
	f.size, f.version, f.state = got.Size, got.Version, got.Version
	if got, err = f.keep(got, first, f.isFar()); err != nil {
		return nil, nil, storekit.Error("open", key, err)
	}
	defer got.Body.Close()
	head = make([]byte, min(got.Length, nearHead))
	if _, err := io.ReadFull(got.Body, head); err != nil {
		return nil, nil, storekit.Error("open", key, storekit.Early(err))
	}
	return f, head, nil
}

// OpenBeside is OpenFile for a file that f names. That has to lie in the same folder.
func (f *File) OpenBeside(ctx context.Context, name string) (_ *File, head []byte, err error) {
	if !store.ValidKey(name) || strings.ContainsAny(name, `/\`) {
		return nil, nil, fault.Refusal(fmt.Sprintf("%s names the file %.200q, but only those in its own folder are read", f.key, name))
	}
	other, head, err := OpenFile(ctx, f.holder, path.Join(path.Dir(f.key), name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s names the file %.200q, which is missing", f.key, name)
	} else if err == nil && other.state != "" {
		other.state += " " + f.state
	}
	return other, head, err
}

// Holder returns the store that has the file.
func (f *File) Holder() store.Store { return f.holder }

// Key returns the file's key in the store that holds it.
func (f *File) Key() string { return f.key }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.size }

func (f *File) address() string { return address.Join(f.holder.Capabilities().Address, f.key) }

// isFar reports whether a request costs more than a neighborhood of bytes does.
func (f *File) isFar() bool { return f.joinGap >= neighborhood }

// Structure returns a store in which every key is this version of the file, for a parser of its
// structure. What the parser reads across a network stays at hand for a while.
func (f *File) Structure() store.Store { return structure{f.holder, f} }

type structure struct {
	store.Store
	file *File
}

// Capabilities counts a zip file on a disk as local too.
func (s structure) Capabilities() store.Capabilities {
	caps := s.Store.Capabilities()
	caps.Local = !s.file.isFar()
	return caps
}

func (s structure) Get(ctx context.Context, _ string, opts store.GetOptions) (*store.Object, error) {
	var r, around store.Range
	r.Offset, r.Length = opts.Range.Clip(s.file.size)
	if s.file.isFar() && r.Length <= longestInMemory {
		around = r
	}
	return s.file.get(ctx, r, around)
}

// getChunk opens a range of a chunk of the given size.
func (f *File) getChunk(ctx context.Context, r store.Range, size int64) (*store.Object, error) {
	var around store.Range
	if f.isFar() && size <= smallChunk {
		around = f.around(r)
	}
	return f.get(ctx, r, around)
}

// ReadChunk sets dst to the bytes from offset on.
func (f *File) ReadChunk(ctx context.Context, dst []byte, offset int64) error {
	got, err := f.getChunk(ctx, store.Range{Offset: offset, Length: int64(len(dst))}, int64(len(dst)))
	if err != nil {
		return err
	}
	defer got.Body.Close()
	if _, err := io.ReadFull(got.Body, dst); err != nil {
		return storekit.Early(err)
	}
	return nil
}

// Stream opens a long range of the file, to be read once from its start.
func (f *File) Stream(ctx context.Context, r store.Range) (io.ReadCloser, error) {
	got, err := f.get(ctx, r, store.Range{})
	if err != nil {
		return nil, err
	}
	return got.Body, nil
}

// get opens r, in which a length of 0 means no bytes. Unless around is empty, that is what a request asks for and keeps.
func (f *File) get(ctx context.Context, r, around store.Range) (*store.Object, error) {
	if err := f.holds(r.Offset + r.Length); err != nil {
		return nil, err
	}
	if r.Length == 0 {
		got := inMemory(nil, f.version, r)
		got.Offset, got.Size = r.Offset, f.size
		return got, nil
	}
	for {
		e, mine := recent.find(f, r, around)
		if e == nil {
			got, err := f.request(ctx, r)
			if err != nil {
				return nil, err
			}
			return f.keep(got, r, false)
		}
		if mine {
			got, err := f.request(ctx, around)
			if err := recent.fill(e, got, err); err != nil {
				return nil, err
			}
		}
		// If another's request has failed, that may be for a reason of its own.
		if got, err := e.open(ctx, r); got != nil || err != nil {
			return got, err
		}
	}
}

// keep returns r from an answer, which it puts among the recent ones if that is wanted. So it does with
// all of a file that came unasked, as from a server without ranges or a zip's compressed entry.
func (f *File) keep(got *store.Object, r store.Range, wanted bool) (*store.Object, error) {
	if _, length := r.Clip(f.size); got.Length == length && !wanted {
		return got, nil
	}
	e := newExcerpt(f, store.Range{})
	if err := recent.fill(e, got, nil); err != nil {
		return nil, err
	}
	return e.cut(r), nil
}

// request asks the holder for a range, and may get all of the file.
func (f *File) request(ctx context.Context, r store.Range) (*store.Object, error) {
	return f.checked(f.holder.Get(ctx, f.key, store.GetOptions{Range: r, Version: f.version, AcceptWhole: true}))
}

// Confirm fails if the file is no longer the one that was opened.
func (f *File) Confirm(ctx context.Context) error {
	got, err := f.checked(f.holder.Get(ctx, f.key, store.GetOptions{Range: store.Range{Length: 1}, Version: f.version}))
	if err != nil {
		return err
	}
	return got.Body.Close()
}

func (f *File) checked(got *store.Object, err error) (*store.Object, error) {
	if err == nil && got.Size != f.size {
		got.Body.Close()
		err = store.ErrChanged
	}
	// Neither may reach the caller, who would read fill or start over in vain.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrChanged) {
		return nil, fmt.Errorf("the file %s has changed, or is gone, since it was opened", f.key)
	}
	return got, err
}

// A truncation is the error for data that lies past the end of a file.
type truncation struct{ end, size int64 }

func (t truncation) Error() string {
	return fmt.Sprintf("the file is truncated: it has %d bytes, but these values end at byte %d", t.size, t.end)
}

func (f *File) holds(end int64) error {
	if end > f.size {
		return truncation{end, f.size}
	}
	return nil
}
