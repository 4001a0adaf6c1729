package migrate

import (
	"fmt"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// albumOf finds the images among the nodes, of which the first is the root.
func (p *Plan) albumOf(entries []*hierarchy.Entry) *convention.Album {
	groups, arrays := map[string]*meta.Node{}, map[string]*layout.Layout{}
	for _, e := range entries {
		if at := meta.Relative(entries[0].Path, e.Path); e.Array {
			arrays[at] = p.env.Bind(e.Path, e.Node)
		} else {
			groups[at] = e.Node
		}
	}
	return convention.NewDataset(groups, arrays).Album()
}

// groupAttributes returns those that a group has in v3. A migration loses none.
func (p *Plan) groupAttributes(e *hierarchy.Entry) (jsondoc.Object, error) {
	attrs, notes, err := p.album.Convert(meta.Relative(p.root, e.Path), e.Attributes(), 3, false)
	if notes != nil {
		return nil, fmt.Errorf("in v3 it %s: rename those first", notes[0])
	}
	return attrs, err
}

// mend returns the v3 documents that a node has, or others if a program has migrated it without regard to its image.
func (p *Plan) mend(e *hierarchy.Entry) (*meta.Node, error) {
	if m, _ := p.album.Level(meta.Relative(p.root, e.Path)); m != nil && e.Doc.Get("dimension_names").IsNull() {
		return blueprint.WithDimensions(e.Node, m.Names()), nil
	} else if e.Array {
		return e.Node, nil
	}
	attrs, err := p.groupAttributes(e)
	if err != nil || jsondoc.Equal(attrs.Value(), e.Attributes().Value()) {
		return e.Node, err
	}
	return e.WithAttributes(attrs), nil
}
