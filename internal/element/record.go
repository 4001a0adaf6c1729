package element

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/zarr/zarr/dtype"
)

// A member is a stored field and the Go field that stands for it.
type member struct {
	stored dtype.Field
	field  reflect.StructField
}

// matchFields pairs each Go field with a stored one. all demands the reverse too.
func matchFields(t Type, g reflect.Type, all bool) ([]member, error) {
	var members []member
	stored := t.Fields()
	taken := map[string]bool{}
	for field := range g.Fields() {
		tag := field.Tag.Get("zarr")
		if !field.IsExported() || tag == "-" {
			continue
		}
		var found []dtype.Field
		for _, f := range stored {
			if f.Name == tag || tag == "" && f.Name == field.Name {
				found = []dtype.Field{f}
				break
			}
			if tag == "" && strings.EqualFold(f.Name, field.Name) {
				found = append(found, f)
			}
		}
		if len(found) != 1 || taken[found[0].Name] {
			return nil, fmt.Errorf("the Go field %s has no stored field of its own; tag it with a name or \"-\"", field.Name)
		}
		taken[found[0].Name] = true
		members = append(members, member{found[0], field})
	}
	for _, f := range stored {
		if (all || members == nil) && !taken[f.Name] && !isPadding(f) {
			return nil, fmt.Errorf("no exported Go field stands for %q", f.Name)
		}
	}
	return members, nil
}

func (m member) form(write bool) (form, error) {
	g := m.field.Type
	for _, length := range m.stored.Shape {
		if g.Kind() != reflect.Array || g.Len() != length {
			return form{}, fmt.Errorf("use arrays of the shape %v", m.stored.Shape)
		}
		g = g.Elem()
	}
	return formOf(m.stored.Type, g, write)
}

func structForm(t Type, g reflect.Type, write bool) (form, error) {
	members, err := matchFields(t, g, write)
	if err != nil {
		return form{}, err
	}
	forms := make([]form, len(members))
	same := len(members) == len(t.Fields()) && int(g.Size()) == t.Size()
	for i, m := range members {
		if forms[i], err = m.form(write); err != nil {
			return form{}, fmt.Errorf("for the field %q, %w", m.stored.Name, err)
		}
		same = same && forms[i].same && int(m.field.Offset) == m.stored.Offset
	}
	type move func(f form, p unsafe.Pointer, n int, v Values) error
	each := func(p unsafe.Pointer, n int, v Values, move move) error {
		for i := range n {
			value, record := unsafe.Add(p, uintptr(i)*g.Size()), At(t, v, i)
			for j := range members {
				m := &members[j]
				if err := move(forms[j], unsafe.Add(value, m.field.Offset), m.stored.Len(), Values{Bytes: fieldBytes(record, m.stored)}); err != nil {
					return fmt.Errorf("field %q: %w", m.stored.Name, err)
				}
			}
		}
		return nil
	}
	return form{
		same: same,
		toGo: func(p unsafe.Pointer, n int, src Values) error {
			reflect.SliceAt(g, p, n).Clear()
			return each(p, n, src, func(f form, p unsafe.Pointer, n int, v Values) error { return f.toGo(p, n, v) })
		},
		fromGo: func(dst Values, p unsafe.Pointer, n int) error {
			clear(dst.Bytes)
			return each(p, n, dst, func(f form, p unsafe.Pointer, n int, v Values) error { return f.fromGo(v, p, n) })
		},
	}, nil
}
