package chain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// TrialDepth bounds the lists of codecs within codecs while they are only tried out.
const TrialDepth = 16

// A Binder binds the read chain or the write chain of one array.
type Binder struct {
	Codecs   Registry
	Format   int // of the array
	Write    bool
	MaxChunk int64
	MaxDepth int

	// Skipped collects the unknown codecs that a read chain left out.
	Skipped []*fault.Unsupported

	// ReadOnly is the first codec that only decodes. It does not keep a write chain from being
	// bound, since that also says where chunks go that are encoded already.
	ReadOnly *ReadOnlyError

	// Spelled is set once a list has been met that spells out both chains.
	Spelled bool

	depth int
}

// placed marks an error that names its place in the document already.
type placed struct{ error }

func (p placed) Unwrap() error { return p.error }

// BindList binds the codecs of a v3 document.
func (b *Binder) BindList(list jsondoc.Value, pointer string, in codec.Spec) (*Chain, error) {
	if list.IsObject() {
		return b.bindSpelled(list, pointer, in)
	}
	entries, err := ParseList(list, pointer)
	if err != nil {
		return nil, placed{err}
	}
	return b.Bind(entries, pointer, in)
}

// Bind binds codecs that stand at pointer.
func (b *Binder) Bind(entries []Entry, pointer string, in codec.Spec) (*Chain, error) {
	if !nd.Fits(in.Shape, 1<<61/max(int64(in.Type.Size()), element.StringHeader)) {
		return nil, placed{fault.Limit(fmt.Sprintf("a chunk of shape %v", in.Shape), b.MaxChunk)}
	}
	c := &Chain{Core: -1}
	skipped := len(b.Skipped)
	for _, e := range entries {
		s, err := b.step(e, in)
		if err == nil && s != nil && (b.Write || !s.EncodeOnly) {
			err = c.add(s)
			in = s.Output
			if !in.Exact {
				in.MaxSize = min(in.MaxSize, b.MaxChunk) // nothing else bounds what a bytes codec expands to
			}
		}
		in.Rounded = in.Rounded || s != nil && s.EncodeOnly
		if err != nil && (c.Core >= 0 || len(b.Skipped) == skipped || errors.Is(err, errors.ErrUnsupported)) {
			return nil, err
		} else if err != nil {
			break
		}
	}
	switch {
	case c.Core < 0 && len(b.Skipped) > skipped:
		needed := *b.Skipped[len(b.Skipped)-1]
		needed.Reason = "without it there is no usable array-to-bytes codec"
		return nil, placed{&needed}
	case c.Core < 0:
		return nil, placed{fmt.Errorf("%s has no array-to-bytes codec", pointer)}
	}
	for _, s := range c.Steps[:c.Core+1] {
		if !c.Divided() && s.Bytes() > b.MaxChunk {
			return nil, placed{fault.Limit(fmt.Sprintf("a chunk of shape %v, with %d bytes,", s.In.Shape, s.Bytes()), b.MaxChunk)}
		}
	}
	return c, nil
}

// step binds one codec. It returns nil for one that a reader may skip.
func (b *Binder) step(e Entry, in codec.Spec) (*Step, error) {
	factory := b.Codecs.factory(e)
	if factory == nil {
		unknown := Unknown("codec", e)
		if e.Optional && !b.Write {
			b.Skipped = append(b.Skipped, unknown)
			return nil, nil
		}
		return nil, placed{unknown}
	}
	inner := &env{binder: b, entry: e, readOnly: b.Codecs.Facts(e, in.Type, b.Format).ReadOnly}
	if inner.readOnly && b.ReadOnly == nil {
		b.ReadOnly = &ReadOnlyError{e.Name, e.Pointer}
	}
	bound, err := factory(e.Config, in, inner)
	if err == nil && bound == nil {
		err = errors.New("its factory returned nothing")
	}
	if err != nil {
		return nil, e.blame(err)
	}
	traits := bound.Traits()
	if traits.Config != nil {
		e.Config = traits.Config
	}
	for _, m := range inner.bound {
		e = e.With(m.Name, m.Value)
	}
	return &Step{
		Entry: e, Codec: bound, Traits: traits,
		In: in, Size: in.Type.Size(), Len: in.Len(), Strides: nd.Strides(in.Shape),
	}, nil
}

// Unknown returns the refusal of an extension that is not registered.
func Unknown(kind string, e Entry) *fault.Unsupported {
	unknown := &fault.Unsupported{Kind: kind, Name: e.Name, Pointer: e.Pointer}
	switch {
	case e.Optional:
		unknown.Reason = "a reader may skip it, but a writer may not"
	case e.ID() == "pickle":
		unknown.Reason = "decoding it would run Python code from the data"
	}
	return unknown
}

func (e Entry) blame(err error) error {
	if errors.As(err, new(placed)) {
		return err
	}
	return placed{fmt.Errorf("codec %q at %s: %w", e.Name, e.Pointer, err)}
}

// add appends a step, if it is of a kind that can stand there.
func (c *Chain) add(s *Step) error {
	_, isArray := s.Codec.(codec.ArrayCodec)
	_, isSerializer := s.Codec.(codec.Serializer)
	_, isBytes := s.Codec.(codec.BytesCodec)
	container, isContainer := s.Codec.(codec.Container)
	var err error
	switch {
	case c.Core >= 0:
		if !isBytes {
			err = errors.New("only bytes-to-bytes codecs can follow the array-to-bytes codec")
		}
	case isContainer:
		c.Core = len(c.Steps)
		c.Cells, err = cellsOf(container, s.In)
	case isSerializer:
		c.Core = len(c.Steps)
		s.Elementwise = s.Elementwise && s.Size > 0
		if s.Elementwise {
			s.Output = s.Output.Bytes(s.Bytes(), true)
		}
		s.Identity = s.Identity && s.Elementwise
	case s.Order != nil:
		if !isPermutation(s.Order, len(s.In.Shape)) {
			return s.Entry.blame(fmt.Errorf("%v is not an order of %d axes", s.Order, len(s.In.Shape)))
		}
		s.Output = s.In
		s.Output.Shape = nd.Permute(s.In.Shape, s.Order)
	case !isArray:
		err = errors.New("it has to follow the array-to-bytes codec")
	}
	if err != nil {
		return s.Entry.blame(err)
	}
	s.Output.Serialized = c.Core >= 0
	c.Steps = append(c.Steps, *s)
	return nil
}

// isPermutation reports whether order names each of rank axes once.
func isPermutation(order []int, rank int) bool {
	for axis := range rank {
		if !slices.Contains(order, axis) {
			return false
		}
	}
	return len(order) == rank
}

func cellsOf(container codec.Container, in codec.Spec) (*Cells, error) {
	layout := container.Layout()
	inner, ok := layout.Cells.(*Chain)
	if !ok || layout.IndexSize <= 0 || inner.In().Type != in.Type {
		return nil, errors.New("its layout needs an index, and a chain of the same data type from Env.Chain")
	}
	counts, err := nd.CellCounts(in.Shape, inner.In().Shape)
	if err != nil {
		return nil, err
	}
	return &Cells{
		Container: container, Chain: inner, Grid: nd.Regular(inner.In().Shape),
		Count: in.Len() / inner.In().Len(), Strides: nd.Strides(counts),
		IndexSize: layout.IndexSize, IndexAtStart: layout.IndexAtStart,
	}, nil
}

// env is the codec.Env of one entry.
type env struct {
	binder   *Binder
	entry    Entry
	readOnly bool
	bound    jsondoc.Object // the chains that were really bound, by the settings that list them
}

func (e *env) Writing() bool   { return e.binder.Write && !e.readOnly }
func (e *env) MaxChunk() int64 { return e.binder.MaxChunk }

func (e *env) descend() error {
	// The chain of the innermost shard's cells is as deep as there are shards.
	e.binder.depth++
	if e.binder.depth > e.binder.MaxDepth {
		return placed{fault.Limit("the shard depth", int64(e.binder.MaxDepth))}
	}
	return nil
}

func (e *env) Chain(pointer string, list []byte, in codec.Spec) (codec.Chain, error) {
	defer func() { e.binder.depth-- }()
	if err := e.descend(); err != nil {
		return nil, err
	}
	c, err := e.binder.BindList(list, e.entry.Pointer+"/configuration"+pointer, in)
	if err != nil {
		return nil, err
	}
	if name := strings.TrimPrefix(pointer, "/"); e.entry.Get(name) != nil {
		e.bound = e.bound.With(name, c.Describe())
	}
	return c, nil
}

func (e *env) Codec(pointer string, entry []byte, in codec.Spec) (codec.Codec, error) {
	defer func() { e.binder.depth-- }()
	if err := e.descend(); err != nil {
		return nil, err
	}
	parsed, err := ParseEntry(entry, e.entry.Pointer+"/configuration"+pointer)
	if err != nil {
		return nil, placed{err}
	}
	s, err := e.binder.step(parsed, in)
	if s == nil {
		return nil, err
	}
	return s.Codec, nil
}
