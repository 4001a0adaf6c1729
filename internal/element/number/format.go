// Package number computes with the real numbers of a data type that is known only at
// run time. A [Value] holds a number of any type exactly. A [Format] loads values, stores
// them under a [Rule] for rounding and range, and has the kernels for whole slices. A
// [Conversion] packs, unpacks and casts them, with AVX2 or NEON where there is one.
//
// Of this module it imports only dtype and base.
package number

import (
	"math"
	"math/bits"

	"github.com/zarr/zarr/dtype"
)

// A Format is how one type keeps its numbers in memory. It must not be changed.
type Format struct {
	Type    dtype.Type
	Size    int
	IsFloat bool

	// For floats.
	Max                float64 // the largest finite value
	exponent, mantissa uint    // widths in bits
	bias               int
	family             family

	// For integers.
	signed   bool
	unused   uint // the high bits of a uint64 that the type lacks
	greatest uint64
}

var formats = map[dtype.Type]*Format{dtype.Bool: {Type: dtype.Bool, Size: 1, unused: 56, greatest: 1}}

func init() {
	for _, width := range []string{"2", "4", "8", "16", "32", "64"} {
		define("int"+width, Format{signed: true})
		define("uint"+width, Format{})
	}
	float := func(name string, exponent, mantissa uint, bias int, family family) {
		define(name, Format{IsFloat: true, exponent: exponent, mantissa: mantissa, bias: bias, family: family})
	}
	float("float64", 11, 52, 1023, ieee)
	float("float32", 8, 23, 127, ieee)
	float("float16", 5, 10, 15, ieee)
	float("bfloat16", 8, 7, 127, ieee)
	float("float8_e3m4", 3, 4, 3, ieee)
	float("float8_e4m3", 4, 3, 7, ieee)
	float("float8_e5m2", 5, 2, 15, ieee)
	float("float8_e4m3fn", 4, 3, 7, finiteNaN)
	float("float8_e4m3fnuz", 4, 3, 8, unsignedZero)
	float("float8_e4m3b11fnuz", 4, 3, 11, unsignedZero)
	float("float8_e5m2fnuz", 5, 2, 16, unsignedZero)
	float("float8_e8m0fnu", 8, 0, 127, powerOfTwo)
	float("float6_e2m3fn", 2, 3, 1, finite)
	float("float6_e3m2fn", 3, 2, 3, finite)
	float("float4_e2m1fn", 2, 1, 1, finite)
}

// define completes f from the type of that name, and adds it to the formats.
func define(name string, f Format) {
	f.Type, _ = dtype.Parse(name) // the tests try every name
	f.Size = f.Type.Size()
	f.unused = uint(64 - f.Type.Bits())
	switch {
	case f.IsFloat:
		f.Max = f.Decode(f.largest())
	case f.signed:
		f.greatest = math.MaxInt64 >> f.unused
	default:
		f.greatest = math.MaxUint64 >> f.unused
	}
	formats[f.Type] = &f
}

// Of returns the format of an integer or a float, of a bool as 0 or 1, and of a time as
// its int64 count. For any other type it returns nil.
func Of(t dtype.Type) *Format {
	if f := formats[t]; f != nil || !IsTime(t) {
		return f
	}
	return formats[dtype.Int64]
}

// IsReal reports whether t is a type of integers or of real floats.
func IsReal(t dtype.Type) bool {
	kind := t.Kind()
	return kind == dtype.KindInt || kind == dtype.KindUint || kind == dtype.KindFloat
}

// IsTime reports whether t is a datetime or a timedelta.
func IsTime(t dtype.Type) bool {
	return t.Kind() == dtype.KindDatetime || t.Kind() == dtype.KindTimedelta
}

// Part returns the type of a complex number's parts, or else t.
func Part(t dtype.Type) dtype.Type {
	if t.Kind() == dtype.KindComplex {
		return t.Elem()
	}
	return t
}

// HoldsAll reports whether every value of from is one of f, with the sign of a zero.
func (f *Format) HoldsAll(from *Format) bool {
	switch {
	case !f.IsFloat:
		return !from.IsFloat && f.Holds(from.Limit(true)) && f.Holds(from.Limit(false))
	case from.Size == 1:
		return f.Size >= 4 || f.holdsEach(from)
	case from.IsFloat:
		return f.exponent >= from.exponent && f.mantissa >= from.mantissa
	}
	return bits.Len64(from.greatest) <= f.Mantissa()+1
}

// holdsEach tries every value of a type of one byte, since their ranges follow no rule.
func (f *Format) holdsEach(from *Format) bool {
	var b [8]byte
	for pattern := range 1 << from.Type.Bits() {
		v := from.Load([]byte{byte(pattern)}, 0)
		if !f.StoreExact(b[:], 0, v) || math.Signbit(f.Float(b[:], 0)) != math.Signbit(v.Float()) {
			return false
		}
	}
	return true
}
