package jsondoc

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// IsNull reports whether v is absent or null.
func (v Value) IsNull() bool { return len(v) == 0 || v[0] == 'n' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsList reports whether v is a list.
func (v Value) IsList() bool { return len(v) > 0 && v[0] == '[' }

// Text returns the string that v holds, if it is one.
func (v Value) Text() (string, bool) {
	if len(v) == 0 || v[0] != '"' {
		return "", false
	}
	text, _ := jsontext.AppendUnquote(nil, v) // invalid UTF-8 becomes U+FFFD
	return string(text), true
}

// Int returns the integer that v holds, also if it is written as 3.0 or "3".
func (v Value) Int() (int64, bool) {
	text, ok := v.Text()
	if !ok {
		text = string(v)
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
}

// Ints returns the integers that v holds, if it is a list of them.
func (v Value) Ints() ([]int64, bool) {
	items := v.List()
	ints := make([]int64, len(items))
	for i, item := range items {
		var ok bool
		if ints[i], ok = item.Int(); !ok {
			return nil, false
		}
	}
	return ints, items != nil
}

// Listed returns a number as a list of one, as NumPy takes a shape, and any other value as it is.
func (v Value) Listed() Value {
	if len(v) > 0 && v[0] >= '0' && v[0] <= '9' {
		return ListOf(v)
	}
	return v
}

// List returns the items of v, or nil if it is not a list.
func (v Value) List() []Value {
	if !v.IsList() {
		return nil
	}
	dec := v.decoder()
	_, _ = dec.ReadToken()
	items := []Value{}
	for kind := dec.PeekKind(); kind != ']' && kind != 0; kind = dec.PeekKind() {
		items = append(items, v.next(dec))
	}
	return items
}

// Object returns the members of v, or nil if it is not an object.
func (v Value) Object() Object {
	if !v.IsObject() {
		return nil
	}
	dec := v.decoder()
	_, _ = dec.ReadToken()
	members := Object{}
	for dec.PeekKind() == '"' {
		quoted := v.next(dec)
		name, _ := quoted.Text()
		members = append(members, Member{Name: name, Value: v.next(dec), quoted: quoted})
	}
	return members
}

// Any returns v as nil, a bool, a string, an int64, a uint64, a float64, a []any
// or a map[string]any.
func (v Value) Any() any {
	if v.IsNull() {
		return nil
	}
	switch v[0] {
	case 't', 'f':
		return v[0] == 't'
	case '"':
		text, _ := v.Text()
		return text
	case '[':
		items := []any{}
		for _, item := range v.List() {
			items = append(items, item.Any())
		}
		return items
	case '{':
		members := map[string]any{}
		for _, m := range v.Object() {
			members[m.Name] = m.Value.Any()
		}
		return members
	}
	if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(string(v), 10, 64); err == nil {
		return n
	}
	f, _ := strconv.ParseFloat(string(v), 64) // out of range gives an infinity
	return f
}

// Marshal returns x as encoding/json writes it, with text left as it is.
func Marshal(x any) (Value, error) {
	if v, ok := x.(Value); ok && v != nil {
		return v, nil
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	err := enc.Encode(x)
	return bytes.TrimSpace(out.Bytes()), err
}

// Of is Marshal for what cannot fail: strings, integers, Values, and lists of them.
func Of(x any) Value {
	v, _ := Marshal(x)
	return v
}

// ListOf returns the list of the given items.
func ListOf(items ...Value) Value {
	out := Value{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// MarshalJSON returns v as strict JSON.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == nil {
		return []byte("null"), nil
	}
	return v.Strict(), nil
}

// A Member is a name and its value.
type Member struct {
	Name   string
	Value  Value
	quoted Value // the name as it was written
}

// An Object is members in order. Of two with one name the last counts, as in Python.
type Object []Member

func (o Object) index(name string) int {
	for i, m := range slices.Backward(o) {
		if m.Name == name {
			return i
		}
	}
	return -1
}

// Get returns the value of a member, or nil.
func (o Object) Get(name string) Value {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Map returns the members of o by name.
func (o Object) Map() map[string]Value {
	members := make(map[string]Value, len(o))
	for _, m := range o {
		members[m.Name] = m.Value
	}
	return members
}

// With returns a copy of o in which a member has the given value.
func (o Object) With(name string, value Value) Object {
	o = slices.Clone(o)
	if i := o.index(name); i >= 0 {
		o[i].Value = value
		return o
	}
	return append(o, Member{Name: name, Value: value})
}

// Edited returns the text of o with another value for a member, or without it for nil.
func (o Object) Edited(name string, value any) Value {
	if value == nil {
		return o.Without(name).Value()
	}
	return o.With(name, Of(value)).Value()
}

// Without returns a copy of o that lacks a member.
func (o Object) Without(name string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return m.Name == name })
}

// Value returns the text of o.
func (o Object) Value() Value {
	out := Value{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		if m.quoted == nil {
			m.quoted, _ = jsontext.AppendQuote(nil, m.Name)
		}
		out = append(append(append(out, m.quoted...), ':'), m.Value...)
	}
	return append(out, '}')
}
