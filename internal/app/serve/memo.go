package serve

import (
	"context"
	"sync"
	"time"

	"github.com/zarr/zarr/internal/base/lock"
)

const (
	minMemoAge   = time.Second
	maxMemoBytes = 64 << 20
	memoOverhead = 512
)

// A memo keeps results for ten times as long as they took to make, and at least a
// second: a small store is always current, and a large one is not walked without pause.
// The zero memo is empty.
type memo[T any] struct {
	loading lock.Table

	mu      sync.Mutex
	entries map[string]memoEntry[T]
	bytes   int // it also counts what has been replaced, which only empties the memo sooner
}

type memoEntry[T any] struct {
	value   T
	expires time.Time
}

// get returns the result for key. Callers wait for each other, so that they share one load.
// A failure is not kept.
func (m *memo[T]) get(ctx context.Context, key string, load func() (value T, size int, err error)) (none T, _ error) {
	unlock, err := m.loading.Lock(ctx, key)
	if err != nil {
		return none, err
	}
	defer unlock()
	m.mu.Lock()
	e := m.entries[key]
	m.mu.Unlock()
	start := time.Now()
	if !start.After(e.expires) {
		return e.value, nil
	}
	value, size, err := load()
	if err != nil {
		return none, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil || m.bytes > maxMemoBytes {
		m.entries, m.bytes = map[string]memoEntry[T]{}, 0
	}
	m.entries[key] = memoEntry[T]{value, time.Now().Add(max(minMemoAge, 10*time.Since(start)))}
	m.bytes += len(key) + memoOverhead + size
	return value, nil
}
