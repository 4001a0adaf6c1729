package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/buffer"
	"github.com/zarr/zarr/internal/chain"
	"github.com/zarr/zarr/internal/contend"
	"github.com/zarr/zarr/internal/fault"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// ErrUnsafe refuses a read-modify-write that could lose another writer's update.
const ErrUnsafe = fault.Refusal("the store cannot commit conditionally, so changing part of an object could lose " +
	"another writer's update; the option WithUnsafeWrites (--unsafe-writes) allows it")

// Write stores the selected elements, from their places in src.
func (a *Array) Write(ctx context.Context, sel nd.Selection, src dtype.Values) error {
	if err := a.CheckSafe(sel); err != nil {
		return err
	}
	return (&writer{walk: walk{Array: a, ctx: ctx}}).run(sel, src)
}

// CheckSafe fails if writing the selection could lose another writer's update.
func (a *Array) CheckSafe(sel nd.Selection) error {
	if a.Store.Capabilities().ConditionalPut || a.Unsafe {
		return nil
	}
	parts := sel.Split(a.Grid)
	var part nd.Part
	for i := range parts.Len() {
		if parts.At(i, &part); !a.covers(&part) {
			return fmt.Errorf("%s%s: %w", a.Path, a.Key(part.Coords), ErrUnsafe)
		}
	}
	return nil
}

// A writer is the write walk.
type writer struct {
	walk
	chunks [][]byte // if set, encoded chunks take the place of values
}

func (w *writer) run(sel nd.Selection, src dtype.Values) error {
	return w.eachObject(sel, true, func(c *chain.Chain, part *nd.Part) error {
		key := w.Key(part.Coords)
		done, err := w.Budget.Turns.Take(w.ctx, w.Path+key)
		if err != nil {
			return err
		}
		defer done()
		defer w.Cache.drop(w.Path + key)
		return contend.Retry(w.ctx, func() error {
			return w.Budget.requests.with(w.ctx, 1, func() error { return w.object(c, key, part, src) })
		})
	})
}

// object makes one attempt to replace an object.
func (w *writer) object(c *chain.Chain, key string, part *nd.Part, src dtype.Values) error {
	old := source{object: &object{key: key, chain: c, size: -1}}
	var cond store.Condition
	var body io.ReadCloser
	if w.chunks == nil && !w.covers(part) {
		got, err := w.get(old.object, store.Range{})
		if err == nil {
			body = got.Body
			defer body.Close()
		} else if !errors.Is(err, errAbsent) {
			return err
		}
		if w.caps.ConditionalPut {
			cond = store.Condition{Version: old.version, Absent: body == nil}
		}
	}
	need := max(old.size, 0) + chunksIn(c, part.Selection)*c.Leaf().Bytes()
	return w.Budget.bytes.with(w.ctx, need, func() error {
		if body != nil {
			old.mem = buffer.Get(int(old.size))
			defer buffer.Put(old.mem)
			if err := w.fill(old.object, old.mem, func(b []byte) (int, error) { return io.ReadFull(body, b) }); err != nil {
				return err
			}
			body.Close() // Windows cannot replace a file that is open
		}
		keep := w.KeepFill || cond.Version != "" && !w.caps.ConditionalDelete
		encoded, err := w.unit(c, part.Selection, src, old, keep, w.inside(c, part))
		defer encoded.release()
		switch {
		case err != nil:
			return err
		case encoded == nil && cond.Absent, body != nil && encoded.equal(old.mem):
			return nil
		case encoded == nil:
			return w.Store.Delete(w.ctx, key, cond)
		}
		return w.Store.Put(w.ctx, key, encoded.value(), cond)
	})
}

// unit encodes one object or cell, over the old bytes if there are any. It returns
// nil for one that holds only the fill value, unless keep is set. inside is the
// shape of what is not padding, or nil where that does not matter.
func (w *writer) unit(c *chain.Chain, sel nd.Selection, src dtype.Values, old source, keep bool, inside []int64) (encoded rope, err error) {
	switch {
	case w.chunks != nil && !c.Divided():
		if chunk := w.chunks[sel.First()]; chunk != nil {
			encoded = rope{{Bytes: chunk}}
		}
		return encoded, nil
	case c.Cells != nil:
		return w.step(c, 0, sel, src, old, keep, inside)
	}
	err = w.Budget.compute(w.ctx, c.Bytes(), func() error {
		encoded, err = w.step(c, 0, sel, src, old, keep, inside)
		return err
	})
	return encoded, err
}

// step writes the selection of what step i of the chain receives.
func (w *writer) step(c *chain.Chain, i int, sel nd.Selection, src dtype.Values, old source, keep bool, inside []int64) (rope, error) {
	s := &c.Steps[i]
	if old.mem != nil && sel.Covers(s.In.Shape) {
		old.mem = nil
	}
	switch {
	case i == c.Core && c.Cells != nil:
		return w.container(c, sel, src, old, keep, inside)
	case s.Order != nil:
		if inside != nil {
			inside = nd.Permute(inside, s.Order)
		}
		return w.step(c, i+1, sel.Permuted(s.Order), src, old, keep, inside)
	case w.chunks != nil:
		return w.step(c, i+1, sel, src, old, keep, nil)
	case i < c.Core && s.Elementwise:
		packed := sel.Packed()
		values := scratch(s.Size, sel.Len())
		defer release(values)
		nd.Copy(packed.InBuffer(values), sel.InBuffer(src), s.Size)
		return w.convert(c, i, packed, values, old, keep, inside)
	}

	// A serializer, and any other array codec, takes all of its values.
	encoded, err := w.all(c, i, sel, src, old, keep, nil)
	if err != nil && inside != nil && !slices.Equal(inside, s.In.Shape) {
		return w.all(c, i, sel, src, old, keep, inside) // only the padding may have been refused
	}
	return encoded, err
}

// all is step for a codec that takes all of its values. If inside is set, what lies
// outside it is padded with other values than the fill value.
func (w *writer) all(c *chain.Chain, i int, sel nd.Selection, src dtype.Values, old source, keep bool, inside []int64) (rope, error) {
	s := &c.Steps[i]
	values, held, err := w.gather(c, i, sel, src, old)
	if err != nil || !keep && nd.IsFill(values, s.In.Fill) {
		buffer.Put(held)
		return nil, err
	}
	if inside != nil {
		values = repadded(s, values, inside)
		buffer.Put(held)
		held = values.Bytes
	}
	if i < c.Core {
		defer buffer.Put(held)
		old.mem = nil
		return w.convert(c, i, nd.Box(nil, s.Output.Shape), values, old, true, nil)
	}
	data, err := c.Serialize(values)
	if err == nil && data.Scratch == nil {
		data.Scratch = held // the bytes are the values themselves
	} else {
		buffer.Put(held)
	}
	if err != nil {
		return nil, w.refused(old, err)
	}
	return rope{compact(data)}, nil
}

func (w *writer) refused(old source, err error) error {
	return fmt.Errorf("encode %s%s: %w", w.Path, old.key, err)
}

// convert runs array codec i, and writes the result as the given selection.
func (w *writer) convert(c *chain.Chain, i int, sel nd.Selection, values dtype.Values, old source, keep bool, inside []int64) (rope, error) {
	converted := scratch(c.Steps[i+1].Size, sel.Len())
	if err := c.Steps[i].EncodeValues(converted, values); err != nil {
		return nil, w.refused(old, err)
	}
	encoded, err := w.step(c, i+1, sel, converted, old, keep, inside)
	return encoded.holding(chain.Data{Scratch: converted.Bytes}), err
}

// gather returns all that step i receives, and the scratch space that it lies in.
func (w *writer) gather(c *chain.Chain, i int, sel nd.Selection, src dtype.Values, old source) (_ dtype.Values, held []byte, err error) {
	s := &c.Steps[i]
	if sel.Direct(s.Strides, s.Len) {
		return window(src, s.Size, sel.Base, s.Len), nil, nil
	}
	values := scratch(s.Size, s.Len)
	if old.mem != nil {
		err = (&reader{walk: w.walk}).step(c, i, nd.Box(nil, s.In.Shape), values, old)
	} else if !sel.Covers(s.In.Shape) {
		nd.Fill(values, s.In.Fill)
	}
	nd.Copy(sel.InArray(values, s.Strides, 0), sel.InBuffer(src), s.Size)
	return values, values.Bytes, err
}

func (w *writer) container(c *chain.Chain, sel nd.Selection, src dtype.Values, old source, keep bool, inside []int64) (encoded rope, err error) {
	cells := make([]rope, c.Cells.Count)
	var extents []codec.Extent
	if old.mem != nil {
		var unwrapped chain.Data
		if old, unwrapped, err = w.unwrap(c, old); err != nil {
			return nil, err
		}
		defer func() { encoded = encoded.holding(unwrapped) }()
		if extents, err = w.readIndex(c.Cells, old); err != nil {
			return nil, err
		}
		kept := make(rope, len(extents))
		for i, e := range extents {
			if e != absentCell {
				kept[i].Bytes = old.cut(e).mem
				cells[i] = kept[i : i+1]
			}
		}
	}

	inner, parts := c.Cells.Chain, sel.Split(c.Cells.Grid)
	clearing := w.chunks == nil && sel.Uniform() && nd.IsFill(window(src, inner.Steps[0].Size, sel.Base, 1), inner.In().Fill)
	count := int(max(1, batchBytes/inner.Bytes()))
	err = w.Budget.helpers.each(w.ctx, (parts.Len()+count-1)/count, func(batch int) error {
		each := func(encode func(nd.Selection, source, []int64) (rope, error)) (err error) {
			var part nd.Part
			for i := batch * count; err == nil && i < min((batch+1)*count, parts.Len()); i++ {
				parts.At(i, &part)
				at, before := nd.Offset(part.Coords, c.Cells.Strides), source{object: old.object}
				if cells[at] != nil {
					before = old.cut(extents[at])
				} else if clearing {
					continue
				}
				cells[at], err = encode(part.Selection, before, insideCell(c.Cells, part.Coords, inside))
			}
			return err
		}
		if inner.Cells != nil || w.chunks != nil {
			return each(func(sel nd.Selection, old source, inside []int64) (rope, error) {
				return w.unit(inner, sel, src, old, false, inside)
			})
		}
		return w.Budget.compute(w.ctx, inner.Bytes(), func() error {
			return each(func(sel nd.Selection, old source, inside []int64) (rope, error) {
				return w.step(inner, 0, sel, src, old, false, inside)
			})
		})
	})
	if err != nil {
		return nil, err
	}
	if encoded, err = assemble(c.Cells, cells, keep); err != nil {
		return nil, w.refused(old, err)
	}
	if encoded == nil || !c.Wrapped() {
		return encoded, nil
	}
	err = w.Budget.compute(w.ctx, 0, func() error {
		data, err := c.Wrap(encoded.flatten())
		if encoded = (rope{data}); err != nil {
			return w.refused(old, err)
		}
		return nil
	})
	return encoded, err
}

// assemble lays cells out in C order without gaps, beside their index.
func assemble(container *chain.Cells, cells []rope, keep bool) (rope, error) {
	out := make(rope, 0, len(cells)+1)
	extents := make([]codec.Extent, len(cells))
	var offset int64
	if container.IndexAtStart {
		out, offset = out[:1], container.IndexSize
	}
	for i, cell := range cells {
		if extents[i] = absentCell; cell != nil {
			extents[i] = codec.Extent{Offset: offset, Length: cell.size()}
			out, offset, keep = append(out, cell...), offset+extents[i].Length, true
		}
	}
	if !keep {
		return nil, nil
	}
	index, err := container.EncodeIndex(make([]byte, 0, container.IndexSize), extents)
	if err == nil && int64(len(index)) != container.IndexSize {
		err = fmt.Errorf("the index has %d bytes, but its codec promised %d", len(index), container.IndexSize)
	}
	if container.IndexAtStart {
		out[0].Bytes = index
	} else {
		out = append(out, chain.Data{Bytes: index})
	}
	return out, err
}
