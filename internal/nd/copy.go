package nd

import (
	"bytes"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// A View is the elements of a selection, as they lie in some values.
type View struct {
	values  dtype.Values
	dims    []Dim
	base    int64
	strides []int64 // nil where the values are the selection's buffer
	single  bool    // one element stands for all
}

// InBuffer views the selected elements at their places in a buffer.
func (s Selection) InBuffer(values dtype.Values) View {
	return View{values: values, dims: s.Dims, base: s.Base}
}

// InArray views the selected elements in an array with the given strides, of
// which values holds the elements from first on.
func (s Selection) InArray(values dtype.Values, strides []int64, first int64) View {
	return View{values: values, dims: s.Dims, base: -first, strides: strides}
}

// Repeat views one element as any number of them.
func Repeat(element dtype.Values) View { return View{values: element, single: true} }

// A walk is how one side of a copy moves along a dimension.
type walk struct {
	stride  int64
	offsets []int64 // instead of a stride
}

func (w walk) at(i int64) int64 {
	if w.offsets != nil {
		return w.offsets[i]
	}
	return i * w.stride
}

// along returns the walk along dimension i, and moves the view to its start.
func (v *View) along(i int) walk {
	if v.single {
		return walk{}
	}
	switch d := &v.dims[i]; {
	case v.strides == nil && d.Points == nil:
		return walk{stride: d.Stride}
	case v.strides == nil:
		return walk{stride: d.Stride, offsets: d.Points.Places}
	case d.Points == nil:
		v.base += d.Start * v.strides[d.Axis]
		return walk{stride: d.Step * v.strides[d.Axis]}
	default:
		return walk{offsets: d.Points.offsets(v.strides)}
	}
}

// A loop is one level of a copy.
type loop struct {
	count    int64
	dst, src walk
}

func (l *loop) strided() bool { return l.dst.offsets == nil && l.src.offsets == nil }

// appendLoop adds an inner loop, merging it into the last where that only continues it.
func appendLoop(loops []loop, l loop) []loop {
	if n := len(loops) - 1; n >= 0 && l.strided() && loops[n].strided() &&
		loops[n].dst.stride == l.count*l.dst.stride && loops[n].src.stride == l.count*l.src.stride {
		l.count *= loops[n].count
		loops = loops[:n]
	}
	return append(loops, l)
}

// Copy copies between two views of one selection. size is the size of an
// element, or 0 for strings.
func Copy(dst, src View, size int) {
	if copyPoints(dst, src, size) {
		return
	}
	loops := make([]loop, 0, 8)
	for i := range dst.dims {
		l := loop{dst.dims[i].Count, dst.along(i), src.along(i)}
		switch l.count {
		case 0:
			return
		case 1:
			dst.base += l.dst.at(0)
			src.base += l.src.at(0)
		default:
			loops = appendLoop(loops, l)
		}
	}
	if size == 0 {
		copyElements(dst.values.Strings, src.values.Strings, dst.base, src.base, loops)
		return
	}
	d, s := dst.values.Bytes, src.values.Bytes
	outer := len(loops) // those from here on are strided
	for outer > 0 && loops[outer-1].strided() {
		outer--
	}
	switch scattered := outer == len(loops); {
	case scattered && size == 1:
		copyElements(d, s, dst.base, src.base, loops)
	case scattered && size == 2:
		copyElements(buffer.As[[2]byte](d), buffer.As[[2]byte](s), dst.base, src.base, loops)
	case scattered && size == 4:
		copyElements(buffer.As[[4]byte](d), buffer.As[[4]byte](s), dst.base, src.base, loops)
	case scattered && size == 8:
		copyElements(buffer.As[[8]byte](d), buffer.As[[8]byte](s), dst.base, src.base, loops)
	default:
		copyParts(d, s, dst.base, src.base, loops[:outer], loops[outer:], int64(size))
	}
}

// Fill sets every element of values to the one given.
func Fill(values, element dtype.Values) {
	repeat(values.Strings, element.Strings)
	repeat(values.Bytes, element.Bytes)
}

// repeat fills dst with copies of pattern. Doubling stops at a size that stays in cache.
func repeat[T any](dst, pattern []T) {
	n := copy(dst, pattern)
	for block := n; n < len(dst); n += copy(dst[n:], dst[:block]) {
		if block < 4096 {
			block = n
		}
	}
}

// IsFill reports whether every element of values is, bit for bit, the one given.
func IsFill(values, element dtype.Values) bool {
	if len(element.Strings) > 0 {
		return !slices.ContainsFunc(values.Strings, func(s string) bool { return s != element.Strings[0] })
	}
	// Equal to itself shifted by one element, which is a single vector comparison.
	b, size := values.Bytes, len(element.Bytes)
	return bytes.HasPrefix(b, element.Bytes) && bytes.Equal(b[size:], b[:len(b)-size])
}
