package pco

import (
	"math/bits"
	"slices"
)

const (
	batchSize = 256
	lanes     = 4 // tANS decoders, which take turns
)

// A state is one entry of a tANS table. It holds, from the lowest bits up:
//
//	 8  how many bits to read for the next state
//	 8  the width of its bin's offsets
//	16  the next state, less those bits
//	32  the bin's lower bound if latents are narrow, and otherwise its index
//
// The states that a batch passes through are thus its symbols too.
type state uint64

func (s state) cost() uint  { return uint(s) % 64 }
func (s state) width() uint { return uint(uint8(s >> 8)) }
func (s state) next() uint  { return uint(uint16(s >> 16)) }
func (s state) bin() uint32 { return uint32(s >> 32) }

// A table decodes the symbols of one sequence.
type table struct {
	states  [1 << maxTableLog]state
	current [lanes]uint64
	symbols [batchSize]state
	rank    []uint16 // for each bin, while the table is built
}

// build makes the states of at least one bin. label gives the top 32 bits for a bin's index.
func (t *table) build(h *histogram, label func(i int) uint32) {
	// The format deals the states out to the bins in steps of an odd number near 3/5 of them.
	size := uint(1) << h.tableLog
	step, at := 3*size/5|1, uint(0)
	t.rank = slices.Grow(t.rank[:0], len(h.bins))
	for i, b := range h.bins {
		s := state(label(i))<<32 | state(i)<<16 | state(b.width)<<8
		for range b.weight {
			t.states[at] = s
			at = (at + step) & (size - 1)
		}
		t.rank = append(t.rank, b.weight)
	}
	// A bin's states are numbered from its weight on, and each reads bits until its number
	// is at least the table's size. Until here, the field for the next state held the bin.
	for i, s := range t.states[:size] {
		rank := uint(t.rank[s.next()])
		t.rank[s.next()]++
		cost := h.tableLog + 1 - uint(bits.Len(rank))
		t.states[i] = s&^(0xffff<<16) | state(rank<<cost-size)<<16 | state(cost)
	}
}

// read decodes n symbols, from a bit of w on, and returns the bit after them.
func (t *table) read(w *window, at uint, n int) uint {
	if n == batchSize && vectorized {
		return symbolsKernel(&t.symbols, w, at, &t.states, &t.current)
	}
	const mask = uint(len(t.states) - 1)
	a, b, c, d := uint(t.current[0]), uint(t.current[1]), uint(t.current[2]), uint(t.current[3])
	i := 0
	for ; i+lanes <= n; i += lanes {
		out := (*[lanes]state)(t.symbols[i:])
		word := w.word(at)
		out[0], out[1], out[2], out[3] = t.states[a&mask], t.states[b&mask], t.states[c&mask], t.states[d&mask]
		a, word = out[0].follow(word)
		b, word = out[1].follow(word)
		c, word = out[2].follow(word)
		d, _ = out[3].follow(word)
		at += (out[0] + out[1] + out[2] + out[3]).cost()
	}
	t.current = [lanes]uint64{uint64(a), uint64(b), uint64(c), uint64(d)}
	for ; i < n; i++ { // only the last batch comes here, so no state follows
		t.symbols[i] = t.states[t.current[i%lanes]]
		at += t.symbols[i].cost()
	}
	return at
}

// follow returns the state after s, and what it leaves of word.
func (s state) follow(word uint64) (next uint, rest uint64) {
	return s.next() + uint(word&lowMasks[uint8(s)]), word >> s.cost()
}

// lowMasks has the low n bits set at n. Looking one up is quicker than a shift that may be by 64.
var lowMasks = func() (masks [256]uint64) {
	for n := range masks {
		masks[n] = 1<<n - 1
	}
	return masks
}()
