package acquire

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd"
)

// A Spec describes the image of a stream. Package ome documents the fields and their defaults.
type Spec struct {
	Image multiscale.Image // with its finest level alone, whose length is 0 along an axis without an end
	Type  dtype.Type
	Order []string

	Levels         int
	Chunks, Shards []int64
	Compressors    []codec.Config
	Format         int
}

// endless stands for the length of an axis that has none.
const endless = 1 << 40

// A sequence says where each frame belongs.
type sequence struct {
	shape []int64 // of the finest level, once all frames have come
	order []int   // the axes before y and x, from the slowest to the fastest
	steps []int64 // for each axis, the frames from one position to the next; 0 for y and x
	total int64   // of frames

	growing int // the axis whose stored length follows the frames, or -1
	z       int // or -1
}

func newSequence(m *multiscale.Image, order []string) (q sequence, err error) {
	rank := len(m.Axes)
	q = sequence{shape: slices.Clone(m.Levels[0].Shape), steps: make([]int64, rank), total: 1, growing: -1, z: -1}
	if space := m.SpaceAxes(); len(space) == 3 {
		q.z = space[0]
	}
	names := m.Names()[:rank-2]
	if order == nil {
		order = names
	} else if !slices.Equal(slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(names))) {
		return q, fmt.Errorf("the order %q has to name each of the axes %q once", order, names)
	}
	for _, name := range order {
		q.order = append(q.order, slices.Index(names, name))
	}
	// Channels do not grow, since the image's attributes list them.
	if i := slices.IndexFunc(q.order, func(axis int) bool { return q.shape[axis] != 1 }); i >= 0 && m.Axes[q.order[i]].Type != multiscale.Channel {
		q.growing = q.order[i]
		q.shape[q.growing] = cmp.Or(q.shape[q.growing], endless)
	}
	if axis := slices.IndexFunc(q.shape, func(n int64) bool { return n < 1 || n > endless }); axis >= 0 {
		return q, fmt.Errorf("the axis %q needs a length from 1 to 2^40: only the slowest in the order may have none, unless it is that of the channels", m.Axes[axis].Name)
	}
	for _, axis := range slices.Backward(q.order) {
		var ok bool
		q.steps[axis] = q.total
		if q.total, ok = nd.Product(math.MaxInt64, q.total, q.shape[axis]); !ok {
			return q, errors.New("the axes have too many positions to count their frames")
		}
	}
	return q, nil
}

// position returns where the first pixel of a frame lies in the finest level.
func (q *sequence) position(frame int64) []int64 {
	at := make([]int64, len(q.shape))
	for _, axis := range q.order {
		at[axis] = frame / q.steps[axis] % q.shape[axis]
	}
	return at
}

// isWhole reports whether so many frames leave no gap in the shape that holds them.
func (q *sequence) isWhole(frames int64) bool {
	if q.growing < 0 {
		return frames == q.total
	}
	return frames%q.steps[q.growing] == 0
}

// Check refuses what OME-Zarr cannot describe.
func (s *Spec) Check() error {
	if kind := s.Type.Kind(); kind != dtype.KindUint && kind != dtype.KindInt && kind != dtype.KindFloat {
		return errors.New("an image needs a data type of integers or floats")
	}
	if s.Levels < 0 {
		return fmt.Errorf("an image cannot have %d levels", s.Levels)
	}
	m := &s.Image
	if err := checkAxes(m); err != nil {
		return err
	}
	for i, shape := range [][]int64{s.Chunks, s.Shards} {
		if shape != nil && (len(shape) != len(m.Axes) || slices.Min(shape) < 1 || slices.Max(shape) > endless) {
			return fmt.Errorf("the %s shape %v needs a length from 1 to 2^40 for each of %d axes", []string{"chunk", "shard"}[i], shape, len(m.Axes))
		}
	}
	return checkChannels(m)
}

func checkAxes(m *multiscale.Image) error {
	finest := m.Levels[0]
	for i, a := range m.Axes {
		if a.Name == "" || slices.Index(m.Names(), a.Name) < i {
			return fmt.Errorf("each of the axes %q needs a name of its own", m.Names())
		}
		if !finite(finest.Scale[i], finest.Offset(i)) || finest.Scale[i] < 0 {
			return fmt.Errorf("the axis %q needs a finite, positive spacing and a finite origin", a.Name)
		}
	}
	if !m.HasAxesInOrder() {
		return fmt.Errorf("the axes %q are not OME-Zarr's: at most one of time, then at most one of channels or another type, then two or three of space", m.Names())
	}
	return nil
}

func checkChannels(m *multiscale.Image) error {
	count := int64(1)
	if axis := m.AxisOfType(multiscale.Channel); axis >= 0 {
		count = m.Levels[0].Shape[axis]
	}
	if len(m.Channels) > 0 && int64(len(m.Channels)) != count {
		return fmt.Errorf("%d channels are described, but the image has %d", len(m.Channels), count)
	}
	for i, c := range m.Channels {
		if c.Color != "" && (len(c.Color) != 6 || strings.Trim(c.Color, "0123456789abcdefABCDEF") != "") {
			return fmt.Errorf("the color %q of channel %d is not of the form RRGGBB", c.Color, i)
		}
		if w := c.Window; w != nil && !finite(w.Start, w.End, w.Min, w.Max) {
			return fmt.Errorf("the window of channel %d is not finite", i)
		}
	}
	return nil
}

func finite(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return !number.IsFinite(x) })
}

// chunks returns the chunks of the finest level.
func (s *Spec) chunks(q *sequence) []int64 {
	if s.Chunks != nil {
		return s.Chunks
	}
	chunks := s.Image.Chunks(q.shape, s.Type.Size())
	for axis, length := range s.Shards {
		// A small divisor would make tiny chunks of a plane.
		if length%chunks[axis] != 0 {
			chunks[axis] = length
		}
	}
	return chunks
}

// pyramid returns the image with all its levels.
func (s *Spec) pyramid(q *sequence, chunks []int64) (*multiscale.Image, error) {
	m := s.Image
	m.Method = "mean"
	m.Levels = []multiscale.Level{{Path: "0", Shape: q.shape, Transform: m.Levels[0].Transform}}
	for count := cmp.Or(s.Levels, m.LevelsToFit(chunks)); len(m.Levels) < count; {
		last := m.Levels[len(m.Levels)-1]
		if !slices.Contains(m.Halved(last), true) {
			return nil, fmt.Errorf("the image cannot have %d levels, since level %d is one pixel", count, len(m.Levels)-1)
		}
		next := m.Coarser(last)
		next.Path = strconv.Itoa(len(m.Levels))
		m.Levels = append(m.Levels, next)
	}
	return &m, nil
}
