package tiff_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/tiff"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/transfer"
)

// A meter counts what is asked of a store.
type meter struct {
	store.Store
	requests, bytes atomic.Int64
}

func (m *meter) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	got, err := m.Store.Get(ctx, key, opts)
	if m.requests.Add(1); err == nil {
		m.bytes.Add(got.Length)
	}
	return got, err
}

func wantValues(t *testing.T, want []byte, g *zarr.Group, where ...zarr.Index) {
	t.Helper()
	if got, err := read(t, g, "0", where...); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got other values, with the error %v", err)
	}
}

func locate(ctx context.Context, loc string) (*zarr.Group, error) {
	l, err := location.Open(ctx, loc)
	if err != nil {
		return nil, err
	}
	return zarr.OpenGroup(ctx, l.Store, l.Path, zarr.WithWarnings(func(error) {}))
}

func testHugeStack(t *testing.T, dir string) {
	wantValues(t, load(t, dir, "huge.raw"), open(t, folder(t, dir), "huge.tif"), zarr.At(1099), zarr.At(1))
}

func testLargeStrips(t *testing.T, dir string) {
	const row = 2 * 8192
	want := load(t, dir, "strip.raw")
	for _, compression := range []string{"lzw", "zlib", "zstd", "packbits"} {
		name, m := "strip_"+compression+".tif", &meter{Store: folder(t, dir)}
		g, data := open(t, m, name), load(t, dir, name)
		wantValues(t, want, g, zarr.Span(2079, 2100))
		wantValues(t, want[:row], g, zarr.At(2079))
		if m.bytes.Load() > int64(len(data))+64<<10 {
			t.Errorf("two reads of %s take %d bytes of its %d", name, m.bytes.Load(), len(data))
		}
	}
	wantValues(t, []byte{255, 255, 0, 0}, open(t, folder(t, dir), "strip_jpeg.tif"), zarr.Span(4094, 4098), zarr.At(8191))
	copied := testkit.Holding(t, nil)
	must(t, transfer.Copy(t.Context(), &open(t, folder(t, dir), "strips_24MiB.tif").Node, copied, "", transfer.Options{Memory: 64 << 20, AutoCompressor: true}))
	g, err := zarr.OpenGroup(t.Context(), copied, "")
	must(t, err)
	wantValues(t, want, g, zarr.Span(2079, 2100))
	// These streams are whole, but hold next to nothing.
	for compression, stored := range map[int64]string{5: "\x80\x00\x40\x40", 8: "\x78\x01\x03\x00\x00\x00\x00\x01", 32773: "\x81\x01", 50000: "\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00"} {
		file := build(stored, tags{256: {8192}, 257: {8192}, 259: {compression}, 279: {int64(len(stored))}})
		wantError(t, exercise(t, file), "decodes to fewer than the 67108864 bytes")
	}
}

func testStripsOnce(t *testing.T, dir string) {
	m := &meter{Store: folder(t, dir)}
	opts := transfer.Options{Chunks: transfer.Shape{Lengths: []int64{50, 50}}, AutoCompressor: true}
	must(t, transfer.Copy(t.Context(), &open(t, m, "long_lzw.tif").Node, testkit.Holding(t, nil), "", opts))
	if size := int64(len(load(t, dir, "long_lzw.tif"))); m.bytes.Load() > size+32<<10 {
		t.Errorf("a copy reads %d bytes of %d", m.bytes.Load(), size)
	}
}

func testRanges(t *testing.T, dir string) {
	for name, want := range map[string]int{"stack.ome.tif": 200, "None_strips_together_.tif": 2, "zstd_tiles_gray_.tif": 12, "cog.tif": 512} {
		s, err := tiff.Open(t.Context(), folder(t, dir), name)
		must(t, err)
		source, err := foreign.SourceOf(t.Context(), s, "0")
		must(t, err)
		ranges := 0
		must(t, source.Index.Each(t.Context(), func(_ []int64, c foreign.Chunk) error {
			if !c.Made() {
				ranges++
			}
			return c.Err
		}))
		if ranges != want {
			t.Errorf("%s has %d chunks that are ranges, want %d", name, ranges, want)
		}
	}
	m := &meter{Store: folder(t, dir)}
	g := open(t, m, "short_slab.tif")
	m.bytes.Store(0)
	wantValues(t, load(t, dir, "short_slab.tif.0.raw")[1030*2039*2:], g, zarr.At(1030))
	if m.bytes.Load() > 8<<10 {
		t.Errorf("a row of 4 KiB takes %d bytes", m.bytes.Load())
	}
}

func testRequests(t *testing.T, dir string) {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	web, err := httpstore.Open(server.URL)
	must(t, err)
	for _, c := range []struct {
		name  string
		where []zarr.Index
		most  int64
	}{
		{"stack.ome.tif", []zarr.Index{zarr.At(199)}, 3},
		{"cog.tif", nil, 8},
		{"pages.tif", []zarr.Index{zarr.At(199)}, 5},
		{"binary_1.ome.tif", nil, 4},
	} {
		want, err := read(t, open(t, folder(t, dir), c.name), "0", c.where...)
		must(t, err)
		m := &meter{Store: web}
		if wantValues(t, want, open(t, m, c.name), c.where...); m.requests.Load() > c.most {
			t.Errorf("%s takes %d requests, want at most %d", c.name, m.requests.Load(), c.most)
		}
	}
	g, err := locate(t.Context(), server.URL+"/part%201.ome.tif")
	must(t, err)
	wantValues(t, load(t, dir, "part 1.ome.tif.0.raw"), g)
}

func testChangedSibling(t *testing.T, dir string) {
	for _, changed := range []string{"binary_1.ome.tif", "set.companion.ome"} {
		files := map[string]string{}
		for _, name := range []string{"binary_0.ome.tif", "binary_1.ome.tif", "set.companion.ome"} {
			files[name] = string(load(t, dir, name))
		}
		s := testkit.Holding(t, files)
		change := func() { must(t, testkit.Put(t, s, changed, files[changed]+" ")) }
		// It changes once all has been read.
		opts := transfer.Options{Progress: func(done, total int64) {
			if done == total {
				change()
			}
		}}
		err := transfer.Copy(t.Context(), &open(t, s, "binary_0.ome.tif").Node, testkit.Holding(t, nil), "", opts)
		wantError(t, err, changed+" has changed")

		// A copy that is resumed goes by the versions of the chunks.
		version := func() store.Version {
			presented, err := tiff.Open(t.Context(), s, "binary_0.ome.tif")
			must(t, err)
			for e, err := range presented.List(t.Context(), "0/c/1", store.ListOptions{Recursive: true}) {
				must(t, err)
				return e.Version
			}
			return ""
		}
		before := version()
		if change(); version() == before {
			t.Errorf("a chunk has the version %q whether or not %s has changed", before, changed)
		}
	}
}

func testJoiningASet(t *testing.T, dir string) {
	join := func(names ...string) error {
		var sources []transfer.Source
		for _, name := range names {
			sources = append(sources, transfer.Source{Name: name, Open: func(context.Context) (*zarr.Node, error) { return &open(t, folder(t, dir), name).Node, nil }})
		}
		return transfer.Join(t.Context(), sources, testkit.Holding(t, nil), "", transfer.Options{Concat: "z", Variables: []string{"0"}})
	}
	wantError(t, join("part 0.ome.tif", "part 1.ome.tif"), "files of one image")
	wantError(t, join("binary_0.ome.tif", "binary_1.ome.tif"), "files of one image")
	if err := join("full_Pos0.ome.tif", "full_Pos1.ome.tif"); err != nil {
		t.Error(err)
	}
}

func testMissingFile(t *testing.T, dir string) {
	want := load(t, dir, "part 0.ome.tif.0.raw")
	wantValues(t, want[:len(want)/2], open(t, folder(t, dir), "gone.ome.tif"), zarr.At(0))
}

func testReferences(t *testing.T, dir string) {
	for _, name := range []string{"part 1.ome.tif", "follower.ome.tif", "zlib_strips_gray_.tif", "None_tiles_together_.tif", "lzw_tiles_apart_u2.tif", "map_i2.tif", "mixed_2.tif"} {
		source := transfer.Source{Name: name, Open: func(context.Context) (*zarr.Node, error) {
			g, err := locate(t.Context(), filepath.Join(dir, name))
			return &g.Node, err
		}}
		must(t, transfer.WriteReferences(t.Context(), []transfer.Source{source}, folder(t, dir), name+".json", transfer.Options{}))
		g, err := locate(t.Context(), filepath.Join(dir, name+".json"))
		must(t, err)
		wantValues(t, load(t, dir, name+".0.raw"), g)
	}
	if got := strings.Count(string(load(t, dir, "part 1.ome.tif.json")), `/part 0.ome.tif",`); got != 3 {
		t.Errorf("%d references lead to the other file, want 3", got)
	}
}

func testMissingInV2(t *testing.T, dir string) {
	for _, name := range []string{"map_u1.tif", "map_f4.tif"} {
		s := testkit.Holding(t, nil)
		must(t, transfer.Copy(t.Context(), &open(t, folder(t, dir), name).Node, s, "", transfer.Options{Format: 2, AutoCompressor: true}))
		g, err := zarr.OpenGroup(t.Context(), s, "")
		must(t, err)
		wantMissing(t, g, 256)
	}
}

func testLocations(t *testing.T, dir string) {
	for _, name := range []string{"no ending", "misnamed.nc", "UPPER.TIFF"} {
		must(t, os.WriteFile(filepath.Join(dir, name), load(t, dir, "two.ome.tif"), 0o600))
		g, err := locate(t.Context(), filepath.Join(dir, name, "series/1"))
		must(t, err)
		wantValues(t, load(t, dir, "two.ome.tif.series_1_0.raw"), g)
	}
	must(t, os.WriteFile(filepath.Join(dir, "text.tif"), []byte("some text"), 0o600))
	_, err := locate(t.Context(), filepath.Join(dir, "text.tif"))
	wantError(t, err, "it is not TIFF")
}

func TestAnAcquisitionOpensWithoutItsOtherFiles(t *testing.T) {
	const count = 2000
	files := map[string]string{}
	var runs strings.Builder
	for i := range count {
		fmt.Fprintf(&runs, `<TiffData FirstT="%d" IFD="0"><UUID FileName="%[1]d.tif">urn:uuid:%[1]d</UUID></TiffData>`, i)
		files[fmt.Sprint(i, ".tif")] = build(fmt.Sprintf("%04d", i), nil)
	}
	files["all.companion.ome"] = omeXML(count, runs.String())
	m := &meter{Store: testkit.Holding(t, files)}
	g := open(t, m, "all.companion.ome")
	if wantValues(t, []byte("1234"), g, zarr.At(1234)); m.requests.Load() > 10 {
		t.Errorf("reading one plane takes %d requests", m.requests.Load())
	}
	all, err := read(t, g, "0")
	if must(t, err); len(all) != 4*count || !bytes.HasSuffix(all, []byte("19981999")) {
		t.Errorf("all planes are %d bytes, which end in %q", len(all), all[len(all)-8:])
	}
}

func BenchmarkRead(b *testing.B) {
	dir := b.TempDir()
	peers.Run(b, peers.Zarr(b), `
import sys, numpy as np, tifffile
y, x = np.mgrid[:2048, :2048]
data = (800 + 400 * np.sin(x / 50) * np.cos(y / 70) + np.random.default_rng(0).normal(0, 20, (4, 2048, 2048))).astype("u2")
for name, how in {"plain": {}, "lzw": {"compression": "lzw", "predictor": True}, "deflate": {"compression": "zlib"},
                  "rows": {"compression": "zlib", "rowsperstrip": 1}, "zstd": {"compression": "zstd", "tile": (512, 512)}}.items():
    tifffile.imwrite(f"{sys.argv[1]}/{name}.tif", data, photometric="minisblack", **how)`, dir)
	for _, name := range []string{"plain", "lzw", "deflate", "rows", "zstd"} {
		b.Run(name, func(b *testing.B) {
			values := make([]uint16, 4*2048*2048)
			b.SetBytes(2 * int64(len(values)))
			for b.Loop() {
				a, err := open(b, folder(b, dir), name+".tif").OpenArray(b.Context(), "0")
				must(b, err)
				must(b, zarr.ReadInto(b.Context(), a, values))
			}
		})
	}
}
