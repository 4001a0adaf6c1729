package element

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/element/number"
)

func sameFloat(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestSmallFloatsAgreeWithMLDtypes(t *testing.T) {
	for _, c := range readGolden(t).Floats {
		f := number.Of(typeOf(c.Type))
		if f.Max != c.Max {
			t.Errorf("%s: the largest value is %v, want %v", c.Type, f.Max, c.Max)
		}
		for i, text := range strings.Fields(c.Values) {
			if got := f.Decode(uint64(i) * c.Step); !sameFloat(got, must(strconv.ParseFloat(text, 64))) {
				t.Errorf("%s: %#x is %v, want %s", c.Type, uint64(i)*c.Step, got, text)
			}
		}
		for i, x := range c.Inputs {
			if got, ok := f.Encode(x, number.NearestEven); !ok || got != c.Rounded[i] {
				t.Errorf("%s: %v rounds to %#x, want %#x", c.Type, x, got, c.Rounded[i])
			}
		}
	}
}

func TestEverySmallFloatWidensPrintsAndComesBack(t *testing.T) {
	for _, c := range readGolden(t).Floats {
		typ := typeOf(c.Type)
		f := number.Of(typ)
		all, wide := Make(typ, 1<<typ.Bits()), make([]float64, 1<<typ.Bits())
		for i := range wide {
			store(At(typ, all, i), uint64(i))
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
