package vlen

import (
	"fmt"
	"unicode/utf8"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

// padded stores text or byte strings of a fixed length without their padding.
type padded struct {
	*prefixed
	size int
}

func (p *padded) Traits() codec.Traits { return codec.Traits{Output: p.output, MayRefuse: p.text} }

func (p *padded) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	elements := make([]string, len(src.Bytes)/p.size)
	for i := range elements {
		var err error
		if elements[i], err = element.Text(p.output.Type, src, i); err != nil {
			return nil, fmt.Errorf("element %d is not valid UTF-32", i)
		}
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
	for i, s := range elements {
		room := dst.Bytes[i*p.size:][:p.size]
		switch {
		case p.text && 4*utf8.RuneCountInString(s) <= p.size:
			element.AppendUTF32(room[:0], s)
		case !p.text && len(s) <= p.size:
			copy(room, s)
		default:
			return fmt.Errorf("element %d is too long for %s", i, p.output.Type)
		}
	}
	return nil
}
