package numeric

import (
	"bytes"
	"fmt"
	"math"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

type scaleOffset struct {
	bound
	format        *number.Format
	offset, scale []byte
	lostFill      element.LostMark
}

// ScaleOffset binds scale_offset, which stores (x - offset) * scale, computed in
// the type of x. A result that the type lacks is an error, both ways.
func ScaleOffset(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	if in.Serialized {
		return nil, errSerialized
	}
	if !number.IsReal(in.Type) {
		return nil, errType(in.Type)
	}
	f := number.Of(in.Type)
	s := settings.Read(config)
	s.Only("offset", "scale")
	c := &scaleOffset{format: f}
	// An absent offset stays nil, since not every float type has a zero.
	if v := s.Raw("offset"); v != nil {
		c.offset = parseNumber(f, v)
		if c.offset == nil || !number.IsFinite(f.Float(c.offset, 0)) {
			s.Fail("offset", "a finite "+in.Type.String())
		}
	}
	v := s.Raw("scale")
	if v == nil {
		v = jsondoc.Of(1)
	}
	c.scale = parseNumber(f, v)
	if c.scale == nil || !number.IsFinite(f.Float(c.scale, 0)) || f.Float(c.scale, 0) == 0 {
		s.Fail("scale", "a finite "+in.Type.String()+" other than zero")
	}
	if err := s.Err(); err != nil {
		return nil, err
	}

	out := in
	out.Fill = element.Make(in.Type, 1)
	if err := c.EncodeValues(out.Fill, in.Fill); err != nil {
		// zarr-python lets a float overflow, and its other values can still be read.
		if env.Writing() || !f.IsFloat || !f.HasInf() {
			return nil, fmt.Errorf("the fill value: %w", err)
		}
		f.SetFloat(out.Fill.Bytes, 0, math.Copysign(math.Inf(1), f.Float(in.Fill.Bytes, 0)*f.Float(c.scale, 0)))
	}
	back := element.Make(in.Type, 1)
	err := c.DecodeValues(back, out.Fill)
	c.traits = codec.Traits{Output: out, Elementwise: err == nil && bytes.Equal(back.Bytes, in.Fill.Bytes), MayRefuse: true, EncodesEach: true}
	c.lostFill = element.MarkLost(in.Type, in.Fill.Bytes, back.Bytes)
	return c, nil
}

func (c *scaleOffset) EncodeValues(dst, src dtype.Values) error {
	if err := c.lostFill.Check(src.Bytes); err != nil {
		return err
	}
	return c.run(dst.Bytes, src.Bytes, true)
}

func (c *scaleOffset) DecodeValues(dst, src dtype.Values) error {
	return c.run(dst.Bytes, src.Bytes, false)
}

func (c *scaleOffset) run(dst, src []byte, encode bool) error {
	if c.format.IsFloat {
		return c.floats(dst, src, encode)
	}
	return c.ints(dst, src, encode)
}

func (c *scaleOffset) floats(dst, src []byte, encode bool) error {
	f := c.format
	formula := number.Formula{Op: number.DivideAdd, Scale: f.Float(c.scale, 0), In: f}
	if c.offset != nil {
		formula.Offset = f.Float(c.offset, 0)
	}
	if encode {
		formula.Op = number.SubtractMultiply
	}
	conversion := number.Conversion{From: f, Formula: formula, To: f}
	return conversion.Run(dst, src, func(i int, _ float64) error { return c.errResult(src, i) })
}

func (c *scaleOffset) ints(dst, src []byte, encode bool) error {
	f := c.format
	offset, scale := number.Int{}, f.Int(c.scale, 0)
	if c.offset != nil {
		offset = f.Int(c.offset, 0)
	}
	for i := range len(src) / f.Size {
		var middle, result number.Int
		var first, second bool
		if n := f.Int(src, i); encode {
			middle, first = n.Add(offset.Neg())
			result, second = middle.Mul(scale)
		} else {
			middle, first = n.Div(scale)
			result, second = middle.Add(offset)
		}
		if !first || !second || !f.Holds(middle) || !f.Holds(result) {
			return c.errResult(src, i)
		}
		f.SetInt(dst, i, result)
	}
	return nil
}

func (c *scaleOffset) errResult(src []byte, i int) error {
	return fmt.Errorf("%s gives a result that %s cannot hold", c.format.Text(src, i), c.format.Type)
}
