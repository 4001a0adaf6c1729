// Package rechunk stores the values of a view in an array, in bounded memory.
//
// A task is one object of the copy, or of a [Pyramid]. Tasks are done in tiles: boxes that fit in memory, and
// are large enough not to read the source's chunks many times. Where no tile can be, they
// are grouped in regions, which go through a temporary store: the first pass reads
// blocks that suit the source and stores the piece that each has of each tile, and the last
// puts the tiles together. Nothing in a plan depends on the machine that makes it.
package rechunk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A Mode says what is moved.
type Mode int

// The modes. Journals hold their numbers.
const (
	Values  Mode = iota
	Chunks       // encoded chunks, between arrays that have the same
	Objects      // whole objects, likewise
	Compare      // nothing: the values are compared
)

// A Job is the copy of one array.
type Job struct {
	From   scan.View
	Survey *scan.Survey // of From
	To     *core.Array
	// Mode can be Chunks only if From is a *scan.Selection, and Objects if it is a scan.Locator.
	Mode Mode

	// Everything has the parts copied in which the source stores nothing.
	Everything bool
	Memory     int64

	// Pyramid may be nil. With one, Mode is Values or Compare.
	Pyramid *Pyramid
}

// A Plan is how a Job is done.
type Plan struct {
	Job
	tiling scan.Tiling  // of From
	copied *scan.Survey // what a comparison has found in To

	size        float64 // of an element in memory
	read, write side
	room, extra float64 // for tiles, and for each of the four limits of the two sides
	source      lattice
	checked     []int64 // the boxes in which linked chunks are decoded before they are moved, or nil

	depth     int     // the number of the pyramid's levels that are made
	grid      nd.Grid // of the tasks
	tile      []int64
	tiles     nd.Grid
	regions   nd.Grid
	perRegion []int64   // tasks along each axis
	passes    []nd.Grid // the boxes of the passes before the last
	boxBytes  float64   // the most that a box of any pass needs

	occupied *nd.Set // the regions that have work, or nil for all
	count    int64
}

// A MemoryError says that a budget is too small.
type MemoryError struct{ Least int64 }

func (e *MemoryError) Error() string {
	least := fmt.Sprintf("%dKiB", e.Least>>10)
	if e.Least >= 1<<20 {
		least = fmt.Sprintf("%dMiB", e.Least>>20)
	}
	return "the memory is too little for these chunks and shards: the least that works is an Options.Memory of " + least
}

const (
	// A pass through the temporary store costs about as much as decoding three times.
	maxRereads = 3

	// A tile grows to this size to share the index and the requests of a source's shard.
	sharedBytes = 32 << 20

	// A piece of this size is worth an object in the temporary store.
	pieceBytes = 128 << 10
	// Small chunks that are only checked are decoded this many bytes at a time.
	checkedBytes = 1 << 20
)

// NewPlan plans a job.
func NewPlan(ctx context.Context, job Job) (*Plan, error) {
	if job.Pyramid != nil {
		return planPyramid(ctx, job)
	}
	return newPlan(ctx, job, 0)
}

func newPlan(ctx context.Context, job Job, depth int) (_ *Plan, err error) {
	p := &Plan{Job: job, depth: depth, tiling: job.From.Tiling(), grid: job.To.Grid, size: float64(cmp.Or(job.To.Type.Size(), element.StringHeader))}
	if slices.Contains(p.To.Shape, 0) {
		return p, nil
	}
	if p.Mode != Objects && p.To.Type.Size() == 0 {
		if p.size, err = p.Survey.StringBytes(ctx); err != nil {
			return nil, err
		}
	}
	if depth > 0 {
		p.grid = nd.Regular(p.footprint())
	} else if p.Mode == Compare {
		p.grid = p.To.ChunkGrid()
		if p.copied, err = scan.TakeSurvey(ctx, scan.Whole(p.To), ListingMemory(p.Memory)); err != nil {
			return nil, err
		}
	}
	p.source = newLattice(p.tiling.Picks, readingUnit(p.tiling, p.size))
	if p.tiling.Parts != nil {
		p.source.follow(p.tiling.Picks, p.tiling.Chunks)
	}
	if err := p.allot(); err != nil {
		return nil, err
	}
	p.divide()
	return p, p.number()
}

// Into returns the plan for the same arrays in another place.
func (p *Plan) Into(to *core.Array, pyramid *Pyramid) *Plan {
	moved := *p
	moved.To, moved.Pyramid = to, pyramid
	return &moved
}

// need returns the memory that a box of the given shape takes.
func (p *Plan) need(shape []int64) float64 {
	var checking float64
	if p.checked != nil {
		checking = nd.Volume(p.checked) * p.size
	}
	if p.Mode == Objects {
		return checking
	}
	elements, tasks, cells := 1.0, 1.0, 0.0
	for i, length := range shape {
		length = min(length, p.To.Shape[i])
		if p.Mode == Chunks {
			length = roundUp(length, p.source.cell[i])
		}
		elements *= float64(length)
		tasks *= float64(length) / float64(min(p.grid[i][0].Length, p.To.Shape[i]))
		cells += float64(length / p.source.cell[i])
	}
	switch p.Mode {
	case Chunks:
		elements = elements*9/8 + elements/nd.Volume(p.source.cell)*cellBytes/p.size
	case Compare:
		elements *= 2
	}
	elements += p.coarseRoom(nd.Least(shape, p.To.Shape))
	return elements*p.size + (tasks+cells)*cellBytes + checking
}

// allot shares the memory out.
func (p *Plan) allot() error {
	if p.Survey.Linked && (p.Mode == Objects || p.Mode == Chunks) {
		p.checked = widen(p.source.cell, nd.Least(p.grid.Largest(), p.To.Shape), func(shape []int64) bool { return nd.Volume(shape)*p.size <= checkedBytes })
	}
	switch p.Mode {
	case Values:
		p.read, p.write = reading(p.tiling, p.size), writing(p.To, p.size, true)
	case Chunks:
		p.source = newLattice(p.tiling.Picks, p.tiling.Chunks.Largest())
		p.read = side{held: nd.Volume(p.source.cell) * p.size, scratch: chunksPerObject(p.tiling) * cellBytes / 2}
		p.write = writing(p.To, p.size, false)
	case Compare:
		p.read, p.write = reading(p.tiling, p.size), reading(scan.Whole(p.To).Tiling(), p.size)
	}
	if p.checked != nil {
		p.read = reading(p.tiling, p.size)
	}
	boxes := max(p.need(p.grid.Largest()), p.need(p.source.cell))
	least := boxes + p.read.least() + p.write.least()
	step := float64(1 << 10)
	if least/usable > 1<<20 {
		step = 1 << 20
	}
	if budget := min(math.Ceil(least/usable/step)*step, 1<<62); float64(p.Memory) < budget {
		return &MemoryError{int64(budget)}
	}
	spare := float64(p.Memory)*usable - least
	p.extra = spare / 12
	p.room = boxes + spare - 4*p.extra
	if p.tiling.StagedBytes > 0 {
		p.room -= p.extra
	}
	return nil
}

func (p *Plan) within(bytes float64) func([]int64) bool {
	return func(shape []int64) bool { return p.need(shape) <= bytes }
}

// divide chooses the tiles, the regions and the passes.
func (p *Plan) divide() {
	task := p.grid.Largest()
	p.tile, p.tiles, p.regions, p.perRegion = task, p.grid, p.grid, slices.Repeat([]int64{1}, len(task))
	p.boxBytes = p.need(task)
	if p.Mode == Objects || slices.ContainsFunc(p.grid, func(a nd.Axis) bool { return !a.IsRegular() }) {
		return
	}
	// Small tiles let one be read while another is written.
	small := p.source.grow(task, 1.1, p.within(p.room/4))
	large := p.source.grow(task, 1.1, p.within(p.room))
	p.tile = small
	region := p.source.grow(small, 1.3, func([]int64) bool { return true })
	switch rereads := p.source.rereads(large); {
	case rereads > maxRereads:
		// A box and its pieces are in memory together.
		block := widen(p.source.cell, nd.Least(small, p.To.Shape), p.within(p.room/4))
		p.passes, p.boxBytes = []nd.Grid{p.source.grid(block)}, p.need(block)
		for _, shape := range between(nd.Least(block, p.To.Shape), nd.Least(small, p.To.Shape), max(32, p.room/4/pieceBytes)) {
			p.passes, p.boxBytes = append(p.passes, nd.Regular(shape)), max(p.boxBytes, p.need(shape))
		}
	case p.source.rereads(small) > 1.25*rereads:
		p.tile = large
	}
	if p.passes == nil {
		shared := p.within(min(p.room/4, sharedBytes))
		if p.tiling.Chain.Divided() {
			p.tile = widen(p.tile, nd.Least(newLattice(p.tiling.Picks, p.tiling.Objects.Largest()).cell, p.To.Shape), shared)
		}
		if p.Mode == Compare {
			p.tile = widen(p.tile, nd.Least(p.To.Grid.Largest(), p.To.Shape), shared)
		}
		region = p.tile
	}
	p.tiles, p.regions, p.boxBytes = nd.Regular(p.tile), nd.Regular(region), max(p.boxBytes, p.need(p.tile))
	for i := range region {
		p.perRegion[i] = region[i] / task[i]
	}
}

// surveys returns those outside whose objects there is nothing to do, or nil.
func (p *Plan) surveys() []*scan.Survey {
	all := []*scan.Survey{p.Survey}
	if p.copied != nil {
		all = append(all, p.copied)
	}
	if p.Everything || slices.ContainsFunc(all, func(s *scan.Survey) bool { return !s.Sparse() }) {
		return nil
	}
	return all
}

// number finds the regions that have work.
func (p *Plan) number() error {
	counts := nd.Whole(p.To.Shape).Cells(p.regions).Shape
	if !nd.Fits(slices.Concat(counts, p.perRegion), 1<<62) {
		return errors.New("the copy would have more than 2^62 chunks or shards: take larger ones, or a selection")
	}
	p.count, _ = nd.Product(1<<62, counts...)
	p.occupied = p.occupy(counts)
	if p.occupied != nil {
		p.count = p.occupied.Len()
	} else if s := p.Survey; s.Listed && !p.Everything && p.Mode != Compare && p.count > 1e8 && p.count/1e4 > s.Objects {
		// Without the listing, the whole grid would have to be walked.
		return fmt.Errorf("the places of its %d scattered objects do not fit in the memory: raise Options.Memory", s.Objects)
	}
	return nil
}

// occupy returns the regions that hold stored objects, or nil if that is not known or not all the work.
func (p *Plan) occupy(counts []int64) *nd.Set {
	if p.surveys() == nil {
		return nil
	}
	occupied := nd.NewSet(counts, ListingMemory(p.Memory))
	for _, s := range p.surveys() {
		for b := range s.Boxes() {
			for coords := range b.Cells(p.regions).Positions() {
				if !occupied.Add(coords) {
					return nil
				}
			}
		}
	}
	return occupied
}

func (p *Plan) regionTasks() int64 { return int64(nd.Whole(p.perRegion).Len()) }

// Tasks returns the number of tasks. Those past the edge of the array are empty.
func (p *Plan) Tasks() int64 { return p.count * p.regionTasks() }

// A region is a box whose tasks are numbered in C order, from first on.
type region struct {
	nd.Box
	first int64
}

// regionsOf yields the regions that have some of the given tasks.
func (p *Plan) regionsOf(tasks Span) iter.Seq[region] {
	return func(yield func(region) bool) {
		per, all := p.regionTasks(), nd.Whole(p.To.Shape)
		n := tasks.From / per
		next := func(coords []int64) bool {
			n++
			return (n-1)*per < tasks.To && yield(region{all.Intersect(p.regions.Cell(coords)), (n - 1) * per})
		}
		if p.occupied != nil {
			p.occupied.From(n)(next)
			return
		}
		for cells := all.Cells(p.regions); n < p.count; {
			if !next(cells.Position(n)) {
				return
			}
		}
	}
}

// A Span is the tasks from From up to To.
type Span struct{ From, To int64 }

func (s Span) has(task int64) bool { return s.From <= task && task < s.To }
