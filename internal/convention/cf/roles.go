package cf

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
)

const coordinates = "coordinates"

// links has the attributes that name other arrays. In those that have terms, a word with a colon
// is such a term, as in "area: cell_area", and in the others it is a name too, as in "crs: x y".
var links = []struct {
	attribute string
	role      role.Role
	hasTerms  bool
}{
	{coordinates, role.Coordinate, false}, {"bounds", role.Bounds, false}, {"climatology", role.Bounds, false},
	{"grid_mapping", role.Frame, false}, {"cell_measures", role.Frame, true}, {"formula_terms", role.Frame, true},
	{"geometry", role.Frame, false}, {"node_coordinates", role.Frame, false}, {"node_count", role.Frame, false},
	{"part_node_count", role.Frame, false}, {"interior_ring", role.Frame, false}, {"ancillary_variables", role.Ancillary, false},
}

// words returns those of a text, or of a list of texts.
func words(v jsondoc.Value) (all []string) {
	for _, item := range append(v.List(), v) {
		text, _ := item.Text()
		all = append(all, strings.Fields(text)...)
	}
	return all
}

// Links returns the arrays that a node names. xarray lists in a group the coordinates that no array does.
func (Convention) Links(n *meta.Node) (all []role.Link) {
	for _, l := range links {
		for _, word := range words(n.Attributes().Get(l.attribute)) {
			if name, colon := strings.CutSuffix(word, ":"); !colon || !l.hasTerms {
				all = append(all, role.Link{Name: name, Role: l.role})
			}
		}
	}
	return all
}

// AddCoordinate names a coordinate that is not that of a dimension.
func (Convention) AddCoordinate(attrs jsondoc.Object, name string) jsondoc.Object {
	listed := words(attrs.Get(coordinates))
	if slices.Contains(listed, name) || len(strings.Fields(name)) != 1 {
		return attrs
	}
	return attrs.With(coordinates, jsondoc.Of(strings.Join(append(listed, name), " ")))
}

// DropCoordinates takes the names out of a node's coordinates for which gone is true.
func (Convention) DropCoordinates(attrs jsondoc.Object, gone func(name string) bool) jsondoc.Object {
	listed := words(attrs.Get(coordinates))
	switch left := slices.DeleteFunc(slices.Clone(listed), gone); len(left) {
	case len(listed):
		return attrs
	case 0:
		return attrs.Without(coordinates)
	default:
		return attrs.With(coordinates, jsondoc.Of(strings.Join(left, " ")))
	}
}

// ForgetRange takes out what says how far an array's values reach.
func (Convention) ForgetRange(a *blueprint.Spec) { a.Attributes = a.Attributes.Without("actual_range") }

var (
	eastward  = regexp.MustCompile(`(?i)^deg(rees?)?[_ ]?e(ast)?$`)
	northward = regexp.MustCompile(`(?i)^deg(rees?)?[_ ]?n(orth)?$`)
	degrees   = regexp.MustCompile(`(?i)^(deg(rees?)?|°)?$`)
	pressure  = regexp.MustCompile(`(?i)^([hk]?pa|(hecto|kilo)?pascals?|(m|d|milli|deci)?bars?|mb|atm)$`)
)

// Direction goes by the attributes of a coordinate, which may be nil, and then by the usual names of dimensions.
func (Convention) Direction(dimension string, n *meta.Node) role.Direction {
	text := func(name string) string {
		if n == nil {
			return ""
		}
		text, _ := n.Attributes().Get(name).Text()
		return strings.ToLower(strings.TrimSpace(text))
	}
	units, axis, standard, dimension := text("units"), text("axis"), text("standard_name"), strings.ToLower(dimension)
	called := func(names ...string) bool {
		return slices.Contains(names, standard) || slices.Contains(names, dimension)
	}
	switch {
	case eastward.MatchString(units), degrees.MatchString(units) && called("longitude", "lon", "grid_longitude"):
		return role.Longitude
	case northward.MatchString(units), degrees.MatchString(units) && called("latitude", "lat", "grid_latitude"):
		return role.Latitude
	case text("positive") == "up":
		return role.Up
	case text("positive") == "down", pressure.MatchString(units), called("depth"):
		return role.Down
	case calendar.CountsFromDate(units), axis == "t", called("time"):
		return role.Time
	case axis == "x", standard == "projection_x_coordinate":
		return role.X
	case axis == "y", standard == "projection_y_coordinate":
		return role.Y
	case axis == "z", called("height", "altitude"):
		return role.Up
	}
	return role.Unknown
}
