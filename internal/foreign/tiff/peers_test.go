package tiff_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/transfer"
)

var must = testkit.Must

// A shown is what is expected of an array or, without Values and Refused, of an image's group. What is nil is not compared.
type shown struct {
	Axes, Type, Values, Refused string
	Shape                       []int64
	Tolerance                   int
	Missing                     *int64
	Unlisted                    bool

	Attributes map[string]any
	summary
}

type summary struct {
	Name                          *string
	IsLabels                      *bool
	Scales, Translations, Windows [][]float64
	Units, Labels, Colors         []string
}

func folder(t testing.TB, dir string) store.Store {
	s, err := filestore.Open(dir, filestore.NoSync())
	must(t, err)
	return s
}

func open(t testing.TB, s store.Store, key string) *zarr.Group {
	t.Helper()
	g, err := transfer.OpenTIFF(t.Context(), s, key)
	must(t, err)
	return g
}

func load(t testing.TB, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return data
}

// read returns little-endian values.
func read(t testing.TB, g *zarr.Group, path string, where ...zarr.Index) ([]byte, error) {
	a, err := g.OpenArray(t.Context(), path)
	if err != nil {
		return nil, err
	}
	values, err := a.ReadValues(t.Context(), where...)
	return values.Bytes, err
}

var wantError = testkit.WantError

// TestFilesOfTifffile starts Python once, for all the tests that need its files.
func TestFilesOfTifffile(t *testing.T) {
	dir := t.TempDir()
	var files map[string]map[string]shown
	must(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), "testdata/write.py", dir), &files))
	for name, nodes := range files {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := open(t, folder(t, dir), name)
			compare(t, dir, root, nodes)
			// A copy goes by the listing, and keeps all that a file is shown as.
			copied := testkit.Holding(t, nil)
			err := transfer.Copy(t.Context(), &root.Node, copied, "", transfer.Options{AutoCompressor: true})
			if why := nodes["0"].Refused; why != "" {
				wantError(t, err, why)
				return
			}
			must(t, err)
			root, err = zarr.OpenGroup(t.Context(), copied, "")
			must(t, err)
			compare(t, dir, root, nodes)
		})
	}
	for name, test := range map[string]func(*testing.T, string){
		"ImageJ goes past 4 GiB":             testHugeStack,
		"a large strip is decoded once":      testLargeStrips,
		"a copy decodes each strip once":     testStripsOnce,
		"uncompressed values are ranges":     testRanges,
		"a remote file takes few requests":   testRequests,
		"a changed sibling is an error":      testChangedSibling,
		"a missing file spares other planes": testMissingFile,
		"a set of files is joined only once": testJoiningASet,
		"references lead to the right bytes": testReferences,
		"zero stays missing in a copy to v2": testMissingInV2,
		"a location goes by content on disk": testLocations,
		"damage is an error at worst":        testDamage,
		"a file that is cut short says so":   testTruncation,
	} {
		t.Run(name, func(t *testing.T) { test(t, dir) })
	}
}

func compare(t *testing.T, dir string, root *zarr.Group, nodes map[string]shown) {
	for n, err := range root.Walk(t.Context()) {
		must(t, err)
		if want, known := nodes[n.Path()]; n.IsArray() && (!known || want.Unlisted) {
			t.Errorf("a walk finds the array %s", n.Path())
		}
	}
	for path, want := range nodes {
		switch {
		case want.Refused != "":
			_, err := read(t, root, path)
			wantError(t, err, want.Refused)
		case want.Values == "":
			compareImage(t, root, path, want)
		case !want.Unlisted || core.Of(&root.Node).Foreign().Name != "":
			compareArray(t, dir, root, path, want)
		}
	}
}

func compareArray(t *testing.T, dir string, root *zarr.Group, path string, want shown) {
	a, err := root.OpenArray(t.Context(), path)
	must(t, err)
	if axes := strings.Join(a.DimensionNames(), ""); axes != want.Axes || !slices.Equal(a.Shape(), want.Shape) || a.DataType().String() != want.Type {
		t.Fatalf("%s is %s %v of %s, want %s %v of %s", path, axes, a.Shape(), a.DataType(), want.Axes, want.Shape, want.Type)
	}
	got, err := read(t, root, path)
	must(t, err)
	if expected := load(t, dir, want.Values); !bytes.Equal(got, expected) {
		worst := 0
		for i := range got {
			worst = max(worst, int(max(got[i], expected[i])-min(got[i], expected[i])))
		}
		if t.Logf("bytes of %s differ by up to %d", path, worst); worst > want.Tolerance {
			t.Fail()
		}
	}
	if want.Missing != nil {
		wantMissing(t, root, *want.Missing)
	}
}

func compareImage(t *testing.T, root *zarr.Group, path string, want shown) {
	n, err := root.OpenNode(t.Context(), path)
	must(t, err)
	m, err := convention.ImageOf(core.Of(n).Entry().Node, func(string) []int64 { return nil })
	must(t, err)
	got := summary{Name: &m.Name, IsLabels: &m.IsLabels, Labels: []string{}}
	for i := range m.Levels {
		got.Scales, got.Translations = append(got.Scales, m.Physical(i).Scale), append(got.Translations, m.Physical(i).Translation)
	}
	for _, axis := range m.Axes {
		got.Units = append(got.Units, axis.Unit)
	}
	for _, d := range m.Channels {
		got.Labels, got.Colors, got.Windows = append(got.Labels, d.Label), append(got.Colors, d.Color), append(got.Windows, []float64{d.Window.Start, d.Window.End})
	}
	for field, expected := range reflect.ValueOf(want.summary).Fields() {
		if own := reflect.ValueOf(got).FieldByName(field.Name).Interface(); !expected.IsNil() && !reflect.DeepEqual(own, expected.Interface()) {
			t.Errorf("%s are %v, want %v", field.Name, own, expected)
		}
	}
	var doc struct{ Attributes map[string]any }
	must(t, json.Unmarshal(n.Document(), &doc))
	for name, expected := range want.Attributes {
		if !reflect.DeepEqual(doc.Attributes[name], expected) {
			t.Errorf("%s is %v, want %v", name, doc.Attributes[name], expected)
		}
	}
}

// wantMissing counts the missing values of an image with one level.
func wantMissing(t *testing.T, root *zarr.Group, want int64) {
	got := new(big.Int)
	for stats, err := range inspect.Summarize(t.Context(), &root.Node, "", inspect.Options{}) {
		must(t, err)
		got.Add(got, cmp.Or(stats.Missing, new(big.Int)))
	}
	if got.Int64() != want {
		t.Errorf("%d values are missing, want %d", got, want)
	}
}
