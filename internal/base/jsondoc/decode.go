package jsondoc

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Decode stores v in what target points to, as encoding/json does, with two differences. An empty
// interface gets what Any returns. A float takes NaN, Infinity and -Infinity, bare or quoted.
// To all else, such as a type's own UnmarshalJSON, the bare ones are strings.
func (v Value) Decode(target any) error {
	d := newDecoding(v)
	err := jsonv2.Unmarshal(d.strict, target, jsonv1.DefaultOptionsV1(), jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(d.decode)))
	// Callers know these errors by the standard library's types.
	if e, ok := errors.AsType[*jsonv1.UnmarshalTypeError](err); ok {
		return &json.UnmarshalTypeError{Value: e.Value, Type: e.Type, Offset: e.Offset, Struct: e.Struct, Field: e.Field}
	} else if e, ok := errors.AsType[*jsonv1.InvalidUnmarshalError](err); ok {
		return &json.InvalidUnmarshalError{Type: e.Type}
	}
	return err
}

// A decoding reads strict JSON, and can find each part of it in the text that has bare tokens.
type decoding struct {
	bare, strict Value
	added        []int // the offsets of the quotes that only strict has
}

func newDecoding(v Value) *decoding {
	d := &decoding{bare: v.Compact()}
	d.strict = d.bare.Strict()
	for i, c := range d.strict {
		if at := i - len(d.added); at == len(d.bare) || d.bare[at] != c {
			d.added = append(d.added, i)
		}
	}
	return d
}

func (d *decoding) bareOffset(strict int) int {
	before, _ := slices.BinarySearch(d.added, strict)
	return strict - before
}

var nonFinite = map[string]float64{`"NaN"`: math.NaN(), `"Infinity"`: math.Inf(1), `"-Infinity"`: math.Inf(-1)}

// decode reads the next value into what pointer points to, or declines, which leaves it to the usual rules.
func (d *decoding) decode(dec *jsontext.Decoder, pointer any) error {
	switch p := pointer.(type) {
	case *json.Number: // only encoding/json knows it from a string
		text, err := dec.ReadValue()
		if err != nil {
			return err
		}
		return json.Unmarshal(text, p)
	case json.Unmarshaler, encoding.TextUnmarshaler:
		return errors.ErrUnsupported
	}
	switch target := reflect.ValueOf(pointer).Elem(); {
	case target.Kind() == reflect.Interface && target.NumMethod() == 0 && target.Elem().Kind() != reflect.Pointer:
		text, err := dec.ReadValue()
		if err != nil {
			return err
		}
		end := int(dec.InputOffset())
		value := d.bare[d.bareOffset(end-len(text)):d.bareOffset(end)].Any()
		target.Set(reflect.ValueOf(&value).Elem())
		return nil
	case target.CanFloat() && dec.PeekKind() == '"':
		next := bytes.TrimLeft(d.strict[dec.InputOffset():], ":,")
		for text, value := range nonFinite {
			if bytes.HasPrefix(next, []byte(text)) {
				target.SetFloat(value)
				return dec.SkipValue()
			}
		}
	}
	return errors.ErrUnsupported
}
