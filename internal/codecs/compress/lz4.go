package compress

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/lz4block"
	"github.com/zarr/zarr/internal/codecs/settings"
)

const (
	lz4MaxInput = 0x7e000000 // the most that liblz4 handles
	lz4MaxRatio = 255        // a byte of a match's length stands for this many
)

type lz4Codec struct {
	compressor
	acceleration int
}

// LZ4 binds the lz4 codec of numcodecs: the decoded length in four bytes, then one
// LZ4 block.
func LZ4(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &lz4Codec{acceleration: int(s.Int("acceleration", 1, math.MinInt32, math.MaxInt32))}
	return c.bind(c, s, in, env)
}

func (c *lz4Codec) Encode(dst, src []byte) ([]byte, error) {
	if len(src) > lz4MaxInput {
		return nil, fault.FixedLimit(fmt.Sprintf("an lz4 chunk of %d bytes", len(src)), lz4MaxInput)
	}
	return lz4block.Encode(binary.LittleEndian.AppendUint32(dst, uint32(len(src))), src, c.acceleration), nil
}

// Decode has no partial form, since only the end of a block shows that it was cut short.
func (c *lz4Codec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) < 4 {
		return nil, fmt.Errorf("%d bytes are too few for an lz4 header of 4", len(src))
	}
	declared, block := uint64(binary.LittleEndian.Uint32(src)), src[4:]
	if err := c.size.Check(declared); err != nil {
		return nil, err
	}
	if declared > lz4MaxRatio*uint64(len(block)) {
		return nil, fmt.Errorf("an lz4 block of %d bytes cannot hold the %d declared", len(block), declared)
	}
	n := int(declared)
	dst = slices.Grow(dst, n)[:n]
	return dst, lz4block.Decode(dst, block, n)
}
