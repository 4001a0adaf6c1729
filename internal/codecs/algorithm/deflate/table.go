package deflate

import "math/bits"

const maxCodeWidth = 15

// A word is a symbol's code, in the order in which its bits arrive, and its entry.
type word struct {
	pattern uint
	entry   entry
}

// A code is the Huffman code of RFC 1951, 3.2.2.
type code struct {
	words    [mainSymbols + 2]word // by width, and then by symbol
	first    [maxCodeWidth + 2]int // where the words of each width start
	literals [maxCodeWidth + 1]int // how many of them are for symbols before endSymbol
}

// assign gives each symbol a word of its width. It reports whether the words use up
// all patterns, as they must unless there is none, or a single one of one bit.
func (c *code) assign(widths []uint8, alphabet []entry) bool {
	var counts [maxCodeWidth + 1]int
	low := min(len(widths), endSymbol)
	for _, width := range widths[:low] {
		counts[width&maxCodeWidth]++
	}
	c.literals = counts
	for _, width := range widths[low:] {
		counts[width&maxCodeWidth]++
	}
	unused := 1
	for width := 1; width <= maxCodeWidth; width++ {
		unused = 2*unused - counts[width]
		c.first[width+1] = c.first[width] + counts[width]
	}
	if total := c.first[maxCodeWidth+1]; unused != 0 && (total > 1 || total != counts[1]) {
		return false
	}

	next := c.first
	for symbol, width := range widths {
		if width > 0 {
			c.words[next[width]].entry = alphabet[symbol] + entry(width)*codeBit
			next[width]++
		}
	}
	var pattern uint16 // from the highest bit down
	for width := 1; width <= maxCodeWidth; width++ {
		words, step := c.ofWidth(width), uint16(1)<<(16-width)
		for i := range words {
			words[i].pattern = uint(bits.Reverse16(pattern))
			pattern += step
		}
	}
	return true
}

func (c *code) ofWidth(width int) []word { return c.words[c.first[width]:c.first[width+1]] }

// How many bits index each table.
const (
	mainBits     = 11
	distanceBits = 8
)

// A table finds an entry by the next bits of the stream. Its subtables follow it. Each has
// two words at least, so there is room for them all, and for a quick move from the last entry.
type table [1<<mainBits + (mainSymbols/2+1)<<(maxCodeWidth-mainBits)]entry

// lookup returns the entry at the start of bits.
func (t *table) lookup(bits uint64, indexBits uint) entry {
	e := t[bits&(1<<indexBits-1)]
	if e.kind() == kindLink {
		e = t[e.value()+int(bits&(1<<maxCodeWidth-1)>>indexBits)]
	}
	return e
}

// fill enters a code.
func (t *table) fill(c *code, indexBits int) {
	t[0] = kindInvalid
	for width := 1; width <= indexBits; width++ {
		t.widen(c, width)
	}
	t.link(c, indexBits)
}

// widen makes the table for an index of width bits from that for one bit less.
func (t *table) widen(c *code, width int) {
	half := 1 << (width - 1)
	copy(t[half:], t[:half])
	for _, w := range c.ofWidth(width) {
		t[w.pattern] = w.entry
	}
}

// link enters the words that are wider than the index.
func (t *table) link(c *code, indexBits int) {
	free, size := 1<<indexBits, 1<<(maxCodeWidth-indexBits)
	for _, w := range c.words[c.first[indexBits+1]:c.first[maxCodeWidth+1]] {
		link := &t[w.pattern&(1<<indexBits-1)]
		if link.kind() != kindLink {
			*link = kindLink*kindUnit + entry(free)
			free += size
		}
		subtable, step := t[link.value():][:size], 1<<(int(w.entry.codeWidth())-indexBits)
		for i := int(w.pattern >> indexBits); i < size; i += step {
			subtable[i] = w.entry
		}
	}
}

// fillJoined is fill for the main code. Where the index has room for two literals,
// or for a length and the code of its distance, one entry stands for both.
// Most of a block then takes one lookup for each step, and no branch on its kind.
func (t *table) fillJoined(main, distances *code) {
	var space [maxLength]word
	lengths := space[:0] // with their extra bits
	t[0] = kindInvalid
	for width := 1; width <= mainBits; width++ {
		t.widen(main, width)
		t.joinLiterals(main, width)
		t.joinMatches(lengths, distances, width)
		for _, w := range main.ofWidth(width)[main.literals[width]:] {
			if w.entry.kind() == kindLength && w.entry.width() < mainBits {
				extraBits := w.entry.width() - uint(width)
				for extra := range uint(1) << extraBits {
					lengths = append(lengths, word{w.pattern | extra<<width, w.entry + entry(extra) + entry(extraBits)*codeWidthUnit})
				}
			}
		}
	}
	t.link(main, mainBits)
}

// joinLiterals enters the pairs of literals that take width bits.
func (t *table) joinLiterals(main *code, width int) {
	for before := 1; before < width; before++ {
		firsts := main.ofWidth(before)[:main.literals[before]]
		if len(firsts) == 0 {
			continue
		}
		after := width - before
		for _, second := range main.ofWidth(after)[:main.literals[after]] {
			pattern := second.pattern << before
			more := entry(second.entry.value())<<8 + entry(after)*codeBit + sizeUnit
			for _, first := range firsts {
				t[(first.pattern|pattern)%(1<<mainBits)] = first.entry + more
			}
		}
	}
}

// joinMatches enters the matches that take width bits before the extra bits of their distance.
func (t *table) joinMatches(lengths []word, distances *code, width int) {
	for _, length := range lengths {
		before, n := length.entry.width(), length.entry.value()
		if int(before) >= width {
			continue
		}
		var size entry
		if n <= quickSize {
			size = entry(n) * sizeUnit
		}
		for _, distance := range distances.ofWidth(width - int(before)) {
			match := length.entry + distance.entry
			if distance.entry.distance() >= n {
				match += size
			}
			t[(length.pattern|distance.pattern<<before)%(1<<mainBits)] = match
		}
	}
}
