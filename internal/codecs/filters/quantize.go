package filters

import (
	"math"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element/number"
)

type quantize struct {
	sides
	scale float64
}

// Quantize binds quantize, which rounds floats to the largest power of two that
// keeps the given decimal digits. Decoding only converts, if the types differ.
func Quantize(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &quantize{sides: readSides(s, in, "dtype", "astype")}
	if !c.from.isFloat() {
		s.Fail("dtype", "a type of floats")
	}
	if !c.to.isFloat() {
		s.Fail("astype", "a type of floats")
	}
	if env.Writing() {
		s.Require("digits")
	}
	digits := s.Int("digits", 0, -307, 307)
	if err := s.Err(); err != nil {
		return nil, err
	}
	c.elementwise, c.encodeOnly = true, true
	c.scale = c.from.format.Nearest(math.Ldexp(1, int(math.Ceil(float64(digits)*math.Log2(10)))))
	return c.bind(c, in, env)
}

func (c *quantize) encode(dst, src []byte) error {
	f := c.from.format
	fill := math.NaN()
	if c.fill != nil {
		fill = f.Float(c.fill, 0)
	}
	lost := func(i int) error { return c.overflow(src, i) }
	round := func(block []float64, _ int) {
		for i, x := range block {
			if x != fill && number.IsFinite(x) {
				block[i] = f.Nearest(math.RoundToEven(f.Nearest(x*c.scale)) / c.scale)
			}
		}
	}
	err := compute(number.Conversion{From: f, Change: round, To: c.to.format}, dst, src, lost)
	// Passing through float64 may have changed the bits of a signalling NaN.
	if math.IsNaN(fill) && c.from.Type == c.to.Type && c.fill != nil {
		word := number.Word(c.fill, f.Size, 0)
		for i := range len(src) / f.Size {
			if number.Word(src, f.Size, i) == word {
				number.SetWord(dst, f.Size, i, word)
			}
		}
	}
	return err
}

func (c *quantize) decode(dst, src []byte) error {
	return convert(c.from.format, dst, c.to.format, src, tolerate)
}
