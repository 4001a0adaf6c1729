package chain

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

// MayRefuse reports whether encoding fails for some values.
func (c *Chain) MayRefuse() bool {
	for i := range c.Steps {
		if c.Steps[i].MayRefuse {
			return true
		}
	}
	return c.Cells != nil && c.Cells.MayRefuse()
}

// A Checker finds the values that a chain refuses, without a chunk around them. It is
// the chain's steps up to the last that may refuse one.
type Checker []*Step

// Checker returns false if what the chain refuses may depend on a value's neighbors.
func (c *Chain) Checker() (Checker, bool) {
	steps := slices.DeleteFunc(c.flattened(), func(s *Step) bool { return s.Order != nil || s.Identity })
	for len(steps) > 0 && !steps[len(steps)-1].MayRefuse {
		steps = steps[:len(steps)-1]
	}
	return steps, !slices.ContainsFunc(steps, func(s *Step) bool { return !s.Elementwise && !s.EncodesEach })
}

// flattened returns the steps with those of the cells before their container, which is
// the order in which a value passes them.
func (c *Chain) flattened() (steps []*Step) {
	for i := range c.Steps {
		if i == c.Core && c.Cells != nil {
			steps = append(steps, c.Cells.flattened()...)
		}
		steps = append(steps, &c.Steps[i])
	}
	return steps
}

// Check fails if any of the values is refused.
func (steps Checker) Check(values dtype.Values) (err error) {
	for _, s := range steps {
		out, release := element.Scratch(s.Output.Type, element.Len(s.In.Type, values))
		defer release()
		switch {
		case s.In.Serialized:
			out.Bytes, err = s.Codec.(codec.BytesCodec).Encode(out.Bytes[:0], values.Bytes)
		case s.Output.Serialized:
			out = dtype.Values{Bytes: out.Bytes[:0]}
			out.Bytes, err = s.Codec.(codec.Serializer).Serialize(out.Bytes, values)
		default:
			err = s.Codec.(codec.ArrayCodec).EncodeValues(out, values)
		}
		if err != nil {
			return s.named(err)
		}
		values = out
	}
	return nil
}
