// Package retry repeats an operation that failed for a passing reason, and
// gives up on one that has stopped moving.
package retry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/zarr/zarr/internal/base/lock"
)

// A Policy bounds the retries of one operation.
type Policy struct {
	Attempts int           // counting the first
	Delay    time.Duration // the longest first pause; each further one doubles
	Stall    time.Duration // how long an attempt may go without progress
}

// Patient returns the policy for a request that can take minutes in which no progress
// shows, such as a large copy or the joining of an upload's parts.
func (p Policy) Patient() Policy {
	p.Stall *= 10
	return p
}

// longestPause is the most that a server may ask us to wait. Past it, an error
// serves the user better than a program that seems to hang.
const longestPause = 2 * time.Minute

// Transient marks a failure that another attempt may not meet.
type Transient struct {
	Err   error
	After time.Duration // the pause that the server asked for

	// Refused says that the request is known to have had no effect.
	Refused bool
}

func (e *Transient) Error() string { return e.Err.Error() }

func (e *Transient) Unwrap() error { return e.Err }

// Do calls attempt until it returns anything but a [Transient] error, or the
// attempts run out. Each call runs under a [Watch] of its own.
func (p Policy) Do(ctx context.Context, attempt func(ctx context.Context) error) error {
	return p.Loop(ctx, func() error {
		ctx, watch := p.Watch(ctx)
		defer watch.End()
		return watch.Explain(attempt(ctx))
	})
}

// Loop is Do for an attempt that watches itself.
func (p Policy) Loop(ctx context.Context, attempt func() error) error {
	for n := 1; ; n++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := attempt()
		if err == nil {
			return nil
		}
		if err := p.Pause(ctx, n, err); err != nil {
			return err
		}
	}
}

// Pause waits after the nth attempt failed with err. It returns nil if another
// attempt should follow, and otherwise the error to report, which is no longer
// transient, so that nested loops do not multiply.
func (p Policy) Pause(ctx context.Context, n int, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	t, ok := errors.AsType[*Transient](err)
	switch {
	case !ok:
		return err
	case n >= p.Attempts:
		return fmt.Errorf("%w (tried %d times)", t.Err, n)
	case t.After > longestPause:
		return fmt.Errorf("%w (the server asks for a pause of %v)", t.Err, t.After.Round(time.Second))
	}
	half := p.Delay << (n - 1) / 2
	return Sleep(ctx, max(t.After, half)+rand.N(half+1))
}

// Sleep is [lock.Sleep] for a store. It returns the context's error and not its cause,
// which could pass for an answer such as "not found".
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		_ = lock.Sleep(ctx, d)
	}
	return ctx.Err()
}
