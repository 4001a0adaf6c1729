package transfer

import (
	"slices"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
)

// planDocuments works out the documents of an array's copy, and notes what they leave out.
func (p *Plan) planDocuments(n *node, original blueprint.Original) (*blueprint.Result, error) {
	change := p.change
	if n.name != "" {
		convention.AdjustChange(&change, n.source.Entry().Node, n.picks)
	}
	if err := p.planEdits(n); err != nil {
		return nil, err
	}
	original.Whole = p.wholeChunk(n, original)
	if original.Axes = n.names; n.image != nil {
		p.adjustLevel(n, &change, &original)
	}
	copied, err := p.planLayout(n, change, original)
	if err != nil {
		return nil, err
	}
	// Only what was asked for is held to the rules of a new array, and not what is inherited.
	if p.change.Codecs != nil || p.change.SetsCodecs() && n.source.CheckSettings() == nil {
		if err := p.env.Stage("", copied.Node).CheckSettings(); err != nil {
			return nil, err
		}
	}
	n.Node = copied.Node
	n.notes = append(n.notes, copied.Notes...)
	p.noteReadOnly(n, change)
	for _, unknown := range n.from.Skipped {
		n.notef("leaves out the %v", unknown)
	}
	for _, v := range n.from.Node.Doc.Get("storage_transformers").List() {
		if e, _ := chain.ParseEntry(v, ""); p.env.Options.Transformers[e.Name] != nil && n.from.Node.Format == 3 {
			n.notef("leaves out the storage transformer %q, and holds the chunks itself", e.Name)
		}
	}
	return copied, nil
}

// noteReadOnly mends the note on a read-only codec where the copy's codecs are not made from
// the source's own, or are only those of new levels.
func (p *Plan) noteReadOnly(n *node, change blueprint.Change) {
	switch {
	case n.member != nil && n.member.LeftOut != nil:
		n.notes = slices.DeleteFunc(n.notes, func(note string) bool { return note == blueprint.UnshuffledNote })
		n.notes = append(n.notes, blueprint.ReadOnlyNote(n.member.LeftOut, change))
	case p.inPlace != nil && n.from.ReadOnly != nil:
		if at := slices.Index(n.notes, blueprint.ReadOnlyNote(n.from.ReadOnly, change)); at >= 0 {
			n.notes[at] = "stays as it is, and each new level " + n.notes[at]
		}
	}
}

// apply describes the copy of an array under a change and its edits.
func (p *Plan) apply(n *node, change blueprint.Change, original blueprint.Original) (*blueprint.Result, error) {
	describe := func(a *blueprint.Spec, format int) {
		if n.name == "" && n.image != nil {
			// By way of v3, which spells out a fill value that marks missing values. In an image it marks none.
			convention.ConvertLevel(a, 3, n.names)
			convention.ConvertLevel(a, format, n.names)
		} else {
			p.album.ConvertArray(n.name, a, format)
		}
		for _, e := range n.edits {
			if e.describe != nil {
				e.describe(a)
			}
		}
	}
	check := func(docs *meta.Node) error { return p.env.Stage("", docs).CheckNew() }
	original.Edited = n.edits != nil || n.pyramid != nil || n.member != nil && !n.member.LinesUp()
	copied, err := change.Apply(original, describe, check)
	if err == nil && n.member != nil && copied.Reuse == blueprint.ReuseChunks { // a join hands over only whole objects
		original.Edited = true
		return change.Apply(original, describe, check)
	}
	return copied, err
}

// A time coordinate is going to grow, so from a file it gets room for this many steps in a chunk.
const roomForTimes = 512

// wholeChunk returns the one chunk of a small coordinate, which every reader loads whole, or nil for
// any other array. It is for a copy that divides data by name, or is of another file format.
// From a file, one place's series gets it too: in the chunks of maps, each value would be an object.
func (p *Plan) wholeChunk(n *node, o blueprint.Original) []int64 {
	named := slices.ContainsFunc(o.DimensionNames, func(name string) bool {
		return slices.Contains(p.change.Chunks.Names, name) || slices.Contains(p.change.Shards.Names, name)
	})
	chunk, names := o.Picks.Shape(), blueprint.Kept(o.DimensionNames, o.Picks)
	whole := named || o.Foreign
	if p.dataset.IsData(n.name) {
		whole = o.Foreign && !o.Plain && len(chunk) < len(o.Shape) && !named && !p.change.Shards.Auto
	}
	if !whole || !blueprint.IsSmall(chunk, o.Type) {
		return nil
	}
	for axis, name := range names {
		if at, ok := p.dataset.Coordinate(n.name, name); o.Foreign && ok && convention.Direction(name, p.sources[at].Entry().Node) == role.Time {
			chunk[axis] = max(chunk[axis], roomForTimes)
		}
		chunk[axis] = max(chunk[axis], 1)
	}
	if !blueprint.IsSmall(chunk, o.Type) {
		return nil
	}
	return chunk
}
