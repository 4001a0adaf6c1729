package join

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// describe works out the parts and the documents of all members, now that the sources are in order.
func (d *Dataset) describe(ctx context.Context) error {
	first := d.sources[0]
	c, err := d.load(ctx, first)
	if err != nil {
		return err
	}
	d.Kind = c.root.Foreign()
	for _, m := range d.Members {
		if n := c.nodes[m.Name]; n == nil || hashDocuments(n.Entry().Node) != first.records[m.number].documents {
			return first.blame(scan.ErrChanged)
		} else if n.Entry().Array {
			if err := m.findParts(); err != nil {
				return err
			}
		}
	}
	for _, m := range d.Members {
		if err := m.shareClock(); err != nil {
			return err
		}
	}
	for _, m := range d.Members {
		n := c.nodes[m.Name]
		if m.Node.Array {
			err = m.describeArray(n)
		} else {
			err = m.describeGroup(ctx, n, c)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", m, err)
		}
	}
	return nil
}

// length returns how many positions a source has on the joined axis of an array.
func (m *Member) length(s *source) int64 {
	if m.Axis < 0 {
		return 1
	}
	return s.records[m.number].form.tiling.Extent[m.Axis]
}

func (m *Member) findParts() (err error) {
	sources := m.dataset.sources
	if m.Axis == Static {
		sources = sources[:1]
	}
	m.Parts = make([]Part, len(sources))
	var end int64
	for i, s := range sources {
		m.Parts[i] = Part{end, m.length(s), s, m.number}
		if m.length(s) > layout.MaxLength-end {
			return fmt.Errorf("%s would have more than 2^62 positions along %s", m, m.dataset.opts.Dimension)
		}
		end += m.length(s)
	}
	m.Coding, err = commonOf(m)
	return err
}

// commonOf returns a coding for all values of some arrays. A part that has none has no say.
func commonOf(members ...*Member) (coding.Coding, error) {
	var names []string
	var all []coding.Coding
	for _, m := range members {
		for _, p := range m.Parts {
			if p.Length > 0 {
				names, all = append(names, p.Source()), append(all, p.Coding())
			}
		}
	}
	if all == nil {
		return members[0].Parts[0].Coding(), nil
	}
	return commonCoding(members[len(members)-1].String(), names, all)
}

// shareClock gives bounds and their coordinate the same units again, if only one has had to take finer ones.
func (m *Member) shareClock() error {
	owner := m.owner
	if owner == nil || !m.isJoined() || !owner.isJoined() || m.Coding.Clock == nil || owner.Coding.Clock == nil || *m.Coding.Clock == *owner.Coding.Clock {
		return nil
	}
	common, err := commonOf(owner, m)
	m.Coding, owner.Coding = common, common
	return err
}

func (m *Member) describeGroup(ctx context.Context, n *core.Node, c *contents) (err error) {
	d, e := m.dataset, n.Entry()
	m.Node = e.Node
	if e.Doc == nil {
		m.Node = meta.Group(e.Format)
	}
	m.Node = &meta.Node{Format: e.Format, Doc: m.Node.Doc.Without("consolidated_metadata"), Attrs: m.Node.Attrs}
	m.Node = m.Node.WithAttributes(convention.DropCoordinates(e.Attributes(), func(name string) bool {
		return c.leftOut[meta.Join(m.Name, name)] || !c.hasDimension && name == d.opts.Dimension
	}))
	if err := m.describeImage(c); err != nil {
		return err
	}
	m.noteDisputed(d.sources[0], e.Node)
	m.Consolidated, err = n.Env().Tree.HasConsolidated(ctx, e)
	return err
}

func (m *Member) describeArray(n *core.Node) (err error) {
	l, from := n.Layout(), m.Parts[0].Coding()
	m.Node = l.Node
	if m.isJoined() {
		if m.Node, err = m.documents(l, from); err != nil {
			return err
		}
	}
	// Storage transformers belong to the parts.
	m.Node = &meta.Node{Format: m.Node.Format, Array: true, Doc: m.Node.Doc.Without("storage_transformers"), Attrs: m.Node.Attrs}
	if m.staged, err = n.Env().Stage("", m.Node).Readable(); err != nil {
		return err
	}
	if m.Axis >= 0 {
		m.joint = scan.Join(parts{m}, m.Axis, m.staged.Type, m.staged.Fill)
	} else {
		m.joint = scan.Stack(parts{m}, m.At, m.staged.Type, m.staged.Fill)
	}
	m.noteDisputed(m.dataset.sources[0], l.Node)
	m.noteCoding(from)
	return nil
}

func (m *Member) noteCoding(first coding.Coding) {
	to := m.Coding
	switch {
	case to.Clock != nil && slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Length > 0 && *p.Coding().Clock != *to.Clock }):
		if m.owner == nil && to.Units != first.Units {
			m.notef("is counted in %s, which suit the times of all sources", to.Units)
		}
	case !to.Packed && slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Length > 0 && p.Coding().Packed }):
		m.notef("is unpacked into %s, since the sources differ in their packing", to.Stored)
	case to.Stored != first.Stored:
		m.notef("becomes %s, since the sources differ in their types", to.Stored)
	}
}

// documents returns those of a joined array, given the first source's.
func (m *Member) documents(l *layout.Layout, from coding.Coding) (*meta.Node, error) {
	d, last := m.dataset, m.Parts[len(m.Parts)-1]
	a, _ := blueprint.Of(l)
	if d.Kind.ValuesOnly {
		a = blueprint.Spec{Format: 3, Shape: a.Shape, Type: a.Type, Chunks: blueprint.AutoChunks(a.Shape, a.Type), Registry: a.Registry}
	}
	fill := a.Fill
	convention.Recode(&a, from, m.Coding)
	convention.ForgetRange(&a)
	if m.disputesLimits() {
		convention.ForgetLimits(&a)
	}
	a.Shape = slices.Clone(a.Shape)
	if m.Axis == NewAxis {
		m.addAxis(&a, l)
	}
	axis := max(m.Axis, m.At)
	a.Shape[axis] = last.Start + last.Length
	if m.data && m.Axis != NewAxis && a.Type == l.Type && a.Fill == fill && !l.Rectilinear() && !d.Kind.ValuesOnly {
		return l.Node.With("shape", jsondoc.Of(a.Shape)).WithAttributes(a.Attributes), nil
	}
	switch {
	case d.Kind.ValuesOnly && m.Axis != NewAxis:
		a.Chunks = blueprint.AutoChunks(a.Shape, a.Type)
	case !m.data:
		lengthen(&a, axis)
	}
	if slices.Contains(a.Chunks, 0) {
		a.Chunks = nd.Greatest(a.Chunks, slices.Repeat([]int64{1}, len(a.Chunks)))
	}
	// Filters are made for one type and shape, and may round.
	compressors, err := blueprint.Entries(blueprint.CompressorsLike(l)...)
	if err != nil {
		return nil, err
	} else if d.Kind.Name != "" || l.WriteError() != nil {
		compressors = nil
	}
	m.LeftOut = l.ReadOnly
	a.Codecs = append(a.Codecs[:0:0], blueprint.Serializer(a.Type))
	a.Compress(compressors, false)
	return a.Node()
}

// addAxis gives an array its new axis, whose length is left at 0.
func (m *Member) addAxis(a *blueprint.Spec, l *layout.Layout) {
	d := m.dataset
	a.Shape, a.Chunks = slices.Insert(a.Shape, m.At, 0), slices.Insert(slices.Clone(a.Chunks), m.At, 1)
	if a.Shards != nil {
		a.Shards = slices.Insert(slices.Clone(a.Shards), m.At, 1)
	}
	a.Attributes = convention.DropCoordinates(a.Attributes, func(name string) bool { return name == d.opts.Dimension })
	a.Dimensions = slices.Insert(slices.Clone(m.Dimensions), m.At, d.opts.Dimension)
	// v2 has names for all axes or for none, and with names it takes the fill value for missing.
	if a.Format == 2 && !blueprint.NamesInAttribute(l.Node) || d.opts.Format == 2 && slices.Contains(a.Dimensions, "") {
		a.Dimensions = nil
	}
}

// coordinateBytes is how large the chunks of a coordinate grow.
const coordinateBytes = 1 << 20

// lengthen joins the chunks of a coordinate along an axis, since every reader loads all of them.
func lengthen(a *blueprint.Spec, axis int) {
	a.Chunks = slices.Clone(a.Chunks)
	own := a.Chunks[axis]
	a.Chunks[axis] = 1
	rows := coordinateBytes / max(nd.Volume(a.Chunks)*float64(max(a.Type.Size(), 8)), 1)
	if a.Chunks[axis] = max(own, min(int64(rows), a.Shape[axis])); a.Chunks[axis] != own {
		a.Shards = nil
	}
}
