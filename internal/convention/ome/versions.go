package ome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

// OME-Zarr 0.4 is Zarr v2, and has its metadata among a group's attributes, each part with a version.
// 0.5 is Zarr v3, and has it all, with one version, in the attribute "ome".

const (
	namespace = "ome"
	layoutKey = "bioformats2raw.layout"
)

// versions has the version of OME-Zarr that goes with each of Zarr's.
var versions = map[int]string{2: "0.4", 3: "0.5"}

// keys are those that the specification gives to groups.
var keys = []string{"multiscales", "omero", "labels", "image-label", "plate", "well", layoutKey, "series"}

// Metadata returns the attributes among which a group has its OME-Zarr metadata, in any version.
func Metadata(attrs jsondoc.Object) jsondoc.Object {
	if isNamespaced(attrs) {
		return attrs.Get(namespace).Object()
	}
	return attrs
}

func isNamespaced(attrs jsondoc.Object) bool {
	own := attrs.Get(namespace).Object()
	return slices.ContainsFunc(keys, func(key string) bool { return own.Get(key) != nil })
}

// split divides attributes into OME-Zarr's and the others. Its words are common ones, so before 0.5
// each counts only in its own form or company. A list of members counts only if the caller names it.
func split(attrs jsondoc.Object, list string) (own, others jsondoc.Object) {
	if isNamespaced(attrs) {
		return attrs.Get(namespace).Object(), attrs.Without(namespace)
	}
	isImage := slices.ContainsFunc(attrs.Get("multiscales").List(), func(v jsondoc.Value) bool { return v.Object().Get("datasets") != nil })
	isPlate := attrs.Get("plate").Object().Get("wells").IsList()
	counts := map[string]bool{
		"multiscales": isImage, "omero": isImage, "image-label": isImage, "plate": isPlate, "_creator": isImage || isPlate,
		"well": attrs.Get("well").Object().Get("images").IsList(), layoutKey: true, list: list != "",
	}
	for _, m := range attrs {
		if counts[m.Name] {
			own = own.With(m.Name, m.Value)
		} else {
			others = others.With(m.Name, m.Value)
		}
	}
	return own, others
}

// CheckVersion fails for metadata of a version after 0.5, whose images are described in another way.
func (Convention) CheckVersion(attrs jsondoc.Object) error {
	version := text(attrs.Get(namespace).Object().Get("version"))
	known := func(v string) bool {
		return version == v || strings.HasPrefix(version, v+"-") || strings.HasPrefix(version, v+".")
	}
	if isNamespaced(attrs) && version != "" && !known("0.4") && !known("0.5") {
		return fmt.Errorf("it is OME-Zarr %q, and the latest version that is read is 0.5", version)
	}
	return nil
}

// Suits reports whether a group has its metadata where a version of Zarr has it.
func (Convention) Suits(attrs jsondoc.Object, format int) bool {
	return isNamespaced(attrs) == (format == 3)
}

// Convert returns attributes in the version that goes with a version of Zarr, and mends what writers are
// known to get wrong. list is as for split. replaced names the other attributes that stood in the way.
func (Convention) Convert(attrs jsondoc.Object, list string, format int) (converted jsondoc.Object, replaced []string) {
	own, others := split(attrs, list)
	if own == nil {
		return attrs, nil
	}
	converted = inVersion(others, mend(own), format)
	for _, m := range others {
		if !jsondoc.Equal(m.Value, converted.Get(m.Name)) {
			replaced = append(replaced, m.Name)
		}
	}
	return converted, replaced
}

// mend gives paths and windows the types that the schemas demand.
func mend(own jsondoc.Object) jsondoc.Object {
	asText := func(name string) func(int, jsondoc.Object) jsondoc.Object {
		return func(_ int, o jsondoc.Object) jsondoc.Object { return withText(o, name, text(o.Get(name))) }
	}
	own = editEach(own, "multiscales", func(_ int, entry jsondoc.Object) jsondoc.Object { return editEach(entry, "datasets", asText("path")) })
	own = edit(own, "well", func(well jsondoc.Object) jsondoc.Object { return editEach(well, "images", asText("path")) })
	own = edit(own, "plate", func(plate jsondoc.Object) jsondoc.Object {
		plate = editEach(editEach(plate, "rows", asText("name")), "columns", asText("name"))
		return editEach(plate, "wells", func(_ int, well jsondoc.Object) jsondoc.Object { return withIndexes(well, plate) })
	})
	own = edit(own, "omero", func(omero jsondoc.Object) jsondoc.Object {
		return editEach(omero, "channels", func(_ int, channel jsondoc.Object) jsondoc.Object { return edit(channel, "window", withNumbers) })
	})
	if own.Get(layoutKey) != nil {
		own = own.With(layoutKey, jsondoc.Of(3)) // earlier layouts differ only in the keys of chunks
	}
	return own
}

// withIndexes gives a well the numbers of its row and column, which came with 0.4.
func withIndexes(well, plate jsondoc.Object) jsondoc.Object {
	row, column, _ := strings.Cut(text(well.Get("path")), "/")
	for _, part := range []struct{ key, list, name string }{{"rowIndex", "rows", row}, {"columnIndex", "columns", column}} {
		at := slices.IndexFunc(plate.Get(part.list).List(), func(v jsondoc.Value) bool { return text(v.Object().Get("name")) == part.name })
		if well.Get(part.key) == nil && at >= 0 {
			well = well.With(part.key, jsondoc.Of(at))
		}
	}
	return well
}

// withNumbers completes a window, and turns its texts into numbers.
func withNumbers(window jsondoc.Object) jsondoc.Object {
	for _, pair := range [][2]string{{"start", "min"}, {"end", "max"}, {"min", "start"}, {"max", "end"}} {
		v := window.Get(pair[0])
		if _, isText := v.Text(); v.IsNull() {
			v = window.Get(pair[1])
		} else if !isText {
			continue
		}
		if x, ok := number(v); ok {
			window = window.With(pair[0], jsondoc.Of(x))
		}
	}
	return window
}

// inVersion returns other attributes together with OME-Zarr's own, which get the version wherever that states it.
func inVersion(others, own jsondoc.Object, format int) jsondoc.Object {
	version := jsondoc.Of(versions[format] + dialectOf(own))
	stamp := func(o jsondoc.Object) jsondoc.Object {
		if format == 3 {
			return o.Without("version")
		}
		return o.With("version", version)
	}
	own = editEach(own.Without("version"), "multiscales", func(_ int, entry jsondoc.Object) jsondoc.Object { return stamp(entry) })
	for _, key := range []string{"image-label", "plate", "well"} {
		own = edit(own, key, stamp)
	}
	own = edit(own, "omero", func(omero jsondoc.Object) jsondoc.Object { return omero.Without("version") })
	if format == 3 {
		return others.With(namespace, slices.Concat(jsondoc.Object{{Name: "version", Value: version}}, own).Value())
	}
	for _, m := range own {
		others = others.With(m.Name, m.Value)
	}
	return others
}

// dialectOf returns what SpatialData adds to the version, without which it does not read its own images, or "".
func dialectOf(own jsondoc.Object) string {
	const dialect = "-dev-spatialdata"
	states := func(v jsondoc.Value) bool { return strings.HasSuffix(text(v.Object().Get("version")), dialect) }
	if states(own.Value()) || slices.ContainsFunc(own.Get("multiscales").List(), states) {
		return dialect
	}
	return ""
}

// Comparable returns the attributes of a group's v2 and v3 documents in one form, without what a
// migration has worked out from other nodes: the axes and scales of an old image, and a missing part.
func (c Convention) Comparable(v2, v3 jsondoc.Object) (_, _ jsondoc.Object) {
	if !isNamespaced(v3) || isNamespaced(v2) {
		return v2, v3
	}
	isOld := slices.ContainsFunc(v2.Get("multiscales").List(), isIncomplete)
	v2, _ = c.Convert(v2, "", 2)
	v3, _ = c.Convert(v3, "", 2)
	for key, madeUp := range map[string]bool{"multiscales": isOld, "well": v2.Get("well") == nil, "image-label": v2.Get("image-label") == nil} {
		if madeUp {
			v2, v3 = v2.Without(key), v3.Without(key)
		}
	}
	return v2, v3
}

// isIncomplete reports whether an entry of multiscales lacks the axes and scales that came with 0.4.
func isIncomplete(entry jsondoc.Value) bool {
	axes := entry.Object().Get("axes").List()
	return len(axes) == 0 || slices.ContainsFunc(axes, func(v jsondoc.Value) bool {
		return v.Object().Get("type") == nil && multiscale.AxisNamed(cmp.Or(text(v), text(v.Object().Get("name")))).Type != ""
	}) || slices.ContainsFunc(entry.Object().Get("datasets").List(), func(v jsondoc.Value) bool {
		return len(v.Object().Get(transformsKey).List()) == 0
	})
}

// isEarly reports whether a version is from before levels had scales.
func isEarly(version string) bool { return version == "0.1" || version == "0.2" || version == "0.3" }
