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
	region := clip(largest(p.regions), p.To.Shape)
	share := float64(p.count) / volume(cellCounts(p.regions, p.To.Shape))
	s := Summary{
		Numbering: fmt.Sprint(p.perRegion, p.count, p.occupied != nil),
		Passes:    1 + len(p.passes),
		Rereads:   1,
		Objects:   volume(cellCounts(p.grid, p.To.Shape)) * share,
		Values:    volume(p.To.Shape) * p.size * share,
		Temporary: volume(region) * p.size * float64(min(len(p.passes), 2)),
	}
	if p.Mode != Objects && p.To.Regular() {
		s.Rereads = p.source.rereads(largest(p.regions))
	}
	if s.Read = s.Values; p.From.Listed {
		s.Read = min(float64(p.From.Bytes), p.From.touched(p.From.ChunkGrid())*volume(largest(p.From.ChunkGrid()))*p.size*9/8+1<<10)
	}
	s.Read *= s.Rereads
	// Neither the boxes nor the engine can hold more than there is.
	all := max(p.need(p.To.Shape), float64(p.From.Bytes), volume(clip(largest(p.From.Grid), p.From.Shape))*p.size, s.Values)
	s.Memory = min(float64(p.Memory), min(p.room, 2*all)+min(4*p.extra, 2*all)+p.read.least()+p.write.least())
	return s
}

// Weight returns about how many bytes a task moves, in a way that all machines agree on.
func (p *Plan) Weight() int64 {
	const overhead = 64 << 10 // what storing an object costs, whatever its size
	bytes, ok := nd.Product(1<<50, append(clip(largest(p.grid), p.To.Shape), int64(p.size))...)
	if !ok {
		bytes = 1 << 50
	}
	return bytes + overhead
}
