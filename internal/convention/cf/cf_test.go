package cf

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// The data files of package blueprint hold what Convert makes of whole arrays.

func node(format int, attributes string) *meta.Node {
	return (&meta.Node{Format: format, Array: true}).WithAttributes(jsondoc.Value(attributes).Object())
}

// array returns float32 values along one axis, whose fill value is 0.
func array(format int, attributes string, dimensions ...string) *layout.Layout {
	return &layout.Layout{
		Node: node(format, attributes), Shape: []int64{4}, DimensionNames: dimensions,
		Type: dtype.Float32, Fill: element.DefaultFill(dtype.Float32),
	}
}

func TestMissing(t *testing.T) {
	for _, c := range []struct {
		format           int
		attributes, want string
	}{
		{2, `{}`, "[0]"},
		{3, `{}`, "[]"},
		{3, `{"_FillValue":"AAAAAICHw8A="}`, "[-9999]"},
		{2, `{"_FillValue":7,"missing_value":[1,"none",null,2]}`, "[0 7 1 2]"},
	} {
		var got []string
		for _, marker := range (Convention{}).Missing(array(c.format, c.attributes)) {
			got = append(got, string(element.AppendText(nil, dtype.Float32, marker, 0)))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%v has %v", c, got)
		}
	}
}

func TestCompareSettlesBothSpellings(t *testing.T) {
	v2 := array(2, `{"_ARRAY_DIMENSIONS":["x"]}`, "x")
	equal := func(a, b dtype.Values) bool { return element.Same(dtype.Float32, a.Bytes, b.Bytes) }
	for want, l := range map[string]*layout.Layout{
		"[] [_FillValue]":         array(3, `{"_FillValue":"AAAAAAAAAAA="}`, "x"),
		"[x] [_ARRAY_DIMENSIONS]": array(3, `{"_FillValue":1,"_ARRAY_DIMENSIONS":["x"]}`),
		"[] []":                   array(3, `{"_ARRAY_DIMENSIONS":["x"]}`, "y"),
	} {
		if got := fmt.Sprint(Convention{}.Compare(l, v2, equal)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCaption(t *testing.T) {
	for attributes, want := range map[string][2]string{
		`{"standard_name":"a","long_name":"b","units":"K"}`: {"b", "K"},
		`{"long_name":1,"units":"K","add_offset":273}`:      {"", "packed values"},
	} {
		if title, units := (Convention{}).Caption(node(3, attributes)); [2]string{title, units} != want {
			t.Errorf("%s gives %q in %q", attributes, title, units)
		}
	}
}

func TestCoordinateIsAnotherArrayOfTheGroup(t *testing.T) {
	for path, want := range map[string]string{"g/rain": "g/time", "rain": "time", "g/time": "", "": ""} {
		if got := (Convention{}).Coordinate(path, "time"); got != want {
			t.Errorf("%q has the coordinate %q", path, got)
		}
	}
}

func TestSelectGoesByNameOnlyInAGroup(t *testing.T) {
	for want, groups := range [][]*meta.Node{{meta.Group(3)}, nil} {
		selections := [][]index.Term{{{Named: true, Name: "x"}}, {{Named: true, Name: "x"}}}
		err := Convention{}.Select(groups, []*layout.Layout{array(3, `{}`, "x"), array(3, `{}`, "y")}, selections)
		if err != nil || len(selections[0]) != 1 || len(selections[1]) != want {
			t.Errorf("%d groups give %v, %v", len(groups), selections, err)
		}
	}
}

func TestDates(t *testing.T) {
	for _, c := range []struct {
		units, calendar string
		count           float64
		want            string
	}{
		{"days since 2025-01-01", "", 45, "2025-02-15"},
		{"hours since 1900-1-1 00:00:0.0", "gregorian", 1051896, "2020-01-01"},
		{"seconds since 1970-01-01T00:00:00Z", "standard", -1.5, "1969-12-31 23:59:58.5"},
		{"minutes since 2000-01-01 12:00", "", 10, "2000-01-01 12:10"},
		{"days since 0001-01-01", "proleptic_gregorian", 730119, "2000-01-01"},
		{"days since 0001-01-01", "standard", 730121, ""},
		{"days since 1600-01-01", "standard", -10000, ""},
		{"days since 2000-01-01", "noleap", 100, ""},
		{"days since 2000-02-30", "", 1, ""},
		{"days since 2000-01-01 00:00:00 +02:00", "", 1, ""},
		{"months since 2000-01-01", "", 1, ""},
		{"days since 2000-01-01", "", math.NaN(), ""},
	} {
		labels := []string{""}
		Convention{}.Label(node(3, fmt.Sprintf(`{"units":%q,"calendar":%q}`, c.units, c.calendar)), []float64{c.count}, labels)
		if labels[0] != c.want {
			t.Errorf("%v is %q", c, labels[0])
		}
	}
}

func TestAComplexMarkerIsOnePair(t *testing.T) {
	l := array(3, `{"_FillValue":[1,2]}`)
	l.Type = dtype.Complex64
	if got := (Convention{}).Missing(l); len(got) != 1 || !slices.Equal(buffer.As[float32](got[0].Bytes), []float32{1, 2}) {
		t.Errorf("got %v", got)
	}
}
