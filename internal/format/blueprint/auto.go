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
)

func fits(shape []int64, t dtype.Type, bytes int64) bool {
	return nd.Fits(shape, max(bytes/int64(cmp.Or(t.Size(), 32)), 1))
}

// IsSmall reports whether an array would be one chunk by default.
func IsSmall(shape []int64, t dtype.Type) bool { return fits(shape, t, chunkBytes) }

func expected(shape []int64) []int64 {
	out := ints(shape)
	for i := range out {
		out[i] = cmp.Or(out[i], growingLength)
	}
	return out
}

// AutoChunks returns chunks of at most 1 MiB that are about as long on every axis as the shape allows.
func AutoChunks(shape []int64, t dtype.Type) []int64 {
	chunks := expected(shape)
	for !fits(chunks, t, chunkBytes) {
		longest := slices.Index(chunks, slices.Max(chunks))
		chunks[longest] = (chunks[longest] + 1) / 2
	}
	return chunks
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
// that are no longer than the array needs.
func AutoShards(shape, chunks []int64, t dtype.Type) []int64 {
	counts := expected(shape)
	for i := range counts {
		counts[i] = (counts[i]-1)/chunks[i] + 1
	}
	for {
		shard := ints(chunks)
		for i := range shard {
			shard[i] *= counts[i]
		}
		few := nd.Fits(counts, 1<<15)
		if len(counts) == 0 || slices.Max(counts) == 1 || few && fits(shard, t, shardBytes) {
			return shard
		}
		most := slices.Index(counts, slices.Max(counts))
		counts[most] = (counts[most] + 1) / 2
	}
}
