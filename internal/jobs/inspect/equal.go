package inspect

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/element"
)

// A Tolerance lets the numbers a and b count as equal where |a-b| <= Absolute + Relative*|b|.
type Tolerance struct{ Absolute, Relative float64 }

// An equality compares one element of each of two types, given as their bytes.
type equality func(a, b []byte) bool

// equality returns nil for types that have no value in common.
func (tol Tolerance) equality(a, b dtype.Type) equality {
	isNumber := func(t dtype.Type) bool { return isReal(t) || t.Kind() == dtype.KindComplex }
	switch {
	case isReal(a) && isReal(b):
		readA, readB := realReader(a), realReader(b)
		return func(p, q []byte) bool {
			y := readB(q)
			d := readA(p).distance(y)
			return d == 0 || tol.allows(d, math.Abs(y.near))
		}
	case isNumber(a) && isNumber(b):
		readA, readB := complexReader(a), complexReader(b)
		return func(p, q []byte) bool {
			x, y := readA(p), readB(q)
			d := math.Hypot(x[0].distance(y[0]), x[1].distance(y[1]))
			return d == 0 || tol.allows(d, math.Hypot(y[0].near, y[1].near))
		}
	case a.Kind() == dtype.KindStruct && b.Kind() == dtype.KindStruct:
		return tol.structs(a.Fields(), b.Fields())
	case a.Kind() == dtype.KindList && b.Kind() == dtype.KindList:
		return tol.runs(a.Elem(), b.Elem())
	case a == dtype.String && b == dtype.String:
		return sameText
	case a == b:
		return bytes.Equal
	case element.Convert(a, dtype.Values{}, b, dtype.Values{}) != nil:
		return nil
	}
	// Text of other lengths, and times in other units.
	return func(p, q []byte) bool {
		converted, given := element.Make(a, 1), dtype.Values{Bytes: q}
		if b.Size() == 0 {
			given = dtype.Values{Strings: []string{string(q)}}
		}
		return element.Convert(a, converted, b, given) == nil && bytes.Equal(p, elementBytes(a, converted, 0))
	}
}

// sameText compares strings, and the other values that json2 holds among them.
func sameText(p, q []byte) bool {
	if bytes.Equal(p, q) {
		return true
	}
	x, markedX := vlen.MarkedJSON(string(p))
	y, markedY := vlen.MarkedJSON(string(q))
	return markedX && markedY && jsondoc.Equal(x, y)
}

// exampleOf returns element i as JSON.
func exampleOf(t dtype.Type, v dtype.Values, i int) jsondoc.Value {
	if t == dtype.String {
		if value, marked := vlen.MarkedJSON(v.Strings[i]); marked {
			return value.Compact().Strict()
		}
	}
	return element.AppendJSON(nil, t, v, i)
}

// allows never lets a NaN or an infinity near anything but itself.
func (tol Tolerance) allows(distance, size float64) bool {
	if math.IsNaN(size) || math.IsInf(size, 0) {
		size = 0 // of a complex number with one such part
	}
	return distance <= tol.Absolute+tol.Relative*size && !math.IsInf(distance, 0)
}

// structs pairs fields by name.
func (tol Tolerance) structs(a, b []dtype.Field) equality {
	if len(a) != len(b) {
		return nil
	}
	fields := make([]equality, len(a))
	for i, f := range a {
		at := slices.IndexFunc(b, func(g dtype.Field) bool { return g.Name == f.Name && slices.Equal(g.Shape, f.Shape) })
		if at < 0 {
			return nil
		}
		g := b[at]
		equal, sizeA, sizeB := tol.runs(f.Type, g.Type), f.Len()*f.Type.Size(), g.Len()*g.Type.Size()
		if equal == nil {
			return nil
		}
		fields[i] = func(p, q []byte) bool { return equal(p[f.Offset:][:sizeA], q[g.Offset:][:sizeB]) }
	}
	return func(p, q []byte) bool {
		return !slices.ContainsFunc(fields, func(equal equality) bool { return !equal(p, q) })
	}
}

// runs compares any number of packed elements of a fixed size.
func (tol Tolerance) runs(a, b dtype.Type) equality {
	equal, sizeA, sizeB := tol.equality(a, b), a.Size(), b.Size()
	if equal == nil {
		return nil
	}
	return func(p, q []byte) bool {
		for ; len(p) >= sizeA && len(q) >= sizeB; p, q = p[sizeA:], q[sizeB:] {
			if !equal(p[:sizeA], q[:sizeB]) {
				return false
			}
		}
		return len(p) == 0 && len(q) == 0
	}
}

func elementBytes(t dtype.Type, v dtype.Values, i int) []byte {
	if size := t.Size(); size > 0 {
		return v.Bytes[i*size:][:size]
	}
	return []byte(v.Strings[i])
}

// A number is any integer or float exactly: the nearest float64, and what that misses.
type number struct{ near, rest float64 }

// distance is 0 between two NaNs, and NaN between one and anything else.
func (x number) distance(y number) float64 {
	if x == y || math.IsNaN(x.near) && math.IsNaN(y.near) {
		return 0
	}
	return math.Abs((x.near - y.near) + (x.rest - y.rest))
}

// fromHalves adds the upper and the lower 32 bits of an integer.
func fromHalves(upper, lower float64) number {
	near := upper*(1<<32) + lower
	return number{near, lower - (near - upper*(1<<32))}
}

func realReader(t dtype.Type) func([]byte) number {
	size := t.Size()
	load := func(b []byte) uint64 {
		switch size {
		case 1:
			return uint64(b[0])
		case 2:
			return uint64(binary.LittleEndian.Uint16(b))
		case 4:
			return uint64(binary.LittleEndian.Uint32(b))
		}
		return binary.LittleEndian.Uint64(b)
	}
	format, isFloat := element.FloatOf(t)
	switch {
	case t == dtype.Float32:
		return func(b []byte) number { return number{near: float64(math.Float32frombits(uint32(load(b))))} }
	case t == dtype.Float64:
		return func(b []byte) number { return number{near: math.Float64frombits(load(b))} }
	case isFloat:
		return func(b []byte) number { return number{near: format.Decode(load(b))} }
	case t.Kind() == dtype.KindInt:
		return func(b []byte) number {
			n := int64(load(b)<<(64-8*size)) >> (64 - 8*size)
			return fromHalves(float64(n>>32), float64(uint32(n)))
		}
	}
	return func(b []byte) number {
		n := load(b)
		return fromHalves(float64(n>>32), float64(uint32(n)))
	}
}

func complexReader(t dtype.Type) func([]byte) [2]number {
	if t.Kind() != dtype.KindComplex {
		part := realReader(t)
		return func(b []byte) [2]number { return [2]number{part(b)} }
	}
	part := realReader(t.Elem())
	return func(b []byte) [2]number { return [2]number{part(b), part(b[len(b)/2:])} }
}
