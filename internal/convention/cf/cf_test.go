package cf

import (
	"fmt"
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

func TestMarks(t *testing.T) {
	for _, c := range []struct {
		format           int
		attributes, want string
	}{
		{2, `{}`, "[]"},
		{2, `{"_ARRAY_DIMENSIONS":["x"]}`, "[0]"},
		{3, `{}`, "[]"},
		{3, `{"_FillValue":"AAAAAICHw8A="}`, "[-9999]"},
		{2, `{"_ARRAY_DIMENSIONS":["x"],"_FillValue":7,"missing_value":[1,"none",null,2,7]}`, "[0 7 1 2]"},
	} {
		var got []string
		all, _ := marks(array(c.format, c.attributes), dtype.Float32)
		for _, mark := range all {
			got = append(got, string(element.AppendText(nil, dtype.Float32, mark, 0)))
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

func TestSelectGoesByNameOnlyInAGroup(t *testing.T) {
	for want, groups := range [][]*meta.Node{{meta.Group(3)}, nil} {
		selections := [][]index.Term{{{Named: true, Name: "x"}}, {{Named: true, Name: "x"}}}
		err := Convention{}.Select(groups, []*layout.Layout{array(3, `{}`, "x"), array(3, `{}`, "y")}, selections)
		if err != nil || len(selections[0]) != 1 || len(selections[1]) != want {
			t.Errorf("%d groups give %v, %v", len(groups), selections, err)
		}
	}
}

func TestAComplexMarkerIsOnePair(t *testing.T) {
	l := array(3, `{"_FillValue":[1,2]}`)
	l.Type = dtype.Complex64
	if got, _ := marks(l, l.Type); len(got) != 1 || !slices.Equal(buffer.As[float32](got[0].Bytes), []float32{1, 2}) {
		t.Errorf("got %v", got)
	}
}
