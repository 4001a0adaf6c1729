package interop

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/peers"
)

// ask runs a command of testdata/datasets.py.
func ask[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	ok(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), "testdata/datasets.py", args...), &result))
	return result
}

func eachFormat(t *testing.T, test func(t *testing.T, format int)) {
	for _, format := range []int{2, 3} {
		t.Run(fmt.Sprint("v", format), func(t *testing.T) { test(t, format) })
	}
}

func TestXarrayOpensOurDataset(t *testing.T) {
	t.Parallel()
	ctx, dir, nan := t.Context(), t.TempDir(), float32(math.NaN())
	var paths []string
	for _, format := range []int{2, 3} {
		path := filepath.Join(dir, fmt.Sprint("v", format))
		paths = append(paths, path, path+"#site/north")
		s := folder(t, path)
		root := need(zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Format: format, Attributes: map[string]any{"title": "Wetter ☂"}})).in(t)
		spec := func(typ dtype.Type, fill any, attributes map[string]any, dimensions ...string) zarr.ArraySpec {
			spec := zarr.ArraySpec{DataType: typ, Fill: fill, Attributes: attributes, DimensionNames: dimensions}
			for _, name := range dimensions {
				spec.Shape = append(spec.Shape, map[string]int64{"time": 3, "station": 2}[name])
				spec.ChunkShape = append(spec.ChunkShape, 2)
			}
			spec.FillIsMissing = fill != nil
			return spec
		}
		packed := map[string]any{"scale_factor": 0.5}
		day := time.Date(2024, 2, 29, 6, 0, 0, 0, time.UTC)
		create(t, s, "time", spec(dtype.Int64, nil, map[string]any{"units": "hours since 2024-02-29"}, "time"), []int64{0, 12, 24})
		create(t, s, "station", spec(dtype.String, nil, nil, "station"), []string{"Zürich", "東京"})
		create(t, s, "code", spec(need(dtype.FixedString(3)).in(t), nil, nil, "station"), []string{"ZH", "TYO"})
		create(t, s, "visited", spec(need(dtype.Datetime("s", 1)).in(t), nil, nil, "station"), []time.Time{day, {}})
		create(t, s, "temperature", spec(dtype.Float32, nan, nil, "time", "station"), []float32{0, 1.5, nan, 3}, zarr.Span(0, 2))
		create(t, s, "rain", spec(dtype.Int16, -1, packed, "time", "station"), []int16{0, 1, -1, 4}, zarr.Span(0, 2))
		create(t, s, "wind", spec(dtype.Float32, -999, nil, "time"), []float32{0, -999}, zarr.Span(0, 2))
		create(t, s, "height", spec(dtype.Float64, nil, nil), []float64{2})
		ok(t, root.Consolidate(ctx))
		create(t, s, "site/north/count", spec(dtype.Uint8, nil, nil, "station"), []uint8{0, 7})
	}
	want := []map[string]string{{
		"@title":      "Wetter ☂",
		"time":        "time: 2024-02-29T00|2024-02-29T12|2024-03-01T00",
		"station":     "station: Zürich|東京",
		"code":        "station: ZH|TYO",
		"visited":     "station: 2024-02-29T06|NaT",
		"temperature": "time,station: 0.0|1.5|nan|3.0|nan|nan",
		"rain":        "time,station: 0.0|0.5|nan|2.0|nan|nan",
		"wind":        "time: 0.0|nan|nan",
		"height":      ": 2.0",
	}, {"count": "station: 0|7"}}
	for i, got := range ask[[]map[string]string](t, append([]string{"read"}, paths...)...) {
		equal(t, paths[i], got, want[i%2])
	}
}

func TestWeOpenAndExtendXarraysDataset(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ask[any](t, "write", dir)
	eachFormat(t, func(t *testing.T, format int) {
		ctx := t.Context()
		s, log := logged(folder(t, dir, fmt.Sprint("v", format)))
		g := need(zarr.OpenGroup(ctx, s, "")).in(t)
		equal(t, "the nodes", tree(t, g), []string{
			"height", "note", "open", "rain", "site", "site/north", "site/north/open", "site/north/station", "station", "temperature", "time",
		})
		equal(t, "the number of requests", len(log.take()), 4-format)
		equal(t, "the attributes", fmt.Sprint(g.Attributes()), "map[limit:NaN title:Weather]")
		equal(t, "station", read[string](t, g, "station"), []string{"Zürich", "東京"})
		equal(t, "note", read[string](t, g, "note"), []string{"", "très haut"})
		equal(t, "time", read[int64](t, g, "time"), []int64{0, 1, 2})
		equal(t, "rain", read[int16](t, g, "rain"), []int16{0, 1, -1, 4, -1, -1})
		equal(t, "height", read[float64](t, g, "height"), []float64{2})
		equal(t, "open", text(need(need(g.OpenArray(ctx, "site/north/open")).in(t).ReadValues(ctx)).in(t).Bytes), text([]byte{1, 0}))
		equal(t, "temperature", fmt.Sprint(read[float32](t, g, "temperature")), "[0 1.5 NaN 3 NaN NaN]")

		open := func(name string) *zarr.Array { return need(g.OpenArray(ctx, name)).in(t) }
		equal(t, "the dimensions", open("rain").DimensionNames(), []string{"time", "station"})
		need(zarr.Append(ctx, open("time"), 0, []int64{3})).in(t)
		need(zarr.Append(ctx, open("temperature"), 0, []float32{5, 6})).in(t)
		ok(t, open("rain").Resize(ctx, 4, 2))
		ok(t, zarr.Write(ctx, open("rain"), []int16{7, -1}, zarr.At(3)))
		ok(t, zarr.Write(ctx, open("note"), []string{"neu"}, zarr.At(0)))
		ok(t, g.UpdateAttributes(ctx, map[string]any{"title": "More weather"}))
	})
	for _, got := range ask[[]map[string]string](t, "read", filepath.Join(dir, "v2"), filepath.Join(dir, "v3")) {
		equal(t, "the dataset", got, map[string]string{
			"@title": "More weather", "@limit": "nan",
			"time":        "time: 2024-02-28T00|2024-02-29T00|2024-03-01T00|2024-03-02T00",
			"station":     "station: Zürich|東京",
			"note":        "station: neu|très haut",
			"open":        "station: True|False",
			"temperature": "time,station: 0.0|1.5|nan|3.0|nan|nan|5.0|6.0",
			"rain":        "time,station: 0.0|0.5|nan|2.0|nan|nan|3.5|nan",
			"height":      ": 2.0",
		})
	}
}
