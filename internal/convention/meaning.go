package convention

import (
	"cmp"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/cf"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

var (
	interpreters = []interpreter{cf.Convention{}}
	linkers      = []linker{cf.Convention{}}
)

// An interpreter says what values mean.
type interpreter interface {
	Title(n *meta.Node) string
	Interpret(c *coding.Coding, l *layout.Layout, coordinate *meta.Node) error
	Recode(a *blueprint.Spec, from, to coding.Coding)
	MarkFillMissing(a *blueprint.Spec)
	ForgetRange(a *blueprint.Spec)
	ForgetLimits(a *blueprint.Spec)
}

// A linker says what arrays are to each other.
type linker interface {
	Links(n *meta.Node) []role.Link
	AddCoordinate(attrs jsondoc.Object, name string) jsondoc.Object
	DropCoordinates(attrs jsondoc.Object, gone func(name string) bool) jsondoc.Object
	Direction(dimension string, coordinate *meta.Node) role.Direction
}

// Title returns what a node is called by people, or "".
func Title(n *meta.Node) (title string) {
	for _, c := range interpreters {
		title = cmp.Or(title, c.Title(n))
	}
	return title
}

// Surroundings are the other nodes that an array's coding depends on. Any may be nil.
type Surroundings struct {
	Group      *meta.Node // that holds it
	Above      *meta.Node // that holds Group; it matters only if the fill value is zero
	Coordinate *meta.Node // whose bounds it holds
}

// Coding returns how an array's numbers stand for values. With an error it still gives all but the packing.
func Coding(l *layout.Layout, around Surroundings) (coding.Coding, error) {
	// Some writers give each level a group of its own. A fill value that is not zero was then chosen as a mark.
	isPixels := around.Group != nil && IsImage(around.Group) || around.Above != nil && IsImage(around.Above) && !element.IsMark(l.Fill.Bytes)
	if isPixels {
		l = &layout.Layout{Node: l.Node, Type: l.Type, NullFill: true}
	}
	result := coding.Plain(l.Type)
	for _, c := range interpreters {
		if err := c.Interpret(&result, l, around.Coordinate); err != nil {
			result.Scale, result.Offset = 1, 0
			return result, err
		}
	}
	if isPixels && !cf.HasMissingValue(l.Node) {
		// A conversion to v3 spells out what xarray took the background for.
		result.Marks = slices.DeleteFunc(result.Marks, func(mark dtype.Values) bool { return !element.IsMark(mark.Bytes) })
	}
	return result, nil
}

// Recode gives an array from [blueprint.Of], which has one coding, the type, fill value and attributes of another.
func Recode(a *blueprint.Spec, from, to coding.Coding) {
	for _, c := range interpreters {
		c.Recode(a, from, to)
	}
}

// MarkFillMissing makes the fill value of a new array, which has to have one, mean "missing".
func MarkFillMissing(a *blueprint.Spec) {
	for _, c := range interpreters {
		c.MarkFillMissing(a)
	}
}

// MarkMissingPixels returns the attributes of a v3 array in an image by which a value means "missing".
// Unlike [MarkFillMissing] it holds for zero too, and in a copy to v2.
func MarkMissingPixels(t dtype.Type, mark dtype.Values) jsondoc.Object { return cf.Missing(t, mark) }

// ForgetRange takes from an array that gets other values the attributes that say how far its old ones reach.
func ForgetRange(a *blueprint.Spec) {
	for _, c := range interpreters {
		c.ForgetRange(a)
	}
}

// ForgetLimits is [ForgetRange], and also takes the attributes that say which values are valid.
func ForgetLimits(a *blueprint.Spec) {
	for _, c := range interpreters {
		c.ForgetRange(a)
		c.ForgetLimits(a)
	}
}

// Links returns the arrays that a node's attributes name, whether or not they exist.
func Links(n *meta.Node) (links []role.Link) {
	for _, c := range linkers {
		links = append(links, c.Links(n)...)
	}
	return links
}

// AddCoordinate returns a node's attributes with the name of a coordinate that is not that of a dimension.
func AddCoordinate(attrs jsondoc.Object, name string) jsondoc.Object {
	for _, c := range linkers {
		attrs = c.AddCoordinate(attrs, name)
	}
	return attrs
}

// DropCoordinates returns a node's attributes without the names of coordinates that are gone.
func DropCoordinates(attrs jsondoc.Object, gone func(name string) bool) jsondoc.Object {
	for _, c := range linkers {
		attrs = c.DropCoordinates(attrs, gone)
	}
	return attrs
}

// Direction returns where a dimension leads. Its coordinate may be nil.
func Direction(dimension string, coordinate *meta.Node) (d role.Direction) {
	for _, c := range linkers {
		d = cmp.Or(d, c.Direction(dimension, coordinate))
	}
	return d
}
