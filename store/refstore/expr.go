package refstore

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An expr is a compiled expression. It gives what Python would, or an error.
type expr func(*scope) (value, error)

type argument struct {
	name  string
	value expr
}

func constant(v value) expr { return func(*scope) (value, error) { return v, nil } }

func variable(name string) expr {
	plain := call(name, nil)
	return func(s *scope) (value, error) {
		if v, ok := s.locals[name]; ok {
			return v, nil
		}
		return plain(s)
	}
}

func call(name string, args []argument) expr {
	return func(s *scope) (value, error) {
		t, err := s.global(name)
		if err != nil {
			return nil, err
		}
		inner := &scope{expander: s.expander, locals: map[string]value{}, called: true}
		for _, arg := range args {
			if inner.locals[arg.name], err = arg.value(s); err != nil {
				return nil, err
			}
		}
		return t.render(inner)
	}
}

func integer(x expr) expr {
	return func(s *scope) (value, error) {
		v, err := x(s)
		if err == nil {
			err = s.produce(len(text(v)))
		}
		if err != nil {
			return nil, err
		}
		n, err := strconv.ParseInt(strings.TrimSpace(text(v)), 10, 64)
		if err != nil {
			return nil, errors.New("a template applies int to what is no integer")
		}
		return n, nil
	}
}

func operation(operator string, left, right expr) expr {
	return func(s *scope) (value, error) {
		a, err := left(s)
		if err != nil {
			return nil, err
		}
		b, err := right(s)
		if err != nil {
			return nil, err
		}
		m, aIsInt := a.(int64)
		n, bIsInt := b.(int64)
		var result string
		switch {
		case operator == "~", operator == "+" && !aIsInt && !bIsInt:
			result = text(a) + text(b)
		case operator == "%" && !aIsInt:
			result, err = percentFormat(text(a), b)
		case operator == ".format" && !aIsInt:
			result, err = braceFormat(text(a), b)
		case operator != ".format" && aIsInt && bIsInt:
			return arithmetic(operator, m, n)
		default:
			err = fmt.Errorf("a template applies %s to the wrong types", operator)
		}
		if err != nil {
			return nil, err
		}
		return result, s.produce(len(result))
	}
}

func arithmetic(operator string, a, b int64) (value, error) {
	var result int64
	fits := true
	switch operator {
	case "+":
		result = a + b
		fits = (result > a) == (b > 0)
	case "-":
		result = a - b
		fits = (result < a) == (b > 0)
	case "*":
		result = a * b
		fits = a == 0 || result/a == b && (a != -1 || b != math.MinInt64)
	default:
		if b == 0 {
			return nil, errors.New("a template divides by zero")
		}
		quotient, remainder := a/b, a%b
		if remainder != 0 && (remainder < 0) != (b < 0) { // Python rounds down
			quotient, remainder = quotient-1, remainder+b
		}
		result = remainder
		if operator == "//" {
			result = quotient
			fits = a != math.MinInt64 || b != -1
		}
	}
	if !fits {
		return nil, errors.New("a template's arithmetic overflows 64 bits")
	}
	return result, nil
}

var errFormat = fmt.Errorf("%w: a template has a format other than one plain or padded value", errors.ErrUnsupported)

// percentFormat handles one %s, %d or the like of %03d.
func percentFormat(format string, v value) (string, error) {
	before, rest, _ := strings.Cut(format, "%")
	after := strings.TrimLeft(rest, "0123456789")
	if after == "" || strings.Contains(after, "%") {
		return "", errFormat
	}
	spec := rest[:len(rest)-len(after)+1]
	if spec == "s" {
		spec = ""
	}
	field, err := formatField(spec, v)
	return before + field + after[1:], err
}

// braceFormat handles one {} or the like of {:03d}.
func braceFormat(format string, v value) (string, error) {
	before, rest, _ := strings.Cut(format, "{")
	inside, after, closed := strings.Cut(rest, "}")
	position, spec, _ := strings.Cut(inside, ":")
	if !closed || position != "" && position != "0" || strings.ContainsAny(before+after, "{}") {
		return "", errFormat
	}
	field, err := formatField(spec, v)
	return before + field + after, err
}

// formatField takes an empty spec, or for an integer a width of up to two digits, as in "03d".
func formatField(spec string, v value) (string, error) {
	if spec == "" {
		return text(v), nil
	}
	width := strings.TrimSuffix(spec, "d")
	n, isInt := v.(int64)
	if !isInt || len(strings.TrimPrefix(width, "0")) > 2 || strings.Trim(width, "0123456789") != "" {
		return "", errFormat
	}
	return fmt.Sprintf("%"+width+"d", n), nil
}
