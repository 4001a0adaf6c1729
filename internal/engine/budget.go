package engine

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/zarr/zarr/internal/chain"
	"github.com/zarr/zarr/internal/contend"
	"github.com/zarr/zarr/store"
)

// A Budget bounds the requests, the workers and the bytes in flight of every
// read and write that shares it.
//
// Its limits are always taken in the order wide, requests, bytes, workers, and a
// worker's slot is held only while computing, so nothing deadlocks. Goroutines are
// started only if a token is free, so nesting does not multiply them.
type Budget struct {
	wide     limit // whole-shard buffers of the few chains that need them
	requests limit
	bytes    limit // stored bytes that are held in memory
	workers  limit
	perSlot  int64 // the scratch space that one worker's slot stands for

	waiters, helpers tokens // for goroutines that make requests, and that compute

	// Turns queues the changes to one key.
	Turns contend.Turns
}

// NewBudget returns a budget. Zero chooses a default.
func NewBudget(requests, workers int, memory int64) *Budget {
	workers = cmp.Or(workers, runtime.GOMAXPROCS(0))
	requests = cmp.Or(requests, max(8, 2*workers))
	memory = max(cmp.Or(memory, int64(max(workers, 2))*96<<20), 2*int64(workers))
	return &Budget{
		wide:     newLimit(memory / 2),
		requests: newLimit(int64(requests)),
		bytes:    newLimit(memory / 2),
		workers:  newLimit(int64(workers)),
		perSlot:  memory / 2 / int64(workers),
		waiters:  make(tokens, requests-1),
		helpers:  make(tokens, workers),
	}
}

// A limit is a semaphore on which a claim that is too large takes all of it.
type limit struct {
	sem  *semaphore.Weighted
	size int64
}

func newLimit(size int64) limit { return limit{semaphore.NewWeighted(size), size} }

func (l limit) take(ctx context.Context, n int64) error { return l.sem.Acquire(ctx, min(n, l.size)) }
func (l limit) give(n int64)                            { l.sem.Release(min(n, l.size)) }

func (l limit) with(ctx context.Context, n int64, do func() error) error {
	if err := l.take(ctx, n); err != nil {
		return err
	}
	defer l.give(n)
	return do()
}

// compute runs do, which waits for nothing and needs the given scratch space.
func (b *Budget) compute(ctx context.Context, scratch int64, do func() error) error {
	return b.workers.with(ctx, 1+scratch/(b.perSlot+1), do)
}

// withRoomFor runs do, which works on one object.
func (b *Budget) withRoomFor(ctx context.Context, c *chain.Chain, do func() error) error {
	if holdsBuffers(c) {
		return b.wide.with(ctx, 2*c.Bytes(), do)
	}
	return do()
}

// holdsBuffers reports whether a walk keeps values or decoded bytes while it waits.
func holdsBuffers(c *chain.Chain) bool {
	if c.Cells == nil && !c.Partial() {
		return false
	}
	for i := range c.Core {
		if c.Steps[i].Order == nil {
			return true
		}
	}
	return c.Cells != nil && (c.Wrapped() || holdsBuffers(c.Cells.Chain))
}

// Each calls do for 0 to n-1, on as many goroutines as there may be requests.
func (b *Budget) Each(ctx context.Context, n int, do func(i int) error) error {
	return b.waiters.each(ctx, n, do)
}

// EachObject calls do for all objects below a folder, several at once and in bounded memory.
func (b *Budget) EachObject(ctx context.Context, s store.Store, folder string, do func(store.Entry) error) error {
	var batch []store.Entry
	flush := func() error {
		defer func() { batch = batch[:0] }()
		return b.Each(ctx, len(batch), func(i int) error { return do(batch[i]) })
	}
	for e, err := range s.List(ctx, folder, store.ListOptions{Recursive: true}) {
		if batch = append(batch, e); err == nil && len(batch) == 4096 {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

// tokens holds one value for each goroutine that has been started.
type tokens chan struct{}

// each calls do for 0 to n-1, until one fails. The caller takes part, and is
// joined by others for as long as there are tokens and work.
func (t tokens) each(ctx context.Context, n int, do func(i int) error) error {
	if n == 1 && ctx.Err() == nil {
		return do(0)
	}
	var (
		next   atomic.Int64
		failed atomic.Pointer[error]
		wg     sync.WaitGroup
		work   func()
	)
	work = func() {
		for failed.Load() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if i+1 < n && t.tryTake() {
				wg.Go(func() {
					work()
					<-t
				})
			}
			err := context.Cause(ctx)
			if err == nil {
				err = do(i)
			}
			if err != nil {
				first := err
				failed.CompareAndSwap(nil, &first)
			}
		}
	}
	work()
	wg.Wait()
	if err := failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (t tokens) tryTake() bool {
	select {
	case t <- struct{}{}:
		return true
	default:
		return false
	}
}

// Requests returns how many requests may be in flight.
func (b *Budget) Requests() int { return int(b.requests.size) }
