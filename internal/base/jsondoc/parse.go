// Package jsondoc reads and edits JSON without loss: the order of members, the
// text of numbers and strings, and Python's bare NaN and Infinity all survive.
package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/zarr/zarr/internal/base/fault"
)

// A Value is the text of one JSON value that Parse has accepted, or part of one.
// nil is an absent value.
type Value []byte

// Parse checks that data is one JSON value, nested at most maxDepth deep.
func Parse(data []byte, maxDepth int) (Value, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	dec := Value(data).decoder()
	for {
		if _, err := dec.ReadToken(); errors.Is(err, io.EOF) {
			return nil, errors.New("invalid JSON: the text is empty")
		} else if err != nil {
			return nil, fmt.Errorf("invalid JSON: %w", err)
		}
		if dec.StackDepth() > maxDepth {
			return nil, fault.Limit("the depth of the JSON", int64(maxDepth))
		}
		if dec.StackDepth() == 0 {
			break
		}
	}
	if dec.InputOffset() != int64(len(data)) {
		return nil, fmt.Errorf("invalid JSON: more text follows byte %d", dec.InputOffset())
	}
	return data, nil
}

// decoder reads a masked v. Offsets into it are offsets into v.
func (v Value) decoder() *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(v.masked()), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

var bareTokens = []struct{ text, mask []byte }{
	{[]byte("NaN"), []byte("0e0")},
	{[]byte("Infinity"), []byte("0.000000")},
}

// masked returns v with each bare token replaced by a number of the same length.
func (v Value) masked() []byte {
	if !v.mayBeBare() {
		return v
	}
	out := bytes.Clone(v)
	for i := 0; i < len(out); i++ {
		if out[i] == '"' {
			for i++; i < len(out) && out[i] != '"'; i++ {
				if out[i] == '\\' {
					i++
				}
			}
			continue
		}
		for _, token := range bareTokens {
			if end := i + len(token.text); out[i] == token.text[0] && bytes.HasPrefix(out[i:], token.text) && v.standsAlone(i, end) {
				copy(out[i:], token.mask)
			}
		}
	}
	return out
}

// standsAlone reports whether the token v[from:to] is a value by itself, and
// would not run together with its neighbors once it is masked.
func (v Value) standsAlone(from, to int) bool {
	if from > 0 && v[from-1] == '-' && v[from] == 'I' {
		from--
	}
	const delimiters = "[]{},: \t\r\n"
	return (from == 0 || strings.IndexByte(delimiters, v[from-1]) >= 0) && (to == len(v) || strings.IndexByte(delimiters, v[to]) >= 0)
}

func (v Value) mayBeBare() bool {
	return bytes.Contains(v, bareTokens[0].text) || bytes.Contains(v, bareTokens[1].text)
}

// next returns the text of the value that dec reads next from v.
func (v Value) next(dec *jsontext.Decoder) Value {
	raw, _ := dec.ReadValue() // Parse has checked v
	end := int(dec.InputOffset())
	return v[end-len(raw) : end : end]
}
