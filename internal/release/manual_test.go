package release

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"/*.md", "/docs/*.md"} {
		paths, err := filepath.Glob(root + pattern)
		check(t, err)
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, read(t, path)) })
		}
	}
}

func blocks(text, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// Sizes of stored bytes depend on the zstd encoder, and memory on the number of processors.
var sizes = regexp.MustCompile(`[\d.]+ [KMG]?i?B\b`)

// The console blocks of a page run in order in an empty folder, and print what they show.
// Its whole Go programs run after them, and print what follows "// Output:".
func TestExamplesOfTheManual(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		dir := t.TempDir()
		for _, step := range strings.Split("\n"+strings.Join(blocks(text, "console"), ""), "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			got := run(t, dir, "sh", "-c", command)
			if strings.TrimSpace(sizes.ReplaceAllString(got, "")) != strings.TrimSpace(sizes.ReplaceAllString(want, "")) {
				t.Errorf("$ %s\n%s\nbut the page shows\n%s", command, got, want)
			}
		}
		for _, program := range blocks(text, "go") {
			if !strings.HasPrefix(program, "package main") {
				continue
			}
			check(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600))
			run(t, root, "go", "build", "-o", dir, filepath.Join(dir, "main.go"))
			_, want, _ := strings.Cut(program, "// Output:")
			want, _, _ = strings.Cut(strings.ReplaceAll(want, "\t// ", ""), "\n}")
			if got := run(t, dir, "./main"); strings.TrimSpace(got) != strings.TrimSpace(want) {
				t.Errorf("the program prints %q, and not %q", got, want)
			}
		}
	})
}

// Each day's file has a packing and a time origin of its own.
const writeDays = `
import os, sys, numpy as np, xarray as xr
os.chdir(sys.argv[1]), os.mkdir("era5")
for i, (name, day) in enumerate({"era5/a.nc": "2023-03-01", "era5/b.nc": "2023-02-28", "today.nc": "2023-03-02"}.items()):
    ds = xr.Dataset({"t2m": (("time", "lat", "lon"), 270.0 + i + np.arange(4).reshape(1, 2, 2) / 4)},
                    {"time": [np.datetime64(day, "ns")], "lat": [52.5, 52.25], "lon": [13.25, 13.5]})
    ds.to_netcdf(name, encoding={"t2m": {"dtype": "i2", "scale_factor": 0.125, "add_offset": 270.0 + i, "_FillValue": -32767}})
`

func TestTheJobOfTheREADME(t *testing.T) {
	dir := t.TempDir()
	peers.Run(t, peers.Zarr(t), writeDays, dir)
	run(t, dir, "sh", "-ec", blocks(read(t, root+"/README.md"), "sh")[1])
	want := "time,lat,lon,value\n2023-03-01T00:00:00,52.5,13.5,270.25\n2023-03-02T00:00:00,52.5,13.5,272.25\n"
	if got := read(t, filepath.Join(dir, "berlin.csv")); got != want {
		t.Errorf("the file has\n%s", got)
	}
}

const writeTIFFs = `
import os, sys, numpy as np, tifffile
os.chdir(sys.argv[1]), os.mkdir("slices")
values = np.random.default_rng(0).integers(0, 4000, (2, 700, 600), "u2")
tifffile.imwrite("cells.ome.tif", values, compression="lzw", metadata={"axes": "CYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "Channel": {"Name": ["GFP", "DAPI"]}})
for z in range(12):
    tifffile.imwrite(f"slices/z{z}.tif", np.full((9, 7), 2 * z, "u1"))
tifffile.imwrite("mask.tif", np.tile(np.arange(600, dtype="u2") // 7 % 3 * 100, (700, 1)))
`

const readImages = `
import os, sys, numpy as np, tifffile
from ome_zarr.io import parse_url
from ome_zarr.reader import Reader
os.chdir(sys.argv[1])
cells, nuclei, volume, older = (next(Reader(parse_url(name + ".zarr"))()).data for name in ("cells", "nuclei", "volume", "older"))
values = tifffile.imread("cells.ome.tif")
assert np.array_equal(cells[0], values) and np.array_equal(cells[1], np.rint(values.reshape(2, 350, 2, 300, 2).mean((2, 4))))
assert np.array_equal(nuclei[0], values[1, 200:501, 200:501]) and np.array_equal(nuclei[1], cells[1][1, 100:251, 100:251])
assert [level.shape for level in older] == [(12, 9, 7), (6, 5, 4), (3, 3, 2)] and list(np.asarray(older[2][:, 2, 1])) == [3, 11, 19]
assert all(np.array_equal(a, b) for a, b in zip(volume, older, strict=True))
mask = list(Reader(parse_url("nuclei.zarr"))())[-1].data
assert np.array_equal(mask[0], tifffile.imread("mask.tif")[200:501, 200:501]) and set(np.unique(np.asarray(mask[1]))) == {0, 100, 200}
`

func TestTheWayFromATIFFToAPyramid(t *testing.T) {
	dir := t.TempDir()
	peers.Run(t, peers.Zarr(t), writeTIFFs, dir)
	commands, _, _ := strings.Cut(blocks(read(t, root+"/docs/images.md"), "sh")[0], "gozarr serve")
	run(t, dir, "sh", "-ec", commands)
	peers.Run(t, peers.Zarr(t), readImages, dir)
}

func TestLinksOfTheManual(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Error(err)
			}
		}
	})
}
