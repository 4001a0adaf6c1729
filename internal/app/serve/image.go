package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

const (
	maxChannels = 64 // more are a spectrum, and get a slider
	maxOverlays = 32

	// partSide is the side of the squares in which a large chunk without compression is read.
	partSide = 512
)

// An image is what the page needs to draw a group's levels as one picture.
type image struct {
	Axes     []imageAxis `json:"axes"`
	Plane    []int       `json:"plane"`   // the axes down and across
	Channel  int         `json:"channel"` // the axis of Channels, or -1 if they are one
	Channels []channel   `json:"channels"`
	Levels   []level     `json:"levels"`
	Overlays []overlay   `json:"overlays"`
	Remarks  []string    `json:"remarks"` // why label images are left out
}

// An imageAxis has the centre of the finest level's pixel i at First + i*Step.
type imageAxis struct {
	Name  string  `json:"name"`
	Type  string  `json:"type"`
	Unit  string  `json:"unit"`
	First float64 `json:"first"`
	Step  float64 `json:"step"`
}

type channel struct {
	Name   string    `json:"name"`
	Color  string    `json:"color"`  // as RRGGBB
	Window []float64 `json:"window"` // nil if the data have to tell
	Hidden bool      `json:"hidden"`
}

// An overlay is a label image.
type overlay struct {
	Name   string              `json:"name"`
	Levels []level             `json:"levels"`
	Colors map[string][4]uint8 `json:"colors"`
}

// A level is an array, and where it lies on the image's finest. See [multiscale.Placement].
type level struct {
	Path     string    `json:"path"`
	Shape    []int64   `json:"shape"`
	Chunks   []int64   `json:"chunks"` // what is decoded to read one pixel
	ItemSize float64   `json:"itemSize"`
	Axes     []int     `json:"axes"`
	Origin   []float64 `json:"origin"`
	Size     []float64 `json:"size"`
}

// A pyramid is an image whose levels are open.
type pyramid struct {
	*multiscale.Image
	path   string
	arrays []*core.Array
}

func (s *Server) image(ctx context.Context, group *core.Node) (*image, error) {
	p, err := s.openPyramid(ctx, group)
	if err != nil {
		return nil, err
	}
	m := &image{Plane: p.Plane()}
	if m.Levels, err = p.place(p.Image); err != nil {
		return nil, err
	}
	finest := p.Physical(0)
	for i, a := range p.Axes {
		if !number.IsFinite(finest.Translation[i]) || !number.IsFinite(finest.Scale[i]) {
			return nil, fmt.Errorf("the scale along %s is too large", a.Name)
		}
		m.Axes = append(m.Axes, imageAxis{shorten(a.Name, maxCaption), a.Type, shorten(a.Unit, maxCaption), finest.Translation[i], finest.Scale[i]})
	}
	if p.IsLabels {
		m.Channel, m.Overlays = -1, []overlay{p.overlay(m.Levels)}
		return m, nil
	}
	m.Channel, m.Channels = p.channels()
	m.Overlays, m.Remarks = s.overlays(ctx, p)
	return m, nil
}

func (s *Server) openPyramid(ctx context.Context, group *core.Node) (p pyramid, err error) {
	// The paths come first, so that the levels can be opened together.
	p.path = group.Entry().Path
	listed, err := convention.ImageOf(group.Entry().Node, func(string) []int64 { return nil })
	switch {
	case err != nil:
		return p, err
	case listed == nil:
		return p, errors.New("its metadata describe no image")
	case len(listed.Levels) > multiscale.MaxLevels:
		return p, fmt.Errorf("it has more than %d levels", multiscale.MaxLevels)
	}
	p.arrays = make([]*core.Array, len(listed.Levels))
	err = s.env.Tree.Budget.Each(ctx, len(p.arrays), func(i int) error {
		h, err := s.open(ctx, meta.Join(p.path, listed.Levels[i].Path))
		if err == nil {
			p.arrays[i], err = h.Readable()
		}
		if err != nil {
			return fmt.Errorf("the level %s cannot be read: %w", listed.Levels[i].Path, err)
		}
		return nil
	})
	if err != nil {
		return p, err
	}
	if p.Image, err = convention.ImageOf(group.Entry().Node, func(path string) []int64 { return p.arrays[listed.LevelAt(path)].Shape }); err != nil {
		return p, err
	}
	for i, a := range p.arrays {
		switch name := p.Levels[i].Path; {
		case len(a.Shape) != len(p.Axes):
			return p, fmt.Errorf("the level %s has %d dimensions, and the image has %d axes", name, len(a.Shape), len(p.Axes))
		case !picture.Drawable(a.Type):
			return p, fmt.Errorf("the level %s has values of %s, which cannot be drawn", name, a.Type)
		}
	}
	if p.Plane() == nil {
		return p, errors.New("it has only one axis")
	}
	return p, nil
}

// place describes the levels as they lie on base.
func (p pyramid) place(base *multiscale.Image) ([]level, error) {
	levels := make([]level, len(p.arrays))
	for i, a := range p.arrays {
		m, l := newMeter(a), &levels[i]
		*l = level{Path: meta.Join(p.path, p.Levels[i].Path), Shape: a.Shape, Chunks: m.grid.Largest(), ItemSize: m.itemSize}
		if m.inParts {
			l.Chunks = slices.Repeat([]int64{1}, len(a.Shape))
			for _, axis := range p.Plane() {
				l.Chunks[axis] = partSide
			}
		}
		for axis, at := range p.Place(i, base) {
			l.Axes, l.Origin, l.Size = append(l.Axes, at.Axis), append(l.Origin, at.Origin), append(l.Size, at.Size)
			if fault := l.misfit(levels[0], axis, p.Axes[axis].Type); fault != "" {
				return nil, fmt.Errorf("along %s, the level %s %s", p.Axes[axis].Name, p.Levels[i].Path, fault)
			}
		}
	}
	return levels, nil
}

// misfit says why a level would be drawn in a wrong place along an axis of some type, or is "".
func (l level) misfit(first level, axis int, kind string) string {
	size := l.Size[axis]
	spans, whole := float64(l.Shape[axis])*size, float64(first.Shape[axis])*first.Size[axis]
	switch {
	case size <= 0 || !number.IsFinite(size) || !number.IsFinite(l.Origin[axis]):
		return "has a scale that puts it nowhere on the image"
	case kind == multiscale.Channel && spans != whole:
		return fmt.Sprintf("has the length %d, and the first has %d", l.Shape[axis], first.Shape[axis])
	case kind != multiscale.Space || l.Axes[axis] < 0:
		return "" // time goes on while an image is acquired
	case size < 0.99*first.Size[axis]:
		return "is finer than the first"
	case math.Abs(spans-whole) > max(2*size, whole/8): // a crop may add a pixel at each end, and scales may be rounded
		return fmt.Sprintf("spans %.3g times as much as the first, by its length and scale", spans/whole)
	}
	return ""
}

func (p pyramid) channels() (axis int, channels []channel) {
	count, finest := 1, p.arrays[0]
	displays := p.Channels
	if axis = p.AxisOfType(multiscale.Channel); axis >= 0 && finest.Shape[axis] <= maxChannels && !slices.Contains(p.Plane(), axis) {
		count = int(finest.Shape[axis])
	} else if axis >= 0 {
		axis, displays = -1, nil
	}
	// A writer that has not looked at the values gives all that the type holds. Only a photograph needs that, to keep its hues.
	full := multiscale.FullWindow(finest.Type)
	isPhoto := finest.Type.Size() == 1 && slices.EqualFunc(displays[:min(len(displays), 3)], []string{"FF0000", "00FF00", "0000FF"},
		func(d multiscale.Display, color string) bool { return d.Color == color })
	for i := range count {
		var d multiscale.Display
		if i < len(displays) {
			d = displays[i]
		}
		c := channel{Name: shorten(cmp.Or(d.Label, fmt.Sprint("channel ", i)), maxCaption), Color: cmp.Or(d.Color, multiscale.DefaultColor(i, count)), Hidden: d.Hidden}
		if w := d.Window; w != nil && w.Start < w.End && (isPhoto || w.Start != full.Start || w.End != full.End) {
			c.Window = []float64{w.Start, w.End}
		}
		channels = append(channels, c)
	}
	return axis, channels
}

// overlays returns an image's label images, and says why it leaves out others.
func (s *Server) overlays(ctx context.Context, base pyramid) (found []overlay, remarks []string) {
	group, err := s.open(ctx, meta.Join(base.path, convention.LabelsGroup))
	if hierarchy.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, []string{"The labels cannot be read: " + display.WithFlags(err.Error())}
	}
	names := convention.LabelsIn(group.Entry().Node)
	if len(names) > maxOverlays {
		remarks = append(remarks, fmt.Sprintf("Only the first %d of %d label images are offered", maxOverlays, len(names)))
	}
	for _, name := range names[:min(len(names), maxOverlays)] {
		if o, err := s.openOverlay(ctx, meta.Join(group.Entry().Path, name), base.Image); err != nil {
			remarks = append(remarks, fmt.Sprintf("The label image %s is left out: %s", shorten(name, maxCaption), display.WithFlags(err.Error())))
		} else {
			found = append(found, o)
		}
	}
	return found, remarks
}

func (s *Server) openOverlay(ctx context.Context, path string, base *multiscale.Image) (o overlay, err error) {
	group, err := s.open(ctx, path)
	if err != nil {
		return o, err
	}
	p, err := s.openPyramid(ctx, group.Node)
	if err != nil {
		return o, err
	}
	levels, err := p.place(base)
	return p.overlay(levels), err
}

func (p pyramid) overlay(levels []level) overlay {
	_, name := meta.Split(p.path)
	if strings.Trim(name, "0123456789") == "" {
		name = strings.TrimSpace("labels " + name) // beside a value, a number is no name
	}
	o := overlay{Name: shorten(name, maxCaption), Levels: levels, Colors: map[string][4]uint8{}}
	for value, color := range p.Colors {
		o.Colors[strconv.FormatInt(value, 10)] = color
	}
	return o
}
