package netcdf_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/transfer"
)

var must = testkit.Must

// A shown is what netCDF4 or h5py shows of a node, or else part of our refusal.
type shown struct {
	Attributes, Digest, Refused string
	Shape                       []int64
	Dimensions                  []string
}

func folder(t testing.TB, dir string) store.Store {
	s, err := filestore.Open(dir, filestore.NoSync())
	must(t, err)
	return s
}

func open(t testing.TB, s store.Store, key string) *zarr.Group {
	t.Helper()
	g, err := transfer.OpenNetCDF(t.Context(), s, key)
	must(t, err)
	return g
}

func read[T any](t *testing.T, g *zarr.Group, path string, where ...zarr.Index) ([]T, error) {
	a, err := g.OpenArray(t.Context(), path)
	if err != nil {
		return nil, err
	}
	return zarr.Read[T](t.Context(), a, where...)
}

var wantError = testkit.WantError

// TestFilesOfThePeers starts Python once, for all the tests that need its files.
func TestFilesOfThePeers(t *testing.T) {
	dir := t.TempDir()
	var files map[string]map[string]shown
	must(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), "testdata/write.py", dir), &files))
	for name, nodes := range files {
		t.Run(name, func(t *testing.T) { compare(t, open(t, folder(t, dir), name), nodes) })
	}
	for name, test := range map[string]func(*testing.T, string){
		"xarray finds a copy identical":      testIdentical,
		"odd names and attributes show":      testOddities,
		"links that multiply end":            testDoubling,
		"a damaged object hides no sibling":  testDamagedObject,
		"a remote file takes few requests":   testRequests,
		"a file that comes whole comes once": testWholeAnswers,
		"a changed file is an error":         testChangedFile,
		"chunks say where they lie":          testSources,
		"damage is an error at worst":        testDamage,
		"scattered chunks come alone":        testScatteredChunks,
		"a copy says how to go on":           testUnreadableMembers,
		"a copy takes a version that fits":   testVersionOfACopy,
		"long strings have short slabs":      testLongStrings,
		"open files hold little":             testManyOpenFiles,
	} {
		t.Run(name, func(t *testing.T) { test(t, dir) })
	}
}

func compare(t *testing.T, root *zarr.Group, nodes map[string]shown) {
	walked := 1 // the root
	root.Walk(t.Context())(func(*zarr.Node, error) bool {
		walked++
		return true
	})
	if walked != len(nodes) {
		t.Errorf("a walk finds %d nodes, want %q", walked, slices.Sorted(maps.Keys(nodes)))
	}
	for path, want := range nodes {
		if want.Refused != "" {
			_, err := root.OpenArray(t.Context(), path)
			wantError(t, err, want.Refused)
		} else if err := compareNode(t, root, path, want); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func compareNode(t *testing.T, root *zarr.Group, path string, want shown) error {
	n, err := root.OpenNode(t.Context(), path)
	if err != nil {
		return err
	}
	attributes := jsondoc.Value(n.Document()).Object().Get("attributes").Object()
	if changed := jsondoc.ChangedMembers(attributes.Map(), jsondoc.Value(want.Attributes).Object().Map()); len(changed) > 0 {
		return fmt.Errorf("the attributes %q differ: got %s, want %s", changed, attributes.Value(), want.Attributes)
	}
	if want.Digest == "" {
		return nil
	}
	if got := n.Inspect(); !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.DimensionNames, want.Dimensions) {
		return fmt.Errorf("got %q of %v, want %q of %v", got.DimensionNames, got.Shape, want.Dimensions, want.Shape)
	}
	var sum [sha256.Size]byte
	for d, err := range inspect.Digests(t.Context(), n, inspect.Options{}) {
		if sum = d.Sum; err != nil {
			return err
		}
	}
	if fmt.Sprintf("%x", sum) != want.Digest {
		return errors.New("the values differ")
	}
	return nil
}

func testIdentical(t *testing.T, dir string) {
	var files []string
	for _, name := range []string{"dataset_NETCDF3_64BIT_DATA.nc", "dataset_NETCDF4_CLASSIC.nc", "dataset_enhanced.nc"} {
		files = append(files, filepath.Join(dir, name))
		for _, format := range []int{2, 3} {
			to := fmt.Sprintf("%s.%d.zarr", filepath.Join(dir, name), format)
			must(t, transfer.Copy(t.Context(), &open(t, folder(t, dir), name).Node, folder(t, to), "", transfer.Options{Format: format, AutoCompressor: true}))
		}
	}
	// The store itself is Zarr too, for whoever it is served to.
	for _, file := range files {
		s, err := netcdf.Open(t.Context(), folder(t, dir), filepath.Base(file))
		must(t, err)
		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			must(t, err)
			object, err := testkit.Read(t, s, e.Key)
			must(t, errors.Join(err, testkit.Put(t, folder(t, file+".presented.zarr"), e.Key, object)))
		}
	}
	peers.Run(t, peers.Zarr(t), "testdata/identical.py", files...)
}

func testOddities(t *testing.T, dir string) {
	root := open(t, folder(t, dir), "odd.h5")
	for want, name := range []string{"_zarr.json_2", "_zarr.json", "_..", "_.zarray", "caf%E9", "_.gozarr-copy", "c"} {
		if got, err := read[int64](t, root, name); err != nil || got[0] != int64(want) {
			t.Errorf("%s gives %v and %v, want %d", name, got, err, want)
		}
	}
	if got := fmt.Sprint(root.Attributes()["reference"]); got != "(not read: HDF5 reference)" {
		t.Errorf("a reference shows as %s", got)
	}
	if got, err := read[float32](t, root, "nothing"); err != nil || len(got) != 0 {
		t.Errorf("a dataset without a space gives %v and %v", got, err)
	}
	unfit, err := root.OpenArray(t.Context(), "unfit")
	must(t, err)
	if got := fmt.Sprint(unfit.Attributes()); got != "map[missing_value:1e+20]" {
		t.Errorf("a _FillValue that the type cannot hold shows as %s", got)
	}
	must(t, transfer.Copy(t.Context(), &root.Node, folder(t, t.TempDir()), "", transfer.Options{}))

	enhanced := open(t, folder(t, dir), "dataset_enhanced.nc")
	if got, err := read[float32](t, enhanced, "_nc4_non_coord_namesake"); err != nil || len(got) != 40 {
		t.Errorf("a variable's name in HDF5 gives %v and %v", got, err)
	}
	for _, dimension := range []string{"x", "other", "inner/most/x"} {
		if got, err := read[float32](t, enhanced, dimension); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the dimension %s, which has no variable, gives %v and %v", dimension, got, err)
		}
	}
	_, err = read[string](t, open(t, folder(t, dir), "latin1.h5"), "units")
	wantError(t, err, `"\xb5m" is not UTF-8`)
}

func testDoubling(t *testing.T, dir string) {
	s, err := netcdf.Open(t.Context(), folder(t, dir), "doubling.h5")
	must(t, err)
	for _, failure := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		err = failure
	}
	wantError(t, err, "several links")
}

func testDamagedObject(t *testing.T, dir string) {
	data, err := os.ReadFile(filepath.Join(dir, "stale.nc"))
	must(t, err)
	data[strings.LastIndex(string(data), "OHDR")+12] ^= 1
	root := open(t, testkit.Holding(t, map[string]string{"a.nc": string(data)}), "a.nc")
	_, err = read[int32](t, root, "v")
	wantError(t, err, "damaged")
	if got, err := read[int32](t, root, "time"); err != nil || len(got) != 12 {
		t.Errorf("its sibling gives %v and %v", got, err)
	}
}

// testDamage changes bytes of files whose structures have no checksum, and so reach the code here as they are.
func testDamage(t *testing.T, dir string) {
	dice := rand.New(rand.NewPCG(1, 2))
	for name, rounds := range map[string]int{"types_earliest.h5": 20, "without_scales.nc": 200, "scales.h5": 200, "masks.h5": 30} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		for range rounds {
			damaged := slices.Clone(data)
			for range 1 + len(data)/2000 {
				damaged[dice.IntN(len(data))] = []byte{0, 1, 2, 0x80, 0xff}[dice.IntN(5)]
			}
			exercise(t, name, string(damaged))
		}
	}
}

func testLongStrings(t *testing.T, dir string) {
	a, err := open(t, folder(t, dir), "long_strings.h5").OpenArray(t.Context(), "strings")
	must(t, err)
	if got := a.ChunkShape()[0]; got != 1000 {
		t.Errorf("a slab has %d strings of 4,000 bytes, want 1,000", got)
	}
}
