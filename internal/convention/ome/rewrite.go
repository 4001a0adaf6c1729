package ome

import (
	"errors"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/nd/index"
)

// editMetadata changes what [Metadata] returns, in its place.
func editMetadata(attrs jsondoc.Object, change func(own jsondoc.Object) jsondoc.Object) jsondoc.Object {
	if isNamespaced(attrs) {
		return edit(attrs, namespace, change)
	}
	return change(attrs)
}

// Rewrite gives the images of a group the axes and levels of others, in the same order. One without levels goes.
func (Convention) Rewrite(attrs jsondoc.Object, images []*multiscale.Image) jsondoc.Object {
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		var entries []jsondoc.Value
		for i, v := range own.Get("multiscales").List() {
			entry := v.Object()
			if isEarly(text(entry.Get("version"))) {
				entry = entry.With("version", jsondoc.Of(versions[2]))
			}
			if len(images[i].Levels) > 0 {
				entries = append(entries, writeImage(entry, images[i]).Value())
			}
		}
		if entries == nil {
			return own.Without("multiscales").Without("omero").Without("image-label")
		}
		return own.With("multiscales", jsondoc.ListOf(entries...))
	})
}

// Reshaped is Rewrite for a group that has to have one image.
func (c Convention) Reshaped(attrs jsondoc.Object, m *multiscale.Image) (jsondoc.Object, error) {
	if len(Metadata(attrs).Get("multiscales").List()) > 1 {
		return nil, errors.New("the OME-Zarr attribute multiscales lists several pyramids, and only a single one can be given other axes or levels")
	}
	return c.Rewrite(attrs, []*multiscale.Image{m}), nil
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

// WithoutLevels takes those that are gone out of a group's images. It fails if one would have none left.
func (Convention) WithoutLevels(attrs jsondoc.Object, gone func(path string) bool) (_ jsondoc.Object, err error) {
	attrs = editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		return editEach(own, "multiscales", func(_ int, entry jsondoc.Object) jsondoc.Object {
			all := entry.Get("datasets").List()
			left := slices.DeleteFunc(slices.Clone(all), func(v jsondoc.Value) bool {
				at, ok := memberPath(v.Object().Get("path"))
				return ok && gone(at)
			})
			if len(left) == len(all) {
				return entry
			} else if len(left) == 0 {
				err = errors.New("the image would have no level left: delete the whole image")
			}
			return entry.With("datasets", jsondoc.ListOf(left...))
		})
	})
	return attrs, err
}

// WithoutImage returns attributes without those of an image's levels and channels.
func (Convention) WithoutImage(attrs jsondoc.Object) jsondoc.Object {
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return own.Without("multiscales").Without("omero") })
}
