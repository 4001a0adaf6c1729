package zfpstream

import (
	"math/bits"
	"unsafe"
)

// A word holds a coefficient, an integer, or the bits of a float.
type word interface{ int32 | int64 }

func bitsOf[T word]() uint { return 8 * uint(unsafe.Sizeof(T(0))) }

// A block has room for four axes, in C order. Indexes of type uint8 need no check.
type block[T word] [256]T

// blockLen returns the number of values in a block with so many axes.
func blockLen(rank int) int { return 1 << (2 * rank) }

// A decoder decodes the blocks of one stream.
type decoder[T word] struct {
	mode         Mode
	rank, len    int
	exponentBits uint
	order        string

	planes [4]planes // of 64 coefficients each
	values block[T]
}

func (d *decoder[T]) setUp(f Format) {
	d.mode, d.exponentBits = f.Mode, f.Scalar.exponentBits()
	d.mode.MaxBits = min(d.mode.MaxBits, maxBlockBits)
	d.mode.MaxPlanes = min(d.mode.MaxPlanes, int64(bitsOf[T]()))
	d.rank = len(f.Shape)
	d.len, d.order = blockLen(d.rank), orders[d.rank-1]
}

// decodeBlock sets the values from the block at c, and returns its bits without any padding.
func (d *decoder[T]) decodeBlock(c cursor) int64 {
	start := c.at
	values := d.values[:d.len]
	clear(values)

	isFloat, reversible := d.exponentBits > 0, d.mode.IsReversible()
	if isFloat && c.take(1) == 0 {
		return 1
	}
	// Floats that a shared exponent would change are stored, in the reversible mode, as their bits.
	scaled := isFloat && (!reversible || c.take(1) == 0)
	count := d.mode.MaxPlanes
	var exponent int64
	bias := int64(1)<<d.exponentBits/2 - 1
	if scaled {
		exponent = c.take(d.exponentBits) - bias
		// The transform magnifies errors, so some planes below the tolerance are kept too.
		count = min(count, max(0, exponent-d.mode.MinExponent+2*int64(d.rank+1)))
	}
	if reversible {
		count = c.take(uint(bits.TrailingZeros(bitsOf[T]()))) + 1
	}

	end := start + uint(d.mode.MaxBits)
	if end < c.at {
		// libzfp has no limit where that is too low for what has been read, and zfpy asks for such rates.
		end = start + maxBlockBits
	}
	c.at = d.readCoefficients(c, end, uint(count))
	if reversible {
		undoDifferences(&d.values, d.len)
	} else {
		undoLifting(&d.values, d.len)
	}

	switch {
	case scaled && reversible && exponent == -bias:
		clear(values)
	case scaled:
		scale(values, int(exponent))
	case isFloat:
		toSignAndMagnitude(values)
	}
	return int64(c.at - start)
}

// readCoefficients reads up to count planes before end, and puts each coefficient that is not
// zero in its place among the values. It returns the position after them.
func (d *decoder[T]) readCoefficients(c cursor, end, count uint) uint {
	// Until a coefficient has a one, each plane is a single zero. Small integers have many.
	empty := min(uint(bits.TrailingZeros64(c.w.peek(c.at))), count, end-c.at)
	c.at += empty
	count -= empty

	var p progress
	if d.rank < MaxRank {
		p = readPlanes(&d.planes[0], c, end, count, uint(d.len))
	} else {
		p = readWidePlanes(&d.planes, c, end, count)
	}
	if p.significant <= 4 {
		placeFour(&d.values, d.order, &d.planes[0], p.planes, empty)
		return p.at
	}
	for first := uint(0); first < p.significant; first += 64 {
		order := d.order[first:min(first+64, p.significant)]
		place(&d.values, order, &d.planes[first/64%4], p.planes, empty)
	}
	return p.at
}
