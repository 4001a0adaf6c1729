package halve

import (
	"math/bits"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element/number"
)

// integerMean returns the fastest reducer that serves the type and the marks.
func integerMean(t dtype.Type, missing []dtype.Values) reducer {
	m := integers{size: t.Size()}
	signed := t.Kind() == dtype.KindInt
	if signed {
		m.sign = 1 << (8*m.size - 1)
	}
	for _, mark := range missing {
		m.marks = append(m.marks, m.load(mark.Bytes, 0))
	}
	switch {
	case m.size == 8 || len(m.marks) > 0:
		return m.mean
	case signed:
		return [...]reducer{1: plainMean[int8], 2: plainMean[int16], 4: plainMean[int32]}[m.size]
	}
	return [...]reducer{1: plainMean[uint8], 2: plainMean[uint16], 4: plainMean[uint32]}[m.size]
}

// An integer is one whose sums fit 64 bits.
type integer interface {
	int8 | int16 | int32 | uint8 | uint16 | uint32
}

// plainMean is for integers of which none is missing.
func plainMean[T integer](dst, src []byte, r run) {
	r = r.skip(integerVector[T](dst, src, r))
	out, in := buffer.As[T](dst), buffer.As[T](src)
	from, scale := r.from[:r.size], int64(maxBlock/r.size)
	for i := range r.count {
		var sum int64
		for _, at := range from {
			sum += int64(in[at+i*r.step])
		}
		eighths := sum * scale
		out[r.to+i*r.toStep] = T((eighths + 3 + eighths>>3&1) >> 3)
	}
}

// integers takes the mean of any integers, and leaves out marks.
type integers struct {
	size  int
	sign  uint64   // flipping this bit makes a number unsigned, and keeps its order and its parity
	marks []uint64 // flipped
}

func (m *integers) load(src []byte, i int) uint64 { return number.Word(src, m.size, i) ^ m.sign }

func (m *integers) mean(dst, src []byte, r run) {
	for i := range r.count {
		var high, low, n uint64
		for _, at := range r.from[:r.size] {
			if x := m.load(src, at+i*r.step); !slices.Contains(m.marks, x) {
				var carry uint64
				low, carry = bits.Add64(low, x, 0)
				high, n = high+carry, n+1
			}
		}
		result := m.load(src, r.from[0]+i*r.step)
		if n > 0 {
			result = m.divide(high, low, n)
		}
		number.SetWord(dst, m.size, r.to+i*r.toStep, result^m.sign)
	}
}

// divide rounds the mean of n numbers that are no marks to another such number.
func (m *integers) divide(high, low, n uint64) uint64 {
	mean, rest := bits.Div64(high, low, n)
	roundedUp := 2*rest+mean&1 > n
	if roundedUp {
		mean++
	}
	// The way off a mark leads past the exact mean, and ends at one of the numbers at the latest.
	for slices.Contains(m.marks, mean) {
		if roundedUp {
			mean--
		} else {
			mean++
		}
	}
	return mean
}
