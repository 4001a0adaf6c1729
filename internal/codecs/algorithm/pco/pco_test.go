package pco

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// pack returns n numbers of type t, whose bits come from value.
func pack(t Type, n int, value func(i int) uint64) []byte {
	var out []byte
	for i := range n {
		out = le.AppendUint64(out, value(i))[:(i+1)*t.Size()]
	}
	return out
}

// decodeBothWays returns n numbers of src, on which the kernels and the portable loops have to agree.
func decodeBothWays(t testing.TB, src []byte, number Type, n int) ([]byte, error) {
	t.Helper()
	// Different leftovers show a byte that is not written.
	got, portable := make([]byte, n*number.Size()), bytes.Repeat([]byte{0xa5}, n*number.Size())
	err := Decode(got, src, number)
	defer func(was bool) { vectorized = was }(vectorized)
	vectorized = false
	if other := Decode(portable, src, number); fmt.Sprint(err) != fmt.Sprint(other) || err == nil && !bytes.Equal(got, portable) {
		t.Fatalf("the kernels and the portable loops disagree; their errors are %v and %v", err, other)
	}
	return got, err
}

// walk returns numbers that wander in steps of 6, or of 0.6 for floats, with outliers of any bits.
// Where they repeat, they do so after 37. They are the same on every platform.
func walk(t Type, n int, seed uint64, repeats bool) []byte {
	r, at := rand.NewPCG(seed, 1), int64(0)
	values := pack(t, n, func(int) uint64 {
		dice := r.Uint64()
		at += int64(dice%4+dice>>2%4+dice>>4%4+dice>>6%4) - 6
		switch {
		case dice>>8%128 == 0 && t.class() == float:
			return floatOf(t).infinity | r.Uint64()*(dice>>16%2)
		case dice>>8%128 == 1:
			return r.Uint64()
		case t.class() == float:
			return roundTo(t, float64(6*at)/10)
		}
		return uint64(6 * at)
	})
	for i := 37 * t.Size(); repeats && i < len(values); i++ {
		values[i] = values[i-37*t.Size()]
	}
	return values
}

// A reference is a stream that pco itself wrote from the numbers of walk.
type reference struct {
	name        string
	t           Type
	src, values []byte
}

func references(t testing.TB) (all []reference) {
	paths, err := filepath.Glob("testdata/*.pco")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		r := reference{name: filepath.Base(path)}
		if r.src, err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
		if r.t, err = TypeOf(r.src); err != nil {
			t.Fatal(err)
		}
		r.values = walk(r.t, 700, 0, strings.Contains(r.name, "lookback"))
		all = append(all, r)
	}
	return all
}

func TestStreamsOfPcoItself(t *testing.T) {
	met := map[any]bool{}
	for _, r := range references(t) {
		if got, err := decodeBothWays(t, r.src, r.t, len(r.values)/r.t.Size()); err != nil || !bytes.Equal(got, r.values) {
			t.Errorf("%s does not decode to its values: %v", r.name, err)
		}
		in, c := bitstream{data: r.src}, chunk{}
		format, _, _ := readHeader(&in)
		in.take(32)
		if err := c.read(&in, r.t, format); err != nil {
			t.Fatal(err)
		}
		met[format], met[r.t], met[c.mode], met[c.delta.kind] = true, true, true, true
	}
	if want := 5 + 11 + 6 + 4; len(met) != want {
		t.Errorf("the streams lack a version, a type, a mode or a delta encoding; they have %v", met)
	}
}

// anyRecipe returns choices that the format allows for a type.
func anyRecipe(r *rand.Rand, t Type) recipe {
	c := recipe{format: r.Uint64N(5), binsLog: r.UintN(8), tableLog: r.UintN(maxTableLog + 1), chunkSize: r.IntN(2) * (200 + r.IntN(400))}
	if c.standalone = 2 + r.Uint64N(2); c.format < 2 && r.IntN(2) == 0 {
		c.standalone = c.format
	}
	modes := []mode{classic, dictionary, intMult}
	if c.base = float64(1 + r.IntN(6)); t.class() == float {
		modes = []mode{classic, dictionary, floatMult, floatQuant}
		c.lowBits = 1 + r.UintN(floatOf(t).fraction)
	}
	if c.mode = modes[r.IntN(len(modes))]; c.format == 0 && c.mode != floatMult {
		c.mode = strided
	} else if c.mode == floatMult {
		c.base = []float64{0.6, -0.1, 3, 1e-6, 6e4}[r.IntN(5)]
	}
	kinds := 4
	if c.format < 3 {
		kinds = 2
	} else if t.Size() == 8 && c.mode != dictionary {
		kinds = 3
	}
	d := &c.delta
	switch d.kind = deltaKind(r.IntN(kinds)); d.kind {
	case consecutive:
		d.head, d.secondary = 1+r.IntN(7), c.format >= 3 && r.IntN(2) == 0
	case lookback:
		log := 1 + r.IntN(maxWindowLog)
		d.window, d.head, d.secondary = 1<<log, 1<<r.IntN(min(log, 10)+1), r.IntN(2) == 0
	case convolution:
		d.head, d.shift, d.bias = 1+r.IntN(maxWeights), r.UintN(8), r.Int64N(2000)-1000
		limit := int64(1) << (min(t.bits(), 32) - 7)
		for i := range d.head {
			d.weights[i] = r.Int64N(2*limit+1) - limit
		}
	}
	return c
}

func TestEveryChoiceOfAnEncoder(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		number := Type(1 + r.IntN(11))
		n := []int{r.IntN(10), batchSize*(1+r.IntN(2)) - 2 + r.IntN(12), r.IntN(1500)}[r.IntN(3)]
		values := walk(number, n, seed, r.IntN(4) == 0)
		if r.IntN(3) == 0 { // offsets of every width
			shift := r.IntN(int(number.bits()) + 1)
			values = pack(number, n, func(int) uint64 { return r.Uint64() & lowMasks[number.bits()] >> shift })
		}
		c := anyRecipe(r, number)
		if got, err := decodeBothWays(t, c.encode(number, values), number, n); err != nil || !bytes.Equal(got, values) {
			t.Fatalf("seed %d: %d numbers of %v with %+v do not come back: %v", seed, n, number, c, err)
		}
	}
}

// The end of a stream is read from a copy, so these are long enough to be read in place too.
func TestLongStreams(t *testing.T) {
	for _, s := range samples {
		const n = 20_000
		values := s.values(n)
		if got, err := decodeBothWays(t, s.recipe.encode(s.t, values), s.t, n); err != nil || !bytes.Equal(got, values) {
			t.Errorf("%s does not come back: %v", s.name, err)
		}
	}
}

func TestEveryPrefixIsTruncated(t *testing.T) {
	for i, r := range references(t) {
		dst := make([]byte, len(r.values))
		for end := range len(r.src) {
			if end > 100 && end < len(r.src)-10 && end%16 != i%16 {
				continue
			}
			if err := Decode(dst, r.src[:end:end], r.t); !errors.Is(err, errTruncated) {
				t.Fatalf("%d of the %d bytes of %s: %v", end, len(r.src), r.name, err)
			}
		}
	}
}

// fields returns pairs of a value and its number of bits, packed, and padded to a byte.
func fields(pairs ...uint64) []byte {
	var w bitWriter
	for pair := range slices.Chunk(pairs, 2) {
		w.put(pair[0], uint(pair[1]))
	}
	return w.data
}

// streamOf returns a stream of one chunk of n numbers, with the given bytes after its count.
func streamOf(t Type, n uint64, parts ...[]byte) []byte {
	return slices.Concat([]byte(magic+"\x03\x00\x00\x04\x01"), fields(uint64(t), 8, n-1, 24), slices.Concat(parts...), []byte{endOfStream})
}

// only returns the fields of a histogram whose latents are all the same.
func only(latent uint64, t Type) []uint64 {
	return []uint64{0, 4, 1, 15, latent, uint64(t.bits()), 0, uint64(math.Log2(float64(t.bits()))) + 1}
}

func TestTheSpecificationsExampleOfDifferences(t *testing.T) {
	metadata := fields(0, 4, 1, 4, 2, 3, 0, 1, 0, 4, 1, 15, 128, 8, 4, 4)
	got, err := decodeBothWays(t, streamOf(Uint8, 5, metadata, []byte{1, 2}, fields(0, 4, 10, 4, 0, 4)), Uint8, 5)
	if want := []byte{1, 3, 5, 17, 29}; err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	const n = 3
	room := make([]byte, 200) // so that the fault is met before the end
	chunkOf := func(t Type, pairs ...[]uint64) []byte {
		return streamOf(t, n, fields(slices.Concat(pairs...)...), room)
	}
	type f = []uint64
	plainly := f{0, 4, 0, 4}
	sevens := func(n uint64) []byte { return streamOf(Uint32, n, fields(append(plainly, only(7, Uint32)...)...)) }
	lookBackBy := func(distance uint64) []byte {
		return chunkOf(Uint32, f{0, 4, 2, 4, 3, 5, 0, 4, 0, 1}, only(distance, Uint32), only(0, Uint32))
	}
	for _, c := range []struct {
		t    Type
		src  []byte
		want string
	}{
		{Uint32, []byte("PCO!\x03"), `does not start with "pco!"`},
		{Uint32, []byte("pco!\x04"), "standalone version 4"},
		{Uint32, []byte("pco!\x02\x00\x05\x00\x00"), "format version 5"},
		{Uint32, []byte("pco!\x02\x80\x03\x00"), "padding"},
		{Uint32, []byte("pco!\x03\x05\x00\x03\x00"), "holds float32, but uint32 is expected"},
		{Uint32, []byte("pco!\x01\x63"), "holds the unknown type 99"},
		{Int32, sevens(n), "holds uint32, but int32 is expected"},
		{Uint32, sevens(n - 1), "holds 2 numbers, but 3 are expected"},
		{Uint32, sevens(1 << 24), "more than the 3 numbers"},
		{Uint32, append(sevens(n), 0, 0), "2 bytes follow the end"},
		{Uint32, chunkOf(Uint32, f{5, 4}), "mode 5 is unknown"},
		{Uint32, chunkOf(Uint32, f{2, 4}), "mode 2 is not for uint32"},
		{Uint32, chunkOf(Uint32, f{3, 4}), "mode 3 is not for uint32"},
		{Float32, chunkOf(Float32, f{1, 4}), "mode 1 is not for float32"},
		{Uint32, chunkOf(Uint32, f{1, 4, 0, 32}), "is zero"},
		{Float16, chunkOf(Float16, f{2, 4, 0x7fff, 16}), "zero or not finite"},
		{Float16, chunkOf(Float16, f{2, 4, 0xfc00, 16}), "zero or not finite"},
		{Float32, chunkOf(Float32, f{3, 4, 0, 8}), "0 low bits"},
		{Float32, chunkOf(Float32, f{3, 4, 24, 8}), "24 low bits"},
		{Uint64, chunkOf(Uint64, f{4, 4, 1<<25 - 1, 25}), "ends too early"},
		{Uint8, chunkOf(Uint8, f{4, 4, 1, 28, 9, 8, 0, 4}, only(1, Uint32)), "dictionary of 1 numbers has no index 1"},
		{Uint32, chunkOf(Uint32, f{0, 4, 4, 4}), "delta encoding 4 is unknown"},
		{Uint32, chunkOf(Uint32, f{0, 4, 1, 4, 0, 3}), "order 0"},
		{Uint32, chunkOf(Uint32, f{0, 4, 2, 4, 24, 5}), "window of 2^25"},
		{Uint32, chunkOf(Uint32, f{0, 4, 2, 4, 3, 5, 5, 4}), "state of 2^5"},
		{Uint32, lookBackBy(0), "lookback of 0"},
		{Uint32, lookBackBy(17), "lookback of 17"},
		{Uint64, chunkOf(Uint64, f{0, 4, 3, 4}), "not for numbers of 64 bits"},
		{Uint8, chunkOf(Uint8, f{0, 4, 3, 4, 0, 5, 1 << 63, 64, 0, 5, 1<<31 + 128, 32}), "could overflow"},
		{Uint8, chunkOf(Uint8, f{0, 4, 3, 4, 16, 5, 1 << 63, 64, 0, 5, 1 << 31, 32}), "could overflow"},
		{Uint8, chunkOf(Uint8, plainly, f{15, 4, 2, 15}), "2^15 states"},
		{Uint8, chunkOf(Uint8, plainly, f{1, 4, 3, 15}), "3 bins cannot"},
		{Uint8, chunkOf(Uint8, plainly, f{1, 4, 1, 15}), "1 bins cannot"},
		{Uint8, chunkOf(Uint8, plainly, f{2, 4, 2, 15}), "add up to 2 instead of 4"},
		{Uint8, chunkOf(Uint8, plainly, f{0, 4, 1, 15, 0, 8, 9, 4}), "offsets of 9 bits"},
		{Uint8, chunkOf(Uint8, plainly, f{0, 4, 0, 15}), "no bins"},
		{Uint8, chunkOf(Uint8, plainly, only(0, Uint8), f{1, 1}), "padding"},
		{Uint8, streamOf(Uint8, n, fields(0, 8, 0, 4, 1, 15, 0, 8, 1, 4), []byte{0x08}), "padding"},
	} {
		if _, err := decodeBothWays(t, c.src, c.t, n); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %q", err, c.want)
		}
	}
}

func TestTablesAreBoundedByTheNumbers(t *testing.T) {
	const n = 100
	c := recipe{standalone: 3, format: 4, chunkSize: 4, binsLog: 2, tableLog: maxTableLog}
	src := c.encode(Uint64, pack(Uint64, n, func(i int) uint64 { return uint64(i) << 63 }))
	if _, err := decodeBothWays(t, src, Uint64, n); err == nil || !strings.Contains(err.Error(), "tables are far too large") {
		t.Errorf("got %v", err)
	}
}

// The test's encoder multiplies as the decoder does, so the products are checked on their own.
func TestProductsAreRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, number := range []Type{Float16, Float32, Float64} {
		f := floatOf(number)
		exactly := func(bits uint64) *big.Float {
			exponent, bias := int(bits>>f.fraction), int(f.infinity>>f.fraction/2)
			digits := bits&lowMasks[f.fraction] | uint64(min(exponent, 1))<<f.fraction
			v := new(big.Float).SetPrec(256).SetUint64(digits)
			return v.SetMantExp(v, max(exponent, 1)-bias-int(f.fraction))
		}
		for range 20_000 {
			x, y := r.Uint64N(f.infinity), 1+r.Uint64N(f.infinity-1)
			want := exactly(x)
			want.Mul(want, exactly(y))
			miss := func(bits uint64) *big.Float {
				d := exactly(bits)
				return d.Abs(d.Sub(d, want))
			}
			got := f.times(x, y)
			for _, other := range []uint64{got - 1, got + 1} {
				if other > f.infinity {
					continue
				}
				if nearer := miss(other).Cmp(miss(got)); nearer < 0 || nearer == 0 && got%2 == 1 {
					t.Fatalf("%v: %#x times %#x is %#x, but %#x is nearer", number, x, y, got, other)
				}
			}
		}
	}
}

// Multiples of any bits reach the whole floats that are not counts, infinity and NaN.
func TestAnyMultiples(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, number := range []Type{Float32, Float64} {
		f, size := floatOf(number), uint64(number.bits())
		for _, base := range []float64{0.1, -7, 1e-40, -3e38} {
			const n = 4 * batchSize
			dense := uint64(2) << f.fraction
			nan := f.infinity - f.whole(dense) + dense
			multiples := pack(number, n, func(i int) uint64 {
				count := []uint64{r.Uint64N(f.sign), r.Uint64N(2 * dense), dense - 2 + r.Uint64N(4), nan - 2 + r.Uint64N(5)}[i%4]
				return (f.sign + count) ^ -r.Uint64N(2)
			})
			anything := only(0, number)
			anything[6] = size
			metadata := slices.Concat([]uint64{2, 4, toLatent(number, roundTo(number, base)), size, 0, 4}, anything, only(f.sign, number))
			if _, err := decodeBothWays(t, streamOf(number, n, fields(metadata...), multiples), number, n); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, r := range references(f) {
		f.Add(r.src, uint16(len(r.values)/r.t.Size()))
	}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		number, n := Type(1+seed%11), []int{5, 270}[seed%2]
		f.Add(anyRecipe(r, number).encode(number, walk(number, n, seed, true)), uint16(n))
	}
	f.Fuzz(func(t *testing.T, src []byte, n uint16) {
		number, _ := TypeOf(src)
		if _, err := decodeBothWays(t, src, number, int(n)); err != nil {
			return
		}
		if _, err := decodeBothWays(t, src[:len(src)-1], number, int(n)); !errors.Is(err, errTruncated) {
			t.Errorf("without its last byte: %v", err)
		}
	})
}
