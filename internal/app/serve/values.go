package serve

import (
	"context"
	"encoding/binary"
	"math"
	"net/url"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// The elements in one answer.
const (
	maxNumbers = 1 << 21
	maxTexts   = 1 << 10

	maxText = 1 << 10 // bytes of one
)

// A frame is the values of a window, or of a part if the whole would cost too much.
type frame struct {
	window
	Whole cost `json:"whole"` // of the window that was asked for
	Cost  cost `json:"cost"`  // of the part

	Texts []*string `json:"texts,omitempty"` // nil for what is marked as missing

	// Damage says why some values are lost. For texts, Lost has their places.
	Damage  string `json:"damage"`
	Lost    []int  `json:"lost,omitempty"`
	damaged []byte // 1 for each of them, and 0 for the others; nil without damage

	// Numbers are the body of the answer, little-endian and followed by damaged. The rest is a header.
	body  []byte
	Type  string    `json:"type"`  // float32, float64, int64 or uint64
	Range []float64 `json:"range"` // for the colours; nil if no value is finite
}

// A request is a window of an array, and the coding to see it in.
type request struct {
	window
	array  *core.Array
	meter  meter
	coding coding.Coding
}

// request reads the parameters of a route that gives at most limit values.
func (s *Server) request(ctx context.Context, q url.Values, limit int64) (r request, err error) {
	h, a, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return r, err
	}
	r = request{array: a, meter: newMeter(a), coding: coding.Plain(a.Type)}
	if r.window, err = parseWindow(q, a.Shape); err != nil {
		return r, err
	}
	if !nd.Fits(r.Count, limit) {
		return r, refuse("a view has at most %d values", limit)
	}
	if !q.Has("raw") {
		r.coding, err = h.coding(ctx, coordinate.Around(h.Node))
	}
	return r, err
}

// read gives fill the values of a part of the window, or of the middle of that if it costs too much.
func (r request) read(ctx context.Context, job *scan.Job, part window, fill func(*frame, coding.Coding, dtype.Values) error) (_ *frame, err error) {
	f := &frame{Whole: r.meter.price(r.window)}
	if f.window, err = r.meter.shrink(part, 1); err != nil {
		return nil, err
	}
	f.Cost = r.meter.price(f.window)
	view := &salvage{View: scan.Select(r.array, f.picks()), window: f.window, grid: r.meter.grid}
	return f, job.ReadWhole(ctx, view, int64(f.Cost.Bytes), func(values dtype.Values) error {
		if f.Damage = view.reason(); f.Damage != "" {
			f.damaged = view.damaged
		}
		return fill(f, r.coding, values)
	})
}

// fit returns the whole window if it can be read, and otherwise a part that is quick to read.
func (s *Server) fit(ctx context.Context, q url.Values) (any, error) {
	_, a, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return nil, err
	}
	m := newMeter(a)
	w, err := parseWindow(q, a.Shape)
	if err != nil || m.price(w).within(1) {
		return w, err
	}
	return m.shrink(w, quickShare)
}

func (s *Server) numbers(ctx context.Context, q url.Values) (any, error) {
	r, err := s.request(ctx, q, maxNumbers)
	if err != nil {
		return nil, err
	}
	return r.read(ctx, s.reading, r.window, (*frame).setNumbers)
}

// names returns the values of a label image. As floats, large ones that differ would be the same.
func (s *Server) names(ctx context.Context, q url.Values) (any, error) {
	r, err := s.request(ctx, q, maxNumbers)
	if err != nil {
		return nil, err
	}
	return r.read(ctx, s.reading, r.window, func(f *frame, c coding.Coding, values dtype.Values) error {
		if kind := c.Stored.Kind(); kind != dtype.KindInt && kind != dtype.KindUint || c.Stored.Size() < 8 {
			return f.setNumbers(c, values)
		}
		f.Type, f.body = c.Stored.String(), values.Bytes
		return nil
	})
}

// piece returns the start of a line. The page asks for the rest, piece by piece, for as long as it shows the line.
func (s *Server) piece(ctx context.Context, q url.Values) (any, error) {
	r, err := s.request(ctx, q, maxNumbers)
	if err != nil {
		return nil, err
	} else if len(r.Count) == 0 {
		return nil, refuse("a scalar has no line")
	}
	axis := slices.Index(r.Count, slices.Max(r.Count))
	line := window{slices.Clone(r.Start), slices.Clone(r.Count), slices.Repeat([]int64{1}, len(r.Step))}
	line.Start[axis], line.Count[axis] = 0, r.array.Shape[axis]
	if r.meter.price(line).Bytes > maxDecoded {
		// Such a line would push the picture's chunks out of the cache, and then its own.
		r.array = r.array.Through(func(st store.Store) store.Store { return st })
	}
	r.array = r.array.Within(s.streams)
	return r.read(ctx, s.streaming, r.meter.lead(r.window, axis, quickShare), (*frame).setNumbers)
}

func (s *Server) texts(ctx context.Context, q url.Values) (any, error) {
	r, err := s.request(ctx, q, maxTexts)
	if err != nil {
		return nil, err
	}
	return r.read(ctx, s.reading, r.window, (*frame).setTexts)
}

func (f *frame) setNumbers(c coding.Coding, values dtype.Values) error {
	numbers, err := picture.Numbers(c, values)
	if err != nil {
		return refusal{err}
	}
	for i, lost := range f.damaged {
		if lost == 1 {
			numbers[i] = math.NaN()
		}
	}
	var survey picture.Survey
	survey.Add(numbers)
	if r, ok := survey.Range(); ok {
		f.Range = []float64{r.Low, r.High}
	}
	if !element.Lossless(dtype.Float32, c.Unpacked()) {
		f.Type = "float64"
		f.body, err = binary.Append(nil, binary.LittleEndian, numbers)
		return err
	}
	f.Type, f.body = "float32", make([]byte, 0, 4*len(numbers))
	for _, x := range numbers {
		f.body = binary.LittleEndian.AppendUint32(f.body, math.Float32bits(float32(x)))
	}
	return nil
}

func (f *frame) setTexts(c coding.Coding, values dtype.Values) error {
	f.Texts = make([]*string, element.Len(c.Stored, values))
	for i := range f.Texts {
		if f.damaged != nil && f.damaged[i] == 1 {
			f.Lost = append(f.Lost, i)
		} else if !meaning.IsBlank(c, values, i) {
			f.Texts[i] = new(shorten(string(c.AppendText(nil, values, i)), maxText))
		}
	}
	return nil
}
