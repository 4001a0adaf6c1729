package engine

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// unit encodes one object or cell, over the old bytes if there are any. It returns
// nil for one that holds only the fill value, unless keep is set. inside is the
// shape of what is not padding, or nil where that does not matter.
func (w *writer) unit(c *chain.Chain, rs Regions, old source, keep bool, inside []int64) (encoded rope, err error) {
	switch {
	case w.chunks != nil && !c.Divided():
		if chunk := w.chunks[rs[0].First()]; chunk != nil {
			encoded = ropeOf(chain.Data{Bytes: chunk})
		}
		return encoded, nil
	case c.Cells != nil:
		return w.step(c, 0, rs, old, keep, inside)
	}
	err = w.Budget.Compute(w.ctx, c.Bytes(), func() error {
		encoded, err = w.step(c, 0, rs, old, keep, inside)
		return err
	})
	return encoded, err
}

// step writes regions of what step i of the chain receives.
func (w *writer) step(c *chain.Chain, i int, rs Regions, old source, keep bool, inside []int64) (rope, error) {
	s := &c.Steps[i]
	if old.atHand() && rs.cover(s.In.Shape) {
		old = source{object: old.object}
	}
	switch {
	case i == c.Core && c.Cells != nil:
		return w.container(c, rs, old, keep, inside)
	case s.Order != nil:
		if inside != nil {
			inside = nd.Permute(inside, s.Order)
		}
		return w.step(c, i+1, rs.permuted(s.Order), old, keep, inside)
	case w.chunks != nil:
		return w.step(c, i+1, rs, old, keep, nil)
	case i < c.Core && s.Elementwise:
		packed := rs.packed(s.Size)
		defer packed.release()
		for j, region := range rs {
			nd.Copy(packed[j].InBuffer(packed[j].Values), region.InBuffer(region.Values), s.Size)
		}
		return w.convert(c, i, packed, old, keep, inside)
	}

	// A serializer, and any other array codec, takes all of its values.
	encoded, err := w.all(c, i, rs, old, keep, nil)
	if err != nil && inside != nil && !slices.Equal(inside, s.In.Shape) {
		return w.all(c, i, rs, old, keep, inside) // only the padding may have been refused
	}
	return encoded, err
}

// all is step for a codec that takes all of its values. If inside is set, what lies
// outside it is padded with other values than the fill value.
func (w *writer) all(c *chain.Chain, i int, rs Regions, old source, keep bool, inside []int64) (rope, error) {
	s := &c.Steps[i]
	values, held, err := w.gather(c, i, rs, old)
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
		return w.convert(c, i, One(nd.All(s.Output.Shape), values), source{object: old.object}, true, nil)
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
	return ropeOf(compact(data)), nil
}

func (w *writer) refused(old source, err error) error {
	return fmt.Errorf("encode %s%s: %w", w.Path, old.key, err)
}

// convert runs array codec i on the values of each region, and writes the results as its selection.
func (w *writer) convert(c *chain.Chain, i int, rs Regions, old source, keep bool, inside []int64) (rope, error) {
	converted := slices.Clone(rs)
	for j, region := range rs {
		converted[j].Values = scratch(c.Steps[i+1].Size, region.Len())
		if err := c.Steps[i].EncodeValues(converted[j].Values, region.Values); err != nil {
			return nil, w.refused(old, err)
		}
	}
	encoded, err := w.step(c, i+1, converted, old, keep, inside)
	for _, region := range converted {
		encoded = encoded.holding(region.Values.Bytes)
	}
	return encoded, err
}

// gather returns all that step i receives, and the scratch space that it lies in.
func (w *writer) gather(c *chain.Chain, i int, rs Regions, old source) (_ dtype.Values, held []byte, err error) {
	s := &c.Steps[i]
	if last := &rs[len(rs)-1]; last.Direct(s.Strides, s.Len) {
		return window(last.Values, s.Size, last.Base, s.Len), nil, nil
	}
	values := scratch(s.Size, s.Len)
	if old.mem != nil {
		err = (&reader{walk: w.walk}).step(c, i, One(nd.All(s.In.Shape), values), old)
	} else if !rs.cover(s.In.Shape) {
		nd.Fill(values, s.In.Fill)
	}
	for j := range rs {
		r := &rs[j]
		nd.Copy(r.InArray(values, s.Strides, 0), r.InBuffer(r.Values), s.Size)
	}
	return values, values.Bytes, err
}
