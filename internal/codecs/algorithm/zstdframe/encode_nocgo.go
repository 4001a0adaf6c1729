//go:build !cgo

package zstdframe

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Encoder names the encoder of this build.
const Encoder = "klauspost/compress"

var encoders, shortEncoders, streamEncoders [zstd.SpeedBestCompression + 1]sync.Pool

// appendFrame ends a block at each of ends.
func appendFrame(dst, src []byte, ends []uint32, level int) ([]byte, error) {
	speed := zstd.EncoderLevelFromZstd(level)

	// Only a single-segment frame can give a content size below 256.
	short := len(src) < 256
	pool := &encoders[speed]
	if short {
		pool = &shortEncoders[speed]
	} else if len(ends) > 0 {
		pool = &streamEncoders[speed]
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
		} else if len(ends) > 0 {
			options = append(options, zstd.WithWindowSize(1<<20)) // a stream keeps a copy of it
		}
		var err error
		if e, err = zstd.NewWriter(nil, options...); err != nil {
			return nil, err
		}
	}
	defer pool.Put(e)
	if len(ends) == 0 {
		return e.EncodeAll(src, dst), nil
	}
	return stream(e, dst, src, ends)
}

func stream(e *zstd.Encoder, dst, src []byte, ends []uint32) ([]byte, error) {
	out, from := bytes.NewBuffer(dst), uint32(0)
	e.ResetContentSize(out, int64(len(src)))
	defer e.Reset(nil) // lets go of dst
	for _, to := range ends {
		_, err := e.Write(src[from:to])
		if err = cmp.Or(err, e.Flush()); err != nil {
			return nil, err
		}
		from = to
	}
	_, err := e.Write(src[from:])
	err = cmp.Or(err, e.Close())
	return out.Bytes(), err
}
