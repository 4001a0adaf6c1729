package element

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
	"unsafe"

	"github.com/zarr/zarr/dtype"
)

// IsText reports whether the elements of t are text or byte strings, so that
// what AppendText gives for them may need quoting.
func IsText(t Type) bool {
	return isUnicode(t) || t.Kind() == dtype.KindBytes || t.Kind() == dtype.KindFixedBytes
}

// IsCharacter reports whether t is a single byte of text. Classic netCDF stores each text as a row of those.
func IsCharacter(t Type) bool { return t.Kind() == dtype.KindFixedBytes && t.Size() == 1 }

// JoinCharacters returns the text in such a row. C ends it with a null byte, and Fortran pads it with blanks.
func JoinCharacters(row []byte) string {
	text, _, _ := bytes.Cut(row, []byte{0})
	return string(bytes.TrimRight(text, " "))
}

func isUnicode(t Type) bool {
	return t.Kind() == dtype.KindString || t.Kind() == dtype.KindFixedString
}

// stringBytes returns the memory of s, which must not be changed.
func stringBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// content returns what an element of text or bytes holds: UTF-8 for text, and no
// padding. On an error it still returns the text, with U+FFFD for what is wrong.
func content(t Type, b []byte) (string, error) {
	switch t.Kind() {
	case dtype.KindFixedString:
		return fromUTF32(b)
	case dtype.KindFixedBytes:
		b = bytes.TrimRight(b, "\x00")
	}
	return string(b), nil
}

func fromUTF32(b []byte) (_ string, err error) {
	units := (len(bytes.TrimRight(b, "\x00")) + 3) / 4
	text := make([]byte, 0, units)
	for i := range units {
		unit := binary.LittleEndian.Uint32(b[4*i:])
		if !utf8.ValidRune(rune(unit)) {
			err = fmt.Errorf("the text holds %#x, which is not a Unicode character", unit)
		}
		text = utf8.AppendRune(text, rune(unit))
	}
	return unsafe.String(unsafe.SliceData(text), len(text)), err // nothing else refers to text
}

// AppendUTF32 appends text as an element of a fixed length holds it, without padding.
func AppendUTF32(dst []byte, text string) []byte {
	for _, r := range text {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(r))
	}
	return dst
}

// Text returns what element i of v holds, without padding, for a type that IsText.
func Text(t Type, v Values, i int) (string, error) {
	if t.Size() == 0 {
		return v.Strings[i], nil
	}
	return content(t, At(t, v, i))
}

// putString makes s element i of v, which holds text, byte strings or raw bits.
func putString(t Type, v Values, i int, s string) error {
	if isUnicode(t) && !utf8.ValidString(s) {
		return fmt.Errorf("%.40q is not valid UTF-8", s)
	}
	if t.Size() == 0 {
		v.Strings[i] = s
		return nil
	}
	b := At(t, v, i)
	switch {
	case t.Kind() == dtype.KindRaw:
		if len(s) != len(b) {
			return fmt.Errorf("%s takes %d bytes, not %d", t, len(b), len(s))
		}
	case s != "" && s[len(s)-1] == 0:
		return errors.New("a zero at the end of a string of fixed length would be taken for padding")
	case t.Kind() == dtype.KindFixedString && utf8.RuneCountInString(s) <= len(b)/4:
		text := AppendUTF32(b[:0], s)
		clear(b[len(text):])
		return nil
	case t.Kind() == dtype.KindFixedString, len(s) > len(b):
		return fmt.Errorf("%.40q is too long for %s", s, t)
	}
	clear(b[copy(b, s):])
	return nil
}
