package coding

import (
	"fmt"
	"math"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func oneOf[T any](t *proptest.T, choices ...T) T { return choices[t.IntN(len(choices))] }

func randomCoding(t *proptest.T, times bool) Coding {
	c := Plain(oneOf(t, dtype.Int16, dtype.Int8, dtype.Uint8, dtype.Uint16, dtype.Int32, dtype.Int64, dtype.Uint64, dtype.Float16, dtype.Float32, dtype.Float64))
	if c.Stored == dtype.Int8 && t.OneIn(2) {
		c.Numbers = dtype.Uint8
	}
	if t.OneIn(2) {
		c = c.marked(oneOf(t, -1, 0, 99, 1e20))
	}
	if times {
		return c.in(oneOf(t, "days", "hours", "seconds", "ms") + " since " + oneOf(t, "2000-01-01", "2000-01-02 06:00", "1-1-1"))
	}
	if t.OneIn(2) {
		c = c.packed(oneOf(t, 0.01, 0.5, -3, 1e-5), oneOf(t, 0, 1.5, 273.15))
	}
	return c
}

func randomValues(t *proptest.T, c Coding) dtype.Values {
	values := make([]float64, t.Between(1, 4))
	for i := range values {
		values[i] = oneOf(t, float64(t.Between(-2, 100)), float64(t.Between(-999, 999))/24, 99, 1e20, -4e4, math.NaN())
	}
	return stored(c.Stored, values...)
}

// checkKept compares values before and after Recode with what its comment promises.
func checkKept(to Coding, dst dtype.Values, from Coding, src dtype.Values) error {
	for i := range element.Len(from.Stored, src) {
		if from.IsMissing(src, i) != to.IsMissing(dst, i) {
			return fmt.Errorf("the mask changes at %d", i)
		} else if from.IsMissing(src, i) {
			continue
		}
		was, is := from.Number(src, i), to.Number(dst, i)
		off, allowed := is.Distance(was), 0.0
		precision := func(c Coding, x float64) float64 {
			return math.Max(math.Ldexp(math.Abs(x), -number.Of(c.Numbers).Mantissa()), 1e-7)
		}
		switch _, fraction := was.Parts(); {
		case to.Clock != nil:
			before, _ := from.Instant(src, i)
			after, _ := to.Instant(dst, i)
			if off = math.Abs(after.Since(before)); fraction != 0 {
				allowed = precision(from, was.Float())*from.Clock.Unit.Seconds() + 2e-5
			}
		case to.Packed && !number.Of(to.Numbers).IsFloat:
			allowed = math.Abs(to.Scale)/2 + math.Abs(was.Float())*1e-15 + 1e-12
		case to.Packed:
			allowed = precision(to, (was.Float()-to.Offset)/to.Scale)*math.Abs(to.Scale) + math.Abs(was.Float())*1e-15
		case from.Packed && number.Of(to.Numbers).IsFloat:
			allowed = precision(to, was.Float())
		}
		if !(off <= allowed) && !is.Equal(was) {
			return fmt.Errorf("value %d moves by %v, and may by %v", i, off, allowed)
		}
	}
	return nil
}

func TestRecodeKeepsEachValueOrFails(t *testing.T) {
	passed := 0
	proptest.Check(t, 6000, func(t *proptest.T) {
		times := t.OneIn(3)
		from, to := randomCoding(t, times), randomCoding(t, times)
		src := randomValues(t, from)
		dst := element.Make(to.Stored, element.Len(from.Stored, src))
		if to.Recode(dst, from, src) != nil {
			return
		}
		passed++
		if err := checkKept(to, dst, from, src); err != nil {
			t.Fatalf("%s in %+v becomes %s in %+v: %v", from.texts(src), from, to.texts(dst), to, err)
		}
	})
	if passed < 1000 {
		t.Errorf("only %d cases fit", passed)
	}
}

func TestACommonCodingHoldsAllAndTellsStepsApart(t *testing.T) {
	proptest.Check(t, 3000, func(t *proptest.T) {
		all := []Coding{randomCoding(t, false), randomCoding(t, false)}
		common, err := Common(all)
		if err != nil {
			if all[0].Stored.Size() < 8 && all[1].Stored.Size() < 8 {
				t.Fatal(err)
			}
			return
		}
		for _, from := range all {
			first := oneOf(t, 1, 120, 250, 32760, 65500)
			src, dst := stored(from.Numbers, float64(first), float64(first+1)), element.Make(common.Stored, 2)
			if from.IsMissing(src, 0) || from.IsMissing(src, 1) {
				continue
			}
			if err := common.Recode(dst, from, src); err != nil {
				if len(common.Marks) == 0 || !common.IsMissing(dst, 0) && !common.IsMissing(dst, 1) { // one's mark may be another's value
					t.Fatalf("%+v does not hold %s: %v", common, from.texts(src), err)
				}
			} else if err := checkKept(common, dst, from, src); err != nil {
				t.Fatal(err)
			} else if common.Number(dst, 0).Equal(common.Number(dst, 1)) != from.Number(src, 0).Equal(from.Number(src, 1)) {
				t.Fatalf("%s becomes %s", from.texts(src), common.texts(dst))
			}
		}
	})
}
