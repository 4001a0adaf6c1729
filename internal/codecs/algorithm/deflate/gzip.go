package deflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// The wrapping of RFC 1952.

const gzipMagic = "\x1f\x8b\x08" // with the one method that there is

// The flags of a header.
const (
	hasHeaderCRC = 2 << iota
	hasExtra
	hasName
	hasComment
	reservedFlags = 0xe0
)

var errGzipHeader = errors.New("the gzip header is invalid")

// appendGzipHeader appends a header without a time or a name.
func appendGzipHeader(dst []byte, level int) []byte {
	const unknownSystem = 255
	var effort byte
	switch level {
	case MaxLevel:
		effort = 2
	case 1:
		effort = 4
	}
	return append(append(dst, gzipMagic...), 0, 0, 0, 0, 0, effort, unknownSystem)
}

func appendGzipTrailer(dst, content []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(content))
	return binary.LittleEndian.AppendUint32(dst, uint32(len(content)))
}

// skipGzipHeader returns what follows the header at the start of src.
func skipGzipHeader(src []byte) ([]byte, error) {
	const fixedSize = 10
	if len(src) < fixedSize {
		return nil, io.ErrUnexpectedEOF
	}
	flags, rest := src[3], src[fixedSize:]
	if !bytes.HasPrefix(src, []byte(gzipMagic)) || flags&reservedFlags != 0 {
		return nil, errGzipHeader
	}
	if flags&hasExtra != 0 {
		if len(rest) < 2 || len(rest)-2 < int(binary.LittleEndian.Uint16(rest)) {
			return nil, io.ErrUnexpectedEOF
		}
		rest = rest[2+int(binary.LittleEndian.Uint16(rest)):]
	}
	for _, text := range []byte{hasName, hasComment} {
		if flags&text != 0 {
			end := bytes.IndexByte(rest, 0)
			if end < 0 {
				return nil, io.ErrUnexpectedEOF
			}
			rest = rest[end+1:]
		}
	}
	if flags&hasHeaderCRC != 0 {
		if len(rest) < 2 {
			return nil, io.ErrUnexpectedEOF
		}
		if binary.LittleEndian.Uint16(rest) != uint16(crc32.ChecksumIEEE(src[:len(src)-len(rest)])) {
			return nil, errGzipHeader
		}
		rest = rest[2:]
	}
	return rest, nil
}
