package blocks

import (
	"container/list"
	"context"
	"slices"
	"sync"
)

// A cache holds the blocks that were used last, and knows which are on their way.
type cache struct {
	capacity int64

	mu     sync.Mutex
	held   map[int64]*list.Element
	recent list.List // of entry, the latest first
	claims []*claim
}

type entry struct {
	n     int64
	block []byte
}

// A claim is a request under way, for which others wait rather than repeat it.
type claim struct {
	run
	done chan struct{}
}

// getOrClaim returns block n, or else a claim on the part of around that has to be fetched for it.
func (c *cache) getOrClaim(ctx context.Context, n int64, around run) ([]byte, *claim, error) {
	for {
		c.mu.Lock()
		if e := c.held[n]; e != nil {
			c.recent.MoveToFront(e)
			c.mu.Unlock()
			return e.Value.(entry).block, nil, nil
		}
		i := slices.IndexFunc(c.claims, func(other *claim) bool { return other.first <= n && n < other.end })
		if i < 0 {
			for c.held[around.first] != nil {
				around.first++
			}
			for c.held[around.end-1] != nil {
				around.end--
			}
			mine := &claim{around, make(chan struct{})}
			c.claims = append(c.claims, mine)
			c.mu.Unlock()
			return nil, mine, nil
		}
		done := c.claims[i].done
		c.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

func (c *cache) release(mine *claim) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.claims = slices.DeleteFunc(c.claims, func(other *claim) bool { return other == mine })
	close(mine.done)
}

// isCrowded reports whether half of the room is taken.
func (c *cache) isCrowded() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int64(len(c.held)) > c.capacity/2
}

// touch reports whether block n is held, and counts that as a use.
func (c *cache) touch(n int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.held[n]
	if e != nil {
		c.recent.MoveToFront(e)
	}
	return e != nil
}

func (c *cache) put(n int64, block []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.held[n]; e != nil {
		c.recent.MoveToFront(e)
		return
	}
	if c.held == nil {
		c.held = map[int64]*list.Element{}
	}
	c.held[n] = c.recent.PushFront(entry{n, block})
	if int64(len(c.held)) > c.capacity {
		delete(c.held, c.recent.Remove(c.recent.Back()).(entry).n)
	}
}

func (c *cache) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held = nil
	c.recent.Init()
}
