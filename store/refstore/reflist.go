package refstore

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/store"
)

var (
	errKey       = errors.New("not a key below the store's root")
	errReference = errors.New("not a string, an object, [url] or [url, offset, length]")
)

func referenceError(key string, err error) error {
	return fmt.Errorf("the reference %.100q: %w", key, err)
}

// A refList packs the members of a JSON object as references. The first that is
// none is only noted, since the object may yet turn out to be something else.
type refList struct {
	packer
	err error
	url []byte // reused
}

func (l *refList) fail(key []byte, err error) {
	if l.err == nil && err != nil {
		l.err = referenceError(string(key), err)
	}
}

// read adds the scanner's next value, and returns it. It fails only if that is not JSON.
func (l *refList) read(s *scanner, key []byte) (jsondoc.Value, error) {
	v, err := s.unchecked()
	if err != nil {
		return nil, err
	}
	if !store.ValidKey(string(key)) {
		l.fail(key, errKey)
	}
	if l.addUsual(key, v) {
		return v, nil
	}
	if err := s.check(v); err != nil {
		return nil, err
	}
	l.fail(key, l.add(key, v))
	return v, nil
}

func (l *refList) add(key []byte, v jsondoc.Value) error {
	if v.IsObject() {
		l.addInline(key, string(v))
		return nil
	}
	if text, ok := v.Text(); ok {
		data, err := decodeInline(text)
		l.addInline(key, data)
		return err
	}
	items := v.List()
	if len(items) != 1 && len(items) != 3 {
		return errReference
	}
	url, ok := items[0].Text()
	if !ok {
		return errReference
	}
	if len(items) == 1 {
		l.addWhole(key, []byte(url))
		return nil
	}
	offset, hasOffset := items[1].Int()
	length, hasLength := items[2].Int()
	if !hasOffset || !hasLength {
		return errReference
	}
	return l.addSpan(key, []byte(url), offset, length)
}

// addUsual is add for a URL in a list, alone or with two plain numbers. Nearly all references
// are so, and this way they leave no garbage. It declines any other text, JSON or not.
func (l *refList) addUsual(key, text []byte) bool {
	if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
		return false
	}
	text = skipSpace(text[1 : len(text)-1])
	end := bytes.LastIndexByte(text, '"') + 1
	var err error
	if l.url, err = jsontext.AppendUnquote(l.url[:0], text[:end]); err != nil {
		return false
	}
	text = skipSpace(text[end:])
	if len(text) == 0 {
		l.addWhole(key, l.url)
		return true
	}
	offset, text, hasOffset := cutItem(text)
	length, text, hasLength := cutItem(text)
	return hasOffset && hasLength && len(text) == 0 && l.addSpan(key, l.url, offset, length) == nil
}

// cutItem reads a comma, and a number of up to 18 digits, which cannot overflow.
func cutItem(text []byte) (n int64, rest []byte, ok bool) {
	if len(text) == 0 || text[0] != ',' {
		return 0, nil, false
	}
	text = skipSpace(text[1:])
	digits := 0
	for ; digits < min(len(text), 18) && '0' <= text[digits] && text[digits] <= '9'; digits++ {
		n = 10*n + int64(text[digits]-'0')
	}
	return n, skipSpace(text[digits:]), digits == 1 || digits > 1 && text[0] != '0'
}

func skipSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

// decodeInline returns the bytes that inline text stands for.
func decodeInline(text string) (string, error) {
	encoded, ok := strings.CutPrefix(text, "base64:")
	if !ok {
		return text, nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	return string(data), err
}
