package transfer

import (
	"context"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// wrapArray makes the copy of one array the finest level of a new image. An array
// that is a level already keeps the axes, the pixel sizes and the channels that it has there.
func (p *Plan) wrapArray(ctx context.Context) error {
	const name = "0"
	n := p.nodes[0]
	level, err := coordinate.Around(n.source).Level(ctx)
	if err != nil {
		return err
	}
	var m *multiscale.Image
	if level == nil {
		m, err = multiscale.OfArray(n.picks.Shape(), blueprint.Kept(n.names, n.picks))
	} else {
		m, err = n.cropLevel(*level.Image, level.Number)
	}
	if err != nil {
		return err
	}
	p.layOnLabelled(n, m)
	m.Levels[0].Path, n.Path, n.image, n.pyramid = name, meta.Join(p.path, name), m, &pyramid{image: m, owner: p.labelled}
	n.names = make([]string, len(n.picks))
	kept := m.Names()
	for axis, pick := range n.picks {
		if !pick.Dropped {
			n.names[axis], kept = kept[0], kept[1:]
		}
	}
	return nil
}

// cropLevel returns the image that has only the picked part of one of its levels.
func (n *node) cropLevel(m multiscale.Image, level int) (*multiscale.Image, error) {
	m.Levels = slices.Clone(m.Levels[level : level+1])
	m.IsLabels = m.IsLabels || liesAmongLabels(strings.TrimSuffix(n.source.Address(), "/"+m.Levels[0].Path))
	region, err := m.Region(n.picks)
	if err != nil {
		return nil, err
	}
	cropped, picks, err := region.Crop(&m)
	if err == nil {
		n.picks = picks[0]
	}
	return cropped, err
}

// added returns the nodes of the copy that the source does not have.
func (p *Plan) added() (drafts []hierarchy.Draft) {
	for _, n := range p.finest() {
		for _, l := range n.pyramid.levels {
			drafts = append(drafts, l.Draft)
		}
		if n.name == "" {
			attrs := convention.DescribeImage(n.pyramid.image, p.change.Format)
			drafts = append(drafts, hierarchy.Draft{Path: p.path, Node: meta.Group(p.change.Format).WithAttributes(attrs)})
		}
	}
	return drafts
}
