package engine

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/store"
)

var absentCell = codec.Extent{Offset: -1, Length: -1}

// readIndex returns where the cells of the container in src lie. load brings bytes into memory.
func (w *walk) readIndex(cells *chain.Cells, src source, load func(source) (source, func(), error)) ([]codec.Extent, error) {
	where := codec.Extent{Length: cells.IndexSize}
	if size := src.len(); size >= 0 && size < cells.IndexSize {
		return nil, w.corrupt(src.key, fmt.Errorf("found %d bytes where the index alone takes %d", size, cells.IndexSize))
	} else if !cells.IndexAtStart {
		where.Offset = max(size, 0) - cells.IndexSize
	}
	data, done, err := load(src.cut(where))
	if err != nil {
		return nil, err
	}
	defer done()
	extents := make([]codec.Extent, cells.Count)
	if err := cells.DecodeIndex(extents, data.mem); err != nil {
		return nil, w.corrupt(src.key, fmt.Errorf("shard index: %w", err))
	}
	size := src.len()
	for i, e := range extents {
		if e != absentCell && (e.Offset < 0 || e.Length < 0 || e.Length > size-e.Offset) {
			return nil, w.corrupt(src.key, fmt.Errorf("shard index: entry %d gives %d bytes at %d, but the shard has %d",
				i, uint64(e.Length), uint64(e.Offset), size))
		}
	}
	return extents, nil
}

// An indexID names the index of a container within its object. That of the whole
// object has no version, since it is what finds the version.
type indexID struct {
	array   any
	version store.Version
	offset  int64
	levels  int // of containers from this one down, since several can start at one offset
}

type keptIndex struct {
	extents []codec.Extent
	size    int64
	version store.Version
}

// index is readIndex through the cache. An index from there is only a guess, until a request
// for cells that is pinned to its version has succeeded.
func (r *reader) index(cells *chain.Cells, src source) ([]codec.Extent, error) {
	r.recallBody(src)
	if r.Cache == nil || src.settled().atHand() {
		return r.readIndex(cells, src, r.load)
	}
	id := indexID{array: r.Identity, version: src.version, offset: src.offset}
	for inner := cells; inner != nil; inner = inner.Cells {
		id.levels++
	}
	name := r.cacheName(src.key)
	e := r.Cache.indexes.find(name, id)
	if e == nil {
		var added bool
		if e, added = r.Cache.indexes.claim(name, id); added {
			return r.keepIndex(e, cells, src)
		}
		// To share another reader's request saves no time, and loses some if that fails.
		if !r.Cache.keepsChunks() {
			return r.readIndex(cells, src, r.load)
		}
		if err := e.wait(r.ctx); err != nil {
			return nil, err
		}
	}
	index, kept := e.value.(keptIndex)
	if !kept || src.noGuess && src.size < 0 {
		r.recallBody(src)
		return r.readIndex(cells, src, r.load)
	}
	if src.size < 0 {
		src.size, src.version = index.size, index.version
		src.strong, src.guessed = true, true
	}
	return index.extents, nil
}

// keepIndex reads the index for an entry, and keeps it if a pinned request would show that it is outdated.
func (r *reader) keepIndex(e *entry, cells *chain.Cells, src source) ([]codec.Extent, error) {
	defer r.Cache.indexes.finish(e)
	if r.Cache.keepsChunks() && src.size < 0 {
		defer r.keepBody(src)()
	}
	extents, err := r.readIndex(cells, src, r.load)
	if err == nil && src.strong && src.version != "" && src.whole == nil {
		e.value, e.size = keptIndex{extents, src.size, src.version}, int64(16*len(extents))
	}
	return extents, err
}

// A server that ignores ranges sends all of an object for its index. That is kept as a chunk
// is, so that the other cells need not fetch it again.
type bodyID struct{ array any }

// keepBody is called before the first request for an object, so that a write which comes
// between is noticed. It returns what to call after that request.
func (r *reader) keepBody(src source) (finish func()) {
	e, added := r.Cache.chunks.claim(r.cacheName(src.key), bodyID{r.Identity})
	if !added {
		return func() {}
	}
	return func() {
		if src.whole != nil && src.whole.mem != nil && src.size <= r.Cache.chunks.maxBytes/2 {
			e.value, e.size = slices.Clone(src.whole.mem), src.size
		}
		r.Cache.chunks.finish(e)
	}
}

// recallBody gives an object that has not been asked for yet the bytes that were kept of it, if any.
func (r *reader) recallBody(src source) {
	if !r.Cache.keepsChunks() || src.size >= 0 {
		return
	}
	if e := r.Cache.chunks.find(r.cacheName(src.key), bodyID{r.Identity}); e != nil {
		src.size = e.size
		src.whole = &source{object: src.object, length: e.size, mem: e.value.([]byte)}
		r.born.note(e.born)
	}
}
