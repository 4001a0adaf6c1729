package tiff

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/zarr/zarr/internal/base/buffer"
)

// LZW as in section 13 of TIFF 6.0. Each entry of its table is what one code stood for, and the
// byte that came next. So it is a run of the output, and the table need only hold positions.

const (
	clearCode, endCode, firstEntry = 256, 257, 258
	tableSize                      = 1 << 12
	// A round is the codes between two that clear the table. Some writers are late to clear a full one.
	maxRoundCodes = tableSize + 1<<10
	maxRoundInput = maxRoundCodes*12/8 + 8
	maxRoundBytes = maxRoundCodes * tableSize
)

var errOldLZW = errors.New("it has the LZW of before TIFF 5.0, which is not read")

func isOldLZW(src []byte) bool { return len(src) > 1 && src[0] == 0 && src[1]&1 != 0 }

func decodeLZW(dst, src []byte) (_ []byte, err error) {
	if isOldLZW(src) {
		return nil, errOldLZW
	}
	d := new(lzw)
	for !d.ended && err == nil && len(dst) < cap(dst) {
		dst, err = d.round(dst, src)
	}
	return dst, err
}

func streamLZW(w io.Writer, r *bufio.Reader, n int64) error {
	if start, _ := r.Peek(2); isOldLZW(start) {
		return errOldLZW
	}
	out := buffer.Get(maxRoundBytes)
	defer buffer.Put(out)
	for d := new(lzw); n > 0; d.bit %= 8 {
		src, short := r.Peek(maxRoundInput)
		values, err := d.round(out[:0:min(n, maxRoundBytes)], src)
		if err != nil {
			return err
		} else if _, err := w.Write(values); err != nil {
			return err
		}
		if n -= int64(len(values)); n > 0 && d.ended {
			return cmp.Or(short, io.EOF)
		}
		_, _ = r.Discard(d.bit / 8) // they have been peeked at
	}
	return nil
}

type lzw struct {
	bit    int // of the input, where the next code starts
	ended  bool
	starts [maxRoundCodes + 1]uint32 // where the output of each code of the round starts
}

// round appends to dst until the table is cleared, the input ends, or dst is full.
func (d *lzw) round(dst, src []byte) ([]byte, error) {
	out, n, bit, width := dst[:cap(dst)], len(dst), d.bit, 9
	for i := 0; n < len(out); i++ {
		if i == maxRoundCodes {
			return nil, errors.New("its LZW table is never cleared")
		} else if firstEntry+i == 1<<width && width < 12 {
			width++ // one code sooner than it is needed
		}
		var window uint32
		if at := bit >> 3; at+4 <= len(src) {
			window = binary.BigEndian.Uint32(src[at:])
		} else if bit+width <= 8*len(src) {
			var last [4]byte
			copy(last[:], src[at:])
			window = binary.BigEndian.Uint32(last[:])
		} else {
			d.ended = true
			break
		}
		code := int(window << (bit & 7) >> ((32 - width) & 31))
		bit += width
		d.starts[i] = uint32(n)
		if code < clearCode {
			out[n] = byte(code)
			n++
			continue
		} else if code < firstEntry {
			d.ended = code == endCode
			break
		} else if code-firstEntry >= i {
			return nil, errors.New("an LZW code is not in the table")
		}
		// The last byte is set apart, since in the newest entry it is the first that is written here.
		from, last := int(d.starts[code-firstEntry]), int(d.starts[code-firstEntry+1])
		if length := last - from; length <= 16 && n+16 < len(out) {
			*(*[16]byte)(out[n:]) = *(*[16]byte)(out[from:])
			n += length
		} else if n += copy(out[n:], out[from:last]); n == len(out) {
			break
		}
		out[n] = out[last]
		n++
	}
	d.bit = bit
	return out[:n], nil
}
