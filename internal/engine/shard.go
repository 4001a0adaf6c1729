package engine

import (
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// container writes regions of a container's cells, and keeps the others as they are in old.
func (w *writer) container(c *chain.Chain, rs Regions, old source, keep bool, inside []int64) (encoded rope, err error) {
	cells := make([]rope, c.Cells.Count)
	var extents []codec.Extent
	if old.atHand() {
		var unwrapped chain.Data
		if old, unwrapped, err = w.unwrap(c, old); err != nil {
			return nil, err
		}
		defer func() { encoded = encoded.holding(unwrapped.Scratch) }()
		if extents, err = w.readIndex(c.Cells, old, w.bring); err != nil {
			return nil, err
		}
		kept := make(rope, len(extents))
		for i, e := range extents {
			if e != absentCell {
				kept[i] = strandOf(old.cut(e))
				cells[i] = kept[i : i+1]
			}
		}
	}

	inner := c.Cells.Chain
	parts := rs.split(c.Cells.Grid)
	clearing := w.chunks == nil && len(rs) == 1 && rs[0].Uniform() &&
		nd.IsFill(window(rs[0].Values, inner.Steps[0].Size, rs[0].Base, 1), inner.In().Fill)
	count := int(max(1, batchBytes/inner.Bytes()))
	// A batch of plain cells takes its worker once, where unit would take one for each.
	plain := inner.Cells == nil && w.chunks == nil
	err = w.Budget.Computing.Each(w.ctx, (parts.len()+count-1)/count, func(batch int) error {
		encode := func() (err error) {
			var part cell
			for i := batch * count; err == nil && i < min((batch+1)*count, parts.len()); i++ {
				parts.at(i, &part)
				at := nd.Offset(part.coords, c.Cells.Strides)
				before := source{object: old.object}
				if cells[at] != nil {
					before = old.cut(extents[at])
				} else if clearing {
					continue
				}
				cells[at], err = w.cell(inner, plain, part.regions, before, insideCell(c.Cells, part.coords, inside))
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
		encoded = ropeOf(data)
		if err != nil {
			return w.refused(old, err)
		}
		return nil
	})
	return encoded, err
}

// cell encodes one cell. For a plain one the caller holds a worker.
func (w *writer) cell(c *chain.Chain, plain bool, rs Regions, old source, inside []int64) (encoded rope, err error) {
	if old.mem == nil && old.file != nil && !rs.cover(c.In().Shape) {
		if old, _, err = w.bring(old); err != nil {
			return nil, err
		}
		defer func() { encoded = encoded.holding(old.mem) }() // a container's own cells may lie in it
	}
	if plain {
		return w.step(c, 0, rs, old, false, inside)
	}
	return w.unit(c, rs, old, false, inside)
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
		out = append(out, strand{Data: chain.Data{Bytes: index}})
	}
	return out, err
}
