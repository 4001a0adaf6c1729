package rechunk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// checkDecodes reads the values of b, whose bytes are about to be copied as they are. A link
// in a stranger's store would otherwise carry any file of the user's out with the copy.
func (r *run) checkDecodes(ctx context.Context, l *lane, b box) error {
	for part := range b.split(nd.Regular(r.checked)) {
		if err := r.readSource(ctx, part.packed(), l.other.Take(r.To.Type, part.len())); err != nil {
			return err
		}
	}
	return nil
}

// moveChunks puts encoded chunks into other objects.
func (r *run) moveChunks(ctx context.Context, tasks []box, around box) error {
	chunk := r.source.cell
	// corners selects the first element of each chunk of b, with its place among those of around.
	corners := func(b box, origin func(axis int) int64) nd.Selection {
		sel := b.inCells(chunk).within(around.inCells(chunk).packed())
		for i := range sel.Dims {
			sel.Dims[i].Start, sel.Dims[i].Step = origin(i)+b.origin[i], chunk[i]
		}
		return sel
	}
	chunks, err := r.from.ReadEncoded(ctx, corners(around, func(axis int) int64 { return r.From.Picks[axis].Start }))
	if err != nil {
		return err
	}
	return r.to.Budget.Each(ctx, len(tasks), func(i int) error {
		return r.to.WriteEncoded(ctx, corners(tasks[i], func(int) int64 { return 0 }), chunks)
	})
}

// moveObject copies the object that holds b as it is.
func (r *run) moveObject(ctx context.Context, b box) error {
	from, to := make([]int64, len(b.origin)), make([]int64, len(b.origin))
	for i, at := range b.origin {
		from[i], to[i] = r.from.Grid[i].Find(r.From.Picks[i].Start+at), r.grid[i].Find(at)
	}
	key := r.from.Key(from)
	got, err := r.from.Store.Get(ctx, key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		if err := r.from.CheckStale(ctx, r.From.Picks.Selection(), true); err != nil {
			return err
		}
		return r.to.Store.Delete(ctx, r.to.Key(to), store.Condition{})
	} else if err != nil {
		return err
	}
	defer got.Body.Close()
	value, done, err := r.hold(ctx, got)
	if err != nil {
		return fmt.Errorf("read %s%s: %w", r.from.Path, key, err)
	}
	defer done()
	return r.to.Store.Put(ctx, r.to.Key(to), value, store.Condition{})
}

// hold makes an object one that can be read again: in memory, or in a temporary file if
// it is too large for that.
func (r *run) hold(ctx context.Context, got *store.Object) (_ store.Value, done func(), err error) {
	if float64(got.Length) <= r.room/2 {
		if err := r.holding.Acquire(ctx, got.Length); err != nil {
			return nil, nil, err
		}
		data := buffer.Get(int(got.Length))
		done = func() {
			buffer.Put(data)
			r.holding.Release(got.Length)
		}
		if _, err := io.ReadFull(got.Body, data); err != nil {
			done()
			return nil, nil, err
		}
		return bytes.NewReader(data), done, nil
	}
	return OnDisk(got, r.TempDir)
}

// OnDisk makes an object one that can be read again without holding it in memory: as the
// file that it is, or as a temporary one in dir.
func OnDisk(got *store.Object, dir string) (_ store.Value, done func(), err error) {
	if file, ok := got.Body.(io.ReaderAt); ok {
		return io.NewSectionReader(file, 0, got.Length), func() {}, nil
	}
	file, err := os.CreateTemp(dir, "gozarr-*")
	if err != nil {
		return nil, nil, err
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing, where the system allows it
	done = func() {
		file.Close()
		_ = os.Remove(file.Name())
	}
	if _, err := io.CopyN(file, got.Body, got.Length); err != nil {
		done()
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, got.Length), done, nil
}
