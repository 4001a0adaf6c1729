package halve

import "github.com/zarr/zarr/internal/base/buffer"

// modes is by the size of an element.
var modes = map[int]reducer{1: mode[uint8], 2: mode[uint16], 4: mode[uint32], 8: mode[uint64], 16: mode[[2]uint64]}

func mode[T comparable](dst, src []byte, r run) {
	out, in := buffer.As[T](dst), buffer.As[T](src)
	from := r.from[:r.size]
	for i := range r.count {
		block := in[i*r.step:]
		// Inside a label the first element has the majority, and nothing else needs counting.
		best, votes := block[from[0]], 0
		for _, at := range from {
			if block[at] == best {
				votes++
			}
		}
		if 2*votes <= len(from) {
			best = mostFrequent(block, from)
		}
		out[r.to+i*r.toStep] = best
	}
}

func mostFrequent[T comparable](block []T, from []int) T {
	var best, zero T
	most := 0
	for i, at := range from {
		x, votes := block[at], 1
		for _, later := range from[i+1:] {
			if block[later] == x {
				votes++
			}
		}
		if votes > most || votes == most && best == zero {
			best, most = x, votes
		}
	}
	return best
}
