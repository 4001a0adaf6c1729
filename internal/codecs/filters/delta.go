package filters

import (
	"fmt"
	"math"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/buffer"
	"github.com/zarr/zarr/internal/codecs/numeric/scalar"
	"github.com/zarr/zarr/internal/settings"
)

type delta struct {
	sides
	sum *scalar.Format // of the running sum, unless both sides are integers
}

// Delta binds delta, which stores the first number and then the differences.
func Delta(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &delta{sides: readSides(s, in, "dtype", "astype")}
	c.requireNumbers(s)
	if err := s.Err(); err != nil {
		return nil, err
	}
	if c.from.isFloat() || c.to.isFloat() {
		c.sum = promote(c.from.format, c.to.format)
	}
	return c.bind(c, in, env)
}

// promote returns the float type in which NumPy combines two types.
func promote(a, b *scalar.Format) *scalar.Format {
	size := 0
	for _, f := range []*scalar.Format{a, b} {
		if size = max(size, f.Size); !f.IsFloat {
			size = max(size, 2*f.Size)
		}
	}
	switch {
	case size <= 2:
		return scalar.Of(dtype.Float16)
	case size == 4:
		return scalar.Of(dtype.Float32)
	}
	return scalar.Of(dtype.Float64)
}

func (c *delta) encode(dst, src []byte) error {
	from, to := c.from.format, c.to.format
	if c.sum == nil && from.Size == to.Size {
		subtractInts(dst, src, from.Size) // whatever wraps here wraps back
		return nil
	}
	scratch := buffer.Get(len(src))
	defer buffer.Put(scratch)
	if from.IsFloat {
		previous := 0.0
		_ = compute(from, scratch, from, src, tolerate, func(block []float64, _ int) {
			for i, x := range block {
				block[i], previous = x-previous, x
			}
		})
	} else {
		subtractInts(scratch, src, from.Size)
	}
	// Integers may wrap and still add up, which check finds out. Floats cannot.
	lost := tolerate
	if from.IsFloat && !to.IsFloat {
		lost = func(_ []byte, i int) error { return c.errStep(src, i) }
	}
	if err := convert(to, dst, from, scratch, lost); err != nil {
		return err
	}
	if err := c.decode(scratch, dst); err != nil {
		return err
	}
	return c.check(scratch, src)
}

// check lets floats round, but not overflow or turn into the NaN that precedes them.
func (c *delta) check(decoded, src []byte) error {
	f := c.from.format
	for i := range len(src) / f.Size {
		if scalar.Word(decoded, f.Size, i) == scalar.Word(src, f.Size, i) {
			continue
		}
		if f.IsFloat {
			got, want := f.Float(decoded, i), f.Float(src, i)
			if scalar.IsFinite(got) && scalar.IsFinite(want) || math.IsNaN(got) && math.IsNaN(want) {
				continue
			}
		}
		if err := c.errStep(src, i); err != nil {
			return err
		}
	}
	return nil
}

// errStep returns nil for the fill value.
func (c *delta) errStep(src []byte, i int) error {
	if i == 0 || c.isFill(src, i) {
		return c.overflow(src, i)
	}
	f := c.from.format
	return fmt.Errorf("%s cannot be stored as a difference from %s in %s", f.Text(src, i), f.Text(src, i-1), c.to.Type)
}

func (c *delta) decode(dst, src []byte) error {
	from, to := c.from.format, c.to.format
	if c.sum != nil {
		sum := math.Copysign(0, -1) // which changes nothing that it is added to
		return compute(from, dst, to, src, tolerate, func(block []float64, _ int) {
			for i, x := range block {
				sum = c.sum.Nearest(sum + x)
				block[i] = sum
			}
		})
	}
	if from.Size != to.Size {
		if err := convert(from, dst, to, src, tolerate); err != nil {
			return err
		}
		src = dst
	}
	addInts(dst, src, from.Size)
	return nil
}

func subtractInts(dst, src []byte, size int) {
	switch size {
	case 1:
		subtract[uint8](dst, src)
	case 2:
		subtract[uint16](dst, src)
	case 4:
		subtract[uint32](dst, src)
	default:
		subtract[uint64](dst, src)
	}
}

func addInts(dst, src []byte, size int) {
	switch size {
	case 1:
		add[uint8](dst, src)
	case 2:
		add[uint16](dst, src)
	case 4:
		add[uint32](dst, src)
	default:
		add[uint64](dst, src)
	}
}

type word interface {
	uint8 | uint16 | uint32 | uint64
}

func subtract[T word](dst, src []byte) {
	var previous T
	out := buffer.As[T](dst)
	for i, x := range buffer.As[T](src)[:len(out)] {
		out[i], previous = x-previous, x
	}
}

func add[T word](dst, src []byte) {
	var sum T
	out := buffer.As[T](dst)
	for i, x := range buffer.As[T](src)[:len(out)] {
		sum += x
		out[i] = sum
	}
}
