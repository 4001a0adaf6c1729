package hdf5

import (
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// Unlimited is the maximum length of an axis that can grow without end.
const Unlimited = -1

// A Space is the shape of a dataset or an attribute. A scalar has no axes.
type Space struct {
	Null            bool // there is no element at all
	Shape, MaxShape []int64
}

// Len returns the number of elements.
func (s Space) Len() int64 {
	if s.Null {
		return 0
	}
	return times(1, s.Shape...)
}

func (c *cursor) space() Space {
	const hasMaximum, null = 1, 2
	version, rank, flags, kind := c.version(1, 2), c.u8(), c.u8(), c.u8()
	switch {
	case rank > maxRank:
		c.fail("has %d axes", rank)
	case version == 1:
		c.skip(4)
	case kind == null:
		return Space{Null: true}
	case kind > null:
		c.refuse("kind of dataspace", kind)
	}
	s := Space{Shape: c.numbers(rank, c.f.lengthSize)}
	s.MaxShape = slices.Clone(s.Shape)
	for axis := 0; axis < rank && flags&hasMaximum != 0; axis++ {
		switch n := c.uint(c.f.lengthSize); {
		case n == allOnes(c.f.lengthSize):
			s.MaxShape[axis] = Unlimited
		case n < uint64(s.Shape[axis]):
			c.fail("has an axis of length %d, past its maximum of %d", s.Shape[axis], n)
		default:
			s.MaxShape[axis] = c.atMost(n, math.MaxInt64)
		}
	}
	if s.Len() == math.MaxInt64 {
		c.stop(fault.FixedLimit("the number of elements", math.MaxInt64-1))
	}
	return s
}
