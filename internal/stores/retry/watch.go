package retry

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

var errStalled = errors.New("stalled")

// A Watch cancels a context once nothing has moved for a while. A transfer of
// any size can take as long as it needs, which a deadline would not allow.
type Watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	stall  time.Duration

	moving    atomic.Pointer[func() bool]
	reprieves atomic.Int32 // that moving has granted since the last call of Progress
}

type watchKey struct{}

// Watch starts to watch an attempt, which must use the returned context.
func (p Policy) Watch(ctx context.Context) (context.Context, *Watch) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &Watch{ctx: ctx, cancel: cancel, stall: p.Stall}
	w.timer = time.AfterFunc(p.Stall, w.expire)
	return context.WithValue(ctx, watchKey{}, w), w
}

// maxReprieves ends a request that hangs on a connection which others keep busy.
const maxReprieves = 10

func (w *Watch) expire() {
	if moving := w.moving.Load(); moving != nil && w.ctx.Err() == nil && (*moving)() && w.reprieves.Add(1) <= maxReprieves {
		w.Resume()
		return
	}
	w.cancel(errStalled)
}

// AskBeforeCancelling makes the Watch of ctx, if it has one, wait on while moving reports
// progress that nobody can announce.
func AskBeforeCancelling(ctx context.Context, moving func() bool) {
	if w, ok := ctx.Value(watchKey{}).(*Watch); ok {
		w.moving.Store(&moving)
	}
}

// Progress tells the Watch of ctx, if it has one, that bytes have moved.
func Progress(ctx context.Context) {
	if w, ok := ctx.Value(watchKey{}).(*Watch); ok && ctx.Err() == nil {
		w.reprieves.Store(0)
		w.Resume()
	}
}

// Suspend stops the clock, for the time in which the caller is the one who is slow.
func (w *Watch) Suspend() { w.timer.Stop() }

// Resume starts the clock afresh.
func (w *Watch) Resume() { w.timer.Reset(w.stall) }

// Hurry allows only d more.
func (w *Watch) Hurry(d time.Duration) { w.timer.Reset(d) }

// End cancels the attempt's context and releases the timer.
func (w *Watch) End() {
	w.cancel(nil)
	w.timer.Stop()
}

// Explain replaces the error of an attempt that w cancelled by a transient one.
func (w *Watch) Explain(err error) error {
	if err != nil && errors.Is(context.Cause(w.ctx), errStalled) {
		return &Transient{Err: fmt.Errorf("the server made no progress for %v", w.stall)}
	}
	return err
}
