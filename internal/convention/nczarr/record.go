// Package nczarr holds the rules of the records that netCDF keeps in a Zarr v2 store of its
// own. It does no I/O.
//
// The root group has a superblock. Each group lists its members and declares dimensions with
// their lengths, and each array refers to those by their paths from the root. netCDF refuses
// the whole store if one array disagrees with one dimension.
package nczarr

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

const (
	superblockKey = "_nczarr_superblock"
	groupKey      = "_nczarr_group"
	arrayKey      = "_nczarr_array"
	attributesKey = "_nczarr_attr"
)

// Convention answers the questions of package convention.
type Convention struct{}

// A record is one of netCDF's objects. It is an attribute, or before netCDF 4.9.3 a member
// of the node's main document, where it may be named in capitals.
type record struct {
	name   string
	inDoc  bool
	fields jsondoc.Object // nil if the node has no such record
}

func find(n *meta.Node, key string) record {
	if n == nil {
		return record{name: key}
	}
	for i, members := range []jsondoc.Object{n.Attributes(), n.Doc} {
		for _, m := range members {
			if strings.EqualFold(m.Name, key) && m.Value.IsObject() {
				return record{m.Name, i == 1, m.Value.Object()}
			}
		}
	}
	return record{name: key}
}

// into returns n with the record.
func (r record) into(n *meta.Node) *meta.Node {
	if r.inDoc {
		return n.With(r.name, r.fields.Value())
	}
	return n.WithAttributes(n.Attributes().With(r.name, r.fields.Value()))
}

// beside returns an empty record that is placed and spelled as r is.
func (r record) beside(key string) record {
	if r.name == strings.ToUpper(r.name) {
		key = strings.ToUpper(key)
	}
	return record{name: key, inDoc: r.inDoc}
}

// field returns the name under which the record has, or would have, a field.
func (r record) field(name string) string {
	former := map[string]string{"dimensions": "dims", "arrays": "vars", "dimension_references": "dimrefs"}[name]
	if former != "" && r.fields.Get(name) == nil && (r.inDoc || r.fields.Get(former) != nil) {
		return former
	}
	return name
}

func (r record) get(name string) jsondoc.Value { return r.fields.Get(r.field(name)) }

func (r record) with(name string, v jsondoc.Value) record {
	r.fields = r.fields.With(r.field(name), v)
	return r
}

func (r record) references() []string { return texts(r.get("dimension_references")) }

// isScalar reports whether netCDF has stored the array as a scalar.
func (r record) isScalar() bool { return r.get("scalar") != nil }

func texts(list jsondoc.Value) (out []string) {
	for _, item := range list.List() {
		text, _ := item.Text()
		out = append(out, text)
	}
	return out
}

// IsRoot reports whether n, which may be nil, is the root of a dataset.
func IsRoot(n *meta.Node) bool { return find(n, superblockKey).fields != nil && isGroup(n) }

// isGroup reports whether n, which may be nil, is a group of netCDF's.
func isGroup(n *meta.Node) bool { return find(n, groupKey).fields != nil && !n.Array }

// IsArray reports whether n, which may be nil, is an array of netCDF's.
func IsArray(n *meta.Node) bool { return find(n, arrayKey).fields != nil && n.Array }

// Members returns, in order, the names that a group, which may be nil, lists. netCDF opens no others.
func Members(n *meta.Node) []string {
	r := find(n, groupKey)
	names := append(texts(r.get("arrays")), texts(r.get("groups"))...)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !store.ValidKey(name) || strings.Contains(name, "/")
	})
}

// Adopt returns stored with the record that [Reconcile] gave to changed, an earlier state of the node.
func Adopt(stored, changed *meta.Node) *meta.Node { return own(changed).into(stored) }

// InDocument reports whether [Adopt] changes the main document, and not the attributes.
func InDocument(changed *meta.Node) bool { return own(changed).inDoc }

// CheckRename refuses an array of netCDF's.
func (Convention) CheckRename(n *meta.Node) error {
	if IsArray(n) {
		return fault.Refusal("the array is netCDF's, whose own record of the dimensions is shared with other arrays: rename them with netCDF")
	}
	return nil
}

// WithoutRecords leaves out the array's record, which changes with the shapes of other arrays.
func (Convention) WithoutRecords(doc jsondoc.Object) jsondoc.Object {
	return doc.Without(arrayKey).Without(strings.ToUpper(arrayKey))
}

func own(n *meta.Node) record {
	if n.Array {
		return find(n, arrayKey)
	}
	return find(n, groupKey)
}

// Unlist returns a group without a member's name.
func Unlist(group *meta.Node, name string) *meta.Node {
	r := find(group, groupKey)
	for _, list := range []string{"arrays", "groups"} {
		if names := texts(r.get(list)); slices.Contains(names, name) {
			r = r.with(list, jsondoc.Of(slices.DeleteFunc(names, func(other string) bool { return other == name })))
		}
	}
	return r.into(group)
}

// Edited returns the attributes without netCDF's note of the type of each that has
// changed. netCDF then infers the type, where it would misread the value as the old one.
func (Convention) Edited(before, after jsondoc.Object) jsondoc.Object {
	for _, m := range after {
		if !strings.EqualFold(m.Name, attributesKey) {
			continue
		}
		types := m.Value.Object().Get("types").Object()
		kept := slices.DeleteFunc(slices.Clone(types), func(t jsondoc.Member) bool {
			return !strings.HasPrefix(strings.ToLower(t.Name), "_nczarr") && !bytes.Equal(before.Get(t.Name), after.Get(t.Name))
		})
		if len(kept) < len(types) {
			return after.With(m.Name, m.Value.Object().With("types", kept.Value()).Value())
		}
	}
	return after
}
