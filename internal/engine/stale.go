package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/nd"
)

// A StaleCheck tells whether an array's document still describes its chunks.
type StaleCheck interface {
	// Fetch reads the document, with a request that begins after the call.
	Fetch(ctx context.Context) error
	// Verdict fails if the selected elements were not the array's at the last fetch.
	// sawGap says that a chunk was missing or undecodable.
	Verdict(sel nd.Selection, sawGap bool) error
	// Cheap reports whether a fetch after every read is affordable.
	Cheap() bool
	// Age is the time since the last fetch began. It is Never if there is none to go by.
	Age() time.Duration
	// Changes counts how often a fetch has found another document than the one before.
	Changes() int64
}

// Never is the age of a fetch that has not been made.
const Never = time.Duration(math.MaxInt64)

// readTrust is how long a stale check lasts for a reader, where one is not cheap.
const readTrust = time.Second

// CheckStale fails if the selected elements are no longer the array's.
func (a *Array) CheckStale(ctx context.Context, sel nd.Selection, sawGap bool) error {
	if a.Stale == nil {
		return nil
	}
	if err := a.Budget.Requests.With(ctx, 1, func() error { return a.Stale.Fetch(ctx) }); err != nil {
		return err
	}
	return a.Stale.Verdict(sel, sawGap)
}

// routineChecks makes the stale checks that fall due during a walk, beside its requests.
type routineChecks struct {
	*walk
	every  time.Duration
	cancel context.CancelCauseFunc

	busy, failed atomic.Bool
	running      sync.WaitGroup
}

func (c *routineChecks) startIfDue() {
	if c.Stale == nil || c.Stale.Cheap() || c.Stale.Age() < c.every || !c.busy.CompareAndSwap(false, true) {
		return
	}
	c.running.Go(func() {
		defer c.busy.Store(false)
		if err := c.CheckStale(c.ctx, c.reach, false); err != nil {
			c.failed.Store(true)
			c.cancel(err)
		}
	})
}

func (c *routineChecks) wait() (failed bool) {
	c.running.Wait()
	return c.failed.Load()
}

// An array that is appended to all the time changes during every attempt.
const maxRereads = 3

// run reads, and then makes sure that it has read this array. An object that was absent
// while the document changed is asked for again, since the array may have been replaced
// by one like it, and been away for a moment.
func (r *reader) run(rs Regions) error {
	r.reach = rs.Reach(len(r.Grid))
	if r.Stale == nil {
		return r.objects(rs, nil)
	}
	if r.Stale.Cheap() && r.Stale.Age() == Never { // so that a change shows
		if err := r.CheckStale(r.ctx, r.reach, false); err != nil {
			return err
		}
	}
	var again []int
	for rereads := 0; ; rereads++ {
		changes := r.Stale.Changes()
		err := r.objects(rs, again)
		if err != nil && !errors.As(err, new(*fault.Corrupt)) {
			return err
		}
		suspect := err != nil || r.sawFill.Load()
		if suspect || r.Stale.Cheap() || r.Stale.Age() >= readTrust {
			err = cmp.Or(r.CheckStale(r.ctx, r.reach, suspect), err)
		} else {
			err = r.Stale.Verdict(r.reach, false)
		}
		again = r.missing
		r.missing = nil
		if err != nil || again == nil || r.Stale.Changes() == changes || rereads == maxRereads {
			return err
		}
	}
}

// mayCommit fails if the array is no longer the writer's. It waits for a stale check that is overdue.
// The caller holds the slot of a request.
func (w *writer) mayCommit() error {
	if w.Stale == nil || w.Stale.Cheap() && !w.Unawaited {
		return nil
	}
	if w.Stale.Cheap() || w.Stale.Age() >= lock.Trust {
		if err := w.Stale.Fetch(w.ctx); err != nil {
			return err
		}
	}
	return w.Stale.Verdict(w.reach, true)
}
