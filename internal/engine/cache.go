package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/zarrerr"
)

// A Cache keeps decoded chunks, which are trusted for a time, and shard indexes, which never are.
// The two are kept apart, since an index that chunks had pushed out would cost a request.
type Cache struct {
	chunks, indexes *lru
	loading         atomic.Int64 // the bytes of the chunks that reads have claimed and not finished
}

// indexBytes is the room for indexes that every cache has.
const indexBytes = 8 << 20

// NewCache returns a cache whose chunks are used for at most maxAge, or for any time if that
// is 0. With no bytes, or a negative age, it keeps only indexes.
func NewCache(maxBytes int64, maxAge time.Duration) *Cache {
	forIndexes := maxBytes / 8
	forChunks := maxBytes - forIndexes
	if maxAge < 0 {
		forChunks = 0
	}
	return &Cache{chunks: newLRU(forChunks, maxAge), indexes: newLRU(indexBytes+forIndexes, 0)}
}

func (c *Cache) keepsChunks() bool { return c != nil && c.chunks.maxBytes > 0 }

// Clear forgets everything. A nil cache holds nothing.
func (c *Cache) Clear() {
	if c != nil {
		c.chunks.clear()
		c.indexes.clear()
	}
}

// forget drops what the cache has of an object.
func (a *Array) forget(key string) {
	if a.Cache != nil {
		a.Cache.chunks.drop(a.cacheName(key))
		a.Cache.indexes.drop(a.cacheName(key))
	}
}

// cacheName is the same for all handles on an object, so that a write through one shows in all.
func (a *Array) cacheName(key string) string { return a.Address + "/" + a.Path + key }

// A chunkID names a decoded chunk within its object.
type chunkID struct {
	array  any
	coords string
}

// A wantedChunk is one that a read takes elements from.
type wantedChunk struct {
	object  string
	id      chunkID
	box     nd.Box
	chain   *chain.Chain // of its object
	regions Regions

	entry *entry
	own   bool // this read loads the entry
}

// readCached reads through the cache. It returns false if the regions are better read past it.
func (a *Array) readCached(ctx context.Context, rs Regions) (done bool, err error) {
	asked := time.Now()
	chunks, ok, err := a.wantedChunks(rs)
	for ok && err == nil && len(chunks) > 0 {
		if ok, err = a.loadChunks(ctx, chunks); ok && err == nil {
			chunks, err = a.takeChunks(ctx, chunks, asked)
		}
	}
	return ok || err != nil, err
}

// wantedChunks lists the chunks that the regions touch. It declines so many that they would push
// much else out, and uncompressed ones so large that to fetch all of one takes several requests.
func (a *Array) wantedChunks(rs Regions) (wanted []wantedChunk, ok bool, err error) {
	room := a.Cache.chunks.maxBytes / 2
	objects := rs.split(a.Grid)
	for i := range objects.len() {
		var object cell
		objects.at(i, &object)
		c, err := a.Chain(object.coords, false)
		if err != nil {
			return nil, false, err
		}
		leaf, shape := c.Leaf(), c.ChunkShape()
		chunks := object.regions.split(nd.Regular(shape))
		each := leaf.Bytes() + entryOverhead
		if int64(chunks.len()) > room/each || leaf.Partial() && leaf.Bytes() > a.requestBytes() {
			return nil, false, nil
		}
		room -= int64(chunks.len()) * each

		name, corner := a.cacheName(a.Key(object.coords)), a.Grid.Cell(object.coords).Origin
		for j := range chunks.len() {
			var chunk cell
			chunks.at(j, &chunk)
			box := nd.Box{Origin: slices.Clone(corner), Shape: shape}
			for axis, coord := range chunk.coords {
				box.Origin[axis] += coord * shape[axis]
			}
			id := chunkID{a.Identity, string(appendCoords(nil, chunk.coords))}
			wanted = append(wanted, wantedChunk{object: name, id: id, box: box, chain: c, regions: chunk.regions})
		}
	}
	return wanted, true, nil
}

// loadChunks gives each chunk its entry, and reads those that nobody has or is reading, in one
// walk. It declines if more is on its way than the cache can hold.
func (a *Array) loadChunks(ctx context.Context, chunks []wantedChunk) (ok bool, err error) {
	var claimed []int
	var bytes int64
	for i := range chunks {
		c := &chunks[i]
		c.entry, c.own = a.Cache.chunks.claim(c.object, c.id)
		if c.own {
			claimed = append(claimed, i)
			bytes += c.chain.Leaf().Bytes()
		}
	}
	if len(claimed) == 0 {
		return true, nil
	}
	defer func() {
		a.Cache.loading.Add(-bytes)
		for _, i := range claimed {
			a.Cache.chunks.finish(chunks[i].entry)
		}
	}()
	if a.Cache.loading.Add(bytes) > a.Cache.chunks.maxBytes {
		return false, nil
	}

	rs := make(Regions, len(chunks))
	for i, c := range chunks {
		rs[i] = Region{Selection: c.box.Selection(), cached: true}
	}
	for _, i := range claimed {
		rs[i].Values = element.Make(chunks[i].chain.In().Type, chunks[i].box.Len())
		rs[i].cached = false
	}
	born := &oldest{time: chunks[claimed[0]].entry.born}
	if err := (&reader{walk: walk{Array: a, ctx: ctx, born: born}}).run(rs); errors.Is(err, zarrerr.ErrStale) {
		return false, nil // the array may have shrunk into these chunks, and still have what was asked for
	} else if err != nil {
		return false, err
	}
	for _, i := range claimed {
		e := chunks[i].entry
		e.value, e.size, e.born = rs[i].Values, element.Memory(rs[i].Values), born.time
	}
	return true, nil
}

// takeChunks copies from the entries, and returns the chunks that have to be read again: another
// reader's failure may be its own, and its slow load may have been too old before it was joined.
func (a *Array) takeChunks(ctx context.Context, chunks []wantedChunk, asked time.Time) (again []wantedChunk, err error) {
	var usable []*wantedChunk
	for i := range chunks {
		c := &chunks[i]
		if err := c.entry.wait(ctx); err != nil {
			return nil, err
		}
		if c.own || a.Cache.chunks.fresh(c.entry, asked) {
			usable = append(usable, c)
		} else {
			again = append(again, *c)
		}
	}
	return again, a.Budget.Computing.Each(ctx, len(usable), func(i int) error {
		c := usable[i]
		c.regions.takeFrom(c.entry.value.(dtype.Values), nd.Strides(c.box.Shape), 0, c.chain.Steps[0].Size)
		return nil
	})
}

// oldest is when the oldest bytes that a walk has used were asked for.
type oldest struct {
	mu   sync.Mutex
	time time.Time
}

func (o *oldest) note(t time.Time) {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if t.Before(o.time) {
		o.time = t
	}
}
