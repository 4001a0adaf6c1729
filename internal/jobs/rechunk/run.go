package rechunk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// Work is some of a plan's tasks.
type Work struct {
	Tasks Span
	Done  []Span // tasks that have been done, whether or not they left an object

	// Temp is an empty store for a plan of several passes. It is left empty.
	Temp store.Store

	// TempDir is the folder for an object that does not fit in memory; "" is the system's.
	TempDir string

	// Again has the tasks done although their objects are there.
	Again bool
	// MayStore is asked before each object is stored.
	MayStore func(context.Context) error
	// Progress is told of tasks that have been done, and of those that needed nothing.
	// Parts of tasks count too. It is called from several goroutines.
	Progress func(done, skipped float64)

	listing *listing
}

// A run is one call of Run.
type run struct {
	*Plan
	Work
	from     scan.View
	array    *scan.Selection // from itself, if that changes no value
	reading  *budget.Budget
	to       *core.Array
	coarser  []*core.Array // of the pyramid
	finished *scan.Survey  // the objects that are there already, or nil
	omitted  atomic.Bool

	workers chan *worker
	holding budget.Limit // whole objects
}

// A worker has the memory of one box that is being worked on.
type worker struct {
	values, other element.Buffer
	used          bool
}

// Run does the tasks whose objects are not there yet. It reports whether it left any
// out for holding only the fill value, since a listing cannot show that those are done.
func (p *Plan) Run(ctx context.Context, work Work) (omitted bool, err error) {
	if work.Tasks.From >= work.Tasks.To {
		return false, nil
	}
	r := &run{Plan: p, Work: work, holding: budget.NewLimit(int64(p.room) + 1)}
	reads, writes := p.tiling.Requests, int(p.To.Budget().Requests.Size())
	r.reading = p.read.budget(reads, p.extra)
	r.from = p.From.Within(r.reading)
	r.array, _ = r.from.(*scan.Selection)
	writing := p.write.budget(writes, p.extra)
	r.to = r.target(p.To.Within(writing))
	for _, l := range p.levels() {
		r.coarser = append(r.coarser, r.target(l.To.Within(writing)))
	}
	if p.Mode != Compare && !work.Again {
		if r.finished, err = work.listing.take(ctx, p); err != nil {
			return false, err
		}
	}
	// A shard's index is held beside the engine's budget, once for each request.
	perWorker := p.boxBytes*float64(min(len(p.passes)+1, 2)) + chunksPerObject(p.tiling)*cellBytes/2
	useful := float64(max(reads, writes))
	if p.depth > 0 { // whose tasks each have many requests
		useful = max(useful/nd.Volume(nd.Whole(p.tile).Cells(p.To.Grid).Shape), float64(runtime.GOMAXPROCS(0)+1))
	}
	r.workers = make(chan *worker, int(min(max(p.room/perWorker, 1), useful)))
	for range cap(r.workers) {
		r.workers <- new(worker)
	}
	if p.passes == nil {
		err = each(ctx, r, p.regionsOf(work.Tasks), func(ctx context.Context, w *worker, reg region) error {
			return r.direct(ctx, w, reg, reg.Box, r.share(reg))
		})
		return r.omitted.Load(), err
	}
	for reg := range p.regionsOf(work.Tasks) {
		if err := r.staged(ctx, reg); err != nil {
			return false, err
		}
		if nd.Volume(reg.Shape)*p.size > sharedBytes {
			runtime.GC() // so that garbage does not add up over the regions of a large array
		}
	}
	return r.omitted.Load(), nil
}

// target returns an array as the run writes or compares it.
func (r *run) target(a *core.Array) *core.Array {
	switch {
	case r.Mode != Compare:
		return a.Through(func(s store.Store) store.Store { return fresh{s, r} })
	case r.copied != nil:
		return scan.Pin(a, index.Box(nil, a.Shape), r.copied).Core
	}
	return a
}

// fresh is the store of a copy. Unless that is made again, it has nothing that an object of
// fill values would replace.
type fresh struct {
	store.Store
	run *run
}

func (f fresh) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := f.run.MayStore(ctx); err != nil {
		return err
	}
	return f.Store.Put(ctx, key, value, cond)
}

func (f fresh) Delete(ctx context.Context, key string, cond store.Condition) error {
	f.run.omitted.Store(true)
	if !f.run.Again {
		return nil
	}
	if err := f.run.MayStore(ctx); err != nil {
		return err
	}
	return f.Store.Delete(ctx, key, cond)
}

// each calls do for the items, on as many workers as there are, until one fails.
func each[T any](ctx context.Context, r *run, items iter.Seq[T], do func(context.Context, *worker, T) error) error {
	return budget.Range(ctx, budget.NewPool(cap(r.workers)), items, func(ctx context.Context, item T) error {
		w := <-r.workers
		defer func() { r.workers <- w }()
		return do(ctx, w, item)
	})
}

// take returns a worker's room for the values of b.
func (r *run) take(w *worker, b frame) dtype.Values {
	if t := r.To.Type; !w.used && t.Size() > 0 && r.Mode != Compare {
		// Growing later would hold the old buffer and the new at once.
		w.values.Take(t, int(r.boxBytes/r.size*(1+1.0/256)))
		w.used = true
	}
	return w.values.Take(r.To.Type, b.room())
}

// share returns how many of a region's tasks belong to the run.
func (r *run) share(reg region) float64 {
	return float64(min(reg.first+r.regionTasks(), r.Work.Tasks.To) - max(reg.first, r.Work.Tasks.From))
}

// pending returns the tasks in a tile that have to be done, and the box around them.
func (r *run) pending(reg region, tile nd.Box) (tasks []nd.Box, around nd.Box) {
	strides, surveys := nd.Strides(r.perRegion), r.surveys()
	for coords := range tile.Cells(r.grid).Positions() {
		task := reg.first
		for i, coord := range coords {
			task += coord % r.perRegion[i] * strides[i]
		}
		if !r.Work.Tasks.has(task) || r.finished != nil && r.finished.Has(coords) ||
			slices.ContainsFunc(r.Done, func(s Span) bool { return s.has(task) }) {
			continue
		}
		b := tile.Intersect(r.grid.Cell(coords))
		if surveys == nil || slices.ContainsFunc(surveys, func(s *scan.Survey) bool { return s.Holds(b) }) {
			tasks = append(tasks, b)
			around = around.Join(b)
		}
	}
	return tasks, around
}

// A reader sets the values of a box.
type reader func(ctx context.Context, b frame, dst dtype.Values) error

func (r *run) readSource(ctx context.Context, b frame, dst dtype.Values) error {
	if b.gap > 0 {
		sel := r.array.Picks.Part(b.Box).Selection()
		sel.Dims[0].Stride += b.gap
		return r.array.Core.ReadInto(ctx, sel, dst, 0)
	}
	if err := r.from.Read(ctx, scan.Tile{Box: b.Box, Values: dst}); err != nil {
		return err
	}
	return r.To.CheckTakes(dst)
}

// direct does a tile from the source itself. That counts as the given number of tasks.
func (r *run) direct(ctx context.Context, w *worker, reg region, tile nd.Box, worth float64) error {
	tasks, around := r.pending(reg, tile)
	if len(tasks) == 0 {
		r.Progress(0, worth)
		return nil
	}
	if r.checked != nil {
		if err := r.checkDecodes(ctx, w, around); err != nil {
			return err
		}
	}
	var err error
	switch r.Mode {
	case Objects:
		err = r.moveObject(ctx, tile)
	case Chunks:
		err = r.moveChunks(ctx, tasks, around)
	default:
		return r.moveValues(ctx, w, tasks, around, r.readSource, worth)
	}
	if err == nil {
		r.Progress(worth, 0)
	}
	return err
}

func (r *run) moveValues(ctx context.Context, w *worker, tasks []nd.Box, around nd.Box, read reader, worth float64) error {
	tile := r.frame(around)
	all := r.take(w, tile)
	values := element.Slice(r.To.Type, all, 0, tile.room()-tile.spare)
	err := read(ctx, tile, values)
	switch {
	case err != nil:
	case r.Pyramid != nil && r.Pyramid.Only:
		defer r.Progress(worth, 0)
	case r.Mode == Compare:
		defer r.Progress(worth, 0)
		err = compare(ctx, r.to, around, values, w.other.Take(r.To.Type, around.Len()))
	default:
		err = r.to.Budget().Each(ctx, len(tasks), func(i int) error {
			defer r.Progress(worth/float64(len(tasks)), 0)
			return r.to.WriteFrom(ctx, tile.places(tasks[i]), values)
		})
	}
	if err != nil || r.depth == 0 {
		return err
	}
	return r.coarsen(ctx, w, tasks, around, values.Bytes, all.Bytes[len(values.Bytes):])
}

// staged does a region through the temporary store.
func (r *run) staged(ctx context.Context, reg region) error {
	var around nd.Box
	tiles := 0.0
	for tile := range reg.Split(r.tiles) {
		if tasks, b := r.pending(reg, tile); len(tasks) > 0 {
			around = around.Join(b)
			tiles++
		}
	}
	worth := r.share(reg)
	if tiles == 0 {
		r.Progress(0, worth)
		return context.Cause(ctx)
	}
	read := r.readSource
	var last *pass
	if tiles > maxRereads { // as the few that an interruption leaves may not be
		worth /= float64(len(r.passes) + 1)
		for i, grid := range r.passes {
			next := &pass{run: r, name: i, from: grid, to: r.tiles, around: around}
			if i+1 < len(r.passes) {
				next.to = r.passes[i+1]
			}
			err := each(ctx, r, around.Split(grid), func(ctx context.Context, w *worker, b nd.Box) error {
				defer r.Progress(worth*nd.Volume(b.Shape)/nd.Volume(around.Shape), 0)
				if !r.Survey.Holds(b) {
					return nil
				}
				values := r.take(w, frame{Box: b})
				if err := read(ctx, frame{Box: b}, values); err != nil {
					return err
				}
				return next.write(ctx, b, values)
			})
			if err = cmp.Or(err, last.clear(ctx)); err != nil {
				return err
			}
			last, read = next, next.read
		}
	}
	err := each(ctx, r, around.Split(r.tiles), func(ctx context.Context, w *worker, tile nd.Box) error {
		tasks, b := r.pending(reg, tile)
		if len(tasks) == 0 {
			return nil
		}
		return r.moveValues(ctx, w, tasks, b, read, worth/tiles)
	})
	return cmp.Or(err, last.clear(ctx))
}

// ErrDiffers is matched by the error of a comparison that finds a difference.
var ErrDiffers = errors.New("the values differ")

func compare(ctx context.Context, to *core.Array, b nd.Box, want, got dtype.Values) error {
	if err := to.ReadInto(ctx, b.Selection(), got, 0); err != nil {
		return err
	}
	c := scan.Comparison{Types: [2]dtype.Type{to.Type, to.Type}, Equal: bytes.Equal}
	c.Add(b, 0, want, got)
	if len(c.First) == 0 {
		return nil
	}
	t, first := to.Type, c.First[0]
	return fmt.Errorf("%w: at %v it has %.80s, and the source %.80s", ErrDiffers, first.Position,
		element.AppendJSON(nil, t, first.Values[1], 0), element.AppendJSON(nil, t, first.Values[0], 0))
}
