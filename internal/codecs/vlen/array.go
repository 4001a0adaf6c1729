package vlen

import (
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/settings"
)

// Array binds vlen-array, whose elements are lists.
func Array(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	list, word, err := listType(config)
	if err != nil {
		return nil, err
	}
	s, err := bind(in, env, list)
	if err != nil {
		return nil, err
	}
	p := &prefixed{s, false, list.Elem().Size()}
	if word > 1 {
		return &bigEndian{p, word}, nil
	}
	return p, nil
}

// listType also returns the size of the words whose bytes are stored in reverse.
func listType(config []byte) (list dtype.Type, word int, err error) {
	s := settings.Read(config)
	s.Require("dtype")
	name := s.Text("dtype", "")
	if err := s.Err(); err != nil {
		return list, 0, err
	}
	item, err := dtype.Parse(name)
	if err != nil {
		return list, 0, err
	}
	if strings.HasPrefix(name, ">") {
		switch item.Kind() {
		case dtype.KindRaw, dtype.KindFixedBytes:
		case dtype.KindFixedString:
			word = 4
		case dtype.KindComplex:
			word = item.Elem().Size()
		default:
			word = item.Size()
		}
	}
	list, err = dtype.List(item)
	return list, word, err
}

// bigEndian stores lists of big-endian items.
type bigEndian struct {
	*prefixed
	word int
}

func (b *bigEndian) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	dst, err := b.prefixed.Serialize(dst, src)
	if err != nil {
		return nil, err
	}
	rest := dst[4:]
	for _, element := range src.Strings {
		b.swap(rest[4:][:len(element)])
		rest = rest[4+len(element):]
	}
	return dst, nil
}

func (b *bigEndian) Deserialize(dst dtype.Values, src []byte) error {
	if err := b.prefixed.Deserialize(dst, src); err != nil {
		return err
	}
	var items []byte
	for i, element := range dst.Strings {
		items = append(items[:0], element...)
		b.swap(items)
		dst.Strings[i] = string(items)
	}
	return nil
}

func (b *bigEndian) swap(items []byte) {
	for word := range slices.Chunk(items, b.word) {
		slices.Reverse(word)
	}
}
