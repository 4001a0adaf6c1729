package vlen

import (
	"errors"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
)

// Array binds vlen-array, whose elements are lists.
func Array(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	list, order, err := listType(config)
	if err != nil {
		return nil, err
	}
	s, err := bind(in, env, list)
	if err != nil {
		return nil, err
	}
	p := &prefixed{s, false, list.Elem().Size()}
	if !order.IsLittle() {
		return &bigEndian{p, order}, nil
	}
	return p, nil
}

func listType(config []byte) (list dtype.Type, order element.Order, err error) {
	s := settings.Read(config)
	s.Require("dtype")
	if err := s.Err(); err != nil {
		return list, order, err
	}
	item, order, err := element.ParseV2(s.Raw("dtype"))
	if errors.Is(err, element.ErrObject) {
		return list, order, fault.Refusal("its lists hold Python objects, of which it stores only the addresses in the writer's memory")
	} else if err != nil {
		return list, order, err
	}
	list, err = dtype.List(item)
	return list, order, err
}

// bigEndian stores lists of big-endian items.
type bigEndian struct {
	*prefixed
	order element.Order
}

func (b *bigEndian) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	dst, err := b.prefixed.Serialize(dst, src)
	if err != nil {
		return nil, err
	}
	rest := dst[4:]
	for _, list := range src.Strings {
		items := rest[4:][:len(list)]
		b.order.Swap(items, items)
		rest = rest[4+len(list):]
	}
	return dst, nil
}

func (b *bigEndian) Deserialize(dst dtype.Values, src []byte) error {
	if err := b.prefixed.Deserialize(dst, src); err != nil {
		return err
	}
	var items []byte
	for i, list := range dst.Strings {
		items = append(items[:0], list...)
		b.order.Swap(items, items)
		dst.Strings[i] = string(items)
	}
	return nil
}
