// Package rechunk moves the values of one array into another in bounded memory.
//
// A task is one object of the copy. Tasks are done in tiles: boxes that fit in memory, and
// are large enough not to read the source's chunks many times. Where no tile can be, they
// are grouped in regions, which go through an intermediate store: the first pass reads
// blocks that suit the source and stores the piece that each has of each tile, and the last
// puts the tiles together. Nothing in a plan depends on the machine that makes it.
package rechunk

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
)

// A Mode says what is moved.
type Mode int

// The modes.
const (
	Values  Mode = iota
	Chunks       // encoded chunks, between arrays that have the same
	Objects      // whole objects, likewise
	Compare      // nothing: the values are compared
)

// A Job is the copy of one array.
type Job struct {
	From *Source
	To   *core.Array
	Mode Mode

	// Everything has the parts copied in which the source stores nothing.
	Everything bool

	Memory   int64
	Requests int // at once to each store; 0 suits the store
}

// A Plan is how a Job is done.
type Plan struct {
	Job
	copied *Source // what a comparison has found in To

	size        float64 // of an element in memory
	read, write side
	room, extra float64 // for tiles, and for each of the four limits of the two sides
	source      lattice
	checked     []int64 // the boxes in which linked chunks are decoded before they are moved, or nil

	grid      nd.Grid // of the tasks
	tile      []int64
	tiles     nd.Grid
	regions   nd.Grid
	perRegion []int64   // tasks along each axis
	passes    []nd.Grid // the boxes of the passes before the last
	boxBytes  float64   // the most that a box of any pass needs

	occupied *set // the regions that have work, or nil for all
	count    int64
}

// A MemoryError says that a budget is too small.
type MemoryError struct{ Least int64 }

func (e *MemoryError) Error() string {
	least := fmt.Sprintf("%dKiB", e.Least>>10)
	if e.Least >= 1<<20 {
		least = fmt.Sprintf("%dMiB", e.Least>>20)
	}
	return "the memory is too little for these chunks and shards: the least that works is --memory " + least
}

const (
	// A pass through the intermediate store costs about as much as decoding three times.
	maxRereads = 3

	// A tile grows to this size to share the index and the requests of a source's shard.
	sharedBytes = 32 << 20

	// A piece of this size is worth an object in the intermediate store.
	pieceBytes = 128 << 10
	// Small chunks that are only checked are decoded this many bytes at a time.
	checkedBytes = 1 << 20
)

// NewPlan plans a job.
func NewPlan(ctx context.Context, job Job) (_ *Plan, err error) {
	job.From.Array, job.To = core.Typed(job.From.Array, job.To)
	p := &Plan{Job: job, grid: job.To.Grid, size: float64(max(job.To.Type.Size(), 16))}
	if slices.Contains(p.To.Shape, 0) {
		return p, nil
	}
	if p.Mode != Objects || p.To.Type.Size() > 0 {
		if p.size, err = p.From.elementBytes(ctx); err != nil {
			return nil, err
		}
	}
	if p.Mode == Compare {
		p.grid = p.To.ChunkGrid()
		if p.copied, err = Survey(ctx, p.To, wholePicks(p.To), ListingMemory(p.Memory)); err != nil {
			return nil, err
		}
	}
	p.source = p.From.lattice(readingUnit(p.From.Array, p.size))
	if err := p.allot(); err != nil {
		return nil, err
	}
	p.divide()
	return p, p.number()
}

// Into returns the plan for the same array in another place.
func (p *Plan) Into(to *core.Array) *Plan {
	moved := *p
	moved.To = to
	return &moved
}

// need returns the memory that a box of the given shape takes.
func (p *Plan) need(shape []int64) float64 {
	var checking float64
	if p.checked != nil {
		checking = volume(p.checked) * p.size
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
		elements = elements*9/8 + elements/volume(p.source.cell)*cellBytes/p.size
	case Compare:
		elements *= 2
	}
	return elements*p.size + (tasks+cells)*cellBytes + checking
}

// allot shares the memory out.
func (p *Plan) allot() error {
	if p.From.Linked && (p.Mode == Objects || p.Mode == Chunks) {
		p.checked = widen(p.source.cell, clip(largest(p.grid), p.To.Shape), func(shape []int64) bool { return volume(shape)*p.size <= checkedBytes })
	}
	switch p.Mode {
	case Values:
		p.read, p.write = reading(p.From.Array, p.size), writing(p.To, p.size, true)
	case Chunks:
		p.source = p.From.lattice(largest(p.From.ChunkGrid()))
		p.read = side{held: volume(p.source.cell) * p.size, scratch: chunksPerObject(p.From.Array) * cellBytes / 2}
		p.write = writing(p.To, p.size, false)
	case Compare:
		p.read, p.write = reading(p.From.Array, p.size), reading(p.To, p.size)
	}
	if p.checked != nil {
		p.read = reading(p.From.Array, p.size)
	}
	boxes := max(p.need(largest(p.grid)), p.need(p.source.cell))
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
	return nil
}

func (p *Plan) within(bytes float64) func([]int64) bool {
	return func(shape []int64) bool { return p.need(shape) <= bytes }
}

// divide chooses the tiles, the regions and the passes.
func (p *Plan) divide() {
	task := largest(p.grid)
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
		block := widen(p.source.cell, clip(small, p.To.Shape), p.within(p.room/4))
		p.passes, p.boxBytes = []nd.Grid{p.source.grid(block)}, p.need(block)
		for _, shape := range between(clip(block, p.To.Shape), clip(small, p.To.Shape), max(32, p.room/4/pieceBytes)) {
			p.passes, p.boxBytes = append(p.passes, nd.Regular(shape)), max(p.boxBytes, p.need(shape))
		}
	case p.source.rereads(small) > 1.25*rereads:
		p.tile = large
	}
	if p.passes == nil {
		shared := p.within(min(p.room/4, sharedBytes))
		if p.From.Sharded() {
			p.tile = widen(p.tile, clip(p.From.lattice(largest(p.From.Grid)).cell, p.To.Shape), shared)
		}
		if p.Mode == Compare {
			p.tile = widen(p.tile, clip(largest(p.To.Grid), p.To.Shape), shared)
		}
		region = p.tile
	}
	p.tiles, p.regions, p.boxBytes = nd.Regular(p.tile), nd.Regular(region), max(p.boxBytes, p.need(p.tile))
	for i := range region {
		p.perRegion[i] = region[i] / task[i]
	}
}

func clip(shape, bounds []int64) []int64 {
	out := slices.Clone(shape)
	for i := range out {
		out[i] = min(out[i], bounds[i])
	}
	return out
}

// sources returns the listings outside which there is nothing to do, or nil.
func (p *Plan) sources() []*Source {
	all := []*Source{p.From}
	if p.copied != nil {
		all = append(all, p.copied)
	}
	if p.Everything || slices.ContainsFunc(all, func(s *Source) bool { return !s.sparse() }) {
		return nil
	}
	return all
}

// number finds the regions that have work.
func (p *Plan) number() error {
	counts := cellCounts(p.regions, p.To.Shape)
	if _, ok := nd.Product(1<<62, slices.Concat(counts, p.perRegion)...); !ok {
		return errors.New("the copy would have more than 2^62 chunks or shards: take larger ones, or a selection")
	}
	p.count, _ = nd.Product(1<<62, counts...)
	if p.occupied = p.occupy(counts); p.occupied != nil {
		p.count = p.occupied.size
	} else if s := p.From; s.Listed && !p.Everything && p.Mode != Compare && p.count > 1e8 && p.count/1e4 > s.Objects {
		// Without the listing, the whole grid would have to be walked.
		return fmt.Errorf("the places of its %d scattered objects do not fit in the memory: give more --memory", s.Objects)
	}
	return nil
}

// occupy returns the regions that hold stored objects, or nil if that is not known or not all the work.
func (p *Plan) occupy(counts []int64) *set {
	if p.sources() == nil {
		return nil
	}
	occupied := newSet(counts, ListingMemory(p.Memory))
	for _, s := range p.sources() {
		for b := range s.images() {
			for coords := range b.cells(p.regions) {
				if !occupied.add(coords) {
					return nil
				}
			}
		}
	}
	return occupied
}

func (p *Plan) regionTasks() int64 { return int64(whole(p.perRegion).len()) }

// Tasks returns the number of tasks. Those past the edge of the array are empty.
func (p *Plan) Tasks() int64 { return p.count * p.regionTasks() }

// A region is a box whose tasks are numbered in C order, from first on.
type region struct {
	box
	first int64
}

// regionsOf yields the regions that have some of the given tasks.
func (p *Plan) regionsOf(tasks Span) iter.Seq[region] {
	return func(yield func(region) bool) {
		per, all := p.regionTasks(), whole(p.To.Shape)
		n := tasks.From / per
		next := func(coords []int64) bool {
			n++
			return (n-1)*per < tasks.To && yield(region{all.cut(p.regions, coords), (n - 1) * per})
		}
		if p.occupied != nil {
			p.occupied.from(n)(next)
			return
		}
		for counts := cellCounts(p.regions, p.To.Shape); n < p.count; {
			if !next(coordsOf(n, counts)) {
				return
			}
		}
	}
}

// A Span is the tasks from From up to To.
type Span struct{ From, To int64 }

func (s Span) has(task int64) bool { return s.From <= task && task < s.To }
