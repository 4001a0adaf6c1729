package core

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/layout"
	"github.com/zarr/zarr/internal/meta"
)

// A Node is a handle on an array or a group. Its copies share one state.
type Node struct {
	env   *Env
	state *atomic.Pointer[state]
}

// A state is a node's documents at one time.
type state struct {
	entry  *hierarchy.Entry
	layout func() *layout.Layout // of an array; binds on first use

	// staged says that the documents are not stored, so there are none to check them against.
	staged bool

	doubt doubt
}

func (env *Env) newState(e *hierarchy.Entry) *state {
	return &state{entry: e, layout: sync.OnceValue(func() *layout.Layout { return env.Bind(e.Path, e.Node) })}
}

func (env *Env) handle(s *state) *Node {
	n := &Node{env, new(atomic.Pointer[state])}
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
func (n *Node) With(o Options) *Node { return &Node{n.env.With(o), n.state} }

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

// adopt takes documents that come from the store itself. An array never becomes one
// that cannot be read, since its handle promises a shape and a type.
func (n *Node) adopt(docs *meta.Node) (*state, error) {
	old := n.state.Load()
	s := n.env.newState(old.entry.With(docs))
	if docs.Array != old.entry.Array {
		return nil, fmt.Errorf("%s has been replaced by another kind of node: open it again", old.entry.Key())
	}
	if docs.Array && s.layout().ReadError() != nil && old.layout().ReadError() == nil {
		return nil, s.blame(s.layout().ReadError())
	}
	n.state.Store(s)
	return s, nil
}

// stored reads the node's own documents.
func (n *Node) stored(ctx context.Context) (*meta.Node, error) {
	path := n.Entry().Path
	docs, err := n.env.Tree.Real(ctx, path, 0)
	if docs == nil && err == nil {
		err = hierarchy.NotFound(path)
	}
	return docs, err
}

func (n *Node) reload(ctx context.Context) (*state, error) {
	docs, err := n.stored(ctx)
	if err != nil {
		return nil, err
	}
	return n.adopt(docs)
}

// Refresh reads the node's metadata again, and empties the cache.
func (n *Node) Refresh(ctx context.Context) error {
	defer n.env.Options.Cache.Clear()
	old := n.Entry()
	if old.Array && n.env.Options.Mode != hierarchy.Require {
		_, err := n.reload(ctx)
		return err
	}
	n.env.Tree.Fresh.Clear()
	e, err := n.env.Tree.Open(ctx, old.Path)
	if err == nil {
		_, err = n.adopt(e.Node)
	}
	if err == nil {
		n.state.Store(n.env.newState(e))
	}
	return err
}

// UpdateAttributes stores what edit makes of the stored attributes. It may call edit again.
func (n *Node) UpdateAttributes(ctx context.Context, edit func(jsondoc.Object) jsondoc.Object) error {
	docs, err := n.env.Tree.UpdateAttributes(ctx, n.Entry(), edit)
	if err == nil {
		_, err = n.adopt(docs)
	}
	return err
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
