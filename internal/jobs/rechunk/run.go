package rechunk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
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
}

// A run is one call of Run.
type run struct {
	*Plan
	Work
	from, to engine.Array
	finished *set // the objects that are there already, or some of them
	omitted  atomic.Bool

	lanes   chan *lane
	holding *semaphore.Weighted // whole objects
}

// A lane is the memory of one box that is being worked on.
type lane struct {
	values, other core.Buffer
	used          bool
}

// Run does the tasks whose objects are not there yet. It reports whether it left any
// out for holding only the fill value, since a listing cannot show that those are done.
func (p *Plan) Run(ctx context.Context, w Work) (omitted bool, err error) {
	if w.Tasks.From >= w.Tasks.To {
		return false, nil
	}
	r := &run{Plan: p, Work: w, from: *p.From.Engine, to: *p.To.Engine, holding: semaphore.NewWeighted(int64(p.room) + 1)}
	requests := func(s store.Store) int {
		return cmp.Or(p.Requests, s.Capabilities().Concurrency, max(8, 2*runtime.GOMAXPROCS(0)))
	}
	reads, writes := requests(r.from.Store), requests(r.to.Store)
	r.from.Store, r.from.Cache, r.from.Budget = listed{r.from.Store, p.From}, nil, p.read.budget(reads, p.extra)
	r.to.Cache, r.to.Budget = nil, p.write.budget(writes, p.extra)
	if p.Mode == Compare {
		r.to.Store = listed{r.to.Store, p.copied}
	} else {
		r.to.Store = fresh{r.to.Store, r}
	}
	if p.Mode != Compare && !w.Again {
		there, err := Survey(ctx, p.To, wholePicks(p.To), ListingMemory(p.Memory))
		if err != nil {
			return false, err
		}
		r.finished = there.stored
	}

	// A shard's index is held beside the engine's budget, once for each request.
	perLane := p.boxBytes*float64(min(len(p.passes)+1, 2)) + chunksPerObject(p.From.Array)*cellBytes/2
	r.lanes = make(chan *lane, int(min(max(p.room/perLane, 1), float64(max(reads, writes)))))
	for range cap(r.lanes) {
		r.lanes <- new(lane)
	}
	if p.passes == nil {
		err = each(ctx, r, p.regionsOf(w.Tasks), func(ctx context.Context, l *lane, reg region) error {
			return r.direct(ctx, l, reg, reg.box, r.share(reg))
		})
		return r.omitted.Load(), err
	}
	for reg := range p.regionsOf(w.Tasks) {
		if err := r.staged(ctx, reg); err != nil {
			return false, err
		}
		if volume(reg.shape)*p.size > sharedBytes {
			runtime.GC() // so that garbage does not add up over the regions of a large array
		}
	}
	return r.omitted.Load(), nil
}

func wholePicks(a *core.Array) index.Picks { return index.Box(nil, a.Shape) }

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

// each calls do for the items, on as many lanes as there are, until one fails.
func each[T any](ctx context.Context, r *run, items iter.Seq[T], do func(context.Context, *lane, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	for item := range items {
		l := <-r.lanes
		if inner.Err() != nil {
			r.lanes <- l
			break
		}
		group.Go(func() error {
			defer func() { r.lanes <- l }()
			return do(inner, l, item)
		})
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// take returns a lane's room for the values of b.
func (r *run) take(l *lane, b frame) dtype.Values {
	if t := r.To.Type; !l.used && t.Size() > 0 && r.Mode != Compare {
		// Growing later would hold the old buffer and the new at once.
		l.values.Take(t, int(r.boxBytes/r.size*(1+1.0/256)))
		l.used = true
	}
	return l.values.Take(r.To.Type, b.room())
}

// share returns how many of a region's tasks belong to the run.
func (r *run) share(reg region) float64 {
	return float64(min(reg.first+r.regionTasks(), r.Work.Tasks.To) - max(reg.first, r.Work.Tasks.From))
}

// pending returns the tasks in a tile that have to be done, and the box around them.
func (r *run) pending(reg region, tile box) (tasks []box, around box) {
	strides, sources := nd.Strides(r.perRegion), r.sources()
	for coords := range tile.cells(r.grid) {
		task := reg.first
		for i, coord := range coords {
			task += coord % r.perRegion[i] * strides[i]
		}
		if !r.Work.Tasks.has(task) || r.finished != nil && r.finished.has(coords) ||
			slices.ContainsFunc(r.Done, func(s Span) bool { return s.has(task) }) {
			continue
		}
		b := tile.cut(r.grid, coords)
		if sources == nil || slices.ContainsFunc(sources, func(s *Source) bool { return s.holds(b) }) {
			tasks = append(tasks, b)
			around.join(b)
		}
	}
	return tasks, around
}

// A reader sets the values of a box.
type reader func(ctx context.Context, b frame, dst dtype.Values) error

func (r *run) readSource(ctx context.Context, b frame, dst dtype.Values) error {
	sel := r.From.Picks.Part(b.origin, b.shape).Selection()
	if b.room() != b.len() {
		sel.Dims[0].Stride = b.strides[0]
	}
	if err := r.from.Read(ctx, sel, dst); err != nil {
		return err
	}
	return r.To.CheckTakes(dst)
}

// frame lays a tile out. If its slices were a multiple of a page apart, those of a chunk that
// crosses them would all fall in a few sets of the processor's cache, so it leaves a gap.
func (r *run) frame(b box) frame {
	const page, gap = 4096, 64
	f, size := b.packed(), int64(r.To.Type.Size())
	if len(b.shape) < 2 || size == 0 || size > gap || r.Mode != Values || r.source.cell[0] >= r.To.ChunkShape()[0] {
		return f
	}
	if first, bytes := r.From.Picks[0], f.strides[0]*size; bytes%page == 0 && bytes >= 256*gap && first.Width == 0 && first.Step > 0 && !first.Dropped {
		f.strides[0] += gap / size
	}
	return f
}

// direct does a tile from the source itself. That counts as the given number of tasks.
func (r *run) direct(ctx context.Context, l *lane, reg region, tile box, worth float64) error {
	tasks, around := r.pending(reg, tile)
	if len(tasks) == 0 {
		r.Progress(0, worth)
		return nil
	}
	if r.checked != nil {
		if err := r.checkDecodes(ctx, l, around); err != nil {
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
		return r.moveValues(ctx, l, tasks, around, r.readSource, worth)
	}
	if err == nil {
		r.Progress(worth, 0)
	}
	return err
}

func (r *run) moveValues(ctx context.Context, l *lane, tasks []box, around box, read reader, worth float64) error {
	tile := r.frame(around)
	values := r.take(l, tile)
	if err := read(ctx, tile, values); err != nil {
		return err
	}
	if r.Mode == Compare {
		defer r.Progress(worth, 0)
		return r.compare(ctx, around, values, l.other.Take(r.To.Type, around.len()))
	}
	return r.to.Budget.Each(ctx, len(tasks), func(i int) error {
		defer r.Progress(worth/float64(len(tasks)), 0)
		return r.to.Write(ctx, tasks[i].within(tile), values)
	})
}

// staged does a region through the intermediate store.
func (r *run) staged(ctx context.Context, reg region) error {
	var around box
	tiles := 0.0
	for tile := range reg.split(r.tiles) {
		if tasks, b := r.pending(reg, tile); len(tasks) > 0 {
			around.join(b)
			tiles++
		}
	}
	worth := r.share(reg)
	if tiles == 0 {
		r.Progress(0, worth)
		return context.Cause(ctx)
	}
	read := r.readSource
	var last *spool
	if tiles > maxRereads { // as the few that an interruption leaves may not be
		worth /= float64(len(r.passes) + 1)
		for pass, grid := range r.passes {
			next := &spool{run: r, name: pass, from: grid, to: r.tiles, around: around}
			if pass+1 < len(r.passes) {
				next.to = r.passes[pass+1]
			}
			err := each(ctx, r, around.split(grid), func(ctx context.Context, l *lane, b box) error {
				defer r.Progress(worth*volume(b.shape)/volume(around.shape), 0)
				if !r.From.holds(b) {
					return nil
				}
				values := r.take(l, b.packed())
				if err := read(ctx, b.packed(), values); err != nil {
					return err
				}
				return next.write(ctx, b.packed(), values)
			})
			if err = cmp.Or(err, last.clear(ctx)); err != nil {
				return err
			}
			last, read = next, next.read
		}
	}
	err := each(ctx, r, around.split(r.tiles), func(ctx context.Context, l *lane, tile box) error {
		tasks, b := r.pending(reg, tile)
		if len(tasks) == 0 {
			return nil
		}
		return r.moveValues(ctx, l, tasks, b, read, worth/tiles)
	})
	return cmp.Or(err, last.clear(ctx))
}

// ErrDiffers is matched by the error of a comparison that finds a difference.
var ErrDiffers = errors.New("the values differ")

func (r *run) compare(ctx context.Context, b box, want, got dtype.Values) error {
	if err := r.to.Read(ctx, b.within(b.packed()), got); err != nil {
		return err
	}
	if slices.Equal(want.Strings, got.Strings) && string(want.Bytes) == string(got.Bytes) {
		return nil
	}
	t := r.To.Type
	for i := 0; ; i++ {
		if x, y := element.Slice(t, want, i, i+1), element.Slice(t, got, i, i+1); !nd.IsFill(x, y) {
			at := coordsOf(int64(i), b.shape)
			for axis := range at {
				at[axis] += b.origin[axis]
			}
			return fmt.Errorf("%w: at %v it has %.80s, and the source %.80s", ErrDiffers, at, element.AppendJSON(nil, t, y, 0), element.AppendJSON(nil, t, x, 0))
		}
	}
}
