package scan

import (
	"context"
	"slices"

	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// Detached returns the tiling without its array, which can then be forgotten.
func (t Tiling) Detached() *Tiling {
	t.source = nil
	return &t
}

// layOut returns the tiling of all that is joined. Along the axis it has the cells of each
// part, and on the others the largest of any.
func (j *Joint) layOut() Tiling {
	first := j.parts.Tiling(0)
	t := Tiling{Extent: j.withAxis(first.Picks.Shape(), 1), Chain: first.Chain, ElementBytes: element.Expected(j.typ)}
	t.Extent[j.axis] = j.starts[j.parts.Len()]
	seen := map[*Tiling]bool{}
	for i := range j.parts.Len() {
		part := j.parts.Tiling(i)
		if seen[part] {
			continue
		}
		seen[part] = true
		t.Parts = append(t.Parts, part)
		t.ElementBytes, t.Requests = max(t.ElementBytes, part.ElementBytes), max(t.Requests, part.Requests)
		if t.Chain.Leaf().Partial() { // the chain that allows the least stands for all
			t.Chain = part.Chain
		}
	}
	t.StagedBytes = 2 * t.ElementBytes
	t.Objects = j.grid(t.Parts, func(part *Tiling) nd.Grid { return part.Objects })
	t.Chunks = j.grid(t.Parts, func(part *Tiling) nd.Grid {
		if !part.Chain.Partial() {
			return part.Objects // which are decoded whole
		}
		return part.Chunks
	})
	return t
}

// withAxis turns lengths or coordinates of a part into those of the whole, given that on a new axis.
func (j *Joint) withAxis(own []int64, added int64) []int64 {
	if j.newAxis {
		return slices.Insert(slices.Clone(own), j.axis, added)
	}
	return own
}

func (j *Joint) grid(distinct []*Tiling, of func(*Tiling) nd.Grid) nd.Grid {
	cell := distinct[0].Cell(of(distinct[0]))
	for _, part := range distinct[1:] {
		cell = nd.Greatest(cell, part.Cell(of(part)))
	}
	grid := nd.Regular(j.withAxis(cell, 1))
	if j.newAxis || j.starts[j.parts.Len()] == 0 {
		return grid
	}
	var along nd.Axis
	add := func(length, count int64) {
		if last := len(along) - 1; last >= 0 && along[last].Length == length {
			along[last].Count += count
		} else if length > 0 && count > 0 {
			along, _ = along.Append(length, count) // they add up to the length of the whole
		}
	}
	for i := range j.parts.Len() {
		part := j.parts.Tiling(i)
		length, unit := j.starts[i+1]-j.starts[i], part.Cell(of(part))[j.axis]
		add(unit, length/unit)
		add(length%unit, 1)
	}
	grid[j.axis] = along
	return grid
}

// A Summary is what is kept of the survey of a whole part.
type Summary struct {
	Fingerprint, Versions uint64 // as in a Survey
	Versioned             bool

	listed, linked          bool
	objects, bytes, biggest int64
	sparse                  *nd.Set // the stored objects, if they are known and some are absent
}

// Summary returns what the survey of a joined view needs of that of a whole part.
func (s *Survey) Summary() Summary {
	summary := Summary{s.Fingerprint, s.Versions, s.Versioned, s.Listed, s.Linked, s.Objects, s.Bytes, s.biggest.Size, nil}
	if s.Sparse() {
		summary.sparse = s.stored
	}
	return summary
}

// Dense returns the summary for a part whose absent objects do not read as the fill value of the whole.
func (s Summary) Dense() Summary {
	s.sparse = nil
	return s
}

// Survey returns that of a view from [Joint.View], in the given memory, from the summaries of parts
// that are whole arrays. Its hashes are left to whoever knows the parts. retake surveys one of them again.
func (j *Joint) Survey(picks index.Picks, memory int64, parts []Summary, retake func(ctx context.Context, i int) (*Survey, error)) *Survey {
	t := j.tiling
	t.Picks = picks
	s := &Survey{Listed: true, Versioned: true, tiling: t, memory: memory, stored: nd.NewSet(nd.Whole(t.Extent).Cells(t.Objects).Shape, memory)}
	biggest := 0
	for i, part := range parts {
		s.Listed, s.Versioned, s.Linked = s.Listed && part.listed, s.Versioned && part.Versioned, s.Linked || part.linked
		s.Objects, s.Bytes = s.Objects+part.objects, s.Bytes+part.bytes
		if part.biggest > parts[biggest].biggest {
			biggest = i
		}
	}
	s.sample = func(ctx context.Context) (*Survey, error) { return retake(ctx, biggest) }
	s.full = s.Listed && !slices.ContainsFunc(parts, func(part Summary) bool { return part.sparse != nil })
	if s.full || !s.Listed {
		return s
	}
	// A large part that is dense, as its fill value may make it, would take long to go through.
	overlay, cells := picks.Overlay(t.Objects), float64(64*s.Objects+1<<20)
	add := func(i int, b nd.Box) {
		b = nd.Box{Origin: j.withAxis(b.Origin, 0), Shape: j.withAxis(b.Shape, 1)}
		b.Origin[j.axis] += j.starts[i]
		cells -= nd.Volume(b.Cells(t.Objects).Shape)
		s.overflow = s.overflow || cells < 0
		for coords := range b.Cells(t.Objects).Positions() {
			if _, picked := overlay.Box(coords); s.overflow || picked && !s.stored.Add(coords) {
				s.overflow = true
				return
			}
		}
	}
	for i, part := range parts {
		own := j.parts.Tiling(i)
		if part.sparse == nil {
			add(i, own.Box())
			continue
		}
		for coords := range part.sparse.From(0) {
			add(i, own.Objects.Cell(coords).Intersect(own.Box()))
		}
	}
	return s
}
