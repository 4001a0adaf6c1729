package blocks

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// These are counts of blocks. A batch with its gaps fits the cache, and so stays until it has been used.
const (
	maxBatch = remoteCapacity / 4
	maxGaps  = remoteCapacity / 2
)

// A Span is part of a file.
type Span struct{ Offset, Length int64 }

func (s Span) blocks() run { return run{s.Offset / blockSize, blocksIn(s.Offset + s.Length)} }

// clip returns the blocks of the part of s that lies in the file. A span may be a guess, or come from a damaged file.
func (r *Reader) clip(s Span) run {
	if s.Offset < 0 || s.Offset >= r.size || s.Length <= 0 {
		return run{}
	}
	return Span{s.Offset, min(s.Length, r.size-s.Offset)}.blocks()
}

// Holds reports whether reading s would take no request.
func (r *Reader) Holds(s Span) bool {
	blocks := r.clip(s)
	for n := blocks.first; n < blocks.end; n++ {
		if !r.cache.touch(n) {
			return false
		}
	}
	return true
}

// Prefetch brings spans into the cache together: as many, from the first on, as it has room for.
func (r *Reader) Prefetch(ctx context.Context, spans []Span) error {
	_, err := r.batch(ctx, spans)
	return err
}

// Each calls do for each span in order, once it has been prefetched.
func (r *Reader) Each(ctx context.Context, spans []Span, do func(i int) error) error {
	for i := 0; i < len(spans); {
		count, err := r.batch(ctx, spans[i:])
		for end := i + count; i < end && err == nil; i++ {
			err = do(i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batch prefetches the first spans, and returns how many.
func (r *Reader) batch(ctx context.Context, spans []Span) (int, error) {
	if r.local {
		return len(spans), nil
	}
	wanted := map[int64]bool{}
	count := 0
	for _, s := range spans {
		blocks := r.clip(s)
		blocks.end = min(blocks.end, blocks.first+maxBatch)
		if int64(len(wanted))+blocks.len() > maxBatch {
			break
		}
		for n := blocks.first; n < blocks.end; n++ {
			wanted[n] = true
		}
		count++
	}
	missing := slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), r.cache.touch)
	requests := r.join(missing)
	if len(requests) == 1 && requests[0].len() <= r.stretch {
		// Read makes the same one request, and brings the neighbours, which are often needed next.
		_, err := r.block(ctx, requests[0].first, requests[0].end)
		return count, err
	}
	return count, r.pool.Each(ctx, len(requests), func(i int) error { return r.fetch(ctx, requests[i], r.cache.put) })
}

// join makes requests for sorted blocks. It bridges the narrowest gaps first, and only so many:
// otherwise an index whose nodes lie between the data would have the whole file read.
func (r *Reader) join(blocks []int64) []run {
	if len(blocks) == 0 {
		return nil
	}
	gapAfter := func(i int) int64 { return blocks[i+1] - blocks[i] - 1 }
	gaps := make([]int, len(blocks)-1)
	for i := range gaps {
		gaps[i] = i
	}
	slices.SortStableFunc(gaps, func(a, b int) int { return cmp.Compare(gapAfter(a), gapAfter(b)) })
	bridged := make([]bool, len(blocks))
	spare := int64(maxGaps)
	for _, i := range gaps {
		if gapAfter(i) > min(r.joinGap, spare) {
			break
		}
		spare -= gapAfter(i)
		bridged[i] = true
	}
	var requests []run
	first := 0
	for i, n := range blocks {
		if !bridged[i] {
			requests = append(requests, run{blocks[first], n + 1})
			first = i + 1
		}
	}
	return requests
}
