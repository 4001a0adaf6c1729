package transfer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// A resolution is a level of a test's image.
type resolution struct {
	shape              []int64
	scale, translation []float64
}

// putImage stores an OME-Zarr 0.4 image whose levels count from 1. axes has a letter for each, and more is further attributes.
func putImage(t testing.TB, s store.Store, path, axes, more string, levels ...resolution) {
	var named, datasets []string
	for _, name := range axes {
		named = append(named, fmt.Sprintf(`{"name":"%c","type":%q}`, name, multiscale.AxisNamed(string(name)).Type))
	}
	putGroup(t, s, path, "{}")
	for i, l := range levels {
		steps := fmt.Sprintf(`{"type":"scale","scale":%s}`, must(json.Marshal(l.scale)))
		if l.translation != nil {
			steps += fmt.Sprintf(`,{"type":"translation","translation":%s}`, must(json.Marshal(l.translation)))
		}
		datasets = append(datasets, fmt.Sprintf(`{"path":"%d","coordinateTransformations":[%s]}`, i, steps))
		counting(t, s, strings.TrimPrefix(fmt.Sprint(path, "/", i), "/"), zarr.ArraySpec{Format: 2, Shape: l.shape, ChunkShape: slices.Repeat([]int64{4}, len(axes))})
	}
	putGroup(t, s, path, fmt.Sprintf(`{"multiscales":[{"version":"0.4","axes":[%s],"datasets":[%s]}]%s}`, strings.Join(named, ","), strings.Join(datasets, ","), more))
}

func putGroup(t testing.TB, s store.Store, path, attributes string) {
	put(t, store.Sub(s, path), ".zgroup", `{"zarr_format":2}`)
	put(t, store.Sub(s, path), ".zattrs", attributes)
}

func attributesOf(t testing.TB, s store.Store, path string) string {
	return string(core.Of(node(t, s, path)).Entry().Attributes().Value().Compact())
}

func wantAttributes(t testing.TB, s store.Store, path, want string) {
	t.Helper()
	if got := attributesOf(t, s, path); !jsondoc.Equal(jsondoc.Value(got), jsondoc.Value(want)) {
		t.Errorf("%q has the attributes\n%s\nwant\n%s", path, got, want)
	}
}

// imageAt returns an image, all of whose levels have to be there.
func imageAt(t testing.TB, s store.Store, path string) *multiscale.Image {
	s = store.Sub(s, path)
	return must(convention.ImageOf(core.Of(node(t, s, "")).Entry().Node, func(level string) []int64 {
		return must(zarr.OpenArray(t.Context(), s, level)).Shape()
	}))
}

// describeLevels gives each level's shape, scale, translation and first value.
func describeLevels(t testing.TB, s store.Store, path string) string {
	m := imageAt(t, s, path)
	text := strings.Join(m.Names(), "")
	for i, l := range m.Levels {
		first := must(zarr.Read[int32](t.Context(), must(zarr.OpenArray(t.Context(), store.Sub(s, path), l.Path))))[0]
		text += fmt.Sprint(" | ", l.Shape, m.Physical(i).Scale, m.Physical(i).Translation, " ", first)
	}
	return text
}

const twoChannels = `,"omero":{"channels":[{"label":"DAPI","color":"0000FF","own":1},{"label":"GFP","color":"00FF00"}],"rdefs":{"defaultZ":3}}`

// cells returns an image with two channels, and labels that have none and start at twice its resolution.
func cells(t testing.TB) store.Store {
	s := memstore.New()
	putImage(t, s, "", "czyx", twoChannels,
		resolution{shape: []int64{2, 4, 16, 12}, scale: []float64{1, 4, 1, 1}},
		resolution{shape: []int64{2, 2, 8, 6}, scale: []float64{1, 8, 2, 2}, translation: []float64{0, 2, 0.5, 0.5}})
	putGroup(t, s, "labels", `{"labels":["nuclei"]}`)
	putImage(t, s, "labels/nuclei", "zyx", `,"image-label":{"version":"0.4"}`,
		resolution{shape: []int64{4, 32, 24}, scale: []float64{4, 0.5, 0.5}},
		resolution{shape: []int64{4, 16, 12}, scale: []float64{4, 1, 1}})
	return s
}

func TestACropIsOneRegionOfAllLevelsAndLabels(t *testing.T) {
	src := cells(t)
	for _, c := range []struct{ selection, where, image, labels string }{
		{"y=4:12", "", "czyx | [2 4 8 12] [1 4 1 1] [0 0 4 0] 49 | [2 2 4 6] [1 8 2 2] [0 2 4.5 0.5] 13", "zyx | [4 16 24] [4 0.5 0.5] [0 4 0] 193 | [4 8 12] [4 1 1] [0 4 0] 49"},
		{"x=3:6", "", "czyx | [2 4 16 3] [1 4 1 1] [0 0 0 3] 4 | [2 2 8 2] [1 8 2 2] [0 2 0.5 2.5] 2", "zyx | [4 32 6] [4 0.5 0.5] [0 0 3] 7 | [4 16 3] [4 1 1] [0 0 3] 4"},
		{"x=4::2", "", "czyx | [2 4 16 4] [1 4 1 2] [0 0 0 4] 5 | [2 2 8 2] [1 8 2 4] [0 2 0.5 4.5] 3", "zyx | [4 32 7] [4 0.5 1] [0 0 4] 9 | [4 16 4] [4 1 2] [0 0 4] 5"},
		{"z=3,c=1", "", "yx | [16 12] [1 1] [0 0] 1345 | [8 6] [2 2] [0.5 0.5] 145", "yx | [32 24] [0.5 0.5] [0 0] 2305 | [16 12] [1 1] [0 0] 577"},
		{"z=0,y=2", "", "cyx | [2 1 12] [1 1 1] [0 2 0] 25 | [2 1 6] [1 2 2] [0 2.5 0.5] 7", "yx | [1 24] [0.5 0.5] [2.5 0] 121 | [1 12] [1 1] [2 0] 25"},
		{"", "c=GFP,z=8:12", "zyx | [2 16 12] [4 1 1] [8 0 0] 1153 | [1 8 6] [8 2 2] [10 0.5 0.5] 145", "zyx | [2 32 24] [4 0.5 0.5] [8 0 0] 1537 | [2 16 12] [4 1 1] [8 0 0] 385"},
	} {
		dst := copied(t, src, transfer.Options{Select: c.selection, Where: c.where})
		if image, labels := describeLevels(t, dst, ""), describeLevels(t, dst, "labels/nuclei"); image != c.image || labels != c.labels {
			t.Errorf("%s%s gives\n%s\n%s\nwant\n%s\n%s", c.selection, c.where, image, labels, c.image, c.labels)
		}
	}
}

func TestACropKeepsTheChannelsTrue(t *testing.T) {
	for selection, want := range map[string]string{
		"c=[1,0],z=2:": `{"channels":[{"label":"GFP","color":"00FF00"},{"label":"DAPI","color":"0000FF","own":1}],"rdefs":{"defaultZ":1}}`,
		"c=0,z=:2":     `{"channels":[{"label":"DAPI","color":"0000FF","own":1}],"rdefs":{"defaultZ":1}}`,
	} {
		if got := member(t, copied(t, cells(t), transfer.Options{Select: selection}), ".zattrs", "omero"); got != want {
			t.Errorf("%s gives %s, want %s", selection, got, want)
		}
	}
}

// unfinished returns an image of 3 time points, 2 channels and 4 slices, of which some frames have come, both channels at each slice.
func unfinished(t testing.TB, frames int) store.Store {
	s := memstore.New()
	putImage(t, s, "", "tczyx", fmt.Sprintf(`,"gozarr_unfinished":{"frames":%d,"order":["t","z","c"]}`, frames),
		resolution{shape: []int64{3, 2, 4, 2, 2}, scale: []float64{1, 1, 1, 1, 1}})
	return s
}

func TestACropOfAnUnfinishedImageCountsItsOwnFrames(t *testing.T) {
	for selection, want := range map[string]string{
		"x=0:1":       `{"frames":19,"order":["t","z","c"]}`,
		"t=1:":        `{"frames":11,"order":["t","z","c"]}`,
		"t=::2,z=1:":  `{"frames":7,"order":["t","z","c"]}`,
		"t=2":         `{"frames":3,"order":["z","c"]}`,
		"c=1":         `{"frames":9,"order":["t","z"]}`,
		"c=[1,0]":     `{"frames":18,"order":["t","z","c"]}`,
		"t=2,c=1,z=1": `{"frames":0,"order":[]}`,
		"t=2,c=0,z=1": "",
		"t=:2":        "",
		"z=0":         "",
	} {
		dst := copied(t, unfinished(t, 19), transfer.Options{Select: selection})
		if got := jsondoc.Value(attributesOf(t, dst, "")).Object().Get("gozarr_unfinished"); string(got) != want {
			t.Errorf("%s gives %s, want %s", selection, got, want)
		}
	}
}

func TestFramesThatNeverCameAreNotJoined(t *testing.T) {
	opts := transfer.Options{Concat: "t"}
	wantError(t, transfer.Join(t.Context(), named("", unfinished(t, 24), unfinished(t, 19)), memstore.New(), "", opts), "the zeros after its 19 frames")
	if got := attributesOf(t, joined(t, named("", unfinished(t, 24), unfinished(t, 24)), opts), ""); strings.Contains(got, "unfinished") {
		t.Errorf("a join of whole time points has the attributes %s", got)
	}
}

func TestLabelsWithoutTrueScalesAreCutAsTheirImageIs(t *testing.T) {
	src := memstore.New()
	putImage(t, src, "", "cyx", "", resolution{shape: []int64{2, 16, 16}, scale: []float64{1, 0.1, 0.1}})
	putImage(t, src, "labels/a", "cyx", "", resolution{shape: []int64{1, 16, 16}, scale: []float64{1, 1, 1}}, resolution{shape: []int64{1, 8, 8}, scale: []float64{1, 1, 1}})
	dst := copied(t, src, transfer.Options{Select: "c=1,x=8:12"})
	if got, want := describeLevels(t, dst, "labels/a"), "yx | [16 4] [1 1] [0 8] 9 | [8 2] [1 1] [0 4] 5"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACropOfACropIsOneCrop(t *testing.T) {
	src := memstore.New()
	putImage(t, src, "", "yx", "", resolution{[]int64{16, 16}, []float64{0.3, 0.3}, []float64{100.1, 50.2}})
	putImage(t, src, "labels/unscaled", "yx", "", resolution{shape: []int64{16, 16}, scale: []float64{1, 1}})
	putImage(t, src, "labels/unmoved", "yx", "", resolution{shape: []int64{16, 16}, scale: []float64{0.3, 0.3}})
	putImage(t, src, "labels/finer", "yx", "", resolution{shape: []int64{32, 32}, scale: []float64{1, 1}}, resolution{shape: []int64{16, 16}, scale: []float64{2, 2}})
	twice := copied(t, copied(t, src, transfer.Options{Select: "y=3:,x=5:"}), transfer.Options{Select: "y=2:9,x=1:7"})
	once := copied(t, src, transfer.Options{Select: "y=5:12,x=6:12"})
	for _, path := range []string{"labels/unscaled/0", "labels/unmoved/0", "labels/finer/1"} {
		sameValues(t, values(t, once, path), values(t, once, "0"))
		sameValues(t, values(t, twice, path), values(t, once, "0"))
	}
}

func TestACoordinateBesideALevelIsCutWithIt(t *testing.T) {
	src := cells(t)
	counting(t, src, "coarse_x", zarr.ArraySpec{Format: 2, Shape: []int64{6}, DimensionNames: []string{"x"}})
	got := must(zarr.Read[int32](t.Context(), must(zarr.OpenArray(t.Context(), copied(t, src, transfer.Options{Select: "x=4:8"}), "coarse_x"))))
	if !slices.Equal(got, []int32{3, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestACropOfASlideLeavesItsThumbnailWhole(t *testing.T) {
	s, slide := memstore.New(), resolution{shape: []int64{16, 12}, scale: []float64{1, 1}}
	putImage(t, s, "", "yx", "", slide)
	putGroup(t, s, "series", "{}")
	putImage(t, s, "series/1", "yx", "", slide)
	putImage(t, s, "series/2", "yx", "", fine)
	for _, opts := range []transfer.Options{{Select: "y=8:12,x=1:3"}, {Where: "y=8:11,x=1:2"}} {
		dst := copied(t, s, opts)
		const cut = "yx | [4 2] [1 1] [8 1] 98"
		for path, want := range map[string]string{"": cut, "series/1": cut, "series/2": "yx | [4 4] [1 1] [0 0] 1"} {
			if got := describeLevels(t, dst, path); got != want {
				t.Errorf("%s%s gives %q the levels %s, want %s", opts.Select, opts.Where, path, got, want)
			}
		}
	}
}

func TestCropsThatLeaveNoImageAreRefused(t *testing.T) {
	for _, c := range []struct{ selection, where, want string }{
		{"x=::-1", "", "rise in even steps"},
		{"z=[0,1,3]", "", "rise in even steps"},
		{"x=5:5", "", "leaves none"},
		{"t=0", "", `no dimension "t"`},
		{"", "t=0", `no dimension "t"`},
		{"c=0", "c=GFP", "selected twice"},
	} {
		wantError(t, transfer.Copy(t.Context(), node(t, cells(t), ""), memstore.New(), "", transfer.Options{Select: c.selection, Where: c.where}), c.want)
	}
	src := cells(t)
	putGroup(t, src, "", strings.Replace(attributesOf(t, src, ""), `"type":"translation"`, `"type":"affine"`, 1))
	wantError(t, transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", transfer.Options{Select: "x=:4"}), "affine")
}

func TestAnImageListsOnlyWhatIsCopied(t *testing.T) {
	src := cells(t)
	putGroup(t, src, "labels", `{"labels":["nuclei","other"]}`)
	putImage(t, src, "labels/other", "yx", "", resolution{shape: []int64{16, 12}, scale: []float64{1, 1}})
	dst := copied(t, src, transfer.Options{Variables: []string{"1", "labels/other"}})
	if m := imageAt(t, dst, ""); len(m.Levels) != 1 || m.Levels[0].Path != "1" {
		t.Errorf("it has the levels %v", m.Levels)
	}
	wantAttributes(t, dst, "labels", `{"labels":["other"]}`)
}

func TestVersionsConvertBothWays(t *testing.T) {
	src := cells(t)
	up := copied(t, src, transfer.Options{Format: 3, Shards: transfer.Shape{Auto: true}})
	wantAttributes(t, up, "labels", `{"ome":{"version":"0.5","labels":["nuclei"]}}`)
	if got := member(t, up, "labels/nuclei/1/zarr.json", "dimension_names"); got != `["z","y","x"]` {
		t.Errorf("a level has the dimensions %s", got)
	}
	down := copied(t, up, transfer.Options{Format: 2})
	migrated := copied(t, src, transfer.Options{})
	must(transfer.Migrate(t.Context(), node(t, migrated, ""), transfer.MigrateOptions{}))
	for _, path := range []string{"", "labels", "labels/nuclei", "0"} {
		wantAttributes(t, down, path, attributesOf(t, src, path))
		wantAttributes(t, migrated, path, attributesOf(t, up, path))
	}
	if got := member(t, down, "0/.zarray", "dimension_separator"); got != `"/"` {
		t.Errorf("a level of 0.4 has the separator %s", got)
	}
	sameValues(t, values(t, down, "1"), values(t, src, "1"))

	// The two versions of a migrated image agree, and an edit must not part them.
	group := must(zarr.OpenGroup(t.Context(), migrated, ""))
	check(t, group.UpdateAttributes(t.Context(), map[string]any{"lab": "B"}))
	wantError(t, group.UpdateAttributes(t.Context(), map[string]any{"omero": map[string]any{}}), "another form")
	put(t, migrated, ".zattrs", strings.Replace(testkit.Contents(t, migrated)[".zattrs"], "DAPI", "Hoechst", 1))
	wantError(t, transfer.Copy(t.Context(), node(t, migrated, ""), memstore.New(), "", transfer.Options{}), "disagree")
}

func TestOldAndCarelessImagesBecomeValid(t *testing.T) {
	src := memstore.New()
	putGroup(t, src, "", `{"bioformats2raw.layout":1,"plate":{"rows":[{"name":"B"}],"columns":[{"name":3}],"wells":[{"path":"B/3"}],"version":"0.1"}}`)
	putGroup(t, src, "OME", `{"series":["B/3/0"]}`)
	putGroup(t, src, "B/3/0", `{"multiscales":[{"version":"0.1","datasets":[{"path":0},{"path":1}]}],"omero":{"channels":[{"window":{"start":"0","end":"9"}}]}}`)
	counting(t, src, "B/3/0/0", zarr.ArraySpec{Format: 2, Shape: []int64{1, 1, 1, 9, 9}})
	counting(t, src, "B/3/0/1", zarr.ArraySpec{Format: 2, Shape: []int64{1, 1, 1, 4, 4}})
	up := copied(t, src, transfer.Options{Format: 3})
	must(transfer.Migrate(t.Context(), node(t, src, ""), transfer.MigrateOptions{}))
	for _, s := range []store.Store{up, src, copied(t, src, transfer.Options{})} {
		wantAttributes(t, s, "", `{"ome":{"version":"0.5","bioformats2raw.layout":3,
			"plate":{"rows":[{"name":"B"}],"columns":[{"name":"3"}],"wells":[{"path":"B/3","rowIndex":0,"columnIndex":0}]}}}`)
		wantAttributes(t, s, "OME", `{"ome":{"version":"0.5","series":["B/3/0"]}}`)
		wantAttributes(t, s, "B/3", `{"ome":{"version":"0.5","well":{"images":[{"path":"0"}]}}}`)
		wantAttributes(t, s, "B/3/0", `{"ome":{"version":"0.5","omero":{"channels":[{"window":{"start":0,"end":9,"min":0,"max":9}}]},"multiscales":[{
			"axes":[{"name":"t","type":"time"},{"name":"c","type":"channel"},{"name":"z","type":"space"},{"name":"y","type":"space"},{"name":"x","type":"space"}],
			"datasets":[{"path":"0","coordinateTransformations":[{"type":"scale","scale":[1,1,1,1,1]}]},{"path":"1","coordinateTransformations":[{"type":"scale","scale":[1,1,1,2,2]}]}]}]}}`)
	}
}

func TestAnImageOfNeitherVersionIsMended(t *testing.T) {
	src := memstore.New()
	counting(t, src, "0", zarr.ArraySpec{Shape: []int64{4, 4}})
	put(t, src, "zarr.json", `{"zarr_format":3,"node_type":"group","attributes":{"multiscales":[{"version":"0.4",
		"axes":[{"name":"y","type":"space"},{"name":"x","type":"space"}],"datasets":[{"path":"0","coordinateTransformations":[{"type":"scale","scale":[1,1]}]}]}]}}`)
	dst := copied(t, src, transfer.Options{})
	must(transfer.Migrate(t.Context(), node(t, src, ""), transfer.MigrateOptions{}))
	for _, s := range []store.Store{src, dst} {
		if v, names := imageAt(t, s, "").Version, member(t, s, "0/zarr.json", "dimension_names"); v != "0.5" || names != `["y","x"]` {
			t.Errorf("it has the version %s and the dimensions %s", v, names)
		}
	}
}

func TestAttributesThatOnlySoundLikeAnImagesStay(t *testing.T) {
	const attributes = `{"labels":["cat","dog"],"series":["a"],"well":{"depth":3},"plate":7,"omero":"x","multiscales":{"tiles":1}}`
	src := memstore.New()
	putGroup(t, src, "", attributes)
	wantAttributes(t, copied(t, src, transfer.Options{Format: 3}), "", attributes)
}

func TestAPyramidOfMapsIsADatasetAndNoImage(t *testing.T) {
	const attributes = `{"multiscales":[{"datasets":[{"path":"0","pixels_per_tile":128}],"type":"reduce"}]}`
	src := memstore.New()
	putGroup(t, src, "", attributes)
	counting(t, src, "0/rain", zarr.ArraySpec{Format: 2, Shape: []int64{3, 2, 2}, DimensionNames: []string{"month", "y", "x"}})
	dst := copied(t, src, transfer.Options{Format: 3, Select: "month=1:"})
	must(transfer.Migrate(t.Context(), node(t, src, ""), transfer.MigrateOptions{}))
	wantAttributes(t, dst, "", attributes)
	wantAttributes(t, src, "", attributes)
}

func TestALaterVersionIsNotTakenForAnEarlierOne(t *testing.T) {
	src := memstore.New()
	put(t, src, "zarr.json", `{"zarr_format":3,"node_type":"group","attributes":{"ome":{"version":"0.6","multiscales":[{"datasets":[{"path":"0"}]}]}}}`)
	wantAttributes(t, copied(t, src, transfer.Options{}), "", attributesOf(t, src, ""))
	for _, opts := range []transfer.Options{{Format: 2}, {Levels: 2}, {Select: "x=1:"}} {
		wantError(t, transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", opts), `OME-Zarr "0.6"`)
	}
}

func TestAnImageNeedsNeitherAListingNorConsolidatedMetadata(t *testing.T) {
	for root, attributes := range map[string]string{
		"":      attributesOf(t, cells(t), ""),
		"B/3/0": `{"plate":{"rows":[{"name":"B"}],"columns":[{"name":"3"}],"wells":[{"path":"B/3","rowIndex":0,"columnIndex":0}]}}`,
		"0":     `{"bioformats2raw.layout":3}`,
	} {
		src := memstore.New()
		putGroup(t, src, "", attributes)
		if root == "B/3/0" {
			putGroup(t, src, "B/3", `{"well":{"images":[{"path":"0"}]}}`)
		}
		for key, text := range testkit.Contents(t, cells(t)) {
			put(t, store.Sub(src, root), key, text)
		}
		opts := transfer.Options{Select: "y=4:12", Format: 3}
		sameBytes(t, copied(t, unlisted{src}, opts), copied(t, src, opts))
	}
	src := memstore.New()
	putGroup(t, src, "", `{"labels":["cat"]}`)
	wantError(t, transfer.Copy(t.Context(), node(t, unlisted{src}, ""), memstore.New(), "", transfer.Options{}), "cannot list")
}

func TestAPlainArrayGetsTheAxesOfAnImage(t *testing.T) {
	src := memstore.New()
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{3, 8, 8}})
	dst := copied(t, src, transfer.Options{Levels: transfer.AutoLevels, Chunks: transfer.Shape{Names: []string{"z", "x"}, Lengths: []int64{1, 4}}})
	if got, want := describeLevels(t, dst, ""), "zyx | [3 8 8] [1 1 1] [0 0 0] 1 | [2 4 4] [2 2 2] [0.5 0.5 0.5] 38"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
