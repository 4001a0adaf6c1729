package ome

import (
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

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
