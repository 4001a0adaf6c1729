package tiff

import (
	"context"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// A shaped description is tifffile's: the shape of the array that was saved, and perhaps a letter for each axis.
type shaped struct {
	Shape     []int64
	Axes      string
	Truncated bool // only the first plane has a page
}

const maxRank = 64

func isShaped(description string) bool {
	return strings.HasPrefix(description, "{") && strings.Contains(description, `"shape"`)
}

// shapedImage returns the image that starts at p, and how many pages of chain it takes.
func shapedImage(ctx context.Context, p *page, chain []int64) (*image, int, error) {
	description, err := p.text(ctx, imageDescription, maxAttribute)
	if err != nil {
		return nil, 0, err
	}
	s, ok := parseShaped(description)
	m := new(image)
	if !ok || !s.arrange(m, p.form) {
		return nil, 0, errStale
	}
	l, pages, err := following(ctx, p, m.stack, chain, s.Truncated)
	if err != nil {
		return nil, 0, err
	}
	m.levels = []level{l}
	return m, pages, m.useResolution(ctx)
}

func parseShaped(description string) (s shaped, ok bool) {
	// Python's JSON may have a bare NaN among the user's own values.
	doc, err := jsondoc.Parse([]byte(description), maxRank)
	if err != nil {
		return s, false
	}
	s.Shape, ok = doc.Object().Get("shape").Ints()
	s.Axes, _ = doc.Object().Get("axes").Text()
	s.Truncated = string(doc.Object().Get("truncated")) == "true"
	if !ok || len(s.Shape) == 0 || len(s.Shape) > maxRank || slices.Min(s.Shape) < 1 {
		return s, false
	}
	if s.Axes = strings.ToLower(s.Axes); len(s.Axes) != len(s.Shape) {
		s.Axes = strings.Repeat("q", len(s.Shape))
	}
	return s, true
}

// arrange sets the axes of an image, and reports whether the shape ends in that of the pages.
func (s shaped) arrange(m *image, f form) bool {
	dims := make([]dimension, len(s.Shape))
	for i, length := range s.Shape {
		dims[i] = dimension{s.Axes[i], length}
	}
	own := m.dimensions(f)
	named := slices.Clone(own)
	for i, d := range slices.Backward(own) {
		for len(dims) > 0 && dims[len(dims)-1].length == 1 && d.length > 1 {
			dims = dims[:len(dims)-1]
		}
		if last := len(dims) - 1; last >= 0 && dims[last].length == d.length {
			if d.axis != 'c' {
				named[i].axis = dims[last].axis
			}
			dims = dims[:last]
		} else if d.length > 1 {
			return false
		}
	}
	// The letters may say that a page is no plane in y and x, as with "YXC".
	letters, within := axesOf(slices.Concat(dims, named)), axesOf(named)
	if f.samples > 1 {
		within = strings.Replace(within, "c", "", 1)
	}
	once := func(letter byte) bool {
		return strings.IndexByte("tczyx", letter) >= 0 && strings.Count(letters, string(letter)) == 1
	}
	taken := "yx"
	if once('y') && once('x') && once(within[0]) && once(within[1]) {
		m.within, taken = within, within
	}
	m.stack = nameRest(dims, taken, f.samples > 1)
	return true
}

func axesOf(dims []dimension) string {
	letters := make([]byte, len(dims))
	for i, d := range dims {
		letters[i] = d.axis
	}
	return string(letters)
}

// nameRest gives an axis to the dimensions that have none of ours, or one that is taken. One
// is z, two are t and z, and three are t, c and z, as far as those are free. Any more share the first.
func nameRest(dims []dimension, taken string, hasSamples bool) []dimension {
	isNamed := func(d dimension) bool {
		return strings.IndexByte("tczyx", d.axis) >= 0 && strings.IndexByte(taken, d.axis) < 0
	}
	free := slices.DeleteFunc([]byte("ztc"), func(axis byte) bool {
		return strings.IndexByte(axesOf(dims)+taken, axis) >= 0 || axis == 'c' && hasSamples
	})
	unnamed := func() int { return len(slices.DeleteFunc(slices.Clone(dims), isNamed)) }
	if unnamed() > len(free) {
		dims = slices.DeleteFunc(dims, func(d dimension) bool { return d.length == 1 && !isNamed(d) })
	}
	rest := unnamed()
	free = free[:min(rest, len(free))]
	free = slices.DeleteFunc([]byte("tcz"), func(axis byte) bool { return !slices.Contains(free, axis) })
	if len(free) == 0 {
		free = slices.DeleteFunc([]byte("tcz"), func(axis byte) bool { return strings.IndexByte(taken, axis) >= 0 })[:1]
	}
	for i, d := range dims {
		if !isNamed(d) {
			dims[i].axis = free[max(len(free)-rest, 0)]
			rest--
		}
	}
	return dims
}
