package dataset_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dataset"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store/memstore"
)

func TestPositionsSelectTheSame(t *testing.T) {
	ctx := t.Context()
	a := must(weather(ctx).OpenArray(ctx, "t2m"))
	selections := [][]zarr.Index{
		{zarr.All(), zarr.Points([]int64{1, 0}, []int64{2, 1})},
		{zarr.Mask([]bool{true, false, false, true, true, false, false, false}, 4, 2)},
	}
	for _, text := range []string{"", "::-1", "::-2,1", "3:0:-2,:,::2", "2:2", "1:2:-1", "::9,::-9", "[3,0,3],-1,[]", "1,1,1"} {
		selections = append(selections, must(zarr.ParseSelection(text)))
	}
	for i, positions := range selections {
		s := must(dataset.Select(ctx, a, "", positions...))
		want := must(zarr.Read[int16](ctx, a, positions...))
		if got := must(zarr.Read[int16](ctx, a, s.Positions()...)); !slices.Equal(got, want) || len(must(s.Values(ctx))) != len(want) {
			t.Errorf("selection %d reads %v, want %v", i, got, want)
		}
		if shape := must(a.SelectionShape(s.Positions()...)); !slices.Equal(shape, s.Shape) || len(s.Dimensions) != len(shape) {
			t.Errorf("selection %d has the shape %v and the dimensions %q, want %v", i, s.Shape, s.Dimensions, shape)
		}
	}
}

func TestCoordinates(t *testing.T) {
	ctx := t.Context()
	s := must(dataset.SelectVariable(ctx, weather(ctx), "t2m", "", zarr.At(-1), zarr.Points([]int64{1, 0}, []int64{2, 1})))
	for name, want := range map[string]string{
		"time":   "&{time hours since 2024-02-27 [2024-03-02T12:00:00] [84] [2024-03-02T12:00:00]}",
		"lon":    "&{lon degrees_east [350 10] [350 10] []}",
		"name":   "&{lat  [Mainz Oslo] [] []}",
		"height": "&{ m [2] [2] []}",
	} {
		if got := fmt.Sprint(must(s.Coordinate(ctx, name))); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	ctx := t.Context()
	g := weather(ctx)
	failure := func(_ any, err error) string { return fmt.Sprint(err) }
	all := func(name string) *dataset.Selection { return must(dataset.SelectVariable(ctx, g, name, "")) }
	huge := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{1 << 30, 1 << 30}, DataType: dtype.Int8}))
	for want, got := range map[string]string{
		"needs a name and a value":    failure(dataset.SelectVariable(ctx, g, "t2m", "lat")),
		"from 2024-02-27T12:00:00 to": failure(dataset.SelectVariable(ctx, g, "t2m", "time=2031")),
		"has no 2024-02-29":           failure(dataset.SelectVariable(ctx, g, "t2m", "time=2024-02-29")),
		"for different dimensions":    failure(dataset.SelectVariable(ctx, g, "t2m", "time=2024", zarr.At(0))),
		"a nil Index":                 failure(dataset.SelectVariable(ctx, g, "t2m", "", nil)),
		`at "sst"`:                    failure(dataset.SelectVariable(ctx, g, "sst", "")),
		"no real numbers":             failure(all("name").Values(ctx)),
		`"K" do not count from`:       failure(all("t2m").Dates(ctx)),
		`"nv" has no coordinate`:      failure(all("time_bnds").Coordinate(ctx, "nv")),
		"cannot fit in memory":        failure(must(dataset.Select(ctx, huge, "")).Values(ctx)),
		"the date is missing":         failure(dataset.Date{}.Time()),
		"has no 2023-02-29":           failure(dataset.Date{Year: 2023, Month: 2, Day: 29}.Time()),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBlocksKeepToTheMemory(t *testing.T) {
	const memory, length = 1 << 16, 50_000
	ctx := t.Context()
	spec := zarr.ArraySpec{Shape: []int64{length}, ChunkShape: []int64{500}, DataType: dtype.Uint8, Attributes: attributes{"missing_value": 7}}
	a, stored := must(zarr.CreateArray(ctx, memstore.New(), "", spec, zarr.WithMemory(memory))), make([]uint8, length)
	for i := range stored {
		stored[i] = uint8(i % 11)
	}
	mustDo(zarr.Write(ctx, a, stored))
	s, seen := must(dataset.Select(ctx, a, "")), 0
	for block, err := range s.Blocks(ctx) {
		mustDo(err)
		if 8*len(block.Values) > memory/2 {
			t.Fatalf("a block has %d values", len(block.Values))
		}
		for i, x := range block.Values {
			if want := stored[block.Origin[0]+int64(i)]; math.IsNaN(x) != (want == 7) || want != 7 && x != float64(want) {
				t.Fatalf("%d is read as %v", want, x)
			}
			seen++
		}
	}
	if seen != length {
		t.Errorf("the blocks have %d values", seen)
	}
	for _, err := range s.Blocks(ctx) {
		mustDo(err)
		break // which must not be followed by another
	}
}

const writeDatasets = `
import json, sys, warnings
import numpy as np, xarray as xr
warnings.simplefilter("ignore")
edges = xr.date_range("2023-02-27", periods=7, calendar="360_day", use_cftime=True).values
t = np.random.default_rng(0).normal(280, 9, (6, 3, 36))
t[3, 1, 35] = np.nan
ds = xr.Dataset(
    {"t": (("time", "lat", "lon"), t, {"grid_mapping": "crs"}), "crs": 0, "edges": (("time", "nv"), np.stack([edges[:-1], edges[1:]], 1)),
     "seen": ("lat", np.array(["2020-01-01T06", "NaT", "2021-05-05"], "M8[ns]"))},
    {"time": ("time", edges[:-1], {"bounds": "edges"}), "lat": [60.0, 50, 40], "lon": np.arange(0, 360, 10, "f4"), "model": "IFS"})
ds.t.encoding = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -32767}
ds.time.encoding = {"units": "hours since 1-1-1", "dtype": "f8"}
for version in (2, 3):
    ds.to_zarr(f"{sys.argv[1]}/v{version}", zarr_format=version)
ds.to_netcdf(sys.argv[1] + "/four.nc")
ds.seen.encoding = {"dtype": "i4", "_FillValue": -1}
ds.to_netcdf(sys.argv[1] + "/classic.nc", format="NETCDF3_64BIT")
picked = xr.open_dataset(sys.argv[1] + "/four.nc").t.sel(time=slice("2023-02-30", "2023-03-01"), lat=50, lon=[350, 0])
json.dump(picked.fillna(-1).values.ravel().tolist(), sys.stdout)
`

func TestWhatXarrayWrites(t *testing.T) {
	ctx, folder := t.Context(), t.TempDir()
	var values []float64
	mustDo(json.Unmarshal(peers.Run(t, peers.Zarr(t), writeDatasets, folder), &values))
	for _, name := range []string{"v2", "v3", "four.nc", "classic.nc"} {
		l := must(location.Open(ctx, filepath.Join(folder, name)))
		g := must(zarr.OpenGroup(ctx, l.Store, l.Path))
		s := must(dataset.SelectVariable(ctx, g, "t", "time=2023-02-30:2023-03-01,lat=50,lon=-10:0"))
		if got := must(s.Values(ctx)); !slices.EqualFunc(got, values, func(x, y float64) bool { return x == y || math.IsNaN(x) && y == -1 }) {
			t.Errorf("%s has %v, want %v", name, got, values)
		}
		got := fmt.Sprintln(must(dataset.List(ctx, g)), must(s.Coordinate(ctx, "model")).Texts,
			must(must(dataset.SelectVariable(ctx, g, "edges", "time=2023-02-30")).Dates(ctx)),
			must(must(dataset.SelectVariable(ctx, g, "seen", "")).Dates(ctx)))
		const want = "{[seen t] [lat lon model time] [crs edges]} [IFS] [2023-02-30T00:00:00 2023-03-01T00:00:00] [2020-01-01T06:00:00  2021-05-05T00:00:00]\n"
		if got != want {
			t.Errorf("%s has %s", name, got)
		}
		mustDo(l.Close())
	}
}
