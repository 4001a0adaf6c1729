package filters

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

type delta struct {
	sides
	sum *number.Format // of the running sum, unless both sides are integers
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
	c.exact = c.sum == nil && c.from.Size() == c.to.Size()
	return c.bind(c, in, env)
}

// promote returns the float type in which NumPy combines two types.
func promote(a, b *number.Format) *number.Format {
	size := 0
	for _, f := range []*number.Format{a, b} {
		size = max(size, f.Size)
		if !f.IsFloat {
			size = max(size, 2*f.Size)
		}
	}
	switch {
	case size <= 2:
		return number.Of(dtype.Float16)
	case size == 4:
		return number.Of(dtype.Float32)
	}
	return number.Of(dtype.Float64)
}

func (c *delta) encode(dst, src []byte) error {
	from, to := c.from.format, c.to.format
	if c.exact {
		subtractInts[from.Size](dst, src) // whatever wraps here wraps back
		return nil
	}
	scratch := buffer.Get(len(src))
	defer buffer.Put(scratch)
	if from.IsFloat {
		previous := 0.0
		subtract := func(block []float64, _ int) {
			for i, x := range block {
				block[i] = x - previous
				previous = x
			}
		}
		_ = compute(number.Conversion{From: from, Change: subtract, To: from}, scratch, src, tolerate)
	} else {
		subtractInts[from.Size](scratch, src)
	}
	// Integers may wrap and still add up, which check finds out. Floats cannot.
	lost := tolerate
	if from.IsFloat && !to.IsFloat {
		lost = func(i int) error { return c.errStep(src, i) }
	}
	if err := convert(to, dst, from, scratch, lost); err != nil {
		return err
	}
	if from.IsFloat && to.IsFloat {
		if c.check(scratch, dst, src, true) == nil {
			return nil
		}
		c.subtractSums(dst, src)
	}
	return c.check(scratch, dst, src, element.IsMark(c.fill))
}

// subtractSums takes each difference from the sum that a reader will have reached, where
// NumPy takes it from the value before. Rounding errors then do not add up.
func (c *delta) subtractSums(dst, src []byte) {
	from, to := c.from.format, c.to.format
	sum := 0.0
	for i := range len(src) / from.Size {
		to.SetFloat(dst, i, from.Float(src, i)-sum)
		sum = c.sum.Nearest(sum + to.Float(dst, i))
	}
}

// check decodes into scratch. It lets floats round, but not overflow, turn into the NaN
// that precedes them, or lose half their digits beside a far larger neighbor.
func (c *delta) check(scratch, encoded, src []byte, exactFill bool) error {
	if err := c.decode(scratch, encoded); err != nil {
		return err
	}
	f := c.from.format
	tolerance := c.tolerance()
	typical := sync.OnceValue(func() float64 { return typicalSize(f, src) })
	for i := range len(src) / f.Size {
		if number.Word(scratch, f.Size, i) == number.Word(src, f.Size, i) {
			continue
		}
		if f.IsFloat {
			got, want := f.Float(scratch, i), f.Float(src, i)
			if got == want || math.IsNaN(got) && math.IsNaN(want) {
				continue
			}
			off := math.Abs(got - want)
			mayRound := number.IsFinite(off) && (!exactFill || !c.isFill(src, i))
			if mayRound && (off <= tolerance*math.Abs(want) || off <= tolerance*typical()) {
				continue
			}
		}
		return c.errStep(src, i)
	}
	return nil
}

// tolerance returns the relative error that leaves half the digits of the coarser side.
func (c *delta) tolerance() float64 {
	digits := 52
	for _, side := range []view{c.from, c.to} {
		if side.isFloat() {
			digits = min(digits, side.format.Mantissa())
		}
	}
	return math.Ldexp(1, -digits/2)
}

// typicalSize returns the median of the magnitudes, by which a value near zero is judged.
// Each counts once, so that a mark such as 1e20 does not decide it however often it stands there.
func typicalSize(f *number.Format, src []byte) float64 {
	var sizes []float64
	for i := range len(src) / f.Size {
		if x := f.Float(src, i); x != 0 && number.IsFinite(x) {
			sizes = append(sizes, math.Abs(x))
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	return sizes[(len(sizes)-1)/2]
}

func (c *delta) errStep(src []byte, i int) error {
	f := c.from.format
	text := func(i int) string {
		if c.isFill(src, i) {
			return "the fill value " + f.Text(src, i)
		}
		return f.Text(src, i)
	}
	if i == 0 {
		return fmt.Errorf("%s cannot be stored as %s", text(i), c.to.Type)
	}
	return fmt.Errorf("%s cannot be stored as a difference from %s in %s", text(i), text(i-1), c.to.Type)
}

func (c *delta) decode(dst, src []byte) error {
	from, to := c.from.format, c.to.format
	if c.sum != nil {
		sum := math.Copysign(0, -1) // which changes nothing that it is added to
		add := func(block []float64, _ int) {
			for i, x := range block {
				sum = c.sum.Nearest(sum + x)
				block[i] = sum
			}
		}
		return compute(number.Conversion{From: to, Change: add, To: from}, dst, src, tolerate)
	}
	if from.Size != to.Size {
		if err := convert(from, dst, to, src, tolerate); err != nil {
			return err
		}
		src = dst
	}
	addInts[from.Size](dst, src)
	return nil
}

// The kernels for integers, by their size in bytes. They wrap, so the sign does not matter.
var (
	subtractInts = [...]func(dst, src []byte){1: subtract[uint8], 2: subtract[uint16], 4: subtract[uint32], 8: subtract[uint64]}
	addInts      = [...]func(dst, src []byte){1: add[uint8], 2: add[uint16], 4: add[uint32], 8: add[uint64]}
)

type word interface {
	uint8 | uint16 | uint32 | uint64
}

func subtract[T word](dst, src []byte) {
	var previous T
	out := buffer.As[T](dst)
	for i, x := range buffer.As[T](src)[:len(out)] {
		out[i] = x - previous
		previous = x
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
