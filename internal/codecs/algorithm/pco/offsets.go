package pco

// readNarrow sets n latents from their symbols and from the offsets at a bit of w, and
// returns the bit after those.
func readNarrow(dst *[batchSize]uint32, symbols *[batchSize]state, w *window, at uint, n int) uint {
	if n == batchSize && vectorized {
		return narrowKernel(dst, symbols, w, at)
	}
	for i, s := range symbols[:n] {
		dst[i] = s.bin() + uint32(w.word(at)&lowMasks[s.width()])
		at += s.width()
	}
	return at
}

// readWide is readNarrow for latents of 64 bits, whose symbols hold an index of lowers.
func readWide(dst *[batchSize]uint64, symbols *[batchSize]state, lowers []uint64, w *window, at uint, n int) uint {
	if n == batchSize && vectorized {
		return wideKernel(dst, symbols, &lowers[0], w, at)
	}
	for i, s := range symbols[:n] {
		offset := w.word(at)
		if s.width() > 56 {
			offset |= w.word(at+56) << 56
		}
		dst[i] = lowers[s.bin()] + offset&lowMasks[s.width()]
		at += s.width()
	}
	return at
}
