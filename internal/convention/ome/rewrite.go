package ome

import (
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/nd/index"
)

// Rewrite gives the images of a group the axes and levels of others, in the same order. One without levels goes.
func (Convention) Rewrite(attrs jsondoc.Object, images []*multiscale.Image) jsondoc.Object {
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		var entries []jsondoc.Value
		for i, entry := range own.Get("multiscales").List() {
			if len(images[i].Levels) > 0 {
				entries = append(entries, writeImage(entry.Object(), images[i]).Value())
			}
		}
		if entries == nil {
			return own.Without("multiscales").Without("omero").Without("image-label")
		}
		return own.With("multiscales", jsondoc.ListOf(entries...))
	})
}

// Complete adds what 0.4 asks of an image and earlier versions, or some writers, leave out.
func (c Convention) Complete(attrs jsondoc.Object, images []*multiscale.Image) jsondoc.Object {
	if slices.ContainsFunc(Metadata(attrs).Get("multiscales").List(), isIncomplete) {
		attrs = c.Rewrite(attrs, images)
	}
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		if images[0].IsLabels && own.Get("image-label") == nil {
			return own.With("image-label", jsondoc.Object{}.Value())
		}
		return own
	})
}

// CropDisplay keeps the channels, and the plane that is shown first, true for picks of an image's finest level.
func (Convention) CropDisplay(attrs jsondoc.Object, m *multiscale.Image, picks index.Picks) jsondoc.Object {
	crop := func(omero jsondoc.Object) jsondoc.Object {
		if axis := m.AxisOfType(multiscale.Channel); axis >= 0 && omero.Get("channels").IsList() {
			kept := multiscale.Picked(omero.Get("channels").List(), picks[axis], func(i int) jsondoc.Value {
				return writeChannel(multiscale.Display{}, i, int(picks[axis].Count)).Value()
			})
			omero = omero.With("channels", jsondoc.ListOf(kept...))
		}
		return edit(omero, "rdefs", func(shown jsondoc.Object) jsondoc.Object {
			axes := map[string]int{"defaultT": m.AxisOfType(multiscale.Time), "defaultZ": slices.Index(m.Names(), "z")}
			for key, axis := range axes {
				if at, ok := shown.Get(key).Int(); ok && axis >= 0 {
					p := picks[axis]
					shown = shown.With(key, jsondoc.Of(max(min((at-p.Start)/max(p.Step, 1), p.Count-1), 0)))
				}
			}
			return shown
		})
	}
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return edit(own, "omero", crop) })
}
