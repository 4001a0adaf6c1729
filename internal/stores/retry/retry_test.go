package retry

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so no real time passes.

func policy() Policy { return Policy{Attempts: 4, Delay: time.Second, Stall: time.Minute} }

func TestPausesGrowAndHonourTheServer(t *testing.T) {
	for _, after := range []time.Duration{0, 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Time
			err := policy().Do(t.Context(), func(context.Context) error {
				times = append(times, time.Now())
				return &Transient{Err: io.ErrClosedPipe, After: after}
			})
			if _, transient := errors.AsType[*Transient](err); transient || !errors.Is(err, io.ErrClosedPipe) || len(times) != 4 {
				t.Fatalf("%d attempts end in %#v", len(times), err)
			}
			for i := range 3 {
				half := time.Second << i / 2
				if pause, least := times[i+1].Sub(times[i]), max(after, half); pause < least || pause > least+half {
					t.Errorf("pause %d is %v, with Retry-After %v", i, pause, after)
				}
			}
		})
	}
}

func TestOnlyTransientErrorsAreRepeated(t *testing.T) {
	for _, last := range []error{nil, io.ErrClosedPipe} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			err := policy().Loop(t.Context(), func() error {
				attempts++
				if attempts == 1 {
					return &Transient{Err: io.ErrUnexpectedEOF}
				}
				return last
			})
			if !errors.Is(err, last) || attempts != 2 {
				t.Errorf("%d attempts end in %v, want 2 and %v", attempts, err, last)
			}
		})
	}
}

func TestTheContextEndsAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		err := policy().Loop(ctx, func() error { return &Transient{Err: io.ErrClosedPipe, After: time.Minute} })
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
			t.Errorf("the error is %v, after %v", err, time.Since(start))
		}
	})
}

func TestAWatchEndsOnlyWhatStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, watch := policy().Watch(t.Context())
		defer watch.End()
		for range 10 {
			time.Sleep(59 * time.Second)
			Progress(ctx)
		}
		watch.Suspend()
		time.Sleep(time.Hour)
		if ctx.Err() != nil {
			t.Fatal("a slow transfer or a slow caller counts as a stall")
		}
		watch.Resume()
		<-ctx.Done()
		if _, transient := errors.AsType[*Transient](watch.Explain(ctx.Err())); !transient {
			t.Error("a stall is not transient")
		}
	})
}
