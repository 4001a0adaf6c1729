package zarr

import (
	"time"

	"github.com/zarr/zarr/internal/core"
)

// A Cache keeps decoded chunks and shard indexes for any number of handles, on any stores,
// within one bound. It is safe for concurrent use.
//
// A read takes no more requests with a cache than without, except to find that another writer has
// changed a shard or the array. Readers that want one chunk at the same time share one fetch.
// A read whose chunks would fill nearly half of the cache goes past it.
// Handles use each other's chunks if they have the same store value, registry option and document,
// and no storage transformers.
//
// Writes through a handle that has the cache show at once in all that know the array by the same
// address. Other writes show after at most the maximum age, or after [Node.Refresh]. That empties
// the cache, as does creating, resizing or deleting a node with it.
type Cache struct{ cache *core.Cache }

// NewCache returns a cache whose chunks are used for at most maxAge after they were fetched. An age
// of 0 is no limit, for data that does not change. With a negative one, no chunks are kept.
//
// An eighth of maxBytes is for indexes. It comes on top of the 8 MiB of them that a handle on a network
// keeps even without a cache. An index is kept only under a [store.Object.Strong] version, which
// each request for a chunk then names, so it never shows old values.
func NewCache(maxBytes int64, maxAge time.Duration) *Cache {
	if maxBytes <= 0 {
		return &Cache{}
	}
	return &Cache{core.NewCache(maxBytes, maxAge)}
}

// WithSharedCache has reads go through c, or through no cache for nil.
func WithSharedCache(c *Cache) Option {
	return func(o *options) {
		o.Cache = nil
		if c != nil {
			o.Cache = c.cache
		}
	}
}

// WithCache gives a handle, and those that inherit its options, a [Cache] of their own. The
// arguments are as for [NewCache]; a maxBytes of 0 is no cache.
func WithCache(maxBytes int64, maxAge time.Duration) Option {
	return func(o *options) { WithSharedCache(NewCache(maxBytes, maxAge))(o) }
}
