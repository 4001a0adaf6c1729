package pco

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

// field is a smooth surface from -1.5 to 1.5, in rows of 512.
func field(i int) float64 {
	x, y := float64(i%512), float64(i/512)
	return math.Sin(x/83+y/211)*math.Cos(y/59) + math.Sin(x/17-y/29)/2
}

func bits32(f float64) uint64 { return uint64(math.Float32bits(float32(f))) }

// A sample is a kind of data that people store, with the choices that pco makes for it.
type sample struct {
	name   string
	t      Type
	recipe recipe
	value  func(r *rand.Rand, i int) uint64
}

func multiples(m mode, base float64, order int) recipe {
	r := usual(m, order)
	r.base = base
	return r
}

func quantized(lowBits uint, order int) recipe {
	r := usual(floatQuant, order)
	r.lowBits = lowBits
	return r
}

var samples = []sample{
	{"smooth-float32", Float32, usual(classic, 2), func(r *rand.Rand, i int) uint64 {
		return bits32(280 + 20*field(i) + r.NormFloat64()/20)
	}},
	{"smooth-float64", Float64, usual(classic, 2), func(r *rand.Rand, i int) uint64 {
		return math.Float64bits(280 + 20*field(i) + r.NormFloat64()/20)
	}},
	{"anomaly-float32", Float32, usual(classic, 1), func(r *rand.Rand, i int) uint64 {
		return bits32(field(i) + r.NormFloat64()/50)
	}},
	{"anomaly-float64", Float64, usual(classic, 1), func(r *rand.Rand, i int) uint64 {
		return math.Float64bits(field(i) + r.NormFloat64()/50)
	}},
	{"decimal-float32", Float32, multiples(floatMult, 0.01, 2), func(r *rand.Rand, i int) uint64 {
		return bits32(math.Round(1500+2000*field(i)+10*r.NormFloat64()) / 100)
	}},
	{"decimal-float64", Float64, multiples(floatMult, 0.01, 2), func(r *rand.Rand, i int) uint64 {
		return math.Float64bits(math.Round(1500+2000*field(i)+10*r.NormFloat64()) / 100)
	}},
	{"widened-float64", Float64, quantized(52-23, 2), func(r *rand.Rand, i int) uint64 {
		return math.Float64bits(float64(float32(280 + 20*field(i) + r.NormFloat64()/20)))
	}},
	{"bitround-float32", Float32, quantized(8, 2), func(r *rand.Rand, i int) uint64 {
		return bits32(280+20*field(i)+r.NormFloat64()/20) &^ 0xff
	}},
	{"terrain-int16", Int16, usual(classic, 2), func(r *rand.Rand, i int) uint64 {
		return uint64(int64(300 + 900*field(i) + 3*r.NormFloat64()))
	}},
	{"image-uint16", Uint16, usual(classic, 1), func(r *rand.Rand, i int) uint64 {
		light := 100 + 2000*max(field(i), 0)
		return uint64(light + math.Sqrt(light)*r.NormFloat64())
	}},
	{"times-int64", Int64, multiples(intMult, 1e6, 1), func(r *rand.Rand, i int) uint64 {
		return uint64(1.7e12+int64(i)*1000+int64(20*r.ExpFloat64())) * 1e6
	}},
	// For these two, zstd does little but fill or copy memory.
	{"sparse-float32", Float32, usual(classic, 0), func(r *rand.Rand, i int) uint64 {
		return bits32(math.Round(max(field(i)-0.7, 0)*100*r.Float64()) / 10)
	}},
	{"noise-uint32", Uint32, usual(classic, 0), func(r *rand.Rand, _ int) uint64 { return r.Uint64() }},
}

func (s sample) values(n int) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	return pack(s.t, n, func(i int) uint64 { return s.value(r, i) })
}

// BenchmarkDecode sets pco beside zstd at level 3, which has neither a shuffle nor a checksum to undo.
func BenchmarkDecode(b *testing.B) {
	for _, s := range samples {
		values := s.values(1 << 18)
		run := func(b *testing.B, src []byte, decode func(dst []byte) error) {
			dst := make([]byte, len(values))
			b.SetBytes(int64(len(values)))
			for b.Loop() {
				if err := decode(dst); err != nil {
					b.Fatal(err)
				}
			}
			if !bytes.Equal(dst, values) {
				b.Fatal("the values differ")
			}
			b.ReportMetric(float64(len(values))/float64(len(src)), "ratio")
		}
		b.Run(s.name+"/pco", func(b *testing.B) {
			src := s.recipe.encode(s.t, values)
			run(b, src, func(dst []byte) error { return Decode(dst, src, s.t) })
		})
		b.Run(s.name+"/zstd", func(b *testing.B) {
			src, err := zstdframe.Encode(nil, values, 3, false)
			if err != nil {
				b.Fatal(err)
			}
			run(b, src, func(dst []byte) error {
				_, err := zstdframe.Decode(dst[:0], src, bounds.Exactly(len(dst)))
				return err
			})
		})
	}
}
