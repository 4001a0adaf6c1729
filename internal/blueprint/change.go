package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/chain"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/index"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/layout"
	"github.com/zarr/zarr/internal/meta"
)

// A Change is what a copy is told to change. A field that is zero changes nothing.
type Change struct {
	Chunks, Shards Shape
	Compressors    []chain.Entry // empty, but not nil, for none
	NoChecksum     bool
	Codecs         []chain.Entry
	Format         int
}

// An Original is what is copied.
type Original struct {
	*layout.Layout
	Picks     index.Picks // with lists on single axes only
	Separator string      // that its keys really have

	Complete bool // no chunk is absent
	Plain    bool // it has only values, so the copy is laid out as a new array is
}

// A Reuse says which of the original's bytes serve in a copy.
type Reuse int

// The kinds of Reuse.
const (
	ReuseNothing Reuse = iota
	ReuseChunks
	ReuseObjects
)

// A Copy describes the copy of an array.
type Copy struct {
	Node  *meta.Node
	Reuse Reuse

	// Writer is Node without the filters that it inherits and that round. Chunks that are
	// written through it mean the same, and no value is rounded a second time.
	Writer *meta.Node

	// StoreAbsent says that absent chunks would read otherwise in the copy.
	StoreAbsent bool

	Notes []string // what was changed without being asked for
}

func (c *Copy) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// Apply describes the copy of an array. check fails for documents that cannot be written.
func (c Change) Apply(o Original, check func(*meta.Node) error) (*Copy, error) {
	out := new(Copy)
	a, _ := Of(o.Layout)
	s := stagesOf(o.Layout)
	c.Format = cmp.Or(c.Format, a.Format)
	a.Separator = o.Separator
	if c.Format != a.Format {
		a.KeyEncoding, a.Separator = "", ""
	}
	if o.Plain {
		a = Array{Format: c.Format, Shape: a.Shape, Type: a.Type, Chunks: a.Chunks}
		s = stages{serializer: Serializer(a.Type), compressors: DefaultCompressors(!c.NoChecksum)}
	}
	a.Convert(c.Format)
	a.narrow(o.Picks)
	if o.Plain {
		a.Chunks = AutoChunks(a.Shape, a.Type)
	}
	if a.Shards != nil && slices.ContainsFunc(c.Codecs, func(e chain.Entry) bool { return e.Name == "sharding_indexed" }) {
		a.Chunks, a.Shards = a.Shards, nil
	}
	redivided := c.divide(&a, o.Plain, out.note) || c.Shards.None && o.Sharded()
	keepGrid := o.Rectilinear() && !redivided && wholeCells(o.Layout, o.Picks, o.Grid) && slices.Equal(a.Shape, o.Shape)
	switch {
	case c.Format == 2 && a.Shards != nil:
		return nil, fmt.Errorf("%w: give --shards none, or --zarr-format 3", lacking("shards"))
	case c.Format == 2 && keepGrid:
		return nil, fmt.Errorf("%w: give --chunks", lacking("a rectilinear grid"))
	case o.Rectilinear() && !keepGrid && !redivided:
		out.note("the rectilinear grid becomes a regular one")
	}

	sameFill, err := out.compareFills(o, &a)
	if err != nil {
		return nil, err
	}
	before := s.list()
	if c.Compressors != nil {
		if s.compressors = c.Compressors; c.Format == 3 && !c.NoChecksum {
			s.compressors = Checksummed(s.compressors)
		}
		if c.NoChecksum {
			s.compressors = unchecked(s.compressors)
		}
	}
	if a.Codecs = s.list(); c.Codecs != nil {
		a.Codecs = c.Codecs
	}
	asked := c.Codecs != nil || c.Compressors != nil
	sameChunks := !o.Plain && sameFill && (!asked || s.misfit == nil && sameCodecs(&a, before)) && slices.Equal(a.Chunks, o.ChunkShape()) &&
		wholeCells(o.Layout, o.Picks, o.ChunkGrid()) && (keepGrid || o.Sharded() || !o.Rectilinear())
	sameShards := (a.Shards != nil) == o.Sharded() && (a.Shards == nil || slices.Equal(a.Shards, o.ShardShape())) && keepGrid == o.Rectilinear()

	build := func(codecs []chain.Entry) (*meta.Node, error) {
		b := a
		b.Codecs = codecs
		n, err := b.Node()
		if err != nil {
			return nil, err
		}
		if keepGrid {
			n = n.With("chunk_grid", o.Node.Doc.Get("chunk_grid"))
		}
		if n.Format == 2 && len(o.Shape) == 0 && o.Node.Format == 2 {
			n.Attrs = o.Node.Attrs // which need not be xarray's
		}
		return n, nil
	}
	switch {
	case sameChunks && sameShards && c.Format == o.Node.Format && wholeCells(o.Layout, o.Picks, o.Grid):
		if out.Reuse = ReuseObjects; c.Format == 2 {
			out.Node = Conservative(o.Node).With("shape", jsondoc.Of(ints(a.Shape))).With("zarr_format", jsondoc.Of(2))
			out.Node = out.Node.With("dimension_separator", jsondoc.Of(o.Separator))
			break
		}
		shards, chunks := a.Shards, a.Chunks
		a.Shards, a.Chunks = nil, o.ShardShape()
		out.Node, err = build(entriesOf(fullChain(o.Layout)))
		a.Shards, a.Chunks = shards, chunks
	case sameChunks && s.misfit == nil:
		out.Reuse = ReuseChunks
		out.Node, err = build(a.Codecs)
	case c.Codecs != nil:
		out.Node, err = build(c.Codecs)
	}
	if out.Writer = out.Node; err != nil || c.Codecs != nil && out.Node != nil {
		if err == nil {
			err = check(out.Node)
		}
		return out, err
	}
	if out.Node != nil && check(out.Node) == nil {
		return out, nil
	}
	out.Reuse = ReuseNothing
	return out, out.encodeAnew(o, &a, s, build, check)
}

// encodeAnew keeps those of the original's codecs that cannot change a value.
func (c *Copy) encodeAnew(o Original, a *Array, s stages, build func([]chain.Entry) (*meta.Node, error), check func(*meta.Node) error) (err error) {
	if len(a.Shape) != len(o.Shape) {
		s.filters = slices.DeleteFunc(s.filters, func(e chain.Entry) bool { return e.Name == "transpose" })
	}
	if s.misfit != nil {
		c.note("its chunks are encoded anew, since %v", s.misfit)
	}
	s, dropped := s.lossless(a.Type)
	if dropped != nil {
		c.note("leaves out %s, since encoding again could change values; --codecs can ask for it", strings.Join(dropped, " and "))
	}
	if a.Format == 2 && s.serializer.Name == "bytes" && slices.ContainsFunc(s.filters, func(e chain.Entry) bool { return e.Name != "transpose" }) {
		s.serializer = Serializer(a.Type) // the filters name little-endian types
	}
	if c.Node, err = build(s.list()); err != nil {
		return err
	}
	if err := check(c.Node); err != nil {
		s = stages{serializer: Serializer(a.Type), compressors: DefaultCompressors(true)}
		if c.Node, _ = build(s.list()); c.Node == nil || check(c.Node) != nil {
			return err
		}
		c.note("gets the default codecs, since its own cannot be written: %v", err)
	}
	s.filters = slices.DeleteFunc(slices.Clone(s.filters), rounds)
	c.Writer, err = build(s.list())
	return err
}

// compareFills sets StoreAbsent, and reports whether stored chunks are enough for the copy.
func (c *Copy) compareFills(o Original, a *Array) (bool, error) {
	fill := element.Make(a.Type, 1)
	if a.Fill != nil {
		// The document may hold less than the value, such as the payload of a NaN.
		v, err := element.FormatFill(a.Type, *a.Fill, a.Format)
		if err == nil {
			fill, err = element.ParseFill(a.Type, v, a.Format, element.Order{})
		}
		if err != nil {
			return false, err
		}
	}
	same := reflect.DeepEqual(fill, o.Fill)
	c.StoreAbsent = o.Plain || !same || a.Fill == nil && !o.NullFill
	if c.StoreAbsent && !o.Plain && !o.Complete {
		c.note("absent chunks are stored, since the fill value changes, which xarray takes for the missing value in v2")
	}
	return !c.StoreAbsent || same && o.Complete, nil
}

func sameCodecs(a *Array, before []chain.Entry) bool {
	return slices.EqualFunc(a.Codecs, before, func(x, y chain.Entry) bool {
		return jsondoc.Equal(complete(x, a.Type).JSON(), y.JSON())
	})
}

func unchecked(compressors []chain.Entry) []chain.Entry {
	compressors = slices.Clone(compressors)
	for i, e := range compressors {
		if e.Name == "zstd" {
			compressors[i].Config = e.Config.Object().With("checksum", jsondoc.Of(false)).Value()
		}
	}
	return compressors
}

// Check fails for a change that suits no array.
func (c Change) Check() error {
	switch {
	case c.Format != 0 && c.Format != 2 && c.Format != 3:
		return fmt.Errorf("the Zarr format has to be 2 or 3, not %d", c.Format)
	case c.Codecs != nil && c.Compressors != nil:
		return errors.New("give the codecs or the compressors, not both")
	case c.Chunks.None:
		return errors.New("an array cannot do without chunks")
	}
	return cmp.Or(c.Chunks.Check(), c.Shards.Check())
}
