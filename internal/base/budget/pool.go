package budget

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"
)

// A Pool runs tasks on the caller's goroutine, and on others while it has some to spare.
// So calls can be nested, and neither deadlock nor multiply the goroutines.
type Pool chan struct{} // holds a value for each goroutine that has been started

// NewPool returns a pool on which one call runs at most n tasks at once.
func NewPool(n int) Pool { return make(Pool, max(n, 1)-1) }

// Each calls do for 0 to n-1, until one call fails.
func (p Pool) Each(ctx context.Context, n int, do func(i int) error) error {
	return p.each(ctx, n, 1, do)
}

// Spread is Each for writing objects. Where there are many, each goroutine starts on a
// stretch of its own: neighbours lie in one folder, whose lock they would fight for.
func (p Pool) Spread(ctx context.Context, n int, do func(i int) error) error {
	const leastStretch = 64
	return p.each(ctx, n, min(max(n/leastStretch, 1), cap(p)+1), do)
}

// each divides the calls into stretches. A goroutine that has ended one joins the next.
func (p Pool) each(ctx context.Context, n, stretches int, do func(i int) error) error {
	if n == 1 && ctx.Err() == nil {
		return do(0)
	}
	var (
		taken   = make([]atomic.Int64, stretches)
		length  = (n-1)/stretches + 1
		started atomic.Uint32
		failed  atomic.Pointer[error]
		running sync.WaitGroup
		work    func()
	)
	work = func() {
		stretch := int((started.Add(1) - 1) % uint32(stretches))
		for left := stretches; left > 0 && failed.Load() == nil; {
			step := int(taken[stretch].Add(1)) - 1
			i := stretch*length + step
			if step >= length || i >= n {
				stretch, left = (stretch+1)%stretches, left-1
				continue
			}
			if i+1 < n && p.reserve() {
				running.Go(func() {
					work()
					<-p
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
	running.Wait()
	if err := failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (p Pool) reserve() bool {
	select {
	case p <- struct{}{}:
		return true
	default:
		return false
	}
}

// Range calls do for the items of a sequence, of which it holds at most one that has no
// goroutine yet. The first failure cancels the other calls.
func Range[T any](ctx context.Context, p Pool, items iter.Seq[T], do func(context.Context, T) error) error {
	return Range2(ctx, p, func(yield func(T, error) bool) {
		items(func(item T) bool { return yield(item, nil) })
	}, do)
}

// Range2 is Range for a sequence that can fail.
//
// The sequence stays on the caller's goroutine, since iter.Pull crashes if that is locked to its thread.
func Range2[T any](ctx context.Context, p Pool, items iter.Seq2[T, error], do func(context.Context, T) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	queue := make(chan T)
	work := func() {
		for item := range queue {
			if ctx.Err() != nil {
				continue
			} else if err := do(ctx, item); err != nil {
				cancel(err)
			}
		}
	}
	var running sync.WaitGroup
	running.Go(work) // in the caller's place
	for item, err := range items {
		if err != nil {
			cancel(err)
		}
		if ctx.Err() != nil {
			break
		}
		select {
		case queue <- item:
			continue
		default:
		}
		if p.reserve() {
			running.Go(func() {
				work()
				<-p
			})
		}
		queue <- item
	}
	close(queue)
	running.Wait()
	return context.Cause(ctx)
}

// InOrder computes results 0 to n-1, at most ahead of them at once, and gives them to use in order.
func InOrder[R any](ctx context.Context, ahead, n int, compute func(ctx context.Context, i int) R, use func(R) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	var queue []chan R
	for i := range n {
		for next := i + len(queue); next < min(i+ahead, n); next++ {
			result := make(chan R, 1)
			queue = append(queue, result)
			running.Go(func() { result <- compute(ctx, next) })
		}
		result := <-queue[0]
		queue = queue[1:]
		if ctx.Err() != nil {
			break
		}
		if err := use(result); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// Ahead is InOrder as a sequence. An error, also that of the context, is the last thing yielded.
func Ahead[R any](ctx context.Context, ahead, n int, compute func(ctx context.Context, i int) (R, error)) iter.Seq2[R, error] {
	type result struct {
		value R
		err   error
	}
	return func(yield func(R, error) bool) {
		err := InOrder(ctx, ahead, n, func(ctx context.Context, i int) result {
			value, err := compute(ctx, i)
			return result{value, err}
		}, func(r result) error {
			if r.err == nil && !yield(r.value, nil) {
				return errEnough
			}
			return r.err
		})
		if err != nil && !errors.Is(err, errEnough) {
			var none R
			yield(none, err)
		}
	}
}

var errEnough = errors.New("no more is wanted")
