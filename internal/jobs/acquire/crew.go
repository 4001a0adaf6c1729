package acquire

import (
	"cmp"
	"context"
	"sync"
)

// A task may be run again after it has failed.
type task func(context.Context) error

// A crew runs tasks in the background. It keeps a task that fails, with all that it holds, to try it again.
// Its methods other than stop are called with its lock held.
type crew struct {
	sync.Mutex
	changed sync.Cond

	values     context.Context // never ends
	ctx        context.Context // of the tasks
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	running int
	failed  []task
	failure error // the first that has not been reported
}

func newCrew(ctx context.Context) *crew {
	c := &crew{values: context.WithoutCancel(ctx)}
	c.changed.L = c
	c.ctx, c.cancel = context.WithCancel(c.values)
	return c
}

func (c *crew) start(do task) {
	c.running++
	ctx := c.ctx
	c.goroutines.Go(func() {
		err := do(ctx)
		c.Lock()
		defer c.Unlock()
		if c.running--; err != nil {
			c.failed = append(c.failed, do)
		}
		c.note(err)
	})
}

// note keeps an error, if it is one, for report, and wakes the caller of await.
func (c *crew) note(err error) {
	c.failure = cmp.Or(c.failure, err)
	c.changed.Broadcast()
}

// report returns a failure, once.
func (c *crew) report() (err error) {
	err, c.failure = c.failure, nil
	return err
}

// retry starts the tasks that have failed.
func (c *crew) retry() {
	for _, do := range c.failed {
		c.start(do)
	}
	c.failed, c.failure = nil, nil
}

// await waits until ready is true, or no task runs. It gives up the lock meanwhile.
func (c *crew) await(ctx context.Context, ready func() bool) error {
	defer context.AfterFunc(ctx, func() {
		c.Lock()
		defer c.Unlock()
		c.changed.Broadcast()
	})()
	for ctx.Err() == nil && c.running > 0 && !ready() {
		c.changed.Wait()
	}
	return context.Cause(ctx)
}

// stop interrupts all goroutines, and waits for them. Their tasks can be tried again.
func (c *crew) stop() {
	c.cancel()
	c.goroutines.Wait()
	c.ctx, c.cancel = context.WithCancel(c.values)
	c.failure = nil
}
