package vlen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
)

// padded stores text or byte strings of a fixed length without their padding.
type padded struct {
	*prefixed
	size int
}

func (p *padded) Traits() codec.Traits { return codec.Traits{Output: p.output, MayRefuse: p.text} }

func (p *padded) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	elements := make([]string, len(src.Bytes)/p.size)
	var text []byte
	for i := range elements {
		element := src.Bytes[i*p.size:][:p.size]
		if p.text {
			text = text[:0]
			for ; len(element) > 0; element = element[4:] {
				r := rune(binary.LittleEndian.Uint32(element))
				if !utf8.ValidRune(r) {
					return nil, fmt.Errorf("element %d is not valid UTF-32", i)
				}
				text = utf8.AppendRune(text, r)
			}
			element = text
		}
		elements[i] = string(bytes.TrimRight(element, "\x00"))
	}
	return p.prefixed.Serialize(dst, dtype.Values{Strings: elements})
}

func (p *padded) Deserialize(dst dtype.Values, src []byte) error {
	count := len(dst.Bytes) / p.size
	if err := checkCount(src, count); err != nil {
		return err
	}
	elements := make([]string, count)
	if err := p.prefixed.Deserialize(dtype.Values{Strings: elements}, src); err != nil {
		return err
	}
	clear(dst.Bytes)
	for i, element := range elements {
		room, size := dst.Bytes[i*p.size:][:p.size], len(element)
		if p.text {
			size = 4 * utf8.RuneCountInString(element)
		}
		switch {
		case size > p.size:
			return fmt.Errorf("element %d is too long for %s", i, p.output.Type)
		case p.text:
			for _, r := range element {
				binary.LittleEndian.PutUint32(room, uint32(r))
				room = room[4:]
			}
		default:
			copy(room, element)
		}
	}
	return nil
}
