package stats

import (
	"bytes"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// A Tally sums up values of one type. Blocks are merged without rounding, so their order does not matter.
type Tally struct {
	dtype.Field
	// Parts stands for all else in a struct, a complex number or a list.
	Parts []*Tally

	coding coding.Coding

	mu          sync.Mutex
	valid, NaNs big.Int
	marked      big.Int
	sum         *big.Float
	low, high   number.Value // of numbers
	first, last []byte       // of text and bytes
}

func newTally(t dtype.Type) *Tally {
	fields := t.Fields()
	switch part := t.Elem(); t.Kind() {
	case dtype.KindComplex:
		fields = []dtype.Field{{Name: "real", Type: part}, {Name: "imag", Type: part, Offset: part.Size()}}
	case dtype.KindList:
		fields = []dtype.Field{{Name: "items", Type: part}}
	}
	out := &Tally{Field: dtype.Field{Type: t}, coding: coding.Plain(t), sum: number.NewSum()}
	for _, f := range fields {
		part := newTally(f.Type)
		part.Field = f
		out.Parts = append(out.Parts, part)
	}
	return out
}

// add counts each of the values the given number of times.
func (t *Tally) add(values dtype.Values, times *big.Int) {
	switch n := element.Len(t.Type, values); {
	case n == 0:
	case t.Type.Kind() == dtype.KindList:
		t.Parts[0].add(dtype.Values{Bytes: []byte(strings.Join(values.Strings, ""))}, times)
	case t.Parts != nil:
		for _, part := range t.Parts {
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

func (t *Tally) merge(r number.Reduction, times *big.Int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.NaNs.Add(&t.NaNs, new(big.Int).Mul(big.NewInt(r.NaNs), times))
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
func (t *Tally) order(a, b []byte) int {
	if t.Type.Kind() == dtype.KindFixedString {
		return slices.Compare(buffer.As[uint32](a), buffer.As[uint32](b))
	}
	return bytes.Compare(a, b)
}

func (t *Tally) mergeText(first, last []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.first == nil || t.order(first, t.first) < 0 {
		t.first = first
	}
	if t.last == nil || t.order(last, t.last) > 0 {
		t.last = last
	}
}
