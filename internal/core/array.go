package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/index"
	"github.com/zarr/zarr/internal/layout"
)

// An Array is a readable array as it was at one time, so that one operation sees
// one shape and one type.
type Array struct {
	*layout.Layout
	Engine *engine.Array

	node  *Node
	state *state
}

// Readable returns the array for reading, or what blocks that.
func (n *Node) Readable() (*Array, error) { return n.array(n.state.Load()) }

func (n *Node) array(s *state) (*Array, error) {
	if !s.entry.Array {
		return nil, fmt.Errorf("%s describes a group, not an array", s.entry.Key())
	}
	l := s.layout()
	if err := l.ReadError(); err != nil {
		return nil, s.blame(err)
	}
	a := &Array{Layout: l, node: n, state: s, Engine: &engine.Array{
		Store: l.Store, Shape: l.Shape, Grid: l.Grid, Key: l.Keys.Key, Chain: l.Chain,
		KeepFill: l.NullFill, Unsafe: n.env.Options.Unsafe, Budget: n.env.Tree.Budget, Cache: n.env.Options.Cache,
	}}
	if s.entry.Path != "" {
		a.Engine.Path = s.entry.Path + "/"
	}
	if s.entry.Copied && n.env.Options.Mode != hierarchy.Require {
		a.Engine.Doubt = a.checkCopy
	}
	return a, nil
}

// Writable returns the array for writing, or what blocks that. One that was opened
// from a consolidated copy takes its real document first.
func (n *Node) Writable(ctx context.Context) (*Array, error) {
	return n.writable(ctx, n.Entry().Copied)
}

func (n *Node) writable(ctx context.Context, reload bool) (*Array, error) {
	s, err := n.state.Load(), n.env.Tree.CheckWritable()
	if err == nil && reload {
		s, err = n.reload(ctx)
	}
	if err != nil {
		return nil, err
	}
	a, err := n.array(s)
	if err != nil {
		return nil, err
	}
	return a, s.blame(a.WriteError())
}

// ErrStale is matched by the error of a read that finds its consolidated copy outdated.
var ErrStale = errors.New("the consolidated metadata is stale")

// A doubt remembers the verdict on a consolidated copy.
type doubt struct {
	sync.Mutex
	settled bool
	err     error
}

// checkCopy compares the array with its real document, once.
func (a *Array) checkCopy(ctx context.Context) error {
	d := &a.state.doubt
	d.Lock()
	defer d.Unlock()
	if d.settled {
		return d.err
	}
	docs, err := a.node.stored(ctx)
	var why string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		why = "is gone"
	case err != nil:
		return err
	case !docs.Array:
		why = "now describes a group"
	default:
		why = a.outdatedBy(a.node.env.Bind(a.state.entry.Path, docs))
	}
	if d.settled = true; why != "" {
		d.err = fmt.Errorf("%w: %s %s; run gozarr consolidate, or read with --consolidated ignore", ErrStale, a.state.entry.Key(), why)
	}
	return d.err
}

func (a *Array) outdatedBy(stored *layout.Layout) string {
	if stored.ReadError() != nil || !layout.SameChunks(a.Layout, stored) {
		return "describes other chunks"
	}
	if !slices.Equal(least(a.Shape, stored.Shape), a.Shape) {
		return fmt.Sprintf("has shrunk to the shape %v", stored.Shape)
	}
	return ""
}

func least(a, b []int64) []int64 {
	out := slices.Clone(a)
	for i := range out {
		out[i] = min(a[i], b[i])
	}
	return out
}

// Select applies a selection to the array, and returns the number of its elements.
func (a *Array) Select(terms []index.Term) (index.Picks, int, error) {
	picks, err := index.Resolve(terms, a.Shape, a.DimensionNames)
	if err != nil {
		return nil, 0, err
	}
	// No machine has more memory, and Go's allocator panics above it.
	const maxBytes = min(1<<46, math.MaxInt)
	n, ok := picks.Len()
	if !ok || n > maxBytes/max(int64(a.Type.Size()), 16) {
		return nil, 0, fmt.Errorf("a selection of shape %v cannot fit in memory: take it in parts", picks.Shape())
	}
	return picks, int(n), nil
}

// Read sets dst, which has room for exactly the picked elements.
func (a *Array) Read(ctx context.Context, picks index.Picks, dst dtype.Values) error {
	return a.Engine.Read(ctx, picks.Selection(), dst)
}

// Write stores the picked elements of an array from Writable.
func (a *Array) Write(ctx context.Context, picks index.Picks, src dtype.Values) error {
	if n, _ := picks.Len(); n != int64(element.Len(a.Type, src)) {
		return fmt.Errorf("there are %d values for a selection of shape %v, which has %d", element.Len(a.Type, src), picks.Shape(), n)
	}
	e := *a.Engine
	if !a.state.staged && a.reachesEdge(picks) {
		// The engine takes what lies past the shape for padding. If another writer
		// has grown the array, it is not.
		docs, err := a.node.stored(ctx)
		if err != nil {
			return err
		}
		shape, _ := docs.Doc.Get("shape").Listed().Ints()
		if len(shape) != len(a.Shape) {
			return fmt.Errorf("%s has been replaced: open it again", a.state.entry.Key())
		}
		for axis, length := range a.Shape {
			shape[axis] = max(shape[axis], length)
		}
		e.Shape = shape
	}
	return e.Write(ctx, picks.Selection(), src)
}

// reachesEdge reports whether the last position of an axis is picked, and lies inside an object.
func (a *Array) reachesEdge(picks index.Picks) bool {
	for axis, end := range picks.End() {
		if end > 0 && end == a.Shape[axis] {
			if start, length := a.Grid[axis].Cell(a.Grid[axis].Find(end - 1)); start+length > end {
				return true
			}
		}
	}
	return false
}
