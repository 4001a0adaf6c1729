package foreign

import (
	"iter"
	"sync"

	"github.com/zarr/zarr/store"
)

// Across a network, a chunk of up to smallChunk bytes brings its neighborhood with it.
const smallChunk, neighborhood = 32 << 10, 256 << 10

// expected has, for some neighborhoods by their numbers, the part that holds the chunks which are likely to be read.
type expected struct {
	mu    sync.Mutex
	parts map[int64]extent
}

type extent struct{ start, end int64 }

// Expect takes the offsets and lengths of the n chunks of an array that is about to be read. Then
// a small one brings only what reaches to its fellows, and not the records of another variable.
func (f *File) Expect(n int, chunks iter.Seq2[int64, int64]) {
	// The neighbors of a few chunks cost little, and are likely to be the next small array.
	const least, most = 16, 1 << 25
	if !f.isFar() || n < least || n > most {
		return
	}
	x := &f.expected
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.parts == nil {
		x.parts = map[int64]extent{}
	}
	for offset, length := range chunks {
		if length > smallChunk {
			continue
		}
		part, known := x.parts[offset/neighborhood]
		if !known {
			part.start = offset
		}
		x.parts[offset/neighborhood] = extent{min(part.start, offset), max(part.end, offset+length)}
	}
}

// around returns what to ask for in order to get a range of a small chunk.
func (f *File) around(r store.Range) store.Range {
	f.expected.mu.Lock()
	part := f.expected.parts[r.Offset/neighborhood]
	f.expected.mu.Unlock()
	if r.Offset < part.start || r.Offset+r.Length > part.end {
		// The overlap with the next neighborhood is for a chunk that starts near the end.
		part.start = r.Offset - r.Offset%neighborhood
		part.end = min(part.start+neighborhood+smallChunk, f.size)
	}
	return store.Range{Offset: part.start, Length: part.end - part.start}
}
