package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/format/chain"
)

// A Queue holds the changes to parts of objects that wait for their object's lock. Whoever gets the
// lock stores them all with its own, so that the object is rewritten once. The zero value is ready.
type Queue struct {
	mu      sync.Mutex
	waiting map[string][]*change
}

// A change is what one write does to one object.
type change struct {
	*writer
	part *cell

	// Whoever takes it from the queue ends its wait for the lock, sets the outcome, and closes settled.
	taken   context.CancelFunc
	settled chan struct{}
	err     error
	alone   bool // nothing was stored, and it has to try by itself
}

func (q *Queue) add(key string, c *change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting == nil {
		q.waiting = map[string][]*change{}
	}
	q.waiting[key] = append(q.waiting[key], c)
}

// take removes own from the queue, with those that join says may come with it, and returns
// them in their order. It returns none if another writer has taken own.
func (q *Queue) take(key string, own *change, join func(*change) bool) (taken []*change) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !slices.Contains(q.waiting[key], own) {
		return nil
	}
	var left []*change
	for _, c := range q.waiting[key] {
		if c == own || join(c) {
			c.taken()
			taken = append(taken, c)
		} else {
			left = append(left, c)
		}
	}
	q.waiting[key] = left
	if left == nil {
		delete(q.waiting, key)
	}
	return taken
}

// joins reports whether w would store c just as c's own writer would. Handles with one queue
// have one document and one store, but may differ in their options.
func (w *writer) joins(c *change) bool {
	return c.ctx.Err() == nil && c.Budget == w.Budget && c.Cache == w.Cache && slices.Equal(c.Shape, w.Shape)
}

// together changes part of an object, in one commit with other writes if any are waiting. It is
// not done if that commit has stored nothing, since another's change may be what has failed.
func (w *writer) together(c *chain.Chain, key string, part *cell) (done bool, err error) {
	waiting, taken := context.WithCancel(w.ctx)
	defer taken()
	own := &change{writer: w, part: part, taken: taken, settled: make(chan struct{})}
	w.Queue.add(key, own)
	unlock, err := w.Budget.Keys.Lock(waiting, w.Path+key)
	changes := w.Queue.take(key, own, func(other *change) bool { return err == nil && w.joins(other) })
	if err == nil {
		defer unlock()
	}
	switch {
	case changes == nil:
		// Even after a cancellation, since the commit is reading the caller's values.
		<-own.settled
		return !own.alone, own.err
	case err != nil:
		return true, err
	case len(changes) == 1:
		return true, w.replace(c, key, part, true)
	}
	w.commitAll(c, key, changes)
	return !own.alone, own.err
}

// commitAll stores changes in one commit, which goes on as long as one of their writers wants it.
func (w *writer) commitAll(c *chain.Chain, key string, changes []*change) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(w.ctx))
	defer cancel()
	var gone atomic.Int64
	all := cell{coords: changes[0].part.coords}
	reaches := make(Regions, len(changes))
	for i, change := range changes {
		all.regions = append(all.regions, change.part.regions...)
		reaches[i].Selection = change.reach
		stop := context.AfterFunc(change.ctx, func() {
			if gone.Add(1) == int64(len(changes)) {
				cancel()
			}
		})
		defer stop()
	}

	joint := writer{walk: w.walk}
	joint.ctx, joint.reach = ctx, reaches.Reach(len(w.Grid))
	err := errors.New("the commit has panicked")
	defer func() {
		for _, change := range changes {
			// What the store has failed to take may be there, and must not be stored again.
			change.alone = err != nil && !errors.As(err, new(storeError))
			change.err = err
			if errors.Is(err, context.Canceled) && ctx.Err() != nil {
				change.err = context.Cause(change.ctx)
			}
			close(change.settled)
		}
	}()
	err = joint.replace(c, key, &all, true)
}

// A storeError is the failure of a request that changes an object.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

func sent(err error) error {
	if err != nil {
		return storeError{err}
	}
	return nil
}
