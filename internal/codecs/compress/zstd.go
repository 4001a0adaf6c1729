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
	c := &zstdCodec{level: int(s.Int("level", 0, -131072, 22))}
	c.checksum = s.Raw("checksum") == nil || s.Bool("checksum")
	// Its tables double about every third level, and then with each.
	tables := math.Exp2(21 + float64(max(c.level-3, 0))/2.8 + float64(max(c.level-19, 0))*0.6)
	c.traits = codec.Traits{Encoder: ZstdEncoder, Workspace: bounds.Workspace(16, int64(tables))}
	return c.bind(c, s, in, env)
}

func (c *zstdCodec) Encode(dst, src []byte) ([]byte, error) {
	return zstdframe.Encode(dst, src, c.level, c.checksum)
}

func (c *zstdCodec) Decode(dst, src []byte) ([]byte, error) {
	return zstdframe.Decode(dst, src, c.size)
}

// DecodeSpans stops after the last of the spans, where there is no checksum to meet.
func (c *zstdCodec) DecodeSpans(dst, src []byte, spans []codec.Extent) error {
	last := spans[len(spans)-1]
	return zstdframe.DecodeStart(dst, src, int(last.Offset+last.Length), c.size)
}
