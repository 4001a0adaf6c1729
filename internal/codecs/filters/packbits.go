package filters

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
)

// packBits stores the number of bits of padding, then eight bools to a byte. Unlike
// the registry's codec of that name, it starts at the highest bit.
type packBits struct {
	output codec.Spec
	count  int
	bools  bool // otherwise it takes bytes, and refuses those above 1
}

// PackBits binds numcodecs' packbits.
func PackBits(_ []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	if in.Type != dtype.Bool && (in.Type.Size() != 1 || !in.Serialized || !in.Exact) {
		return nil, fmt.Errorf("it takes bools, not %s", in.Type)
	}
	out := in
	out.Type = dtype.Uint8
	if !in.Serialized {
		out.Shape = []int64{1 + (in.Len()+7)/8}
		return packedValues{&packBits{out, int(in.Len()), true}}, nil
	}
	if !in.Exact {
		return nil, errors.New("it cannot follow a codec whose output varies in size")
	}
	return packedBytes{&packBits{out.Bytes(1+(in.MaxSize+7)/8, true), int(in.MaxSize), in.Type == dtype.Bool}}, nil
}

func (c *packBits) Traits() codec.Traits { return codec.Traits{Output: c.output, MayRefuse: !c.bools} }

func (c *packBits) size() int { return 1 + (c.count+7)/8 }

func (c *packBits) pack(dst, src []byte) error {
	clear(dst)
	dst[0] = byte(-c.count & 7)
	for i, b := range src {
		if b > 1 {
			return fmt.Errorf("%d cannot be stored as a bit", b)
		}
		dst[1+i>>3] |= b << (7 - i&7)
	}
	return nil
}

func (c *packBits) unpack(dst, src []byte) error {
	if len(src) != c.size() {
		return fmt.Errorf("found %d bytes where %d are expected", len(src), c.size())
	}
	if want := byte(-c.count & 7); src[0] != want {
		return fmt.Errorf("found %d bits of padding where %d are expected", src[0], want)
	}
	for i := range dst {
		dst[i] = src[1+i>>3] >> (7 - i&7) & 1
	}
	return nil
}

type packedValues struct{ *packBits }

func (c packedValues) EncodeValues(dst, src dtype.Values) error { return c.pack(dst.Bytes, src.Bytes) }

func (c packedValues) DecodeValues(dst, src dtype.Values) error {
	return c.unpack(dst.Bytes, src.Bytes)
}

type packedBytes struct{ *packBits }

func (c packedBytes) Encode(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, c.size())[:c.size()]
	return dst, c.pack(dst, src)
}

func (c packedBytes) Decode(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, c.count)[:c.count]
	return dst, c.unpack(dst, src)
}
