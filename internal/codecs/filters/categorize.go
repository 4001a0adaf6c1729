package filters

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// categories numbers the labels from 1, and "" as 0. Text of a fixed length is held
// as UTF-32 without the zero bytes at its end.
type categories struct {
	labels []string
	codes  map[string]uint64
	code   view
}

// Categorize binds categorize, which stores text as the number of its label. Text
// that is no label is an error, where numcodecs would store "".
//
// For a v2 array of objects, where in.Type is dtype.String, it is the serializer.
func Categorize(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &categories{labels: []string{""}, codes: map[string]uint64{"": 0}}
	c.code = readView(s, "astype", viewOf(dtype.Uint8, false))
	list := s.Raw("labels")
	if !list.IsList() {
		s.Fail("labels", "a list of strings")
	}
	for _, item := range list.List() {
		label, ok := item.Text()
		if !ok {
			s.Fail("labels", "a list of strings")
		}
		if in.Type != dtype.String || in.Serialized {
			label = string(bytes.TrimRight(element.AppendUTF32(nil, label), "\x00"))
		}
		c.codes[label] = uint64(len(c.labels))
		c.labels = append(c.labels, label)
	}
	if !c.code.isInt() || env.Writing() && !c.code.format.Holds(number.Int{Abs: uint64(len(c.labels) - 1)}) {
		s.Fail("astype", "a type of integers that can number the labels")
	}
	if in.Type == dtype.String && !in.Serialized {
		if err := s.Err(); err != nil {
			return nil, err
		}
		return c.bindObjects(in), nil
	}
	d := readSides(s, in, "dtype", "astype")
	if d.from.Kind() != dtype.KindFixedString {
		s.Fail("dtype", "a type of text")
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	d.to = c.code
	d.elementwise = true
	fixed := &fixedCategories{c, d}
	return fixed.bind(fixed, in, env)
}

func errNoLabel(text string) error { return fmt.Errorf("%.80q is not one of the labels", text) }

func (c *categories) label(src []byte, i int) (string, error) {
	n := c.code.format.Int(src, i)
	if n.Negative || n.Abs >= uint64(len(c.labels)) {
		return "", fmt.Errorf("found the code %s, but there are %d labels", c.code.format.Text(src, i), len(c.labels)-1)
	}
	return c.labels[n.Abs], nil
}

type fixedCategories struct {
	*categories
	sides
}

func (c *fixedCategories) encode(dst, src []byte) error {
	size := c.from.Size()
	for i := range len(src) / size {
		code, ok := c.codes[string(bytes.TrimRight(src[i*size:][:size], "\x00"))]
		if !ok {
			text, _ := element.Text(c.from.Type, dtype.Values{Bytes: src}, i)
			return errNoLabel(text)
		}
		number.SetWord(dst, c.code.format.Size, i, code)
	}
	return nil
}

func (c *fixedCategories) decode(dst, src []byte) error {
	size := c.from.Size()
	clear(dst)
	for i := range len(dst) / size {
		label, err := c.label(src, i)
		if err != nil {
			return err
		}
		copy(dst[i*size:][:size], label)
	}
	return nil
}

type objectCategories struct {
	*categories
	output codec.Spec
}

func (c *categories) bindObjects(in codec.Spec) codec.Serializer {
	size := c.code.Size()
	out := in.Bytes(in.Len()*int64(size), true)
	out.Type = c.code.Type
	out.Fill = dtype.Values{Bytes: make([]byte, size)}
	return &objectCategories{c, out}
}

func (c *objectCategories) Traits() codec.Traits {
	return codec.Traits{Output: c.output, MayRefuse: true, EncodesEach: true}
}

func (c *objectCategories) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	size := c.code.Size()
	dst = slices.Grow(dst, size*len(src.Strings))[:size*len(src.Strings)]
	for i, text := range src.Strings {
		code, ok := c.codes[text]
		if !ok {
			return nil, errNoLabel(text)
		}
		number.SetWord(dst, size, i, code)
	}
	c.code.order.Swap(dst, dst)
	return dst, nil
}

func (c *objectCategories) Deserialize(dst dtype.Values, src []byte) (err error) {
	if want := len(dst.Strings) * c.code.Size(); len(src) != want {
		return fmt.Errorf("found %d bytes where %d are expected", len(src), want)
	}
	if !c.code.order.IsLittle() {
		src = bytes.Clone(src)
		c.code.order.Swap(src, src)
	}
	for i := range dst.Strings {
		if dst.Strings[i], err = c.label(src, i); err != nil {
			return err
		}
	}
	return nil
}
