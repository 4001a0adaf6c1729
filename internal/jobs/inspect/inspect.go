// Package inspect looks at stored arrays and changes nothing: it verifies, compares,
// hashes and summarizes them, in parallel and in bounded memory.
//
// Except for a digest, which has to take in every value, the work follows what is
// stored and not the shape, wherever the store can list.
package inspect

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/big"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// Options is what all inspections share. Zero is the default.
type Options struct {
	// Memory bounds the values that are held at once, unless one chunk is larger. The
	// reads of each store get as much again for stored bytes and scratch space.
	Memory int64

	// Progress is told how many bytes of values are dealt with, one call at a time.
	Progress func(done, total int64)
}

const (
	defaultMemory = 64 << 20

	// arraysAtOnce hides the latency of a store that holds many small arrays.
	arraysAtOnce = 8
)

// A job is one inspection, with the memory and the progress that its arrays share.
type job struct {
	Options
	room *semaphore.Weighted

	mu          sync.Mutex
	done, total int64
}

func newJob(o Options) *job {
	o.Memory = cmp.Or(o.Memory, defaultMemory)
	return &job{Options: o, room: semaphore.NewWeighted(o.Memory)}
}

// bounded returns a node's options with the job's bound on memory.
func (j *job) bounded(o core.Options) core.Options {
	o.Memory = j.Memory
	return o
}

// limit returns how many elements of t to read at a time.
func (j *job) limit(t dtype.Type) int64 { return core.Fitting(t, j.Memory/8) }

// holding runs do, which needs the given memory. A claim that is too large takes all of it.
func (j *job) holding(ctx context.Context, memory int64, do func() error) error {
	memory = min(memory, j.Memory)
	if err := j.room.Acquire(ctx, memory); err != nil {
		return err
	}
	defer j.room.Release(memory)
	return do()
}

// read gives use the picked elements, which last until it returns.
func read(ctx context.Context, a *core.Array, picks index.Picks, use func(dtype.Values)) error {
	t := a.Type
	n, _ := picks.Len()
	var values dtype.Values
	if t.Size() == 0 {
		values = element.Make(t, int(n))
	} else {
		scratch := buffer.Get(int(n) * t.Size())
		defer buffer.Put(scratch)
		values = element.Slice(t, dtype.Values{Bytes: scratch}, 0, int(n))
	}
	err := a.Read(ctx, picks, values)
	if err == nil {
		use(values)
	}
	return err
}

// scan gives use the picked elements in blocks, several at once and in any order.
func (j *job) scan(ctx context.Context, a *core.Array, picks index.Picks, use func(dtype.Values)) error {
	one := func(ctx context.Context, picks index.Picks) error {
		return j.holding(ctx, weight(a.Type, picks.Shape()), func() error { return read(ctx, a, picks, use) })
	}
	limit := j.limit(a.Type)
	if fits(picks.Shape(), limit) {
		return one(ctx, picks)
	}
	return each(ctx, runtime.GOMAXPROCS(0), picks.Blocks(a.ReadingGrid(limit), limit), func(ctx context.Context, b index.Block) error {
		return one(ctx, b.Picks)
	})
}

func fits(shape []int64, limit int64) bool {
	_, ok := nd.Product(limit, shape...)
	return ok
}

// weight returns the memory that elements of t in a shape take, or else a petabyte.
func weight(t dtype.Type, shape []int64) int64 {
	const most = 1 << 50
	size := most / core.Fitting(t, most)
	if n, ok := nd.Product(most/size, shape...); ok {
		return n * size
	}
	return most
}

// volume returns the number of elements in a shape, which a sparse array can take past 2^63.
func volume(shape []int64) *big.Int {
	n := big.NewInt(1)
	for _, length := range shape {
		n.Mul(n, big.NewInt(length))
	}
	return n
}

// A meter is one array's share of the progress.
type meter struct {
	job  *job
	left int64
}

func (j *job) meter(bytes int64) *meter {
	j.mu.Lock()
	defer j.mu.Unlock()
	bytes = min(bytes, math.MaxInt64-j.total)
	j.total += bytes
	return &meter{j, bytes}
}

func (m *meter) add(bytes int64) {
	j := m.job
	if j.Progress == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	bytes = min(bytes, m.left)
	m.left, j.done = m.left-bytes, j.done+bytes
	j.Progress(j.done, j.total)
}

// finish counts what was not stored, and so was never read.
func (m *meter) finish() { m.add(math.MaxInt64) }

// each calls do for every item, on at most n goroutines, until one call fails.
func each[T any](ctx context.Context, n int, items iter.Seq[T], do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan T, n)
	work := func() error {
		for item := range queue {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			} else if err := do(ctx, item); err != nil {
				return err
			}
		}
		return nil
	}
	group.Go(func() error {
		defer close(queue)
		for item := range items {
			if n--; n >= 0 {
				group.Go(work)
			}
			select {
			case queue <- item:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return nil
	})
	return group.Wait()
}

// inOrder runs several tasks at once, and gives use their results in the order of the tasks.
func inOrder[R any](ctx context.Context, tasks []func(context.Context) R, use func(R) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	results := make([]chan R, len(tasks))
	started := 0
	for i := range tasks {
		for ; started < min(i+arraysAtOnce, len(tasks)); started++ {
			task, result := tasks[started], make(chan R, 1)
			results[started] = result
			running.Go(func() { result <- task(ctx) })
		}
		result := <-results[i]
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err := use(result); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
