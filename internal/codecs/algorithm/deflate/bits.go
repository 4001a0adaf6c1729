package deflate

import "encoding/binary"

// A bitReader takes bits from the lowest of each byte on. Past the end of src it
// finds zeros, so that its users need only ask now and then whether it has overrun.
type bitReader struct {
	src   []byte
	next  int    // the first byte that count does not include
	bits  uint64 // those past count are zero, or the stream's
	count uint
}

// refill brings count to 56 at least, and makes all 64 bits the stream's.
func (r *bitReader) refill() {
	if len(r.src)-r.next >= 8 {
		r.add(binary.LittleEndian.Uint64(r.src[r.next:]))
		return
	}
	var last [8]byte
	copy(last[:], r.src[min(r.next, len(r.src)):])
	r.add(binary.LittleEndian.Uint64(last[:]))
}

// add refills from the eight bytes at next.
func (r *bitReader) add(word uint64) {
	r.bits |= word << (r.count & 63)
	r.next += int(63-r.count) >> 3
	r.count |= 56
}

// take returns the next n bits.
func (r *bitReader) take(n uint) int {
	if r.count < n {
		r.refill()
	}
	value := int(r.bits & (1<<n - 1))
	r.skip(n)
	return value
}

// skip drops n bits, which count includes.
func (r *bitReader) skip(n uint) {
	r.bits >>= n
	r.count -= n
}

// used returns how many bytes have been taken, whole or in part.
func (r *bitReader) used() int { return r.next - int(r.count>>3) }

func (r *bitReader) overrun() bool { return r.used() > len(r.src) }

// rest returns the bytes after those used.
func (r *bitReader) rest() []byte { return r.src[min(r.used(), len(r.src)):] }
