package engine

import (
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// uncompressed reads regions from just the bytes that cover them. It divides the
// chunk into slabs, which are then fetched as the cells of a container are.
func (r *reader) uncompressed(s *chain.Step, rs Regions, src source) error {
	size := min(max(r.caps.JoinGap, 4<<10), batchBytes)
	for _, d := range rs[0].Dims {
		// Under a transpose, a slab needs 128 bytes along the axis on which the buffer runs fastest.
		if d.Points == nil && d.Stride == 1 && d.Count > 1 && rs.count() >= s.Len/2 {
			size = max(size, min(128*s.Strides[d.Axis], r.requestBytes()))
		}
	}
	shape := make([]int64, len(s.In.Shape))
	for i, length := range s.In.Shape {
		shape[i] = min(max(size/(s.Strides[i]*int64(s.Size)), 1), length)
	}
	steps := make([]int64, len(shape)) // from one slab to the next, in elements
	for i := range steps {
		steps[i] = shape[i] * s.Strides[i]
	}
	slabs := rs.split(nd.Regular(shape))
	pieces := make([]piece, slabs.len())
	var slab cell
	for i := range pieces {
		slabs.at(i, &slab)
		from, to := slab.regions.span(s.Strides)
		origin := nd.Offset(slab.coords, steps)
		pieces[i] = piece{Extent: bytesOf(s, origin+from, origin+to), cell: i}
	}
	return r.fetch(src, pieces, size, func(batch []piece, data source) error {
		return r.Budget.Compute(r.ctx, 0, func() error {
			var slab cell
			for _, p := range batch {
				slabs.at(p.cell, &slab)
				from, _ := slab.regions.span(s.Strides)
				if err := scatter(s, slab.regions, data.cut(p.Extent).mem, from); err != nil {
					return r.corrupt(src.key, err)
				}
			}
			return nil
		})
	})
}
