package zfp

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/algorithm/zfpstream"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// bindZFPY binds numcodecs' zfpy: as a serializer in v3, and as a bytes codec in v2. The header
// has all that decoding needs, so no setting is refused.
func bindZFPY(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	c, err := chunkOf(in)
	if err != nil {
		return nil, err
	}
	rate, _ := readNumber(settings.Read(config), "rate")
	c.output = in.Bytes(bounds.Add(c.maxSize(min(max(rate, 0), maxRate)), zfpstream.MaxHeaderSize), false)
	if in.Serialized {
		return &onBytes{c}, nil
	}
	return &onValues{c}, nil
}

// maxSize bounds the blocks of any stream that fits the chunk, unless they are padded to more than rate.
func (c *chunk) maxSize(rate float64) (size int64) {
	for _, shape := range [][]int64{c.shape, squeezed(c.shape), {c.len}} {
		if len(shape) <= zfpstream.MaxRank {
			f := zfpstream.Format{Scalar: c.scalar, Shape: shape}
			f.Mode.MinBits = zfpstream.FixedRate(rate, c.scalar, max(len(shape), 3)).MinBits // see bare.inZarrs
			size = max(size, f.MaxSize())
		}
	}
	return size
}

// readHeader returns the format of a stream, if its values have the chunk's type and order. A flat stream
// has that order, and is what most of numcodecs' filters give. Any other shape of the same size may be a transposed one.
func (c *chunk) readHeader(src []byte) (zfpstream.Format, error) {
	f, err := zfpstream.ReadHeader(src)
	if err != nil {
		return f, err
	}
	if !slices.Equal(squeezed(f.Shape), squeezed(c.shape)) && !slices.Equal(f.Shape, []int64{c.len}) {
		return f, fmt.Errorf("the zfp header has the shape %v, but the chunk has %v", f.Shape, c.shape)
	}
	// numcodecs' bitround hands on the bits of floats as integers.
	bitsOfFloats := c.t == dtype.Float32 && f.Scalar == zfpstream.Int32 || c.t == dtype.Float64 && f.Scalar == zfpstream.Int64
	if f.Scalar != c.scalar && (!c.rounded || !bitsOfFloats) {
		return f, fmt.Errorf("the zfp header has the type %s, but the chunk has %s", f.Scalar, c.t)
	}
	return f, nil
}

// squeezed returns a shape without its axes of length 1.
func squeezed(shape []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(shape), func(n int64) bool { return n == 1 })
}

// onValues is zfpy in v3.
type onValues struct{ chunk }

func (*onValues) Serialize([]byte, dtype.Values) ([]byte, error) { return nil, errReadOnly }

func (c *onValues) Deserialize(dst dtype.Values, src []byte) error {
	f, err := c.readHeader(src)
	if err != nil {
		return err
	}
	return c.decode(dst.Bytes, f, src)
}

// onBytes is zfpy in v2, where it yields the bytes of the values that the last filter gave it.
type onBytes struct{ chunk }

func (*onBytes) Encode([]byte, []byte) ([]byte, error) { return nil, errReadOnly }

func (c *onBytes) Decode(dst, src []byte) ([]byte, error) {
	f, err := c.readHeader(src)
	if err != nil {
		return nil, err
	}
	size := int(c.len) * c.t.Size()
	dst = slices.Grow(dst, size)[:size]
	return dst, c.decode(dst, f, src)
}
