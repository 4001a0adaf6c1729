package transfer_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestXarrayFindsThePartsAndRoundingsOfADataset(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	peers.Run(t, python, "testdata/parts.py", "write", dir)
	var names []string
	for way, opts := range map[string]transfer.Options{
		"point":   {Where: "lat=52,lon=-33.4,time=2023-02"},
		"zone":    {Where: "zone=[e,b]", Select: "run=0"},
		"seam":    {Where: "lat=30.1:50.1,lon=-60:30", Variables: []string{"t2m"}},
		"series":  {Chunks: transfer.Shape{Names: []string{"time", "lat"}, Lengths: []int64{5, 2}}},
		"rounded": {KeepBits: map[string]int{"": 7, "ice": 3}},
		"codecs":  {Codecs: []byte(`[{"name":"numcodecs.bitround","configuration":{"keepbits":7}},{"name":"bytes","configuration":{"endian":"little"}}]`)},
	} {
		for _, versions := range [][2]int{{2, 2}, {2, 3}, {3, 2}, {3, 3}} {
			from, name := fmt.Sprint("v", versions[0]), fmt.Sprintf("v%d-%s-v%d", versions[0], way, versions[1])
			opts.Format = versions[1]
			for _, opts.Resume = range []bool{false, true} {
				if opts.Resume && opts.Codecs != nil {
					continue // what a codec rounds differs from the source
				}
				if err := transfer.Copy(t.Context(), node(t, onDisk(dir, from), ""), onDisk(dir, name), "", opts); err != nil {
					t.Fatalf("%s: %v", name, err)
				}
			}
			names = append(names, name)
		}
	}
	if got := string(peers.Run(t, python, "testdata/parts.py", append([]string{"compare", dir}, names...)...)); strings.TrimSpace(got) != "24" {
		t.Fatalf("compared %s stores", got)
	}
}

// stations is a dataset with a group below its root, and an array that cannot be read.
func stations(t *testing.T) store.Store {
	s := memstore.New()
	for path, dimensions := range map[string][]string{"x": {"x"}, "rain": {"x", "y"}, "sub/snow": {"x"}, "sub/hail": {"x"}} {
		counting(t, s, path, zarr.ArraySpec{Shape: []int64{4, 2}[:len(dimensions)], DimensionNames: dimensions})
	}
	put(t, s, "odd/zarr.json", strings.Replace(testkit.Contents(t, s)["x/zarr.json"], `"bytes"`, `"unheard-of"`, 1))
	put(t, s, "broken/zarr.json", "{")
	return s
}

func TestVariablesLeaveOutWhatCannotBeRead(t *testing.T) {
	got := copied(t, stations(t), transfer.Options{Variables: []string{"sub/snow"}, Where: "x=2:3"})
	if want := "sub/snow/c/0 sub/snow/zarr.json sub/zarr.json x/c/0 x/zarr.json zarr.json"; keys(t, got) != want {
		t.Errorf("the copy has %s", keys(t, got))
	}
	if snow := must(zarr.Read[int32](t.Context(), must(node(t, got, "sub/snow").AsArray()))); !slices.Equal(snow, []int32{2, 3}) {
		t.Errorf("the snow is %v", snow)
	}
}

func TestACopyGoesByCoordinatesOutsideIt(t *testing.T) {
	for path, array := range map[string]string{"sub": "snow", "sub/snow": ""} {
		dst := memstore.New()
		check(t, transfer.Copy(t.Context(), node(t, stations(t), path), dst, "", transfer.Options{Where: "x=3.2"}))
		if got := must(zarr.Read[int32](t.Context(), must(node(t, dst, array).AsArray()))); !slices.Equal(got, []int32{3}) {
			t.Errorf("%s gives %v", path, got)
		}
	}
}

func TestConditionsAlongOneDimensionPickWhatMeetsAll(t *testing.T) {
	day := func(time float64) store.Store {
		return days(time).
			with("x", variable{"x", []float64{1, 2, 3, 4}, nil, nil}).
			with("lat", variable{"x", []float64{52.5, -12, 38.7, 35.7}, map[string]any{"units": "degrees_north"}, nil}).
			with("lon", variable{"x", []float64{13.4, 10, 350.9, 139.7}, map[string]any{"units": "degrees_east"}, nil}).
			with("land", variable{"x", []float64{5, 6, 7, 8}, map[string]any{"coordinates": "lat lon"}, nil}).store(t)
	}
	for _, where := range []string{"lat=35:70,lon=-20:30", "lon=-20:30,lat=35:70"} {
		for _, got := range []store.Store{
			copied(t, day(0), transfer.Options{Where: where}),
			joined(t, named("", day(0), day(1)), transfer.Options{Where: where, Concat: "time"}),
		} {
			wantFloats(t, got, "land", 5, 7)
			wantFloats(t, got, "lon", 13.4, 350.9)
		}
	}
	wantError(t, transfer.Copy(t.Context(), node(t, day(0), ""), memstore.New(), "", transfer.Options{Where: "lat=-20:0,lon=100:150"}), "no position along x meets all")
}

func TestLongitudesAcrossTheSeamComeOutInOnePiece(t *testing.T) {
	day := func(time float64) store.Store {
		return days(time).
			with("lon", variable{"lon", []float64{0, 120, 240}, map[string]any{"units": "degrees_east", "bounds": "edges"}, nil}).
			with("edges", variable{"lon side", []float64{-60, 60, 60, 180, 180, 300}, nil, []int64{3, 2}}).
			with("zone", variable{"lon", []float64{1, 2, 3}, nil, nil}).
			with("rain", variable{"time lon", []float64{time, time + 10, time + 20}, nil, []int64{1, 3}}).store(t)
	}
	got := joined(t, named("", day(1), day(0)), transfer.Options{Where: "lon=-130:10", Concat: "time"})
	wantFloats(t, got, "rain", 20, 0, 21, 1)
	wantFloats(t, got, "lon", -120, 0)
	wantFloats(t, got, "edges", -180, -60, -60, 60)
	wantFloats(t, copied(t, day(0), transfer.Options{Where: "lon=-130:10,zone=3"}), "lon", 240)

	alone := memstore.New()
	check(t, transfer.Copy(t.Context(), node(t, day(0), "lon"), alone, "", transfer.Options{Where: "lon=-130:10"}))
	wantFloats(t, alone, "", -120, 0)
}

func TestBoundsThatNoAttributeNamesAreNotRounded(t *testing.T) {
	edges := variable{"time side", []float64{45001, 45002}, nil, []int64{1, 2}}
	got := copied(t, days(45001).with("time_bnds", edges).with("rain_bnds", edges).store(t), transfer.Options{KeepBits: map[string]int{"": 3}})
	wantFloats(t, got, "time_bnds", 45001, 45002)
	wantFloats(t, got, "rain_bnds", 45056, 45056)
}

func TestPartOfAFileGetsChunksThatFitIt(t *testing.T) {
	file, dst := must(transfer.OpenNetCDF(t.Context(), onDisk(".", "testdata"), "station.nc")), memstore.New()
	check(t, transfer.Copy(t.Context(), &file.Node, dst, "", transfer.Options{Select: "time=0:2"}))
	if got := must(node(t, dst, "temperature").AsArray()).ChunkShape(); !slices.Equal(got, []int64{2}) {
		t.Errorf("the chunks are %v", got)
	}
}

func TestPartsThatAreRefused(t *testing.T) {
	rain := []string{"rain"}
	for want, opts := range map[string]transfer.Options{
		"none of the 4 positions of x":      {Variables: rain, Select: "x=3:1"},
		"among the 4 from 1 to 4":           {Variables: rain, Where: "x=9"},
		`"y" has no coordinate`:             {Variables: rain, Where: "y=1"},
		`no dimension "z"`:                  {Variables: rain, Where: "z=1"},
		"selected twice":                    {Variables: rain, Where: "x=1", Select: "x=1"},
		`no variable "sleet"`:               {Variables: []string{"sleet"}},
		"unheard-of":                        {Variables: []string{"odd"}},
		"round x, since it says where":      {Variables: rain, KeepBits: map[string]int{"x": 3}},
		"round rain, since it is stored as": {Variables: rain, KeepBits: map[string]int{"rain": 3}},
	} {
		dst := memstore.New()
		wantError(t, transfer.Copy(t.Context(), node(t, stations(t), ""), dst, "", opts), want)
		if keys(t, dst) != "" {
			t.Errorf("%v left %s", opts, keys(t, dst))
		}
	}
}

func TestRoundingMakesNoValueMissingOrInfinite(t *testing.T) {
	s := memstore.New()
	a := must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{
		Shape: []int64{6}, DataType: dtype.Float32, Attributes: map[string]any{"missing_value": []float64{-1024, 1e20}},
	}))
	check(t, zarr.Write(t.Context(), a, []float32{1.3, -1023, -1024, 1e20, math.MaxFloat32, 7.1}))
	rounded := must(node(t, copied(t, s, transfer.Options{KeepBits: map[string]int{"": 2}}), "").AsArray())
	if got := must(zarr.Read[float32](t.Context(), rounded)); !slices.Equal(got, []float32{1.25, -1023, -1024, 1e20, math.MaxFloat32, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestNoCodecRoundsAValueToTheMarkOfAMissingOne(t *testing.T) {
	s := memstore.New()
	a := must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{Shape: []int64{3}, DataType: dtype.Float32, Fill: 0, FillIsMissing: true}))
	check(t, zarr.Write(t.Context(), a, []float32{0.001, 0, 1.26}))
	codecs := `[{"name":"numcodecs.quantize","configuration":{"digits":1}},{"name":"bytes","configuration":{"endian":"little"}}]`
	for _, format := range []int{2, 3} {
		dst := memstore.New()
		for _, overwrite := range []bool{false, true} {
			check(t, transfer.Copy(t.Context(), node(t, s, ""), dst, "", transfer.Options{Codecs: []byte(codecs), Format: format, Overwrite: overwrite}))
			if got := must(zarr.Read[float32](t.Context(), must(node(t, dst, "").AsArray()))); !slices.Equal(got, []float32{0.001, 0, 1.25}) {
				t.Errorf("v%d has %v", format, got)
			}
		}
	}
}

func TestTheCopyOfAFileOpensWithoutAListing(t *testing.T) {
	file, dst := must(transfer.OpenNetCDF(t.Context(), onDisk("testdata"), "station.nc")), memstore.New()
	check(t, transfer.Copy(t.Context(), &file.Node, dst, "", transfer.Options{}))
	if _, err := zarr.OpenArray(t.Context(), unlisted{dst}, "temperature", zarr.WithConsolidated(zarr.ConsolidatedRequire)); err != nil {
		t.Error(err)
	}
}
