package nd

import (
	"encoding/binary"
	"iter"
	"maps"
	"math/bits"
	"slices"
)

// A Set holds positions within a shape, such as cells of a grid. A run of them takes
// a few bits each, and one on its own takes a word.
type Set struct {
	// The last axes, as many as can be, are numbered together in C order.
	numbered Box
	strides  []int64
	// words is by the position on the axes before those, in big-endian so that it sorts.
	words map[string]map[int64]uint64

	room, len int64
}

// wordBytes is what a word costs in a map.
const wordBytes = 40

// NewSet returns an empty set that takes at most about the given memory.
func NewSet(shape []int64, memory int64) *Set {
	for !Fits(shape, 1<<62) {
		shape = shape[1:]
	}
	return &Set{numbered: Whole(shape), strides: Strides(shape), words: map[string]map[int64]uint64{}, room: max(memory/wordBytes, 64)}
}

func (s *Set) find(at []int64) (first string, n int64) {
	split := len(at) - len(s.strides)
	var key []byte
	for _, coord := range at[:split] {
		key = binary.BigEndian.AppendUint64(key, uint64(coord))
	}
	return string(key), Offset(at[split:], s.strides)
}

// Len returns the number of positions.
func (s *Set) Len() int64 { return s.len }

// Add reports false if there is no room.
func (s *Set) Add(at []int64) bool {
	first, n := s.find(at)
	word := s.words[first][n>>6]
	if word == 0 {
		if s.room == 0 {
			return false
		}
		s.room--
	}
	if s.words[first] == nil {
		s.words[first] = map[int64]uint64{}
	}
	s.len += int64(^word >> (n & 63) & 1)
	s.words[first][n>>6] = word | 1<<(n&63)
	return true
}

// Has reports whether a position has been added.
func (s *Set) Has(at []int64) bool {
	first, n := s.find(at)
	return s.words[first][n>>6]>>(n&63)&1 != 0
}

// From yields the positions in C order, but for the first few.
func (s *Set) From(skip int64) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		for _, first := range slices.Sorted(maps.Keys(s.words)) {
			start := make([]int64, len(first)/8)
			_, _ = binary.Decode([]byte(first), binary.BigEndian, start) // it has just that length
			for _, n := range slices.Sorted(maps.Keys(s.words[first])) {
				for word := s.words[first][n]; word != 0; word &= word - 1 {
					skip--
					if skip < 0 && !yield(slices.Concat(start, s.numbered.Position(n<<6+int64(bits.TrailingZeros64(word))))) {
						return
					}
				}
			}
		}
	}
}
