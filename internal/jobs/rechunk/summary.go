package rechunk

import (
	"fmt"

	"github.com/zarr/zarr/internal/nd"
)

// A Summary is what a plan costs. Its sizes are in bytes.
type Summary struct {
	Numbering string // differs between plans whose tasks do
	Passes    int
	Rereads   float64 // how often a chunk of the source is read, on average
	Objects   float64 // that are written, at most
	Values    float64 // that are moved, uncompressed
	Read      float64 // as stored if the source was listed, and otherwise uncompressed
	Memory    float64
	Temporary float64
}

// Summary returns what the plan costs.
func (p *Plan) Summary() Summary {
	if p.count == 0 {
		return Summary{Passes: 1, Rereads: 1}
	}
	region := nd.Least(p.regions.Largest(), p.To.Shape)
	share := float64(p.count) / nd.Volume(nd.Whole(p.To.Shape).Cells(p.regions).Shape)
	s := Summary{
		Numbering: fmt.Sprintf("%d %d %t", p.perRegion, p.count, p.occupied != nil),
		Passes:    1 + len(p.passes),
		Rereads:   1,
		Objects:   nd.Volume(nd.Whole(p.To.Shape).Cells(p.grid).Shape) * share,
		Values:    nd.Volume(p.To.Shape) * p.size * share,
		Temporary: nd.Volume(region) * p.size * float64(min(len(p.passes), 2)),
	}
	if p.depth > 0 {
		s.Numbering += fmt.Sprint(" ", p.depth)
		s.Objects = p.objects() * share
	}
	if p.Mode != Objects && p.To.Regular() {
		s.Rereads = p.source.rereads(p.regions.Largest())
	}
	s.Read = s.Values
	if p.Survey.Listed {
		s.Read = min(float64(p.Survey.Bytes), p.tiling.Picks.Overlay(p.tiling.Chunks).Count()*nd.Volume(p.tiling.Chunks.Largest())*p.size*9/8+1<<10)
	}
	s.Read *= s.Rereads
	s.Memory = p.memory(s.Values, 1)
	return s
}

// MemoryOf returns the bytes that some of the tasks hold at once.
func (p *Plan) MemoryOf(tasks Span) int64 {
	return int64(p.memory(p.Summary().Values, min(float64(tasks.To-tasks.From+p.regionTasks())/float64(max(p.Tasks(), 1)), 1)))
}

// memory is for a share of a job that moves the given bytes.
func (p *Plan) memory(values, share float64) float64 {
	if p.count == 0 {
		return 0
	}
	// Neither the boxes nor the engine can hold more than there is.
	all := max(p.need(p.To.Shape), float64(p.Survey.Bytes), values) * share
	all = max(all, nd.Volume(nd.Least(p.tiling.Objects.Largest(), p.tiling.Extent))*p.size)
	return min(float64(p.Memory), min(p.room, 2*all)+min(4*p.extra, 2*all)+p.read.least()+p.write.least())
}

// Weight returns about how many bytes a task moves, in a way that all machines agree on.
func (p *Plan) Weight() int64 {
	const overhead = 64 << 10 // what storing an object costs, whatever its size
	bytes, ok := nd.Product(1<<50, append(nd.Least(p.grid.Largest(), p.To.Shape), int64(p.size))...)
	if !ok {
		bytes = 1 << 50
	}
	return bytes + overhead
}
