//go:build (amd64 || arm64) && !purego

package halve

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

func TestVectorsGiveTheBitsOfThePortableCode(t *testing.T) {
	if !vectorized {
		t.Skip("the processor has no AVX2")
	}
	defer func() { vectorized = true }()
	rng := rand.New(rand.NewPCG(5, 5))
	// Sums of these depend on their order, overflow, underflow or are no numbers.
	inf := float32(math.Inf(1))
	floats := []float32{1e30, -1e30, 1, 3, math.MaxFloat32, 1e-45, 0, float32(negativeZero), inf, -inf, float32(math.NaN())}
	for _, typ := range []dtype.Type{dtype.Int8, dtype.Uint8, dtype.Int16, dtype.Uint16, dtype.Float32} {
		k := kernel(t, typ, Mean)
		for round := range 200 {
			shape, axes := []int64{1 + rng.Int64N(3), 1 + rng.Int64N(3), 1 + rng.Int64N(100)}, []bool{round%2 == 0, true, true}
			src := random(rng, 1+int(shape[0]*shape[1]*shape[2])*typ.Size())[1:] // not aligned
			switch kinds := 1 + rng.IntN(len(floats)); {
			case round%3 == 0:
			case typ == dtype.Float32:
				for i := 0; i < len(src); i += 4 {
					copy(src[i:], buffer.Bytes(floats[rng.IntN(kinds):][:1]))
				}
			default:
				for i := range src {
					src[i] = []byte{0xff, 0x80, 0x7f, 0}[(round+rng.IntN(kinds)/4)%4]
				}
			}
			got := random(rng, len(src)+stepBytes) // what follows the results has to stay
			want := slices.Clone(got)
			vectorized = false
			k.Apply(want, src, shape, axes)
			vectorized = true
			k.Apply(got, src, shape, axes)
			if !bytes.Equal(got, want) {
				t.Fatalf("%s %v %v: %x\n got %x\nwant %x", typ, shape, axes, src, got, want)
			}
		}
	}
}
