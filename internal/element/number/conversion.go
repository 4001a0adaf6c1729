package number

import (
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// A Conversion turns a slice of numbers into those of another format, and may compute on
// the way. It takes each number as the nearest float64, and goes through its fields in order.
type Conversion struct {
	From *Format

	Formula Formula

	// Change, if set, may change each block of numbers. start is the index of its first.
	Change func(block []float64, start int)

	// Whole has the numbers rounded to integers, as they always are for a format of those.
	Whole    bool
	Rounding Rounding

	To *Format // a format of floats gets the nearest

	// byRule is for [Format.Convert]. Every NaN is then unfit, and a number that
	// equals the last unfit one gets the same result without a call.
	byRule bool
}

// An Unfit decides about number i, whose result x the format cannot hold: for integers
// one that is out of range or NaN, and for floats one that is no longer finite. It may
// set that number of the destination, which for integers is otherwise arbitrary.
type Unfit func(i int, x float64) error

// blockLen keeps the numbers in the first cache from one step to the next.
const blockLen = 1024

// Run converts src into dst, which does not overlap it, and stops if unfit returns an error.
func (c *Conversion) Run(dst, src []byte, unfit Unfit) error {
	if c.fitsFloat32() {
		return run[float32](c, Of(dtype.Float32), dst, src, unfit)
	}
	return run[float64](c, Of(dtype.Float64), dst, src, unfit)
}

// fitsFloat32 reports whether working in float32, which is twice as fast, gives the same results.
func (c *Conversion) fitsFloat32() bool {
	loads := c.From.Type == dtype.Float32 || !c.From.IsFloat && c.From.Size <= 2
	computes := c.Change == nil && (c.Formula.In == nil || c.Formula.In.Type == dtype.Float32)
	return loads && computes && (!c.To.IsFloat || c.To.Size >= 4)
}

// run takes one block at a time through all the steps, in the format work, which is that of T.
func run[T float](c *Conversion, work *Format, dst, src []byte, unfit Unfit) error {
	load, store := c.From.CastTo(work.Type), storeFrom(work, c.To)
	rounds := c.Whole || !c.To.IsFloat && (c.From.IsFloat || c.Formula.In != nil || c.Change != nil)
	formula := c.Formula.cheapest()
	check := checkFor[T](c, work, unfit)
	checks := !check.needless()
	room := buffer.Get(blockLen * work.Size)
	defer buffer.Put(room)

	count := len(src) / c.From.Size
	for start := 0; start < count; start += blockLen {
		n := min(blockLen, count-start)
		in, out := src[start*c.From.Size:][:n*c.From.Size], dst[start*c.To.Size:][:n*c.To.Size]
		block := buffer.As[T](room)[:n]
		if c.To == work {
			block = buffer.As[T](out)
		}
		numbers := block // where they are so far
		if c.From == work && c.Change == nil && (rounds || formula.In != nil || c.To != work) {
			numbers = buffer.As[T](in)
		} else {
			load(buffer.Bytes(block), in)
		}
		if formula.In != nil {
			evaluate(block, numbers, formula)
			numbers = block
		}
		if c.Change != nil {
			c.Change(buffer.As[float64](buffer.Bytes(block)), start)
		}
		if rounds {
			round(block, numbers, c.Rounding)
			numbers = block
		}
		if c.To != work {
			store(out, buffer.Bytes(numbers))
		}
		if !checks {
			continue
		}
		if err := check.block(dst, src, numbers, start); err != nil {
			return err
		}
	}
	return nil
}

// storeFrom returns the cast from a working format to any other.
func storeFrom(work, to *Format) Cast {
	switch cast := work.CastTo(to.Type); {
	case cast != nil:
		return cast
	case !to.IsFloat: // it has less than a byte
		return work.CastTo(dtype.Int8)
	}
	return func(dst, src []byte) {
		for i, x := range buffer.As[float64](src) {
			to.SetFloat(dst, i, x)
		}
	}
}

// A check finds the unfit results of a conversion.
type check[T float] struct {
	*Conversion
	unfit     Unfit
	low, high T    // what lies between them fits
	seeksNaN  bool // a NaN may be unfit

	// Unfit numbers tend to be many and the same, as the NaNs of a mask are.
	known            bool
	lastSrc, lastDst uint64
}

func checkFor[T float](c *Conversion, work *Format, unfit Unfit) check[T] {
	k := check[T]{Conversion: c, unfit: unfit}
	if c.To.IsFloat {
		k.high = T(min(c.To.Max, work.Max))
		k.low = -k.high
		k.seeksNaN = c.byRule || c.Change != nil || c.Formula.makesNaN()
		return k
	}
	// The end of the range is a power of two, which T has, as it may not have the integer before.
	end := 2 * float64(c.To.greatest/2+1)
	k.low, k.high = T(c.To.Limit(true).Float()), T(end-math.Ldexp(end, -work.Mantissa()-1))
	k.seeksNaN = true
	return k
}

// needless reports whether every number fits. Each step keeps the order of numbers
// or reverses it, so for integers the two ends of their range tell.
func (k *check[T]) needless() bool {
	if k.From.IsFloat || k.Change != nil {
		return false
	}
	ends := []T{T(k.From.Limit(true).Float()), T(k.From.Limit(false).Float())}
	if k.Formula.In != nil {
		evaluateNarrow(ends, ends, k.Formula)
	}
	if k.Whole || !k.To.IsFloat {
		roundPortable(ends, ends, k.Rounding)
	}
	outside, nan := surveyPortable(ends, k.low, k.high)
	return !outside && !nan
}

// block checks the results of the numbers from start on.
func (k *check[T]) block(dst, src []byte, results []T, start int) error {
	if outside, nan := survey(results, k.low, k.high); !outside && (!nan || !k.seeksNaN) {
		return nil
	}
	low, high := k.low, k.high
	for j, result := range results {
		if result >= low && result <= high {
			continue
		}
		i, x := start+j, float64(result)
		word := Word(src, k.From.Size, i)
		if k.known && word == k.lastSrc {
			SetWord(dst, k.To.Size, i, k.lastDst)
			continue
		}
		if k.To.IsFloat && (!k.byRule || !math.IsNaN(x)) && (IsFinite(k.To.Nearest(x)) || !IsFinite(k.From.Float(src, i))) {
			continue
		}
		if err := k.unfit(i, x); err != nil {
			return err
		}
		k.known, k.lastSrc, k.lastDst = k.byRule, word, Word(dst, k.To.Size, i)
	}
	return nil
}
