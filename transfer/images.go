package transfer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// A picture is the copy of an image's group.
type picture struct {
	*convention.ImageGroup                     // as it is in the source
	copies                 []*multiscale.Image // of its images
	region                 multiscale.Region   // of the first
	changed                bool                // the copies are not the source's images
}

// findPictures gives the nodes of images what the conventions know of them.
func (p *Plan) findPictures() {
	byName := p.byName()
	for _, g := range p.album.Groups {
		n := byName[g.Path]
		if n == nil {
			continue
		}
		n.picture = &picture{ImageGroup: g}
		for _, m := range g.Images {
			own := *m
			own.Levels = slices.DeleteFunc(slices.Clone(m.Levels), func(l multiscale.Level) bool { return p.isLeftOut(byName, meta.Join(g.Path, l.Path)) })
			n.picture.copies = append(n.picture.copies, &own)
			n.picture.changed = n.picture.changed || len(own.Levels) < len(m.Levels)
		}
	}
	for _, n := range p.nodes {
		if n.from == nil {
			n.attributes = p.album.WithoutMembers(n.name, n.attributes, func(name string) bool { return p.isLeftOut(byName, name) })
			continue
		}
		n.names = n.from.DimensionNames
		if n.image, _ = p.album.Level(n.name); n.image != nil {
			n.names = n.image.Names()
		}
	}
}

func (p *Plan) byName() map[string]*node {
	nodes := make(map[string]*node, len(p.nodes))
	for _, n := range p.nodes {
		nodes[n.name] = n
	}
	return nodes
}

// isLeftOut reports whether the source has a node that the copy lacks.
func (p *Plan) isLeftOut(byName map[string]*node, name string) bool {
	_, inSource := p.sources[name]
	return inSource && byName[name] == nil
}

// pictures returns the groups that are images, each before its label images.
func (p *Plan) pictures() []*node {
	return slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return n.picture == nil })
}

// cropImages picks the same region of all levels and label images, and of the arrays beside them that share their axes.
func (p *Plan) cropImages(terms []index.Term, conditions []coordinate.Condition) error {
	if terms == nil && conditions == nil {
		return nil
	}
	byName := p.byName()
	for _, n := range p.pictures() {
		g := n.picture
		if g.Err != nil {
			return n.blame(fmt.Errorf("no region of the image can be found, since %w", g.Err))
		}
		var err error
		if g.Owner != nil {
			g.region = byName[g.Owner.Path].picture.region
		} else if g.region, err = p.regionOf(g.Images[0], p.selectableAxes(n), terms, conditions); err != nil {
			return n.blame(err)
		}
		if err := n.crop(byName); err != nil {
			return n.blame(err)
		}
	}
	for _, n := range p.arrays() {
		if n.picks == nil && n.name != "" {
			if err := n.cropBeside(byName, terms, conditions); err != nil {
				return n.blame(err)
			}
		}
	}
	return nil
}

// selectableAxes returns the names by which a selection cuts a group's image. If the root is an image, the names
// of its axes count its own pixels. They say nothing of an image in it with others, such as a slide's thumbnail.
func (p *Plan) selectableAxes(n *node) []string {
	m, root := n.picture.Images[0], p.nodes[0].picture
	if root == nil || slices.Equal(m.Names(), root.Images[0].Names()) && slices.Equal(m.Levels[0].Shape, root.Images[0].Levels[0].Shape) {
		return m.Names()
	}
	n.notef("is not cut with the image that holds it, since it has other lengths")
	return slices.DeleteFunc(m.Names(), func(name string) bool { return slices.Contains(root.Images[0].Names(), name) })
}

// regionOf applies the terms and conditions that name one of some axes of an image.
func (p *Plan) regionOf(m *multiscale.Image, axes []string, terms []index.Term, conditions []coordinate.Condition) (multiscale.Region, error) {
	if finest := m.Levels[0]; finest.Shape == nil {
		return multiscale.Region{}, fmt.Errorf("the image's finest level, %s, is no array with the axes %q", finest.Path, m.Names())
	}
	terms = slices.DeleteFunc(slices.Clone(terms), func(t index.Term) bool { return !slices.Contains(axes, t.Name) })
	var choices []coordinate.Choice
	for _, cond := range conditions {
		if !slices.Contains(axes, cond.Name) {
			continue
		}
		choice, err := coordinate.ChooseInImage(m, cond)
		if err == nil {
			choices, err = coordinate.AddChoice(choices, choice, terms)
		}
		if err != nil {
			return multiscale.Region{}, err
		}
		for _, note := range choice.Notes { // the fields of a plate all give the same
			if root := p.nodes[0]; !slices.Contains(root.notes, note) {
				root.notes = append(root.notes, note)
			}
		}
	}
	for _, choice := range choices {
		terms = append(terms, choice.Term)
	}
	picks, err := index.Resolve(terms, m.Levels[0].Shape, m.Names())
	if err != nil {
		return multiscale.Region{}, err
	}
	return m.Region(picks)
}

// crop applies its region to an image's group and to its levels.
func (n *node) crop(byName map[string]*node) (err error) {
	g := n.picture
	for i, m := range g.Images {
		cropped, picks, err := g.region.Crop(m)
		if err != nil {
			return err
		}
		if m.Placed && (len(cropped.Axes) < len(m.Axes) || !cropped.Levels[0].SamePlace(m.Levels[0].Transform)) {
			return errors.New("the image is placed in named coordinate systems, as by SpatialData, which would not hold for the region: copy it from one level, with Options.Levels")
		}
		if i == 0 && picks[0] != nil {
			n.attributes = convention.CropProgress(convention.CropDisplay(n.attributes, m, picks[0]), m, cropped, picks[0])
		}
		for k, l := range m.Levels {
			if array := byName[meta.Join(n.name, l.Path)]; array != nil && picks[k] == nil {
				return fmt.Errorf("its level %s is no array with the axes %q", l.Path, m.Names())
			} else if array != nil && array.picks == nil {
				array.picks, array.image = picks[k], cropped
			}
		}
		cropped.Levels = slices.DeleteFunc(cropped.Levels, func(l multiscale.Level) bool { return g.copies[i].LevelAt(l.Path) < 0 })
		g.copies[i], g.changed = cropped, true
	}
	return nil
}

// cropBeside gives an array that lies in an image, such as a coordinate that xarray has put beside a
// level, the picks of the first level that is as long along each axis which they share.
func (n *node) cropBeside(byName map[string]*node, terms []index.Term, conditions []coordinate.Condition) error {
	group := n
	for group.picture == nil && group.name != "" {
		above, _ := meta.Split(group.name)
		group = byName[above]
	}
	if group.picture == nil {
		return nil
	}
	m := group.picture.Images[0]
	_, picks, err := group.picture.region.Crop(m)
	for axis, name := range n.names {
		own := slices.Index(m.Names(), name)
		if err != nil || own < 0 || !slices.ContainsFunc(terms, func(t index.Term) bool { return t.Name == name }) &&
			!slices.ContainsFunc(conditions, func(c coordinate.Condition) bool { return c.Name == name }) {
			continue
		}
		level := slices.IndexFunc(m.Levels, func(l multiscale.Level) bool { return l.Shape != nil && l.Shape[own] == n.from.Shape[axis] })
		if level < 0 {
			return fmt.Errorf("it has %d positions along %s, which no level of its image has", n.from.Shape[axis], name)
		}
		if n.picks == nil {
			n.picks = index.Box(nil, n.from.Shape)
		}
		n.picks[axis] = picks[level][own]
		n.picks[axis].Axis = axis
	}
	return err
}

// convertImages makes what a group's attributes say of images true for the copy.
func (p *Plan) convertImages(n *node) (err error) {
	changed := n.picture != nil && n.picture.changed
	attrs, notes, err := p.album.Convert(n.name, n.attributes, p.change.Format, changed)
	if n.attributes, n.notes = attrs, append(n.notes, notes...); changed && err == nil {
		n.attributes = convention.RewriteImages(attrs, n.picture.copies)
	}
	return err
}

// adjustLevel makes the changes to the copy of a level that need no asking.
func (p *Plan) adjustLevel(n *node, change *blueprint.Change, original *blueprint.Original) {
	original.Whole = nil
	if original.Foreign || change.Chunks.Auto { // a file's own chunks may be strips of a few rows
		original.Plain, original.Chunks, change.Chunks.Auto = false, n.image.Chunks(n.picks.Shape(), n.from.Type.Size()), false
	}
	if change.Format == 2 && n.from.Sharded() && change.Shards.Lengths == nil && !change.Shards.Auto && !change.Shards.None {
		change.Shards.None = true
		n.notef("gets no shards, since OME-Zarr 0.4 has none")
	}
}
