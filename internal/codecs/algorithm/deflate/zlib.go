package deflate

import (
	"encoding/binary"
	"errors"
	"io"
)

// The wrapping of RFC 1950.

// appendZlibHeader appends the header for a window of 32 KiB.
func appendZlibHeader(dst []byte, level int) []byte {
	var effort uint16
	switch {
	case level > 6:
		effort = 3
	case level == 6, level == MinLevel:
		effort = 2
	case level > 1:
		effort = 1
	}
	header := 0x7800 | effort<<6
	return binary.BigEndian.AppendUint16(dst, header+31-header%31)
}

func appendZlibTrailer(dst, content []byte) []byte {
	return binary.BigEndian.AppendUint32(dst, adler(content))
}

// startsAsZlib reports whether src starts with the method, a window and the check bits.
func startsAsZlib(src []byte) bool {
	return len(src) >= 2 && src[0]&0x8f == 8 && binary.BigEndian.Uint16(src)%31 == 0
}

// skipZlibHeader returns what follows the header at the start of src.
func skipZlibHeader(src []byte) ([]byte, error) {
	const hasDictionary = 0x20
	switch {
	case len(src) < 2:
		return nil, io.ErrUnexpectedEOF
	case !startsAsZlib(src):
		return nil, errors.New("the zlib header is invalid")
	case src[1]&hasDictionary == 0:
		return src[2:], nil
	case len(src) < 6:
		return nil, io.ErrUnexpectedEOF
	case binary.BigEndian.Uint32(src[2:]) != adler(nil):
		return nil, errors.New("the zlib stream needs a preset dictionary")
	}
	return src[6:], nil
}
