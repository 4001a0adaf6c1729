package pco

import (
	"encoding/binary"
	"errors"
)

// A bitstream gives the bits of its bytes, the lowest first. Past the end it gives zeros
// and sets short, so that a parser need not check each field.
type bitstream struct {
	data  []byte
	used  uint // bits of data[0], fewer than 8
	short bool
}

// take returns the next n bits, at most 64.
func (s *bitstream) take(n uint) uint64 {
	var padded [9]byte
	b := s.data
	if len(b) < len(padded) {
		copy(padded[:], b)
		b = padded[:]
	}
	v := binary.LittleEndian.Uint64(b)>>s.used | uint64(b[8])<<(64-s.used)
	s.advance(s.used + n)
	return v & (1<<n - 1)
}

// advance moves to a bit that is counted from the start of data.
func (s *bitstream) advance(to uint) {
	if int((to+7)/8) > len(s.data) {
		s.exhaust()
		return
	}
	s.data, s.used = s.data[to/8:], to%8
}

func (s *bitstream) exhaust() { s.data, s.used, s.short = nil, 0, true }

// align skips to the start of a byte.
func (s *bitstream) align() error {
	if s.take(-s.used%8) != 0 {
		return errors.New("the padding of a byte is not zero")
	}
	return nil
}

// bytes returns the next n bytes of an aligned stream, or nil if there are fewer.
func (s *bitstream) bytes(n int) []byte {
	if n > len(s.data) {
		s.exhaust()
		return nil
	}
	b := s.data[:n]
	s.data = s.data[n:]
	return b
}

// blame returns err, unless the stream has ended: whatever seems wrong then comes from that.
func (s *bitstream) blame(err error) error {
	if s.short {
		return errTruncated
	}
	return err
}

// reach is more than the bytes that the symbols and the offsets of a batch can take. It is a
// power of two, so that a mask proves to the compiler that a place is within a window.
const reach = 4096

// A window is what the inner loops read without looking for the end of the stream.
type window [reach + 16]byte

// word returns at least 57 bits, from a bit on.
func (w *window) word(bit uint) uint64 {
	return binary.LittleEndian.Uint64(w[bit/8%reach:]) >> (bit % 8)
}

// A reader is a bitstream that also has a window on its next bytes.
type reader struct {
	bitstream
	inTail bool
	tail   [2 * len(window{})]byte // the last bytes of the stream, with room after them
}

func (r *reader) reset(src []byte) { r.bitstream, r.inTail = bitstream{data: src}, false }

// window may hold anything past the end of the stream. Advancing there sets short, which
// has to be checked before what was read is used.
func (r *reader) window() *window {
	const size = len(window{})
	if len(r.data) < size && (!r.inTail || r.short) {
		r.data, r.inTail = r.tail[:copy(r.tail[:], r.data)], true
	}
	return (*window)(r.data[:size])
}
