package convention

import (
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

func withAttributes(array bool, attributes string) *meta.Node {
	return (&meta.Node{Format: 3, Array: array}).WithAttributes(jsondoc.Value("{" + attributes + "}").Object())
}

func arrayOf(dimensions, attributes string) *layout.Layout {
	names := strings.Fields(dimensions)
	return &layout.Layout{Node: withAttributes(true, attributes), Type: dtype.Int32, DimensionNames: names, Shape: make([]int64, len(names))}
}

func TestWhatArraysAreToEachOther(t *testing.T) {
	d := NewDataset(map[string]*meta.Node{"": withAttributes(false, `"coordinates":"member"`)}, map[string]*layout.Layout{
		"time":      arrayOf("time", `"units":"days since 2000-1-1","calendar":"noleap","climatology":"edges"`),
		"edges":     arrayOf("time nv", ""),
		"member":    arrayOf("", ""),
		"area":      arrayOf("x", ""),
		"grid/lat":  arrayOf("x", ""),
		"grid/cell": arrayOf("x", ""),
		"run/crs":   arrayOf("", ""),
		"run/flag":  arrayOf("time x", ""),
		"run/x":     arrayOf("time x", ""),
		"run/t": arrayOf("time x", `"coordinates":"../grid/lat gone","grid_mapping":"crs: /grid/lat",
			"cell_measures":"area: /grid/cell","ancillary_variables":"flag"`),
	})
	for path, want := range map[string]role.Role{
		"time": role.Coordinate, "member": role.Coordinate, "grid/lat": role.Coordinate, "edges": role.Bounds,
		"run/crs": role.Frame, "grid/cell": role.Frame, "run/flag": role.Ancillary, "area": 0, "run/x": 0, "run/t": 0,
	} {
		if got := d.Role(path); got != want {
			t.Errorf("%s has the role %v, want %v", path, got, want)
		}
	}
	if got, ok := d.Coordinate("run/t", "time"); !ok || got != "time" {
		t.Errorf("the coordinate of time is %s", got)
	}
	if c, err := d.Coding("edges"); err != nil || c.Clock == nil || c.Clock.Calendar.String() != "noleap" {
		t.Errorf("the bounds have %+v, %v", c, err)
	}
}
