package meaning

import (
	"context"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// A Hierarchy is the nodes of a job that can be read, by their paths from its root. That may be
// an array, whose surroundings are then looked for. It is not safe for concurrent use.
type Hierarchy struct {
	nodes   map[string]*core.Node
	arrays  []string
	dataset *convention.Dataset
	album   *convention.Album
	around  *coordinate.Finder // of a root that is an array
}

// NewHierarchy makes no request.
func NewHierarchy(found []core.Found) *Hierarchy {
	h := &Hierarchy{nodes: map[string]*core.Node{}}
	for _, f := range found {
		switch {
		case f.Err != nil:
		case !f.Node.Entry().Array:
			h.nodes[f.Name] = f.Node
		case f.Node.Check() == nil:
			h.nodes[f.Name] = f.Node
			h.arrays = append(h.arrays, f.Name)
		}
	}
	if root := h.nodes[""]; root != nil && root.Entry().Array {
		h.around = coordinate.Around(root)
	}
	h.dataset = core.DatasetOf(h.nodes)
	h.album = h.dataset.Album()
	return h
}

// Coding returns how an array's numbers stand for values. With an error it still gives all but the packing.
func (h *Hierarchy) Coding(ctx context.Context, path string) (coding.Coding, error) {
	if h.around != nil {
		return h.around.Coding(ctx)
	}
	return h.dataset.Coding(path)
}

// IsData reports whether an array holds values, and not their places or times.
func (h *Hierarchy) IsData(path string) bool {
	if n := h.nodes[path]; h.around != nil {
		return !convention.Labels(n.Layout(), n.Name())
	}
	return h.dataset.IsData(path)
}

// Dimensions returns the names of an array's. If it has none, they are the axes of its image, or nil.
func (h *Hierarchy) Dimensions(ctx context.Context, path string) []string {
	if h.around != nil {
		return h.around.Dimensions(ctx)
	} else if n := h.nodes[path]; n != nil && n.Layout().DimensionNames != nil {
		return n.Layout().DimensionNames
	}
	return h.album.Axes(path)
}
