package ome

import (
	"cmp"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

// Describe returns the attributes of the group of a new image, in the version that goes with a version of Zarr.
func (c Convention) Describe(m *multiscale.Image, format int) jsondoc.Object {
	own := jsondoc.Object{{Name: "multiscales", Value: jsondoc.ListOf(writeImage(nil, m).Value())}}
	if len(m.Channels) > 0 {
		channels := make([]jsondoc.Value, len(m.Channels))
		for i, d := range m.Channels {
			channels[i] = writeChannel(d, i, len(channels)).Value()
		}
		own = own.With("omero", jsondoc.Object{{Name: "channels", Value: jsondoc.ListOf(channels...)}}.Value())
	}
	if m.IsLabels {
		own = own.With("image-label", jsondoc.Object{}.Value())
	}
	return inVersion(nil, own, format)
}

// edit changes a member of o, if that is an object.
func edit(o jsondoc.Object, name string, change func(jsondoc.Object) jsondoc.Object) jsondoc.Object {
	if v := o.Get(name); v.IsObject() {
		return o.With(name, change(v.Object()).Value())
	}
	return o
}

// editEach changes the objects in a member of o, if that is a list.
func editEach(o jsondoc.Object, name string, change func(i int, item jsondoc.Object) jsondoc.Object) jsondoc.Object {
	if !o.Get(name).IsList() {
		return o
	}
	items := o.Get(name).List()
	for i, v := range items {
		if v.IsObject() {
			items[i] = change(i, v.Object()).Value()
		}
	}
	return o.With(name, jsondoc.ListOf(items...))
}

// writeImage puts an image's axes and levels into its entry in multiscales. Whatever else that says of them stays.
func writeImage(entry jsondoc.Object, m *multiscale.Image) jsondoc.Object {
	before := func(list, key, name string) jsondoc.Object {
		items := entry.Get(list).List()
		if i := slices.IndexFunc(items, func(v jsondoc.Value) bool { return text(v.Object().Get(key)) == name }); i >= 0 {
			return items[i].Object()
		}
		return nil
	}
	var axes, datasets []jsondoc.Value
	for _, a := range m.Axes {
		axes = append(axes, withText(withText(withText(before("axes", "name", a.Name), "name", a.Name), "type", a.Type), "unit", a.Unit).Value())
	}
	for _, l := range m.Levels {
		datasets = append(datasets, withTransform(withText(before("datasets", "path", l.Path), "path", l.Path), l.Transform).Value())
	}
	keepsPlace := m.Placed && len(entry.Get("axes").List()) == len(axes)
	entry = withText(entry, "name", m.Name).With("axes", jsondoc.ListOf(axes...)).With("datasets", jsondoc.ListOf(datasets...))
	if m.Method != "" {
		entry = withText(entry, "type", m.Method).Without("metadata")
	}
	if keepsPlace {
		return entry
	}
	return withTransform(entry, m.Outer)
}

func withText(o jsondoc.Object, name, value string) jsondoc.Object {
	if value == "" {
		return o
	}
	return o.With(name, jsondoc.Of(value))
}

func withTransform(holder jsondoc.Object, t multiscale.Transform) jsondoc.Object {
	step := func(kind string, values []float64) jsondoc.Value {
		return jsondoc.Object{{Name: "type", Value: jsondoc.Of(kind)}, {Name: kind, Value: jsondoc.Of(values)}}.Value()
	}
	switch {
	case t.Scale == nil:
		return holder.Without(transformsKey)
	case t.Translation == nil:
		return holder.With(transformsKey, jsondoc.ListOf(step("scale", t.Scale)))
	}
	return holder.With(transformsKey, jsondoc.ListOf(step("scale", t.Scale), step("translation", t.Translation)))
}

// writeChannel describes channel i of n. The specification demands a colour and a window.
func writeChannel(d multiscale.Display, i, n int) jsondoc.Object {
	w := cmp.Or(d.Window, &multiscale.Window{End: 1, Max: 1})
	window := jsondoc.Object{
		{Name: "start", Value: jsondoc.Of(w.Start)}, {Name: "end", Value: jsondoc.Of(w.End)},
		{Name: "min", Value: jsondoc.Of(w.Min)}, {Name: "max", Value: jsondoc.Of(w.Max)},
	}
	color := cmp.Or(d.Color, multiscale.DefaultColor(i, n))
	return withText(nil, "label", d.Label).With("color", jsondoc.Of(color)).With("window", window.Value()).With("active", jsondoc.Of(!d.Hidden))
}
