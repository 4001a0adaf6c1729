package element

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element/number"
)

// FormatFill returns the fill_value of an array whose type is written by V2 or
// V3. v2 has only one NaN, so there the payload of another is lost.
func FormatFill(t Type, fill Values, format int) (Value, error) {
	if err := checkFormat(t, format); err != nil {
		return nil, err
	}
	if Len(t, fill) != 1 || len(fill.Bytes) != t.Size() {
		return nil, fmt.Errorf("fill_value has to be one element of %s", t)
	}
	b := At(t, fill, 0)
	if t.Kind() == dtype.KindStruct && format == 2 || hasOpaqueFill(t, format) {
		return appendBase64(nil, b), nil
	}
	w := fillWriter{format: format}
	v := w.append(nil, t, b)
	if w.err != nil {
		return nil, fmt.Errorf("fill_value: %w", w.err)
	}
	return v, nil
}

type fillWriter struct {
	format int
	err    error
}

func (w *fillWriter) append(dst []byte, t Type, b []byte) []byte {
	switch t.Kind() {
	case dtype.KindFloat:
		return w.appendFloat(dst, t, load(b))
	case dtype.KindDatetime, dtype.KindTimedelta:
		return strconv.AppendInt(dst, int64(load(b)), 10)
	case dtype.KindFixedBytes:
		if w.format == 3 { // the v2 specification and tensorstore want every byte
			b = bytes.TrimRight(b, "\x00")
		}
		return appendBase64(dst, b)
	case dtype.KindString, dtype.KindFixedString:
		text, err := content(t, b)
		if err == nil {
			err = putString(dtype.String, Make(dtype.String, 1), 0, text)
		}
		w.err = errors.Join(w.err, err)
		return append(dst, jsondoc.Of(text)...)
	case dtype.KindComplex, dtype.KindStruct, dtype.KindList:
		return appendParts(dst, t, b, w.append)
	}
	return appendJSON(dst, t, b)
}

func (w *fillWriter) appendFloat(dst []byte, t Type, pattern uint64) []byte {
	format := number.Of(t)
	x := format.Decode(pattern)
	if nan, _ := format.NaN(); math.IsNaN(x) && pattern != nan && w.format == 3 {
		return fmt.Appendf(dst, `"0x%0*x"`, 2*t.Size(), pattern)
	}
	// Readers go through a float64, so this is its exact value, and looks like a float.
	text := appendFloatJSON(nil, number.Of(dtype.Float64), x)
	if !bytes.ContainsAny(text, `.e"`) {
		text = append(text, ".0"...)
	}
	return append(dst, text...)
}
