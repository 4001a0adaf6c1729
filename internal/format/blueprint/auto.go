package blueprint

import (
	"cmp"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/nd"
)

// A chunk of this size decodes within a processor's cache, and a shard of this size
// is worth a request to an object store while several still fit in memory.
const (
	chunkBytes = 1 << 20
	shardBytes = 64 << 20

	// An axis without elements is going to grow, perhaps to this length.
	growingLength = 1024

	// A plane of more than this compresses well alone, and is worth a request.
	planeBytes = chunkBytes / 4
)

func fits(shape []int64, t dtype.Type, bytes int64) bool {
	return nd.Fits(shape, max(bytes/int64(cmp.Or(t.Size(), 32)), 1))
}

// IsSmall reports whether an array would be one chunk by default.
func IsSmall(shape []int64, t dtype.Type) bool { return fits(shape, t, chunkBytes) }

// AutoChunks returns chunks of at most 1 MiB. They are about as long on every axis as the
// shape allows, unless it has an axis of length 0. Then they suit writing step by step along
// that: a large plane gets chunks of its own, and only small slices share one.
func AutoChunks(shape []int64, t dtype.Type) []int64 {
	chunks := nd.Greatest(ints(shape), slices.Repeat([]int64{1}, len(shape)))
	for _, axis := range stackAxes(shape, t) {
		chunks[axis] = 1
	}
	for !fits(chunks, t, chunkBytes) {
		longest := slices.Index(chunks, slices.Max(chunks))
		chunks[longest] = (chunks[longest] + 1) / 2
	}
	return deepened(chunks, shape, func(chunks []int64) bool { return fits(chunks, t, chunkBytes/4) })
}

// stackAxes returns the axes of a growing array along which large planes follow each other.
// A plane has two axes or more, so a short last one, as of colors, is part of it.
func stackAxes(shape []int64, t dtype.Type) (axes []int) {
	if !slices.Contains(shape, 0) {
		return nil
	}
	for axis := range shape {
		plane := slices.DeleteFunc(ints(shape[axis+1:]), func(n int64) bool { return n <= 1 })
		if len(plane) >= 2 && !fits(plane, t, planeBytes) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// deepened doubles an object along the growing axes in turn, while it stays small. Each
// step along them rewrites it, so small means a quarter of the usual size.
func deepened(object, shape []int64, small func([]int64) bool) []int64 {
	for grew := true; grew; {
		grew = false
		for axis, length := range object {
			if shape[axis] > 0 || length >= growingLength {
				continue
			}
			if object[axis] *= 2; !small(object) {
				object[axis] = length
				return object
			}
			grew = true
		}
	}
	return object
}

// chunksOfShard is AutoChunks for chunks that have to divide a shard.
func chunksOfShard(shard []int64, t dtype.Type) []int64 {
	chunks := ints(shard)
	for !fits(chunks, t, chunkBytes) {
		longest := slices.Index(chunks, slices.Max(chunks))
		factor := int64(2)
		for ; chunks[longest]%factor != 0; factor++ {
			if factor > 1<<16 {
				factor = chunks[longest] - 1
			}
		}
		chunks[longest] /= factor
	}
	return chunks
}

// AutoShards returns shards of at most 64 MiB and 32,768 chunks, or else of one chunk,
// that are no longer than the array needs. Those of a growing array divide a plane last.
func AutoShards(shape, chunks []int64, t dtype.Type) []int64 {
	within := func(shard []int64, bytes int64) bool {
		counts, _ := nd.CellCounts(shard, chunks) // which divide it
		return nd.Fits(counts, 1<<15) && fits(shard, t, bytes)
	}
	counts, shard, stack := ints(shape), ints(chunks), stackAxes(shape, t)
	for i := range counts {
		counts[i] = max(shape[i]-1, 0)/chunks[i] + 1
		shard[i] *= counts[i]
	}
	for len(counts) > 0 && slices.Max(counts) > 1 && !within(shard, shardBytes) {
		axis := slices.Index(counts, slices.Max(counts))
		if i := slices.IndexFunc(stack, func(axis int) bool { return counts[axis] > 1 }); i >= 0 {
			axis = stack[i]
		}
		counts[axis] = (counts[axis] + 1) / 2
		shard[axis] = counts[axis] * chunks[axis]
	}
	return deepened(shard, shape, func(shard []int64) bool { return within(shard, shardBytes/4) })
}
