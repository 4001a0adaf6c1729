package pco

import (
	"encoding/binary"
	"fmt"
)

// join writes the n numbers that the batches of latents stand for.
func (p *page[L]) join(dst []byte, c *chunk, n int) error {
	first, joined := &p.primary.batch, &p.joined
	switch c.mode {
	case classic, strided:
		joined = first
	case intMult:
		joinMultiples(joined, first, &p.secondary.batch, n, L(c.base))
	case floatMult:
		multiply(joined, first, &p.secondary.batch, n, c.t, c.base)
	case floatQuant:
		joinBits(joined, first, &p.secondary.batch, n, c.t, c.lowBits)
	case dictionary:
		return lookUp(dst, first[:n], c)
	}
	store(dst, joined, n, c.t)
	return nil
}

func joinMultiples[L latent](dst, multiples, remainders *[batchSize]L, n int, base L) {
	if n == batchSize && vectorized && !isWide[L]() {
		joinMultiples32(as[uint32](dst), as[uint32](multiples), as[uint32](remainders), uint32(base))
		return
	}
	for i, multiple := range multiples[:n] {
		dst[i] = multiple*base + remainders[i]
	}
}

// joinBits puts the low bits of floats back under the high ones.
func joinBits[L latent](dst, high, low *[batchSize]L, n int, t Type, lowBits uint) {
	if n == batchSize && vectorized && t == Float32 {
		joinBits32(as[uint32](dst), as[uint32](high), as[uint32](low), lowBits)
		return
	}
	top, ones := (t.bits()-1)%64, L(lowMasks[lowBits])
	for i, h := range high[:n] {
		h <<= lowBits % 64
		// The low bits are those of the magnitude, so they count down in a negative number.
		negative := h>>top&1 - 1
		dst[i] = h + (low[i] ^ negative) + (ones+1)&negative
	}
}

func lookUp[L latent](dst []byte, indexes []L, c *chunk) error {
	size, entries, o := c.t.Size(), c.dictionary, orderOf(c.t)
	count := L(len(entries) / size)
	for i, index := range indexes {
		if index >= count {
			return fmt.Errorf("a dictionary of %d numbers has no index %d", count, index)
		}
		switch at := int(index); size {
		case 1:
			dst[i] = byte(o.number(uint64(entries[at])))
		case 2:
			le.PutUint16(dst[2*i:], uint16(o.number(uint64(le.Uint16(entries[2*at:])))))
		case 4:
			le.PutUint32(dst[4*i:], uint32(o.number(uint64(le.Uint32(entries[4*at:])))))
		default:
			le.PutUint64(dst[8*i:], o.number(le.Uint64(entries[8*at:])))
		}
	}
	return nil
}

var le = binary.LittleEndian

// An order turns a latent into the bits of its number.
type order struct {
	always   uint64 // the bits that are flipped in every latent
	negative uint64 // and those that are if its top bit is clear
	top      uint
}

func orderOf(t Type) order {
	o := order{top: t.bits() - 1}
	if t.class() != unsigned {
		o.always = 1 << o.top
	}
	if t.class() == float {
		o.negative = o.always - 1
	}
	return o
}

func (o order) number(l uint64) uint64 { return l ^ o.always ^ o.negative&(l>>(o.top%64)&1-1) }

// store writes the numbers of n latents.
func store[L latent](dst []byte, batch *[batchSize]L, n int, t Type) {
	o := orderOf(t)
	switch size, whole := t.Size(), n == batchSize && vectorized; {
	case size == 8 && whole:
		store64((*[8 * batchSize]byte)(dst), as[uint64](batch), o.always, o.negative)
	case size == 4 && whole && !isWide[L]():
		store32((*[4 * batchSize]byte)(dst), as[uint32](batch), o.always, o.negative)
	case size == 2 && whole && !isWide[L]():
		store16((*[2 * batchSize]byte)(dst), as[uint32](batch), o.always, o.negative)
	case size == 8:
		for i, l := range batch[:n] {
			le.PutUint64(dst[8*i:8*i+8], o.number(uint64(l)))
		}
	case size == 4:
		for i, l := range batch[:n] {
			le.PutUint32(dst[4*i:4*i+4], uint32(o.number(uint64(l))))
		}
	case size == 2:
		for i, l := range batch[:n] {
			le.PutUint16(dst[2*i:2*i+2], uint16(o.number(uint64(l))))
		}
	default:
		for i, l := range batch[:n] {
			dst[i] = byte(uint64(l) ^ o.always)
		}
	}
}
