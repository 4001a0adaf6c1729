package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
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

// A sketch is a Copy while it is worked out.
type sketch struct {
	Copy
	change   Change
	from     Original
	check    func(*meta.Node) error
	array    Array
	stages   stages
	keepGrid bool // which is rectilinear
}

func (k *sketch) note(format string, args ...any) {
	k.Notes = append(k.Notes, fmt.Sprintf(format, args...))
}

// Apply describes the copy of an array. check fails for documents that cannot be written.
func (c Change) Apply(o Original, check func(*meta.Node) error) (*Copy, error) {
	c.Format = cmp.Or(c.Format, o.Node.Format)
	k := &sketch{change: c, from: o, check: check, stages: stagesOf(o.Layout)}
	if err := k.layOut(); err != nil {
		return nil, err
	}
	storedSuffice, err := k.compareFills()
	if err != nil {
		return nil, err
	}
	sameCodecs := k.chooseCodecs()
	switch reusable := storedSuffice && sameCodecs && k.sameChunks(); {
	case reusable && k.sameObjects():
		k.Reuse = ReuseObjects
		k.Node, err = k.verbatim()
	case reusable && k.stages.misfit == nil:
		k.Reuse = ReuseChunks
		if k.Node, err = k.build(k.array); err != nil && c.Codecs == nil {
			return &k.Copy, k.encodeAnew() // v2 cannot describe its chunks
		}
	case c.Codecs != nil:
		k.Node, err = k.build(k.array)
	default:
		return &k.Copy, k.encodeAnew()
	}
	if k.Writer = k.Node; err != nil {
		return nil, err
	}
	if err := check(k.Node); err == nil || c.Codecs != nil {
		return &k.Copy, err
	}
	return &k.Copy, k.encodeAnew() // its codecs can be read, but not written
}

// layOut sets all of the array but its codecs.
func (k *sketch) layOut() error {
	a, c, o := &k.array, &k.change, k.from
	*a, _ = Of(o.Layout)
	if a.Separator = o.Separator; c.Format != a.Format {
		a.KeyEncoding, a.Separator = "", ""
	}
	a.Convert(c.Format)
	a.narrow(o.Picks)
	if o.Plain {
		*a = Array{Format: c.Format, Shape: a.Shape, Type: a.Type, Chunks: AutoChunks(a.Shape, a.Type)}
		k.stages = stages{serializer: Serializer(a.Type), compressors: Compressors(nil, c.Format, c.NoChecksum)}
	}
	if a.Shards != nil && slices.ContainsFunc(c.Codecs, func(e chain.Entry) bool { return e.Name == "sharding_indexed" }) {
		a.Chunks, a.Shards = a.Shards, nil
	}
	redivided := c.divide(a, o.Plain, k.note) || c.Shards.None && o.Sharded()
	k.keepGrid = o.Rectilinear() && !redivided && wholeCells(o.Layout, o.Picks, o.Grid) && slices.Equal(a.Shape, o.Shape)
	switch {
	case c.Format == 2 && a.Shards != nil:
		return fmt.Errorf("%w: give --shards none, or --zarr-format 3", lacking("shards"))
	case c.Format == 2 && k.keepGrid:
		return fmt.Errorf("%w: give --chunks", lacking("a rectilinear grid"))
	case o.Rectilinear() && !k.keepGrid && !redivided:
		k.note("the rectilinear grid becomes a regular one")
	}
	return nil
}

// compareFills sets StoreAbsent, and reports whether the stored chunks are all that the copy needs.
func (k *sketch) compareFills() (bool, error) {
	a, o := &k.array, k.from
	fill := element.DefaultFill(a.Type)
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
	k.StoreAbsent = o.Plain || !same || a.Fill == nil && !o.NullFill
	if k.StoreAbsent && !o.Plain && !o.Complete {
		k.note("absent chunks are stored, since the fill value changes, which xarray takes for the missing value in v2")
	}
	return !k.StoreAbsent || same && o.Complete, nil
}

// chooseCodecs sets the array's codecs, and reports whether they are the original's.
func (k *sketch) chooseCodecs() bool {
	c, s, before := &k.change, &k.stages, k.stages.list()
	if c.Compressors != nil {
		s.compressors = Compressors(c.Compressors, c.Format, c.NoChecksum)
	}
	if k.array.Codecs = s.list(); c.Codecs != nil {
		k.array.Codecs = c.Codecs
	}
	return c.Codecs == nil && c.Compressors == nil || s.misfit == nil && slices.EqualFunc(k.array.Codecs, before, func(x, y chain.Entry) bool {
		return jsondoc.Equal(complete(x, k.array.Type).JSON(), y.JSON())
	})
}

// sameChunks reports whether each chunk of the copy holds what one of the original does.
func (k *sketch) sameChunks() bool {
	o := k.from
	return !o.Plain && slices.Equal(k.array.Chunks, o.ChunkShape()) && wholeCells(o.Layout, o.Picks, o.ChunkGrid()) &&
		(k.keepGrid || o.Sharded() || !o.Rectilinear())
}

// sameObjects reports whether those chunks also fall into the same objects, in the same version.
func (k *sketch) sameObjects() bool {
	a, o := &k.array, k.from
	sameShards := a.Shards == nil && !o.Sharded() || a.Shards != nil && o.Sharded() && slices.Equal(a.Shards, o.ShardShape())
	return sameShards && k.keepGrid == o.Rectilinear() && a.Format == o.Node.Format && wholeCells(o.Layout, o.Picks, o.Grid)
}

func (k *sketch) build(a Array) (*meta.Node, error) {
	n, err := a.Node()
	if err != nil {
		return nil, err
	}
	if k.keepGrid {
		n = n.With("chunk_grid", k.from.Node.Doc.Get("chunk_grid"))
	}
	o := k.from.Node
	if n.Format != 2 || o.Format != 2 {
		return n, nil
	}
	if len(k.from.Shape) == 0 {
		n.Attrs = o.Attrs // which need not be xarray's
	}
	switch {
	case a.Type.Kind() == dtype.KindStruct && k.change.Codecs == nil:
		// Only the dtype holds the byte order of each field, which the fill value has too.
		n = n.With("dtype", o.Doc.Get("dtype"))
		if _, order, _ := element.ParseV2(o.Doc.Get("dtype")); a.Fill != nil {
			stored := element.Make(a.Type, 1)
			order.Swap(stored.Bytes, a.Fill.Bytes)
			fill, err := element.FormatFill(a.Type, stored, 2)
			return n.With("fill_value", fill), err
		}
	case slices.ContainsFunc(a.Codecs, is("json2")):
		n = k.withJSONFill(n)
	}
	return n, nil
}

// withJSONFill gives a v2 copy the very fill value of a json2 original, where 0 is not "".
func (k *sketch) withJSONFill(n *meta.Node) *meta.Node {
	if fill := k.from.Node.Doc.Get("fill_value"); fill != nil && k.from.HoldsJSON() {
		return n.With("fill_value", fill)
	}
	return n
}

// verbatim returns documents with the original's whole chain, whatever stands around its shards.
func (k *sketch) verbatim() (*meta.Node, error) {
	a, o := k.array, k.from
	if a.Format == 2 {
		n := k.withJSONFill(Conservative(o.Node)).With("zarr_format", jsondoc.Of(2)).With("shape", jsondoc.Of(ints(a.Shape)))
		return n.With("dimension_separator", jsondoc.Of(o.Separator)), nil
	}
	a.Chunks, a.Shards, a.Codecs = o.ShardShape(), nil, entriesOf(fullChain(o.Layout))
	return k.build(a)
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
