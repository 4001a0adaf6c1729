// Package appender takes the slices of an array as they come, and stores each row of objects once.
package appender

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/zarrerr"
)

// writerMemory is what a Writer holds unless the options say otherwise.
const writerMemory = 256 << 20

// A Writer takes slices along the first axis, and stores each row of objects once it is whole.
// Slices that it has accepted wait until they are stored, whatever fails meanwhile.
type Writer struct {
	node   *core.Node
	array  *core.Array
	slice  int64 // elements in one
	memory int64

	start, count int64        // the slices that wait,
	held         dtype.Values // in memory
	spill        *scan.Spill  // or else in a file

	// unconfirmed counts the slices of an append that failed after they were written, and
	// so may have grown the array all the same. They are still held.
	unconfirmed int64

	overtaken error // set once another writer has changed the shape, which nothing mends
	closed    bool
}

// New returns a writer whose first slice is number start.
func New(ctx context.Context, n *core.Node, start int64) (*Writer, error) {
	known := n.Layout().Shape
	a, err := n.WritableAsStored(ctx)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) == 0 {
		return nil, errors.New("an array without axes has no slices")
	}
	// The caller means to append, and would overwrite what it has not seen.
	if len(known) > 0 && start == known[0] && start < a.Shape[0] {
		return nil, fmt.Errorf("%w: it ends at slice %d by now, and not at %d", zarrerr.ErrClash, a.Shape[0], start)
	}
	if start < 0 || start > a.Shape[0] {
		return nil, fmt.Errorf("cannot start at slice %d of %d", start, a.Shape[0])
	}
	slice, ok := nd.Product(math.MaxInt64>>16, a.Shape[1:]...)
	if !ok || slice == 0 {
		return nil, fmt.Errorf("slices of shape %v cannot be streamed", a.Shape[1:])
	}
	return &Writer{node: n, array: a, slice: slice, memory: cmp.Or(n.Env().Options.Memory, writerMemory), start: start}, nil
}

// Type returns the type of the elements.
func (w *Writer) Type() dtype.Type { return w.array.Type }

// room returns how many slices lie between the first that waits and the end of its object.
func (w *Writer) room() int64 {
	axis := w.array.Grid[0]
	if w.start >= axis.End() {
		return axis[len(axis)-1].Length // a rectilinear grid gains a cell like its last
	}
	start, length := axis.Cell(axis.Find(w.start))
	return start + length - w.start
}

// Position returns the number of the next slice. All before it have been accepted.
func (w *Writer) Position() int64 { return w.start + w.count }

var errClosed = errors.New("the writer is closed")

// Write takes whole slices. If it fails, it has accepted only those that it has stored.
func (w *Writer) Write(ctx context.Context, values dtype.Values) error {
	t := w.array.Type
	total := int64(element.Len(t, values))
	switch {
	case w.closed:
		return errClosed
	case w.overtaken != nil:
		return w.overtaken
	case total%w.slice != 0:
		return fmt.Errorf("%d values are no whole number of slices of shape %v", total, w.array.Shape[1:])
	}
	if err := w.confirm(ctx); err != nil {
		return err
	}
	// A slice that is refused later would keep those beside it from being stored.
	if err := w.array.CheckValues(ctx, values); err != nil {
		return err
	}
	for at := int64(0); at < total; {
		n := min((total-at)/w.slice, w.room()-w.count)
		err := w.hold(element.Slice(t, values, int(at), int(at+n*w.slice)))
		w.count += n
		if err == nil && w.count == w.room() {
			err = w.store(ctx)
		}
		if err != nil {
			w.count -= n
			return err
		}
		at += n * w.slice
	}
	return nil
}

// hold puts values after the slices that wait.
func (w *Writer) hold(values dtype.Values) (err error) {
	t := w.array.Type
	row, fits := nd.Product(element.Fitting(t, w.memory), w.room(), w.slice)
	if w.count == 0 && w.spill == nil && !fits && t.Size() > 0 {
		if w.spill, err = scan.NewSpill(t); err != nil {
			return err
		}
		w.held = dtype.Values{}
	}
	if w.spill != nil {
		b := nd.Whole(slices.Clone(w.array.Shape))
		b.Origin[0], b.Shape[0] = w.count, int64(element.Len(t, values))/w.slice
		return w.spill.Write(nd.Whole(w.array.Shape), b, values)
	}
	if w.count == 0 {
		w.held = dtype.Values{Bytes: slices.Grow(w.held.Bytes[:0], int(row)*t.Size())}
	}
	kept := element.Slice(t, w.held, 0, int(w.count*w.slice))
	w.held = dtype.Values{
		Bytes:   append(w.held.Bytes[:len(kept.Bytes)], values.Bytes...),
		Strings: append(w.held.Strings[:len(kept.Strings)], values.Strings...),
	}
	return nil
}

// box picks the place in the array of the first count slices that are held.
func (w *Writer) box(count int64) index.Picks {
	origin, shape := make([]int64, len(w.array.Shape)), slices.Clone(w.array.Shape)
	origin[0], shape[0] = w.start, count
	return index.Box(origin, shape)
}

// each calls use with the first count slices that are held, in boxes that divide no object of a.
func (w *Writer) each(ctx context.Context, a *core.Array, count int64, use scan.WriteFunc) error {
	box := w.box(count)
	if w.spill == nil {
		return use(ctx, box, element.Slice(a.Type, w.held, 0, int(count*w.slice)))
	}
	return w.spill.Feed(ctx, a, box, w.memory, use)
}

// store stores the slices that wait, growing the array if they reach past its end.
func (w *Writer) store(ctx context.Context) (err error) {
	if w.Position() <= w.array.Shape[0] {
		err = w.write(ctx, w.array)
	} else {
		err = w.extend(ctx)
	}
	if err == nil {
		w.start, w.count = w.Position(), 0
	}
	return err
}

func (w *Writer) write(ctx context.Context, a *core.Array) error {
	if err := a.CheckSafe(w.box(w.count)); err != nil {
		return err
	}
	// Write has checked each value, which may be all there is to check.
	if a.NeedsDryRun(w.box(w.count)) && !a.JudgesValuesAlone() {
		if err := w.each(ctx, a, w.count, a.DryRun); err != nil {
			return err
		}
	}
	return w.each(ctx, a, w.count, a.Write)
}

func (w *Writer) extend(ctx context.Context) error {
	unchanged := func(stored *core.Array) (int64, error) {
		if stored.Type != w.array.Type || !slices.Equal(stored.Shape, w.array.Shape) {
			w.overtaken = fmt.Errorf("%w: it is now %v, not %v", zarrerr.ErrClash, stored.Shape, w.array.Shape)
			return 0, w.overtaken
		}
		return w.Position() - stored.Shape[0], nil
	}
	var written *core.Array
	_, err := w.node.Append(ctx, 0, unchanged, func(grown *core.Array, _ int64) error {
		err := w.write(ctx, grown)
		if err == nil {
			written = grown
		}
		return err
	})
	if err == nil {
		w.array = written // from here on every row extends it again
	} else if written != nil {
		w.unconfirmed = w.count
	}
	return err
}

// confirm finds out whether the last append grew the array although it failed, as when the
// answer to its last request was lost. Only the values tell that from a rival's append.
func (w *Writer) confirm(ctx context.Context) error {
	if w.unconfirmed == 0 {
		return nil
	}
	a, err := w.node.WritableAsStored(ctx)
	if err != nil {
		return err
	}
	shape := slices.Clone(w.array.Shape)
	shape[0] = w.start + w.unconfirmed
	if a.Type == w.array.Type && slices.Equal(a.Shape, shape) {
		ours := true
		var buf element.Buffer
		err := w.each(ctx, a, w.unconfirmed, func(ctx context.Context, picks index.Picks, values dtype.Values) error {
			stored := buf.Take(a.Type, element.Len(a.Type, values))
			err := a.Read(ctx, picks, stored)
			ours = ours && bytes.Equal(stored.Bytes, values.Bytes) && slices.Equal(stored.Strings, values.Strings)
			return err
		})
		if err != nil {
			return err
		} else if ours {
			w.array = a // the slices now lie inside it, where storing them again changes nothing
		}
	}
	w.unconfirmed = 0
	return nil
}

// Flush stores the slices that wait. If it fails, they go on waiting.
func (w *Writer) Flush(ctx context.Context) error {
	if w.count == 0 || w.overtaken != nil {
		return w.overtaken
	}
	if err := w.confirm(ctx); err != nil {
		return err
	}
	return w.store(ctx)
}

// Close is Flush, and closes the writer if that succeeds.
func (w *Writer) Close(ctx context.Context) error {
	if err := w.Flush(ctx); err != nil {
		return err
	}
	w.spill.Close()
	w.closed, w.held, w.spill = true, dtype.Values{}, nil
	return nil
}
