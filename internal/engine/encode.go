package engine

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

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
	err = w.Budget.Compute(w.ctx, c.Bytes(), func() error {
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
		return w.convert(c, i, nd.All(s.Output.Shape), values, old, true, nil)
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
		err = (&reader{walk: w.walk}).step(c, i, nd.All(s.In.Shape), values, old)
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

	inner := c.Cells.Chain
	parts := sel.Split(c.Cells.Grid)
	clearing := w.chunks == nil && sel.Uniform() && nd.IsFill(window(src, inner.Steps[0].Size, sel.Base, 1), inner.In().Fill)
	count := int(max(1, batchBytes/inner.Bytes()))
	// A batch of plain cells takes its worker once, where unit would take one for each.
	plain := inner.Cells == nil && w.chunks == nil
	err = w.Budget.Computing.Each(w.ctx, (parts.Len()+count-1)/count, func(batch int) error {
		encode := func() (err error) {
			var part nd.Part
			for i := batch * count; err == nil && i < min((batch+1)*count, parts.Len()); i++ {
				parts.At(i, &part)
				at := nd.Offset(part.Coords, c.Cells.Strides)
				before := source{object: old.object}
				if cells[at] != nil {
					before = old.cut(extents[at])
				} else if clearing {
					continue
				}
				within := insideCell(c.Cells, part.Coords, inside)
				if plain {
					cells[at], err = w.step(inner, 0, part.Selection, src, before, false, within)
				} else {
					cells[at], err = w.unit(inner, part.Selection, src, before, false, within)
				}
			}
			return err
		}
		if plain {
			return w.Budget.Compute(w.ctx, inner.Bytes(), encode)
		}
		return encode()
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
	err = w.Budget.Compute(w.ctx, 0, func() error {
		data, err := c.Wrap(encoded.flatten())
		encoded = rope{data}
		if err != nil {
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
		out = out[:1]
		offset = container.IndexSize
	}
	for i, cell := range cells {
		extents[i] = absentCell
		if cell != nil {
			extents[i] = codec.Extent{Offset: offset, Length: cell.size()}
			out = append(out, cell...)
			offset += extents[i].Length
			keep = true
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
