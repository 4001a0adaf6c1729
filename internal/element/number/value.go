package number

import "math"

// A Value is a real number of any type, exactly. The zero Value is the integer 0.
type Value struct {
	integer Int
	float   float64
	isFloat bool
}

// FloatValue returns x as a Value.
func FloatValue(x float64) Value { return Value{float: x, isFloat: true} }

// Value returns n as a Value.
func (n Int) Value() Value { return Value{integer: n} }

// Float returns the nearest float64.
func (v Value) Float() float64 {
	if v.isFloat {
		return v.float
	}
	return v.integer.Float()
}

// Parts returns the integer part of a value of less than 2^64, and its fraction.
func (v Value) Parts() (whole Int, fraction float64) {
	if !v.isFloat {
		return v.integer, 0
	}
	whole, _ = Truncate(v.float)
	return whole, v.float - math.Trunc(v.float)
}

// split returns the nearest float64, and what that misses.
func (v Value) split() (near, rest float64) {
	if v.isFloat {
		return v.float, 0
	}
	upper, lower := float64(int64(v.integer.Abs>>32))*(1<<32), float64(uint32(v.integer.Abs))
	near = upper + lower
	rest = lower - (near - upper)
	if v.integer.Negative {
		return -near, -rest
	}
	return near, rest
}

// Distance returns |v-w|, rounded. It is 0 only between equal numbers and between two
// NaNs, and it is NaN between a NaN and anything else.
func (v Value) Distance(w Value) float64 {
	x, restX := v.split()
	y, restY := w.split()
	if x == y || math.IsNaN(x) && math.IsNaN(y) {
		return math.Abs(restX - restY)
	}
	return math.Abs((x - y) + (restX - restY))
}

// Equal takes -0 for 0, and one NaN for another.
func (v Value) Equal(w Value) bool { return v.Distance(w) == 0 }

// Less orders numbers that are not NaN. It puts -0 before 0, so that the least of
// several does not depend on their order.
func (v Value) Less(w Value) bool {
	x, restX := v.split()
	y, restY := w.split()
	return x < y || x == y && (restX < restY || math.Signbit(x) && !math.Signbit(y))
}

// Compare returns -1, 0 or 1 for numbers that are not NaN. Unlike Less it takes -0 for 0.
func (v Value) Compare(w Value) int {
	switch {
	case v.Equal(w):
		return 0
	case v.Less(w):
		return -1
	}
	return 1
}

// Load returns number i of src.
func (f *Format) Load(src []byte, i int) Value {
	switch word := Word(src, f.Size, i); {
	case !f.IsFloat:
		return f.intOf(word).Value()
	case f.Size == 4: // this spares the commonest floats a call
		return FloatValue(float64(math.Float32frombits(uint32(word))))
	case f.Size == 8:
		return FloatValue(math.Float64frombits(word))
	default:
		return FloatValue(f.Decode(word))
	}
}

// LoadComplex returns the parts of one element, which is one number of f or two.
func (f *Format) LoadComplex(src []byte) (re, im Value) {
	if len(src) > f.Size {
		im = f.Load(src, 1)
	}
	return f.Load(src, 0), im
}

// A Rule says what to store for a value that a format lacks. The zero Rule rounds to the
// nearest, and refuses what is then out of range.
type Rule struct {
	Rounding Rounding
	Clamp    bool // store the end of the range, which is an infinity if the format has one
	Wrap     bool // store the lowest bits of an integer
}

// Store makes v number i of dst, and reports whether the rule allows that. No rule
// allows a NaN or an infinity in a format that lacks it.
func (f *Format) Store(dst []byte, i int, v Value, rule Rule) bool {
	if f.IsFloat {
		pattern, ok := f.encode(v, rule.Rounding)
		SetWord(dst, f.Size, i, pattern)
		return ok || rule.Clamp && IsFinite(v.float)
	}
	n, whole := v.integer, true
	if v.isFloat {
		if !IsFinite(v.float) {
			return false
		}
		n, whole = Truncate(rule.Rounding.toInteger(v.float))
	}
	fits := whole && f.Holds(n)
	if !fits && rule.Clamp {
		n = f.Limit(v.Float() < 0)
	}
	SetWord(dst, f.Size, i, f.wordOf(n))
	return fits || rule.Clamp || rule.Wrap
}

// Convert is Store for each number of src. It calls refused with the index of any that
// the rule does not allow, and stops if that returns an error. Once refused has let a
// number pass, equal ones may get the same result without a call.
func (f *Format) Convert(dst []byte, from *Format, src []byte, rule Rule, refused func(i int) error) error {
	store := func(i int, _ float64) error {
		if f.Store(dst, i, from.Load(src, i), rule) {
			return nil
		}
		return refused(i)
	}
	exact := from.IsFloat || from.Size < 8 && from.Type.Bits() >= 8 // as a float64
	if exact && (!f.IsFloat || f.Size >= 4 && rule.Rounding == NearestEven) {
		c := Conversion{From: from, Rounding: rule.Rounding, To: f, byRule: true}
		return c.Run(dst, src, store)
	}
	integers := !f.IsFloat && !from.IsFloat
	for i := range len(src) / from.Size {
		if integers { // most are in range, and so need no call
			if n := from.intOf(Word(src, from.Size, i)); f.Holds(n) {
				SetWord(dst, f.Size, i, f.wordOf(n))
				continue
			}
		}
		if err := store(i, 0); err != nil {
			return err
		}
	}
	return nil
}

// StoreExact is Store for a value that must not change.
func (f *Format) StoreExact(dst []byte, i int, v Value) bool {
	if f.IsFloat {
		return f.Store(dst, i, v, Rule{}) && f.Load(dst, i).Equal(v)
	}
	n, whole := v.integer, true
	if v.isFloat {
		n, whole = Truncate(v.float)
	}
	SetWord(dst, f.Size, i, f.wordOf(n))
	return whole && f.Holds(n) && v.float == math.Trunc(v.float)
}
