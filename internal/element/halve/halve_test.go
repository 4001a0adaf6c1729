package halve

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element/number"
)

func parse(t testing.TB, name string) dtype.Type {
	typ, err := dtype.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func kernel(t testing.TB, typ dtype.Type, m Method, marks ...[]byte) *Kernel {
	var missing []dtype.Values
	for _, mark := range marks {
		missing = append(missing, dtype.Values{Bytes: mark})
	}
	k, err := New(typ, m, missing)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// blocks returns the elements of each block, in C order.
func blocks(src []byte, size int, shape []int64, axes []bool) (all [][][]byte) {
	for i := range len(src) / size {
		rest, to, stride := i, 0, 1
		for axis, length := range slices.Backward(shape) {
			n, position := int(length), rest%int(length)
			rest /= n
			if axes[axis] {
				n, position = (n+1)/2, position/2
			}
			to, stride = to+position*stride, stride*n
		}
		if to == len(all) {
			all = append(all, nil)
		}
		all[to] = append(all[to], src[i*size:][:size])
	}
	return all
}

// eachBlock halves random boxes of elements, and calls check with each block and its result.
func eachBlock(rng *rand.Rand, k *Kernel, element func() []byte, check func(block [][]byte, got []byte)) {
	size := len(element())
	for range 12 {
		shape := make([]int64, rng.IntN(6))
		axes, count := make([]bool, len(shape)), 1
		for i, axis := range rng.Perm(len(shape)) {
			shape[axis], axes[axis] = 1+rng.Int64N(3), i < 3 && rng.IntN(4) > 0
			if i == 0 {
				shape[axis] += rng.Int64N(12)
			}
			count *= int(shape[axis])
		}
		var src []byte
		for range count {
			src = append(src, element()...)
		}
		want := blocks(src, size, shape, axes)
		dst := make([]byte, len(want)*size)
		k.Apply(dst, src, shape, axes)
		for i, block := range want {
			check(block, dst[i*size:][:size])
		}
	}
}

// alone halves one block, in a box that holds nothing else.
func alone(k *Kernel, block [][]byte) []byte {
	shape := map[int][]int64{1: {1, 1, 1}, 2: {1, 2, 1}, 4: {2, 1, 2}, 8: {2, 2, 2}}[len(block)]
	dst := make([]byte, len(block[0]))
	k.Apply(dst, slices.Concat(block...), shape, []bool{true, true, true})
	return dst
}

func TestTheMeanOfIntegersIsExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name := range strings.FieldsSeq("int4 uint2 int8 uint8 int16 uint16 int32 uint32 int64 uint64") {
		f := number.Of(parse(t, name))
		element := func() []byte {
			b := make([]byte, f.Size)
			near := []number.Int{f.Limit(true), f.Limit(false), {}}[rng.IntN(3)]
			if n, ok := near.Add(number.IntOf(rng.Int64N(7) - 3)); ok && f.Holds(n) {
				near = n
			}
			f.SetInt(b, 0, near)
			return b
		}
		exact := func(b []byte) *big.Rat {
			x, _ := new(big.Rat).SetString(f.Text(b, 0))
			return x
		}
		for _, marks := range [][][]byte{nil, {make([]byte, f.Size)}, {element()}} {
			isMark := func(b []byte) bool { return len(marks) > 0 && bytes.Equal(marks[0], b) }
			eachBlock(rng, kernel(t, f.Type, Mean, marks...), element, func(block [][]byte, got []byte) {
				valid := slices.DeleteFunc(slices.Clone(block), isMark)
				if len(valid) == 0 != isMark(got) {
					t.Fatalf("%s: %x without %x gave %x", name, block, marks, got)
				} else if len(valid) == 0 {
					return
				}
				mean := new(big.Rat)
				for _, b := range valid {
					mean.Add(mean, exact(b))
				}
				mean.Quo(mean, big.NewRat(int64(len(valid)), 1))
				off := func(b []byte) float64 {
					x, _ := new(big.Rat).Sub(exact(b), mean).Float64()
					return math.Abs(x)
				}
				nearest := off(got) < 0.5 || off(got) == 0.5 && got[0]%2 == 0
				besideMark := len(marks) > 0 && off(marks[0]) <= 0.5 && off(got) <= 1
				if !nearest && !besideMark {
					t.Fatalf("%s: %x without %x gave %x for %v", name, block, marks, got, mean)
				}
			})
		}
	}
}

func TestTheMeanOfFloatsIsNearestInEveryBox(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for name := range strings.FieldsSeq("float8_e4m3fnuz float16 bfloat16 float32 float64 complex64 complex128") {
		typ := parse(t, name)
		f := number.Of(number.Part(typ))
		parts := typ.Size() / f.Size
		// Sums of small integers are exact, also at either end of the range.
		for _, unit := range []float64{1, f.Decode(1), math.Ldexp(1, math.Ilogb(f.Max)-2)} {
			element := func() []byte {
				b := make([]byte, typ.Size())
				for p := range parts {
					f.SetFloat(b, p, []float64{-7, -1, 0, 2, 5, 6, 7, 7, math.NaN()}[rng.IntN(9)]*unit)
				}
				return b
			}
			k := kernel(t, typ, Mean)
			eachBlock(rng, k, element, func(block [][]byte, got []byte) {
				valid := slices.DeleteFunc(slices.Clone(block), func(b []byte) bool {
					return math.IsNaN(f.Float(b, 0)) || math.IsNaN(f.Float(b, parts-1))
				})
				want := slices.Clone(block[0])
				for p := 0; p < parts && len(valid) > 0; p++ {
					total := 0.0
					for _, b := range valid {
						total += f.Float(b, p) / unit
					}
					f.SetFloat(want, p, total/float64(len(valid))*unit)
				}
				if !bytes.Equal(got, want) {
					t.Fatalf("%s: %x gave %x, want %x", name, block, got, want)
				}
			})
		}
		// Any bits give the same alone, and by the way that takes no short cut.
		k, careful := kernel(t, typ, Mean), &Kernel{(&floats{part: f, parts: parts}).mean}
		eachBlock(rng, k, func() []byte { return random(rng, typ.Size()) }, func(block [][]byte, got []byte) {
			if !bytes.Equal(got, alone(k, block)) || !bytes.Equal(got, alone(careful, block)) {
				t.Fatalf("%s: %x gave %x, %x and %x", name, block, got, alone(k, block), alone(careful, block))
			}
		})
	}
}

func random(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return b
}

func TestBlocksOfFloats(t *testing.T) {
	nan, inf, most := math.NaN(), math.Inf(1), math.MaxFloat64
	for _, c := range []struct {
		typ          dtype.Type
		block, marks []float64
		want         float64
	}{
		{dtype.Float64, []float64{0.1, 0.1, 0.1, nan}, nil, 0.1},
		{dtype.Float64, []float64{most, most, most, most}, nil, most},
		{dtype.Float64, []float64{most, most, -most, -most}, nil, 0},
		{dtype.Float64, []float64{negativeZero, negativeZero, nan, negativeZero}, nil, negativeZero},
		{dtype.Float64, []float64{-1, 1}, []float64{negativeZero}, math.SmallestNonzeroFloat64},
		{dtype.Float32, []float64{inf, 1, 2, nan}, nil, inf},
		{dtype.Float32, []float64{inf, -inf}, nil, nan},
		{dtype.Float32, []float64{-9999, 1, 2, nan}, []float64{nan, -9999}, 1.5},
		{dtype.Float32, []float64{-9999, nan}, []float64{-9999}, -9999},
		{dtype.Float32, []float64{-10000, -9998}, []float64{-9999}, -9999 + 1.0/1024},
		{dtype.Float16, []float64{1030, 1020}, []float64{1025, 1024}, 1023.5},
		{dtype.Float16, []float64{65504, 65504}, nil, 65504},
	} {
		f := number.Of(c.typ)
		encode := func(numbers ...float64) (all [][]byte) {
			for i, x := range numbers {
				all = append(all, make([]byte, f.Size))
				pattern, _ := f.Encode(x, number.NearestEven)
				number.SetWord(all[i], f.Size, 0, pattern)
			}
			return all
		}
		if got := alone(kernel(t, c.typ, Mean, encode(c.marks...)...), encode(c.block...)); !bytes.Equal(got, encode(c.want)[0]) {
			t.Errorf("%v gave %v (%x)", c, f.Float(got, 0), got)
		}
	}
}

func TestAComplexMeanLeavesAMarkByThePartThatDiffers(t *testing.T) {
	of := func(x complex64) []byte { return buffer.Bytes([]complex64{x}) }
	got := alone(kernel(t, dtype.Complex64, Mean, of(1+2i)), [][]byte{of(1 + 1i), of(1 + 3i)})
	if want := complex(1, math.Nextafter32(2, 3)); !bytes.Equal(got, of(want)) {
		t.Errorf("got %v, want %v", buffer.As[complex64](got), want)
	}
}

func TestTheModeIsTheFirstMostFrequentLabel(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, typ := range []dtype.Type{dtype.Bool, dtype.Int8, dtype.Uint16, dtype.Float32, dtype.Uint64, dtype.Complex128} {
		method, labels := Mode, 4
		if typ == dtype.Bool {
			method, labels = Mean, 2
		}
		element := func() []byte { return append(make([]byte, typ.Size()-1), byte(rng.IntN(labels))) }
		eachBlock(rng, kernel(t, typ, method), element, func(block [][]byte, got []byte) {
			rank := map[string]int{}
			for _, b := range block {
				rank[string(b)] += 2
			}
			rank[string(make([]byte, typ.Size()))]--
			if want := slices.MaxFunc(block, func(a, b []byte) int { return rank[string(a)] - rank[string(b)] }); !bytes.Equal(got, want) {
				t.Fatalf("%s: %x gave %x, want %x", typ, block, got, want)
			}
		})
	}
}

func TestAnEmptyBoxGivesNothing(t *testing.T) {
	dst := []byte{7}
	kernel(t, dtype.Uint8, Mean).Apply(dst, nil, []int64{4, 0}, []bool{true, true})
	if dst[0] != 7 {
		t.Error("an element was stored")
	}
}

func TestRefusals(t *testing.T) {
	for _, name := range []string{"string", "U3", "r16", "datetime64[s]", "struct{a int8}"} {
		for _, m := range []Method{Mean, Mode} {
			if _, err := New(parse(t, name), m, nil); err == nil || !strings.Contains(err.Error(), name+" cannot be downsampled") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	if _, err := New(dtype.Uint16, Mean, []dtype.Values{{Bytes: []byte{1}}}); err == nil {
		t.Error("a mark of another type was taken")
	}
	if _, err := New(dtype.Uint16, Mode+1, nil); err == nil {
		t.Error("an unknown method was taken")
	}
}

func BenchmarkApply(b *testing.B) {
	run := func(name string, k *Kernel, src []byte, axes []bool) {
		b.Run(name, func(b *testing.B) {
			dst := make([]byte, len(src))
			b.SetBytes(int64(len(src)))
			b.ReportAllocs()
			for b.Loop() {
				k.Apply(dst, src, []int64{2, 512, 512}, axes)
			}
		})
	}
	for _, block := range []string{"2x2", "2x2x2"} {
		axes := []bool{block == "2x2x2", true, true}
		for name := range strings.FieldsSeq("uint8 uint16 uint32 int64 float16 float32 float64") {
			f, rng := number.Of(parse(b, name)), rand.New(rand.NewPCG(4, 4))
			noise, labels := make([]byte, f.Size<<19), make([]byte, f.Size<<19)
			for i := range 1 << 19 {
				f.StoreExact(noise, i, number.IntOf(rng.Int64N(200)).Value())
				f.StoreExact(labels, i, number.IntOf(int64(i%512/37+i/512%512/41)).Value())
			}
			run(fmt.Sprint("mean/", name, "/", block), kernel(b, f.Type, Mean), noise, axes)
			switch f.Type {
			case dtype.Uint16, dtype.Float32:
				run(fmt.Sprint("marked/", name, "/", block), kernel(b, f.Type, Mean, noise[:f.Size]), noise, axes)
			case dtype.Uint32:
				run(fmt.Sprint("mode/", name, "/", block), kernel(b, f.Type, Mode), labels, axes)
			}
		}
	}
}
