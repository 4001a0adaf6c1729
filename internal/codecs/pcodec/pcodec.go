// Package pcodec binds pcodec, which is only read. It is the array-to-bytes codec in v3,
// and follows the serializer and any filters in v2.
package pcodec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/pco"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

const errReadOnly = fault.Refusal("pcodec can be read, but not written")

// numberTypes has pco's type for each data type that it stores as it is.
var numberTypes = map[dtype.Type]pco.Type{
	dtype.Uint8: pco.Uint8, dtype.Uint16: pco.Uint16, dtype.Uint32: pco.Uint32, dtype.Uint64: pco.Uint64,
	dtype.Int8: pco.Int8, dtype.Int16: pco.Int16, dtype.Int32: pco.Int32, dtype.Int64: pco.Int64,
	dtype.Float16: pco.Float16, dtype.Float32: pco.Float32, dtype.Float64: pco.Float64,
}

// rounded has the integers in which numcodecs' bitround hands on the bits of floats.
var rounded = map[dtype.Type]pco.Type{dtype.Float16: pco.Int16, dtype.Float32: pco.Int32, dtype.Float64: pco.Int64}

// numberType returns the type of the numbers that make up an element of t, or 0.
func numberType(t dtype.Type) pco.Type {
	switch t.Kind() {
	case dtype.KindDatetime, dtype.KindTimedelta:
		return pco.Int64
	case dtype.KindComplex: // zarrs stores the parts in turn
		return numberTypes[t.Elem()]
	}
	return numberTypes[t]
}

// A stream describes the encoding of a chunk.
type stream struct {
	number  pco.Type
	rounded pco.Type // what it may hold instead, or 0
	size    int64    // of the decoded bytes
	output  codec.Spec
}

// New binds pcodec. No setting is checked, since a stream says all that decoding needs.
func New(_ []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := stream{number: numberType(in.Type), size: in.Len() * int64(in.Type.Size())}
	if s.number == 0 {
		return nil, fmt.Errorf("it stores integers, floats, complex numbers and times of the usual sizes, not %s", in.Type)
	}
	if in.Rounded {
		s.rounded = rounded[in.Type]
	}
	if in.Serialized {
		s.size = in.MaxSize
		if !in.Exact || s.size%int64(s.number.Size()) != 0 {
			return nil, errors.New("it takes numbers, so it cannot follow a codec that yields other bytes")
		} else if s.size > env.MaxChunk() {
			return nil, fault.Limit(fmt.Sprintf("a decoded chunk of %d bytes", s.size), env.MaxChunk())
		}
	}
	// A writer may start one of pco's own chunks, with its metadata, for every number.
	const perNumber, header = 64, 1024
	count := min(s.size/int64(s.number.Size()), 1<<56)
	s.output = in.Bytes(bounds.Add(s.size, count*perNumber+header), false)
	if in.Serialized {
		return &compressor{s}, nil
	}
	return &serializer{s}, nil
}

func (s *stream) Traits() codec.Traits {
	// A lookback keeps all that has gone before in one of pco's own chunks, for two latents of at least four bytes.
	const mostNumbers = 1 << 24
	width := int64(s.number.Size())
	return codec.Traits{Output: s.output, DecodeWorkspace: func(size int64) int64 { return min(size/width, mostNumbers) * 2 * max(width, 4) }}
}

func (s *stream) decode(dst, src []byte) error {
	t, err := pco.TypeOf(src)
	if err != nil {
		return err
	}
	if t == 0 || t != s.rounded {
		t = s.number
	}
	return pco.Decode(dst, src, t)
}

type serializer struct{ stream }

func (*serializer) Serialize([]byte, dtype.Values) ([]byte, error) { return nil, errReadOnly }

func (c *serializer) Deserialize(dst dtype.Values, src []byte) error { return c.decode(dst.Bytes, src) }

type compressor struct{ stream }

func (*compressor) Encode(_, _ []byte) ([]byte, error) { return nil, errReadOnly }

func (c *compressor) Decode(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, int(c.size))[:c.size]
	if err := c.decode(dst, src); err != nil {
		return nil, err
	}
	return dst, nil
}
