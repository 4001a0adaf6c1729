//go:build !cgo

package zstdframe

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Encoder names the encoder of this build.
const Encoder = "klauspost/compress"

var encoders, shortEncoders [zstd.SpeedBestCompression + 1]sync.Pool

func appendFrame(dst, src []byte, level int) ([]byte, error) {
	speed := zstd.EncoderLevelFromZstd(level)

	// Only a single-segment frame can give a content size below 256.
	short := len(src) < 256
	pool := &encoders[speed]
	if short {
		pool = &shortEncoders[speed]
	}
	e, ok := pool.Get().(*zstd.Encoder)
	if !ok {
		// Entropy coding of blocks without matches is what shrinks noisy numbers.
		options := []zstd.EOption{
			zstd.WithEncoderLevel(speed), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithZeroFrames(true), zstd.WithAllLitEntropyCompression(true),
		}
		if short {
			options = append(options, zstd.WithSingleSegment(true))
		}
		var err error
		if e, err = zstd.NewWriter(nil, options...); err != nil {
			return nil, err
		}
	}
	defer pool.Put(e)
	return e.EncodeAll(src, dst), nil
}
