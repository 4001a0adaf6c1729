package nd

import "github.com/zarr/zarr/internal/base/buffer"

// copyPoints is Copy between an array and a buffer, for a selection that is one list of
// points. It needs no memory for their offsets. It reports false for any other copy.
func copyPoints(dst, src View, size int) bool {
	list := -1
	for i := range dst.dims {
		switch d := &dst.dims[i]; {
		case d.Points != nil && list < 0:
			list = i
		case d.Points != nil || d.Count != 1:
			return false
		}
	}
	if list < 0 || src.single || (dst.strides == nil) == (src.strides == nil) || dst.dims[list].Points.Places == nil || src.dims[list].Points.Places == nil {
		return false
	}
	for i := range dst.dims {
		if i != list {
			dst.along(i)
			src.along(i)
		}
	}
	d, s := dst.values.Bytes, src.values.Bytes
	switch size {
	case 0:
		movePoints(dst.values.Strings, src.values.Strings, &dst, &src, list)
	case 1:
		movePoints(d, s, &dst, &src, list)
	case 2:
		movePoints(buffer.As[[2]byte](d), buffer.As[[2]byte](s), &dst, &src, list)
	case 4:
		movePoints(buffer.As[[4]byte](d), buffer.As[[4]byte](s), &dst, &src, list)
	case 8:
		movePoints(buffer.As[[8]byte](d), buffer.As[[8]byte](s), &dst, &src, list)
	default:
		return false
	}
	return true
}

// movePoints gathers or scatters the points of one dimension, in their order.
func movePoints[T any](to, from []T, dst, src *View, dim int) {
	var room [block]int64
	dstBase, srcBase := dst.base, src.base
	for first := 0; first < int(dst.dims[dim].Count); first += block {
		d, s := dst.positions(room[:], dim, first), src.positions(room[:], dim, first)
		for i, at := range d {
			to[dstBase+at] = from[srcBase+s[i]]
		}
	}
}

// positions returns where a block of a dimension's points lie in v. An array's are put in room.
func (v *View) positions(room []int64, dim, first int) []int64 {
	p := v.dims[dim].Points
	if v.strides == nil {
		return p.Places[first:min(first+len(room), len(p.Places))]
	}
	return p.someOffsets(room, first, v.strides)
}
