package ome

import (
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
)

// The members of a group that have a name of their own.
const (
	LabelsGroup = "labels" // of an image: it lists the label images
	SeriesGroup = "OME"    // in bioformats2raw's layout: it may list the images
)

// Labels returns the paths of the label images that a group lists, from that group.
func (Convention) Labels(group *meta.Node) []string {
	return paths(Metadata(group.Attributes()).Get("labels").List())
}

// WithLabelImage returns the attributes of a [LabelsGroup], in a version of Zarr, that list one more.
func (Convention) WithLabelImage(attrs jsondoc.Object, name string, format int) jsondoc.Object {
	own, others := split(attrs, "labels")
	listed := own.Get("labels").List()
	if slices.Contains(paths(listed), name) {
		return attrs
	}
	return inVersion(others, own.With("labels", jsondoc.ListOf(append(listed, jsondoc.Of(name))...)), format)
}

// Members returns the paths of the nodes that a group's attributes name, and of those that it may have
// beside them. open is as for Collection.
func (c Convention) Members(group *meta.Node, open func(path string) (*meta.Node, error)) (named, possible []string, err error) {
	own, _ := split(group.Attributes(), "")
	named = c.Parts(own)
	for _, entry := range own.Get("multiscales").List() {
		named, possible = append(named, pathsIn(entry.Object().Get("datasets"))...), []string{LabelsGroup}
	}
	if own.Get(layoutKey) != nil && named == nil {
		named, err = series(open)
	}
	if own.Get(layoutKey) != nil {
		possible = append(possible, SeriesGroup)
	}
	return named, possible, err
}

// ListIn returns the attribute in which a group of that name lists label images or a series, if it does.
// isImage takes a path from the group, which may start with "..".
func (Convention) ListIn(name string, attrs jsondoc.Object, isImage func(path string) bool) string {
	own := Metadata(attrs)
	switch {
	case own.Get("labels").IsList() && (name == LabelsGroup && isImage("..") || slices.ContainsFunc(paths(own.Get("labels").List()), isImage)):
		return "labels"
	case name == SeriesGroup && slices.ContainsFunc(paths(own.Get("series").List()), func(at string) bool { return isImage("../" + at) }):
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
