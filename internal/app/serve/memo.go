package serve

import (
	"context"
	"sync"
	"time"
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
	mu      sync.Mutex
	entries map[string]*memoEntry[T]
	bytes   int
}

type memoEntry[T any] struct {
	turn    chan struct{} // held by whoever looks at the rest
	value   T
	expires time.Time
}

// get returns the result for key. Callers take turns, so that they share one load.
// A failure is not kept.
func (m *memo[T]) get(ctx context.Context, key string, load func() (value T, size int, err error)) (none T, _ error) {
	e := m.entry(key)
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if start := time.Now(); start.After(e.expires) {
		value, size, err := load()
		if err != nil {
			return none, err
		}
		e.value, e.expires = value, time.Now().Add(max(minMemoAge, 10*time.Since(start)))
		m.mu.Lock()
		defer m.mu.Unlock()
		m.bytes += size
	}
	return e.value, nil
}

func (m *memo[T]) entry(key string) *memoEntry[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries[key] == nil {
		// bytes also counts what has been replaced, which only makes this come sooner.
		if m.entries == nil || m.bytes > maxMemoBytes {
			m.entries, m.bytes = map[string]*memoEntry[T]{}, 0
		}
		m.entries[key] = &memoEntry[T]{turn: make(chan struct{}, 1)}
		m.bytes += len(key) + memoOverhead
	}
	return m.entries[key]
}
