package lock

import (
	"context"
	"sync/atomic"
	"time"
)

// Trust is how long a writer may go on after it has seen that its array is still there. Where
// there are no locks, whoever removes an array waits that out before it reuses the folder.
// In files another machine may have locks, and not wait, so there a writer without one looks each time.
const Trust = 400 * time.Millisecond

// A Permit is a writer's knowledge that it may go on. The zero value has none.
type Permit struct {
	joint Joint
	asked atomic.Pointer[time.Time]
}

// Grant says that the writer was allowed to go on at the given time.
func (p *Permit) Grant(at time.Time) { p.asked.Store(&at) }

// Renew calls ask, or shares a call that begins after this one.
func (p *Permit) Renew(ctx context.Context, ask func() error) error {
	return p.joint.Do(ctx, func() error {
		now := time.Now()
		err := ask()
		if err == nil {
			p.Grant(now)
		}
		return err
	})
}

// Keep is Renew, unless the last answer can still be trusted.
func (p *Permit) Keep(ctx context.Context, ask func() error) error {
	if asked := p.asked.Load(); asked != nil && Since(*asked) < Trust {
		return nil
	}
	return p.Renew(ctx, ask)
}

// Since is time.Since by both clocks, because the steady one stands still while a machine sleeps.
func Since(t time.Time) time.Duration { return max(time.Since(t), time.Since(t.Round(0))) }
