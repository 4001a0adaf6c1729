package ome_test

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store/memstore"
)

func TestAnImageOpensAsItWasDescribed(t *testing.T) {
	for format, version := range map[int]string{2: "0.4", 3: "0.5"} {
		ctx, where := t.Context(), memstore.New()
		spec := ome.Spec{
			Name: `<"embryo">`, DataType: dtype.Float32, Format: format, Levels: 2,
			Axes: []ome.Axis{
				{Name: "stain", Type: "channel", Length: 2, Spacing: 1},
				{Name: "row", Type: "space", Length: 3, Unit: "micrometer", Spacing: 0.5, Origin: -100},
				{Name: "column", Type: "space", Length: 4, Unit: "micrometer", Spacing: 0.5},
			},
			Channels: []ome.Channel{{Label: "DAPI", Color: "0000FF", Black: 100, White: 900}, {Color: "FF8800", White: 1, Hidden: true}},
		}
		must(t, ok(ome.NewStream[float32](ctx, where, "a/b", spec))(t).Close(ctx))
		m := ok(ome.Open(ctx, where, "a/b"))(t)
		if m.Name != spec.Name || m.Version != version || !reflect.DeepEqual(m.Axes, spec.Axes) || !reflect.DeepEqual(m.Channels, spec.Channels) {
			t.Errorf("the image is %+v", m)
		}
		if l := m.Levels[1]; fmt.Sprint(l.Array.Shape(), l.Scale, l.Translation) != "[2 2 2] [1 1 1] [0 -99.75 0.25]" {
			t.Errorf("the second level is %v, of the shape %v", l, l.Array.Shape())
		}
		if labels, paths := ok(m.Labels(ctx))(t), ok(ome.List(ctx, m.Group))(t); fmt.Sprintf("%q %q", labels, paths) != `[] [""]` {
			t.Errorf("it has the labels %q and the images %q", labels, paths)
		}
		if !strings.Contains(string(m.Levels[0].Array.Document()), `separator": "/"`) {
			t.Errorf("the keys are not nested: %s", m.Levels[0].Array.Document())
		}
	}
}

const (
	v2Group = `{"zarr_format": 2}`
	v2Array = `{"zarr_format": 2, "shape": [4, 4], "chunks": [4, 4], "dtype": "|u1", "fill_value": 0, "order": "C", "filters": null, "compressor": null}`
)

func TestListFindsASeries(t *testing.T) {
	for want, index := range map[string]string{"[0 1]": `{}`, "[3 0]": `{"series": ["3", "../out", "0"]}`} {
		where := testkit.Holding(t, map[string]string{
			".zgroup": v2Group, ".zattrs": `{"bioformats2raw.layout": 3}`, "OME/.zgroup": v2Group, "OME/.zattrs": index,
			"0/.zgroup": v2Group, "1/.zgroup": v2Group, "3/.zgroup": v2Group,
		})
		if got := ok(ome.List(t.Context(), ok(zarr.OpenGroup(t.Context(), where, ""))(t)))(t); fmt.Sprint(got) != want {
			t.Errorf("the series is %q, want %s", got, want)
		}
	}
}

func TestListFindsTheOtherImagesOfATIFFFile(t *testing.T) {
	const image = `{"multiscales": [{"axes": ["y", "x"], "datasets": [{"path": "0"}]}]}`
	objects := map[string]string{"series/.zgroup": v2Group, "series/notes/.zgroup": v2Group}
	for _, at := range []string{"", "series/0/", "series/2/", "series/10/"} {
		objects[at+".zgroup"], objects[at+".zattrs"], objects[at+"0/.zarray"] = v2Group, image, v2Array
	}
	got := ok(ome.List(t.Context(), ok(zarr.OpenGroup(t.Context(), testkit.Holding(t, objects), ""))(t)))(t)
	if want := `["" "series/0" "series/2" "series/10"]`; fmt.Sprintf("%q", got) != want {
		t.Errorf("the images are %q, want %s", got, want)
	}
}

func TestWhatIsNoImageIsRefusedWithTheCause(t *testing.T) {
	for want, attrs := range map[string]string{
		"/ is no OME-Zarr image":   `{}`,
		"has no levels":            `{"multiscales": [{"datasets": []}]}`,
		"a level of the image /: ": `{"multiscales": [{"axes": ["y", "x"], "datasets": [{"path": "0"}, {"path": "1"}]}]}`,
		"has the shape [4 4], but": `{"multiscales": [{"axes": ["z", "y", "x"], "datasets": [{"path": "0"}]}]}`,
	} {
		where := testkit.Holding(t, map[string]string{".zgroup": v2Group, ".zattrs": attrs, "0/.zarray": v2Array})
		if _, err := ome.Open(t.Context(), where, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
	for attrs, isAbsent := range map[string]bool{`{}`: false, `{"plate": {"wells": [{"path": "A/1"}]}}`: true} {
		where := testkit.Holding(t, map[string]string{".zgroup": v2Group, ".zattrs": attrs})
		if _, err := ome.List(t.Context(), ok(zarr.OpenGroup(t.Context(), where, ""))(t)); err == nil || errors.Is(err, fs.ErrNotExist) != isAbsent {
			t.Errorf("List of %s gives %v", attrs, err)
		}
	}
}
