package ome

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// A Severity says what a problem means for readers.
type Severity int

// The severities.
const (
	Quirk   Severity = iota // readers cope with it
	Grave                   // they refuse the image, or give wrong answers
	Missing                 // that too, since a node that is named is not there
)

// A checker looks at one group among the nodes of a hierarchy, which go by path.
type checker struct {
	groups map[string]*meta.Node
	arrays map[string]*layout.Layout
	report func(group string, s Severity, text string)

	at  string
	own jsondoc.Object // the group's metadata
}

// Check reports what is wrong with the images, labels, plates, wells and series of a hierarchy.
func (Convention) Check(groups map[string]*meta.Node, arrays map[string]*layout.Layout, report func(group string, s Severity, text string)) {
	for _, at := range slices.Sorted(maps.Keys(groups)) {
		checker{groups: groups, arrays: arrays, report: report}.in(at).check()
	}
}

// in returns the checker of another group.
func (c checker) in(group string) checker {
	c.at, c.own = group, Metadata(c.groups[group].Attributes())
	return c
}

func (c checker) addf(s Severity, format string, args ...any) {
	c.report(c.at, s, fmt.Sprintf(format, args...))
}

func (c checker) check() {
	attrs := c.groups[c.at].Attributes()
	own, _ := split(attrs, "")
	isImage := c.isImage()
	if list := c.own.Get("multiscales"); isNamespaced(attrs) && list != nil && len(list.List()) == 0 {
		c.addf(Grave, "the OME-Zarr attribute multiscales is no list of images")
	}
	if !isImage && own.Get("plate") == nil && own.Get("well") == nil && own.Get(layoutKey) == nil {
		return
	} else if err := (Convention{}).CheckVersion(attrs); err != nil {
		c.addf(Quirk, "%v, so it is not checked", err)
		return
	}
	c.checkVersion()
	if !jsondoc.Equal(own.Without(layoutKey).Value(), mend(own).Without(layoutKey).Value()) {
		c.addf(Quirk, "its OME-Zarr metadata has numbers for texts or texts for numbers, or lacks part of a window or a well, which the schemas refuse")
	}
	if isImage {
		c.checkImages()
	}
	c.checkPlate()
	c.checkWell()
	c.checkSeries()
}

func (c checker) isImage() bool {
	return Convention{}.Owns(c.groups[c.at].Attributes(), func(path string) bool { return c.groups[meta.Join(c.at, path)] != nil })
}

func (c checker) checkVersion() {
	const repair = "so it is OME-Zarr of neither version; transfer.Copy repairs that"
	group := c.groups[c.at]
	switch suits := (Convention{}).Suits(group.Attributes(), group.Format); {
	case !suits && group.Format == 3:
		c.addf(Grave, "it has the attributes of 0.4 in a group of Zarr v3, %s", repair)
	case !suits:
		c.addf(Grave, "it has the attributes of 0.5 in a group of Zarr v2, %s", repair)
	case group.Format == 3 && c.own.Get("labels") == nil && text(c.own.Get("version")) != versions[3]:
		c.addf(Quirk, "the version in its attribute ome is %s, and not %q", cmp.Or(string(c.own.Get("version").Compact()), "absent"), versions[3])
	}
}

// member returns the checker of a group that this one lists, and reports it if that is not there.
func (c checker) member(noun, path string) (_ checker, ok bool) {
	if c.groups[meta.Join(c.at, path)] == nil {
		c.addf(Missing, "it lists the %s %s, and there is no such group", noun, path)
		return c, false
	}
	return c.in(meta.Join(c.at, path)), true
}

// image is member for a group that has to be an image.
func (c checker) image(noun, path string) (_ checker, ok bool) {
	member, ok := c.member(noun, path)
	if ok && !member.isImage() {
		c.addf(Grave, "it lists the %s %s, which is no image", noun, path)
		return member, false
	}
	return member, ok
}

func (c checker) checkPlate() {
	plate := c.own.Get("plate").Object()
	rows, columns := namesIn(plate.Get("rows")), namesIn(plate.Get("columns"))
	for _, v := range plate.Get("wells").List() {
		at, ok := memberPath(v.Object().Get("path"))
		if !ok {
			c.addf(Grave, "it lists a well without a path of its own")
			continue
		}
		row, hasRow := v.Object().Get("rowIndex").Int()
		column, hasColumn := v.Object().Get("columnIndex").Int()
		inside := 0 <= row && row < int64(len(rows)) && 0 <= column && column < int64(len(columns))
		if hasRow && hasColumn && (!inside || rows[row]+"/"+columns[column] != at) {
			c.addf(Grave, "it puts the well %s in row number %d and column number %d, which have other names", at, row, column)
		}
		if well, ok := c.member("well", at); ok && well.own.Get("well") == nil {
			well.addf(Quirk, "the well does not list its images")
		}
	}
}

func (c checker) checkWell() {
	for _, at := range pathsIn(c.own.Get("well").Object().Get("images")) {
		c.image("field", at)
	}
}

// checkSeries looks for the images of bioformats2raw's layout, which are numbered from 0 unless they are listed.
func (c checker) checkSeries() {
	if c.own.Get(layoutKey) == nil || c.own.Get("plate") != nil {
		return
	}
	series := []string{"0"}
	if list := meta.Join(c.at, SeriesGroup); c.groups[list] != nil && c.in(list).own.Get("series") != nil {
		series = paths(c.in(list).own.Get("series").List())
	}
	for _, at := range series {
		c.image("series", at)
	}
}
