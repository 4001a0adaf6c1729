package lock

import (
	"context"
	"sync/atomic"
)

// A Joint lets goroutines that ask the same question share one request. The zero value is ready.
type Joint struct {
	queue    Table
	begun    atomic.Int64
	answered int64 // the number of the last call of ask that succeeded
}

// Do calls ask, unless another goroutine's call begins after this one and succeeds first.
func (j *Joint) Do(ctx context.Context, ask func() error) error {
	tooEarly := j.begun.Load()
	done, err := j.queue.Lock(ctx, "")
	if err != nil {
		return err
	}
	defer done()
	if j.answered > tooEarly {
		return nil
	}
	number := j.begun.Add(1)
	if err := ask(); err != nil {
		return err
	}
	j.answered = number
	return nil
}
