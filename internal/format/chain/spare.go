package chain

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

// Sparing returns a chain for writing whose rounding codecs leave marks, which are elements of the
// array, as they are, and round no other value onto one. Decoding does nothing for such a codec, so
// every reader gets back what was spared.
func (c *Chain) Sparing(marks []dtype.Values) *Chain {
	f := number.Of(c.In().Type)
	if f == nil || len(marks) == 0 {
		return c
	}
	s := sparer{size: f.Size}
	for _, mark := range marks {
		s.marks = append(s.marks, f.Like(mark.Bytes, 0))
	}
	return c.sparing(s)
}

func (c *Chain) sparing(s sparer) *Chain {
	changed := *c
	changed.Steps = slices.Clone(c.Steps)
	for i := range changed.Steps {
		switch step := &changed.Steps[i]; {
		case step.EncodeOnly && step.In.Serialized:
			step.Codec = sparingBytes{step.Codec.(codec.BytesCodec), s}
		case step.EncodeOnly:
			step.Codec = sparingValues{step.Codec.(codec.ArrayCodec), s}
		case i == c.Core && c.Cells != nil:
			cells := *c.Cells
			cells.Chain = cells.sparing(s)
			changed.Cells = &cells
			return &changed
		case step.Order == nil && !step.Identity:
			return &changed // from here on the marks have another form
		}
	}
	return &changed
}

type sparer struct {
	size  int
	marks []number.Pattern
}

// restore undoes the rounding of the elements that are marks before or after it.
func (s sparer) restore(rounded, original []byte) {
	for _, elements := range [][]byte{original, rounded} {
		for start, end := range number.Runs(elements, s.size, s.marks) {
			copy(rounded[start*s.size:end*s.size], original[start*s.size:])
		}
	}
}

type sparingValues struct {
	codec.ArrayCodec
	sparer
}

func (c sparingValues) EncodeValues(dst, src dtype.Values) error {
	err := c.ArrayCodec.EncodeValues(dst, src)
	if err == nil {
		c.restore(dst.Bytes, src.Bytes)
	}
	return err
}

type sparingBytes struct {
	codec.BytesCodec
	sparer
}

func (c sparingBytes) Encode(dst, src []byte) ([]byte, error) {
	out, err := c.BytesCodec.Encode(dst, src)
	if err == nil {
		c.restore(out, src)
	}
	return out, err
}
