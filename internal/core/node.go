package core

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/layout"
	"github.com/zarr/zarr/internal/meta"
	"golang.org/x/sync/semaphore"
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

	watch func() *watch // of a readable array
}

func (env *Env) newState(e *hierarchy.Entry) *state {
	s := &state{env: env, entry: e, read: time.Now()}
	s.layout = sync.OnceValue(func() *layout.Layout { return env.Bind(e.Path, e.Node) })
	s.watch = sync.OnceValue(func() *watch { return newWatch(s) })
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

// followedBy returns the state that stored documents give the same node. One from a consolidated
// copy that was never confirmed gives way to any array of its type.
func (s *state) followedBy(docs *meta.Node) (*state, error) {
	next := s.env.newState(s.entry.With(docs))
	why := s.replacedBy(next)
	if why != "" && s.entry.Copied && s.entry.Array && docs.Array && !s.watch().last.Load().own {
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
	switch docs, err := n.env.Tree.Real(ctx, s.entry.Path, 0); {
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
	defer n.env.Options.Cache.Clear()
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
		n.env.Tree.Fresh.Clear()
		return n.env.Tree.Open(ctx, old.Path)
	}
	docs, err := n.stored(ctx)
	return old.With(docs), err
}

// Child returns the node at a path below a group.
func (n *Node) Child(ctx context.Context, path string) (*Node, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return nil, err
	}
	e, err := n.env.Tree.Child(ctx, n.Entry(), path)
	if err != nil {
		return nil, err
	}
	return n.env.Node(e), nil
}

// A Member is a node, or the reason why it does not open. If the members of a group
// cannot be listed, there is one Member with that error and the group's path.
type Member struct {
	Path string // from the store's root
	Node *Node
	Err  error
}

// Members returns the members of a group, sorted by name.
func (n *Node) Members(ctx context.Context) []Member {
	found, err := n.env.Tree.Members(ctx, n.Entry())
	if err != nil {
		return []Member{{Path: n.Entry().Path, Err: err}}
	}
	members := make([]Member, len(found))
	for i, m := range found {
		if members[i] = (Member{Path: m.Path, Err: m.Err}); m.Err == nil {
			members[i].Node = n.env.Node(m.Entry)
		}
	}
	return members
}

// Walk yields the node and then all below it, each group before its members.
func (n *Node) Walk(ctx context.Context) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		var visit func(m Member) bool
		visit = func(m Member) bool {
			if !yield(m) {
				return false
			}
			if m.Err == nil {
				for _, member := range m.Node.Members(ctx) {
					if !visit(member) {
						return false
					}
				}
			}
			return true
		}
		visit(Member{Path: n.Entry().Path, Node: n})
	}
}
