package contend

import (
	"context"
	"sync"
)

// Turns lets the goroutines of one process queue for a key instead of racing
// for it. The zero value is ready.
type Turns struct {
	mu   sync.Mutex
	busy map[string]chan struct{}
}

// Take waits for the key's turn, which lasts until done is called.
func (t *Turns) Take(ctx context.Context, key string) (done func(), err error) {
	for {
		t.mu.Lock()
		over, taken := t.busy[key]
		if !taken {
			if t.busy == nil {
				t.busy = map[string]chan struct{}{}
			}
			over = make(chan struct{})
			t.busy[key] = over
			t.mu.Unlock()
			return func() {
				t.mu.Lock()
				delete(t.busy, key)
				t.mu.Unlock()
				close(over)
			}, nil
		}
		t.mu.Unlock()
		select {
		case <-over:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
