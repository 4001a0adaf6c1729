package element

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

// AppendText appends element i of v for a person or a spreadsheet to read.
//
// Text comes as it is, control characters included. A byte string has \xNN for
// what cannot be printed and \\ for a backslash. Raw bits are hexadecimal, a
// complex number is like 1+2j, a timedelta like "90 s", and structs and lists
// are JSON.
func AppendText(dst []byte, t Type, v Values, i int) []byte {
	return appendText(dst, t, At(t, v, i))
}

// AppendJSON appends element i of v as strict JSON without control characters.
//
// NaN, the infinities, NaT and datetimes are strings, a timedelta is its count,
// and a complex number is a pair. Byte strings of a fixed length, which mostly
// hold names, are as in AppendText; other bytes are base64.
func AppendJSON(dst []byte, t Type, v Values, i int) []byte {
	return appendJSON(dst, t, At(t, v, i))
}

func appendText(dst []byte, t Type, b []byte) []byte {
	switch t.Kind() {
	case dtype.KindBool:
		return strconv.AppendBool(dst, b[0] != 0)
	case dtype.KindInt, dtype.KindUint, dtype.KindFloat:
		return number.Of(t).AppendText(dst, b, 0)
	case dtype.KindComplex:
		part := number.Of(t.Elem())
		dst = part.AppendText(dst, b, 0)
		if x := part.Float(b, 1); !math.Signbit(x) || math.IsNaN(x) {
			dst = append(dst, '+')
		}
		return append(part.AppendText(dst, b, 1), 'j')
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
		format := number.Of(t)
		return appendFloatJSON(dst, format, format.Float(b, 0))
	case dtype.KindDatetime, dtype.KindTimedelta:
		count := int64(load(b))
		if text, ok := appendDatetime(append(dst, '"'), t, count); ok {
			return append(text, '"')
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

func appendFloatJSON(dst []byte, format *number.Format, x float64) []byte {
	switch {
	case !number.IsFinite(x):
		return append(format.AppendFloat(append(dst, '"'), x), '"')
	case x == 0 && math.Signbit(x):
		return append(dst, "-0.0"...) // many parsers take -0 for an integer
	}
	return format.AppendFloat(dst, x)
}

func appendTime(dst []byte, t Type, count int64) []byte {
	if text, ok := appendDatetime(dst, t, count); ok {
		return text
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
			dst = fmt.Appendf(dst, `\x%02x`, s[0])
			size = 1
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

// WriteRaw writes elements of a fixed size as they are in memory, and others as a
// little-endian uint32 count and that many bytes.
func WriteRaw(w *bufio.Writer, values dtype.Values) error {
	for _, s := range values.Strings {
		if uint64(len(s)) > math.MaxUint32 {
			return fmt.Errorf("an element of %d bytes is too long for the raw format", len(s))
		}
		_, _ = w.Write(binary.LittleEndian.AppendUint32(w.AvailableBuffer(), uint32(len(s))))
		_, _ = w.WriteString(s)
	}
	_, err := w.Write(values.Bytes) // a bufio.Writer repeats its first error
	return err
}
