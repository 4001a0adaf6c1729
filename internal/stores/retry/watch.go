package retry

import (
	"context"
	"errors"
	"fmt"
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
}

type watchKey struct{}

// Watch starts to watch an attempt, which must use the returned context.
func (p Policy) Watch(ctx context.Context) (context.Context, *Watch) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &Watch{ctx: ctx, cancel: cancel, stall: p.Stall}
	w.timer = time.AfterFunc(p.Stall, func() { cancel(errStalled) })
	return context.WithValue(ctx, watchKey{}, w), w
}

// Progress tells the Watch of ctx, if it has one, that bytes have moved.
func Progress(ctx context.Context) {
	if w, ok := ctx.Value(watchKey{}).(*Watch); ok && ctx.Err() == nil {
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
