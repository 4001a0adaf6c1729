package interop

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/location"
)

// netCDF runs one of netCDF's programs, which needs to be told where its compressors are.
func netCDF(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), peers.Tool(t, name), args...)
	cmd.Env = append(cmd.Environ(), "HDF5_PLUGIN_PATH="+filepath.Join(cmd.Path, "../../lib/hdf5/plugin"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestNcdumpReadsOurV2(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "ours.zarr")
	s := folder(t, dir)
	g := need(zarr.CreateGroup(t.Context(), s, "", zarr.GroupSpec{Format: 2, Attributes: map[string]any{"title": "Zürich"}})).in(t)
	want := []string{`:title = "Zürich" ;`, "y = 2 ;", "x = 3 ;", "group: inner {", "count = 0, 1, 2 ;"}
	for name, compressors := range map[string][]codec.Config{
		"standard": nil,
		"plain":    {},
		"zlib":     {{Name: "zlib"}},
		"bz2":      {{Name: "numcodecs.bz2"}},
		"blosc":    {codec.Blosc("lz4", 5, codec.ByteShuffle)},
		"shuffled": {{Name: "numcodecs.shuffle"}, {Name: "numcodecs.zlib"}},
	} {
		create(t, s, name, zarr.ArraySpec{
			Shape: []int64{2, 3}, ChunkShape: []int64{1, 2}, DataType: dtype.Float32, Fill: -9, Compressors: compressors,
			DimensionNames: []string{"y", "x"}, Attributes: map[string]any{"units": "K"},
		}, []float32{0, 1.5, 2}, zarr.At(0))
		want = append(want, "float "+name+"(y, x) ;", name+`:units = "K" ;`, name+" = 0, 1.5, 2, -9, -9, -9 ;")
	}
	create(t, s, "inner/count", zarr.ArraySpec{Shape: []int64{3}, DataType: dtype.Int16, DimensionNames: []string{"n"}}, ramp[int16](0, 3))
	check := func(mode string) {
		got := netCDF(t, "ncdump", "file://"+dir+"#mode="+mode)
		for _, line := range want {
			if !strings.Contains(got, line) {
				t.Fatalf("with the mode %s, the dump lacks %q:\n%s", mode, line, got)
			}
		}
	}
	check("zarr,file")
	ok(t, g.Consolidate(t.Context()))
	check("zarr,file,consolidated")
}

func TestWeReadWhatNetCDFWrites(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cdl := writeFile(t, []byte(`netcdf theirs {
		dimensions: y = 2 ; x = 3 ;
		variables:
			int shuffled(y, x) ; shuffled:_ChunkSizes = 1, 2 ; shuffled:_Shuffle = "true" ; shuffled:_DeflateLevel = 1 ;
			float masked(x) ; masked:_FillValue = -9.f ; masked:units = "K" ;
			short big(x) ; big:_Endianness = "big" ;
		data: shuffled = 1, 256, 65536, -1, 5, 70000 ; masked = 1.5, _, 3 ; big = 1, 256, -2 ;
	}`), dir, "theirs.cdl")
	for _, mode := range []string{"zarr", "nczarr"} {
		url := "file://" + filepath.Join(dir, mode) + "#mode=" + mode + ",file"
		netCDF(t, "ncgen", "-4", "-lb", "-o", url, cdl)
		g := need(zarr.OpenGroup(t.Context(), need(location.Open(t.Context(), url)).in(t).Store, "")).in(t)
		equal(t, "the nodes", tree(t, g), []string{"big", "masked", "shuffled"})
		equal(t, "shuffled", read[int32](t, g, "shuffled"), []int32{1, 256, 65536, -1, 5, 70000})
		equal(t, "masked", read[float32](t, g, "masked"), []float32{1.5, -9, 3})
		equal(t, "big", read[int16](t, g, "big"), []int16{1, 256, -2})
	}
}

func TestAManifestOverANetCDFFile(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	variables := ask[map[string]struct {
		Values   []float64
		Manifest json.RawMessage
	}](t, "netcdf", filepath.Join(dir, "data.nc"))
	for name, members := range map[string]string{
		"plain":    `"data_type":"float64"`,
		"deflated": `"data_type":"float32","codecs":[` + little + "," + named("numcodecs.shuffle", `"elementsize":4`) + "," + named("numcodecs.zlib", "") + "]",
		"checked":  `"data_type":"int16","codecs":[` + big + "," + named("numcodecs.fletcher32", "") + "]",
	} {
		document := v3("", 0, `"shape":[8,11],%s,"fill_value":-99,"storage_transformers":[%s],%s`,
			grid("3,4"), named("chunk-manifest-json", `"manifest":"./manifest.json"`), members).document
		need(zarr.CreateNode(ctx, folder(t, dir), name, []byte(document))).in(t)
		writeFile(t, variables[name].Manifest, dir, name, "manifest.json")
	}
	check := func(t *testing.T, root string) {
		l := need(location.Open(ctx, root, location.Allow(root))).in(t)
		defer l.Close()
		g := need(zarr.OpenGroup(ctx, l.Store, "", zarr.WithResolver(l.Resolver))).in(t)
		equal(t, "the number of variables", len(variables), 3)
		for name, v := range variables {
			equal(t, name, read[float64](t, g, name), v.Values)
			equal(t, "a row of "+name, read[float64](t, g, name, zarr.At(7), zarr.Span(2, 10)), v.Values[7*11+2:][:8])
		}
		// The file lies above the array's folder.
		_, err := zarr.Read[float64](ctx, need(zarr.OpenArray(ctx, l.Store, "plain")).in(t))
		mentions(t, err, "location.Allow")
	}
	t.Run("disk", func(t *testing.T) { check(t, dir) })
	t.Run("nginx", func(t *testing.T) { check(t, testserver.Nginx(t, dir).URL) })
	t.Run("python", func(t *testing.T) { check(t, testserver.Python(t, dir).URL) })
}
