package serve

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// rooted is a store that is not [store.Nested], so that no search for a coordinate leads above it.
type rooted struct {
	store.Store
	optional.Methods
}

// open returns the node at path, as it is now.
func (s *Server) open(ctx context.Context, path string) (*handle, error) {
	path, err := meta.CleanPath(path)
	if err != nil || reference.Climbs(path) {
		return nil, refusal{errors.New("the path has to stay within the store")}
	}
	root, err := s.root.get(ctx, "", func() (*core.Node, int, error) {
		n, err := s.env.Open(ctx, "")
		return n, 0, err
	})
	if err != nil {
		return nil, err
	}
	n, err := root.Child(ctx, path)
	if err != nil {
		return nil, err
	}
	h := s.handles.keep(n)
	if path == "" && s.Image != nil && n.Entry().Array && n.Check() == nil {
		if c, err := convention.Coding(n.Layout(), convention.Surroundings{Group: s.Image}); err == nil {
			h.found.Store(&c)
		}
	}
	return h, nil
}

// array returns the array at path, as the viewer was last told of it.
func (s *Server) array(ctx context.Context, path string) (h *handle, a *core.Array, err error) {
	if h = s.handles.find(path); h == nil {
		if h, err = s.open(ctx, path); err != nil {
			return nil, nil, err
		}
	}
	a, err = h.Readable()
	return h, a, err
}

// A handle is a node, and its coding once that is known.
type handle struct {
	*core.Node
	found atomic.Pointer[coding.Coding]
}

// coding returns how the array's numbers stand for values. That may take requests, whose failure is not kept.
func (h *handle) coding(ctx context.Context, around *coordinate.Finder) (coding.Coding, error) {
	if c := h.found.Load(); c != nil {
		return *c, nil
	}
	c, err := around.Coding(ctx)
	if err == nil {
		h.found.Store(&c)
	}
	return c, err
}

// handles keeps arrays from one request to the next, since cached chunks belong to a node.
type handles struct {
	mu     sync.Mutex
	arrays map[string]*handle
}

const maxHandles = 256

func (h *handles) find(path string) *handle {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.arrays[path]
}

// keep returns a handle on n, or on the node that it already has if the documents are the same.
// The coding is found anew, since it also depends on other nodes.
func (h *handles) keep(n *core.Node) *handle {
	e, kept := n.Entry(), &handle{Node: n}
	if !e.Array {
		return kept
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if old := h.arrays[e.Path]; old != nil && bytes.Equal(old.Entry().Doc.Value(), e.Doc.Value()) && bytes.Equal(old.Entry().Attrs, e.Attrs) {
		kept.Node = old.Node
	} else if h.arrays == nil || len(h.arrays) >= maxHandles {
		h.arrays = map[string]*handle{}
	}
	h.arrays[e.Path] = kept
	return kept
}
