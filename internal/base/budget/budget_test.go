package budget

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, where sleeping takes no time, and a deadlock or a
// goroutine that is left behind is a failure.

var errFailed = errors.New("failed")

// A gauge counts the tasks that run at once.
type gauge struct {
	mu              sync.Mutex
	now, peak, done int
}

func (g *gauge) work(d time.Duration) error {
	g.mu.Lock()
	g.now++
	g.peak = max(g.peak, g.now)
	g.mu.Unlock()
	time.Sleep(d)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now--
	g.done++
	return nil
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func TestEachRunsEveryTaskOnceAndAsManyAtOnceAsThePoolAllows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, size := range []int{0, 1, 3, 50} {
			pool := NewPool(size)
			for _, n := range []int{0, 1, 2, 20} {
				var g gauge
				calls := make([]int, n)
				expectError(t, pool.Each(t.Context(), n, func(i int) error {
					calls[i]++
					return g.work(time.Second)
				}), nil)
				expect(t, "each ran once", slices.Equal(calls, slices.Repeat([]int{1}, n)), true)
				expect(t, "tasks at once", g.peak, min(max(size, 1), n))
			}
		}
	})
}

func TestNestedCallsShareThePool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(3)
		var g gauge
		expectError(t, pool.Each(t.Context(), 5, func(int) error {
			return pool.Each(t.Context(), 5, func(int) error { return g.work(time.Second) })
		}), nil)
		expect(t, "tasks", g.done, 25)
		expect(t, "tasks at once", g.peak, 3)
	})
}

func TestAfterAFailureEachStartsNoTaskAndWaitsForTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		expectError(t, NewPool(3).Each(t.Context(), 100, func(i int) error {
			if i == 1 {
				time.Sleep(time.Second)
				return errFailed
			}
			_ = g.work(time.Minute)
			return errors.New("a later failure")
		}), errFailed)
		expect(t, "other tasks", g.done, 2)
	})
}

func TestNothingStartsOnceTheContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errFailed)
	task := func(int) error { return errors.New("a task ran") }
	expectError(t, NewPool(3).Each(ctx, 1, task), errFailed)
	expectError(t, NewPool(3).Each(ctx, 9, task), errFailed)
	expectError(t, Range(ctx, NewPool(3), slices.Values([]int{1}), func(_ context.Context, i int) error { return task(i) }), errFailed)
	expectError(t, InOrder(ctx, 2, 9, func(_ context.Context, i int) int { return i }, task), errFailed)
}

func TestRangeTakesAtMostOneItemAheadOfItsWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		var finished, sum atomic.Int64
		items := func(yield func(int64) bool) {
			for i := int64(0); i < 20 && yield(i); i++ {
				expect(t, "at most 3 taken by workers", i+1-finished.Load() <= 3, true)
			}
		}
		expectError(t, Range(t.Context(), NewPool(3), items, func(_ context.Context, i int64) error {
			defer finished.Add(1)
			sum.Add(i)
			return g.work(time.Second)
		}), nil)
		expect(t, "sum of the items", sum.Load(), 19*20/2)
		expect(t, "tasks at once", g.peak, 3)
	})
}

func TestAFailureOfATaskOrOfTheSequenceCancelsTheRest(t *testing.T) {
	for _, fromSequence := range []error{nil, errFailed} {
		synctest.Test(t, func(t *testing.T) {
			stopped := false
			endless := func(yield func(int, error) bool) {
				for more := yield(0, nil) && yield(1, nil); more; {
					more = yield(2, fromSequence)
				}
				stopped = true
			}
			expectError(t, Range2(t.Context(), NewPool(3), endless, func(ctx context.Context, i int) error {
				if i == 2 {
					expectError(t, fromSequence, nil) // an item that comes with an error is not worked on
					return errFailed
				}
				<-ctx.Done()
				return ctx.Err()
			}), errFailed)
			expect(t, "the sequence was stopped", stopped, true)
		})
	}
}

func TestInOrderKeepsTheOrderWhenLaterResultsComeFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		var started atomic.Int64
		used := 0
		compute := func(_ context.Context, i int) int {
			started.Add(1)
			_ = g.work(time.Duration(10-i) * time.Second)
			return i
		}
		expectError(t, InOrder(t.Context(), 3, 10, compute, func(i int) error {
			time.Sleep(time.Minute) // a slow user must not let results pile up
			expect(t, "result", i, used)
			expect(t, "results begun", int(started.Load()), min(used+3, 10))
			used++
			return nil
		}), nil)
		expect(t, "results", used, 10)
		expect(t, "tasks at once", g.peak, 3)
	})
}

func TestInOrderCancelsAndAwaitsWhatItNoLongerNeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		compute := func(ctx context.Context, i int) error {
			if i > 0 {
				<-ctx.Done()
			}
			return g.work(time.Second)
		}
		expectError(t, InOrder(t.Context(), 3, 10, compute, func(error) error { return errFailed }), errFailed)
		expect(t, "tasks", g.done, 3)
	})
}

func TestALimitAdmitsWhatFitsAndAnOversizedTaskAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimit(10)
		for need, want := range map[int64]int{3: 3, 5: 2, 10: 1, 99: 1} {
			var g gauge
			expectError(t, NewPool(8).Each(t.Context(), 8, func(int) error {
				return limit.With(t.Context(), need, func() error { return g.work(time.Second) })
			}), nil)
			expect(t, "tasks at once", g.peak, want)
		}
	})
}

func TestALimitLosesNothingToAFailureOrToATaskThatGaveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimit(10)
		expectError(t, limit.With(t.Context(), 10, func() error { return errFailed }), errFailed)
		expectError(t, limit.Take(t.Context(), 6), nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expectError(t, limit.Take(ctx, 6), context.DeadlineExceeded)
		limit.Give(6)
		expectError(t, limit.Take(t.Context(), 10), nil)
	})
}

func TestATaskWithMuchScratchSpaceCountsAsSeveralWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(8, 4, 800) // half of the memory is for the four workers
		for scratch, want := range map[int64]int{0: 4, 100: 4, 150: 2, 9999: 1} {
			var g gauge
			expectError(t, b.Each(t.Context(), 8, func(int) error {
				return b.Compute(t.Context(), scratch, func() error { return g.work(time.Second) })
			}), nil)
			expect(t, "tasks at once", g.peak, want)
		}
	})
}

func TestRangeWorksOnAGoroutineThatIsLockedToItsThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var calls atomic.Int64
	err := Range(t.Context(), NewPool(4), slices.Values(make([]int, 1000)), func(context.Context, int) error {
		calls.Add(1)
		runtime.Gosched()
		return nil
	})
	if err != nil || calls.Load() != 1000 {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
}

func TestSpreadStartsApartAndSharesWhatIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 127, 128, 257, 1000} {
			calls := make([]int, n)
			expectError(t, NewPool(4).Spread(t.Context(), n, func(i int) error { calls[i]++; return nil }), nil)
			expect(t, "each is called once", slices.Equal(calls, slices.Repeat([]int{1}, n)), true)
		}

		start, began := time.Now(), make([]time.Duration, 400)
		expectError(t, NewPool(4).Spread(t.Context(), len(began), func(i int) error {
			began[i] = time.Since(start)
			if time.Sleep(time.Microsecond); i < 40 {
				time.Sleep(time.Second)
			}
			return nil
		}), nil)
		expect(t, "the wait of the stretches' first calls", began[0]+began[100]+began[200]+began[300], 0)
		expect(t, "the time of 40 slow neighbours", time.Since(start).Round(time.Second), 10*time.Second)
	})
}

func TestAPartIsBoundByItselfAndByTheWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		whole := New(1, 1, 200) // of which half is for Bytes
		part := whole.Part(70, 10)
		free := func(l Limit, n int64) bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return l.With(ctx, n, func() error { return nil }) == nil
		}
		_ = part.Bytes.With(t.Context(), 50, func() error {
			if !free(part.Bytes, 10) || free(part.Bytes, 11) || !free(whole.Bytes, 50) || free(whole.Bytes, 51) {
				t.Error("the part does not hold 50 of its own 60, and of the whole's 100")
			}
			return nil
		})
		_ = whole.Bytes.With(t.Context(), 95, func() error {
			if free(part.Bytes, 6) {
				t.Error("the part has passed the whole")
			}
			return nil
		})
		if !free(part.Bytes, 60) || !free(whole.Bytes, 100) {
			t.Error("something was not given back")
		}
	})
}
