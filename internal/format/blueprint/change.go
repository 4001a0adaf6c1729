package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/vlen"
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
	AutoCompressor bool          // the default, in place of Compressors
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
	Foreign  bool // it is of another file format, whose codecs the copy does not keep
	Edited   bool // its values change on the way

	// Whole, unless it is nil, is the copy's one chunk, whatever the change says by name.
	Whole []int64
	// Chunks, unless it is nil, is those that the copy has where the change says nothing.
	Chunks []int64
	// Axes, unless it is nil, has the names by which the change goes, in place of those of the dimensions.
	Axes []string
}

// A Reuse says which of the original's bytes serve in a copy.
type Reuse int

// The kinds of Reuse.
const (
	ReuseNothing Reuse = iota
	ReuseChunks
	ReuseObjects
)

// A Result describes the copy of an array.
type Result struct {
	Node  *meta.Node
	Reuse Reuse

	// Writer is Node without the filters that it inherits and that round. Chunks that are
	// written through it mean the same, and no value is rounded a second time.
	Writer *meta.Node

	// StoreAbsent says that absent chunks would read otherwise in the copy.
	StoreAbsent bool

	Notes []string // what was changed without being asked for
}

// A planner is a Result while it is worked out.
type planner struct {
	Result
	change   Change
	from     Original
	check    func(*meta.Node) error
	spec     Spec
	stages   stages
	keepGrid bool // which is rectilinear
	told     bool // which codecs or compressors to have, by the caller
}

func (p *planner) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Apply describes the copy of an array. convert gives it a version, with the attributes that
// go with that, and check fails for documents that cannot be written.
func (c Change) Apply(o Original, convert func(a *Spec, format int), check func(*meta.Node) error) (*Result, error) {
	c.Format = cmp.Or(c.Format, o.Node.Format)
	p := &planner{change: c, from: o, check: check, stages: stagesOf(o.Layout), told: c.SetsCodecs()}
	if err := p.layOut(convert); err != nil {
		return nil, err
	}
	storedSuffice, err := p.compareFills()
	if err != nil {
		return nil, err
	}
	sameCodecs := p.chooseCodecs()
	reusable := storedSuffice && sameCodecs && p.sameChunks()
	switch {
	case reusable && p.sameObjects():
		p.Reuse = ReuseObjects
		p.Node, err = p.verbatim()
	case reusable && p.stages.misfit == nil && !p.meetsOtherCodec():
		p.Reuse = ReuseChunks
		p.Node, err = p.build(p.spec)
		if err != nil && c.Codecs == nil {
			return &p.Result, p.encodeAnew() // v2 cannot describe its chunks
		}
	case c.Codecs != nil:
		p.Node, err = p.build(p.spec)
	default:
		return &p.Result, p.encodeAnew()
	}
	if err != nil {
		return nil, err
	}
	p.Writer = p.Node
	if err = check(p.Node); !c.SetsCodecs() {
		err = chain.IgnoreReadOnly(err) // nothing is encoded
	}
	if err == nil || c.Codecs != nil {
		return &p.Result, err
	}
	return &p.Result, p.encodeAnew() // its codecs can be read, but not written
}

// layOut sets all of the array but its codecs.
func (p *planner) layOut(convert func(*Spec, int)) error {
	a, c, o := &p.spec, &p.change, p.from
	*a, _ = Of(o.Layout)
	a.Separator = o.Separator
	if c.Format != a.Format {
		a.KeyEncoding, a.Separator = "", ""
	}
	convert(a, c.Format)
	a.narrow(o.Picks)
	if o.Foreign {
		a.trimChunks(Kept(o.Shape, o.Picks))
	}
	if o.Chunks != nil {
		a.Chunks = o.Chunks
	}
	if o.Plain {
		*a = Spec{Format: c.Format, Shape: a.Shape, Type: a.Type, Chunks: AutoChunks(a.Shape, a.Type), Registry: a.Registry}
	}
	if o.Plain || o.Foreign || a.Type != o.Type {
		p.stages = stages{serializer: Serializer(a.Type)}
		c.AutoCompressor = c.Compressors == nil && c.Codecs == nil
	}
	if o.Whole != nil {
		c.keepWhole(a, o.Whole)
	}
	if a.Shards != nil && slices.ContainsFunc(c.Codecs, func(e chain.Entry) bool { return a.catalog().facts(e).Has(codec.CellShape) }) {
		a.Chunks, a.Shards = a.Shards, nil
	}
	redivided := c.divide(a, o, p.note) || c.Shards.None && o.Sharded() || o.Whole != nil
	p.keepGrid = o.Rectilinear() && !redivided && wholeCells(o.Layout, o.Picks, o.Grid) && slices.Equal(a.Shape, o.Shape)
	switch {
	case c.Format == 2 && a.Shards != nil:
		return fmt.Errorf("%w: give Options.Shards.None, or Options.Format = 3", lacking("shards"))
	case c.Format == 2 && p.keepGrid:
		return fmt.Errorf("%w: give Options.Chunks", lacking("a rectilinear grid"))
	case o.Rectilinear() && !p.keepGrid && !redivided:
		p.note("the rectilinear grid becomes a regular one")
	}
	return nil
}

// compareFills sets StoreAbsent, and reports whether the stored chunks are all that the copy needs.
func (p *planner) compareFills() (bool, error) {
	a, o := &p.spec, p.from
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
	p.StoreAbsent = o.Plain || !same || a.Fill == nil && !o.NullFill
	if p.StoreAbsent && !o.Plain && !o.Complete && !o.Edited && len(o.Shape) > 0 {
		p.note("absent chunks are stored, since the fill value changes, which xarray takes for the missing value in v2")
	}
	return !p.StoreAbsent || same && o.Complete, nil
}

// UnshuffledNote is that of a copy which cannot have the default compressor of its original.
const UnshuffledNote = "gets zstd in place of blosc, which is the default only in v3 and for chunks under 2 GiB"

// chooseCodecs sets the array's codecs, and reports whether they are the original's.
func (p *planner) chooseCodecs() bool {
	c, s, before := &p.change, &p.stages, p.stages.list()
	if !c.SetsCodecs() && IsShuffledByDefault(p.from.Layout) && p.defaultCompressor(*s).Name != s.compressors[0].Name {
		c.AutoCompressor = true
		p.note(UnshuffledNote)
	}
	if c.Compressors != nil || c.AutoCompressor {
		s.compressors = p.newCompressors(*s)
	}
	p.spec.Codecs = s.list()
	if c.Codecs != nil {
		p.spec.Codecs = c.Codecs
	}
	if _, wrapper := p.spec.catalog().unwrappedSerializer(*s); wrapper != nil && c.SetsCodecs() && c.Codecs == nil {
		return false // the compressors that are to be replaced stand inside it
	}
	return !c.SetsCodecs() || s.misfit == nil && slices.EqualFunc(p.spec.Codecs, before, func(x, y chain.Entry) bool {
		return jsondoc.Equal(p.spec.catalog().complete(x).JSON(), y.JSON())
	})
}

// newCompressors returns those that were asked for, or else the default after the filters of s.
func (p *planner) newCompressors(s stages) []chain.Entry {
	compressors := p.change.Compressors
	if compressors == nil {
		compressors = []chain.Entry{p.defaultCompressor(s)}
	}
	return p.spec.catalog().withChecksum(compressors, p.change.NoChecksum)
}

func (p *planner) defaultCompressor(s stages) chain.Entry {
	a := p.spec
	a.Codecs = append(slices.Clone(s.filters), s.serializer)
	if p.keepGrid && a.Shards == nil {
		a.Chunks = p.from.Grid.Largest()
	}
	return a.defaultCompressor()
}

// meetsOtherCodec reports whether v2 would know a codec by an id that may be another's:
// one of the two factories is described, and the other has replaced one that was.
func (p *planner) meetsOtherCodec() bool {
	c := p.spec.catalog()
	return c.format == 2 && slices.ContainsFunc(p.spec.Codecs, func(e chain.Entry) bool {
		facts := c.facts(e)
		return facts.V2.Name != "" && facts.Described != c.Described(c.NameOf(facts.V2.Name))
	})
}

// sameChunks reports whether each chunk of the copy holds what one of the original does.
func (p *planner) sameChunks() bool {
	o := p.from
	return !o.Plain && !o.Foreign && !o.Edited && slices.Equal(p.spec.Chunks, o.ChunkShape()) && wholeCells(o.Layout, o.Picks, o.ChunkGrid()) &&
		(p.keepGrid || o.Sharded() || !o.Rectilinear())
}

// sameObjects reports whether those chunks also fall into the same objects, in the same version.
func (p *planner) sameObjects() bool {
	a, o := &p.spec, p.from
	sameShards := a.Shards == nil && !o.Sharded() || a.Shards != nil && o.Sharded() && slices.Equal(a.Shards, o.ShardShape())
	return sameShards && p.keepGrid == o.Rectilinear() && a.Format == o.Node.Format && wholeCells(o.Layout, o.Picks, o.Grid)
}

func (p *planner) build(a Spec) (*meta.Node, error) {
	n, err := a.Node()
	if err != nil {
		return nil, err
	}
	if p.keepGrid {
		n = n.With("chunk_grid", p.from.Node.Doc.Get("chunk_grid"))
	}
	o := p.from.Node
	if n.Format != 2 || o.Format != 2 {
		return n, nil
	}
	if len(p.from.Shape) == 0 {
		n.Attrs = o.Attrs // which need not be xarray's
	}
	switch {
	case a.Type.Kind() == dtype.KindStruct && p.change.Codecs == nil:
		// Only the dtype holds the byte order of each field, which the fill value has too.
		n = n.With("dtype", o.Doc.Get("dtype"))
		if _, order, _ := element.ParseV2(o.Doc.Get("dtype")); a.Fill != nil {
			stored := element.Make(a.Type, 1)
			order.Swap(stored.Bytes, a.Fill.Bytes)
			fill, err := element.FormatFill(a.Type, stored, 2)
			return n.With("fill_value", fill), err
		}
	case slices.ContainsFunc(a.Codecs, func(e chain.Entry) bool { return e.ID() == vlen.JSONID }):
		n = p.withJSONFill(n)
	}
	return n, nil
}

// withJSONFill gives a v2 copy the very fill value of a json2 original, where 0 is not "".
func (p *planner) withJSONFill(n *meta.Node) *meta.Node {
	if fill := p.from.Node.Doc.Get("fill_value"); fill != nil && p.from.HoldsJSON() {
		return n.With("fill_value", fill)
	}
	return n
}

// verbatim returns documents with the original's whole chain, whatever stands around its shards.
func (p *planner) verbatim() (*meta.Node, error) {
	a, o := p.spec, p.from
	if a.Format == 2 {
		n := p.withJSONFill(Conservative(o.Registry(), o.Node)).With("zarr_format", jsondoc.Of(2)).With("shape", jsondoc.Of(ints(a.Shape)))
		return n.With("dimension_separator", jsondoc.Of(o.Separator)), nil
	}
	a.Chunks, a.Shards = o.ShardShape(), nil
	a.Codecs = entriesOf(o.Registry(), fullChain(o.Layout))
	return p.build(a)
}

// SetsCodecs reports whether the copy is told which codecs or compressors to have.
func (c Change) SetsCodecs() bool { return c.Codecs != nil || c.Compressors != nil || c.AutoCompressor }

// IsLossy reports whether the codecs that the copy of an array is told to have may change values.
func (c Change) IsLossy(l *layout.Layout) bool {
	return catalog{l.Registry(), l.Type, 3}.anyOf(c.Codecs, chain.Facts.ChangesValues)
}

// Check fails for a change that suits no array.
func (c Change) Check() error {
	switch {
	case c.Format != 0 && c.Format != 2 && c.Format != 3:
		return fmt.Errorf("the Zarr format has to be 2 or 3, not %d", c.Format)
	case c.Codecs != nil && (c.Compressors != nil || c.AutoCompressor):
		return errors.New("give the codecs or the compressors, not both")
	case c.Compressors != nil && c.AutoCompressor:
		return errors.New("give Options.Compressors or Options.AutoCompressor, not both")
	case c.Chunks.None:
		return errors.New("an array cannot do without chunks")
	}
	return cmp.Or(c.Chunks.Check(), c.Shards.Check())
}
