package refstore

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// maxText bounds a template with expressions, and so their nesting, and any text that is rendered.
const maxText = 16 << 10

// A value is an int64 or a string.
type value = any

func text(v value) string {
	if n, ok := v.(int64); ok {
		return strconv.FormatInt(n, 10)
	}
	return v.(string)
}

// An expander renders templates within a budget, which covers their work as well as their results.
type expander struct {
	globals     map[string]*template
	left, limit int64
}

func newExpander(templates jsondoc.Object, limit int64) (*expander, error) {
	e := &expander{globals: map[string]*template{}, left: limit, limit: limit}
	for _, member := range templates {
		source, ok := member.Value.Text()
		if !ok {
			return nil, fmt.Errorf("the template %.100q is not a string", member.Name)
		}
		// Compiled, it takes more room than as text.
		err := e.spend(referenceCost + 32*int64(len(source)))
		if err == nil {
			e.globals[member.Name], err = compile(source)
		}
		if err != nil {
			return nil, fmt.Errorf("the template %.100q: %w", member.Name, err)
		}
	}
	return e, nil
}

func (e *expander) spend(bytes int64) error {
	e.left -= bytes
	if e.left < 0 {
		return e.exhausted()
	}
	return nil
}

func (e *expander) exhausted() error {
	return fault.Limit("the size of the expanded references", e.limit)
}

// produce accounts for a text of the given length.
func (e *expander) produce(length int) error {
	if length > maxText {
		return fault.FixedLimit("the length of a template's result", maxText)
	}
	return e.spend(int64(length))
}

// expand renders the URL of a reference.
func (e *expander) expand(source string) (string, error) {
	t, err := compile(source)
	if err != nil {
		return "", err
	}
	return t.render(&scope{expander: e})
}

// A scope is the names that a template can use.
type scope struct {
	*expander
	locals map[string]value
	called bool // it sees only its arguments, as in fsspec, and so cannot recurse
}

// global finds a template that is in scope.
func (s *scope) global(name string) (*template, error) {
	if t := s.globals[name]; t != nil && !s.called {
		return t, nil
	}
	return nil, fmt.Errorf("a template uses %.100q, which is not defined there", name)
}

// A template is literal texts and expressions in turn.
type template struct {
	pieces []expr
	length int // of its source
}

func compile(source string) (*template, error) {
	t := &template{length: len(source)}
	if len(source) > maxText {
		return nil, fault.FixedLimit("the length of a template", maxText)
	}
	for source != "" {
		literal, rest, found := strings.Cut(source, "{{")
		if strings.Contains(literal, "{%") || strings.Contains(literal, "{#") {
			return nil, fmt.Errorf("%w: a template has a statement or a comment", errors.ErrUnsupported)
		}
		if literal != "" {
			t.pieces = append(t.pieces, constant(literal))
		}
		if !found {
			break
		}
		x, rest, err := parseExpression(rest)
		if err != nil {
			return nil, err
		}
		t.pieces = append(t.pieces, x)
		source = rest
	}
	return t, nil
}

func (t *template) render(s *scope) (string, error) {
	if err := s.spend(int64(t.length)); err != nil {
		return "", err
	}
	var b strings.Builder
	for _, piece := range t.pieces {
		v, err := piece(s)
		if err != nil {
			return "", err
		}
		b.WriteString(text(v))
		if b.Len() > maxText {
			break
		}
	}
	return b.String(), s.produce(b.Len())
}
