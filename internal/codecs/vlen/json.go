package vlen

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/settings"
)

const maxJSONDepth = 256

// jsonCodec stores one list: the rows of the chunk, its data type and its shape.
type jsonCodec struct {
	serializer
	ascii bool
	typed bool
}

// jsonMark starts an element that is no string, and is followed by its JSON. It is not
// UTF-8, so no string of any array starts with it.
const jsonMark = "\xffjson2:"

// MarkJSON returns the element that stands for v, which is no string, in a typed chain.
func MarkJSON(v jsondoc.Value) string { return jsonMark + string(v) }

// MarkedJSON undoes [MarkJSON]. It reports false for an element that is a string.
func MarkedJSON(element string) (jsondoc.Value, bool) {
	text, ok := strings.CutPrefix(element, jsonMark)
	if !ok {
		return nil, false
	}
	return jsondoc.Value(text), true
}

// IsJSON reports whether a bound codec is json2.
func IsJSON(c codec.Codec) bool {
	_, ok := c.(*jsonCodec)
	return ok
}

// JSON binds json2, whose elements are text. A stored string reads as itself, null
// as "" and any other value as its JSON. A write chain is that of [TypedJSON], so that
// the rest of a chunk is stored as it was.
func JSON(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindJSON(config, in, env, env.Writing())
}

// TypedJSON is [JSON] with a mark on each value that is no string. See [MarkJSON].
func TypedJSON(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindJSON(config, in, env, true)
}

func bindJSON(config []byte, in codec.Spec, env codec.Env, typed bool) (codec.Codec, error) {
	s := settings.Read(config)
	ascii := s.Raw("ensure_ascii") == nil || s.Bool("ensure_ascii")
	switch strings.ToLower(s.Text("encoding", "utf-8")) {
	case "utf-8", "utf8", "utf_8":
	case "ascii", "us-ascii":
		ascii = true
	default:
		s.Fail("encoding", "utf-8 or ascii")
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	base, err := bind(in, env, dtype.String)
	if err != nil {
		return nil, err
	}
	return &jsonCodec{base, ascii, typed}, nil
}

func (c *jsonCodec) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	if i := slices.IndexFunc(src.Strings, func(s string) bool { return !storable(s) }); i >= 0 {
		return nil, errNotUTF8(i)
	}
	shape := append([]int64{}, c.output.Shape...)
	dst = append(dst, '[')
	dst = appendRows(dst, src.Strings, atLeastOneAxis(shape))
	if c.ascii {
		dst = escapeToASCII(dst)
	}
	dst = fmt.Appendf(dst, `,"|O",%s]`, jsondoc.Of(shape))
	return dst, c.checkSize(int64(len(dst)))
}

func storable(element string) bool {
	v, marked := MarkedJSON(element)
	if !marked {
		return utf8.ValidString(element)
	}
	_, err := jsondoc.Parse(v, maxJSONDepth)
	return err == nil && utf8.Valid(v)
}

func atLeastOneAxis(shape []int64) []int64 {
	if len(shape) == 0 {
		return []int64{1}
	}
	return shape
}

func appendRows(dst []byte, elements []string, shape []int64) []byte {
	for i := range int(shape[0]) {
		if i > 0 {
			dst = append(dst, ',')
		}
		if len(shape) == 1 {
			dst = appendElement(dst, elements[i])
			continue
		}
		n := len(elements) / int(shape[0])
		dst = append(appendRows(append(dst, '['), elements[i*n:][:n], shape[1:]), ']')
	}
	return dst
}

// appendElement escapes what Python escapes, which is the least that JSON allows.
func appendElement(dst []byte, element string) []byte {
	if v, marked := MarkedJSON(element); marked {
		return append(dst, v...)
	}
	dst, _ = jsontext.AppendQuote(dst, element) // it is storable, and so UTF-8
	return dst
}

// escapeToASCII rewrites JSON. Only a string in it can hold what needs an escape.
func escapeToASCII(doc []byte) []byte {
	text := string(doc) // a copy, since out overwrites doc
	out := doc[:0]
	for _, r := range text {
		if r <= '~' {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

func (c *jsonCodec) Deserialize(dst dtype.Values, src []byte) error {
	if !utf8.Valid(src) {
		return errors.New("the JSON is not valid UTF-8")
	}
	doc, err := jsondoc.Parse(src, maxJSONDepth)
	if err != nil {
		return err
	}
	items := doc.List()
	if len(items) < 2 {
		return errors.New("the JSON is not a list that ends with a data type and a shape")
	}
	stored := items[len(items)-1]
	shape, ok := stored.Ints()
	if !ok || !slices.Equal(shape, c.output.Shape) && !slices.Equal(shape, []int64{int64(len(dst.Strings))}) {
		return fmt.Errorf("found the shape %.80s where %v is expected", stored.Compact(), c.output.Shape)
	}
	return c.readRows(dst.Strings, items[:len(items)-2], atLeastOneAxis(shape))
}

func (c *jsonCodec) readRows(dst []string, rows []jsondoc.Value, shape []int64) (err error) {
	if int64(len(rows)) != shape[0] {
		return fmt.Errorf("found a row of %d items where %d are expected", len(rows), shape[0])
	}
	for i, row := range rows {
		if len(shape) == 1 {
			dst[i], err = c.element(row)
		} else {
			n := len(dst) / len(rows)
			err = c.readRows(dst[i*n:][:n], row.List(), shape[1:])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *jsonCodec) element(v jsondoc.Value) (string, error) {
	text, ok := v.Text()
	switch {
	case ok && replaced(text, v):
		return "", fmt.Errorf("the string %.40s is not valid Unicode", v)
	case ok:
		return text, nil
	case c.typed:
		return MarkJSON(v), nil
	case v.IsNull():
		return "", nil
	}
	return string(v.Compact()), nil
}

// replaced reports whether unquoting put U+FFFD in the place of a lone surrogate.
func replaced(text string, quoted []byte) bool {
	n := strings.Count(text, "\ufffd")
	return n > 0 && n > bytes.Count(quoted, []byte("\ufffd"))+bytes.Count(bytes.ToLower(quoted), []byte(`\ufffd`))
}
