package coordinate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// ChooseInImage applies a condition to an axis of an image, and gives positions of the finest level,
// which has to be measured. Channels go by their names, and pixels by where their centres lie.
func ChooseInImage(m *multiscale.Image, cond Condition) (Choice, error) {
	return (&Level{Image: m}).choose(cond)
}

// A Level is an array's place in an image.
type Level struct {
	Image  *multiscale.Image
	Number int
}

func (l *Level) choose(cond Condition) (Choice, error) {
	c, err := l.coordinate(cond.Name)
	if err != nil {
		return Choice{}, err
	}
	return c.Choose(cond)
}

// coordinate makes that of an axis from what the image says of it.
func (l *Level) coordinate(name string) (*Coordinate, error) {
	m, level := l.Image, l.Image.Levels[l.Number]
	axis, err := index.Axis(name, m.Names())
	switch {
	case err != nil:
		return nil, err
	case level.Shape == nil:
		return nil, fmt.Errorf("the image's level %s is no array with the axes %q", level.Path, m.Names())
	case level.Shape[axis] > maxValues:
		return nil, fault.FixedLimit("the number of positions along "+name, maxValues)
	}
	c, length := &Coordinate{Name: name, Dimension: name}, int(level.Shape[axis])
	if m.Axes[axis].Type == multiscale.Channel {
		c.Coding, c.Values = coding.Plain(dtype.String), dtype.Values{Strings: make([]string, length)}
		if copy(c.Values.Strings, m.ChannelNames()) == 0 {
			return nil, fmt.Errorf("the channels along %q have no names: select by position", name)
		}
		return c, nil
	}
	c.Coding, c.Values = coding.Plain(dtype.Float64), element.Make(dtype.Float64, length)
	c.Coding.Units = m.Axes[axis].Unit
	t, floats := m.Physical(l.Number), number.Of(dtype.Float64)
	// Ten digits of a pixel are kept, so that the fourth of 0.1 lies at 0.3, and not at 0.30000000000000004.
	digits := math.Pow(10, 10-math.Floor(math.Log10(math.Abs(t.Scale[axis]))))
	for i := range length {
		x := t.Translation[axis] + float64(i)*t.Scale[axis]
		if digits >= 1 && math.Abs(x*digits) < 1<<53 {
			x = math.Round(x*digits) / digits
		}
		floats.Store(c.Values.Bytes, i, number.FloatValue(x), number.Rule{})
	}
	return c, nil
}

// Level returns the place of the finder's array in an image, or nil if it has none.
func (f *Finder) Level(ctx context.Context) (*Level, error) {
	if len(f.node.Layout().Shape) < 2 {
		return nil, nil
	}
	// Some writers give each level a group of its own.
	at := f.node.Name()
	for above := range 2 {
		group, err := f.group(ctx, above)
		if group == nil {
			return nil, err
		} else if convention.IsImage(group.Entry().Node) {
			return f.levelIn(ctx, group, at)
		}
		at = meta.Join(group.Name(), at)
	}
	return nil, nil
}

// levelIn returns the place of the finder's array, which is at a path from an image's group.
func (f *Finder) levelIn(ctx context.Context, group *core.Node, at string) (*Level, error) {
	shapes := map[string][]int64{at: f.node.Layout().Shape}
	read := func() (*multiscale.Image, error) {
		return convention.ImageOf(group.Entry().Node, func(path string) []int64 { return shapes[path] })
	}
	m, err := read()
	if m == nil || m.LevelAt(at) < 0 {
		return nil, err
	}
	own, finest := m.LevelAt(at), m.Levels[0]
	// The oldest images state no scales, which then follow from the finest level's shape.
	if own > 0 && slices.Equal(m.Levels[own].Scale, finest.Scale) {
		n, err := group.Guess(ctx, finest.Path)
		if err == nil && n != nil && n.Entry().Array {
			shapes[finest.Path] = n.Layout().Shape
			m, err = read()
		}
		if err != nil {
			return nil, err
		}
	}
	if m.Levels[own].Shape == nil {
		return nil, nil // the image's axes are not the array's
	}
	return &Level{m, own}, nil
}

// Dimensions returns the names of the array's dimensions. If it has none, they are the axes of its
// image, where that can be read.
func (f *Finder) Dimensions(ctx context.Context) []string {
	names := f.node.Layout().DimensionNames
	if names == nil {
		if level, _ := f.Level(ctx); level != nil {
			return level.Image.Names()
		}
	}
	return names
}
