package blosc

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/algorithm/shuffle"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

// Decode implements codec.BytesCodec.
func (c *Codec) Decode(dst, src []byte) ([]byte, error) {
	var d decoder
	if err := d.open(src, c.size); err != nil {
		return nil, err
	}
	if d.flags&flagStored != 0 {
		return d.frame[headerSize:], nil
	}
	defer d.close()
	for i := range d.blocks() {
		start, n := d.block(i)
		err := d.locate(i)
		if err == nil && !c.size.Trusts(n) {
			err = d.canYield(n)
		}
		if err == nil {
			dst = c.size.Grow(dst, n)[:start+n]
			err = d.decodeBlock(dst[start:], start, []codec.Extent{{Offset: int64(start), Length: int64(n)}})
		}
		if err != nil {
			return nil, fmt.Errorf("blosc block %d: %w", i, err)
		}
	}
	return dst, nil
}

// DecodeSpans implements codec.PartialDecoder.
// Damage to a block that holds none of them goes unnoticed.
func (c *Codec) DecodeSpans(dst, src []byte, spans []codec.Extent) error {
	var d decoder
	if err := d.open(src, bounds.Exactly(len(dst))); err != nil {
		return err
	}
	if d.flags&flagStored != 0 {
		for _, s := range spans {
			copy(dst[s.Offset:][:s.Length], src[headerSize+s.Offset:])
		}
		return nil
	}
	defer d.close()
	for i := range d.blocks() {
		for len(spans) > 0 && spans[0].Offset+spans[0].Length <= int64(i*d.blockSize) {
			spans = spans[1:]
		}
		if len(spans) == 0 {
			break
		}
		start, n := d.block(i)
		if spans[0].Offset >= int64(start+n) {
			continue
		}
		err := d.locate(i)
		if err == nil {
			err = d.decodeBlock(dst[start:start+n:len(dst)], start, spans)
		}
		if err != nil {
			return fmt.Errorf("blosc block %d: %w", i, err)
		}
	}
	return nil
}

// A decoder reads one frame, a block at a time.
type decoder struct {
	header
	frame   []byte
	scratch []byte

	// The first count of these are the streams of the block that was last located.
	located [maxStreams][]byte
	count   int
}

func (d *decoder) open(frame []byte, size bounds.Size) (err error) {
	d.frame = unpadded(frame)
	if d.header, err = parseHeader(d.frame); err != nil {
		return err
	}
	return size.Check(uint64(d.length))
}

func (d *decoder) close() { buffer.Put(d.scratch) }

// locate finds the streams of block i.
func (d *decoder) locate(i int) error {
	_, n := d.block(i)
	d.count = d.streams(n)
	if n%d.count != 0 {
		return fmt.Errorf("its %d bytes do not split into %d streams", n, d.count)
	}
	at, end := int64(binary.LittleEndian.Uint32(d.frame[headerSize+4*i:])), int64(len(d.frame))
	if at < int64(headerSize+4*d.blocks()) {
		return errors.New("it starts inside the header")
	}
	for j := range d.count {
		start := at + 4
		at = start
		if start <= end {
			at += int64(binary.LittleEndian.Uint32(d.frame[start-4:]))
		}
		if at > end {
			return fmt.Errorf("it reaches to byte %d of %d", at, end)
		}
		d.located[j] = d.frame[start:at]
	}
	return nil
}

// canYield refuses a located block that claims n bytes and cannot have them.
func (d *decoder) canYield(n int) error {
	for _, stream := range d.located[:d.count] {
		if each := n / d.count; len(stream) != each {
			if err := d.method().canYield(stream, each); err != nil {
				return err
			}
		}
	}
	return nil
}

// decodeBlock decodes the located block into dst, which is its place and lies at
// start in the chunk. It leaves out what it can of the bytes that spans do not cover.
func (d *decoder) decodeBlock(dst []byte, start int, spans []codec.Extent) error {
	streams := d.located[:d.count]
	n := len(dst)
	each := n / len(streams)
	kind := d.shuffle(n)
	end := wantedEnd(spans, start, n)
	for j, stream := range streams {
		wanted := each
		switch {
		case kind == 0:
			wanted = min(end-j*each, each)
		case kind == flagByteShuffle && n%d.typeSize == 0:
			// A stream ends with a plane, which has a byte of each element that is not wanted.
			wanted -= (n - end) / d.typeSize
		}
		if wanted <= 0 && kind == 0 {
			break
		}
		if len(stream) == each {
			if kind == 0 {
				copy(dst[j*each:], stream)
			}
			continue
		}
		place := dst
		if kind != 0 {
			place = d.room(n)
		}
		streams[j] = place[j*each:][:each]
		if err := d.method().decompress(streams[j], stream, wanted); err != nil {
			return err
		}
	}
	switch {
	case kind == 0:
	case len(streams) == d.typeSize:
		unshuffle(dst, start, spans, streams, kind)
	default:
		var planes [maxTypeSize][]byte
		elements := n / d.typeSize
		for j := range d.typeSize {
			planes[j] = streams[0][j*elements:][:elements]
		}
		unshuffle(dst, start, spans, planes[:d.typeSize], kind)
		copy(dst[elements*d.typeSize:], streams[0][elements*d.typeSize:])
	}
	return nil
}

// wantedEnd returns where the last of the spans ends within the n bytes at start.
func wantedEnd(spans []codec.Extent, start, n int) (end int) {
	for _, s := range spans {
		if s.Offset >= int64(start+n) {
			break
		}
		end = min(int(s.Offset+s.Length)-start, n)
	}
	return end
}

// room returns scratch space for a block. Every block uses the same, which
// therefore stays in the cache.
func (d *decoder) room(n int) []byte {
	if len(d.scratch) < n {
		buffer.Put(d.scratch)
		d.scratch = buffer.Get(n + zstdframe.Slack)
	}
	return d.scratch
}

// unshuffle sets the elements of a block that spans touch. They are widened to what
// the vector code does in a step, and joined where the gap costs less than a call.
func unshuffle(dst []byte, start int, spans []codec.Extent, planes [][]byte, kind byte) {
	size, elements := len(planes), len(planes[0])
	step := shuffle.Step
	if kind == flagBitShuffle {
		step = shuffle.BitStep
	}
	offset := func(i int) int { return int(spans[i].Offset) - start }
	for i := 0; i < len(spans) && offset(i) < elements*size; {
		from := max(offset(i), 0) / size &^ (step - 1)
		end := offset(i) + int(spans[i].Length)
		for i++; i < len(spans) && offset(i) < min(end+4*step*size, len(dst)); i++ {
			end = offset(i) + int(spans[i].Length)
		}
		to := min(((end+size-1)/size+step-1)&^(step-1), elements)
		if kind == flagBitShuffle {
			shuffle.JoinBits(dst[from*size:to*size], planes, from)
		} else {
			shuffle.Join(dst[from*size:to*size], planes, from)
		}
	}
}
