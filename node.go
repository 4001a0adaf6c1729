package zarr

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/store"
)

// A Node is an array or a group whose metadata could be parsed. It can be inspected,
// and its attributes edited, even if its chunks cannot be read.
//
// A handle shows the metadata as it was opened and as it has itself changed it.
// [Node.Refresh] shows what others have changed. One whose array has been deleted or
// replaced fails with [ErrStale].
type Node struct {
	handle //nolint:unused // core.Of reaches it
}

type handle = core.Handle //nolint:unused // as above

func (n *Node) core() *core.Node { return core.Of(n) }

// OpenNode opens whatever lies at path; "" is the root.
func OpenNode(ctx context.Context, s store.Store, path string, opts ...Option) (*Node, error) {
	n, err := newEnv(s, opts).Open(ctx, path)
	return core.As[Node](n), err
}

// Delete removes the node at path, with its chunks or members and all else in its folder.
// A symbolic link is removed, and what it leads to is kept.
func Delete(ctx context.Context, s store.Store, path string, opts ...Option) error {
	return newEnv(s, opts).Delete(ctx, path)
}

// Remove is [Delete] for a part of a dataset. An array first leaves the "coordinates" attributes
// of its group and the nodes below that, and any other attribute that names it gets a warning.
// Files in a group's folder that are not Zarr stay.
func Remove(ctx context.Context, s store.Store, path string, opts ...Option) error {
	return newEnv(s, opts).Remove(ctx, path)
}

// Path returns the node's path from the root of its store.
func (n *Node) Path() string { return n.core().Entry().Path }

// Format returns the node's version of Zarr: 2 or 3.
func (n *Node) Format() int { return n.core().Entry().Format }

// IsArray reports whether the node is an array. Otherwise it is a group.
func (n *Node) IsArray() bool { return n.core().Entry().Array }

// AsArray returns the node as an array. It fails for a group, and for an array that
// has something which a reader needs and does not understand.
func (n *Node) AsArray() (*Array, error) {
	if _, err := n.core().Readable(); err != nil {
		return nil, err
	}
	return &Array{*n}, nil
}

// AsGroup returns the node as a group. It fails for an array, and for a group that
// has a field which is not understood.
func (n *Node) AsGroup() (*Group, error) {
	if n.IsArray() {
		return nil, fmt.Errorf("%s describes an array, not a group", n.core().Entry().Key())
	}
	if err := n.core().Check(); err != nil {
		return nil, err
	}
	return &Group{*n}, nil
}

// Document returns the node's zarr.json, .zarray or .zgroup, with nothing lost: so it
// has a bare NaN if the stored one has. It is nil for a group without a document.
func (n *Node) Document() []byte {
	if doc := n.core().Entry().Doc; doc != nil {
		return doc.Value().Indented()
	}
	return nil
}

// Attributes returns a copy of the node's attributes. A value is nil, a bool, a string,
// an int64, a uint64, a float64, a []any or a map[string]any.
func (n *Node) Attributes() map[string]any {
	return n.core().Entry().Attributes().Value().Any().(map[string]any)
}

// UpdateAttributes sets some attributes, and removes others. They are stored as
// encoding/json writes them, except that a []uint8 is a list of numbers. It changes
// nothing else, and loses no edit that another writer makes meanwhile.
func (n *Node) UpdateAttributes(ctx context.Context, set map[string]any, remove ...string) error {
	members, err := marshalAttributes(set)
	if err != nil {
		return err
	}
	return n.core().UpdateAttributes(ctx, func(attrs jsondoc.Object) jsondoc.Object {
		for _, name := range remove {
			attrs = attrs.Without(name)
		}
		for _, m := range members {
			attrs = attrs.With(m.Name, m.Value)
		}
		return attrs
	})
}

func marshalAttributes(attrs map[string]any) (jsondoc.Object, error) {
	v, err := jsondoc.MarshalAttribute(attrs)
	if err != nil {
		return nil, fmt.Errorf("attributes: %w", err)
	}
	return v.Object(), nil
}

// Refresh reads the node's metadata again, and empties its cache. Use it to see an
// array that another writer has grown.
func (n *Node) Refresh(ctx context.Context) error { return n.core().Refresh(ctx) }

// An Inspection is what is understood of an array. A field is zero if it is not.
type Inspection struct {
	Shape          []int64
	DataType       dtype.Type
	DimensionNames []string

	// ChunkShape and ShardShape are those of the first chunk on a rectilinear grid.
	ChunkShape, ShardShape []int64

	// ReadCodecs and WriteCodecs are the two chains, as JSON lists. The first lacks
	// what does nothing in decoding, and the unknown codecs that a reader may skip.
	ReadCodecs, WriteCodecs json.RawMessage

	// Unreadable is what blocks reads and writes; Unwritable, what blocks only writes.
	Unreadable, Unwritable []error
}

// Inspect describes an array as far as it is understood. Of a group it gives only the problems.
func (n *Node) Inspect() Inspection {
	var in Inspection
	if !n.IsArray() {
		in.Unreadable, in.Unwritable = n.core().Entry().Unknown()
		return in
	}
	l := n.core().Layout()
	in.Shape, in.DataType, in.DimensionNames = slices.Clone(l.Shape), l.Type, slices.Clone(l.DimensionNames)
	in.Unreadable, in.Unwritable = slices.Clone(l.Unreadable), slices.Clone(l.Unwritable)
	if l.Grid != nil {
		in.ChunkShape, in.ShardShape = l.ChunkShape(), l.ShardShape()
	}
	if c := l.FirstChain(false); c != nil {
		in.ReadCodecs = json.RawMessage(c.Describe().Strict().Compact())
	}
	if c := l.FirstChain(true); c != nil {
		in.WriteCodecs = json.RawMessage(c.Describe().Strict().Compact())
	}
	return in
}
