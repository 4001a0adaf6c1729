package reference

import (
	"container/list"
	"context"
	"sync"
)

// DefaultCache is how many bytes an index keeps of what it loads on demand.
const DefaultCache = 256 << 20

// maxLoads bounds the values that are loaded at once, whose memory the limit cannot count yet.
const maxLoads = 8

// A Cache keeps values that never change, up to a size, and drops the least recently used.
// The newest stays even if it is larger, or each chunk would load it again.
type Cache[K comparable, V any] struct {
	limit int64
	loads chan struct{}

	mu      sync.Mutex
	entries map[K]*cached[K, V]
	recent  list.List // of entries that are loaded
	size    int64
}

type cached[K comparable, V any] struct {
	key   K
	ready chan struct{}
	place *list.Element

	value     V
	size      int64
	err       error
	abandoned bool // its loader's context ended, which says nothing about the value
}

// NewCache returns a cache of up to limit bytes.
func NewCache[K comparable, V any](limit int64) *Cache[K, V] {
	return &Cache[K, V]{limit: limit, loads: make(chan struct{}, maxLoads), entries: map[K]*cached[K, V]{}}
}

// Get returns the value of key. Of the callers that lack it, one calls load, which
// also gives its size in bytes and does not use the cache. A failure is not kept.
func (c *Cache[K, V]) Get(ctx context.Context, key K, load func() (V, int64, error)) (value V, err error) {
	for {
		e, added := c.entry(key)
		if added {
			c.fill(ctx, e, load)
			return e.value, e.err
		}
		select {
		case <-ctx.Done():
			return value, context.Cause(ctx)
		case <-e.ready:
			if !e.abandoned {
				return e.value, e.err
			}
		}
	}
}

func (c *Cache[K, V]) entry(key K) (e *cached[K, V], added bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e = c.entries[key]; e == nil {
		e = &cached[K, V]{key: key, ready: make(chan struct{})}
		c.entries[key] = e
		return e, true
	}
	if e.place != nil {
		c.recent.MoveToFront(e.place)
	}
	return e, false
}

func (c *Cache[K, V]) fill(ctx context.Context, e *cached[K, V], load func() (V, int64, error)) {
	defer close(e.ready)
	select {
	case c.loads <- struct{}{}:
		e.value, e.size, e.err = load()
		<-c.loads
	case <-ctx.Done():
		e.err = context.Cause(ctx)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if e.err != nil {
		e.abandoned = ctx.Err() != nil
		delete(c.entries, e.key)
		return
	}
	const overhead = 256
	e.size += overhead
	e.place = c.recent.PushFront(e)
	c.size += e.size
	for c.size > c.limit && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*cached[K, V])
		c.size -= oldest.size
		delete(c.entries, oldest.key)
	}
}
