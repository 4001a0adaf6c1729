package jsondoc

import (
	"bytes"
	"maps"
	"math/big"
	"slices"
)

// Indented returns v with a line per member and item, and a final newline.
func (v Value) Indented() []byte { return append(v.format(true, false), '\n') }

// Compact returns v without white space.
func (v Value) Compact() Value { return v.format(false, false) }

// Strict returns v with its bare NaN, Infinity and -Infinity as strings.
func (v Value) Strict() Value {
	if !v.mayBeBare() {
		return v
	}
	return v.format(false, true)
}

func (v Value) format(indent, strict bool) []byte {
	out := make([]byte, 0, len(v))
	dec := v.decoder()
	for kind := dec.PeekKind(); kind != 0; kind = dec.PeekKind() {
		depth := dec.StackDepth()
		inside, count := dec.StackIndex(depth)
		newline := depth > 0
		switch {
		case kind == '}' || kind == ']':
			newline = count > 0
			depth--
		case inside == '{' && count%2 == 1:
			newline = false
			out = append(out, ':')
			if indent {
				out = append(out, ' ')
			}
		case count > 0:
			out = append(out, ',')
		}
		if indent && newline {
			out = append(out, '\n')
			for range depth {
				out = append(out, "  "...)
			}
		}
		if kind == '{' || kind == '}' || kind == '[' || kind == ']' {
			_, _ = dec.ReadToken()
			out = append(out, byte(kind))
		} else if text := v.next(dec); strict && kind == '0' && text.mayBeBare() {
			out = append(append(append(out, '"'), text...), '"')
		} else {
			out = append(out, text...)
		}
	}
	return out
}

// Equal reports whether two values mean the same, whatever their white space,
// the order of their members and the spelling of their numbers and strings.
func Equal(a, b Value) bool {
	switch {
	case bytes.Equal(a, b):
		return true
	case a.IsNull() || b.IsNull():
		return a.IsNull() && b.IsNull()
	case a.IsList() || b.IsList():
		return a[0] == b[0] && slices.EqualFunc(a.List(), b.List(), Equal)
	case a.IsObject() || b.IsObject():
		return a[0] == b[0] && maps.EqualFunc(a.Object().Map(), b.Object().Map(), Equal)
	}
	x, y := a.Any(), b.Any()
	if m, n := number(x), number(y); m != nil && n != nil {
		return m.Cmp(n) == 0 && (a[0] == '-') == (b[0] == '-') // -0.0 is another fill value than 0.0
	}
	return x == y
}

func number(x any) *big.Rat {
	switch x := x.(type) {
	case int64:
		return new(big.Rat).SetInt64(x)
	case uint64:
		return new(big.Rat).SetUint64(x)
	case float64:
		return new(big.Rat).SetFloat64(x)
	}
	return nil
}

// ChangedMembers returns the sorted names that only one object has, or that have other values.
func ChangedMembers(a, b map[string]Value) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		return a[name] != nil && b[name] != nil && Equal(a[name], b[name])
	})
}

// Brief returns the start of a value.
func Brief(v Value) string {
	const most = 100
	text := []rune(string(v.Compact()))
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}
