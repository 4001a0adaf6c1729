package blosc

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"

	"github.com/zarr/zarr/internal/codecs/algorithm/blosclz"
	"github.com/zarr/zarr/internal/codecs/algorithm/deflate"
	"github.com/zarr/zarr/internal/codecs/algorithm/lz4block"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

// A method is the format of a frame's streams, numbered as in the header.
type method byte

const (
	methodBloscLZ method = iota
	methodLZ4
	methodSnappy
	methodZlib
	methodZstd
)

func methodNamed(name string) method {
	return map[string]method{
		"blosclz": methodBloscLZ, "lz4": methodLZ4, "lz4hc": methodLZ4, "snappy": methodSnappy, "zlib": methodZlib, "zstd": methodZstd,
	}[name]
}

var thoroughLZ4 = sync.Pool{New: func() any { return new(lz4.CompressorHC) }}

// compress appends the compression of src to dst, or nothing if it gives up. If src is
// shuffled, plane is the length of what one byte or bit of its elements takes, and otherwise 0.
func (c *Codec) compress(dst, src []byte, plane int) ([]byte, error) {
	switch c.method {
	case methodBloscLZ:
		return blosclz.Encode(dst, src, c.level), nil
	case methodSnappy:
		dst = slices.Grow(dst, s2.MaxEncodedLen(len(src)))
		return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], src))], nil
	case methodZlib:
		return deflate.Zlib.Encode(dst, src, c.level)
	case methodZstd:
		level := 2*c.level - 1
		if c.level == 9 {
			level = 22
		}
		return zstdframe.EncodePlanes(dst, src, plane, level)
	}
	if !c.thorough {
		return lz4block.Encode(dst, src, 10-c.level), nil
	}
	z := thoroughLZ4.Get().(*lz4.CompressorHC)
	defer thoroughLZ4.Put(z)
	z.Level = 1 << (c.level - 1) // the depth of the search
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	n, err := z.CompressBlock(src, dst[len(dst):cap(dst)])
	return dst[:len(dst)+n], err
}

// decompress sets at least the first wanted bytes of dst, which has the length of the content.
// It may write to all of dst's capacity.
func (m method) decompress(dst, src []byte, wanted int) (err error) {
	n := len(dst)
	switch m {
	case methodBloscLZ:
		n, err = blosclz.Decode(dst, src)
	case methodLZ4:
		err = lz4block.Decode(dst, src, wanted)
	case methodSnappy:
		if n, err = s2.DecodedLen(src); err == nil && n == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case methodZlib:
		_, err = deflate.Zlib.Decode(dst[:0], src, bounds.Exactly(n))
	case methodZstd:
		err = zstdframe.DecodeStart(dst, src, wanted, bounds.Exactly(n))
	}
	if err == nil && n != len(dst) {
		return fmt.Errorf("a stream decodes to %d bytes, but %d are expected", n, len(dst))
	}
	return err
}

// canYield makes sure that src could decode to n bytes, before they are allocated.
func (m method) canYield(src []byte, n int) (err error) {
	const lzRatio, deflateRatio = 255, 1032 // the best that the formats allow
	most := lzRatio * int64(len(src))
	switch m {
	case methodZlib:
		most = deflateRatio * int64(len(src))
	case methodZstd:
		// Its best ratio is too high to tell anything.
		src, err = zstdframe.Decode(nil, src, bounds.AtMost(n))
		most = int64(len(src))
	}
	if err == nil && most < int64(n) {
		return errors.New("a stream is too short for the size of its block")
	}
	return err
}
