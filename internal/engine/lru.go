package engine

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// An lru keeps values up to a size, and drops the least recently used. Its entries are
// grouped by object, since a write outdates a whole object.
type lru struct {
	maxBytes int64
	maxAge   time.Duration // 0 for any

	mu      sync.Mutex
	objects map[string]map[any]*entry
	recent  list.List // of entries that are ready
	bytes   int64
}

type entry struct {
	object string
	id     any
	ready  chan struct{}

	// Whoever has added the entry sets these, before it is ready.
	born  time.Time // no later than the request that gave the value
	value any       // or nil, if there is none to keep
	size  int64

	place *list.Element
}

// entryOverhead is about what an entry takes beside its value.
const entryOverhead = 384

func newLRU(maxBytes int64, maxAge time.Duration) *lru {
	return &lru{maxBytes: maxBytes, maxAge: maxAge, objects: map[string]map[any]*entry{}}
}

// fresh reports whether an entry that is ready may be used for a read that began at the given time.
func (c *lru) fresh(e *entry, at time.Time) bool {
	return e.value != nil && (c.maxAge == 0 || at.Sub(e.born) <= c.maxAge)
}

// claim returns an entry, which another caller may still be loading. One that it has
// added is the caller's to load and to finish.
func (c *lru) claim(object string, id any) (e *entry, added bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.use(object, id); e != nil {
		return e, false
	}
	if c.objects[object] == nil {
		c.objects[object] = map[any]*entry{}
	}
	e = &entry{object: object, id: id, born: time.Now(), ready: make(chan struct{})}
	c.objects[object][id] = e
	return e, true
}

// find returns an entry that is ready, or nil.
func (c *lru) find(object string, id any) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.use(object, id); e != nil && e.place != nil {
		return e
	}
	return nil
}

func (c *lru) use(object string, id any) *entry {
	e := c.objects[object][id]
	switch {
	case e == nil || e.place == nil:
	case c.fresh(e, time.Now()):
		c.recent.MoveToFront(e.place)
	default:
		c.remove(e)
		return nil
	}
	return e
}

func (e *entry) wait(ctx context.Context) error {
	select {
	case <-e.ready:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *lru) finish(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.ready)
	switch {
	case c.objects[e.object][e.id] != e: // a write has dropped it
	case e.value == nil || e.size+entryOverhead > c.maxBytes:
		c.remove(e)
	default:
		e.place = c.recent.PushFront(e)
		c.bytes += e.size + entryOverhead
		for c.bytes > c.maxBytes {
			c.remove(c.recent.Back().Value.(*entry))
		}
	}
}

func (c *lru) remove(e *entry) {
	if e.place != nil {
		c.recent.Remove(e.place)
		c.bytes -= e.size + entryOverhead
	}
	delete(c.objects[e.object], e.id)
	if len(c.objects[e.object]) == 0 {
		delete(c.objects, e.object)
	}
}

func (c *lru) drop(object string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.objects[object] {
		c.remove(e)
	}
}

func (c *lru) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.objects)
	c.recent.Init()
	c.bytes = 0
}
