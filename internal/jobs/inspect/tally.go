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
	low, high   *big.Float // of numbers
	first, last []byte     // of text and bytes
}

// exact returns a zero with the bits to hold any sum of float64s.
func exact() *big.Float { return new(big.Float).SetPrec(2400) }

func newTally(t dtype.Type) *tally {
	fields := t.Fields()
	switch part := t.Elem(); t.Kind() {
	case dtype.KindComplex:
		fields = []dtype.Field{{Name: "real", Type: part}, {Name: "imag", Type: part, Offset: part.Size()}}
	case dtype.KindList:
		fields = []dtype.Field{{Name: "items", Type: part}}
	}
	out := &tally{Field: dtype.Field{Type: t}, sum: exact()}
	for _, f := range fields {
		part := newTally(f.Type)
		part.Field, out.parts = f, append(out.parts, part)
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
	case isNumeric(t.Type):
		for from := 0; from < n; from += maxRun {
			t.merge(reduce(t.Type, element.Slice(t.Type, values, from, min(from+maxRun, n))), times)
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

func (t *tally) merge(r reduction, times *big.Int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.nans.Add(&t.nans, new(big.Int).Mul(big.NewInt(r.nans), times))
	if r.valid == 0 {
		return
	}
	t.valid.Add(&t.valid, new(big.Int).Mul(big.NewInt(r.valid), times))
	t.sum.Add(t.sum, r.sum.Mul(r.sum, new(big.Float).SetInt(times)))
	if t.low == nil || less(r.low, t.low) {
		t.low = r.low
	}
	if t.high == nil || less(t.high, r.high) {
		t.high = r.high
	}
}

// less puts -0 before 0, so that the order of the blocks cannot show.
func less(x, y *big.Float) bool {
	return x.Cmp(y) < 0 || x.Signbit() && !y.Signbit()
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
	case t.first != nil && t.Type.Size() == 0:
		both := dtype.Values{Strings: []string{string(t.first), string(t.last)}}
		s.Min, s.Max = element.AppendJSON(nil, t.Type, both, 0), element.AppendJSON(nil, t.Type, both, 1)
	case t.first != nil:
		both := dtype.Values{Bytes: slices.Concat(t.first, t.last)}
		s.Min, s.Max = element.AppendJSON(nil, t.Type, both, 0), element.AppendJSON(nil, t.Type, both, 1)
	case t.low != nil:
		s.Min, s.Max, s.Mean = formatNumber(t.Type, t.low), formatNumber(t.Type, t.high), t.mean()
	}
	return s
}

// mean is a float64, or for times the nearest time.
func (t *tally) mean() jsondoc.Value {
	mean := exact().Quo(t.sum, new(big.Float).SetInt(&t.valid))
	if isTime(t.Type) {
		return formatNumber(t.Type, mean.Add(mean, big.NewFloat(float64(mean.Sign())/2)))
	}
	x, _ := mean.Float64()
	for _, end := range []*big.Float{t.low, t.high} {
		if end.IsInf() {
			x += math.Inf(end.Sign())
		}
	}
	return element.AppendJSON(nil, dtype.Float64, dtype.Values{Bytes: buffer.Bytes([]float64{x})}, 0)
}

// formatNumber writes x, without any fraction unless t is a float, as an element of t.
func formatNumber(t dtype.Type, x *big.Float) jsondoc.Value {
	bits, _ := x.Uint64()
	if format, ok := element.FloatOf(t); ok {
		f, _ := x.Float64()
		bits, _ = format.Encode(f, element.NearestEven)
	} else if x.Sign() < 0 {
		n, _ := x.Int64()
		bits = uint64(n)
	}
	return element.AppendJSON(nil, t, dtype.Values{Bytes: buffer.Bytes([]uint64{bits})[:t.Size()]}, 0)
}

func isTime(t dtype.Type) bool {
	return t.Kind() == dtype.KindDatetime || t.Kind() == dtype.KindTimedelta
}

func isReal(t dtype.Type) bool {
	return slices.Contains([]dtype.Kind{dtype.KindBool, dtype.KindInt, dtype.KindUint, dtype.KindFloat}, t.Kind())
}

func isNumeric(t dtype.Type) bool { return isReal(t) || isTime(t) }
