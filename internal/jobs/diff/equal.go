package diff

import (
	"bytes"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// A Tolerance lets the numbers a and b count as equal where |a-b| <= Absolute + Relative*|b|.
type Tolerance struct {
	Absolute, Relative float64

	limit float64 // unless it is 0, |a-b| also has to be at most limit*|b|
}

// forPlaces returns what is left of a tolerance between coordinates of two types. What is small beside
// a northing in metres is another place, so that is only the rounding of a float64 to a float32.
func (tol Tolerance) forPlaces(a, b dtype.Type) Tolerance {
	if tol == (Tolerance{}) || a == b || a != dtype.Float32 && b != dtype.Float32 {
		return Tolerance{}
	}
	tol.limit = 0x1p-23
	return tol
}

// An equality compares one element of each of two types, given as their bytes.
type equality func(a, b []byte) bool

// A distance returns |a-b| and |b| for one number of each of two types.
type distance func(a, b []byte) (d, size float64)

// distanceOf returns nil unless both types are of numbers.
func distanceOf(a, b dtype.Type) distance {
	partA, partB := number.Of(number.Part(a)), number.Of(number.Part(b))
	switch {
	case partA == nil || partB == nil || number.IsTime(a) || number.IsTime(b):
		return nil
	case partA.Type == a && partB.Type == b:
		return func(p, q []byte) (float64, float64) {
			x, y := partA.Load(p, 0), partB.Load(q, 0)
			size := math.Abs(y.Float())
			if x.Float() == y.Float() && size < 1<<53 { // the usual case, where a float64 is exact
				return 0, size
			}
			return x.Distance(y), size
		}
	}
	return func(p, q []byte) (float64, float64) {
		reA, imA := partA.LoadComplex(p)
		reB, imB := partB.LoadComplex(q)
		return math.Hypot(reA.Distance(reB), imA.Distance(imB)), math.Hypot(reB.Float(), imB.Float())
	}
}

// equality returns nil for types that have no value in common.
func (tol Tolerance) equality(a, b dtype.Type) equality {
	switch distance := distanceOf(a, b); {
	case distance != nil:
		return func(p, q []byte) bool {
			d, size := distance(p, q)
			return d == 0 || tol.allows(d, size)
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
		converted := element.Make(a, 1)
		return element.Convert(a, converted, b, element.Single(b, q)) == nil && bytes.Equal(p, element.At(a, converted, 0))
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

// storedJSON spells out one element.
func storedJSON(t dtype.Type, v dtype.Values) jsondoc.Value {
	if t == dtype.String {
		if value, marked := vlen.MarkedJSON(v.Strings[0]); marked {
			return value.Compact().Strict()
		}
	}
	return element.AppendJSON(nil, t, v, 0)
}

// allows never lets a NaN or an infinity near anything but itself.
func (tol Tolerance) allows(distance, size float64) bool {
	if !number.IsFinite(size) {
		size = 0 // of a complex number with one such part
	}
	return distance <= tol.Absolute+tol.Relative*size && !math.IsInf(distance, 0) && (tol.limit == 0 || distance <= tol.limit*size)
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
		equal := tol.runs(f.Type, g.Type)
		sizeA, sizeB := f.Len()*f.Type.Size(), g.Len()*g.Type.Size()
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
	equal := tol.equality(a, b)
	sizeA, sizeB := a.Size(), b.Size()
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
