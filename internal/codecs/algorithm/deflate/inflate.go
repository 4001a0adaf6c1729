package deflate

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/codecs/bounds"
)

var (
	errBlockType = damaged("a block is of no known type")
	errStored    = damaged("a stored block has two lengths that differ")
	errCodes     = damaged("a block's Huffman codes are invalid")
	errSymbol    = damaged("a code stands for no symbol")
	errDistance  = damaged("a match has a distance that is invalid")
	errChecksum  = damaged("its checksum does not match")
)

func damaged(how string) error { return errors.New("the compressed stream is damaged: " + how) }

// An inflater decodes the DEFLATE data of RFC 1951 from memory to memory, so its
// output is its window.
type inflater struct {
	main, distances table
	fixed           bool // whether the tables hold the fixed codes

	in    bitReader
	out   []byte // all the room that there is
	start int    // where the stream starts in out
	end   int    // and how far it has come
	size  bounds.Size

	mainCode, distanceCode code
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate appends to dst what the DEFLATE data at the start of src holds, and returns the
// bytes after that data. It may use all of dst's capacity that size allows.
func inflate(dst, src []byte, size bounds.Size) (out, rest []byte, err error) {
	f := inflaters.Get().(*inflater)
	f.in, f.size = bitReader{src: src}, size
	f.out, f.start, f.end = dst[:min(cap(dst), size.Max())], len(dst), len(dst)
	for last := false; !last && err == nil; {
		last = f.in.take(1) == 1
		err = f.block()
		if f.in.overrun() {
			err = io.ErrUnexpectedEOF
		}
	}
	out, rest = f.out[:f.end], f.in.rest()
	f.in, f.out = bitReader{}, nil
	inflaters.Put(f)
	return out, rest, err
}

func (f *inflater) block() error {
	switch f.in.take(2) {
	case 0:
		return f.stored()
	case 1:
		if !f.fixed {
			f.setCodes(fixedWidths[:len(mainAlphabet)], fixedWidths[len(mainAlphabet):], false)
			f.fixed = true
		}
	case 2:
		f.fixed = false
		if !f.readCodes() {
			return errCodes
		}
	default:
		return errBlockType
	}
	return f.symbols()
}

// grow makes room for n more bytes.
func (f *inflater) grow(n int) error {
	if n > f.size.Max()-f.end {
		return f.size.Exceeded()
	}
	out := f.size.Grow(f.out[:f.end], n)
	f.out = out[:min(cap(out), f.size.Max())]
	return nil
}

func (f *inflater) stored() error {
	rest := f.in.rest()
	if len(rest) < 4 {
		return io.ErrUnexpectedEOF
	}
	length := binary.LittleEndian.Uint16(rest)
	if length != ^binary.LittleEndian.Uint16(rest[2:]) {
		return errStored
	}
	n := int(length)
	if n > len(rest)-4 {
		return io.ErrUnexpectedEOF
	}
	if err := f.grow(n); err != nil {
		return err
	}
	f.end += copy(f.out[f.end:], rest[4:][:n])
	f.in = bitReader{src: rest[4+n:]}
	return nil
}

// fixedWidths are those of RFC 1951, 3.2.6: the main code, and then that of distances.
var fixedWidths = slices.Concat(
	slices.Repeat([]uint8{8}, 144), slices.Repeat([]uint8{9}, 112), slices.Repeat([]uint8{7}, 24), slices.Repeat([]uint8{8}, 8),
	slices.Repeat([]uint8{5}, 32))

// The widths of a block's codes are themselves coded, as RFC 1951, 3.2.7 has it.
var (
	widthOrder    = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	widthAlphabet = mainAlphabet[:len(widthOrder)] // as literals, whose values are their symbols
)

// readCodes reads a block's own codes, and reports whether they are valid.
func (f *inflater) readCodes() bool {
	const (
		widthBits   = 7
		worthJoined = 2048 // bytes of input, below which joined entries cost more than they save
	)
	mains := 257 + f.in.take(5)
	distances := 1 + f.in.take(5)
	var widthWidths [len(widthOrder)]uint8
	for _, symbol := range widthOrder[:4+f.in.take(4)] {
		widthWidths[symbol] = uint8(f.in.take(3))
	}
	if mains > mainSymbols || distances > distanceSymbols || !f.mainCode.assign(widthWidths[:], widthAlphabet) {
		return false
	}
	f.main.fill(&f.mainCode, widthBits)

	var space [mainSymbols + distanceSymbols]uint8
	widths := space[:mains+distances]
	for i := 0; i < len(widths); {
		if f.in.count < widthBits {
			f.in.refill()
		}
		e := f.main[f.in.bits%(1<<widthBits)]
		f.in.skip(e.width())
		switch symbol := e.value(); {
		case e.kind() == kindInvalid, symbol == 16 && i == 0:
			return false
		case symbol < 16:
			widths[i] = uint8(symbol)
			i++
		case symbol == 16:
			end := i + 3 + f.in.take(2)
			for ; i < min(end, len(widths)); i++ {
				widths[i] = widths[i-1]
			}
			i = end
		case symbol == 17:
			i += 3 + f.in.take(3)
		default:
			i += 11 + f.in.take(7)
		}
		if i > len(widths) {
			return false
		}
	}
	return f.setCodes(widths[:mains], widths[mains:], len(f.in.rest()) >= worthJoined)
}

// setCodes fills the tables, and reports whether the widths make valid codes.
func (f *inflater) setCodes(main, distances []uint8, joined bool) bool {
	if !f.mainCode.assign(main, mainAlphabet[:]) || !f.distanceCode.assign(distances, distanceAlphabet[:]) {
		return false
	}
	f.distances.fill(&f.distanceCode, distanceBits)
	if joined {
		f.main.fillJoined(&f.mainCode, &f.distanceCode)
	} else {
		f.main.fill(&f.mainCode, mainBits)
	}
	return true
}
