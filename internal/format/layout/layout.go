// Package layout works out what an array's document means: its type, grid, keys,
// codec chains and storage transformers. It translates v2 into the same chains as
// v3, so that no code below it asks for the version.
//
// Binding never fails as a whole. It keeps what it understood, and what blocks
// reading or writing.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// Env is what an array is bound in.
type Env struct {
	Store        store.Store
	Codecs       chain.Registry
	Transformers map[string]store.Transformer
	Resolver     store.Resolver

	MaxRank, MaxShardDepth int
	MaxChunk, MaxDocument  int64

	typedFill bool // see [Layout.Typed]
}

// A Layout is a bound array. A field is zero if it was not understood.
type Layout struct {
	Node           *meta.Node
	Shape          []int64
	DimensionNames []string // "" for an axis without one; nil if there are none
	Type           dtype.Type
	Fill           dtype.Values
	NullFill       bool // v2's null: absent chunks read as zeros or NaT, but chunks of those are stored
	Grid           nd.Grid
	Keys           Keys

	// V2Codecs is the chain that a v2 document was translated into.
	V2Codecs []chain.Entry

	// Store is the array's folder behind its storage transformers.
	Store store.Store

	// Unreadable is what blocks reads and writes; Unwritable, what blocks only writes.
	Unreadable, Unwritable []error

	// ReadOnly is set if a codec only decodes. It is the last of Unwritable, so
	// WriteError returns it only if nothing else blocks writing.
	ReadOnly *chain.ReadOnlyError

	// Skipped is the unknown extensions that reads leave out.
	Skipped []error

	env         Env
	path        string
	read, write *chain.Chain // of the first object
	chains      sync.Map     // of an irregular grid, by shape and direction
}

// Bind binds the array at path.
func Bind(env Env, path string, n *meta.Node) *Layout {
	l := &Layout{Node: n, env: env, path: path, Store: store.Sub(env.Store, path)}
	l.Unreadable, l.Skipped = n.Unknown()
	l.Unwritable = slices.Clone(l.Skipped)
	if !l.ok(l.parseShape()) {
		return l
	}
	if n.Format == 2 {
		l.parseV2()
	} else {
		l.parseV3()
	}
	if l.Grid == nil || l.Fill.Bytes == nil && l.Fill.Strings == nil {
		return l
	}
	for _, shape := range l.sampleShapes() {
		read, binder, err := l.bind(shape, false)
		if !l.ok(err) {
			break
		}
		write, writeBinder, err := l.bind(shape, true)
		l.ReadOnly = cmp.Or(l.ReadOnly, binder.ReadOnly, writeBinder.ReadOnly)
		if l.read == nil {
			l.read, l.write = read, write
			for _, skipped := range binder.Skipped {
				l.Skipped = append(l.Skipped, skipped)
			}
		}
		if err != nil {
			l.Unwritable = append(l.Unwritable, err)
			break
		}
	}
	if l.ReadOnly != nil {
		l.Unwritable = append(l.Unwritable, l.ReadOnly)
	}
	return l
}

func (l *Layout) ok(err error) bool {
	if err != nil {
		l.Unreadable = append(l.Unreadable, err)
	}
	return err == nil
}

// Transformed reports whether storage transformers stand between the array and its folder.
func (l *Layout) Transformed() bool {
	return l.Node.Format == 3 && len(l.Node.Doc.Get("storage_transformers").List()) > 0
}

// Registry returns the codecs that the array was bound with.
func (l *Layout) Registry() chain.Registry { return l.env.Codecs }

// ReadError returns what blocks reading, or nil.
func (l *Layout) ReadError() error { return cmp.Or(l.Unreadable...) }

// WriteError returns what blocks writing, or nil.
func (l *Layout) WriteError() error { return cmp.Or(l.ReadError(), cmp.Or(l.Unwritable...)) }

func (l *Layout) parseShape() error {
	shape, ok := l.Node.Doc.Get("shape").Listed().Ints()
	if !ok || slices.ContainsFunc(shape, func(n int64) bool { return n < 0 || n > MaxLength }) {
		return errors.New("shape has to be a list of integers from 0 to 2^62")
	}
	if len(shape) > l.env.MaxRank {
		return fault.Limit(fmt.Sprintf("the rank %d", len(shape)), int64(l.env.MaxRank))
	}
	l.Shape = shape
	return nil
}

// MaxLength bounds an axis, so that the end of its last chunk cannot overflow.
const MaxLength = 1 << 62

// names reads a list of dimension names. It reports false for anything else.
func (l *Layout) names(v jsondoc.Value) bool {
	items := v.List()
	if v.IsNull() || items != nil && len(items) == 0 {
		return true
	}
	names := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if names[i], ok = item.Text(); !ok && !item.IsNull() {
			return false
		}
	}
	if items == nil || len(names) != len(l.Shape) {
		return false
	}
	l.DimensionNames = names
	return true
}

// sampleShapes returns the shape of the first object, and then that of the largest
// and enough others to show each length of each axis to the codecs.
func (l *Layout) sampleShapes() [][]int64 {
	first := l.ShardShape()
	shapes := [][]int64{first}
	if l.Regular() {
		return shapes
	}
	largest := slices.Clone(first)
	for i, axis := range l.Grid {
		for _, length := range axis.Lengths() {
			shape := slices.Clone(first)
			shape[i] = length
			largest[i] = length
			shapes = append(shapes, shape)
		}
	}
	return append(shapes, largest)
}

// Regular reports whether all objects have one shape.
func (l *Layout) Regular() bool {
	return !slices.ContainsFunc(l.Grid, func(a nd.Axis) bool { return len(a) > 1 })
}

func (l *Layout) bind(shape []int64, write bool) (c *chain.Chain, b *chain.Binder, err error) {
	b = &chain.Binder{Codecs: l.env.Codecs, Format: l.Node.Format, Write: write, MaxChunk: l.env.MaxChunk, MaxDepth: l.env.MaxShardDepth}
	in := codec.Spec{Type: l.Type, Shape: shape, Fill: l.Fill}
	if write || l.env.typedFill {
		in.Fill = l.WriteFill()
	}
	if l.Node.Format == 2 {
		c, err = b.Bind(l.V2Codecs, "/filters", in)
	} else {
		c, err = b.BindList(l.Node.Doc.Get("codecs"), "/codecs", in)
	}
	return c, b, err
}

// FirstChain returns the read or write chain of the first object, or nil if it does not bind.
func (l *Layout) FirstChain(write bool) *chain.Chain {
	if write {
		return l.write
	}
	return l.read
}

// Chain returns the read or write chain of an object of an array that is not blocked.
func (l *Layout) Chain(coords []int64, write bool) (*chain.Chain, error) {
	if l.Regular() {
		return l.FirstChain(write), nil
	}
	shape := l.Grid.Cell(coords).Shape
	key := fmt.Sprint(shape, write)
	c, ok := l.chains.Load(key)
	if !ok {
		bound, _, err := l.bind(shape, write)
		if err != nil {
			return nil, err
		}
		c, _ = l.chains.LoadOrStore(key, bound)
	}
	return c.(*chain.Chain), nil
}

// Spelled reports whether the document spells out a read and a write chain.
func (l *Layout) Spelled() bool {
	_, b, _ := l.bind(l.ShardShape(), false)
	return b.Spelled
}

// ShardShape returns the shape of the first object.
func (l *Layout) ShardShape() []int64 { return l.Grid.Cell(make([]int64, len(l.Grid))).Shape }

// ChunkShape returns the shape of the first unit that is decoded on its own.
func (l *Layout) ChunkShape() []int64 {
	if l.read == nil {
		return l.ShardShape()
	}
	return l.read.ChunkShape()
}

// Sharded reports whether an object holds chunks that are decoded separately.
func (l *Layout) Sharded() bool { return l.read != nil && l.read.Divided() }

// ChunkGrid returns the grid of the units that are decoded on their own.
func (l *Layout) ChunkGrid() nd.Grid {
	if l.Sharded() {
		return nd.Regular(l.ChunkShape())
	}
	return l.Grid
}

// sameFill takes one NaN for another, since zarr-python drops the payload in its copy.
func sameFill(a, b *Layout) bool {
	if kind := a.Type.Kind(); kind == dtype.KindFloat || kind == dtype.KindComplex {
		return slices.Equal(element.AppendJSON(nil, a.Type, a.Fill, 0), element.AppendJSON(nil, b.Type, b.Fill, 0))
	}
	return reflect.DeepEqual(a.Fill, b.Fill)
}

// SameChunks reports whether the stored chunks of two readable arrays mean the
// same. Tools that consolidate respell documents, so their text cannot tell.
func SameChunks(a, b *Layout) bool {
	transformers := func(l *Layout) jsondoc.Value {
		return jsondoc.ListOf(l.Node.Doc.Get("storage_transformers").List()...)
	}
	return a.Type == b.Type && sameFill(a, b) && a.Keys == b.Keys &&
		slices.EqualFunc(a.Grid, b.Grid, nd.Axis.Agrees) && jsondoc.Equal(transformers(a), transformers(b)) &&
		a.env.Codecs.DecodeAlike(a.read.Entries(), b.read.Entries(), a.Node.Format)
}
