// Package appender takes the slices of an array as they come, and stores each row of objects once.
package appender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/zarrerr"
)

// writerMemory is what a Writer holds unless the options say otherwise. Up to half of it is
// for the values that wait. A quarter is left for the codecs' own state and for garbage,
// and the rest is for what has been encoded.
const writerMemory = 256 << 20

// A Writer takes slices along the first axis, and stores each row of objects once it is whole.
// Slices that it has accepted wait until they are stored, whatever fails meanwhile.
type Writer struct {
	node   *core.Node
	array  *core.Array
	slice  int64 // elements in one
	memory int64

	start   int64        // the first slice that waits
	waiting int64        // how many elements do,
	held    dtype.Values // in memory
	spill   *scan.Spill  // or else in a file, from which they go through held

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
func (w *Writer) Position() int64 { return w.start + w.waiting/w.slice }

var errClosed = errors.New("the writer is closed")

// Write takes whole slices, or whole planes of them. If it fails, it has accepted only those that it has stored.
func (w *Writer) Write(ctx context.Context, values dtype.Values) error {
	t, shape := w.array.Type, w.array.Shape
	total, plane := int64(element.Len(t, values)), shape[max(len(shape)-2, 1):]
	switch {
	case w.closed:
		return errClosed
	case w.overtaken != nil:
		return w.overtaken
	case len(shape) <= 3 && total%w.slice != 0:
		return fmt.Errorf("%d values are no whole number of slices of shape %v", total, plane)
	case total%int64(nd.Whole(plane).Len()) != 0:
		return fmt.Errorf("%d values are no whole number of slices of shape %v, or of their planes of shape %v", total, shape[1:], plane)
	}
	if err := w.confirm(ctx); err != nil {
		return err
	}
	// A slice that is refused later would keep those beside it from being stored.
	if err := w.array.CheckValues(ctx, values); err != nil {
		return err
	}
	for at := int64(0); at < total; {
		n, full := total-at, (w.waiting+total-at)/w.slice >= w.room()
		if full {
			n = w.room()*w.slice - w.waiting
		}
		if err := w.accept(ctx, element.Slice(t, values, int(at), int(at+n)), full); err != nil {
			return err
		}
		at += n
	}
	return nil
}

// accept puts values after those that wait, and stores all of them if that makes the row full.
func (w *Writer) accept(ctx context.Context, values dtype.Values, full bool) error {
	count := w.room()
	direct := full && w.waiting == 0 // a whole row needs no copy
	if !direct {
		if err := w.hold(values); err != nil {
			return err
		}
	}
	if !full {
		w.waiting += int64(element.Len(w.array.Type, values))
		return nil
	}
	r := w.row(count)
	if direct {
		r.values, r.spill = values, nil
	}
	err := w.store(ctx, r)
	if err == nil {
		w.start, w.waiting = w.start+count, 0
	} else if direct && w.unconfirmed > 0 && w.hold(values) != nil {
		w.unconfirmed = 0 // which takes the append for a rival's, if it was made
	}
	return err
}

// hold puts values after those that wait.
func (w *Writer) hold(values dtype.Values) error {
	t := w.array.Type
	if w.held.Bytes == nil && t.Size() > 0 {
		if err := w.makeRoom(); err != nil {
			return err
		}
	}
	switch n := int64(element.Len(t, values)); {
	case w.spill != nil:
		return w.spill.Write(nd.Whole([]int64{w.waiting + n}), nd.Box{Origin: []int64{w.waiting}, Shape: []int64{n}}, values)
	case t.Size() > 0:
		copy(w.held.Bytes[int(w.waiting)*t.Size():], values.Bytes)
	default:
		w.held.Strings = append(w.held.Strings[:w.waiting], values.Strings...)
	}
	return nil
}

// makeRoom does so for the longest row, since a buffer that grew would leave garbage of its size.
func (w *Writer) makeRoom() (err error) {
	t := w.array.Type
	n, fits := nd.Product(element.Fitting(t, w.memory/2), slices.Max(w.array.Grid[0].Lengths()), w.slice)
	if !fits {
		if w.spill, err = scan.NewSpill(t); err != nil {
			return err
		}
		n = element.Fitting(t, w.memory/8*3) // as much as is then left for encoding it
	}
	w.held.Bytes = buffer.Make[byte](int(n) * t.Size())
	return nil
}

// row returns the first count slices that are held.
func (w *Writer) row(count int64) row {
	box := nd.Whole(slices.Clone(w.array.Shape))
	box.Origin[0], box.Shape[0] = w.start, count
	return row{box: box, values: w.held, spill: w.spill, memory: w.memory/4*3 - int64(len(w.held.Bytes))}
}

// store stores a row, growing the array if it reaches past its end.
func (w *Writer) store(ctx context.Context, r row) error {
	if w.start+r.box.Shape[0] <= w.array.Shape[0] {
		return write(ctx, w.array, r)
	}
	return w.extend(ctx, r)
}

func write(ctx context.Context, a *core.Array, r row) error {
	picks := index.Box(r.box.Origin, r.box.Shape)
	if err := a.CheckSafe(ctx, picks); err != nil {
		return err
	}
	// Write has checked each value, which may be all there is to check.
	if a.NeedsDryRun(picks) && !a.JudgesValuesAlone() {
		if err := r.writeTo(ctx, a.Discarding()); err != nil {
			return err
		}
	}
	return r.writeTo(ctx, a)
}

func (w *Writer) extend(ctx context.Context, r row) error {
	unchanged := func(stored *core.Array) (int64, error) {
		if stored.Type != w.array.Type || !slices.Equal(stored.Shape, w.array.Shape) {
			w.overtaken = fmt.Errorf("%w: it is now %v, not %v", zarrerr.ErrClash, stored.Shape, w.array.Shape)
			return 0, w.overtaken
		}
		return w.start + r.box.Shape[0] - stored.Shape[0], nil
	}
	var written *core.Array
	_, err := w.node.Append(ctx, 0, unchanged, func(grown *core.Array, _ int64) error {
		err := write(ctx, grown, r)
		if err == nil {
			written = grown
		}
		return err
	})
	if err == nil {
		w.array = written // from here on every row extends it again
	} else if written != nil {
		w.unconfirmed = r.box.Shape[0]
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
		ours, err := w.row(w.unconfirmed).isIn(ctx, a)
		if err != nil {
			return err
		} else if ours {
			w.array = a // the slices now lie inside it, where storing them again changes nothing
		}
	}
	w.unconfirmed = 0
	return nil
}

// Flush stores the whole slices that wait. If it fails, they go on waiting. So they do
// before a slice that has been begun, which then need not move.
func (w *Writer) Flush(ctx context.Context) error {
	count := w.waiting / w.slice
	if count == 0 || w.overtaken != nil {
		return w.overtaken
	}
	if err := w.confirm(ctx); err != nil {
		return err
	}
	err := w.store(ctx, w.row(count))
	if err == nil && w.waiting%w.slice == 0 {
		w.start, w.waiting = w.start+count, 0
	}
	return err
}

// Close is Flush, and closes the writer if that leaves nothing.
func (w *Writer) Close(ctx context.Context) error {
	if err := w.Flush(ctx); err != nil {
		return err
	}
	if w.waiting > 0 {
		return fmt.Errorf("slice %d is not stored, since it has only %d of its %d values", w.Position(), w.waiting%w.slice, w.slice)
	}
	w.spill.Close()
	w.closed, w.held, w.spill = true, dtype.Values{}, nil
	return nil
}
