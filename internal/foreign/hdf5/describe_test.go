package hdf5

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
)

type object = map[string]any

// A describer reads all of a file into the form that testdata/describe.py gives it.
// It goes on after an error, as a caller would.
type describer struct {
	ctx     context.Context
	f       *File
	objects map[Address]object
	errs    []error
	// brief leaves out what could rightly be far larger than the file.
	brief bool
}

func (d *describer) ok(err error) bool {
	if err != nil {
		d.errs = append(d.errs, err)
	}
	return err == nil
}

func (d *describer) file() object {
	d.objects = map[Address]object{}
	return object{"root": d.object(d.f.Root()), "objects": d.objects}
}

func (d *describer) object(at Address) Address {
	if d.objects[at] != nil {
		return at
	}
	out := object{}
	d.objects[at] = out
	o, err := d.f.Object(d.ctx, at)
	if !d.ok(err) {
		return at
	}
	out["attributes"] = d.attributes(o)
	switch o.Kind {
	case KindGroup:
		out["links"] = d.links(o)
	case KindDataset:
		if dataset, err := o.Dataset(d.ctx); d.ok(err) {
			d.dataset(dataset, out)
		}
	case KindType:
		if t, err := o.Type(d.ctx); d.ok(err) {
			out["type"] = describeType(t)
		}
	}
	return at
}

func (d *describer) attributes(o *Object) []any {
	attributes, err := o.Attributes(d.ctx)
	d.ok(err)
	out := []any{}
	for _, a := range attributes {
		if d.ok(a.Err) {
			out = append(out, object{"name": a.Name, "type": describeType(a.Type), "space": describeSpace(a.Space), "values": d.values(a.Type, a.Data)})
		}
	}
	return out
}

func (d *describer) links(o *Object) []any {
	links, err := o.Links(d.ctx)
	d.ok(err)
	d.ok(d.f.Prefetch(d.ctx, links))
	out := []any{}
	for _, link := range links {
		var target any = "user-defined"
		switch link.Kind {
		case Hard:
			target = d.object(link.Address)
		case Soft:
			target = []any{link.Path, nil}
			end, err := d.f.Resolve(d.ctx, o.Address, link.Name)
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fault.ErrLimit) && d.ok(err) {
				target = []any{link.Path, end}
			}
		case External:
			target = []any{link.File, link.Path}
		}
		out = append(out, []any{link.Name, target})
	}
	return out
}

func (d *describer) dataset(s *Dataset, out object) {
	out["type"], out["committed"], out["space"], out["layout"] = describeType(s.Type), s.Type.Committed, describeSpace(s.Space), s.Layout.Class
	out["never"], out["undefined"] = s.NeverFill, s.FillUndefined
	filters := []any{}
	for _, f := range s.Filters {
		if f.ID < 256 {
			f.Name = "" // the library supplies names for its own
		}
		filters = append(filters, []any{f.ID, f.Optional, append([]uint32{}, f.Values...), f.Name})
	}
	out["filters"] = filters
	if s.Fill != nil {
		out["fill"] = d.values(s.Type, s.Fill)
	}
	switch l := s.Layout; {
	case l.Class == Chunked:
		out["chunk"], out["chunks"] = l.Chunk, d.chunks(s)
	case l.Class == Compact:
		out["values"] = d.values(s.Type, l.Data)
	case l.Class == Contiguous && l.Offset >= 0 && (!d.brief || l.Size <= 1<<10):
		if data, err := d.f.r.Read(d.ctx, l.Offset, l.Size); d.ok(err) {
			out["values"] = d.values(s.Type, data)
		}
	}
}

func (d *describer) chunks(s *Dataset) []string {
	out := []string{}
	chunks, err := s.Chunks(d.ctx)
	if !d.ok(err) {
		return out
	}
	for coords, c := range chunks.All() {
		if found, _ := chunks.Find(coords); found != c || d.f.r.Check(c.Offset, c.Size) != nil {
			panic(fmt.Sprintf("the chunk %v is listed as %v, and found as %v", coords, c, found))
		}
		out = append(out, strings.Trim(fmt.Sprint(slices.Concat(coords, []int64{c.Offset, c.Size, int64(c.Mask)})), "[]"))
		if d.brief && len(out) > 200 {
			break
		}
	}
	return out
}

func describeSpace(s Space) any {
	if s.Null {
		return nil
	}
	return []any{s.Shape, s.MaxShape}
}

func isPlain(t *Type) bool {
	switch t.Class {
	case Compound:
		return !slices.ContainsFunc(t.Fields, func(f Field) bool { return !isPlain(f.Type) })
	case Array:
		return isPlain(t.Base)
	}
	return t.Class != Reference && t.Class != Sequence && t.Class != VarString
}

func describeType(t *Type) object {
	out := object{"class": t.Class.String()}
	plain := isPlain(t)
	if plain {
		out["size"] = t.Size
	}
	switch t.Class {
	case Integer:
		out["big"], out["signed"], out["bits"], out["standard"] = t.BigEndian, t.Signed, []int{t.Offset, t.Precision}, t.Standard
	case Float:
		out["big"], out["standard"] = t.BigEndian, t.Standard
	case Bitfield:
		out["big"] = t.BigEndian
	case String, VarString:
		out["padding"], out["utf8"] = t.Padding, t.UTF8
	case Opaque:
		out["tag"] = t.Tag
	case Reference:
		out["object"] = t.ObjectReference
	case Compound:
		fields := object{}
		for _, f := range t.Fields {
			var offset any
			if plain {
				offset = f.Offset
			}
			fields[f.Name] = []any{offset, describeType(f.Type)}
		}
		out["fields"] = fields
	case Enum:
		members := object{}
		for _, m := range t.Members {
			members[m.Name] = fmt.Sprintf("%x", m.Value)
		}
		out["members"] = members
	case Array:
		out["shape"] = t.Shape
	}
	if t.Base != nil {
		out["base"] = describeType(t.Base)
	}
	return out
}

func (d *describer) values(t *Type, data []byte) any {
	if isPlain(t) {
		return crc32.ChecksumIEEE(data)
	}
	out := []any{}
	if t.Class == VarString || t.Class == Sequence {
		values, err := d.f.Variable(d.ctx, t, data)
		d.ok(err)
		for _, value := range values {
			if t.Class == VarString || d.brief {
				out = append(out, crc32.ChecksumIEEE(value))
			} else {
				out = append(out, d.values(t.Base, value))
			}
		}
		return out
	}
	for element := range slices.Chunk(data, t.Size) {
		var value any
		switch {
		case t.Class == Compound:
			fields := object{}
			for _, f := range t.Fields {
				fields[f.Name] = d.values(f.Type, element[f.Offset:][:f.Type.Size])
			}
			value = fields
		case t.Class == Array:
			value = d.values(t.Base, element)
		case t.ObjectReference:
			value, _ = d.f.Reference(element)
		}
		out = append(out, value)
	}
	return out
}
