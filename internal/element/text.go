package element

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
)

// AppendText appends element i of v for a person or a spreadsheet to read.
//
// Text comes as it is, control characters included. A byte string has \xNN for
// what cannot be printed and \\ for a backslash. Raw bits are hexadecimal, a
// complex number is like 1+2j, a timedelta like "90 s", and structs and lists
// are JSON.
func AppendText(dst []byte, t Type, v Values, i int) []byte {
	return appendText(dst, t, at(t, v, i))
}

// AppendJSON appends element i of v as strict JSON without control characters.
//
// NaN, the infinities, NaT and datetimes are strings, a timedelta is its count,
// and a complex number is a pair. Byte strings of a fixed length, which mostly
// hold names, are as in AppendText; other bytes are base64.
func AppendJSON(dst []byte, t Type, v Values, i int) []byte {
	return appendJSON(dst, t, at(t, v, i))
}

func appendText(dst []byte, t Type, b []byte) []byte {
	switch t.Kind() {
	case dtype.KindBool:
		return strconv.AppendBool(dst, b[0] != 0)
	case dtype.KindInt:
		unused := 64 - t.Bits()
		return strconv.AppendInt(dst, int64(load(b)<<unused)>>unused, 10)
	case dtype.KindUint:
		return strconv.AppendUint(dst, load(b), 10)
	case dtype.KindFloat:
		return appendFloat(dst, t, numericOf(t).get(b).float)
	case dtype.KindComplex:
		dst = appendText(dst, t.Elem(), b[:len(b)/2])
		imaginary := b[len(b)/2:]
		if x := numericOf(t.Elem()).get(imaginary).float; !math.Signbit(x) || math.IsNaN(x) {
			dst = append(dst, '+')
		}
		return append(appendText(dst, t.Elem(), imaginary), 'j')
	case dtype.KindDatetime, dtype.KindTimedelta:
		return appendTime(dst, t, int64(load(b)))
	case dtype.KindRaw:
		return hex.AppendEncode(append(dst, "0x"...), b)
	case dtype.KindString, dtype.KindFixedString:
		text, _ := content(t, b)
		return append(dst, text...)
	case dtype.KindBytes, dtype.KindFixedBytes:
		text, _ := content(t, b)
		return appendEscaped(dst, text)
	}
	return appendParts(dst, t, b, appendJSON)
}

func appendJSON(dst []byte, t Type, b []byte) []byte {
	switch t.Kind() {
	case dtype.KindBool, dtype.KindInt, dtype.KindUint:
		return appendText(dst, t, b)
	case dtype.KindFloat:
		return appendFloatJSON(dst, t, numericOf(t).get(b).float)
	case dtype.KindDatetime, dtype.KindTimedelta:
		count := int64(load(b))
		if count == dtype.NaT {
			return append(dst, `"NaT"`...)
		}
		if t.Kind() == dtype.KindDatetime {
			if text, ok := appendDatetime(append(dst, '"'), t, count); ok {
				return append(text, '"')
			}
		}
		return strconv.AppendInt(dst, count, 10)
	case dtype.KindRaw, dtype.KindBytes:
		return appendBase64(dst, b)
	case dtype.KindString, dtype.KindFixedString, dtype.KindFixedBytes:
		return appendQuoted(dst, string(appendText(nil, t, b)))
	}
	return appendParts(dst, t, b, appendJSON)
}

type appender func(dst []byte, t Type, b []byte) []byte

// appendParts writes a struct as an object, and a complex number or a list as a list.
func appendParts(dst []byte, t Type, b []byte, part appender) []byte {
	if t.Kind() != dtype.KindStruct {
		return appendArray(dst, t.Elem(), []int{len(b) / t.Elem().Size()}, b, part)
	}
	dst = append(dst, '{')
	for i, f := range t.Fields() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(appendQuoted(dst, f.Name), ':')
		dst = appendArray(dst, f.Type, f.Shape, fieldBytes(b, f), part)
	}
	return append(dst, '}')
}

func appendArray(dst []byte, t Type, shape []int, b []byte, item appender) []byte {
	if len(shape) == 0 {
		return item(dst, t, b)
	}
	size := dtype.Field{Shape: shape[1:]}.Len() * t.Size()
	dst = append(dst, '[')
	for i := range shape[0] {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendArray(dst, t, shape[1:], b[i*size:][:size], item)
	}
	return append(dst, ']')
}

func appendFloatJSON(dst []byte, t Type, x float64) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(appendFloat(append(dst, '"'), t, x), '"')
	case x == 0 && math.Signbit(x):
		return append(dst, "-0.0"...) // many parsers take -0 for an integer
	}
	return appendFloat(dst, t, x)
}

// appendFloat writes the fewest digits that give x again in t.
func appendFloat(dst []byte, t Type, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	}
	width := 64
	if t == dtype.Float32 {
		width = 32
	} else if t != dtype.Float64 {
		x = shortest(t, x)
	}
	notation := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e16) {
		notation = 'e'
	}
	return strconv.AppendFloat(dst, x, notation, -1, width)
}

// shortest returns a short decimal that rounds to x in a narrow format. It keeps
// the digits before the point, since 65500 for 65504 would be no shorter.
func shortest(t Type, x float64) float64 {
	if x == math.Trunc(x) && math.Abs(x) < 1e16 {
		return x
	}
	format, _ := FloatOf(t)
	want, _ := format.Encode(x, NearestEven)
	var scratch [32]byte
	for digits := range 8 {
		short, _ := strconv.ParseFloat(string(strconv.AppendFloat(scratch[:0], x, 'e', digits, 64)), 64)
		if got, ok := format.Encode(short, NearestEven); ok && got == want {
			return short
		}
	}
	return x
}

func appendTime(dst []byte, t Type, count int64) []byte {
	if count == dtype.NaT {
		return append(dst, "NaT"...)
	}
	if t.Kind() == dtype.KindDatetime {
		if text, ok := appendDatetime(dst, t, count); ok {
			return text
		}
	}
	unit, scale := t.Unit()
	switch {
	case unit == "generic":
		return strconv.AppendInt(dst, count, 10)
	case count*int64(scale)/int64(scale) != count:
		return fmt.Appendf(dst, "%d*%d %s", count, scale, unit)
	}
	return fmt.Appendf(dst, "%d %s", count*int64(scale), unit)
}

func appendBase64(dst, b []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), b), '"')
}

func appendEscaped(dst []byte, s string) []byte {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\\':
			dst = append(dst, `\\`...)
		case r == utf8.RuneError || !unicode.IsPrint(r):
			dst, size = fmt.Appendf(dst, `\x%02x`, s[0]), 1
		default:
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

// appendQuoted also escapes the control characters that JSON allows, since a
// terminal would obey them.
func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case unicode.IsControl(r):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
