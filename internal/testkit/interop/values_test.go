package interop

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
)

// wire is values in a form that JSON carries unchanged.
type wire struct {
	Bytes   []byte
	Strings [][]byte
}

func (w wire) values() dtype.Values {
	v := dtype.Values{Bytes: w.Bytes}
	for _, s := range w.Strings {
		v.Strings = append(v.Strings, string(s))
	}
	return v
}

// A patch is values for a box of an array.
type patch struct {
	Start, Stop []int64
	Values      wire
}

func (p *patch) where() (where []zarr.Index) {
	for axis := range p.Start {
		where = append(where, zarr.Span(p.Start[axis], p.Stop[axis]))
	}
	return where
}

// places returns where each element of the box lies in a flat array.
func (p *patch) places(shape []int64) []int {
	places := []int{0}
	for axis, length := range shape {
		var next []int
		for _, place := range places {
			for i := p.Start[axis]; i < p.Stop[axis]; i++ {
				next = append(next, place*int(length)+int(i))
			}
		}
		places = next
	}
	return places
}

// patches returns two boxes that overlap, cut through chunks, and leave a corner unwritten.
func patches(a *zarr.Array, smooth bool) (first, second *patch) {
	shape := append([]int64{}, a.Shape()...)
	first = &patch{Start: make([]int64, len(shape)), Stop: slices.Clone(shape)}
	second = &patch{Start: make([]int64, len(shape)), Stop: shape}
	for axis, n := range shape {
		first.Start[axis], first.Stop[axis], second.Start[axis] = n/16, min(n*11/20+1, n), n*9/20
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, p := range []*patch{first, second} {
		for i := range p.places(shape) {
			b := generate(r, a.DataType(), i, smooth)
			if a.DataType().Size() == 0 {
				p.Values.Strings = append(p.Values.Strings, b)
			} else {
				p.Values.Bytes = append(p.Values.Bytes, b...)
			}
		}
	}
	return first, second
}

// generate returns the bytes of element i.
func generate(r *rand.Rand, t dtype.Type, i int, smooth bool) []byte {
	b := make([]byte, t.Size())
	word := []string{"", "a", "é", "日本", "🌍x", "b c"}[r.IntN(6)]
	switch kind := t.Kind(); {
	case kind == dtype.KindString:
		return []byte(word)
	case kind == dtype.KindFixedString:
		for j, c := range []rune(word) {
			binary.LittleEndian.PutUint32(b[4*j:], uint32(c))
		}
		return b
	case kind == dtype.KindStruct:
		b = nil
		for _, f := range t.Fields() {
			for range f.Len() {
				b = append(b, generate(r, f.Type, i, smooth)...)
			}
		}
		return b
	case kind == dtype.KindBytes:
		b = make([]byte, r.IntN(9))
	case smooth && kind != dtype.KindBool:
		x := float64(i / 7 % 100)
		if kind == dtype.KindFloat {
			x += float64(r.IntN(4)) * 0.23
		}
		v, err := element.ParseFill(t, []byte(strconv.FormatFloat(x, 'f', -1, 64)), 3, element.Order{})
		if err != nil {
			panic(err)
		}
		return v.Bytes
	}
	for j := range b {
		b[j] = byte(r.Uint32())
	}
	if t.Kind() == dtype.KindBool {
		b[0] &= 1
	} else if normalize := element.Normalizer(t); normalize != nil {
		normalize(b)
	}
	return b
}

func set(t dtype.Type, dst dtype.Values, i int, src dtype.Values, j int) {
	to, from := element.Slice(t, dst, i, i+1), element.Slice(t, src, j, j+1)
	copy(to.Bytes, from.Bytes)
	copy(to.Strings, from.Strings)
}

// model returns what an array holds after the patches, without reading it.
func model(t *testing.T, a *zarr.Array, patches ...*patch) dtype.Values {
	t.Helper()
	typ, n := a.DataType(), 1
	for _, length := range a.Shape() {
		n *= int(length)
	}
	all, fill := element.Make(typ, n), core.Of(a).Layout().Fill
	for i := range n {
		set(typ, all, i, fill, 0)
	}
	for _, p := range patches {
		values := p.Values.values()
		for j, i := range p.places(a.Shape()) {
			set(typ, all, i, values, j)
		}
	}
	return all
}

// same compares bit for bit.
func same(t *testing.T, what string, a *zarr.Array, got, want dtype.Values) {
	t.Helper()
	typ := a.DataType()
	if g, w := element.Len(typ, got), element.Len(typ, want); g != w {
		t.Fatalf("%s: got %d elements, want %d", what, g, w)
	}
	for i := range element.Len(typ, want) {
		g, w := element.Slice(typ, got, i, i+1), element.Slice(typ, want, i, i+1)
		if !slices.Equal(g.Bytes, w.Bytes) || !slices.Equal(g.Strings, w.Strings) {
			t.Fatalf("%s: element %d is %x, want %x", what, i, g, w)
		}
	}
}

// readsAs reads all of an array, and then a box that takes only part of its chunks.
func readsAs(t *testing.T, what string, a *zarr.Array, want dtype.Values) {
	t.Helper()
	same(t, what, a, need(a.ReadValues(t.Context())).in(t), want)
	var box patch
	for _, n := range a.Shape() {
		box.Start, box.Stop = append(box.Start, n/4), append(box.Stop, min(n/2+1, n))
	}
	places := box.places(a.Shape())
	part := element.Make(a.DataType(), len(places))
	for i, place := range places {
		set(a.DataType(), part, i, want, place)
	}
	same(t, "part of "+what, a, need(a.ReadValues(t.Context(), box.where()...)).in(t), part)
}
