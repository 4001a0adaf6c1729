package inspect

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// A Summary describes values of one type. What they do not have is nil.
type Summary struct {
	Name string     `json:"name,omitempty"` // of a part
	Type dtype.Type `json:"data_type"`

	// These leave NaN and NaT out.
	Min  jsondoc.Value `json:"min"`
	Max  jsondoc.Value `json:"max"`
	Mean jsondoc.Value `json:"mean"`

	NaNs *big.Int `json:"nan_count"`

	// Parts stands for the above in a struct, a complex number or a list.
	Parts []Summary `json:"parts,omitempty"`
}

// A tally builds a Summary. Blocks are merged without rounding, so their order does not matter.
type tally struct {
	dtype.Field
	parts []*tally

	mu          sync.Mutex
	valid, nans big.Int
	sum         *big.Float
	low, high   number.Value // of numbers
	first, last []byte       // of text and bytes
}

func newTally(t dtype.Type) *tally {
	fields := t.Fields()
	switch part := t.Elem(); t.Kind() {
	case dtype.KindComplex:
		fields = []dtype.Field{{Name: "real", Type: part}, {Name: "imag", Type: part, Offset: part.Size()}}
	case dtype.KindList:
		fields = []dtype.Field{{Name: "items", Type: part}}
	}
	out := &tally{Field: dtype.Field{Type: t}, sum: number.NewSum()}
	for _, f := range fields {
		part := newTally(f.Type)
		part.Field = f
		out.parts = append(out.parts, part)
	}
	return out
}

// add counts each of the values the given number of times.
func (t *tally) add(values dtype.Values, times *big.Int) {
	switch n := element.Len(t.Type, values); {
	case n == 0:
	case t.Type.Kind() == dtype.KindList:
		t.parts[0].add(dtype.Values{Bytes: []byte(strings.Join(values.Strings, ""))}, times)
	case t.parts != nil:
		for _, part := range t.parts {
			size, record := part.Len()*part.Type.Size(), t.Type.Size()
			column := buffer.Get(n * size)
			for i := range n {
				copy(column[i*size:][:size], values.Bytes[i*record+part.Offset:])
			}
			part.add(dtype.Values{Bytes: column}, times)
			buffer.Put(column)
		}
	case number.Of(t.Type) != nil:
		for run := range slices.Chunk(values.Bytes, number.MaxRun*t.Type.Size()) {
			t.merge(number.Reduce(t.Type, run), times)
		}
	case t.Type.Size() == 0:
		t.mergeText([]byte(slices.Min(values.Strings)), []byte(slices.Max(values.Strings)))
	default:
		first, last := values.Bytes[:t.Type.Size()], values.Bytes[:t.Type.Size()]
		for item := range slices.Chunk(values.Bytes, t.Type.Size()) {
			if t.order(item, first) < 0 {
				first = item
			} else if t.order(item, last) > 0 {
				last = item
			}
		}
		t.mergeText(bytes.Clone(first), bytes.Clone(last))
	}
}

func (t *tally) merge(r number.Reduction, times *big.Int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.nans.Add(&t.nans, new(big.Int).Mul(big.NewInt(r.NaNs), times))
	if r.Valid == 0 {
		return
	}
	if t.valid.Sign() == 0 || r.Low.Less(t.low) {
		t.low = r.Low
	}
	if t.valid.Sign() == 0 || t.high.Less(r.High) {
		t.high = r.High
	}
	t.valid.Add(&t.valid, new(big.Int).Mul(big.NewInt(r.Valid), times))
	t.sum.Add(t.sum, r.Sum.Mul(r.Sum, new(big.Float).SetInt(times)))
}

// order compares text by code points, and anything else by bytes.
func (t *tally) order(a, b []byte) int {
	if t.Type.Kind() == dtype.KindFixedString {
		return slices.Compare(buffer.As[uint32](a), buffer.As[uint32](b))
	}
	return bytes.Compare(a, b)
}

func (t *tally) mergeText(first, last []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.first == nil || t.order(first, t.first) < 0 {
		t.first = first
	}
	if t.last == nil || t.order(last, t.last) > 0 {
		t.last = last
	}
}

func (t *tally) summary() Summary {
	s := Summary{Name: t.Name, Type: t.Type}
	for _, part := range t.parts {
		s.Parts = append(s.Parts, part.summary())
	}
	if t.parts == nil {
		s.NaNs = &t.nans
	}
	switch {
	case t.first != nil:
		s.Min = element.AppendJSON(nil, t.Type, element.Single(t.Type, t.first), 0)
		s.Max = element.AppendJSON(nil, t.Type, element.Single(t.Type, t.last), 0)
	case t.valid.Sign() > 0:
		s.Min, s.Max = numberJSON(t.Type, t.low), numberJSON(t.Type, t.high)
		s.Mean = t.mean()
	}
	return s
}

// mean is a float64, or for times the nearest time.
func (t *tally) mean() jsondoc.Value {
	mean := number.NewSum().Quo(t.sum, new(big.Float).SetInt(&t.valid))
	if number.IsTime(t.Type) {
		count, _ := mean.Add(mean, big.NewFloat(float64(mean.Sign())/2)).Int64()
		return numberJSON(t.Type, number.IntOf(count).Value())
	}
	x, _ := mean.Float64()
	for _, end := range []float64{t.low.Float(), t.high.Float()} {
		if math.IsInf(end, 0) {
			x += end
		}
	}
	return numberJSON(dtype.Float64, number.FloatValue(x))
}

// numberJSON writes v, which t holds, as an element of t.
func numberJSON(t dtype.Type, v number.Value) jsondoc.Value {
	one := element.Make(t, 1)
	number.Of(t).StoreExact(one.Bytes, 0, v)
	return element.AppendJSON(nil, t, one, 0)
}
