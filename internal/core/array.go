package core

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd/index"
)

// An Array is a readable array as it was at one time, so that one operation sees
// one shape and one type.
type Array struct {
	*layout.Layout

	engine *engine.Array
	node   *Node
	state  *state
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
	a := &Array{Layout: l, node: n, state: s, engine: &engine.Array{
		Store: l.Store, Shape: l.Shape, Grid: l.Grid, Key: l.Keys.Key, Chain: l.Chain,
		KeepFill: l.NullFill, Unsafe: n.env.Options.Unsafe, Budget: n.env.Tree.Budget,
	}}
	if cache := n.env.cache(); cache != nil {
		a.engine.Cache, a.engine.Identity = cache, s.identity()
		a.engine.Address = n.env.Tree.Store.Capabilities().Address
	}
	if !s.staged {
		a.engine.Queue = &s.queue
	}
	if s.entry.Path != "" {
		a.engine.Path = s.entry.Path + "/"
	}
	if l.Type.Size() == 0 {
		a.engine.StringBytes = new(atomic.Int64)
	}
	if !s.staged && n.env.Options.Mode != hierarchy.Require {
		a.engine.Stale = s.watch()
	}
	return a, nil
}

// Picked is picked elements, and the buffer that has exactly those.
type Picked struct {
	Picks  index.Picks
	Values dtype.Values
}

func regionsOf(picked []Picked) engine.Regions {
	regions := make(engine.Regions, len(picked))
	for i, p := range picked {
		regions[i] = engine.Region{Selection: p.Picks.Selection(), Values: p.Values}
	}
	return regions
}

// with returns a copy of the array whose engine has been changed.
func (a *Array) with(change func(*engine.Array)) *Array {
	changed, e := *a, *a.engine
	change(&e)
	changed.engine = &e
	return &changed
}

// Key returns the key, from the store's root, of a name in the array's folder.
func (a *Array) Key(name string) string { return meta.Join(a.state.entry.Path, name) }

// Writable returns the array for writing, or what blocks that. One that was opened
// from consolidated metadata takes its own document first.
func (n *Node) Writable(ctx context.Context) (*Array, error) {
	return n.writable(ctx, n.Entry().FromConsolidated)
}

// WritableAsStored is Writable, with the shape that the array has now.
func (n *Node) WritableAsStored(ctx context.Context) (*Array, error) { return n.writable(ctx, true) }

func (n *Node) writable(ctx context.Context, reload bool) (*Array, error) {
	s, err := n.state.Load(), n.env.Tree.CheckWritable()
	if err == nil && reload {
		s, err = n.change(ctx, n.stored)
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
