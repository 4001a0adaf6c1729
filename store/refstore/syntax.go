package refstore

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A parser compiles one expression. After an error it sees no more tokens.
type parser struct {
	token string // "" at the end
	rest  string
	err   error
}

// parseExpression compiles what follows "{{", and returns what follows its "}}".
func parseExpression(source string) (x expr, rest string, err error) {
	p := &parser{rest: source}
	// Jinja would take a sign right after the braces for white space control.
	if strings.HasPrefix(source, "-") || strings.HasPrefix(source, "+") {
		p.fail()
	}
	p.next()
	x = p.binary(0)
	if p.token != "}}" {
		p.fail()
	}
	return x, p.rest, p.err
}

func (p *parser) fail() {
	if p.err == nil {
		p.err = fmt.Errorf("%w: a template has an expression that is malformed or not understood, %d bytes before its end", errors.ErrUnsupported, len(p.token)+len(p.rest))
	}
	p.token, p.rest = "", ""
}

func isWord(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// next moves on, and returns the token that it leaves.
func (p *parser) next() string {
	left := p.token
	s := strings.TrimLeft(p.rest, " \t\r\n")
	n := len(s) - len(strings.TrimLeftFunc(s, isWord))
	switch {
	case s == "" || n > 0:
	case s[0] == '\'' || s[0] == '"':
		n = strings.IndexByte(s[1:], s[0]) + 2 // 1 if it does not end
	case strings.HasPrefix(s, "}}"), strings.HasPrefix(s, "//"), strings.HasPrefix(s, "**"):
		n = 2
	default:
		n = 1
	}
	p.token, p.rest = s[:n], s[n:]
	return left
}

func (p *parser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail()
	}
}

// binary parses operators from the given level of precedence up, in Jinja's order.
func (p *parser) binary(level int) expr {
	levels := [...][]string{{"+", "-"}, {"~"}, {"*", "//", "%"}}
	if level == len(levels) {
		return p.filters(p.unary())
	}
	x := p.binary(level + 1)
	for slices.Contains(levels[level], p.token) {
		operator := p.next()
		x = operation(operator, x, p.binary(level+1))
	}
	return x
}

func (p *parser) unary() expr {
	if p.accept("-") {
		return operation("-", constant(int64(0)), p.unary())
	}
	x := p.primary()
	for p.accept(".") {
		p.expect("format")
		x = operation(".format", x, p.parenthesized())
	}
	return x
}

func (p *parser) filters(x expr) expr {
	for p.accept("|") {
		switch {
		case p.accept("int"):
			x = integer(x)
		case p.accept("string"):
			x = operation("~", x, constant(""))
		case p.accept("format"):
			x = operation("%", operation("~", x, constant("")), p.parenthesized())
		default:
			p.fail()
		}
	}
	return x
}

func (p *parser) parenthesized() expr {
	p.expect("(")
	x := p.binary(0)
	p.expect(")")
	return x
}

func (p *parser) primary() expr {
	switch t := p.token; {
	case t == "(":
		return p.parenthesized()
	case len(t) >= 2 && (t[0] == '\'' || t[0] == '"') && !strings.Contains(t, `\`):
		p.next()
		return constant(t[1 : len(t)-1])
	case isName(t):
		p.next()
		if p.accept("(") {
			return call(t, p.arguments())
		}
		return variable(t)
	}
	n, err := strconv.ParseInt(p.token, 10, 64)
	if err != nil {
		p.fail()
	}
	p.next()
	return constant(n)
}

func isName(token string) bool { return token != "" && isWord(rune(token[0])) && token[0] > '9' }

func (p *parser) arguments() []argument {
	var args []argument
	for isName(p.token) {
		name := p.next()
		p.expect("=")
		args = append(args, argument{name, p.binary(0)})
		if !p.accept(",") {
			break
		}
	}
	p.expect(")")
	return args
}
