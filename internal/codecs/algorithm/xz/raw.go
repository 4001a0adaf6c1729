// Package xz reads and writes the three formats of liblzma in memory: .xz, .lzma
// ("alone") and raw. The LZMA coder is a library's. The containers are handled here
// because that library's own reader allocates any dictionary that a header asks
// for, and lacks the delta filter that numeric data is often stored with.
package xz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/ulikunitz/xz/lzma"

	"github.com/zarr/zarr/internal/codecs/bounds"
)

// The identifiers of the filters that are implemented.
const (
	FilterDelta = 3
	FilterLZMA2 = 0x21
	FilterLZMA1 = 0x4000000000000001
)

// FilterName names a filter that is not implemented.
func FilterName(id uint64) string {
	names := [...]string{"x86", "powerpc", "ia64", "arm", "armthumb", "sparc", "arm64", "riscv"}
	if i := id - 4; i < uint64(len(names)) {
		return names[i]
	}
	return fmt.Sprint(id)
}

// Filters is a chain of any delta filters, then LZMA1 or LZMA2.
type Filters struct {
	Deltas     []int // distances
	LZMA1      bool
	Properties lzma.Properties
	Dictionary int64
}

const maxStoredChunk = 1 << 16 // in LZMA2

var errCutShort = errors.New("the lzma stream is cut short")

// dictionaryFor returns the size of the dictionary to encode n bytes with. The
// encoder's tables are several times that, so it follows the input.
func (f Filters) dictionaryFor(n int) int {
	return int(min(f.Dictionary, 1<<bits.Len(uint(max(n, 1<<16)))))
}

// EncodeAlone appends src to dst in the .lzma format, which has no delta filter.
func EncodeAlone(dst, src []byte, f Filters) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	w, err := lzma.WriterConfig{Properties: &f.Properties, DictCap: f.dictionaryFor(len(src))}.NewWriter(out)
	if err == nil {
		err = writeAndClose(w, src)
	}
	return out.Bytes(), err
}

// EncodeRaw appends src to dst with no header.
func EncodeRaw(dst, src []byte, f Filters) ([]byte, error) {
	if len(f.Deltas) > 0 {
		src = slices.Clone(src)
	}
	for _, distance := range f.Deltas {
		for i := len(src) - 1; i >= distance; i-- {
			src[i] -= src[i-distance]
		}
	}
	if f.LZMA1 {
		out, err := EncodeAlone(dst, src, f)
		if err != nil {
			return nil, err
		}
		return slices.Delete(out, len(dst), len(dst)+lzma.HeaderLen), nil
	}
	out := bytes.NewBuffer(dst)
	w, err := lzma.Writer2Config{Properties: &f.Properties, DictCap: f.dictionaryFor(len(src))}.NewWriter2(out)
	// The library stores a chunk of noise by copying it out of the dictionary, and
	// fails if it is no longer all there.
	for step := int(f.Dictionary); err == nil && step < 2*maxStoredChunk && len(src) > step; src = src[step:] {
		if _, err = w.Write(src[:step]); err == nil {
			err = w.Flush()
		}
	}
	if err == nil {
		err = writeAndClose(w, src)
	}
	return out.Bytes(), err
}

func writeAndClose(w io.WriteCloser, src []byte) error {
	if _, err := w.Write(src); err != nil {
		return err
	}
	return w.Close()
}

// DecodeAlone appends the content of a .lzma stream to dst.
func DecodeAlone(dst, src []byte, size bounds.Size) ([]byte, error) {
	if len(src) < lzma.HeaderLen {
		return nil, errCutShort
	}
	if n := binary.LittleEndian.Uint64(src[5:]); n != math.MaxUint64 {
		if err := size.Check(n); err != nil {
			return nil, err
		}
	}
	header := slices.Clone(src[:lzma.HeaderLen])
	declared := int64(binary.LittleEndian.Uint32(header[1:]))
	return decodeLZMA(dst, src[lzma.HeaderLen:], declared, size, func(in *bytes.Reader, dictionary int) (io.Reader, error) {
		binary.LittleEndian.PutUint32(header[1:], uint32(dictionary))
		return lzma.NewReader(io.MultiReader(bytes.NewReader(header), in))
	})
}

// DecodeRaw appends the content of a stream with no header to dst.
func DecodeRaw(dst, src []byte, f Filters, size bounds.Size) (_ []byte, err error) {
	start := len(dst)
	if f.LZMA1 {
		header := binary.LittleEndian.AppendUint32([]byte{f.Properties.Code()}, uint32(f.Dictionary))
		header = binary.LittleEndian.AppendUint64(header, math.MaxUint64)
		dst, err = DecodeAlone(dst, append(header, src...), size)
	} else {
		dst, err = decodeLZMA(dst, src, f.Dictionary, size, func(in *bytes.Reader, dictionary int) (io.Reader, error) {
			return lzma.Reader2Config{DictCap: dictionary}.NewReader2(in)
		})
	}
	if err != nil {
		return nil, err
	}
	for _, distance := range slices.Backward(f.Deltas) {
		for i := start + distance; i < len(dst); i++ {
			dst[i] += dst[i-distance]
		}
	}
	return dst, nil
}

// decodeLZMA decodes all of src with no larger a dictionary than it turns out to
// need: one that proves too small after it was filled is replaced by a larger one.
func decodeLZMA(dst, src []byte, declared int64, size bounds.Size, open func(*bytes.Reader, int) (io.Reader, error)) ([]byte, error) {
	largest := int(max(lzma.MinDictCap, min(declared, int64(size.Max()), math.MaxInt32)))
	dictionary := largest
	if !size.Trusts(largest) {
		dictionary = 4 << 20
	}
	for {
		in := bytes.NewReader(src)
		r, err := open(in, dictionary)
		out := dst
		if err == nil {
			out, err = size.Read(dst, r)
		}
		switch {
		case err == nil && in.Len() > 0:
			return nil, fmt.Errorf("the lzma stream ends after %d of %d bytes", len(src)-in.Len(), len(src))
		case err == nil:
			return out, nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errCutShort
		case dictionary == largest, len(out)-len(dst) < dictionary/2, len(out) == size.Max():
			return nil, err
		}
		dst = out[:len(dst)]
		dictionary = int(min(int64(largest), 4*int64(dictionary)))
	}
}
