// Package blosc implements the blosc codec, in the chunk format of c-blosc 1.x, and
// the shuffle filter of numcodecs.
//
// A frame cuts a chunk into blocks that decode on their own. Each block is shuffled,
// and then compressed as one stream or, if it is split, as one for each byte of an
// element.
package blosc

import (
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// A Codec is the bound blosc codec. Its settings matter only to encoding: a frame's
// own header says how to decode it.
type Codec struct {
	size   bounds.Size
	output codec.Spec

	method      method
	thorough    bool // lz4hc, whose streams are those of lz4
	level       int
	shuffleFlag byte
	typeSize    int
	blockSize   int // 0 to choose one
}

// New binds the blosc codec, configured as in Zarr v3 or as in numcodecs. The result
// is a [*Codec].
func New(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	size, err := bounds.Of(in, env)
	if err != nil {
		return nil, err
	}
	s := settings.Read(config)
	c := &Codec{
		size:      size,
		output:    bounds.Compressed(in),
		level:     int(s.Int("clevel", 5, 0, 9)),
		typeSize:  elementSize(s, "typesize", in),
		blockSize: int(s.Int("blocksize", 0, 0, math.MaxInt32)),
	}
	name := s.Text("cname", "lz4", "blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd")
	c.method = methodNamed(name)
	c.thorough = name == "lz4hc"
	c.shuffleFlag = shuffleFlags[readShuffle(s, c.typeSize)]
	if c.typeSize > maxTypeSize {
		c.typeSize = 1
	}
	if err := s.Err(); err != nil && env.Writing() {
		return nil, err
	}
	return c, nil
}

// elementSize reads a size for which zero or nothing means that of the data type.
func elementSize(s *settings.Reader, name string, in codec.Spec) int {
	if size := s.Int(name, 0, 0, math.MaxInt32); size > 0 {
		return int(size)
	}
	return max(in.Type.Size(), 1)
}

// The shuffles by their numbers in numcodecs: their names in v3, and their flags in a header.
var (
	shuffleNames = []string{"noshuffle", "shuffle", "bitshuffle"}
	shuffleFlags = []byte{0, flagByteShuffle, flagBitShuffle}
)

// readShuffle takes a name or a number, where -1 chooses by the size of an element. It returns the number.
func readShuffle(s *settings.Reader, typeSize int) int {
	if _, numbered := s.Raw("shuffle").Int(); !numbered {
		return slices.Index(shuffleNames, s.Text("shuffle", "shuffle", shuffleNames...))
	}
	switch number := s.Int("shuffle", 1, -1, 2); {
	case number >= 0:
		return int(number)
	case typeSize <= 1:
		return 2
	}
	return 1
}

// Traits implements codec.Codec.
func (c *Codec) Traits() codec.Traits {
	traits := codec.Traits{Output: c.output, Workspace: bounds.Workspace(16, 8<<20)}
	if c.method == methodZstd {
		traits.Encoder = zstdframe.Encoder
	}
	return traits
}
