package join

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
)

// An imageRecord is what is kept of an image of a source.
type imageRecord struct {
	// start and length are those along the dimension, in pixels of the finest level.
	start  float64
	length int64
	// moved says that it lies elsewhere than the reference along another axis.
	moved bool
	// attributes are kept only if its channels are joined.
	attributes jsondoc.Object
}

// PlaceTolerance is the part of a pixel by which two places may differ and still be one.
const PlaceTolerance = 0.01

// findImages reads the images of a source. It takes out of wanted the levels that are coarser along
// the dimension, since a pixel of those may reach across two sources.
func (d *Dataset) findImages(c *contents, wanted map[string]bool) error {
	c.album, c.images = c.roles.Album(), map[string]*multiscale.Image{}
	for _, g := range c.album.Groups {
		group, m := g.Path, c.album.Image(g.Path)
		if m == nil {
			continue
		}
		axis := slices.Index(m.Names(), d.opts.Dimension)
		kept := *m
		kept.Levels = nil
		for i, l := range m.Levels {
			at := meta.Join(group, l.Path)
			if wanted[at] = wanted[at] && (axis < 0 || !m.Reduces(i, axis)); wanted[at] && l.Shape != nil {
				kept.Levels = append(kept.Levels, l)
			}
		}
		if kept.Levels != nil {
			c.images[group] = &kept
		}
	}
	return c.album.Err()
}

// extent returns how many pixels an image has along a dimension, which is 1 if it lacks that, and their size.
func extent(m *multiscale.Image, dimension string) (length int64, size float64) {
	axis := slices.Index(m.Names(), dimension)
	if axis < 0 {
		return 1, 1
	}
	return m.Levels[0].Shape[axis], m.Physical(0).Scale[axis]
}

// owner returns the image that has the label image at a path, or nil.
func (c *contents) owner(group string) *multiscale.Image {
	if above, ok := c.album.Holder(group); ok && c.images[group].IsLabels {
		return c.images[above]
	}
	return nil
}

// placeLevels says along which axis the levels of a group are joined, if that is an image.
func (d *Dataset) placeLevels(c *contents, group string) (err error) {
	m := c.images[group]
	if m == nil {
		return nil
	}
	axis, at := slices.Index(m.Names(), d.opts.Dimension), 0
	if owner := c.owner(group); owner != nil {
		// Labels with one position, or without the axis, hold for all of the image's.
		own, _ := extent(m, d.opts.Dimension)
		if length, _ := extent(owner, d.opts.Dimension); own == 1 && length > 1 {
			axis = Static
		}
	}
	if axis == -1 && c.hasDimension {
		axis = Static
	} else if axis == -1 {
		if _, at, err = m.WithAxis(d.opts.Dimension, multiscale.Step{}); err != nil {
			return err
		}
		axis = NewAxis
	}
	for _, l := range m.Levels {
		level := d.byName[meta.Join(group, l.Path)]
		level.Axis, level.At, level.data = axis, at, true
	}
	return nil
}

// finest returns the first level of the image that a member is in a source.
func (m *Member) finest(image *multiscale.Image) *Member {
	return m.dataset.byName[meta.Join(m.Name, image.Levels[0].Path)]
}

// compareImages fails unless the images of a source are like those of the reference.
func (e *examination) compareImages(c *contents) error {
	for _, m := range e.Members {
		own, want := c.images[m.Name], e.reference.images[m.Name]
		if (own == nil) != (want == nil) {
			return fmt.Errorf("%s is an image in only one of them", cmp.Or(m.Name, "the root"))
		} else if own == nil {
			continue
		}
		err := own.CheckLike(want, e.opts.Dimension)
		if paths, others := levelPaths(own), levelPaths(want); err == nil && !slices.Equal(paths, others) {
			err = fmt.Errorf("it has the levels %q, and not %q; Options.Variables can name those that all have, and Options.Levels makes them anew", paths, others)
		}
		if err != nil {
			return fault.At(m.Name, err)
		}
	}
	return nil
}

func levelPaths(m *multiscale.Image) (paths []string) {
	for _, l := range m.Levels {
		paths = append(paths, l.Path)
	}
	return paths
}

// recordImage fails for an unfinished image, and for a label image that would be out of step with its image.
func (e *examination) recordImage(m *Member, c *contents) (*imageRecord, error) {
	image, dimension := c.images[m.Name], e.opts.Dimension
	if image == nil || m.finest(image).Axis == Static {
		return nil, nil
	}
	if err := convention.CheckFrames(c.nodes[m.Name].Entry().Attributes(), c.album.Image(m.Name)); err != nil {
		return nil, err
	}
	length, size := extent(image, dimension)
	if owner := c.owner(m.Name); owner != nil {
		want, wantSize := extent(owner, dimension)
		if length != want && math.Abs(float64(length)*size/wantSize-float64(want)) > PlaceTolerance {
			return nil, fmt.Errorf("%s does not end where its image does along %s, so what follows would be out of step: leave it out with Options.Variables", m, dimension)
		}
	}
	r := &imageRecord{length: length}
	own, reference := image.Physical(0), e.reference.images[m.Name].Physical(0)
	for axis, a := range image.Axes {
		if a.Name == dimension {
			r.start = own.Translation[axis] / own.Scale[axis]
		} else if math.Abs(own.Translation[axis]-reference.Translation[axis]) > PlaceTolerance*math.Abs(own.Scale[axis]) {
			r.moved = true
		}
	}
	if image.HasChannelsAlong(dimension) {
		r.start, r.attributes = 0, c.nodes[m.Name].Entry().Attributes()
	}
	return r, nil
}

// orderImages puts the sources in the order in which their first images lie along the dimension, unless all lie at one place.
func (d *Dataset) orderImages() error {
	i := slices.IndexFunc(d.sources[0].records, func(r record) bool { return r.image != nil })
	if i < 0 {
		return nil
	}
	of := func(s *source) *imageRecord { return s.records[i].image }
	if !slices.ContainsFunc(d.sources, func(s *source) bool { return math.Abs(of(s).start-of(d.sources[0]).start) > PlaceTolerance }) {
		return nil
	}
	slices.SortStableFunc(d.sources, func(a, b *source) int { return cmp.Compare(of(a).start, of(b).start) })
	noted := false
	for n, s := range d.sources[1:] {
		before := d.sources[n]
		switch gap := of(s).start - of(before).start - float64(of(before).length); {
		case gap < -PlaceTolerance:
			return fmt.Errorf("%s and %s overlap: by their translations, the second starts %.4g positions before the first ends along %s", before.Name, s.Name, -gap, d.opts.Dimension)
		case gap > PlaceTolerance && !noted:
			d.Members[i].notef("closes the gaps along %s, such as that of %.4g positions between %s and %s", d.opts.Dimension, gap, before.Name, s.Name)
			noted = true
		}
	}
	return nil
}

// describeImage gives a group that is an image in the first source the axes, levels and channels of the whole.
func (m *Member) describeImage(c *contents) (err error) {
	d, attrs := m.dataset, m.Node.Attributes()
	if m.Image = c.images[m.Name]; m.Image == nil {
		return nil
	}
	finest := m.finest(m.Image)
	stored := c.album.Image(m.Name)
	if axis := finest.Axis; axis >= 0 && stored.Reduces(len(stored.Levels)-1, axis) {
		m.notef("keeps %d of its %d levels, since the others are coarser along %s; Options.Levels builds them anew", len(m.Image.Levels), len(stored.Levels), d.opts.Dimension)
	}
	if finest.Axis == NewAxis {
		step := multiscale.Step{Scale: 1}
		if _, disputed := m.disputed[convention.SpacingKey]; !disputed {
			step, attrs = convention.TakeSpacing(attrs, d.opts.Dimension)
		}
		m.Image, _, err = m.Image.WithAxis(d.opts.Dimension, step)
	}
	if err == nil && (finest.Axis == NewAxis || len(m.Image.Levels) < len(stored.Levels)) {
		attrs, err = convention.ReshapedImage(attrs, m.Image)
	}
	if err != nil {
		return err
	}
	if finest.Axis != Static {
		attrs = m.joinImages(attrs, finest)
	}
	m.Node = m.Node.WithAttributes(attrs)
	return nil
}

// joinImages adds to an image's attributes what the other sources have to say.
func (m *Member) joinImages(attrs jsondoc.Object, finest *Member) jsondoc.Object {
	d, attrs := m.dataset, convention.WithoutProgress(attrs)
	if slices.ContainsFunc(d.sources, func(s *source) bool { return s.records[m.number].image.moved }) {
		m.notef("has the translation of %s, from which others differ along other axes than %s", d.sources[0].Name, d.opts.Dimension)
	}
	if !m.Image.HasChannelsAlong(d.opts.Dimension) {
		return attrs
	}
	parts, counts := make([]jsondoc.Object, len(d.sources)), make([]int64, len(d.sources))
	for i, s := range d.sources {
		parts[i], counts[i] = s.records[m.number].image.attributes, s.records[m.number].image.length
	}
	return convention.JoinChannels(attrs, parts, counts, multiscale.FullWindow(finest.Coding.Stored))
}
