package rechunk

import (
	"runtime"
	"slices"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

const (
	// usable is the part of a budget that is planned with. The rest is for listings and garbage.
	usable = 0.85

	// Each chunk of a shard costs this much in indexes and lists, as does each cell along
	// an axis of a selection.
	cellBytes = 128

	// An uncompressed chunk can be divided anywhere, but is best read in runs of this size.
	runBytes = 64 << 10
)

// ListingMemory returns the part of a budget that one listing may keep.
func ListingMemory(budget int64) int64 { return max(budget/40, 1<<20) }

// A side is the memory that reading or writing an array takes, beside the values.
type side struct {
	held    float64 // stored bytes, for one object or chunk
	scratch float64 // for one worker
}

func (s side) least() float64 { return s.held + s.scratch }

// budget lets the side have more than the least: extra bytes for further workers, and as
// many again for stored bytes that are on their way.
func (s side) budget(requests int, extra float64) *budget.Budget {
	workers := int(min(1+extra/max(s.scratch, 1), float64(runtime.GOMAXPROCS(0))))
	return budget.New(requests, workers, int64(2*(s.held+extra))+2)
}

// divisible reports whether part of a chunk costs only its bytes.
func divisible(c *chain.Chain) bool {
	for ; c.Divided(); c = c.Cells.Chain {
		if !c.Partial() {
			return false
		}
	}
	return c.Partial() && c.Cells == nil
}

// readingUnit returns the shape of what is fetched and decoded as one.
func readingUnit(t scan.Tiling, size float64) []int64 {
	c := t.Chain
	switch {
	case t.Parts != nil:
		unit := slices.Repeat([]int64{1}, len(t.Extent))
		for _, part := range t.Parts {
			own := unit[len(unit)-len(part.Extent):]
			copy(own, nd.Greatest(own, nd.Least(readingUnit(*part, size), part.Extent)))
		}
		return unit
	case !c.Partial():
		return t.Objects.Largest()
	case !divisible(c) && c.Divided() && c.Cells.Divided() && !c.Cells.Partial():
		return t.Objects.Largest() // of shards within shards, which are rare, more is assumed
	case !divisible(c):
		return t.Chunks.Largest()
	}
	// A run goes along the axes in the order in which they are stored.
	order := make([]int, len(t.Extent))
	for i := range order {
		order[i] = i
	}
	for ; c != nil; c = inner(c) {
		for _, step := range c.Steps[:c.Core] {
			if step.Order != nil {
				order = nd.Permute(order, step.Order)
			}
		}
	}
	unit, room := t.Chunks.Largest(), int64(runBytes/size)
	for _, axis := range slices.Backward(order) {
		unit[axis] = max(min(unit[axis], room), 1)
		room /= unit[axis]
	}
	return unit
}

func inner(c *chain.Chain) *chain.Chain {
	if c.Cells == nil {
		return nil
	}
	return c.Cells.Chain
}

// copies returns how many buffers of a chunk's size a chain works with, for elements of the given size.
func copies(c *chain.Chain, size float64) (n float64) {
	for ; c != nil; c = inner(c) {
		for _, step := range c.Steps {
			if step.Order == nil && !step.Identity && !step.Output.Exact || step.Order == nil && !step.Output.Serialized {
				n += max(1, float64(step.Output.Type.Size())/size)
			}
		}
		if c.Cells != nil && !c.Wrapped() {
			n-- // a container copies nothing
		}
	}
	return max(n, 1) * 9 / 8 // as buffers are rounded up
}

func chunksPerObject(t scan.Tiling) float64 {
	return nd.Volume(t.Objects.Largest()) / nd.Volume(t.Chunks.Largest())
}

func reading(t scan.Tiling, size float64) side {
	elements := nd.Volume(readingUnit(t, size))
	unit := elements * size
	s := side{held: unit, scratch: unit*copies(t.Chain, size) + chunksPerObject(t)*cellBytes/2}
	s.scratch += float64(t.Chain.DecodeWorkspace(int64(min(unit, 1<<56))))
	for _, part := range t.Parts { // whose chunks may reach past their ends
		own := reading(*part, size)
		s = side{max(s.held, own.held), max(s.scratch, own.scratch)}
	}
	s.scratch += elements * float64(t.StagedBytes)
	return s
}

// writing is for an array whose chunks are encoded here, or else arrive encoded.
func writing(a *core.Array, size float64, encode bool) side {
	lists := chunksPerObject(scan.Whole(a).Tiling()) * cellBytes
	if !encode {
		return side{scratch: lists}
	}
	// Chunks that lie past the end of the array are not stored.
	object, chunk := a.Grid.Largest(), a.ChunkGrid().Largest()
	c := a.FirstChain(true)
	for i := range object {
		object[i] = min(object[i], roundUp(a.Shape[i], chunk[i]))
	}
	bytes := nd.Volume(chunk) * size
	s := side{held: nd.Volume(object)*size*9/8 + lists, scratch: bytes*copies(c, size) + float64(c.Workspace(int64(min(bytes, 1<<56))))}
	if c.Cells != nil && !c.Partial() {
		s.held *= 3
	}
	return s
}
