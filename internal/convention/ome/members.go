package ome

import (
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// Wells returns the paths of the wells that a plate lists.
func (Convention) Wells(attrs jsondoc.Object) []string {
	return pathsIn(Metadata(attrs).Get("plate").Object().Get("wells"))
}

// WithFields describes a well that does not list its images, at the given paths.
func (Convention) WithFields(attrs jsondoc.Object, images []string) jsondoc.Object {
	if Metadata(attrs).Get("well") != nil || len(images) == 0 {
		return attrs
	}
	fields := make([]jsondoc.Value, len(images))
	for i, at := range images {
		fields[i] = withText(nil, "path", at).Value()
	}
	well := jsondoc.Object{{Name: "images", Value: jsondoc.ListOf(fields...)}}
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return own.With("well", well.Value()) })
}

// ListIn returns the attribute in which a group of that name lists label images or a series, if it does.
// isImage takes a path from the group, which may start with "..".
func (Convention) ListIn(name string, attrs jsondoc.Object, isImage func(path string) bool) string {
	own := Metadata(attrs)
	switch {
	case own.Get("labels").IsList() && (name == "labels" && isImage("..") || slices.ContainsFunc(paths(own.Get("labels").List()), isImage)):
		return "labels"
	case name == "OME" && slices.ContainsFunc(paths(own.Get("series").List()), func(at string) bool { return isImage("../" + at) }):
		return "series"
	}
	return ""
}

// WithoutMembers takes the label images, wells and fields that are gone out of a group's lists. list is from ListIn.
func (Convention) WithoutMembers(attrs jsondoc.Object, list string, gone func(path string) bool) jsondoc.Object {
	prune := func(holder jsondoc.Object, name string, pathOf func(jsondoc.Value) string) jsondoc.Object {
		all := holder.Get(name).List()
		if left := slices.DeleteFunc(slices.Clone(all), func(v jsondoc.Value) bool { return gone(pathOf(v)) }); len(left) < len(all) {
			return holder.With(name, jsondoc.ListOf(left...))
		}
		return holder
	}
	pathIn := func(v jsondoc.Value) string { return text(v.Object().Get("path")) }
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		switch {
		case list == "labels":
			return prune(own, list, text)
		case list == "series":
			return prune(own, list, func(v jsondoc.Value) string { return "../" + text(v) })
		case own.Get("plate").IsObject():
			return own.With("plate", prune(own.Get("plate").Object(), "wells", pathIn).Value())
		case own.Get("well").IsObject():
			return own.With("well", prune(own.Get("well").Object(), "images", pathIn).Value())
		}
		return own
	})
}
