package deflate

import (
	"encoding/binary"
	"io"
)

// symbols decodes the rest of a block. A kernel does all that is far from the ends of the input and of the room.
func (f *inflater) symbols() error {
	for {
		f.in.refill()
		if !f.symbolsVector() {
			return errDistance
		}
		if ended, err := f.symbolsPortable(); ended || err != nil {
			return err
		}
	}
}

// symbolsPortable decodes to the end of the block, or until it has had to make more room.
func (f *inflater) symbolsPortable() (ended bool, err error) {
	in := &f.in
	for room := len(f.out); room == len(f.out); {
		if len(in.src)-in.next >= 8 {
			in.add(binary.LittleEndian.Uint64(in.src[in.next:]))
		} else {
			in.refill()
			if in.overrun() {
				return false, io.ErrUnexpectedEOF
			}
		}
		bits, end := in.bits, f.end
		e := f.main.lookup(bits, mainBits)
		in.skip(e.width())
		length := e.value()
		switch e.kind() {
		case kindLiterals:
			if e.size() > room-end {
				if err := f.grow(e.size()); err != nil {
					return false, err
				}
			}
			f.end += e.size()
			f.out[f.end-1] = byte(e >> 8)
			f.out[end] = byte(e)
			continue
		case kindLength:
			length += e.extra(bits)
			bits = in.bits
			e = f.distances.lookup(bits, distanceBits)
			in.skip(e.width())
			if e.kind() != kindDistance {
				return false, errDistance
			}
		case kindMatch:
		case kindEnd:
			return true, nil
		default:
			return false, errSymbol
		}

		from := end - e.distance() - e.extra(bits)
		if from < f.start {
			return false, errDistance
		}
		if length > room-end {
			if err := f.grow(length); err != nil {
				return false, err
			}
		}
		f.end += length
		if length <= min(end-from, quickSize) && room-end >= quickSize {
			*(*[quickSize]byte)(f.out[end:]) = [quickSize]byte(f.out[from:])
			continue
		}
		for end < f.end { // each copy doubles what the next one can take
			end += copy(f.out[end:f.end], f.out[from:end])
		}
	}
	return false, nil
}
