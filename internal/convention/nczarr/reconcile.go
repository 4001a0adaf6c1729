package nczarr

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// A Dataset is nodes by their paths from its root, which is "".
type Dataset map[string]*meta.Node

// listed returns the dimensions of the groups that netCDF opens, and the paths of the arrays.
func (d Dataset) listed() (table declarations, arrays []string) {
	table = declarations{}
	groups := []string{""}
	for i := 0; i < len(groups); i++ {
		table[groups[i]] = find(d[groups[i]], groupKey).get("dimensions").Object()
		for _, name := range Members(d[groups[i]]) {
			path := meta.Join(groups[i], name)
			if n := d[path]; isGroup(n) {
				groups = append(groups, path)
			} else if n != nil && n.Array {
				arrays = append(arrays, path)
			}
		}
	}
	return table, arrays
}

// A dimension is a name that a group declares.
type dimension struct{ group, name string }

func parseReference(reference string) dimension {
	group, name := meta.Split(strings.TrimPrefix(reference, "/"))
	return dimension{group, name}
}

func (d dimension) path() string      { return meta.Join(d.group, d.name) }
func (d dimension) reference() string { return "/" + d.path() }

// standIn returns the dimension of the arrays that have another length along d than the rest.
func (d dimension) standIn(length int64) dimension {
	return dimension{d.group, fmt.Sprint(d.name, "__len", length)}
}

var standInSuffix = regexp.MustCompile(`__len[0-9]+$`)

// declarations is the dimensions of each group.
type declarations map[string]jsondoc.Object

func (t declarations) has(d dimension) bool { return t[d.group].Get(d.name) != nil }

// original undoes standIn.
func (t declarations) original(d dimension) dimension {
	if base := (dimension{d.group, standInSuffix.ReplaceAllString(d.name, "")}); t.has(base) {
		return base
	}
	return d
}

// length returns -1 for a dimension that is not declared.
func (t declarations) length(d dimension) int64 {
	v := t[d.group].Get(d.name)
	if v.IsObject() {
		v = v.Object().Get("size")
	}
	if n, ok := v.Int(); ok {
		return n
	}
	return -1
}

func (t declarations) declare(d dimension, length int64) {
	v := jsondoc.Of(length)
	if unlimited := t[d.group].Get(d.name); unlimited.IsObject() {
		v = unlimited.Object().With("size", v).Value()
	}
	t[d.group] = t[d.group].With(d.name, v)
}

// resolve returns the dimension that an array in a group means by a reference. If that leads
// nowhere, it is the nearest one of that name, or else a new one in the group.
func (t declarations) resolve(group, reference string) dimension {
	d := t.original(parseReference(reference))
	if t.has(d) && strings.HasPrefix(reference, "/") {
		return d
	}
	for above := group; ; above, _ = meta.Split(above) {
		if near := t.original(dimension{above, d.name}); t.has(near) {
			return near
		} else if above == "" {
			return dimension{group, d.name}
		}
	}
}

// An axis is one of an array's.
type axis struct {
	array  string
	number int
	length int64
}

// Reconcile returns the nodes whose records have to change for netCDF to open the dataset,
// with those changes.
//
// A dimension takes the length of its arrays. While those disagree, as between the appends
// to a variable and to its coordinate, the ones that have moved on get a stand-in, such as
// time__len25. No order of appends could keep the store open otherwise.
func Reconcile(d Dataset) Dataset {
	if !IsRoot(d[""]) {
		return nil
	}
	table, arrays := d.listed()
	for path := range table {
		table[path] = slices.DeleteFunc(slices.Clone(table[path]), func(m jsondoc.Member) bool {
			return table.original(dimension{path, m.Name}).name != m.Name
		})
	}
	axes, references := map[dimension][]axis{}, map[string][]string{}
	for _, path := range arrays {
		group, _ := meta.Split(path)
		shape, ok := d[path].Doc.Get("shape").Ints()
		if !ok {
			continue
		}
		references[path] = referencesOf(d[path], shape)
		for i, reference := range references[path] {
			dim := table.resolve(group, reference)
			axes[dim] = append(axes[dim], axis{path, i, shape[i]})
		}
	}
	for _, dim := range slices.SortedFunc(maps.Keys(axes), func(a, b dimension) int { return strings.Compare(a.path(), b.path()) }) {
		length := sharedLength(dim, table.length(dim), axes[dim])
		table.declare(dim, length)
		for _, a := range axes[dim] {
			used := dim
			if a.length != length {
				used = dim.standIn(a.length)
				table.declare(used, a.length)
			}
			references[a.array][a.number] = used.reference()
		}
	}
	return d.changes(table, references)
}

// referencesOf returns one reference for each axis of an array, and none for a scalar.
func referencesOf(n *meta.Node, shape []int64) []string {
	r := find(n, arrayKey)
	if references := r.references(); len(references) == len(shape) && !slices.Contains(references, "") {
		return references
	}
	if len(shape) == 0 || r.isScalar() && slices.Equal(shape, []int64{1}) {
		return nil
	}
	names := texts(n.Attributes().Get(layout.V2Dimensions))
	if len(names) != len(shape) || slices.Contains(names, "") {
		names = make([]string, len(shape))
		for i, length := range shape {
			names[i] = fmt.Sprint("dim_", length)
		}
	}
	return names
}

// sharedLength keeps the declared length while an array has it, and otherwise prefers the coordinate's.
func sharedLength(dim dimension, declared int64, axes []axis) int64 {
	if slices.ContainsFunc(axes, func(a axis) bool { return a.length == declared }) {
		return declared
	}
	return axes[max(slices.IndexFunc(axes, func(a axis) bool { return a.array == dim.path() }), 0)].length
}

// changes returns the nodes whose records say something else.
func (d Dataset) changes(table declarations, references map[string][]string) Dataset {
	changed := Dataset{}
	for path, dimensions := range table {
		r := find(d[path], groupKey)
		if !jsondoc.Equal(r.get("dimensions").Object().Value(), dimensions.Value()) {
			changed[path] = r.with("dimensions", dimensions.Value()).into(d[path])
		}
	}
	for path, list := range references {
		r := find(d[path], arrayKey)
		if r.fields != nil && r.isScalar() == (len(list) == 0) && slices.Equal(r.references(), list) {
			continue
		}
		if r.fields == nil {
			r = find(d[""], groupKey).beside(arrayKey).with("storage", jsondoc.Of("chunked"))
		}
		changed[path] = r.withAxes(list).into(d[path])
	}
	return changed
}

// withAxes sets the references of an array's record, and marks it as a scalar if there are none.
func (r record) withAxes(references []string) record {
	r = r.with("dimension_references", jsondoc.Of(append([]string{}, references...)))
	if len(references) == 0 {
		return r.with("scalar", jsondoc.Of(1))
	}
	r.fields = r.fields.Without("scalar")
	return r
}
