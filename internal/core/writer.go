package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/contend"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/index"
	"github.com/zarr/zarr/internal/nd"
)

// writerMemory is what a Writer holds unless the options say otherwise.
const writerMemory = 256 << 20

// A Writer takes slices along the first axis, and stores each row of objects once it is whole.
type Writer struct {
	node   *Node
	array  *Array
	slice  int64 // elements in one
	memory int64

	start, count int64        // the slices that wait,
	held         dtype.Values // in memory
	spill        *spill       // or else in a file

	err error
}

// NewWriter returns a writer whose first slice is number start.
func (n *Node) NewWriter(ctx context.Context, start int64) (*Writer, error) {
	a, err := n.writable(ctx, true)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) == 0 {
		return nil, errors.New("an array without axes has no slices")
	}
	if start < 0 || start > a.Shape[0] {
		return nil, fmt.Errorf("cannot start at slice %d of %d", start, a.Shape[0])
	}
	slice, ok := nd.Product(math.MaxInt64>>16, a.Shape[1:]...)
	if !ok || slice == 0 {
		return nil, fmt.Errorf("slices of shape %v cannot be streamed", a.Shape[1:])
	}
	return &Writer{node: n, array: a, slice: slice, memory: cmp.Or(n.env.Options.Memory, writerMemory), start: start}, nil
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

// Write takes whole slices.
func (w *Writer) Write(ctx context.Context, values dtype.Values) error {
	t := w.array.Type
	total := int64(element.Len(t, values))
	if w.err == nil && total%w.slice != 0 {
		return fmt.Errorf("%d values are no whole number of slices of shape %v", total, w.array.Shape[1:])
	}
	for at := int64(0); at < total && w.err == nil; {
		n := min((total-at)/w.slice, w.room()-w.count) * w.slice
		w.err = w.hold(element.Slice(t, values, int(at), int(at+n)))
		if at, w.count = at+n, w.count+n/w.slice; w.err == nil && w.count == w.room() {
			w.err = w.flush(ctx)
		}
	}
	return w.err
}

func (w *Writer) hold(values dtype.Values) (err error) {
	t := w.array.Type
	row, fits := nd.Product(Fitting(t, w.memory), w.room(), w.slice)
	if w.count == 0 && w.spill == nil && !fits && t.Size() > 0 {
		if w.spill, err = newSpill(t); err != nil {
			return err
		}
		w.held = dtype.Values{}
	}
	if w.spill != nil {
		_, err = w.spill.file.WriteAt(values.Bytes, w.count*w.slice*w.spill.size)
		return err
	}
	if w.count == 0 {
		w.held = dtype.Values{Bytes: slices.Grow(w.held.Bytes[:0], int(row)*t.Size())}
	}
	w.held = dtype.Values{Bytes: append(w.held.Bytes, values.Bytes...), Strings: append(w.held.Strings, values.Strings...)}
	return nil
}

// flush stores the slices that wait, growing the array if they reach past its end.
func (w *Writer) flush(ctx context.Context) (err error) {
	origin, shape := make([]int64, len(w.array.Shape)), slices.Clone(w.array.Shape)
	origin[0], shape[0] = w.start, w.count
	write := func(a *Array) error {
		if w.spill == nil {
			return a.Write(ctx, index.Box(origin, shape), w.held)
		}
		w.spill.shape = shape
		return a.WriteFrom(ctx, index.Box(origin, shape), w.memory, func(b index.Block, values dtype.Values) error {
			return w.spill.move(b, values.Bytes, w.spill.file.ReadAt)
		})
	}
	if more := w.start + w.count - w.array.Shape[0]; more <= 0 {
		err = write(w.array)
	} else {
		err = w.extend(ctx, more, write)
	}
	w.start, w.count = w.start+w.count, 0
	return err
}

func (w *Writer) extend(ctx context.Context, more int64, write func(*Array) error) error {
	unchanged := func(stored *Array) (int64, error) {
		if stored.Type != w.array.Type || !slices.Equal(stored.Shape, w.array.Shape) {
			return 0, fmt.Errorf("%w: it is now %v, not %v", contend.ErrClash, stored.Shape, w.array.Shape)
		}
		return more, nil
	}
	_, err := w.node.Append(ctx, 0, unchanged, func(grown *Array, _ int64) error {
		w.array = grown // from here on every row extends it again
		return write(grown)
	})
	return err
}

var errClosed = errors.New("the writer is closed")

// Close stores what waits. It returns the writer's first failure, and nil if called again.
func (w *Writer) Close(ctx context.Context) error {
	err := w.err
	if errors.Is(err, errClosed) {
		return nil
	} else if err == nil && w.count > 0 {
		err = w.flush(ctx)
	}
	w.spill.close()
	w.err, w.held, w.spill = errClosed, dtype.Values{}, nil
	return err
}
