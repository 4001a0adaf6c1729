// Package chain binds a list of codecs to a chunk's type and shape, under the
// rules for extensions. It knows codecs only through a registry.
package chain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// A Chain is bound codecs, in the order of encoding.
type Chain struct {
	// Steps holds the array codecs, then the serializer or container at index
	// Core, then the bytes codecs.
	Steps []Step
	Core  int

	// Cells is set if the core is a container.
	Cells *Cells
}

// A Step is one bound codec.
type Step struct {
	Entry Entry // with the settings and the inner chains as they were bound
	Codec codec.Codec
	codec.Traits

	In      codec.Spec
	Size    int     // of an element of In
	Len     int64   // of In
	Strides []int64 // of In
}

// Bytes returns the memory that the step's input takes. A string counts for its header.
func (s *Step) Bytes() int64 { return s.Len * int64(cmp.Or(s.Size, element.StringHeader)) }

// Cells describes the inside of a container.
type Cells struct {
	codec.Container
	*Chain
	Grid         nd.Grid
	Count        int64
	Strides      []int64 // of the grid of cells
	IndexSize    int64
	IndexAtStart bool
}

// In describes the values that the chain encodes.
func (c *Chain) In() *codec.Spec { return &c.Steps[0].In }

// Output describes the encoded bytes.
func (c *Chain) Output() codec.Spec { return c.Steps[len(c.Steps)-1].Output }

// Bytes returns the memory that the chain's input takes.
func (c *Chain) Bytes() int64 { return c.Steps[0].Bytes() }

// Entries returns the codecs as they were bound, without those that were left out.
func (c *Chain) Entries() []Entry {
	entries := make([]Entry, len(c.Steps))
	for i := range c.Steps {
		entries[i] = c.Steps[i].Entry
	}
	return entries
}

// Describe returns the Entries as a JSON list.
func (c *Chain) Describe() jsondoc.Value { return List(c.Entries()...) }

// DecodeWorkspace returns about what the codecs need to decode a chunk of the given size.
func (c *Chain) DecodeWorkspace(size int64) (bytes int64) {
	for _, s := range c.flattened() {
		if s.DecodeWorkspace != nil {
			bytes += s.DecodeWorkspace(size)
		}
	}
	return bytes
}

// Workspace returns about what the codecs need to encode a chunk of the given size.
func (c *Chain) Workspace(size int64) (bytes int64) {
	for _, s := range c.flattened() {
		if s.Workspace != nil {
			bytes += s.Workspace(size)
		}
	}
	return bytes
}

// Encoders returns the names of the encoders whose bytes depend on the build.
func (c *Chain) Encoders() (names []string) {
	for _, s := range c.flattened() {
		if s.Encoder != "" {
			names = append(names, s.Encoder)
		}
	}
	return names
}

// Wrapped reports whether there are bytes codecs.
func (c *Chain) Wrapped() bool { return c.Core < len(c.Steps)-1 }

// narrow reports whether a selection reaches the core without being widened.
func (c *Chain) narrow() bool {
	for i := range c.Core {
		if s := &c.Steps[i]; s.Order == nil && !s.Elementwise {
			return false
		}
	}
	return true
}

// Divided reports whether the values fall into cells that are decoded separately.
func (c *Chain) Divided() bool { return c.Cells != nil && c.narrow() }

// Partial reports whether part of the values can be had from part of the bytes.
func (c *Chain) Partial() bool {
	return !c.Wrapped() && (c.Cells != nil || c.Steps[c.Core].Elementwise) && c.narrow()
}

// Leaf returns the chain of the smallest unit that is decoded on its own.
func (c *Chain) Leaf() *Chain {
	for c.Divided() {
		c = c.Cells.Chain
	}
	return c
}

// ChunkShape returns the shape of that unit, along the axes of the chain's input.
func (c *Chain) ChunkShape() []int64 {
	if !c.Divided() {
		return slices.Clone(c.In().Shape)
	}
	shape := c.Cells.ChunkShape()
	for _, s := range slices.Backward(c.Steps[:c.Core]) {
		before := slices.Clone(shape)
		for i, axis := range s.Order {
			shape[axis] = before[i]
		}
	}
	return shape
}

var errContainer = errors.New("a container codec cannot be used here")

// Encode implements codec.Chain.
func (c *Chain) Encode(dst []byte, src dtype.Values) ([]byte, error) {
	if c.Cells != nil {
		return nil, errContainer
	}
	for i := range c.Core {
		s := &c.Steps[i]
		out := element.Make(s.Output.Type, int(s.Output.Len()))
		if s.Order != nil {
			nd.Copy(nd.All(s.Output.Shape).InBuffer(out), nd.All(s.In.Shape).Permuted(s.Order).InBuffer(src), s.Size)
		} else if err := s.EncodeValues(out, src); err != nil {
			return nil, err
		}
		src = out
	}
	data, err := c.Serialize(src)
	defer data.Release()
	return append(dst, data.Bytes...), err
}

// Decode implements codec.Chain.
func (c *Chain) Decode(dst dtype.Values, src []byte) error {
	if c.Cells != nil {
		return errContainer
	}
	return c.decodeFrom(0, dst, src)
}

func (c *Chain) decodeFrom(i int, dst dtype.Values, src []byte) error {
	if i == c.Core {
		return c.Deserialize(dst, src)
	}
	s := &c.Steps[i]
	encoded := element.Make(s.Output.Type, int(s.Output.Len()))
	if err := c.decodeFrom(i+1, encoded, src); err != nil {
		return err
	}
	if s.Order == nil {
		return s.DecodeValues(dst, encoded)
	}
	nd.Copy(nd.All(s.In.Shape).Permuted(s.Order).InBuffer(dst), nd.All(s.Output.Shape).InBuffer(encoded), s.Size)
	return nil
}

// EncodeValues runs an array codec forwards.
func (s *Step) EncodeValues(dst, src dtype.Values) error {
	return s.named(s.Codec.(codec.ArrayCodec).EncodeValues(dst, src))
}

// DecodeValues runs an array codec backwards.
func (s *Step) DecodeValues(dst, src dtype.Values) error {
	if s.EncodeOnly {
		return element.Copy(dst, src)
	}
	return s.named(s.Codec.(codec.ArrayCodec).DecodeValues(dst, src))
}

// Deserialize runs a serializer backwards.
func (s *Step) Deserialize(dst dtype.Values, src []byte) error {
	return s.named(s.Codec.(codec.Serializer).Deserialize(dst, src))
}

func (s *Step) named(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", s.Entry.Name, err)
	}
	return nil
}

// Data is bytes that may lie in scratch space.
type Data struct {
	Bytes   []byte
	Scratch []byte // from buffer.Get, or nil
}

// Release gives the scratch space back.
func (d Data) Release() { buffer.Put(d.Scratch) }
