package element

import (
	"encoding/binary"

	"github.com/zarr/zarr/dtype"
)

// Normalizer returns a function that gives stored elements their one form in
// memory: a bool is 0 or 1, and the unused bits of a narrow number repeat its
// sign or are clear. It returns nil if every pattern of bytes is in that form.
// For a list it is nil too: use that of the items.
func Normalizer(t Type) func(b []byte) {
	switch t.Kind() {
	case dtype.KindBool:
		return normalizeBools
	case dtype.KindComplex:
		return Normalizer(t.Elem())
	case dtype.KindStruct:
		return structNormalizer(t)
	case dtype.KindInt, dtype.KindUint, dtype.KindFloat:
		if t.Bits() < 8 {
			return narrowNormalizer(uint(8-t.Bits()), t.Kind() == dtype.KindInt)
		}
	}
	return nil
}

func normalizeBools(b []byte) {
	for len(b) >= 8 && binary.LittleEndian.Uint64(b)&^0x0101010101010101 == 0 {
		b = b[8:]
	}
	for i, x := range b {
		b[i] = min(x, 1)
	}
}

func narrowNormalizer(unused uint, signed bool) func([]byte) {
	if signed {
		return func(b []byte) {
			for i, x := range b {
				b[i] = byte(int8(x<<unused) >> unused)
			}
		}
	}
	return func(b []byte) {
		for i := range b {
			b[i] &= 0xff >> unused
		}
	}
}

func structNormalizer(t Type) func([]byte) {
	type part struct {
		from, to  int
		normalize func([]byte)
	}
	var parts []part
	for _, f := range t.Fields() {
		if normalize := Normalizer(f.Type); normalize != nil {
			parts = append(parts, part{f.Offset, f.Offset + f.Len()*f.Type.Size(), normalize})
		}
	}
	if parts == nil {
		return nil
	}
	size := t.Size()
	return func(b []byte) {
		for ; len(b) >= size; b = b[size:] {
			for _, p := range parts {
				p.normalize(b[p.from:p.to])
			}
		}
	}
}
