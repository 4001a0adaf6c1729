package halve

import (
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element/number"
)

// floats takes the mean of any floats or complex numbers, and leaves out what is missing.
type floats struct {
	part  *number.Format
	parts int // in an element
	marks []value
}

// A value is the real and the imaginary part of an element.
type value [2]float64

// floatMean returns the fastest reducer that serves the type and the marks.
func floatMean(t dtype.Type, missing []dtype.Values) reducer {
	m := &floats{part: number.Of(number.Part(t))}
	m.parts = t.Size() / m.part.Size
	for _, mark := range missing {
		if v := m.load(mark.Bytes, 0); !m.isMissing(v) {
			m.marks = append(m.marks, v)
		}
	}
	switch {
	case t == dtype.Float32 && m.marks == nil:
		return m.mean32
	case t == dtype.Float32:
		return func(dst, src []byte, r run) { quickMean[float32](m, dst, src, r) }
	case t == dtype.Float64:
		return func(dst, src []byte, r run) { quickMean[float64](m, dst, src, r) }
	}
	return m.mean
}

// mean32 leaves to quickMean what the processor's vectors do not take.
func (m *floats) mean32(dst, src []byte, r run) {
	n, nan := floatVector(dst, src, r)
	if nan {
		for i, x := range buffer.As[float32](dst)[r.to:][:n] {
			if math.IsNaN(float64(x)) {
				m.block(dst, src, &r, i)
			}
		}
	}
	quickMean[float32](m, dst, src, r.skip(n))
}

// quickMean takes every element to count, and then leaves to m a block that meets a mark, or
// whose mean is not finite.
func quickMean[T float32 | float64](m *floats, dst, src []byte, r run) {
	out, in := buffer.As[T](dst), buffer.As[T](src)
	share := 1 / float64(r.size)
	var terms [maxBlock]float64
	for i := range r.count {
		for j, at := range r.from[:r.size] {
			terms[j] = float64(in[at+i*r.step])
		}
		mean := T(sum(&terms, r.size) * share)
		out[r.to+i*r.toStep] = mean
		plain := number.IsFinite(float64(mean))
		for _, mark := range m.marks {
			plain = plain && float64(mean) != mark[0] && !slices.Contains(terms[:r.size], mark[0])
		}
		if !plain {
			m.block(dst, src, &r, i)
		}
	}
}

// sum adds the first n terms in the one order that all code here keeps: along the block's
// first axis, then its second, then its third.
func sum(t *[maxBlock]float64, n int) float64 {
	switch n {
	case 1:
		return t[0]
	case 2:
		return t[0] + t[1]
	case 4:
		return (t[0] + t[2]) + (t[1] + t[3])
	}
	return ((t[0] + t[4]) + (t[2] + t[6])) + ((t[1] + t[5]) + (t[3] + t[7]))
}

func (m *floats) load(src []byte, i int) (v value) {
	for p := range m.parts {
		v[p] = m.part.Decode(number.Word(src, m.part.Size, i*m.parts+p))
	}
	return v
}

func (m *floats) isMissing(v value) bool {
	return math.IsNaN(v[0]) || math.IsNaN(v[1]) || slices.Contains(m.marks, v)
}

func (m *floats) mean(dst, src []byte, r run) {
	for i := range r.count {
		m.block(dst, src, &r, i)
	}
}

// negativeZero changes no sum, where 0 would change that of negative zeros.
var negativeZero = math.Copysign(0, -1)

// block stores the mean of block i of a run.
func (m *floats) block(dst, src []byte, r *run, i int) {
	var terms [2][maxBlock]float64
	var valid value
	n, equal := 0, true
	for j, at := range r.from[:r.size] {
		v := m.load(src, at+i*r.step)
		if m.isMissing(v) {
			v = value{negativeZero, negativeZero}
		} else {
			equal = equal && (n == 0 || v == valid)
			valid, n = v, n+1
		}
		terms[0][j], terms[1][j] = v[0], v[1]
	}
	size := m.parts * m.part.Size
	out := dst[(r.to+i*r.toStep)*size:][:size]
	if n == 0 {
		copy(out, src[(r.from[0]+i*r.step)*size:])
		return
	}
	for p := range m.parts {
		// A third of three equal numbers can round to another. Zeros may differ in their signs.
		if equal && valid[p] != 0 {
			m.part.SetFloat(out, p, valid[p])
		} else {
			m.store(out, p, average(&terms[p], r.size, n))
		}
	}
	if m.marks != nil {
		m.leaveMarks(out, valid)
	}
}

// average divides the sum of size terms by n, without overflowing on the way.
func average(terms *[maxBlock]float64, size, n int) float64 {
	if total := sum(terms, size); number.IsFinite(total) {
		return total / float64(n)
	}
	for j := range terms {
		terms[j] = float64(terms[j] / maxBlock) //nolint:unconvert // it forbids fusing this with the additions
	}
	return sum(terms, size) / float64(n) * maxBlock
}

// store gives the mean of opposite infinities the format's own NaN, since processors differ in theirs.
func (m *floats) store(out []byte, p int, x float64) {
	if math.IsNaN(x) {
		pattern, _ := m.part.NaN()
		number.SetWord(out, m.part.Size, p, pattern)
	} else {
		m.part.SetFloat(out, p, x)
	}
}

// leaveMarks moves an element towards one that is no mark, by the least steps, until it is none either.
func (m *floats) leaveMarks(out []byte, towards value) {
	for v := m.load(out, 0); slices.Contains(m.marks, v); v = m.load(out, 0) {
		p, rounding := 0, number.TowardsPositive
		if v[0] == towards[0] {
			p = 1
		}
		if towards[p] < v[p] {
			rounding = number.TowardsNegative
		}
		pattern, _ := m.part.Encode(math.Nextafter(v[p], towards[p]), rounding)
		number.SetWord(out, m.part.Size, p, pattern)
	}
}
