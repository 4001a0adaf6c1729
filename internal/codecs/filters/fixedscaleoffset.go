package filters

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element/number"
)

// A constant is a Python number. Whether it is an integer decides the type in
// which NumPy combines it with integers.
type constant struct {
	float   float64
	integer number.Int
	isInt   bool
}

func (c constant) isWhole() bool { return c.float == math.Trunc(c.float) }

func readConstant(s *settings.Reader, name string) constant {
	text := strings.Trim(string(s.Raw(name)), `"`)
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !number.IsFinite(x) {
		s.Fail(name, "a finite number")
	}
	abs, err := strconv.ParseUint(strings.TrimPrefix(text, "-"), 10, 64)
	return constant{x, number.Int{Abs: abs, Negative: x < 0}, err == nil}
}

type fixedScaleOffset struct {
	sides
	offset, scale constant

	// NumPy computes with floats in their own type, and with integers in float64.
	encodeIn, decodeIn *number.Format
}

// FixedScaleOffset binds fixedscaleoffset, which stores (x - offset) * scale,
// rounded to an integer.
func FixedScaleOffset(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &fixedScaleOffset{sides: readSides(s, in, "dtype", "astype")}
	c.requireNumbers(s)
	c.offset, c.scale = readConstant(s, "offset"), readConstant(s, "scale")
	if c.scale.float == 0 {
		s.Fail("scale", "a number other than zero")
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	c.elementwise = true
	c.encodeIn, c.decodeIn = arithmeticOf(c.from), arithmeticOf(c.to)
	return c.bind(c, in, env)
}

func arithmeticOf(v view) *number.Format {
	if v.isFloat() {
		return v.format
	}
	return number.Of(dtype.Float64)
}

func (c *fixedScaleOffset) encode(dst, src []byte) error {
	if err := c.scaled(dst, src); err != nil {
		return err
	}
	// An integer, scaled back in float64, is far from the end of a wide float.
	if c.from.isFloat() && c.from.Size() >= 4 && c.to.isInt() && math.Abs(c.scale.float) > 1e-18 {
		return nil
	}
	return c.check(dst, src)
}

// check fails for a value that overflows on the way back, as 255 does in uint8 once it is
// rounded to tens, and for an integer that changes although nothing asks for rounding.
func (c *fixedScaleOffset) check(encoded, src []byte) error {
	back := buffer.Get(len(src))
	defer buffer.Put(back)
	if err := c.unscaled(back, encoded, func(i int) error { return c.overflow(src, i) }); err != nil {
		return err
	}
	f := c.from.format
	if f.IsFloat || c.to.isFloat() || !c.offset.isWhole() || !c.scale.isWhole() || bytes.Equal(back, src) {
		return nil
	}
	for i := range len(src) / f.Size {
		if f.Int(back, i) != f.Int(src, i) {
			return fmt.Errorf("%s would read back as %s", f.Text(src, i), f.Text(back, i))
		}
	}
	return nil
}

// formula returns the arithmetic of one direction.
func (c *fixedScaleOffset) formula(op number.Op, in *number.Format) number.Formula {
	return number.Formula{Op: op, Scale: in.Nearest(c.scale.float), Offset: in.Nearest(c.offset.float), In: in}
}

func (c *fixedScaleOffset) scaled(dst, src []byte) error {
	from := c.from.format
	exactOffset := !from.IsFloat && c.offset.isInt
	if exactOffset && c.scale.isInt {
		return c.encodeInts(dst, src)
	}
	conversion := number.Conversion{From: from, Whole: true, Rounding: number.NearestEven, To: c.to.format}
	if exactOffset && (from.Size == 8 || c.offset.integer.Abs > 1<<53) {
		// A float64 would round these before they are subtracted.
		conversion.Change = func(block []float64, start int) {
			for i, x := range block {
				x -= c.offset.float
				if n, ok := from.Int(src, start+i).Add(c.offset.integer.Neg()); ok {
					x = n.Float()
				}
				block[i] = x * c.scale.float
			}
		}
	} else {
		conversion.Formula = c.formula(number.SubtractMultiply, c.encodeIn)
	}
	return compute(conversion, dst, src, func(i int) error { return c.overflow(src, i) })
}

// encodeInts is exact where NumPy would wrap in the type of the input.
func (c *fixedScaleOffset) encodeInts(dst, src []byte) error {
	from := c.from.format
	for i := range len(src) / from.Size {
		n, first := from.Int(src, i).Add(c.offset.integer.Neg())
		n, second := n.Mul(c.scale.integer)
		if !c.to.format.Store(dst, i, n.Value(), number.Rule{}) || !first || !second {
			if err := c.overflow(src, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *fixedScaleOffset) decode(dst, src []byte) error { return c.unscaled(dst, src, tolerate) }

func (c *fixedScaleOffset) unscaled(dst, src []byte, lost overflow) error {
	return compute(number.Conversion{From: c.to.format, Formula: c.formula(number.DivideAdd, c.decodeIn), To: c.from.format}, dst, src, lost)
}
