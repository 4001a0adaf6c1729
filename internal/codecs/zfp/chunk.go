package zfp

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/zfpstream"
	"github.com/zarr/zarr/internal/element/number"
)

var errReadOnly = fault.Refusal("zfp can be read, but not written")

// A chunk is what a stream has to decode to.
type chunk struct {
	t      dtype.Type
	scalar zfpstream.Scalar // as which t is stored
	shape  []int64          // of at least one axis
	len    int64
	output codec.Spec

	rounded bool // as in codec.Spec
}

func chunkOf(in codec.Spec) (chunk, error) {
	c := chunk{t: in.Type, shape: in.Shape, len: in.Len(), rounded: in.Rounded}
	switch wide := in.Type.Size() == 8; {
	case !number.IsReal(in.Type) && !number.IsTime(in.Type):
		return c, fmt.Errorf("it takes integers, floats and times, not %s", in.Type)
	case in.Type.Kind() == dtype.KindFloat && wide:
		c.scalar = zfpstream.Float64
	case in.Type.Kind() == dtype.KindFloat:
		c.scalar = zfpstream.Float32
	case wide:
		c.scalar = zfpstream.Int64
	default:
		c.scalar = zfpstream.Int32
	}
	if size := int64(in.Type.Size()); in.Serialized && (!in.Exact || in.MaxSize%size != 0) {
		return c, errors.New("it takes numbers, so it cannot follow a compressor or a checksum")
	} else if in.Serialized && in.MaxSize/size != c.len {
		c.shape, c.len = nil, in.MaxSize/size // a filter took the bytes for numbers of another size
	}
	if len(c.shape) == 0 {
		c.shape = []int64{c.len}
	}
	return c, nil
}

func (c *chunk) Traits() codec.Traits {
	traits := codec.Traits{Output: c.output}
	if c.t.Size() < c.scalar.Size() {
		traits.DecodeWorkspace = func(size int64) int64 { return size * int64(c.scalar.Size()/c.t.Size()) }
	}
	return traits
}

// decode sets dst from a stream of the chunk's size, and undoes what made its values fit zfp's types.
func (c *chunk) decode(dst []byte, f zfpstream.Format, src []byte) error {
	if c.t.Size() == c.scalar.Size() {
		if err := f.Decode(dst, src); err != nil || c.t.Kind() != dtype.KindUint {
			return err
		} else if c.t.Size() == 4 {
			return raiseToZero(buffer.As[int32](dst), f.Mode)
		}
		return raiseToZero(buffer.As[int64](dst), f.Mode)
	}
	promoted := buffer.Get(int(c.len) * c.scalar.Size())
	defer buffer.Put(promoted)
	if err := f.Decode(promoted, src); err != nil {
		return err
	}
	switch {
	case c.scalar == zfpstream.Float32:
		narrow := number.Of(c.t)
		for i, x := range buffer.As[float32](promoted) {
			narrow.SetFloat(dst, i, float64(x))
		}
	case c.t.Size() == 2:
		demote(buffer.As[int16](dst), buffer.As[int32](promoted), c.t)
	default:
		demote(buffer.As[int8](dst), buffer.As[int32](promoted), c.t)
	}
	return nil
}

// raiseToZero restores uint32 and uint64. The specification gives no rule for them. zarrs stores them as
// the signed numbers that they are, up to the largest, so a negative one is an error of rounding, where there is any.
func raiseToZero[T int32 | int64](values []T, mode zfpstream.Mode) error {
	for i, v := range values {
		if v < 0 && mode.IsReversible() {
			return fmt.Errorf("the reversible zfp stream holds %d, but the chunk's type is unsigned", v)
		}
		values[i] = max(v, 0)
	}
	return nil
}

// demote restores narrow integers, whose range has been centred on zero and stretched to 31 bits.
func demote[T int8 | int16](dst []T, src []int32, t dtype.Type) {
	shift, half := uint(31-t.Bits()), int32(1)<<(t.Bits()-1)
	var middle int32
	if t.Kind() == dtype.KindUint {
		middle = half
	}
	for i, v := range src {
		dst[i] = T(min(max(v>>shift, -half), half-1) + middle)
	}
}
