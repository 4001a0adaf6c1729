// Package pco decodes the standalone format of pcodec, from memory to memory: standalone
// versions 0 to 3, and format versions 0 to 4.1.
//
// A stream is a list of chunks. In each, a mode splits the numbers into one or two
// sequences of unsigned integers, the latents, which may then be delta encoded. A latent is
// stored as the symbol of a bin, coded with tANS, and as its offset within that bin.
// Decoding undoes these steps for 256 numbers at a time.
package pco

import (
	"errors"
	"fmt"
	"sync"
)

const (
	magic            = "pco!"
	newestStandalone = 3
	newestFormat     = 4
	endOfStream      = 0 // stands in the place of a chunk's type
)

var errTruncated = errors.New("the stream ends too early")

// A decoder holds the memory that serves one stream after another.
type decoder struct {
	reader
	chunk  chunk
	narrow page[uint32]
	wide   page[uint64]
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// TypeOf returns the type of the first number in a stream, or 0 if it has none.
func TypeOf(src []byte) (Type, error) {
	in := bitstream{data: src}
	if _, _, err := readHeader(&in); err != nil {
		return 0, in.blame(err)
	}
	t := Type(in.take(8))
	return t, in.blame(nil)
}

// Decode fills dst with the little-endian numbers of src. It fails unless src is exactly
// one stream, whose numbers have the type t and are as many as dst holds.
func Decode(dst, src []byte, t Type) error {
	if t.Size() == 0 || len(dst)%t.Size() != 0 {
		return fmt.Errorf("%d bytes cannot hold numbers of %v", len(dst), t)
	}
	d := decoders.Get().(*decoder)
	d.reset(src)
	err := d.blame(d.stream(dst, t))
	d.reset(nil) // the pool must not keep src alive
	d.chunk.dictionary = nil
	decoders.Put(d)
	return err
}

// readHeader returns the format's major version, and the type of all chunks if one is stated.
func readHeader(in *bitstream) (format uint64, uniform Type, err error) {
	if string(in.bytes(len(magic))) != magic {
		return 0, 0, fmt.Errorf("the stream does not start with %q", magic)
	}
	version := in.take(8)
	switch {
	case version > newestStandalone:
		return 0, 0, fmt.Errorf("the stream has standalone version %d, and the newest known is %d", version, newestStandalone)
	case version < 2:
		return version, 0, nil // one byte served both versions
	case version > 2:
		uniform = Type(in.take(8))
	}
	in.take(uint(in.take(6)) + 1) // the count of numbers, which is only a hint
	if err := in.align(); err != nil {
		return 0, 0, err
	}
	format = in.take(8)
	if format > newestFormat {
		return 0, 0, fmt.Errorf("the stream has format version %d, and the newest known is %d", format, newestFormat)
	} else if format >= 4 {
		in.take(8) // a minor version only adds modes and encodings, which are refused where they are met
	}
	return format, uniform, nil
}

func (d *decoder) stream(dst []byte, want Type) error {
	format, uniform, err := readHeader(&d.bitstream)
	if err != nil {
		return err
	} else if uniform != 0 && uniform != want {
		return wrongType(uniform, want)
	}
	size := want.Size()
	total := len(dst) / size
	// A few bytes can ask for the largest tables, and could do so again for each number.
	// The margin is wide, since early encoders gave large tables to small chunks too.
	statesLeft := 256*int64(total) + 16<<maxTableLog
	for {
		t := Type(d.take(8))
		if t == endOfStream {
			break
		} else if t != want {
			return wrongType(t, want)
		}
		n := int(d.take(24)) + 1
		if n > len(dst)/size {
			return fmt.Errorf("the stream holds more than the %d numbers expected", total)
		}
		if err := d.chunk.read(&d.bitstream, t, format); err != nil {
			return err
		}
		if statesLeft -= d.chunk.states(); statesLeft < 0 {
			return fmt.Errorf("the stream's tables are far too large for %d numbers", total)
		}
		if d.chunk.needsWideLatents() {
			err = d.wide.decode(dst[:n*size], &d.reader, &d.chunk)
		} else {
			err = d.narrow.decode(dst[:n*size], &d.reader, &d.chunk)
		}
		if err != nil {
			return err
		}
		dst = dst[n*size:]
	}
	switch {
	case len(dst) > 0:
		return fmt.Errorf("the stream holds %d numbers, but %d are expected", total-len(dst)/size, total)
	case len(d.data) > 0:
		return fmt.Errorf("%d bytes follow the end of the stream", len(d.data))
	}
	return nil
}

func wrongType(found, want Type) error {
	return fmt.Errorf("the stream holds %v, but %v is expected", found, want)
}
