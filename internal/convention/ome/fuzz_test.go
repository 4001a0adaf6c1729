package ome

import (
	"errors"
	"testing"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// Whatever is read can be cropped, halved and converted, and is then read again with as many levels.
func FuzzImages(f *testing.F) {
	f.Add(`{"multiscales":[{"version":"0.1","datasets":[{"path":0},{"path":"1"}]}],"omero":{"channels":[{"window":{"start":"0","end":9}}],"rdefs":{"defaultZ":1}}}`)
	f.Add(`{"multiscales":[{"axes":["c","y","x"],"datasets":[{"path":"0"}]}],"image-label":{"colors":[{"label-value":1,"rgba":[1,2,3,4]}]}}`)
	f.Add(`{"ome":{"version":"0.5","multiscales":[{"axes":[{"name":"t"},{"name":"y","type":"space","unit":"meter"},{"name":"x"}],"coordinateTransformations":[{"type":"scale","scale":[1e90,1,0]}],
		"datasets":[{"path":"0","coordinateTransformations":[{"type":"scale","scale":[1,-2,1e100]},{"type":"translation","translation":[0,1,1e100]}]},{"path":"1"}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := jsondoc.Parse([]byte(text), 32)
		if err != nil {
			return
		}
		var c Convention
		shapeOf := func(path string) []int64 { return map[string][]int64{"0": {3, 9, 8}, "1": {3, 5, 4}}[path] }
		images, _ := c.Images(meta.Group(3).WithAttributes(v.Object()), shapeOf)
		if len(images) != 1 || images[0].Levels[0].Shape == nil {
			return
		}
		region, err := images[0].Region(index.Box([]int64{1, 2, 3}, []int64{2, 3, 4}))
		if err != nil {
			t.Fatal(err)
		}
		cropped, picks, err := region.Crop(images[0])
		if err != nil {
			return
		}
		attrs := c.CropDisplay(v.Object(), images[0], picks[0])
		coarser := cropped.Coarser(cropped.Levels[0])
		coarser.Path = "new/level"
		cropped.Levels, images[0] = append(cropped.Levels, coarser), cropped
		attrs, _ = c.Convert(c.Rewrite(attrs, images), "", 3)
		if again, err := c.Images(meta.Group(3).WithAttributes(attrs), shapeOf); !errors.Is(err, errTooLarge) && (len(again) != 1 || len(again[0].Levels) != len(cropped.Levels)) {
			t.Errorf("%s: %v", attrs.Value(), err)
		}
	})
}
