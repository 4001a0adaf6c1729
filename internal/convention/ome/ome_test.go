package ome

import (
	"testing"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

func TestSelectRefusesToCutLevelsThatDifferInScale(t *testing.T) {
	names := []string{"c", "x"}
	levels := []*layout.Layout{{Shape: []int64{3, 8}, DimensionNames: names}, {Shape: []int64{3, 4}, DimensionNames: names}}
	for _, c := range []struct {
		attributes, dimension string
		refused               bool
	}{
		{`{"multiscales":[]}`, "x", true},
		{`{"ome":{"multiscales":[]}}`, "x", true},
		{`{"multiscales":[]}`, "c", false},
		{`{"ome":{}}`, "x", false},
	} {
		group := meta.Group(3).WithAttributes(jsondoc.Value(c.attributes).Object())
		terms := []index.Term{{Named: true, Name: c.dimension}}
		if err := (Convention{}).Select([]*meta.Node{group}, levels, [][]index.Term{terms, terms}); (err != nil) != c.refused {
			t.Errorf("%v: %v", c, err)
		}
	}
}
