package engine

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"time"
)

// A Cache keeps shard indexes and decoded chunks, and drops the least recently
// used. Its entries are grouped by object, since a write outdates a whole object.
type Cache struct {
	maxBytes int64
	maxAge   time.Duration

	mu      sync.Mutex
	objects map[string]map[any]*entry
	recent  list.List // of entries that are ready
	bytes   int64
}

type entry struct {
	object string
	id     any
	born   time.Time
	ready  chan struct{}

	value any
	size  int64
	err   error
	place *list.Element
}

// entryOverhead is about what an entry takes beside its value.
const entryOverhead = 384

// NewCache returns a cache whose entries are used for at most maxAge.
func NewCache(maxBytes int64, maxAge time.Duration) *Cache {
	return &Cache{maxBytes: maxBytes, maxAge: maxAge, objects: map[string]map[any]*entry{}}
}

// get returns an entry's value. Callers that miss at the same time share one load,
// which moves born back if it makes the value from an older entry.
func (c *Cache) get(ctx context.Context, object string, id any, load func(born *time.Time) (value any, size int64, err error)) (any, error) {
	asked := time.Now()
	for {
		e, added := c.findOrAdd(object, id)
		if added {
			e.value, e.size, e.err = load(&e.born)
			c.finish(e)
			return e.value, e.err
		}
		select {
		case <-e.ready:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		// Another caller's failure may be its own, such as its context ending.
		// A slow load may have been too old before it was joined.
		if (e.err == nil || errors.Is(e.err, errAbsent)) && asked.Sub(e.born) <= c.maxAge {
			return e.value, e.err
		}
	}
}

// findOrAdd returns an entry. One that it has added is the caller's to load and to finish.
func (c *Cache) findOrAdd(object string, id any) (e *entry, added bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.objects[object][id]; e != nil {
		if e.place == nil {
			return e, false
		}
		if time.Since(e.born) <= c.maxAge {
			c.recent.MoveToFront(e.place)
			return e, false
		}
		c.remove(e)
	}
	if c.objects[object] == nil {
		c.objects[object] = map[any]*entry{}
	}
	e = &entry{object: object, id: id, born: time.Now(), ready: make(chan struct{})}
	c.objects[object][id] = e
	return e, true
}

func (c *Cache) finish(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.ready)
	switch {
	case c.objects[e.object][e.id] != e: // a write has dropped it
	case e.err != nil:
		c.remove(e)
	default:
		e.place = c.recent.PushFront(e)
		c.bytes += e.size + entryOverhead
		for c.bytes > c.maxBytes && c.recent.Len() > 0 {
			c.remove(c.recent.Back().Value.(*entry))
		}
	}
}

func (c *Cache) remove(e *entry) {
	if e.place != nil {
		c.recent.Remove(e.place)
		c.bytes -= e.size + entryOverhead
	}
	delete(c.objects[e.object], e.id)
	if len(c.objects[e.object]) == 0 {
		delete(c.objects, e.object)
	}
}

// drop forgets an object. A nil cache holds nothing.
func (c *Cache) drop(object string) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.objects[object] {
		c.remove(e)
	}
}

// Clear forgets everything.
func (c *Cache) Clear() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.objects)
	c.recent.Init()
	c.bytes = 0
}
