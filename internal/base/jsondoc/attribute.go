package jsondoc

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// MarshalAttribute is Marshal, except that a slice of bytes is a list of numbers, at any
// depth. encoding/json writes base64, which no reader of Zarr would know to undo.
func MarshalAttribute(x any) (Value, error) {
	return jsonv2.Marshal(x, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsonv2.WithMarshalers(attributeForms))
}

var attributeForms = jsonv2.JoinMarshalers(jsonv2.MarshalToFunc(writeBytes), jsonv2.MarshalFunc(marshalNumber))

// writeBytes writes the slice of bytes that pointer points to, and declines anything else.
func writeBytes(enc *jsontext.Encoder, pointer any) error {
	switch pointer.(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return errors.ErrUnsupported
	}
	v := reflect.ValueOf(pointer).Elem()
	if v.Kind() != reflect.Slice || v.Type().Elem().Kind() != reflect.Uint8 || v.IsNil() {
		return errors.ErrUnsupported
	}
	switch reflect.New(v.Type().Elem()).Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return errors.ErrUnsupported // a list already, of whatever the items say
	}
	items := make([]Value, v.Len())
	for i, b := range v.Bytes() {
		items[i] = Value(strconv.Itoa(int(b)))
	}
	return enc.WriteValue(jsontext.Value(ListOf(items...)))
}

// marshalNumber is needed since only encoding/json knows its Number from a string.
func marshalNumber(n json.Number) ([]byte, error) { return json.Marshal(n) }
