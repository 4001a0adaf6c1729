package transfer_test

import (
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// maskValues are two slices whose blocks have the most frequent values 8, 4, 0 and 2, and other means.
var maskValues = []int32{
	8, 8, 4, 4, 8, 0, 4, 40, 0, 0, 2, 2, 0, 12, 2, 2,
	8, 8, 4, 4, 8, 0, 4, 40, 0, 0, 2, 2, 0, 12, 2, 2,
}

// putMask stores an image that says neither that it has labels, nor how large its pixels are.
func putMask(t *testing.T, s store.Store, path string) {
	putImage(t, s, path, "zyx", "", resolution{shape: []int64{2, 4, 4}, scale: []float64{1, 1, 1}})
	check(t, zarr.Write(t.Context(), must(zarr.OpenArray(t.Context(), store.Sub(s, path), "0")), maskValues))
}

// thickSlices returns an image whose second level does not halve z.
func thickSlices(t *testing.T, format int) store.Store {
	s := memstore.New()
	putImage(t, s, "", "czyx", "", resolution{shape: []int64{2, 2, 4, 4}, scale: []float64{1, 4, 0.5, 0.5}, translation: []float64{0, 0, 10, 0}})
	return copied(t, s, transfer.Options{Levels: 2, Format: format})
}

func TestAMaskThatIsCopiedAmongAnImagesLabelsBecomesOne(t *testing.T) {
	masks := memstore.New()
	putMask(t, masks, "image")
	plain := must(zarr.CreateArray(t.Context(), masks, "array", zarr.ArraySpec{Format: 2, Shape: []int64{2, 4, 4}, DataType: dtype.Int32}))
	check(t, zarr.Write(t.Context(), plain, maskValues))
	for format, list := range map[int]string{2: `{"labels":["image","array"]}`, 3: `{"ome":{"version":"0.5","labels":["image","array"]}}`} {
		s := thickSlices(t, format)
		for _, name := range []string{"image", "array"} {
			at, opts := "labels/"+name, transfer.Options{Levels: transfer.AutoLevels, Format: format}
			check(t, transfer.Copy(t.Context(), node(t, masks, name), s, at, opts))
			opts.Overwrite = true
			check(t, transfer.Copy(t.Context(), node(t, masks, name), s, at, opts))
			opts.Overwrite, opts.Resume = false, true
			check(t, transfer.Copy(t.Context(), node(t, masks, name), s, at, opts))

			wantPixels(t, s, at+"/1", 8, 4, 0, 2, 8, 4, 0, 2)
			const want = "zyx | [2 4 4] [4 0.5 0.5] [0 10 0] 8 | [2 2 2] [4 1 1] [0 10.25 0.25] 8"
			if got := describeLevels(t, s, at); got != want || !imageAt(t, s, at).IsLabels {
				t.Errorf("v%d: %s has the levels %s and the attributes %s", format, at, got, attributesOf(t, s, at))
			}
		}
		wantAttributes(t, s, "labels", list)
	}
}

func TestLabelsThatStateTheirPixelsKeepThem(t *testing.T) {
	mask, s := memstore.New(), thickSlices(t, 2)
	putImage(t, mask, "", "zyx", "", resolution{shape: []int64{1, 4, 8}, scale: []float64{1, 3, 1}})
	check(t, transfer.Copy(t.Context(), node(t, mask, ""), s, "labels/part", transfer.Options{}))
	if got := describeLevels(t, s, "labels/part"); got != "zyx | [1 4 8] [1 3 1] [0 0 0] 1" {
		t.Errorf("it has the levels %s", got)
	}
	wantAttributes(t, s, "labels", `{"labels":["part"]}`)
}

func TestAPyramidOfLabelsAloneFollowsTheirImage(t *testing.T) {
	s := thickSlices(t, 2)
	putGroup(t, s, "labels", `{"labels":["cells"]}`)
	putMask(t, s, "labels/cells")
	opts := transfer.Options{Levels: 3}
	notes := must(transfer.NewPyramidPlan(t.Context(), node(t, s, "labels/cells"), opts)).Notes()
	if !strings.Contains(strings.Join(notes, "\n"), "as many levels as the image that it labels, which has 2") {
		t.Errorf("the notes are %q", notes)
	}
	check(t, transfer.Pyramid(t.Context(), node(t, s, "labels/cells"), opts))
	wantPixels(t, s, "labels/cells/1", 8, 4, 0, 2, 8, 4, 0, 2)
	if got := describeLevels(t, s, "labels/cells"); got != "zyx | [2 4 4] [1 1 1] [0 0 0] 8 | [2 2 2] [1 2 2] [0 0.5 0.5] 8" {
		t.Errorf("it has the levels %s", got)
	}
}

func TestAFolderThatIsOnlyCalledLabelsChangesNoMean(t *testing.T) {
	s := must(filestore.Open(t.TempDir()))
	putMask(t, s, "labels/photo.zarr")
	check(t, transfer.Copy(t.Context(), node(t, s, "labels/photo.zarr"), s, "labels/copy", transfer.Options{Levels: 2}))
	wantPixels(t, s, "labels/copy/1", 6, 13, 3, 2)
	wantAttributes(t, s, "labels", `{}`)
}
