package engine

import (
	"bytes"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/chain"
)

// The part of a chunk that lies outside the array is padded with the fill value. A codec
// may refuse that, as one that packs floats into integers does NaN. Since nobody reads
// padding, such a chunk is padded with its own values instead.

// inside returns the shape of the part of an object that is not padding, or nil if the
// chain takes any padding.
func (a *Array) inside(c *chain.Chain, part *cell) []int64 {
	switch {
	case !c.MayRefuse():
		return nil
	case a.Bounds != nil:
		return a.Grid.Clip(nil, part.coords, a.Bounds)
	}
	return a.Grid.Clip(nil, part.coords, a.Shape)
}

// insideCell narrows what inside returned for a container to one of its cells.
func insideCell(cells *chain.Cells, coords, inside []int64) []int64 {
	if inside == nil {
		return nil
	}
	return cells.Grid.Clip(nil, coords, inside)
}

// repadded returns a copy of all that a step receives, in scratch space, in which each fill
// value in the padding repeats the element before it. That suits a codec of differences
// too. Other padding stays, since it may be what another writer is appending.
func repadded(s *chain.Step, values dtype.Values, inside []int64) dtype.Values {
	isFill := func(i int64) bool {
		if s.Size == 0 {
			return values.Strings[i] == s.In.Fill.Strings[0]
		}
		return bytes.Equal(window(values, s.Size, i, 1).Bytes, s.In.Fill.Bytes)
	}
	isPadding := func(i int64) bool {
		for axis, stride := range s.Strides {
			if i/stride%s.In.Shape[axis] >= inside[axis] {
				return true
			}
		}
		return false
	}
	var last int64 // the element to repeat, which is a later one if the chunk starts with padding
	for last < s.Len-1 && isFill(last) {
		last++
	}
	out := scratch(s.Size, s.Len)
	for i := range s.Len {
		if !isFill(i) || !isPadding(i) {
			last = i
		}
		to, from := window(out, s.Size, i, 1), window(values, s.Size, last, 1)
		copy(to.Bytes, from.Bytes)
		copy(to.Strings, from.Strings)
	}
	return out
}
