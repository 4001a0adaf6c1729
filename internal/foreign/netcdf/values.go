package netcdf

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// flatShape returns the shape in which netCDF4 shows an attribute of n elements: one alone is no list.
func flatShape(n int64) []int64 {
	if n == 1 {
		return nil
	}
	return []int64{n}
}

// nested returns lists of the given shape, whose items appendItem writes by their places in C order.
func nested(shape []int64, appendItem func(dst []byte, i int) []byte) jsondoc.Value {
	var text []byte
	var next int
	var write func(shape []int64)
	write = func(shape []int64) {
		if len(shape) == 0 {
			text = appendItem(text, next)
			next++
			return
		}
		text = append(text, '[')
		for i := range shape[0] {
			if i > 0 {
				text = append(text, ',')
			}
			write(shape[1:])
		}
		text = append(text, ']')
	}
	write(shape)
	return text
}

// appendValue appends an element of an attribute, as JSON from which Python gets the same value.
func appendValue(dst []byte, t dtype.Type, v dtype.Values, i int) []byte {
	one := dtype.Values{Bytes: element.At(t, v, i)}
	switch t.Kind() {
	case dtype.KindFloat:
		var x [1]float64
		_ = element.ToFloat64(x[:], t, one) // t is a float
		return appendFloat(dst, x[0])
	case dtype.KindComplex:
		return append(dst, nested([]int64{2}, func(dst []byte, part int) []byte { return appendValue(dst, t.Elem(), one, part) })...)
	case dtype.KindFixedBytes, dtype.KindString:
		return append(dst, jsondoc.Of(validText(bytes.TrimRight(one.Bytes, "\x00")))...)
	case dtype.KindStruct:
		var record jsondoc.Object
		for _, f := range t.Fields() {
			shape := make([]int64, len(f.Shape))
			for axis, length := range f.Shape {
				shape[axis] = int64(length)
			}
			items := dtype.Values{Bytes: one.Bytes[f.Offset:]}
			value := nested(shape, func(dst []byte, i int) []byte { return appendValue(dst, f.Type, items, i) })
			record = append(record, jsondoc.Member{Name: f.Name, Value: value})
		}
		return append(dst, record.Value()...)
	}
	return element.AppendJSON(dst, t, v, i)
}

// appendFloat writes all the digits of a float32, and keeps a whole number a float. NaN and
// the infinities are bare, as zarr-python writes them: xarray would leave a string a string.
func appendFloat(dst []byte, x float64) []byte {
	if x == math.Trunc(x) && math.Abs(x) < 1e16 {
		return strconv.AppendFloat(dst, x, 'f', 1, 64)
	}
	return number.Of(dtype.Float64).AppendFloat(dst, x)
}

// charText returns an attribute of characters as netCDF4 shows it, without the zeros that C programs leave in it.
func charText(data []byte) jsondoc.Value {
	return jsondoc.Of(strings.ReplaceAll(validText(data), "\x00", ""))
}

// validText puts U+FFFD for what is not UTF-8: as in Python, one for each broken sequence.
func validText(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		r, n := utf8.DecodeRune(data)
		for r == utf8.RuneError && n < len(data) && !utf8.FullRune(data[:n+1]) {
			n++
		}
		text.WriteRune(r)
		data = data[n:]
	}
	return text.String()
}
