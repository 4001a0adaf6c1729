package number

import (
	"math"
	"strconv"
)

// Text returns number i of src for a message.
func (f *Format) Text(src []byte, i int) string { return string(f.AppendText(nil, src, i)) }

// AppendText appends number i of src in decimal.
func (f *Format) AppendText(dst, src []byte, i int) []byte {
	if f.IsFloat {
		return f.AppendFloat(dst, f.Float(src, i))
	}
	n := f.Int(src, i)
	if n.Negative {
		dst = append(dst, '-')
	}
	return strconv.AppendUint(dst, n.Abs, 10)
}

// AppendFloat writes the fewest digits that give x again in a format of floats.
func (f *Format) AppendFloat(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	}
	width := 8 * f.Size
	if width < 32 {
		x = f.shortest(x)
		width = 64
	}
	notation := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e16) {
		notation = 'e'
	}
	return strconv.AppendFloat(dst, x, notation, -1, width)
}

// shortest returns a short decimal that rounds to x in a narrow format. It keeps
// the digits before the point, since 65500 for 65504 would be no shorter.
func (f *Format) shortest(x float64) float64 {
	if x == math.Trunc(x) && math.Abs(x) < 1e16 {
		return x
	}
	want, _ := f.Encode(x, NearestEven)
	var scratch [32]byte
	for digits := range 8 {
		short, _ := strconv.ParseFloat(string(strconv.AppendFloat(scratch[:0], x, 'e', digits, 64)), 64)
		if got, ok := f.Encode(short, NearestEven); ok && got == want {
			return short
		}
	}
	return x
}
