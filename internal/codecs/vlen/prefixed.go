package vlen

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
)

// prefixed stores the number of elements, then each element behind its length.
type prefixed struct {
	serializer
	text     bool
	itemSize int // which divides the length of every element
}

// UTF8 binds vlen-utf8. It also takes text of a fixed length, which early releases
// of zarr-python 3 stored with it.
func UTF8(_ []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindStrings(in, env, dtype.String, dtype.KindFixedString)
}

// Bytes binds vlen-bytes. It also takes byte strings of a fixed length.
func Bytes(_ []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindStrings(in, env, dtype.Bytes, dtype.KindFixedBytes)
}

func bindStrings(in codec.Spec, env codec.Env, variable dtype.Type, fixed dtype.Kind) (codec.Codec, error) {
	want := variable
	if in.Type.Kind() == fixed {
		want = in.Type
	}
	s, err := bind(in, env, want)
	if err != nil {
		return nil, err
	}
	p := &prefixed{s, variable == dtype.String, 1}
	if want != variable {
		return &padded{p, want.Size()}, nil
	}
	return p, nil
}

func (p *prefixed) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	size, longest := 4+4*int64(len(src.Strings)), 0
	for _, element := range src.Strings {
		size += int64(len(element))
		longest = max(longest, len(element))
	}
	// numcodecs reads the prefixes as signed.
	if most := max(longest, len(src.Strings)); most > math.MaxInt32 {
		return nil, fault.FixedLimit(fmt.Sprintf("a length of %d", most), math.MaxInt32)
	}
	if err := p.checkSize(size); err != nil {
		return nil, err
	}
	dst = slices.Grow(dst, int(size))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(src.Strings)))
	start := len(dst)
	for _, element := range src.Strings {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(element)))
		dst = append(dst, element...)
	}
	// Short lengths are ASCII, so all the text between them can be checked at once.
	if p.text && longest < utf8.RuneSelf && utf8.Valid(dst[start:]) {
		return dst, nil
	}
	if err := p.check(0, src.Strings); err != nil {
		return nil, err
	}
	return dst, nil
}

func (p *prefixed) Deserialize(dst dtype.Values, src []byte) error {
	if err := checkCount(src, len(dst.Strings)); err != nil {
		return err
	}
	var b block
	rest := src[4:]
	for i := 0; i < len(dst.Strings); {
		if len(rest) < 4 {
			return fmt.Errorf("the %d bytes end before element %d of %d", len(src), i, len(dst.Strings))
		}
		length := binary.LittleEndian.Uint32(rest)
		if uint64(length) > uint64(len(rest)-4) {
			return fmt.Errorf("element %d claims %d bytes, but %d are left", i, length, len(rest)-4)
		}
		elements, checked := dst.Strings[i:i+1], false
		if length > blockSize/4 {
			elements[0], rest = string(rest[4:][:length]), rest[4+int(length):]
		} else {
			rest = b.gather(rest, len(dst.Strings)-i)
			elements = dst.Strings[i:][:b.count]
			b.share(elements)
			checked = p.text && b.isText()
		}
		if !checked {
			if err := p.check(i, elements); err != nil {
				return err
			}
		}
		i += len(elements)
	}
	if len(rest) > 0 {
		return fmt.Errorf("found %d bytes, but the elements end after %d", len(src), len(src)-len(rest))
	}
	return nil
}

func checkCount(src []byte, want int) error {
	if len(src) < 4 {
		return fmt.Errorf("%d bytes are too few for a header of 4", len(src))
	}
	if count := binary.LittleEndian.Uint32(src); uint64(count) != uint64(want) {
		return fmt.Errorf("found %d elements where %d are expected", count, want)
	}
	if (len(src)-4)/4 < want {
		return fmt.Errorf("%d bytes are too few for %d elements", len(src), want)
	}
	return nil
}

// check finds a fault in the elements from the first on.
func (p *prefixed) check(first int, elements []string) error {
	for i, element := range elements {
		if p.text && !utf8.ValidString(element) {
			return errNotUTF8(first + i)
		}
		if p.itemSize > 1 && len(element)%p.itemSize != 0 {
			return fmt.Errorf("element %d has %d bytes, but its items have %d each", first+i, len(element), p.itemSize)
		}
	}
	return nil
}

func errNotUTF8(i int) error { return fmt.Errorf("element %d is not valid UTF-8", i) }
