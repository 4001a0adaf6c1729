package zfpstream

import (
	"fmt"
	"math"
)

// A Mode says where the encoder ended each block. All of zfp's modes are cases of these four
// limits, which it calls the expert mode.
type Mode struct {
	MinBits     int64 // a shorter block is padded
	MaxBits     int64
	MaxPlanes   int64
	MinExponent int64 // of the last plane of floats; below lowestExponent, the mode is reversible
}

const (
	// maxPrefixBits is the most that stands before a block's planes: two flags, an exponent and a count.
	maxPrefixBits = 2 + 11 + 6

	// maxBlockBits bounds a block without its padding. Each of 256 coefficients has 64 planes and one flag.
	maxBlockBits = maxPrefixBits + 256*(64+1)

	lowestExponent = -1074
)

// unlimited is the lossy mode that keeps all it can.
var unlimited = Mode{MinBits: 1, MaxBits: maxBlockBits, MaxPlanes: 64, MinExponent: lowestExponent}

// Reversible returns the lossless mode.
func Reversible() Mode { return downTo(lowestExponent - 1) }

// FixedAccuracy returns the mode that keeps errors within a tolerance.
func FixedAccuracy(tolerance float64) Mode {
	if tolerance > 0 {
		return downTo(int64(math.Ilogb(tolerance)))
	}
	return unlimited
}

func downTo(exponent int64) Mode {
	m := unlimited
	m.MinExponent = exponent
	return m
}

// FixedPrecision returns the mode that keeps so many planes. 0 stands for all.
func FixedPrecision(planes int64) Mode {
	m := unlimited
	if planes > 0 {
		m.MaxPlanes = min(planes, m.MaxPlanes)
	}
	return m
}

// FixedRate returns the mode that spends rate bits on each value of a block with rank axes.
// Blocks are not aligned to words, and one of floats has at least room for its exponent.
func FixedRate(rate float64, s Scalar, rank int) Mode {
	bits := int64(rate*float64(blockLen(rank)) + 0.5)
	if s.exponentBits() > 0 {
		bits = max(bits, 1+int64(s.exponentBits()))
	}
	return fixedSize(bits)
}

func fixedSize(bits int64) Mode {
	m := unlimited
	m.MinBits, m.MaxBits = bits, bits
	return m
}

// IsReversible reports whether blocks are coded by the lossless algorithm.
func (m Mode) IsReversible() bool { return m.MinExponent < lowestExponent }

// Check returns an error for limits that libzfp does not take.
func (m Mode) Check() error {
	switch {
	case m.MinBits < 0 || m.MinBits > m.MaxBits || m.MaxBits > math.MaxUint32:
		return fmt.Errorf("a zfp block cannot have at least %d and at most %d bits", m.MinBits, m.MaxBits)
	case m.MaxPlanes < 1 || m.MaxPlanes > 64:
		return fmt.Errorf("zfp's precision is %d: it has to be from 1 to 64", m.MaxPlanes)
	}
	return nil
}
