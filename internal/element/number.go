package element

import (
	"math"
	"math/bits"

	"github.com/zarr/zarr/dtype"
)

// A number holds any real value of any type exactly.
type number struct {
	isFloat   bool
	float     float64
	negative  bool
	magnitude uint64
}

func floatNumber(x float64) number { return number{isFloat: true, float: x} }

func intNumber(n int64) number {
	if n < 0 {
		return number{negative: true, magnitude: -uint64(n)}
	}
	return number{magnitude: uint64(n)}
}

// integer returns n as an integer, if it is one.
func (n number) integer() (number, bool) {
	if !n.isFloat {
		return n, true
	}
	size := math.Abs(n.float)
	return number{negative: n.float < 0, magnitude: uint64(size)}, size < 1<<64 && size == math.Trunc(size)
}

// A numeric reads and writes the numbers of one type: a bool, an integer, a real
// float or a count of time.
type numeric struct {
	isFloat bool
	format  Float
	signed  bool
	bits    int
}

func numericOf(t Type) numeric {
	format, isFloat := FloatOf(t)
	return numeric{isFloat, format, t.Kind() == dtype.KindInt || isTemporal(t), t.Bits()}
}

func isReal(t Type) bool {
	kind := t.Kind()
	return kind == dtype.KindInt || kind == dtype.KindUint || kind == dtype.KindFloat
}

func isNumber(t Type) bool { return isReal(t) || t.Kind() == dtype.KindComplex }

func isTemporal(t Type) bool {
	return t.Kind() == dtype.KindDatetime || t.Kind() == dtype.KindTimedelta
}

func (c numeric) get(b []byte) number {
	x := load(b)
	switch {
	case c.isFloat:
		return floatNumber(c.format.Decode(x))
	case c.signed:
		return intNumber(int64(x<<(64-c.bits)) >> (64 - c.bits))
	}
	return number{magnitude: x}
}

// put stores n, and reports whether that was exact.
func (c numeric) put(b []byte, n number) bool {
	if c.isFloat {
		if !c.putNearest(b, n) {
			return false
		}
		back := c.get(b)
		if n.isFloat {
			return back.float == n.float || math.IsNaN(n.float)
		}
		back, ok := back.integer()
		return ok && back == n
	}
	n, ok := n.integer()
	x := n.magnitude
	if n.negative {
		x = -x
	}
	store(b, x)
	switch {
	case !c.signed:
		return ok && !n.negative && bits.Len64(x) <= c.bits
	case n.negative:
		return ok && n.magnitude <= 1<<(c.bits-1)
	}
	return ok && n.magnitude < 1<<(c.bits-1)
}

// putNearest is put, except that a float may be rounded within its range.
func (c numeric) putNearest(b []byte, n number) bool {
	var pattern uint64
	var ok bool
	switch {
	case !c.isFloat:
		return c.put(b, n)
	case n.isFloat:
		pattern, ok = c.format.Encode(n.float, NearestEven)
	default:
		pattern, ok = c.format.EncodeInt(n.negative, n.magnitude, NearestEven)
	}
	store(b, pattern)
	return ok
}

// holds reports whether every value of from is one of c.
func (c numeric) holds(from numeric) bool {
	digits := from.bits
	if from.signed {
		digits--
	}
	switch {
	case from.isFloat && from.bits <= 8:
		return c.isFloat && c.holdsEach(from)
	case from.isFloat:
		return c.isFloat && c.format.exponent >= from.format.exponent && c.format.mantissa >= from.format.mantissa
	case c.isFloat && from.bits <= 8:
		return c.holdsEach(from)
	case c.isFloat:
		return digits <= c.format.Mantissa()+1
	case c.signed:
		return digits < c.bits
	}
	return !from.signed && digits <= c.bits
}

// holdsEach tries every value of a type of one byte: their ranges follow no rule.
func (c numeric) holdsEach(from numeric) bool {
	if c.bits >= 32 {
		return true
	}
	var b [8]byte
	for x := range 1 << from.bits {
		n := from.get([]byte{byte(x)})
		if !c.put(b[:], n) || n.isFloat && n.float == 0 && math.Signbit(c.get(b[:]).float) != math.Signbit(n.float) {
			return false
		}
	}
	return true
}
