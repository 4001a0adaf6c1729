package number

import (
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func TestEveryFormatHasAType(t *testing.T) {
	for typ, f := range formats {
		if typ != dtype.Bool && !IsReal(typ) || f.IsFloat != (typ.Kind() == dtype.KindFloat) {
			t.Errorf("%+v is no format of %s", f, typ)
		}
	}
}

func drawFormat(t *proptest.T) *Format {
	all := slices.SortedFunc(maps.Values(formats), func(a, b *Format) int { return strings.Compare(a.Type.String(), b.Type.String()) })
	f := all[t.IntN(len(all))]
	if t.OneIn(3) { // they are few, but have the most values
		f = Of([]dtype.Type{dtype.Float64, dtype.Float32, dtype.Int64, dtype.Uint64}[t.IntN(4)])
	}
	t.Log(f.Type)
	return f
}

// drawElement returns the bytes of a finite number, and its value. Half are near a power of
// two, where the ties and the ends of the ranges are.
func drawElement(t *proptest.T, f *Format) ([]byte, *big.Rat) {
	b := make([]byte, f.Size)
	near := math.Ldexp(1, t.IntN(66)) + float64(t.Between(-6, 6))/4
	word := rapid.Uint64().Draw(t.T, "bits")
	if t.OneIn(2) {
		word = 1<<t.IntN(65) + uint64(t.Between(-2, 2))
		if f.IsFloat {
			word, _ = f.Encode(near, NearestEven)
		}
	}
	negative := t.OneIn(2)
	if !f.IsFloat {
		n := new(big.Int).SetUint64(word)
		if negative {
			n.Neg(n)
		}
		n = wrapped(f, n)
		SetWord(b, f.Size, 0, new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
		return b, new(big.Rat).SetInt(n)
	}
	word = min(word&(f.sign()-1), f.largest())
	SetWord(b, f.Size, 0, f.withSign(negative && f.family != powerOfTwo, word))
	return b, exactOf(f, b)
}

// exactOf reads a finite number. Other tests hold Decode to ml_dtypes.
func exactOf(f *Format, b []byte) *big.Rat {
	word := Word(b, f.Size, 0)
	switch {
	case f.IsFloat:
		return new(big.Rat).SetFloat64(f.Decode(word))
	case f.signed:
		return big.NewRat(int64(word<<(64-8*f.Size))>>(64-8*f.Size), 1)
	}
	return new(big.Rat).SetUint64(word)
}

// rangeOf returns the least integer of a type, and how many it has.
func rangeOf(f *Format) (least, count *big.Int) {
	least = new(big.Int)
	count = new(big.Int).Lsh(big.NewInt(1), uint(f.Type.Bits()))
	if f.Type.Kind() == dtype.KindInt {
		least.Rsh(count, 1).Neg(least)
	}
	return least, count
}

func wrapped(f *Format, n *big.Int) *big.Int {
	least, count := rangeOf(f)
	out := new(big.Int).Sub(n, least)
	return out.Mod(out, count).Add(out, least)
}

// roundsAway chooses between two magnitudes around that of x, the lower of which may be x's own.
func roundsAway(r Rounding, x, low, high *big.Rat, lowIsOdd bool) bool {
	size := new(big.Rat).Abs(x)
	side := new(big.Rat).Sub(size, low).Cmp(new(big.Rat).Sub(high, size))
	return size.Cmp(low) != 0 && map[Rounding]bool{
		NearestEven:     side > 0 || side == 0 && lowIsOdd,
		NearestAway:     side >= 0,
		TowardsPositive: x.Sign() > 0,
		TowardsNegative: x.Sign() < 0,
	}[r]
}

// wantInt returns what a type of integers stores for x, or nil.
func wantInt(f *Format, x *big.Rat, rule Rule) *big.Rat {
	n := new(big.Int).Quo(new(big.Int).Abs(x.Num()), x.Denom())
	next := new(big.Int).Add(n, big.NewInt(1))
	if roundsAway(rule.Rounding, x, new(big.Rat).SetInt(n), new(big.Rat).SetInt(next), n.Bit(0) == 1) {
		n = next
	}
	n.Mul(n, big.NewInt(int64(x.Sign())))
	least, count := rangeOf(f)
	switch {
	case wrapped(f, n).Cmp(n) == 0, rule.Wrap:
		return new(big.Rat).SetInt(wrapped(f, n))
	case !rule.Clamp:
		return nil
	case n.Sign() > 0:
		least.Add(least, count).Sub(least, big.NewInt(1))
	}
	return new(big.Rat).SetInt(least)
}

// wantFloat searches the patterns of a format for what it stores for x, and returns nil past the largest.
func wantFloat(f *Format, x *big.Rat, r Rounding) *big.Rat {
	valueOf := func(pattern uint64) *big.Rat { return new(big.Rat).SetFloat64(f.Decode(pattern)) }
	size := new(big.Rat).Abs(x)
	var pattern uint64
	for bit := uint64(1) << 62; bit > 0; bit /= 2 {
		if pattern|bit <= f.largest() && valueOf(pattern|bit).Cmp(size) <= 0 {
			pattern |= bit
		}
	}
	low := valueOf(pattern)
	var high *big.Rat
	if pattern < f.largest() {
		high = valueOf(pattern + 1)
	} else { // the value that would come next, if the exponent went on
		_, exponent := math.Frexp(f.Max)
		high = new(big.Rat).Add(low, new(big.Rat).SetFloat64(math.Ldexp(1, exponent-1-f.Mantissa())))
	}
	want := low
	if size.Cmp(high) >= 0 || roundsAway(r, x, low, high, pattern&1 == 1) {
		if pattern == f.largest() {
			return nil
		}
		want = high
	}
	return want.Mul(want, big.NewRat(int64(x.Sign()), 1))
}

func TestConvertRoundsAndLimitsAsExactArithmeticDoes(t *testing.T) {
	proptest.Check(t, 4000, func(t *proptest.T) {
		from, to := drawFormat(t), drawFormat(t)
		if to.family == powerOfTwo || to.Type == dtype.Bool {
			t.Skip("it has no zero, or is no number to wrap in")
		}
		src, x := drawElement(t, from)
		outside := t.IntN(3)
		rule := Rule{Rounding: Rounding(t.IntN(5)), Clamp: outside == 1, Wrap: outside == 2 && !to.IsFloat}
		dst := make([]byte, to.Size)
		refused := to.Convert(dst, from, src, rule, func(int) error { return errRefused }) != nil

		var want *big.Rat
		if to.IsFloat {
			want = wantFloat(to, x, rule.Rounding)
		} else {
			want = wantInt(to, x, rule)
		}
		var right bool
		switch {
		case want != nil:
			right = !refused && exactOf(to, dst).Cmp(want) == 0
		case !rule.Clamp:
			right = refused
		case to.HasInf():
			right = !refused && to.Float(dst, 0) == math.Inf(x.Sign())
		default:
			right = !refused && to.Float(dst, 0) == to.Max*float64(x.Sign())
		}
		if !right {
			t.Fatalf("%s with %+v gives %s (refused: %v), want %v", x, rule, to.Text(dst, 0), refused, want)
		}

		exact := to.StoreExact(dst, 0, from.Load(src, 0))
		holds := want != nil && want.Cmp(x) == 0
		if exact != holds || exact && exactOf(to, dst).Cmp(x) != 0 || to.HoldsAll(from) && !holds {
			t.Fatalf("StoreExact of %s says %v, and stores %s", x, exact, to.Text(dst, 0))
		}
	})
}

var errRefused = errors.New("refused")

func TestNoRuleStoresANaNOrAnInfinityThatAFormatLacks(t *testing.T) {
	for _, f := range formats {
		_, hasNaN := f.NaN()
		for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			b := make([]byte, f.Size)
			stored := f.Store(b, 0, FloatValue(x), Rule{Clamp: true, Wrap: true})
			want := f.IsFloat && (f.HasInf() || hasNaN && math.IsNaN(x))
			if stored != want || stored && !f.Load(b, 0).Equal(FloatValue(x)) {
				t.Errorf("%s stores %v as %s: %v", f.Type, x, f.Text(b, 0), stored)
			}
		}
	}
}

func TestValuesOfAnyTwoTypesCompareExactly(t *testing.T) {
	proptest.Check(t, 2000, func(t *proptest.T) {
		f, g := drawFormat(t), drawFormat(t)
		a, x := drawElement(t, f)
		b, y := drawElement(t, g)
		if near := make([]byte, g.Size); t.OneIn(2) && g.Store(near, 0, f.Load(a, 0), Rule{}) {
			b, y = near, exactOf(g, near)
		}
		v, w := f.Load(a, 0), g.Load(b, 0)
		less := x.Cmp(y) < 0 || x.Cmp(y) == 0 && math.Signbit(v.Float()) && !math.Signbit(w.Float())
		if v.Equal(w) != (x.Cmp(y) == 0) || v.Less(w) != less {
			t.Fatalf("%s and %s: Equal is %v, and Less is %v", x, y, v.Equal(w), v.Less(w))
		}
		difference := new(big.Rat).Sub(x, y)
		want, _ := difference.Abs(difference).Float64()
		if got := v.Distance(w); got != want && !(math.Abs(got-want) <= want*0x1p-51) {
			t.Fatalf("%s and %s are %v apart, want %v", x, y, got, want)
		}
	})
}

func TestIntArithmeticIsExactOrSaysSo(t *testing.T) {
	toBig := func(n Int) *big.Int {
		out := new(big.Int).SetUint64(n.Abs)
		if n.Negative {
			out.Neg(out)
		}
		return out
	}
	proptest.Check(t, 1000, func(t *proptest.T) {
		n := signed(rapid.Uint64().Draw(t.T, "n"), t.OneIn(2))
		m := signed(rapid.Uint64().Draw(t.T, "m"), t.OneIn(2))
		check := func(op string, do func(Int) (Int, bool), want *big.Int, whole bool) {
			got, ok := do(m)
			if ok != (whole && want.BitLen() <= 64) || ok && toBig(got).Cmp(want) != 0 || got == (Int{Negative: true}) {
				t.Fatalf("%v %s %v gives %v, %v; want %v", n, op, m, got, ok, want)
			}
		}
		check("+", n.Add, new(big.Int).Add(toBig(n), toBig(m)), true)
		check("*", n.Mul, new(big.Int).Mul(toBig(n), toBig(m)), true)
		if m.Abs != 0 {
			quotient, rest := new(big.Int).QuoRem(toBig(n), toBig(m), new(big.Int))
			check("/", n.Div, quotient, rest.Sign() == 0)
		}
	})
}

func TestReduceFindsTheExtremesAndTheSum(t *testing.T) {
	proptest.Check(t, 500, func(t *proptest.T) {
		f := drawFormat(t)
		var src []byte
		var values []*big.Rat
		var nans int64
		sum, sizes := new(big.Rat), new(big.Rat)
		for range t.Between(1, 8) {
			b, x := drawElement(t, f)
			src = append(src, b...)
			values = append(values, x)
			sum.Add(sum, x)
			sizes.Add(sizes, new(big.Rat).Abs(x))
			if f.Store(b, 0, FloatValue(math.NaN()), Rule{}) && t.OneIn(4) {
				src = append(src, b...)
				nans++
			}
		}
		r := Reduce(f.Type, src)
		if r.Valid != int64(len(values)) || r.NaNs != nans {
			t.Fatalf("counted %d and %d NaNs in %v and %d NaNs", r.Valid, r.NaNs, values, nans)
		}
		b := make([]byte, f.Size)
		if !f.StoreExact(b, 0, r.Low) || exactOf(f, b).Cmp(slices.MinFunc(values, (*big.Rat).Cmp)) != 0 ||
			!f.StoreExact(b, 0, r.High) || exactOf(f, b).Cmp(slices.MaxFunc(values, (*big.Rat).Cmp)) != 0 {
			t.Fatalf("%v range from %v to %v", values, r.Low, r.High)
		}
		// Integers add up exactly, and floats with about twice the digits of a float64.
		allowed := new(big.Rat)
		if f.IsFloat {
			allowed.SetFloat64(0x1p-98).Mul(allowed, sizes)
		}
		off, _ := r.Sum.Rat(nil)
		if off.Sub(off, sum).Abs(off).Cmp(allowed) > 0 {
			t.Fatalf("%v add up to %v, want %v", values, r.Sum, sum)
		}
	})
}
