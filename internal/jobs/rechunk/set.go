package rechunk

import (
	"iter"
	"maps"
	"math/bits"
	"slices"

	"github.com/zarr/zarr/internal/nd"
)

// A set holds cells of a grid, by their numbers in C order. A run of them takes a few
// bits each, and one on its own takes a word.
type set struct {
	counts, strides []int64
	words           map[int64]uint64
	most            int
	size            int64
}

// wordBytes is what a word costs in a map.
const wordBytes = 40

// newSet returns nil for a grid whose cells cannot be numbered.
func newSet(counts []int64, memory int64) *set {
	if _, ok := nd.Product(1<<62, counts...); !ok {
		return nil
	}
	return &set{counts: counts, strides: nd.Strides(counts), words: map[int64]uint64{}, most: int(max(memory/wordBytes, 64))}
}

// add reports false if there is no room.
func (s *set) add(coords []int64) bool {
	n := nd.Offset(coords, s.strides)
	word, known := s.words[n>>6]
	if !known && len(s.words) >= s.most {
		return false
	}
	s.size += int64(^word >> (n & 63) & 1)
	s.words[n>>6] = word | 1<<(n&63)
	return true
}

func (s *set) has(coords []int64) bool {
	n := nd.Offset(coords, s.strides)
	return s.words[n>>6]>>(n&63)&1 != 0
}

// from yields the cells in order, but for the first few.
func (s *set) from(skip int64) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		for _, at := range slices.Sorted(maps.Keys(s.words)) {
			for word := s.words[at]; word != 0; word &= word - 1 {
				if skip--; skip < 0 && !yield(coordsOf(at<<6+int64(bits.TrailingZeros64(word)), s.counts)) {
					return
				}
			}
		}
	}
}

// coordsOf returns the cell with number n.
func coordsOf(n int64, counts []int64) []int64 {
	coords := make([]int64, len(counts))
	for i, count := range slices.Backward(counts) {
		coords[i], n = n%count, n/count
	}
	return coords
}
