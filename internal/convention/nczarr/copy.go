package nczarr

import (
	"cmp"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// Carry returns the documents of a copy with the records of its source. axes lists the
// source's axes that the copy of an array keeps.
func Carry(source, copied *meta.Node, axes []int) *meta.Node {
	withinV2 := source.Format == 2 && copied.Format == 2
	for _, key := range []string{superblockKey, groupKey, arrayKey} {
		r := find(source, key)
		if r.fields == nil || r.inDoc && !withinV2 {
			continue
		}
		if all := r.references(); len(axes) < len(all) && source.Array {
			var kept []string
			for _, axis := range axes {
				kept = append(kept, all[axis])
			}
			r = r.withAxes(kept)
		}
		copied = r.into(copied)
	}
	// netCDF tells characters from strings by ">S1", and takes the fill value of either as text.
	t, _, _ := element.ParseV2(source.Doc.Get("dtype"))
	if fill := source.Doc.Get("fill_value"); withinV2 && IsArray(source) && t.Kind() == dtype.KindFixedBytes && fill != nil {
		copied = copied.With("dtype", source.Doc.Get("dtype")).With("fill_value", fill)
	}
	return copied
}

// AsScalar returns a v2 array of netCDF's that has no axes as netCDF stores a scalar, since it
// passes over an empty shape. The chunk keeps its key and bytes. Other nodes stay as they are.
func AsScalar(n *meta.Node) *meta.Node {
	if n.Format != 2 || !IsArray(n) || len(n.Doc.Get("shape").List()) > 0 {
		return n
	}
	one := jsondoc.Of([]int{1})
	return n.With("shape", one).With("chunks", one).WithAttributes(n.Attributes().With(layout.V2Dimensions, jsondoc.Of([]string{"_scalar_"})))
}

// Detach returns the nodes that change when a group inside a dataset becomes a root, with
// those changes. The dimensions that lay outside it are declared in it.
func Detach(d Dataset) Dataset {
	groups, arrays := d.listed()
	table := declarations{}
	for _, path := range groups {
		table[path] = find(d[path], groupKey).get("dimensions").Object()
	}
	former := d.formerPath(table, arrays)
	inside := func(dim dimension) (dimension, bool) {
		below, ok := strings.CutPrefix(dim.group+"/", former+"/")
		dim.group = strings.TrimSuffix(below, "/")
		return dim, ok && table.has(dim)
	}
	outside, references := map[dimension]dimension{}, map[string][]string{}
	for _, path := range arrays {
		for _, reference := range find(d[path], arrayKey).references() {
			old := parseReference(reference)
			dim, ok := inside(old)
			if !ok {
				if dim, ok = outside[old]; !ok {
					for dim = (dimension{name: old.name}); table.has(dim); {
						dim.name += "_"
					}
					outside[old] = dim
					table.declare(dim, 0) // Reconcile finds the length
				}
			}
			references[path] = append(references[path], dim.reference())
		}
	}
	changed := d.changes(table, references)
	changed[""] = find(d[""], groupKey).beside(superblockKey).with("version", jsondoc.Of("2.0.0")).into(cmp.Or(changed[""], d[""]))
	return changed
}

// formerPath works out where the root of d lay in its dataset, which only the references to
// its own dimensions show. It returns "" if there are none.
func (d Dataset) formerPath(table declarations, arrays []string) (former string) {
	for _, path := range arrays {
		for _, reference := range find(d[path], arrayKey).references() {
			dim := parseReference(reference)
			for group := path; group != ""; {
				group, _ = meta.Split(group)
				above, ok := strings.CutSuffix("/"+dim.group, strings.TrimSuffix("/"+group, "/"))
				if above = strings.TrimPrefix(above, "/"); ok && table.has(dimension{group, dim.name}) {
					// A dimension outside may have the name of one inside, but has a shorter path.
					if len(above) > len(former) {
						former = above
					}
					break
				}
			}
		}
	}
	return former
}

// IsScalar reports whether n is an array that netCDF has stored as a scalar.
func IsScalar(n *meta.Node) bool { return find(n, arrayKey).get("scalar") != nil }
