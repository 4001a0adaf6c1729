package zfpstream

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	magic   = "zfp"
	version = 5 // that of every release since 0.5

	// MaxHeaderSize is the most bytes that a header adds to a stream: 148 bits, in whole words.
	MaxHeaderSize = 24
)

// ReadHeader returns the format of a stream that starts with a header. The shape is only what
// the header claims.
func ReadHeader(src []byte) (Format, error) {
	if !bytes.HasPrefix(src, []byte(magic)) && !bytes.HasPrefix([]byte(magic), src) {
		return Format{}, errors.New("the data has no zfp header")
	}
	var w window
	copy(w[:MaxHeaderSize], src)
	c := cursor{w: &w, at: 8 * uint(len(magic))}
	found := c.take(8)
	f := Format{Scalar: Scalar(c.take(2))}
	f.Shape = make([]int64, c.take(2)+1)
	for i := len(f.Shape) - 1; i >= 0; i-- {
		f.Shape[i] = c.take(48/uint(len(f.Shape))) + 1
	}
	f.Mode = readMode(&c)
	f.headerBits = int64(c.at)
	switch {
	case f.headerBits > 8*int64(len(src)):
		return Format{}, fmt.Errorf("%w: it ends in its header", errTruncated)
	case found != version:
		return Format{}, fmt.Errorf("the zfp stream is of version %d, and only %d is known", found, version)
	}
	return f, f.Mode.Check()
}

// readMode reads a code of 12 bits for one of the usual modes, or else the four limits after it.
func readMode(c *cursor) Mode {
	const (
		firstPrecision = 2048
		reversible     = firstPrecision + 128
		firstAccuracy  = reversible + 1
		spelledOut     = 1<<12 - 1
		exponentBias   = 16495
	)
	m := unlimited
	switch code := c.take(12); {
	case code < firstPrecision:
		m = fixedSize(code + 1)
	case code < reversible:
		m.MaxPlanes = code - firstPrecision + 1
	case code == reversible:
		m = Reversible()
	case code < spelledOut:
		m.MinExponent = lowestExponent + code - firstAccuracy
	default:
		m.MinBits = c.take(15) + 1
		m.MaxBits = c.take(15) + 1
		m.MaxPlanes = c.take(7) + 1
		m.MinExponent = c.take(15) - exponentBias
	}
	return m
}
