package core

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// A Node is a handle on an array or a group. Its copies share one state.
type Node struct {
	env   *Env
	state *atomic.Pointer[state]
	// changing is held from reading documents until they are the state, so that it never goes back.
	changing *semaphore.Weighted
}

// A state is a node's documents at one time.
type state struct {
	env    *Env
	entry  *hierarchy.Entry
	read   time.Time
	layout func() *layout.Layout // of an array; binds on first use

	// staged says that the documents are not stored, so there are none to check them against.
	staged bool

	// A readable array has these.
	watch    func() *watch
	identity func() any
	queue    engine.Queue
}

func (env *Env) newState(e *hierarchy.Entry) *state {
	s := &state{env: env, entry: e, read: time.Now()}
	s.layout = sync.OnceValue(func() *layout.Layout { return env.Bind(e.Path, e.Node) })
	s.watch = sync.OnceValue(func() *watch { return newWatch(s) })
	s.identity = sync.OnceValue(s.findIdentity)
	return s
}

func (env *Env) handle(s *state) *Node {
	n := &Node{env, new(atomic.Pointer[state]), semaphore.NewWeighted(1)}
	n.state.Store(s)
	return n
}

// Node returns a handle on an entry of the environment's tree.
func (env *Env) Node(e *hierarchy.Entry) *Node { return env.handle(env.newState(e)) }

// Stage returns a handle on an array whose documents are not stored yet, so that its
// chunks can be written first.
func (env *Env) Stage(path string, n *meta.Node) *Node {
	s := env.newState(&hierarchy.Entry{Path: path, Node: n})
	s.staged = true
	return env.handle(s)
}

// Open returns the node at path.
func (env *Env) Open(ctx context.Context, path string) (*Node, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return nil, err
	}
	e, err := env.Tree.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return env.Node(e), nil
}

// Env returns the node's environment.
func (n *Node) Env() *Env { return n.env }

// Foreign returns the format of the file that the node's store presents, if it is not Zarr.
func (n *Node) Foreign() foreign.Kind { return foreign.KindOf(n.env.Tree.Store) }

// Entry returns the node's path and documents.
func (n *Node) Entry() *hierarchy.Entry { return n.state.Load().entry }

// Layout returns what the documents of an array mean.
func (n *Node) Layout() *layout.Layout { return n.state.Load().layout() }

// With returns a handle on the same state, with other options.
func (n *Node) With(o Options) *Node { return &Node{n.env.With(o), n.state, n.changing} }

// Check returns what keeps the node from being read, or nil.
func (n *Node) Check() error {
	s := n.state.Load()
	if s.entry.Array {
		return s.blame(s.layout().ReadError())
	}
	if required, _ := s.entry.Unknown(); len(required) > 0 {
		return s.blame(required[0])
	}
	return nil
}

// blame names the document that an error was found in.
func (s *state) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", s.entry.Key(), err)
	}
	return nil
}

// followedBy returns the state that stored documents give the same node. One from consolidated
// metadata that was never confirmed gives way to any array of its type.
func (s *state) followedBy(docs *meta.Node) (*state, error) {
	next := s.env.newState(s.entry.With(docs))
	why := s.replacedBy(next)
	if why != "" && s.entry.FromConsolidated && s.entry.Array && docs.Array && !s.watch().last.Load().own {
		if err := next.layout().ReadError(); err != nil {
			return nil, next.blame(err)
		} else if next.layout().Type == s.layout().Type {
			return next, nil
		}
	}
	if why != "" {
		return nil, s.stale(why)
	}
	return next, nil
}

// change makes the documents that do has read or written the handle's. If do gives documents
// with its error, they are stored, and so are taken too.
func (n *Node) change(ctx context.Context, do func(context.Context) (*meta.Node, error)) (*state, error) {
	if err := n.changing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer n.changing.Release(1)
	docs, failure := do(ctx)
	if docs == nil && hierarchy.IsNotFound(failure) {
		return nil, n.state.Load().stale(isGone)
	} else if docs == nil {
		return nil, failure
	}
	s, err := n.state.Load().followedBy(docs)
	if err == nil {
		n.state.Store(s)
	}
	return s, cmp.Or(failure, err)
}

// stored reads the node's own documents.
func (n *Node) stored(ctx context.Context) (*meta.Node, error) {
	s := n.state.Load()
	switch docs, err := n.env.Tree.OwnDocuments(ctx, s.entry.Path, 0); {
	case err != nil:
		return nil, err
	case docs == nil:
		return nil, s.stale(isGone)
	default:
		return docs, nil
	}
}

// Refresh reads the node's metadata again, whatever has become of it, and empties the cache.
// An array never becomes one that cannot be read, since its handle promises a shape and a type.
func (n *Node) Refresh(ctx context.Context) error {
	defer n.env.cache().Clear()
	if err := n.changing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer n.changing.Release(1)
	old := n.state.Load()
	e, err := n.reopen(ctx)
	if err != nil {
		return err
	}
	switch s := n.env.newState(e); {
	case e.Array != old.entry.Array:
		return old.stale(old.replacedBy(s))
	case e.Array && s.layout().ReadError() != nil && old.layout().ReadError() == nil:
		return s.blame(s.layout().ReadError())
	default:
		n.state.Store(s)
		return nil
	}
}

func (n *Node) reopen(ctx context.Context) (*hierarchy.Entry, error) {
	old := n.Entry()
	if !old.Array || n.env.Options.Mode == hierarchy.Require {
		n.env.Tree.Rewritten.Clear()
		return n.env.Tree.Open(ctx, old.Path)
	}
	docs, err := n.stored(ctx)
	return old.With(docs), err
}
