package convention

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/ome"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

// A Problem is something in a dataset that goes against a convention.
type Problem struct {
	Path string // of the node that it was found in
	Text string
	// Grave says that readers refuse the dataset for it, or give wrong answers.
	Grave bool
	// Absent is the name that leads to no array, if that is the problem.
	Absent string
	// Missing says that it is about a node which the dataset lacks, and so none if that has not been looked for.
	Missing bool
}

// Check returns the problems that the documents show.
func (d *Dataset) Check() (problems []Problem) {
	members := map[string][]string{}
	for _, at := range slices.Sorted(maps.Keys(d.arrays)) {
		problems = slices.Concat(problems, d.checkCoding(at), d.checkLinks(at))
		if group, _ := meta.Split(at); at != "" {
			members[group] = append(members[group], at)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(d.groups)) {
		if !IsImage(d.groups[at]) {
			problems = slices.Concat(problems, d.checkLengths(at, members[at]), d.checkLinks(at))
		}
	}
	imager.Check(d.groups, d.arrays, func(group string, s ome.Severity, text string) {
		problems = append(problems, Problem{Path: group, Text: text, Grave: s != ome.Quirk, Missing: s == ome.Missing})
	})
	return problems
}

func (d *Dataset) checkCoding(at string) []Problem {
	switch c, err := d.Coding(at); {
	case err != nil:
		return []Problem{{Path: at, Text: err.Error(), Grave: d.arrays[at].DimensionNames != nil}}
	case c.NoClock != nil:
		return []Problem{{Path: at, Text: c.NoClock.Error()}}
	case c.Clock == nil && c.HasNumbers() && strings.Contains(c.Units, " since "):
		return []Problem{{Path: at, Text: fmt.Sprintf("the units %q give no dates", c.Units)}}
	}
	return nil
}

// checkLengths finds the dimensions that have two lengths among the arrays of a group. Zarr allows
// that, so it is grave only in a group that has coordinates or marks of missing values.
func (d *Dataset) checkLengths(group string, arrays []string) (problems []Problem) {
	users, isDataset := map[string]map[int64][]string{}, false
	for _, at := range arrays {
		l := d.arrays[at]
		_, name := meta.Split(at)
		c, _ := d.Coding(at)
		isDataset = isDataset || d.roles[at] != 0 || len(d.Links(at)) > 0 || len(c.Marks) > 0
		for axis, dimension := range l.DimensionNames {
			if users[dimension] == nil {
				users[dimension] = map[int64][]string{}
			}
			users[dimension][l.Shape[axis]] = append(users[dimension][l.Shape[axis]], name)
		}
	}
	for _, dimension := range slices.Sorted(maps.Keys(users)) {
		lengths := slices.Sorted(maps.Keys(users[dimension]))
		if dimension == "" || len(lengths) == 1 {
			continue
		}
		var parts []string
		for _, length := range lengths[:min(len(lengths), mostNamed)] {
			parts = append(parts, fmt.Sprintf("%d in %s", length, some(users[dimension][length])))
		}
		text := fmt.Sprintf("the dimension %s has the length %s, so xarray cannot open the group", dimension, strings.Join(parts, " but "))
		if coordinate, ok := d.Coordinate(meta.Join(group, dimension), dimension); ok && d.arrays[coordinate].Shape[0] == lengths[0] {
			text += "; the coordinate is behind, as after an append that did not finish"
		}
		problems = append(problems, Problem{Path: group, Text: text, Grave: isDataset})
	}
	return problems
}

// mostNamed bounds the lists in a message.
const mostNamed = 4

func some(names []string) string {
	if more := len(names) - mostNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), more)
	}
	return strings.Join(names, ", ")
}

// node returns the documents at a path, and the group from which their links lead.
func (d *Dataset) node(at string) (n *meta.Node, group string) {
	if l := d.arrays[at]; l != nil {
		group, _ = meta.Split(at)
		return l.Node, group
	}
	return d.groups[at], at
}

// checkLinks finds the coordinates and bounds that a node names, and that are absent or do not fit it.
func (d *Dataset) checkLinks(at string) (problems []Problem) {
	n, group := d.node(at)
	for _, link := range Links(n) {
		what := map[role.Role]string{role.Coordinate: "coordinate", role.Bounds: "bounds"}[link.Role]
		found, ok := d.find(group, link.Name)
		l, other := d.arrays[at], d.arrays[found]
		switch {
		case what == "":
		case !ok:
			problems = append(problems, Problem{Path: at, Absent: link.Name, Text: fmt.Sprintf("it names the %s %s, and there is no such array", what, link.Name)})
		case l == nil:
		case link.Role == role.Bounds && !holdsBounds(other, l):
			problems = append(problems, Problem{Path: at, Text: fmt.Sprintf("its bounds %s have the shape %s, and not %s with one more axis",
				link.Name, nd.Format(other.Shape), nd.Format(l.Shape))})
		case link.Role == role.Coordinate && !d.isRagged(group) && !liesAlong(other, l):
			problems = append(problems, Problem{Path: at, Text: fmt.Sprintf("its coordinate %s has the dimensions %q, which are not all among its own, %q",
				link.Name, other.DimensionNames, l.DimensionNames)})
		}
	}
	return problems
}

func holdsBounds(bounds, coordinate *layout.Layout) bool {
	rank := len(coordinate.Shape)
	return len(bounds.Shape) == rank+1 && slices.Equal(bounds.Shape[:rank], coordinate.Shape)
}

// liesAlong reports whether a coordinate has no dimension that an array lacks, as far as they have names.
func liesAlong(coordinate, l *layout.Layout) bool {
	names := coordinate.DimensionNames
	if names == nil || l.DimensionNames == nil {
		return true
	}
	if element.IsCharacter(coordinate.Type) && len(names) > 0 {
		names = names[:len(names)-1] // it may hold the characters of texts
	}
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(l.DimensionNames, name) })
}

// isRagged reports whether a group may hold the samples of many stations or tracks along one
// dimension, whose coordinates then lie along another.
func (d *Dataset) isRagged(group string) bool {
	return d.groups[group] != nil && d.groups[group].Attributes().Get("featureType") != nil
}

// An Order checks that the numbers of a coordinate rise or fall strictly, as they come.
type Order struct {
	Coding coding.Coding

	seen    int64
	last    dtype.Values // one element
	rising  bool
	problem *Problem
}

// Add takes the next values.
func (o *Order) Add(values dtype.Values) {
	c := o.Coding
	for i := 0; o.problem == nil && i < element.Len(c.Stored, values); i++ {
		if c.IsMissing(values, i) {
			o.problem = &Problem{Text: fmt.Sprintf("the coordinate has a missing value at position %d", o.seen)}
		} else if o.seen > 0 {
			before, now := c.Number(o.last, 0), c.Number(values, i)
			if o.seen == 1 {
				o.rising = before.Less(now)
			}
			if now.Equal(before) || before.Less(now) != o.rising {
				// Other numbers may only be names, as those of stations are.
				o.problem = &Problem{Grave: c.Clock != nil, Text: fmt.Sprintf("the coordinate is not strictly monotonic: %s follows %s at position %d",
					c.AppendText(nil, values, i), c.AppendText(nil, o.last, 0), o.seen)}
			}
		}
		o.last.Bytes = append(o.last.Bytes[:0], element.At(c.Stored, values, i)...)
		o.seen++
	}
}

// Problem returns the first that the values have shown, without a path, or nil.
func (o *Order) Problem() *Problem { return o.problem }

// Unlink returns a node's attributes without an array among its coordinates. It reports whether
// they still name the array, for some other purpose.
func (d *Dataset) Unlink(at string, attrs jsondoc.Object, gone string) (_ jsondoc.Object, named bool) {
	n, group := d.node(at)
	isGone := func(name string) bool {
		found, ok := d.find(group, name)
		return ok && found == gone
	}
	attrs = DropCoordinates(attrs, isGone)
	return attrs, slices.ContainsFunc(Links(n.WithAttributes(attrs)), func(link role.Link) bool { return isGone(link.Name) })
}
