// Package budget bounds what is done at once: requests, workers and bytes in memory.
// It has the project's one semaphore and its one pool of goroutines.
package budget

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/zarr/zarr/internal/base/lock"
)

// A Budget bounds every read and write that shares it.
//
// Its limits are always taken in the order of the fields, with a worker last, and a
// worker is held only while computing, so nothing deadlocks.
type Budget struct {
	Shards   Limit // buffers of whole shards, for the few chains that need them
	Requests Limit
	Bytes    Limit // stored bytes that are held in memory
	workers  Limit

	perWorker int64 // the scratch space that one worker stands for

	// Waiting runs tasks that make requests, and Computing those that do not.
	Waiting, Computing Pool

	// Keys queues the changes to one key, which would otherwise race.
	Keys *lock.Table
}

// New returns a budget. Zero chooses a default.
func New(requests, workers int, memory int64) *Budget {
	workers = cmp.Or(workers, runtime.GOMAXPROCS(0))
	requests = cmp.Or(requests, max(8, 2*workers))
	memory = max(cmp.Or(memory, int64(max(workers, 2))*96<<20), 2*int64(workers))
	return &Budget{
		Shards:    NewLimit(memory / 2),
		Requests:  NewLimit(int64(requests)),
		Bytes:     NewLimit(memory / 2),
		workers:   NewLimit(int64(workers)),
		perWorker: memory / 2 / int64(workers),
		Waiting:   NewPool(requests),
		Computing: NewPool(workers + 1), // the caller may be one that waits
		Keys:      new(lock.Table),
	}
}

// Part returns a budget that draws on b, and holds about the given memory at most. That
// includes a chunk of the given size for each worker.
func (b *Budget) Part(memory, chunk int64) *Budget {
	part := *b
	// No more workers have a chunk than there are chunks in flight.
	part.Bytes = b.Bytes.part(max(memory-chunk*b.workers.size, memory/2))
	part.Shards = b.Shards.part(memory / 3 * 2) // a shard takes twice its size of this, and once of Bytes
	return &part
}

// Compute runs do, which waits for nothing and needs the given scratch space.
func (b *Budget) Compute(ctx context.Context, scratch int64, do func() error) error {
	return b.workers.With(ctx, 1+scratch/(b.perWorker+1), do)
}

// Each calls do for 0 to n-1, on as many goroutines as there may be requests.
func (b *Budget) Each(ctx context.Context, n int, do func(i int) error) error {
	return b.Waiting.Each(ctx, n, do)
}

// A Limit is a semaphore. Whoever asks for more than all of it gets all of it.
type Limit struct {
	semaphore *semaphore.Weighted
	size      int64
	whole     *Limit // which this is a part of, or nil
}

// NewLimit returns a limit of the given size.
func NewLimit(size int64) Limit { return Limit{semaphore: semaphore.NewWeighted(size), size: size} }

// part returns a limit of at most the given size, whose holders hold as much of l.
func (l Limit) part(size int64) Limit {
	part := NewLimit(max(min(size, l.size), 1))
	part.whole = &l
	return part
}

// Size returns how much there is in all.
func (l Limit) Size() int64 { return l.size }

// Take waits until n is free.
func (l Limit) Take(ctx context.Context, n int64) error {
	if err := l.semaphore.Acquire(ctx, min(n, l.size)); err != nil || l.whole == nil {
		return err
	}
	err := l.whole.Take(ctx, n)
	if err != nil {
		l.semaphore.Release(min(n, l.size))
	}
	return err
}

// Give returns what Take took.
func (l Limit) Give(n int64) {
	if l.whole != nil {
		l.whole.Give(n)
	}
	l.semaphore.Release(min(n, l.size))
}

// With holds n while it runs do.
func (l Limit) With(ctx context.Context, n int64, do func() error) error {
	if err := l.Take(ctx, n); err != nil {
		return err
	}
	defer l.Give(n)
	return do()
}
