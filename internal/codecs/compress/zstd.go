package compress

import (
	"math"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// ZstdEncoder names the zstd encoder of this build, which depends on cgo.
const ZstdEncoder = zstdframe.Encoder

type zstdCodec struct {
	compressor
	level    int
	checksum bool
}

// Zstd binds the zstd codec. Frames carry a checksum unless "checksum" is false:
// every reader accepts one, while some refuse the key in v2 metadata.
func Zstd(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	level := int(s.Int("level", 0, -131072, 22))
	checksum := s.Raw("checksum") == nil || s.Bool("checksum")
	c, err := bind(s, in, env)
	if err != nil {
		return nil, err
	}
	return &zstdCodec{c, level, checksum}, nil
}

func (c *zstdCodec) Traits() codec.Traits {
	// Its tables double about every third level, and then with each.
	tables := math.Exp2(21 + float64(max(c.level-3, 0))/2.8 + float64(max(c.level-19, 0))*0.6)
	return codec.Traits{Output: c.output, Encoder: ZstdEncoder, Workspace: bounds.Workspace(16, int64(tables))}
}

func (c *zstdCodec) Encode(dst, src []byte) ([]byte, error) {
	return zstdframe.Encode(dst, src, c.level, c.checksum)
}

func (c *zstdCodec) Decode(dst, src []byte) ([]byte, error) {
	return zstdframe.Decode(dst, src, c.size)
}

// DecodeSpans stops after the last of the spans, where there is no checksum to meet.
func (c *zstdCodec) DecodeSpans(dst, src []byte, spans []codec.Extent) error {
	// Stopping early costs a copy, and saves only whole blocks.
	const worthwhile = 48 << 10
	last := spans[len(spans)-1]
	if end := int(last.Offset + last.Length); len(dst)-end >= worthwhile {
		if done, err := zstdframe.DecodePrefix(dst, src, end); done {
			return err
		}
	}
	decoded, err := c.Decode(dst[:0], src)
	if err == nil && &decoded[0] != &dst[0] {
		copy(dst, decoded)
	}
	return err
}
