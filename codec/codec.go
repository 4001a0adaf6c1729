// Package codec defines how a chunk's values become bytes, and how a program
// adds a codec of its own.
//
// A [Factory] binds a codec once to the type, shape and fill value of what it
// will receive. The bound codec does no I/O, starts no goroutines, writes into the
// buffers that it is given and is safe for concurrent use. It gives the same bytes
// for the same values every time. [Describe] adds to a factory what is needed to copy
// and convert arrays that have the codec.
//
// This package imports dtype and no codec implementation.
package codec

import "github.com/zarr/zarr/dtype"

// A Factory binds a codec to its input. config is the "configuration" object as
// JSON, "{}" if there is none. The result is an [ArrayCodec], a [Serializer], a
// [Container] or a [BytesCodec].
type Factory func(config []byte, in Spec, env Env) (Codec, error)

// A Spec describes what passes from one codec to the next.
type Spec struct {
	// Type, Shape and Fill describe the values. Once those are serialized they
	// remain as a hint, such as the element size for a shuffle.
	Type  dtype.Type
	Shape []int64
	Fill  dtype.Values // one element

	// Rounded is set after a codec that is EncodeOnly, which a read chain otherwise does not show.
	Rounded bool
	// Serialized is set after the array-to-bytes codec.
	Serialized bool

	// MaxSize bounds the number of serialized bytes. If Exact is set, there are
	// always that many.
	MaxSize int64
	Exact   bool
}

// Len returns the number of elements.
func (s Spec) Len() int64 {
	n := int64(1)
	for _, length := range s.Shape {
		n *= length
	}
	return n
}

// Bytes returns s after a codec that yields size bytes: exactly, or at most.
func (s Spec) Bytes(size int64, exact bool) Spec {
	s.Serialized, s.MaxSize, s.Exact = true, size, exact
	return s
}

// A Codec is a bound codec of any kind.
type Codec interface {
	Traits() Traits
}

// Traits tells the engine what a codec yields and which short cuts it permits.
// Only Output is required.
type Traits struct {
	// Output is what the next codec receives.
	Output Spec

	// EncodeOnly says that decoding does nothing, so that readers leave the codec out.
	EncodeOnly bool

	// Elementwise says that an ArrayCodec or a Serializer maps each element on its
	// own, so that it can be given any number of them. Reads and writes of part of
	// a chunk then stay partial. An ArrayCodec's Output.Fill has to decode to its
	// input's fill value; a Serializer has to keep the size of an element.
	Elementwise bool

	// Identity says that an Elementwise Serializer's bytes are the values as they
	// lie in memory, so that it need not be called.
	Identity bool

	// MayRefuse says that encoding fails for some values. A write is then checked
	// before it stores anything, and where the codec refuses the fill value as the
	// padding of a chunk, it is offered other padding.
	MayRefuse bool

	// EncodesEach says that encoding takes any number of elements, each on its own, where
	// the rest of Elementwise cannot be promised. That check then needs no whole chunks.
	EncodesEach bool

	// Order says that the codec only permutes axes: output axis i is input axis
	// Order[i]. The engine does that itself, so the codec needs no other method.
	Order []int

	// Workspace returns about how much memory, beside its input and output, the codec
	// needs to encode a chunk of size bytes. A copy counts that against its limit.
	Workspace func(size int64) int64
	// DecodeWorkspace is the same for decoding.
	DecodeWorkspace func(size int64) int64

	// Encoder names the implementation, if another build of the program may give other
	// bytes. A copy is resumed only with the encoder that began it.
	Encoder string

	// Config, if set, is shown and compared in place of the configuration. It spells out
	// what the input has decided, or leaves out what the input makes meaningless.
	Config []byte
}

// An ArrayCodec turns values into other values. Both are in C order, and dst
// has room for exactly the result. dst and src do not overlap; src is read-only.
type ArrayCodec interface {
	Codec
	EncodeValues(dst, src dtype.Values) error
	DecodeValues(dst, src dtype.Values) error
}

// A Serializer turns values into bytes.
type Serializer interface {
	Codec

	// Serialize appends the bytes of src to dst, which is empty.
	Serialize(dst []byte, src dtype.Values) ([]byte, error)

	// Deserialize sets every element of dst, and keeps no reference to src.
	Deserialize(dst dtype.Values, src []byte) error
}

// A BytesCodec turns bytes into other bytes. dst is empty, and its capacity is
// scratch space that the result should use where it fits. src is read-only.
type BytesCodec interface {
	Codec

	// Encode appends the encoding of src to dst.
	Encode(dst, src []byte) ([]byte, error)

	// Decode appends the decoding of src to dst, or returns part of src. It fails
	// as soon as the result would pass the MaxSize of the codec's input.
	Decode(dst, src []byte) ([]byte, error)
}

// A PartialDecoder is a BytesCodec that decodes part of its bytes more cheaply than all.
// It is asked to where it directly follows an Identity serializer, and a read wants at
// most half of a chunk.
type PartialDecoder interface {
	BytesCodec

	// DecodeSpans sets at least the bytes of dst that spans cover, and may leave anything
	// in the others. dst has the whole decoded length. There is at least one span, and
	// they are sorted and disjoint.
	DecodeSpans(dst, src []byte, spans []Extent) error
}

// A Container is an array-to-bytes codec that divides its values into a regular
// grid of cells, each encoded on its own and found through an index. The engine
// reads and writes the cells; the container knows only the index.
type Container interface {
	Codec

	// Layout describes the cells and the index.
	Layout() Layout

	// DecodeIndex sets one extent per cell, in C order, from the bytes of the index.
	// The engine checks them against the container's size.
	DecodeIndex(cells []Extent, src []byte) error

	// EncodeIndex appends the index to dst, which is empty.
	EncodeIndex(dst []byte, cells []Extent) ([]byte, error)
}

// Layout describes the inside of a Container.
type Layout struct {
	// Cells encodes one cell. It comes from Env.Chain, and the shape that it was
	// bound to divides the container's.
	Cells Chain

	IndexSize    int64
	IndexAtStart bool
}

// An Extent is a run of bytes. In an index, {-1, -1} is a cell that is not stored.
type Extent struct {
	Offset, Length int64
}

// Env is what a Factory may ask of the array that is being bound.
type Env interface {
	// Chain binds a JSON list of codecs that stands in the configuration. pointer
	// is its place there, such as "/codecs". A Factory returns its error as it is.
	Chain(pointer string, list []byte, in Spec) (Chain, error)

	// Codec binds one codec that stands in the configuration. It returns nil and
	// no error for an unknown one that a reader may skip.
	Codec(pointer string, entry []byte, in Spec) (Codec, error)

	// Writing reports whether the write chain is being bound. A setting that only
	// encoding needs may be absent from a read chain.
	Writing() bool

	// MaxChunk is the limit, in bytes, on a decoded chunk or index.
	MaxChunk() int64
}

// A Chain is a bound list of codecs, from values to bytes.
type Chain interface {
	// Output describes the encoded bytes.
	Output() Spec

	// Encode appends the encoding of all of src to dst. It refuses a chain that
	// holds a Container, as Decode does.
	Encode(dst []byte, src dtype.Values) ([]byte, error)

	// Decode sets all of dst.
	Decode(dst dtype.Values, src []byte) error
}
