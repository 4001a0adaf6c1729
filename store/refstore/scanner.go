package refstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/stores/reference"
)

const (
	readSize = 64 << 10
	maxKept  = 1 << 20 // of the text since a call of keep
)

// A scanner cuts a stream of JSON into the members of its objects, and holds one at a time.
// It finds where a value ends and leaves the rest to jsondoc, since a streaming
// decoder would refuse Python's bare NaN.
type scanner struct {
	ctx      context.Context
	src      io.Reader
	maxDepth int

	window []byte // part of the stream
	base   int64  // its offset
	at     int    // the next byte in it
	kept   int64  // the offset from which the window holds all, or -1
	depth  int
	err    error // of src
}

func newScanner(ctx context.Context, src io.Reader, maxDepth int) *scanner {
	return &scanner{ctx: ctx, src: src, maxDepth: maxDepth, kept: -1}
}

func (s *scanner) offset() int64 { return s.base + int64(s.at) }

// has reports whether n more bytes are in the window, or can be read into it.
func (s *scanner) has(n int) bool { return len(s.window)-s.at >= n || s.fill(n) }

func (s *scanner) fill(n int) bool {
	for s.err == nil && len(s.window)-s.at < n {
		drop := s.at
		if s.kept >= 0 && s.offset()-s.kept <= maxKept {
			drop = int(s.kept - s.base)
		}
		if drop > 0 {
			s.window = s.window[:copy(s.window, s.window[drop:])]
			s.base, s.at = s.base+int64(drop), s.at-drop
		}
		s.window = slices.Grow(s.window, readSize)
		var got int
		if s.err = s.ctx.Err(); s.err == nil {
			got, s.err = s.src.Read(s.window[len(s.window):cap(s.window)])
		}
		s.window = s.window[:len(s.window)+got]
	}
	return len(s.window)-s.at >= n
}

// keep starts to keep the text that is read.
func (s *scanner) keep() { s.kept = s.offset() }

// release returns the text since keep, or nil if that is too long. It is valid until the next read.
func (s *scanner) release() []byte {
	from := s.kept
	s.kept = -1
	if s.offset()-from > maxKept {
		return nil
	}
	return s.window[from-s.base : s.at]
}

// invalid returns the error for unexpected text, unless a failure to read is the cause.
func (s *scanner) invalid(what string) error {
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return reference.Required(s.err)
	}
	return fmt.Errorf("invalid JSON at byte %d: %s", s.offset(), what)
}

// peek passes over white space, and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.has(1); s.at++ {
		if c := s.window[s.at]; !isSpace(c) {
			return c
		}
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// skipMargin passes over the white space of any kind that may surround a document.
func (s *scanner) skipMargin() {
	for s.has(utf8.UTFMax) || s.has(1) {
		r, n := utf8.DecodeRune(s.window[s.at:])
		if !unicode.IsSpace(r) {
			return
		}
		s.at += n
	}
}

// document is members for the whole stream, which has to be one object.
func (s *scanner) document(visit func(name []byte) error) error {
	const byteOrderMark = "\ufeff"
	if s.has(len(byteOrderMark)) && bytes.HasPrefix(s.window, []byte(byteOrderMark)) {
		s.at = len(byteOrderMark)
	}
	if s.skipMargin(); !s.has(1) {
		return s.invalid("the text is empty")
	}
	if s.peek() != '{' {
		return errors.New("it is not a JSON object")
	}
	if err := s.members(visit); err != nil {
		return err
	}
	if s.skipMargin(); s.has(1) || !errors.Is(s.err, io.EOF) {
		return s.invalid("more text follows")
	}
	return nil
}

// members reads the object that peek has seen. visit has to read the value, and may not keep the name.
func (s *scanner) members(visit func(name []byte) error) error {
	s.at++
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > s.maxDepth {
		return s.tooDeep()
	}
	if s.accept('}') {
		return nil
	}
	var name []byte
	for {
		if s.peek() != '"' {
			return s.invalid("a name should follow")
		}
		quoted, err := s.unchecked()
		if err != nil {
			return err
		}
		// jsondoc accepts more, such as text that is not UTF-8.
		if name, err = jsontext.AppendUnquote(name[:0], quoted); err != nil {
			if err := s.check(quoted); err != nil {
				return err
			}
			text, _ := quoted.Text()
			name = append(name[:0], text...)
		}
		if !s.accept(':') {
			return s.invalid("a colon should follow")
		}
		if err := visit(name); err != nil {
			return err
		}
		if s.accept('}') {
			return nil
		}
		if !s.accept(',') {
			return s.invalid("a comma or a closing brace should follow")
		}
	}
}

func (s *scanner) tooDeep() error { return fault.Limit("the depth of the JSON", int64(s.maxDepth)) }

// value returns the next value, which is valid until the next read.
func (s *scanner) value() (jsondoc.Value, error) {
	v, err := s.unchecked()
	if err != nil {
		return nil, err
	}
	return v, s.check(v)
}

// check holds the text that unchecked has just returned to be JSON.
func (s *scanner) check(text []byte) error {
	v, err := jsondoc.Parse(text, s.maxDepth)
	if err == nil && len(v) != len(text) {
		err = errors.New("invalid JSON: it has white space of a kind that is not allowed")
	}
	if err != nil {
		return fmt.Errorf("in the value at byte %d: %w", s.offset()-int64(len(text)), err)
	}
	return nil
}

// unchecked is value for a caller that checks the text. It looks only at quotes, brackets and delimiters.
func (s *scanner) unchecked() (jsondoc.Value, error) {
	s.peek()
	depth, quoted := 0, false
	for n := 0; s.has(n + 1); n++ {
		switch c := s.window[s.at+n]; {
		case quoted:
			if c == '\\' {
				n++
			} else if quoted = c != '"'; !quoted && depth == 0 {
				return s.take(n + 1), nil
			}
		case c == '"':
			quoted = true
		case c == '[' || c == '{':
			if depth++; s.depth+depth > s.maxDepth {
				return nil, s.tooDeep()
			}
		case depth == 0 && (c == ',' || c == '}' || c == ']' || isSpace(c)):
			return s.take(n), nil
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return s.take(n + 1), nil
			}
		}
	}
	return nil, s.invalid("the text ends within a value")
}

func (s *scanner) take(n int) []byte {
	s.at += n
	return s.window[s.at-n : s.at : s.at]
}
