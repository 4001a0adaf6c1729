package number

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

var natives = []dtype.Type{
	dtype.Float32, dtype.Float64, dtype.Int8, dtype.Uint8, dtype.Int16, dtype.Uint16, dtype.Int32, dtype.Uint32, dtype.Int64, dtype.Uint64,
}

// numbersIn returns n numbers of f. One in odd is a tie, the end of some range, or no number at all.
func numbersIn(d proptest.Dice, f *Format, n, odd int) []byte {
	b := make([]byte, n*f.Size)
	for i := range n {
		x := float64(d.Between(0, 800)) / 8
		if d.OneIn(odd) {
			x = math.Ldexp(1, []int{-140, 0, 7, 8, 15, 16, 24, 31, 32, 63, 64, 127, 128}[d.IntN(13)]) + float64(d.Between(-6, 2))/4
			x = []float64{x, -x, x, -x, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[d.IntN(8)]
		}
		f.Store(b, i, FloatValue(x), Rule{Wrap: !f.IsFloat, Clamp: f.Type == dtype.Bool})
	}
	return b
}

// atEveryLength gives check some numbers and room for its two results, both at any alignment.
func atEveryLength(t *testing.T, name any, from *Format, toSize, odd int, check func(got, want, src []byte)) {
	t.Helper()
	d := proptest.Seeded(1)
	for n := range 70 {
		skew := n % 9
		src := append(make([]byte, skew), numbersIn(d, from, n, odd)...)[skew:]
		got, want := make([]byte, skew+n*toSize+40), make([]byte, skew+n*toSize+40)
		check(got[skew:][:n*toSize], want[skew:][:n*toSize], src)
		if !bytes.Equal(got, want) {
			t.Fatalf("%v of the %s numbers %x gives\n%x, want\n%x", name, from.Type, src, got, want)
		}
	}
}

func TestEveryCastMatchesItsPortableTwin(t *testing.T) {
	for _, fromType := range natives {
		for _, toType := range natives {
			from, to := Of(fromType), Of(toType)
			atEveryLength(t, toType, from, to.Size, 2, func(got, want, src []byte) {
				for i := range len(src) / from.Size {
					if n, whole := Truncate(from.Float(src, i)); from.IsFloat && !to.IsFloat && (!whole || !to.Holds(n)) {
						from.SetFloat(src, i, 1.75)
					}
				}
				from.CastTo(toType)(got, src)
				casts[toType](from)(want, src)
			})
		}
	}
}

func TestEveryStepMatchesItsPortableTwin(t *testing.T) {
	checkSteps[float32](t, Of(dtype.Float32))
	checkSteps[float64](t, Of(dtype.Float64))
}

func checkSteps[T float](t *testing.T, f *Format) {
	as := buffer.As[T]
	for op := range MultiplyAdd + 1 {
		formula := Formula{op, f.Nearest(0.1), f.Nearest(-273.15), f}
		atEveryLength(t, formula, f, f.Size, 3, func(got, want, src []byte) {
			evaluate(as(got), as(src), formula)
			evaluatePortable(as(want), as(src), op, T(formula.Scale), T(formula.Offset))
		})
	}
	for r := range TowardsNegative + 1 {
		atEveryLength(t, r, f, f.Size, 3, func(got, want, src []byte) {
			round(as(got), as(src), r)
			roundPortable(as(want), as(src), r)
		})
	}
	for n := range 35 {
		for i := range n {
			for _, x := range []float64{-1, -1.5, 2, 2.5, math.NaN(), math.Inf(1), math.Inf(-1)} {
				src := make([]T, n)
				src[i] = T(x)
				want := [2]bool{x < -1 || x > 2, math.IsNaN(x)}
				for _, survey := range []func([]T, T, T) (bool, bool){survey[T], surveyPortable[T]} {
					if outside, nan := survey(src, -1, 2); [2]bool{outside, nan} != want {
						t.Fatalf("of %v, outside is %v and nan is %v", src, outside, nan)
					}
				}
			}
		}
	}
}

func TestReverseWordsAtEveryLength(t *testing.T) {
	for _, typ := range []dtype.Type{dtype.Int16, dtype.Float32, dtype.Float64} {
		size := typ.Size()
		for name, reverse := range map[string]func(dst, src []byte, size int){
			"reversing": ReverseWords, "the portable twin": reversePortable,
			"reversing in place": func(dst, src []byte, size int) { ReverseWords(dst, dst[:copy(dst, src)], size) },
		} {
			atEveryLength(t, name, Of(typ), size, 2, func(got, want, src []byte) {
				reverse(got, src, size)
				copy(want, src)
				for word := range slices.Chunk(want, size) {
					slices.Reverse(word)
				}
			})
		}
	}
}

func TestAConversionGivesWhatItsStepsGiveForEachNumber(t *testing.T) {
	proptest.Check(t, 1500, func(t *proptest.T) {
		draw := func() *Format {
			if t.OneIn(4) {
				return drawFormat(t)
			}
			return Of(natives[t.IntN(2+t.IntN(2)*6)])
		}
		c := Conversion{From: draw(), Whole: t.OneIn(2), Rounding: Rounding(t.IntN(5)), To: draw()}
		if in := Of([]dtype.Type{dtype.Float64, dtype.Float32, dtype.Float16}[t.IntN(3)]); !t.OneIn(3) {
			constant := func() float64 { return in.Nearest([]float64{1, 64, -0.25, 0.1, 270, 0, 0x1p-130, 1e40}[t.IntN(8)]) }
			c.Formula = Formula{Op(t.IntN(3)), constant(), constant(), in}
		}
		n := []int{5, 43, blockLen + 9}[t.IntN(5)/2]
		src := numbersIn(t.Bulk(), c.From, n, []int{3, 100}[t.IntN(2)])

		const marker = 1 // stands for what is unfit
		got, want := make([]byte, n*c.To.Size), make([]byte, n*c.To.Size)
		_ = c.Run(got, src, func(i int, _ float64) error {
			SetWord(got, c.To.Size, i, marker)
			return nil
		})
		for i := range n {
			x := c.From.Float(src, i)
			switch f := c.Formula; {
			case f.In == nil:
			case f.Op == SubtractMultiply:
				x = f.In.Nearest(f.In.Nearest(x-f.Offset) * f.Scale)
			case f.Op == DivideAdd:
				x = f.In.Nearest(f.In.Nearest(x/f.Scale) + f.Offset)
			default:
				x = f.In.Nearest(f.In.Nearest(float64(x*f.Scale)) + f.Offset)
			}
			if c.Whole || !c.To.IsFloat {
				x = c.Rounding.toInteger(x)
			}
			var fits bool
			if c.To.IsFloat {
				c.To.SetFloat(want, i, x)
				fits = math.Abs(x) <= c.To.Max || IsFinite(c.To.Nearest(x)) || !IsFinite(c.From.Float(src, i))
			} else {
				fits = c.To.Store(want, i, FloatValue(x), Rule{})
			}
			if !fits {
				SetWord(want, c.To.Size, i, marker)
			}
			a, b := Word(got, c.To.Size, i), Word(want, c.To.Size, i)
			if a != b && !(math.IsNaN(c.To.Float(got, i)) && math.IsNaN(c.To.Float(want, i))) {
				t.Fatalf("%s %s gives %s %#x, want %#x", c.From.Type, c.From.Text(src, i), c.To.Type, a, b)
			}
		}
	})
}

func TestConvertIsStoreForEachNumber(t *testing.T) {
	proptest.Check(t, 1500, func(t *proptest.T) {
		from, to := drawFormat(t), drawFormat(t)
		if t.OneIn(2) {
			from, to = Of(natives[t.IntN(8)]), Of(natives[t.IntN(8)])
		}
		outside := t.IntN(3)
		rule := Rule{Rounding: Rounding(t.IntN(5)), Clamp: outside == 1, Wrap: outside == 2 && !to.IsFloat}
		const n = 43
		src := numbersIn(t.Bulk(), from, n, []int{2, 40}[t.IntN(2)])
		got, want := make([]byte, n*to.Size), make([]byte, n*to.Size)
		_ = to.Convert(got, from, src, rule, func(i int) error {
			SetWord(got, to.Size, i, 1)
			return nil
		})
		for i := range n {
			if !to.Store(want, i, from.Load(src, i), rule) {
				SetWord(want, to.Size, i, 1)
			}
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("%s %x with %+v gives %s\n%x, want\n%x", from.Type, src, rule, to.Type, got, want)
		}
	})
}

func TestRunsFindEveryNumberThatIsLikeOneOfTheWanted(t *testing.T) {
	proptest.Check(t, 1000, func(t *proptest.T) {
		f, d := drawFormat(t), t.Bulk()
		kinds, n := numbersIn(d, f, 6, 2), t.IntN(50)
		var src []byte
		for range n {
			src = append(src, kinds[d.IntN(6)*f.Size:][:f.Size]...)
		}
		found := make([]bool, n)
		next := 0
		for from, to := range Runs(src, f.Size, []Pattern{f.Like(kinds, 0), f.Like(kinds, 1)}) {
			for i := from; i < to; i++ {
				if i < next || Word(src, f.Size, i) != Word(src, f.Size, from) {
					t.Fatalf("%d to %d is no next run of %x", from, to, src)
				}
				found[i] = true
			}
			next = to
		}
		for i := range n {
			v := f.Load(src, i)
			wanted := v.Equal(f.Load(kinds, 0)) || v.Equal(f.Load(kinds, 1))
			if wanted && !found[i] || found[i] && !wanted && !f.IsFloat {
				t.Fatalf("for number %d of %x, with %x wanted, found is %v", i, src, kinds[:2*f.Size], found[i])
			}
		}
	})
}

func BenchmarkConversion(b *testing.B) {
	const n = 1 << 16
	for _, floats := range natives[:2] {
		for _, ints := range []dtype.Type{dtype.Uint8, dtype.Int16, dtype.Int32} {
			f, packed := Of(floats), Of(ints)
			values, stored := numbersIn(proptest.Seeded(1), f, n, math.MaxInt32), make([]byte, n*packed.Size)
			run := func(name string, c Conversion, dst, src []byte) {
				b.Run(fmt.Sprint(name, "/", floats, "/", ints), func(b *testing.B) {
					b.SetBytes(int64(len(values)))
					for b.Loop() {
						_ = c.Run(dst, src, func(int, float64) error { panic("every number fits") })
					}
				})
			}
			run("pack", Conversion{From: f, Formula: Formula{SubtractMultiply, 1.5, -3, f}, To: packed}, stored, values)
			run("unpack", Conversion{From: packed, Formula: Formula{DivideAdd, 1.5, -3, Of(dtype.Float64)}, To: f}, values, stored)
		}
	}
}
