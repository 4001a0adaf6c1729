package pco

import (
	"errors"
	"unsafe"

	"github.com/zarr/zarr/internal/base/buffer"
)

// A latent is the integer in which a sequence is decoded. A smaller latent lies in its low
// bits, and the others are arbitrary, since sums and products do not carry downwards.
type latent interface{ uint32 | uint64 }

func isWide[L latent]() bool { return unsafe.Sizeof(L(0)) == 8 }

// as returns a batch under the type that L is known to be.
func as[To, L latent](batch *[batchSize]L) *[batchSize]To {
	return (*[batchSize]To)(unsafe.Pointer(batch))
}

// A sequence decodes one of a chunk's sequences of latents, a batch at a time.
type sequence[L latent] struct {
	batch [batchSize]L
	table table

	*histogram
	delta    *delta
	left     int      // how many latents the coming batches store
	lowers   []uint64 // of the bins, if latents are wide
	strided  bool
	constant bool // whether batch is the same every time

	moments [7]L   // of consecutive differences: the next value, its difference, and so on
	history []L    // of a lookback or a convolution: the values so far, with room for all
	done    int    // how many of those have been in a batch
	scratch []byte // the memory of history
}

var plain delta

// start reads the sequence's part of the header of a page, which has n numbers of which
// skipped are not in the batches.
func (s *sequence[L]) start(in *bitstream, h *histogram, d *delta, n, skipped int) error {
	s.histogram, s.delta, s.left, s.done = h, d, max(n-skipped, 0), 0
	head := s.moments[:]
	if d.kind == lookback || d.kind == convolution {
		s.scratch = buffer.Get(n * int(unsafe.Sizeof(L(0))))
		s.history = buffer.As[L](s.scratch)[:min(d.head, n)]
		head = s.history
	}
	for i := 0; i < d.head && !in.short; i++ {
		if v := L(in.take(h.bits)); i < len(head) {
			head[i] = v
		}
	}
	for i := range s.table.current {
		s.table.current[i] = in.take(h.tableLog)
	}
	if len(h.bins) == 0 && s.left > 0 {
		return errors.New("a chunk has latents but no bins")
	}
	s.prepare()
	return in.blame(nil)
}

// prepare makes the table, and what stays the same in all batches.
func (s *sequence[L]) prepare() {
	s.constant, s.strided = false, false
	if s.left == 0 {
		return
	}
	// Deltas are stored with zero in the middle of the range. Moving the bins undoes that at no cost.
	var middle uint64
	if s.delta.kind != noDelta {
		middle = 1 << (s.bits - 1)
	}
	s.lowers = s.lowers[:0]
	for _, b := range s.bins {
		s.lowers = append(s.lowers, b.lower+middle)
		s.strided = s.strided || b.step != 1
	}
	s.table.build(s.histogram, func(i int) uint32 {
		if isWide[L]() {
			return uint32(i)
		}
		return uint32(s.lowers[i])
	})
	if len(s.bins) == 1 {
		s.constant = s.bins[0].width == 0 && s.delta.kind == noDelta
		for i := range min(s.left, batchSize) {
			s.table.symbols[i], s.batch[i] = s.table.states[0], L(s.lowers[0])
		}
	}
}

func (s *sequence[L]) release() {
	buffer.Put(s.scratch)
	s.scratch, s.history = nil, nil
}

// next sets the first n latents of batch, which the caller must not change. distances are
// those of a lookback.
func (s *sequence[L]) next(in *reader, n int, distances *[batchSize]uint32) error {
	// A delta encoding's head comes before the stored latents, so those run out early.
	stored := min(s.left, batchSize)
	s.left -= stored
	if stored > 0 && !s.constant {
		s.read(in, stored)
	}
	if in.short {
		return errTruncated
	}
	switch s.delta.kind {
	case noDelta:
		return nil
	case consecutive:
		for order := s.delta.head - 1; order >= 0; order-- {
			s.moments[order] = accumulate(&s.batch, n, s.moments[order])
		}
		return nil
	case lookback:
		if err := s.lookBack(s.batch[:stored], distances[:stored]); err != nil {
			return err
		}
	case convolution:
		s.convolve(s.batch[:stored])
	}
	s.done += copy(s.batch[:n], s.history[s.done:])
	return nil
}

// read sets n latents as they are stored.
func (s *sequence[L]) read(in *reader, n int) {
	w, at, symbols := in.window(), in.used, &s.table.symbols
	if len(s.bins) > 1 {
		at = s.table.read(w, at, n)
	}
	if isWide[L]() {
		at = readWide(as[uint64](&s.batch), symbols, s.lowers, w, at, n)
	} else {
		at = readNarrow(as[uint32](&s.batch), symbols, w, at, n)
	}
	in.advance(at)
	if s.strided {
		for i, symbol := range symbols[:n] {
			lower, step := L(s.lowers[symbol.bin()]), L(s.bins[symbol.bin()].step)
			s.batch[i] = lower + (s.batch[i]-lower)*step
		}
	}
}
