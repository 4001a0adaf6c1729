package ome

import (
	"errors"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

// editMetadata changes what [Metadata] returns, in its place.
func editMetadata(attrs jsondoc.Object, change func(own jsondoc.Object) jsondoc.Object) jsondoc.Object {
	if isNamespaced(attrs) {
		return edit(attrs, namespace, change)
	}
	return change(attrs)
}

// Reshaped returns the attributes of an image's group with other axes or levels. All else stays.
func (Convention) Reshaped(attrs jsondoc.Object, m *multiscale.Image) (jsondoc.Object, error) {
	if len(Metadata(attrs).Get("multiscales").List()) > 1 {
		return nil, errors.New("the OME-Zarr attribute multiscales lists several pyramids, and only a single one can be given other axes or levels")
	}
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		return editEach(own, "multiscales", func(_ int, entry jsondoc.Object) jsondoc.Object {
			if isEarly(text(entry.Get("version"))) {
				entry = entry.With("version", jsondoc.Of(versions[2]))
			}
			return writeImage(entry, m)
		})
	}), nil
}

// isEarly reports whether a version is from before levels had scales.
func isEarly(version string) bool { return version == "0.1" || version == "0.2" || version == "0.3" }

// JoinChannels returns the attributes of an image that has the channels of several, which have the given
// attributes and numbers of channels. One that is not described gets the window.
func (Convention) JoinChannels(attrs jsondoc.Object, parts []jsondoc.Object, counts []int64, window *multiscale.Window) jsondoc.Object {
	const most = 1 << 16
	var total int64
	described := false
	for i, part := range parts {
		total, described = total+counts[i], described || Metadata(part).Get("omero") != nil
	}
	if !described || total > most {
		return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return own.Without("omero") })
	}
	var channels []jsondoc.Value
	for i, part := range parts {
		own := Metadata(part).Get("omero").Object().Get("channels").List()
		for c := range int(counts[i]) {
			if c < len(own) {
				channels = append(channels, own[c])
			} else {
				channels = append(channels, writeChannel(multiscale.Display{Window: window}, len(channels), int(total)).Value())
			}
		}
	}
	omero := Metadata(attrs).Get("omero").Object().With("channels", jsondoc.ListOf(channels...))
	// Images of one channel are all white, which would tell none from the others.
	if displays := readChannels(omero); total > 1 && !slices.ContainsFunc(displays, func(d multiscale.Display) bool { return d.Color != displays[0].Color }) {
		omero = editEach(omero, "channels", func(i int, c jsondoc.Object) jsondoc.Object {
			return withText(c, "color", multiscale.DefaultColor(i, int(total)))
		})
		omero = edit(omero, "rdefs", func(rdefs jsondoc.Object) jsondoc.Object { return withText(rdefs, "model", "color") })
	}
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return own.With("omero", omero.Value()) })
}

// WithoutImage returns attributes without those of an image's levels and channels.
func (Convention) WithoutImage(attrs jsondoc.Object) jsondoc.Object {
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return own.Without("multiscales").Without("omero") })
}
