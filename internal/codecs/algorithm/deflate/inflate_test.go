package deflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/bits"
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/testkit/bytestest"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

// bothWays runs f with the kernels, if there are any, and without.
func bothWays(f func()) {
	f()
	if vectorized {
		defer func() { vectorized = true }()
		vectorized = false
		f()
	}
}

// agrees checks that inflate takes what compress/flate takes, gives the same, stops
// at the same byte, and stays within its room. It returns their verdict.
func agrees(t testing.TB, src []byte, room int) (valid bool) {
	t.Helper()
	const most, before, guard = 1 << 20, "earlier", 0xa5
	in := bytes.NewReader(src)
	want, err := io.ReadAll(io.LimitReader(flate.NewReader(in), most))
	valid = err == nil && len(before)+len(want) <= most
	bothWays(func() {
		space := slices.Concat([]byte(before), bytes.Repeat([]byte{guard}, room+64))
		got, rest, err := inflate(space[:len(before):len(before)+room], src, bounds.AtMost(most))
		switch {
		case (err == nil) != valid:
			t.Fatalf("the error is %v, but for compress/flate validity is %v", err, valid)
		case valid && (string(got) != before+string(want) || len(rest) != in.Len()):
			t.Fatalf("%d bytes with %d left differ from %d with %d left", len(got)-len(before), len(rest), len(want), in.Len())
		case bytes.Count(space[len(before)+room:], []byte{guard}) != 64:
			t.Fatalf("it wrote past its room of %d", room)
		}
	})
	return valid
}

// A composer writes streams that no compressor would: with codes of any shape, and any matches.
type composer struct {
	proptest.Dice
	stream  []byte
	bits    int
	content int
}

func (c *composer) put(value, width int) {
	for i := range width {
		if c.bits%8 == 0 {
			c.stream = append(c.stream, 0)
		}
		c.stream[c.bits/8] |= byte(value >> i & 1 << (c.bits % 8))
		c.bits++
	}
}

// widths returns a code for some of n symbols, of which first is one.
func (c *composer) widths(n, first int) []int {
	leaves, skew := []int{1, 1}, c.IntN(4)
	for count := 2 + c.IntN(n-1)>>c.IntN(4); len(leaves) < count; {
		i := c.IntN(len(leaves))
		if c.IntN(4) < skew && leaves[len(leaves)-1] < maxCodeWidth {
			i = len(leaves) - 1
		}
		if leaves[i] < maxCodeWidth {
			leaves[i]++
			leaves = append(leaves, leaves[i])
		}
	}
	symbols := slices.DeleteFunc(c.Perm(n), func(s int) bool { return s == first })
	if c.OneIn(2) { // so that lengths get their share of short codes
		slices.SortStableFunc(symbols[:n/2], func(a, b int) int { return b/endSymbol - a/endSymbol })
	}
	symbols = slices.Insert(symbols, c.IntN(len(leaves)), first)
	widths := make([]int, n)
	for i, width := range leaves {
		widths[symbols[i]] = width
	}
	return widths
}

// coder returns what writes a symbol, and the symbols that there are, each about as often as its code suggests.
func (c *composer) coder(widths []int) (put func(symbol int), symbols []int) {
	codes, next := make([]int, len(widths)), 0
	for width := 1; width <= maxCodeWidth; width++ {
		next *= 2
		for symbol, w := range widths {
			if w == width {
				codes[symbol] = int(bits.Reverse16(uint16(next)) >> (16 - width))
				symbols = append(symbols, slices.Repeat([]int{symbol}, 1+256>>width)...)
				next++
			}
		}
	}
	return func(symbol int) { c.put(codes[symbol], widths[symbol]) }, symbols
}

func (c *composer) header(main, distances []int) {
	c.put(len(main)-257, 5)
	c.put(len(distances)-1, 5)
	c.put(len(widthOrder)-4, 4)
	for _, symbol := range widthOrder {
		c.put(4*(1-int(symbol)/16), 3) // no repeats
	}
	for _, width := range slices.Concat(main, distances) {
		c.put(int(bits.Reverse8(uint8(width))>>4), 4)
	}
}

func (c *composer) stored() {
	n := c.IntN(1 << c.IntN(17))
	c.put(0, -c.bits&7)
	c.put(n, 16)
	c.put(^n, 16)
	c.stream = append(c.stream, bytestest.Noise(n)...)
	c.bits += 8 * n
	c.content += n
}

func (c *composer) block() {
	kind := min(c.IntN(5), 2)
	c.put(kind, 2)
	var main, distances []int
	switch kind {
	case 0:
		c.stored()
		return
	case 1:
		for _, width := range fixedWidths {
			main = append(main, int(width))
		}
		main, distances = main[:len(mainAlphabet)], main[len(mainAlphabet):]
	default:
		main, distances = c.widths(mainSymbols, endSymbol), c.widths(2+c.IntN(distanceSymbols-1), 0)
		if c.OneIn(8) {
			distances = append(make([]int, c.IntN(distanceSymbols)), c.IntN(2)) // one code, or none
		}
		c.header(main, distances)
	}
	putMain, mains := c.coder(main)
	putDistance, fars := c.coder(distances)
	for range c.IntN(1 << c.IntN(13)) {
		symbol := mains[c.IntN(len(mains))]
		if symbol < endSymbol {
			putMain(symbol)
			c.content++
		}
		if symbol <= endSymbol || symbol >= mainSymbols || len(fars) == 0 {
			continue
		}
		far := fars[c.IntN(len(fars))]
		length, distance := mainAlphabet[symbol], distanceAlphabet[far]
		longer, further := c.IntN(1<<length.width()), c.IntN(1<<distance.width())
		if far < distanceSymbols && distance.distance()+further <= c.content && c.content < 1<<19 {
			putMain(symbol)
			c.put(longer, int(length.width()))
			putDistance(far)
			c.put(further, int(distance.width()))
			c.content += length.value() + longer
		}
	}
	putMain(endSymbol)
}

func compose(d proptest.Dice) *composer {
	c := &composer{Dice: d}
	for left := c.IntN(5); left >= 0; left-- {
		c.put(1-min(left, 1), 1)
		c.block()
	}
	return c
}

func TestAnyValidStream(t *testing.T) {
	proptest.Check(t, 300, func(t *proptest.T) {
		c := compose(t.Bulk())
		room := max(c.content+t.IntN(400)-200, 0) >> (t.IntN(2) * t.IntN(8))
		after := bytestest.Noise(t.IntN(2) << t.IntN(13)) // enough of which has entries joined
		if !agrees(t, append(c.stream, after...), room) {
			t.Fatal("the stream is invalid")
		}
	})
}

func TestAnyDamage(t *testing.T) {
	proptest.Check(t, 300, func(t *proptest.T) {
		c := compose(t.Bulk())
		cut := t.IntN(len(c.stream))
		bothWays(func() {
			if _, _, err := inflate(nil, c.stream[:cut:cut], bounds.Exactly(c.content)); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("the first %d of %d bytes give %v", cut, len(c.stream), err)
			}
		})
		c.stream[t.IntN(len(c.stream))>>t.IntN(8)] ^= 1 << t.IntN(8)
		agrees(t, append(c.stream, make([]byte, t.IntN(2)<<12)...), c.content)
	})
}

func TestEachLengthAtEachShortDistance(t *testing.T) {
	for distance := 1; distance <= 2*quickSize+1; distance++ {
		noise := bytestest.Noise(distance * maxLength)
		var content []byte
		for length := range maxLength {
			period := noise[length*distance:][:distance]
			content = append(content, bytes.Repeat(period, 2+length/distance)[:distance+length+1]...)
		}
		if !agrees(t, compressed(t, content, flate.BestCompression), len(content)) {
			t.Fatal("the stream is invalid")
		}
	}
}

func TestOneLongBlock(t *testing.T) {
	content := slices.Concat(bytes.Repeat([]byte("abc"), 100_000), bytes.Repeat(bytestest.Noise(700), 600))
	if !agrees(t, compressed(t, content, flate.BestCompression), len(content)) {
		t.Fatal("the stream is invalid")
	}
}

func compressed(t testing.TB, content []byte, level int) []byte {
	var stream bytes.Buffer
	w, err := flate.NewWriter(&stream, level)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write(content)
	_ = w.Close()
	return stream.Bytes()
}

func FuzzInflate(f *testing.F) {
	for seed := range 60 {
		if c := compose(proptest.Seeded(seed)); len(c.stream) < 1000 {
			f.Add(c.stream, uint16(c.content))
		}
	}
	for _, level := range []int{flate.HuffmanOnly, flate.BestSpeed, flate.BestCompression} {
		f.Add(compressed(f, bytestest.Image(8), level), uint16(1024))
		f.Add(compressed(f, bytestest.Sample(3000), level), uint16(3000))
	}
	f.Fuzz(func(t *testing.T, src []byte, room uint16) {
		if agrees(t, src, int(room)) { // with more input after it, entries are joined
			agrees(t, slices.Concat(src, make([]byte, 4096)), int(room))
		}
	})
}
