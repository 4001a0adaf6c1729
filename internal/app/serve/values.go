package serve

import (
	"context"
	"encoding/binary"
	"math"
	"net/url"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// The elements in one answer.
const (
	maxNumbers = 1 << 21
	maxTexts   = 1 << 10

	maxText = 1 << 10 // bytes of one
)

// A frame is the values of a window, or of its middle if the whole would cost too much.
type frame struct {
	window
	Whole cost `json:"whole"` // of the window that was asked for

	Texts []string `json:"texts,omitempty"`

	// Numbers are the body of the answer, as little-endian floats, and the rest a header.
	body    []byte
	Float32 bool      `json:"float32"`
	Range   []float64 `json:"range"` // for the colours; nil if no value is finite
}

// fit returns the whole window if it can be read, and otherwise a part that is quick to read.
func (s *Server) fit(ctx context.Context, q url.Values) (any, error) {
	a, w, err := s.window(ctx, q)
	if err != nil {
		return nil, err
	}
	m := newMeter(a)
	if m.price(w).within(1) {
		return w, nil
	}
	return m.shrink(w, 0.125)
}

func (s *Server) window(ctx context.Context, q url.Values) (*core.Array, window, error) {
	a, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return nil, window{}, err
	}
	w, err := parseWindow(q, a.Shape)
	return a, w, err
}

func (s *Server) numbers(ctx context.Context, q url.Values) (any, error) {
	return s.frame(ctx, q, maxNumbers, func(f *frame, a *core.Array, values dtype.Values) error {
		var markers []dtype.Values
		if !q.Has("raw") {
			coding, _ := convention.Coding(a.Layout, convention.Surroundings{})
			markers = coding.Marks
		}
		numbers, err := picture.Numbers(a.Type, values, markers)
		if err != nil {
			return refusal{err}
		}
		var survey picture.Survey
		survey.Add(numbers)
		if r, ok := survey.Range(); ok {
			f.Range = []float64{r.Low, r.High}
		}
		f.Float32 = element.Lossless(dtype.Float32, a.Type)
		if !f.Float32 {
			f.body, err = binary.Append(nil, binary.LittleEndian, numbers)
			return err
		}
		f.body = make([]byte, 0, 4*len(numbers))
		for _, x := range numbers {
			f.body = binary.LittleEndian.AppendUint32(f.body, math.Float32bits(float32(x)))
		}
		return nil
	})
}

func (s *Server) texts(ctx context.Context, q url.Values) (any, error) {
	return s.frame(ctx, q, maxTexts, func(f *frame, a *core.Array, values dtype.Values) error {
		f.Texts = texts(a.Type, values)
		return nil
	})
}

func texts(t dtype.Type, values dtype.Values) []string {
	list := make([]string, element.Len(t, values))
	for i := range list {
		list[i] = shorten(string(element.AppendText(nil, t, values, i)), maxText)
	}
	return list
}

func (s *Server) frame(ctx context.Context, q url.Values, limit int64, fill func(*frame, *core.Array, dtype.Values) error) (*frame, error) {
	a, w, err := s.window(ctx, q)
	if err != nil {
		return nil, err
	}
	if !nd.Fits(w.Count, limit) {
		return nil, refuse("a view has at most %d values", limit)
	}
	m := newMeter(a)
	f := &frame{Whole: m.price(w)}
	if f.window, err = m.shrink(w, 1); err != nil {
		return nil, err
	}
	return f, s.reading.ReadWhole(ctx, scan.Select(a, f.picks()), int64(m.price(f.window).Bytes), func(values dtype.Values) error { return fill(f, a, values) })
}

// labels returns some elements of a one-dimensional array, with times as dates.
func (s *Server) labels(ctx context.Context, q url.Values) (any, error) {
	a, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return nil, err
	}
	at, err := integers(q, "at")
	if err != nil {
		return nil, err
	}
	if len(a.Shape) != 1 || len(at) == 0 || len(at) > maxTexts || slices.Max(at) >= a.Shape[0] {
		return nil, refuse("labels are from 1 to %d positions of an array with one dimension", maxTexts)
	}
	picks, _, err := a.Select([]index.Term{{Kind: index.Points, Coords: [][]int64{at}}})
	if err != nil {
		return nil, err
	}
	m := newMeter(a)
	chunks, length := m.along(0, slices.Min(at), slices.Max(at), int64(len(at)))
	c := cost{chunks, length * m.itemSize}
	if !c.within(1) {
		return nil, refuse("the chunks of the coordinate are too large")
	}
	var labels []string
	err = s.reading.ReadWhole(ctx, scan.Select(a, picks), int64(c.Bytes), func(values dtype.Values) error {
		labels = texts(a.Type, values)
		coding, _ := convention.Coding(a.Layout, convention.Surroundings{})
		for i := range labels {
			if _, ok := coding.Instant(values, i); ok {
				labels[i] = string(coding.AppendText(nil, values, i))
			}
		}
		return nil
	})
	return labels, err
}
