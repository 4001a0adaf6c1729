// Package basic implements the codecs "bytes" and "transpose", into which v2's
// byte order and memory order are translated too.
package basic

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
)

// Bytes binds the codec "bytes". Without "endian" it is little-endian.
func Bytes(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	r := settings.Read(config)
	var order element.Order
	var shown []byte
	if r.Text("endian", "little", "little", "big") == "big" {
		order = element.BigEndian(in.Type)
		if order.IsLittle() {
			shown = r.With("endian", nil) // the type has no byte order
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return bindBytes(in, order, shown)
}

// InOrder is Bytes for a byte order that may differ between the fields of a struct.
func InOrder(order element.Order) codec.Factory {
	return func(_ []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) { return bindBytes(in, order, nil) }
}

func bindBytes(in codec.Spec, order element.Order, config []byte) (codec.Codec, error) {
	switch {
	case in.Serialized:
		return nil, errors.New("there is an array-to-bytes codec before it")
	case in.Type.Size() == 0:
		return nil, fmt.Errorf("it cannot store %s, whose length varies", in.Type)
	}
	return &packed{in.Bytes(in.Len()*int64(in.Type.Size()), true), config, order, element.Normalizer(in.Type)}, nil
}

type packed struct {
	out       codec.Spec
	config    []byte
	order     element.Order
	normalize func([]byte)
}

func (p *packed) Traits() codec.Traits {
	return codec.Traits{Output: p.out, Config: p.config, Elementwise: true, Identity: p.order.IsLittle() && p.normalize == nil}
}

func (p *packed) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	dst = slices.Grow(dst, len(src.Bytes))[:len(src.Bytes)]
	p.order.Swap(dst, src.Bytes)
	return dst, nil
}

func (p *packed) Deserialize(dst dtype.Values, src []byte) error {
	if len(src) != len(dst.Bytes) {
		return fmt.Errorf("found %d bytes where %d are expected", len(src), len(dst.Bytes))
	}
	p.order.Swap(dst.Bytes, src)
	if p.normalize != nil {
		p.normalize(dst.Bytes)
	}
	return nil
}
