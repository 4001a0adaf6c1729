package element

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
)

func sameFloat(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestSmallFloatsAgreeWithMLDtypes(t *testing.T) {
	for _, c := range readGolden(t).Floats {
		f, _ := FloatOf(typeOf(c.Type))
		if f.Max() != c.Max {
			t.Errorf("%s: the largest value is %v, want %v", c.Type, f.Max(), c.Max)
		}
		for i, text := range strings.Fields(c.Values) {
			if got := f.Decode(uint64(i) * c.Step); !sameFloat(got, must(strconv.ParseFloat(text, 64))) {
				t.Errorf("%s: %#x is %v, want %s", c.Type, uint64(i)*c.Step, got, text)
			}
		}
		for i, x := range c.Inputs {
			if got, ok := f.Encode(x, NearestEven); !ok || got != c.Rounded[i] {
				t.Errorf("%s: %v rounds to %#x, want %#x", c.Type, x, got, c.Rounded[i])
			}
		}
	}
}

func TestEveryRoundingBetweenEveryTwoNeighbors(t *testing.T) {
	for _, c := range readGolden(t).Floats {
		f, _ := FloatOf(typeOf(c.Type))
		for low := range f.largest() {
			high := low + 1
			even := high &^ 1
			if f.Mantissa() == 0 { // the significand is always 1, which is odd
				even = high
			}
			middle := (f.Decode(low) + f.Decode(high)) / 2
			for _, c := range []struct {
				x    float64
				r    Rounding
				want uint64
			}{
				{f.Decode(low), TowardsPositive, low},
				{f.Decode(high), TowardsZero, high},
				{middle, NearestEven, even},
				{math.Nextafter(middle, 0), NearestEven, low},
				{math.Nextafter(middle, math.Inf(1)), NearestEven, high},
				{middle, NearestAway, high},
				{middle, TowardsZero, low},
				{middle, TowardsPositive, high},
				{middle, TowardsNegative, low},
				{-middle, TowardsPositive, f.signed(true, low)},
				{-middle, TowardsNegative, f.signed(true, high)},
			} {
				if c.x < 0 && f.family == powerOfTwo {
					continue
				}
				if got, ok := f.Encode(c.x, c.r); !ok || got != c.want {
					t.Fatalf("%+v: %v with rounding %d is %#x, want %#x", f, c.x, c.r, got, c.want)
				}
			}
		}
	}
}

func TestWideFloatsRoundAsTheProcessorDoes(t *testing.T) {
	single, _ := FloatOf(dtype.Float32)
	double, _ := FloatOf(dtype.Float64)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x, n := math.Ldexp(random.NormFloat64(), random.IntN(320)-160), random.Uint64()>>random.IntN(64)
		tiny := math.Float64frombits(n >> 2)
		a, _ := single.Encode(x, NearestEven)
		b, _ := double.EncodeInt(false, n, NearestEven)
		c, _ := double.Encode(tiny, NearestEven)
		if uint32(a) != math.Float32bits(float32(x)) || b != math.Float64bits(float64(n)) || c != n>>2 {
			t.Fatalf("%v gives %#x, %d gives %#x, and %v gives %#x", x, a, n, b, tiny, c)
		}
	}
}

func TestEverySmallFloatWidensPrintsAndComesBack(t *testing.T) {
	for _, c := range readGolden(t).Floats {
		typ := typeOf(c.Type)
		f, _ := FloatOf(typ)
		all, wide := Make(typ, 1<<typ.Bits()), make([]float64, 1<<typ.Bits())
		for i := range wide {
			store(at(typ, all, i), uint64(i))
		}
		if err := ToFloat64(wide, typ, all); err != nil {
			t.Fatal(err)
		}
		for i, x := range wide {
			if !sameFloat(x, f.Decode(uint64(i))) {
				t.Fatalf("%s: %#x widens to %v", typ, i, x)
			}
			if math.IsNaN(x) || typ.Size() > 1 && i%7 != 0 {
				continue
			}
			if text := string(AppendJSON(nil, typ, all, i)); load(elementOf(typ, text).Bytes) != uint64(i) {
				t.Fatalf("%s: %#x prints as %s, which is another value", typ, i, text)
			}
		}
	}
}
