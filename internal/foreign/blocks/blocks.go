// Package blocks reads the structure of a file, which lies in many small pieces, through a
// bounded cache. Across a network that takes a few large requests; on a disk it reads little
// more than it is asked for. It knows no file format.
package blocks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const blockSize = 16 << 10

// These are counts of blocks.
const (
	localCapacity  = 1 << 20 / blockSize
	remoteCapacity = 64 << 20 / blockSize
	remoteStretch  = 1 << 20 / blockSize
)

// A Reader reads one version of a file. It holds nothing open, and is safe for concurrent use.
type Reader struct {
	store   store.Store
	key     string
	version store.Version
	size    int64

	local   bool  // a request costs next to nothing
	stretch int64 // a block that is missed is fetched with the aligned stretch of this many around it
	joinGap int64 // in blocks
	pool    budget.Pool
	cache   cache
	fetched atomic.Int64
}

// Open reads the start of the file at key, and settles its size and version. Where a server may
// ignore ranges, s should keep what it is sent, as the store of foreign.File.Structure does.
func Open(ctx context.Context, s store.Store, key string) (*Reader, error) {
	caps := s.Capabilities()
	r := &Reader{store: s, key: key, local: caps.Local, stretch: remoteStretch, joinGap: caps.JoinGap / blockSize}
	r.pool = budget.NewPool(max(caps.Concurrency, 4))
	r.cache.capacity = remoteCapacity
	if r.local {
		r.stretch, r.cache.capacity = 1, localCapacity
	}
	obj, err := s.Get(ctx, key, store.GetOptions{Range: store.Range{Length: r.stretch * blockSize}})
	if err != nil {
		return nil, err
	}
	defer obj.Body.Close()
	r.version, r.size = obj.Version, obj.Size
	if err := r.receive(obj.Body, run{0, blocksIn(obj.Length)}, r.cache.put); err != nil {
		return nil, err
	}
	return r, nil
}

// Key returns the file's key in its store.
func (r *Reader) Key() string { return r.key }

// Size returns the file's size.
func (r *Reader) Size() int64 { return r.size }

// Version returns the version that all reads are of.
func (r *Reader) Version() store.Version { return r.version }

// Local reports whether requests are so cheap that nothing is fetched ahead.
func (r *Reader) Local() bool { return r.local }

// Fetched returns how many bytes have come from the store so far.
func (r *Reader) Fetched() int64 { return r.fetched.Load() }

// Drop empties the cache. The reader can still be used.
func (r *Reader) Drop() { r.cache.drop() }

// Check fails unless the file has length bytes at offset.
func (r *Reader) Check(offset, length int64) error {
	if offset < 0 || length < 0 || length > r.size-offset {
		return &fault.Corrupt{Key: r.key, Err: fmt.Errorf(
			"it is truncated, or points past its end: it has %d bytes, and %d are needed at byte %d", r.size, uint64(length), uint64(offset))}
	}
	return nil
}

// Read returns part of the file. The caller must not change it, and copies what it keeps,
// since a few bytes can hold on to a whole block.
func (r *Reader) Read(ctx context.Context, offset, length int64) ([]byte, error) {
	if err := r.Check(offset, length); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil || length == 0 {
		return nil, err
	}
	need := Span{offset, length}.blocks()
	var out []byte
	for n := need.first; n < need.end; n++ {
		block, err := r.block(ctx, n, need.end)
		if err != nil {
			return nil, err
		}
		start := n * blockSize
		from, to := max(offset-start, 0), min(offset+length-start, blockSize)
		if need.len() == 1 {
			return block[from:to:to], nil
		}
		if out == nil {
			out = make([]byte, 0, length)
		}
		out = append(out, block[from:to]...)
	}
	return out, nil
}

// block returns block n. If that takes a request, it also brings those before end.
func (r *Reader) block(ctx context.Context, n, end int64) ([]byte, error) {
	stretch := r.stretch
	if r.cache.isCrowded() && !r.cache.touch(n-1) && !r.cache.touch(n+1) {
		stretch = 1 // the structure is scattered, and the data around it would push out what has been prefetched
	}
	around := run{first: n - n%stretch}
	around.end = max(around.first+stretch, min(end, n+r.cache.capacity/4))
	around.end = min(around.end, blocksIn(r.size))
	block, claimed, err := r.cache.getOrClaim(ctx, n, around)
	if block != nil || err != nil {
		return block, err
	}
	defer r.cache.release(claimed)
	err = r.fetch(ctx, claimed.run, func(i int64, data []byte) {
		r.cache.put(i, data)
		if i == n {
			block = data
		}
	})
	return block, err
}

// fetch makes one request, and gives each of its blocks to keep.
func (r *Reader) fetch(ctx context.Context, blocks run, keep func(n int64, block []byte)) error {
	part := store.Range{Offset: blocks.first * blockSize}
	part.Length = min(blocks.len()*blockSize, r.size-part.Offset)
	obj, err := r.store.Get(ctx, r.key, store.GetOptions{Range: part, Version: r.version})
	if err == nil {
		defer obj.Body.Close()
		if obj.Size != r.size {
			err = store.ErrChanged
		} else {
			err = r.receive(obj.Body, blocks, keep)
		}
	}
	// Neither may reach the caller, who would read fill or start over in vain.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrChanged) {
		return fmt.Errorf("%s was changed or removed after it was opened", r.key)
	}
	return err
}

func (r *Reader) receive(body io.Reader, blocks run, keep func(n int64, block []byte)) error {
	for n := blocks.first; n < blocks.end; n++ {
		block := make([]byte, min(blockSize, r.size-n*blockSize))
		if _, err := io.ReadFull(body, block); err != nil {
			return storekit.Error("read", r.key, storekit.Early(err))
		}
		r.fetched.Add(int64(len(block)))
		keep(n, block)
	}
	return nil
}

// A run is the blocks from first up to, and without, end.
type run struct{ first, end int64 }

func (r run) len() int64 { return r.end - r.first }

func blocksIn(size int64) int64 { return size/blockSize + min(size%blockSize, 1) }
