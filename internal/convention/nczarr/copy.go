package nczarr

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// AdjustChange leaves a scalar uncompressed. netCDF refuses a store in which one has blosc,
// and one element gains nothing from any compressor.
func (Convention) AdjustChange(change *blueprint.Change, source *meta.Node, picks index.Picks) {
	if change.Format == 2 && IsArray(source) && (find(source, arrayKey).isScalar() || len(picks.Shape()) == 0) {
		change.Codecs, change.AutoCompressor = nil, false
		change.Compressors = []chain.Entry{}
	}
}

// Copy rewrites the documents of a copy of what netCDF wrote, so that it opens the copy.
func (Convention) Copy(copies, sources map[string]*meta.Node, picks map[string]index.Picks, inDataset func() (bool, error)) error {
	for path, source := range sources {
		if !IsArray(source) && !isGroup(source) {
			continue
		}
		copies[path] = carry(source, copies[path], picks[path])
		if path != "" { // netCDF opens only groups, so a single array keeps its shape
			copies[path] = asScalar(copies[path])
		}
	}
	if isGroup(copies[""]) && !IsRoot(copies[""]) {
		// A group that takes the place of one in a dataset goes on referring to that.
		if inside, err := inDataset(); err != nil {
			return err
		} else if !inside {
			maps.Copy(copies, detach(copies))
		}
	}
	for _, root := range slices.Sorted(maps.Keys(copies)) {
		if !IsRoot(copies[root]) {
			continue
		}
		dataset := Dataset{}
		for path, n := range copies {
			if root == "" || strings.HasPrefix(path+"/", root+"/") {
				dataset[strings.TrimPrefix(path[len(root):], "/")] = n
			}
		}
		for path, n := range Reconcile(dataset) {
			copies[meta.Join(root, path)] = n
		}
	}
	return nil
}

// carry returns the documents of a copy with the records of its source.
func carry(source, copied *meta.Node, picks index.Picks) *meta.Node {
	withinV2 := source.Format == 2 && copied.Format == 2
	for _, key := range []string{superblockKey, groupKey, arrayKey} {
		r := find(source, key)
		if r.fields == nil || r.inDoc && !withinV2 {
			continue
		}
		if all := r.references(); source.Array && len(picks) <= len(all) && len(picks.Shape()) < len(all) {
			r = r.withAxes(blueprint.Kept(all, picks))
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

// asScalar returns a v2 array of netCDF's that has no axes as netCDF stores a scalar, since it
// passes over an empty shape. The chunk keeps its key and bytes. Other nodes stay as they are.
func asScalar(n *meta.Node) *meta.Node {
	if n.Format != 2 || !IsArray(n) || len(n.Doc.Get("shape").List()) > 0 {
		return n
	}
	one := jsondoc.Of([]int{1})
	return n.With("shape", one).With("chunks", one).WithAttributes(n.Attributes().With(layout.V2Dimensions, jsondoc.Of([]string{"_scalar_"})))
}

// detach returns the nodes that change when a group inside a dataset becomes a root, with
// those changes. The dimensions that lay outside it are declared in it.
func detach(d Dataset) Dataset {
	table, arrays := d.listed()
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
				dim, ok = outside[old]
			}
			if !ok {
				dim = dimension{name: old.name}
				for table.has(dim) {
					dim.name += "_"
				}
				outside[old] = dim
				table.declare(dim, 0) // Reconcile finds the length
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
				above = strings.TrimPrefix(above, "/")
				if ok && table.has(dimension{group, dim.name}) {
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
