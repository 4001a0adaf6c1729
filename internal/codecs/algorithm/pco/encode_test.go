package pco

import (
	"math"
	"math/bits"
	"slices"
)

// This file is an encoder for the tests. It also writes what pco can read but never chooses.

// A bitWriter appends fields, the lowest bit first.
type bitWriter struct {
	data []byte
	used uint // bits of the last byte, or 0 if it is full
}

func (w *bitWriter) put(v uint64, n uint) {
	for n > 0 {
		if w.used == 0 {
			w.data = append(w.data, 0)
		}
		k := min(n, 8-w.used)
		w.data[len(w.data)-1] |= byte(v&(1<<k-1)) << w.used
		v, n, w.used = v>>k, n-k, (w.used+k)%8
	}
}

func (w *bitWriter) align() { w.used = 0 }

// A recipe holds an encoder's choices.
type recipe struct {
	standalone, format uint64
	chunkSize          int // 0 for one chunk

	mode    mode
	base    float64 // of intMult and floatMult, and the step of strided
	lowBits uint
	delta   delta

	binsLog  uint // the bins are chosen from 2^binsLog quantiles
	tableLog uint
}

// usual returns what pco does by default.
func usual(m mode, order int) recipe {
	r := recipe{standalone: 3, format: 4, mode: m, binsLog: 8, tableLog: 10}
	if order > 0 {
		r.delta = delta{kind: consecutive, head: order}
	}
	return r
}

func (r recipe) encode(t Type, values []byte) []byte {
	w := &bitWriter{data: []byte(magic)}
	if r.standalone >= 2 {
		w.put(r.standalone, 8)
		if r.standalone >= 3 {
			w.put(uint64(t), 8)
		}
		w.put(31, 6)
		w.put(uint64(len(values)/t.Size()), 32)
		w.align()
	}
	w.put(r.format, 8)
	if r.format >= 4 {
		w.put(1, 8)
	}
	size := r.chunkSize * t.Size()
	if size == 0 {
		size = max(len(values), 1)
	}
	for part := range slices.Chunk(values, size) {
		r.chunk(w, t, latentsOf(t, part))
	}
	w.put(endOfStream, 8)
	return w.data
}

func toLatent(t Type, v uint64) uint64 {
	top := uint64(1) << (t.bits() - 1)
	switch {
	case t.class() == unsigned:
		return v
	case t.class() == float && v >= top:
		return ^v & lowMasks[t.bits()]
	}
	return v ^ top
}

func latentsOf(t Type, values []byte) (latents []uint64) {
	for number := range slices.Chunk(values, t.Size()) {
		var padded [8]byte
		copy(padded[:], number)
		latents = append(latents, toLatent(t, le.Uint64(padded[:])))
	}
	return latents
}

// A column is a sequence of latents on its way into a page.
type column struct {
	bits         uint
	head, stored []uint64
	histogram    histogram
	bins         []int      // of each stored latent
	codes        [][2]uint  // for each, the bits that lead to the next state, and their count
	first        [lanes]int // states
}

func (r recipe) chunk(w *bitWriter, t Type, latents []uint64) {
	w.put(uint64(t), 8)
	w.put(uint64(len(latents)-1), 24)
	columns := r.split(w, t, latents)
	r.writeDelta(w)
	var distances []uint64
	if r.delta.kind == lookback {
		distances = chooseDistances(columns[0].stored, &r.delta)
	}
	for i, c := range columns {
		if r.delta.kind != noDelta && (i == 0 || r.delta.secondary) {
			c.subtract(&r.delta, distances)
		}
	}
	if r.delta.kind == lookback {
		columns = slices.Insert(columns, 0, &column{bits: 32, stored: distances})
	}
	for _, c := range columns {
		c.chooseBins(r)
		c.code()
		c.writeBins(w, r.mode == strided)
	}
	w.align()
	for _, c := range columns {
		for _, v := range c.head {
			w.put(v, c.bits)
		}
		for _, s := range c.first {
			w.put(uint64(s), c.histogram.tableLog)
		}
	}
	w.align()
	for start := 0; start < len(latents); start += batchSize {
		for _, c := range columns {
			c.writeBatch(w, start, min(start+batchSize, len(c.stored)))
		}
	}
	w.align()
}

// split writes the mode, and returns its one or two columns.
func (r recipe) split(w *bitWriter, t Type, latents []uint64) []*column {
	first, second := &column{bits: t.bits()}, &column{bits: t.bits()}
	each := func(parts func(l uint64) (uint64, uint64)) []*column {
		for _, l := range latents {
			a, b := parts(l)
			first.stored, second.stored = append(first.stored, a), append(second.stored, b&lowMasks[t.bits()])
		}
		return []*column{first, second}
	}
	top := uint64(1) << (t.bits() - 1)
	if r.mode == strided {
		w.put(1, 4)
	} else {
		w.put(uint64(r.mode), 4)
	}
	switch r.mode {
	case intMult:
		base := uint64(r.base)
		w.put(base, t.bits())
		return each(func(l uint64) (uint64, uint64) { return l / base, l % base })
	case floatMult:
		f := floatOf(t)
		w.put(toLatent(t, roundTo(t, r.base)), t.bits())
		base := math.Copysign(f.value(roundTo(t, math.Abs(r.base))), r.base)
		return each(func(l uint64) (uint64, uint64) {
			number, multiple := orderOf(t).number(l), 0.0
			if number&^top < f.infinity {
				multiple = min(math.Round(f.value(number&^top)/math.Abs(base)), float64(uint64(2)<<f.fraction))
			}
			count := top + uint64(multiple)
			if (number >= top) != (base < 0) {
				count, multiple = top-1-uint64(multiple), -multiple
			}
			return count, l - toLatent(t, roundTo(t, multiple*base)) + top
		})
	case floatQuant:
		w.put(uint64(r.lowBits), 8)
		return each(func(l uint64) (uint64, uint64) { return l >> r.lowBits, orderOf(t).number(l) & lowMasks[r.lowBits] })
	case dictionary:
		entries := slices.Compact(slices.Sorted(slices.Values(latents)))
		w.put(uint64(len(entries)), 25)
		w.align()
		for _, l := range entries {
			w.put(l, t.bits())
		}
		first.bits = 32
		return each(func(l uint64) (uint64, uint64) {
			i, _ := slices.BinarySearch(entries, l)
			return uint64(i), 0
		})[:1]
	}
	first.stored = latents
	return []*column{first}
}

// roundTo returns the bits of the float of type t that is nearest to v.
func roundTo(t Type, v float64) uint64 {
	f, size := floatOf(t), math.Abs(v)
	if t == Float16 {
		size = float64(float32(size))
	}
	return f.bits(size) | math.Float64bits(v)>>63*f.sign
}

func (r recipe) writeDelta(w *bitWriter) {
	d := r.delta
	if r.format < 3 {
		w.put(uint64(d.head), 3)
		return
	}
	var secondary uint64
	if d.secondary {
		secondary = 1
	}
	w.put(uint64(d.kind), 4)
	switch d.kind {
	case consecutive:
		w.put(uint64(d.head), 3)
		w.put(secondary, 1)
	case lookback:
		w.put(uint64(bits.Len32(d.window)-2), 5)
		w.put(uint64(bits.Len(uint(d.head))-1), 4)
		w.put(secondary, 1)
	case convolution:
		w.put(uint64(d.shift), 5)
		w.put(uint64(d.bias)+1<<63, 64)
		w.put(uint64(d.head-1), 5)
		for _, weight := range d.weights[:d.head] {
			w.put(uint64(weight+1<<31), 32)
		}
	}
}

// chooseDistances points at an equal latent if there is one, and otherwise anywhere in the window.
func chooseDistances(latents []uint64, d *delta) (distances []uint64) {
	last := map[uint64]int{}
	for i, l := range latents {
		distance := 1 + l%uint64(d.window)
		if at, ok := last[l]; ok && i-at <= int(d.window) {
			distance = uint64(i - at)
		}
		if last[l] = i; i >= d.head {
			distances = append(distances, distance)
		}
	}
	return distances
}

// subtract applies a delta encoding.
func (c *column) subtract(d *delta, distances []uint64) {
	values := slices.Concat(c.stored, make([]uint64, max(d.head-len(c.stored), 0)))
	if d.kind == consecutive {
		for order := range d.head {
			for i := len(values) - 1; i > order; i-- {
				values[i] -= values[i-1]
			}
		}
	}
	c.head, c.stored = values[:d.head], nil
	for i := d.head; i < len(values); i++ {
		var predicted uint64
		switch d.kind {
		case lookback:
			if from := i - int(distances[i-d.head]); from >= 0 {
				predicted = values[from]
			}
		case convolution:
			sum := d.bias
			for j, weight := range d.weights[:d.head] {
				sum += weight * int64(values[i-d.head+j])
			}
			predicted = uint64(max(sum, 0) >> d.shift)
		}
		c.stored = append(c.stored, (values[i]-predicted+1<<(c.bits-1))&lowMasks[c.bits])
	}
}

// chooseBins finds the cheapest way to merge neighbouring quantiles.
func (c *column) chooseBins(r recipe) {
	sorted := slices.Sorted(slices.Values(c.stored))
	n := len(sorted)
	edges := []int{0}
	for i := 1; i <= n; i++ {
		if i == n || sorted[i] != sorted[i-1] && i<<r.binsLog/n > edges[len(edges)-1]<<r.binsLog/n {
			edges = append(edges, i)
		}
	}
	costs, from := make([]float64, len(edges)), make([]int, len(edges))
	for j := 1; j < len(edges); j++ {
		costs[j] = math.Inf(1)
		for i := range j {
			count, width := float64(edges[j]-edges[i]), bits.Len64(sorted[edges[j]-1]-sorted[edges[i]])
			if cost := costs[i] + float64(c.bits+16) + count*(math.Log2(float64(n)/count)+float64(width)); cost < costs[j] {
				costs[j], from[j] = cost, i
			}
		}
	}
	var groups [][]uint64
	for j := len(edges) - 1; j > 0; j = from[j] {
		groups = slices.Insert(groups, 0, sorted[edges[from[j]]:edges[j]])
	}
	h := &c.histogram
	if len(groups) > 1 {
		h.tableLog = max(r.tableLog, uint(bits.Len(uint(len(groups)-1))))
	}
	spare := 1<<h.tableLog - len(groups)
	for _, group := range groups {
		b, share := bin{lower: group[0], step: 1}, spare*len(group)/n
		if step := uint64(r.base); r.mode == strided && !slices.ContainsFunc(group, func(l uint64) bool { return (l-b.lower)%step != 0 }) {
			b.step = step
		}
		b.weight, b.width = uint16(1+share), uint8(bits.Len64((group[len(group)-1]-b.lower)/b.step))
		h.bins, spare, n = append(h.bins, b), spare-share, n-len(group)
	}
	for _, l := range c.stored {
		i := len(h.bins) - 1
		for h.bins[i].lower > l {
			i--
		}
		c.bins = append(c.bins, i)
	}
}

// code runs tANS from the last latent to the first.
func (c *column) code() {
	size := 1 << c.histogram.tableLog
	step := 3 * size / 5
	step += 1 - step%2
	statesOf, dealt := make([][]int, len(c.histogram.bins)), 0
	for i, b := range c.histogram.bins {
		for range b.weight {
			statesOf[i] = append(statesOf[i], dealt*step%size)
			dealt++
		}
		slices.Sort(statesOf[i])
	}
	c.codes = make([][2]uint, len(c.stored))
	for i, b := range slices.Backward(c.bins) {
		states := statesOf[b]
		x, n := size+c.first[i%lanes], 0
		for x>>n >= 2*len(states) {
			n++
		}
		c.codes[i], c.first[i%lanes] = [2]uint{uint(x), uint(n)}, states[x>>n-len(states)]
	}
}

func (c *column) writeBins(w *bitWriter, withSteps bool) {
	h := c.histogram
	w.put(uint64(h.tableLog), 4)
	w.put(uint64(len(h.bins)), 15)
	for _, b := range h.bins {
		w.put(uint64(b.weight-1), h.tableLog)
		w.put(b.lower, c.bits)
		w.put(uint64(b.width), uint(bits.Len(c.bits)))
		if withSteps && b.width > 0 {
			w.put(b.step, c.bits)
		}
	}
}

func (c *column) writeBatch(w *bitWriter, start, end int) {
	for i := start; i < end; i++ {
		w.put(uint64(c.codes[i][0]), c.codes[i][1])
	}
	for i := start; i < end; i++ {
		b := c.histogram.bins[c.bins[i]]
		w.put((c.stored[i]-b.lower)/b.step, uint(b.width))
	}
}
