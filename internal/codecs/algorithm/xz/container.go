package xz

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"hash/crc64"

	"github.com/ulikunitz/xz/lzma"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

// Magic starts a .xz stream.
const Magic = "\xfd7zXZ\x00"

// A Check is the kind of checksum that follows each block.
type Check byte

// The kinds that the format defines.
const (
	None   Check = 0
	CRC32  Check = 1
	CRC64  Check = 4
	SHA256 Check = 10
)

// Known reports whether the format defines c.
func (c Check) Known() bool { return c == None || c == CRC32 || c == CRC64 || c == SHA256 }

func (c Check) sum(content []byte) []byte {
	switch c {
	case CRC32:
		return appendCRC(nil, content)
	case CRC64:
		return binary.LittleEndian.AppendUint64(nil, crc64.Checksum(content, crc64.MakeTable(crc64.ECMA)))
	case SHA256:
		sum := sha256.Sum256(content)
		return sum[:]
	default:
		return nil
	}
}

func appendCRC(dst, of []byte) []byte {
	return binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(of))
}

// padding returns the zeros that take n bytes to a multiple of four.
func padding(n int) []byte { return make([]byte, -n&3) }

// A stream collects the sizes of the blocks. They settle every byte before and
// after the blocks, so a reader builds those as a writer does, and compares.
type stream struct {
	check   Check
	blocks  uint64
	records []byte
}

func (s *stream) header() []byte {
	flags := []byte{0, byte(s.check)}
	return appendCRC(append([]byte(Magic), flags...), flags)
}

// endBlock returns what follows a block whose header and data take length bytes.
func (s *stream) endBlock(length int, content []byte) []byte {
	sum := s.check.sum(content)
	s.blocks++
	s.records = binary.AppendUvarint(s.records, uint64(length+len(sum)))
	s.records = binary.AppendUvarint(s.records, uint64(len(content)))
	return append(padding(length), sum...)
}

// trailer returns the index and the footer.
func (s *stream) trailer() []byte {
	index := append(binary.AppendUvarint([]byte{0}, s.blocks), s.records...)
	index = append(index, padding(len(index))...)
	index = appendCRC(index, index)
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4-1)), 0, byte(s.check))
	return append(append(appendCRC(index, footer), footer...), "YZ"...)
}

// Encode appends src to dst as a .xz stream of one block.
func Encode(dst, src []byte, f Filters, check Check) ([]byte, error) {
	header := []byte{0, byte(len(f.Deltas))}
	for _, distance := range f.Deltas {
		header = append(header, FilterDelta, 1, byte(distance-1))
	}
	header = append(header, FilterLZMA2, 1, lzma.EncodeDictCap(int64(f.dictionaryFor(len(src)))))
	header = append(header, padding(len(header))...)
	header[0] = byte(len(header) / 4)

	s := stream{check: check}
	dst = append(dst, s.header()...)
	start := len(dst)
	dst, err := EncodeRaw(appendCRC(append(dst, header...), header), src, f)
	if err != nil {
		return nil, err
	}
	dst = append(dst, s.endBlock(len(dst)-start, src)...)
	return append(dst, s.trailer()...), nil
}

// Decode appends the content of one or more .xz streams to dst.
func Decode(dst, src []byte, size bounds.Size) (_ []byte, err error) {
	for first := true; first || len(src) > 0; first = false {
		var s stream
		if len(src) > len(Magic)+1 {
			s.check = Check(src[len(Magic)+1])
		}
		var ok bool
		if src, ok = bytes.CutPrefix(src, s.header()); !ok || !s.check.Known() {
			return nil, errors.New("the xz header is missing or damaged")
		}
		for len(src) > 0 && src[0] != 0 {
			if dst, src, err = s.decodeBlock(dst, src, size); err != nil {
				return nil, err
			}
		}
		if src, ok = bytes.CutPrefix(src, s.trailer()); !ok {
			return nil, errors.New("the xz index is missing or does not match the blocks")
		}
		src = bytes.TrimLeft(src, "\x00") // the format allows padding after a stream
	}
	return dst, nil
}

func (s *stream) decodeBlock(dst, src []byte, size bounds.Size) (out, rest []byte, err error) {
	start := (int(src[0]) + 1) * 4
	if len(src) < start {
		return nil, nil, errCutShort
	}
	f, err := parseBlockHeader(src[:start])
	if err != nil {
		return nil, nil, err
	}
	length, declared, err := measureLZMA2(src[start:])
	if err != nil {
		return nil, nil, err
	}
	if declared > int64(size.Max()-len(dst)) {
		return nil, nil, size.Check(uint64(declared) + uint64(len(dst)))
	}
	f.Dictionary = min(f.Dictionary, declared)
	end := start + length
	if out, err = DecodeRaw(dst, src[start:end], f, size); err != nil {
		return nil, nil, err
	}
	rest, ok := bytes.CutPrefix(src[end:], s.endBlock(end, out[len(dst):]))
	if !ok {
		return nil, nil, errors.New("the xz checksum does not match")
	}
	return out, rest, nil
}

func parseBlockHeader(header []byte) (f Filters, err error) {
	const countMask, reserved, hasStoredSize, hasContentSize = 0x03, 0x3c, 0x40, 0x80
	damaged := errors.New("an xz block header is damaged")
	fields, flags := header[:len(header)-4], header[1]
	if !bytes.HasSuffix(header, appendCRC(nil, fields)) || flags&reserved != 0 {
		return f, damaged
	}
	r := bytes.NewReader(fields[2:])
	for _, flag := range []byte{hasStoredSize, hasContentSize} {
		if flags&flag != 0 {
			// The index repeats these sizes, and is checked.
			if _, err := binary.ReadUvarint(r); err != nil {
				return f, damaged
			}
		}
	}
	for left := int(flags & countMask); ; left-- {
		id, err := binary.ReadUvarint(r)
		if err == nil && id != FilterDelta && id != FilterLZMA2 {
			return f, &fault.Unsupported{Kind: "lzma filter", Name: FilterName(id)}
		}
		var property [2]byte // a length, which is 1 for both filters, and the value
		if n, _ := r.Read(property[:]); err != nil || n < 2 || property[0] != 1 || (left == 0) != (id == FilterLZMA2) {
			return f, damaged
		}
		if left == 0 {
			f.Dictionary, err = lzma.DecodeDictCap(property[1])
			return f, err
		}
		f.Deltas = append(f.Deltas, int(property[1])+1)
	}
}

// measureLZMA2 walks over the chunks of the LZMA2 data that src starts with, and
// returns its length and the length that it declares for its content.
func measureLZMA2(src []byte) (length int, declared int64, err error) {
	const compressed, withProperties = 0x80, 0xc0
	for length < len(src) && src[length] != 0 {
		chunk := src[length:]
		if len(chunk) < 5 {
			return 0, 0, errCutShort
		}
		content := int(binary.BigEndian.Uint16(chunk[1:])) + 1
		if chunk[0] < compressed {
			length += 3 + content
		} else {
			content += int(chunk[0]&0x1f) << 16
			length += 5 + int(binary.BigEndian.Uint16(chunk[3:])) + 1
			if chunk[0] >= withProperties {
				length++
			}
		}
		declared += int64(content)
	}
	if length >= len(src) {
		return 0, 0, errCutShort
	}
	return length + 1, declared, nil
}
