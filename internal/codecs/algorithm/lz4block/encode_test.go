package lz4block

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/zarr/zarr/internal/codecs/algorithm/shuffle"
	"github.com/zarr/zarr/internal/testkit/bytestest"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

// encoded returns the block for src, on which the kernel and the portable loop have to agree.
// It has to end as the format asks, and another decoder has to read it.
func encoded(t testing.TB, src []byte, acceleration int) []byte {
	t.Helper()
	const guard = 64
	size := len(src) + len(src)/255 + spill
	room := bytes.Repeat([]byte{0xa5}, guard+size+guard)
	block := Encode(room[:guard:guard+size], src, acceleration)[guard:]
	if bytes.Count(slices.Concat(room[:guard], room[guard+size:]), []byte{0xa5}) != 2*guard {
		t.Fatalf("the block for %d bytes is written outside its room", len(src))
	}
	if !bytes.Equal(block, encode(nil, src, acceleration, false)) {
		t.Fatalf("%d bytes give another block with the kernel", len(src))
	}
	got := make([]byte, len(src))
	if n, err := lz4.UncompressBlock(block, got); err != nil || !bytes.Equal(got[:n], src) {
		t.Fatalf("the block for %d bytes decodes to others (error %v)", len(src), err)
	}
	for in, out := 0, 0; ; {
		literals, at := length(block, in+1, int(block[in]>>4), len(src))
		if out, at = out+literals, at+literals; at == len(block) {
			return block
		}
		match, next := length(block, at+2, int(block[in]&extended), len(src))
		if match += minMatch; len(src)-out < 12 || len(src)-out-match < 5 {
			t.Fatalf("a match of %d bytes at %d is too near the end at %d", match, out, len(src))
		}
		in, out = next, out+match
	}
}

// mixture returns stretches of noise, of few different bytes, and of copies from near and far.
func mixture(r *rand.Rand, stretches int) (src []byte) {
	some := func() int { return r.IntN([]int{8, 30, 30, 300, 3000}[r.IntN(5)]) }
	for range stretches {
		n, values, distance := some(), []int{2, 3, 256}[r.IntN(3)], 1+some()
		if r.IntN(4) == 0 {
			distance = 1<<16 - 2 + r.IntN(5)
		}
		copies := r.IntN(2) == 0 && distance <= len(src)
		for range n {
			if copies {
				src = append(src, src[len(src)-distance])
			} else {
				src = append(src, byte(r.IntN(values)))
			}
		}
	}
	return src
}

func TestEncodeMixtures(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		r := rand.New(rand.NewPCG(uint64(t.Int64N(1<<30)), 1))
		accelerations := []int{math.MinInt32, 0, 1, 3, 5, 9, 100, math.MaxInt32}
		encoded(t, mixture(r, 1<<t.Int64N(10)), accelerations[t.Int64N(int64(len(accelerations)))])
	})
}

func TestEncodeEveryEnd(t *testing.T) {
	for _, src := range [][]byte{make([]byte, 600), noise[:600], mixture(rand.New(rand.NewPCG(7, 8)), 20)[:600]} {
		for n := range src {
			encoded(t, src[:n], 1)
			encoded(t, src[n:], 5)
		}
	}
}

func TestEncodeEveryLength(t *testing.T) {
	for n := range 600 {
		for _, tail := range []int{0, 11, 50} {
			encoded(t, slices.Concat(noise[:n], noise[:n], noise[1000:][:tail]), 1)
		}
	}
}

func TestEncodeAtTheGreatestDistance(t *testing.T) {
	for distance := 1<<16 - 2; distance <= 1<<16+2; distance++ {
		src := slices.Concat(noise[:1000], make([]byte, distance-1000), noise[:1000])
		if found := len(encoded(t, src, 1)) < 2000; found != (distance < 1<<16) {
			t.Errorf("a match at a distance of %d is used: %t", distance, found)
		}
	}
}

type sample struct {
	name string
	src  []byte
	most int // the size allowed, in percent of liblz4's
}

func samples() []sample {
	planes := func(src []byte, size int) []byte {
		dst := make([]byte, len(src))
		shuffle.Bytes(dst, src, size)
		return dst
	}
	var text, counts []byte
	r := rand.New(rand.NewPCG(9, 10))
	for i := range 10000 {
		text = fmt.Appendf(text, `{"station": %d, "sky": %q}`, r.IntN(500), []string{"clear", "overcast", "light rain"}[r.IntN(3)])
		counts = binary.LittleEndian.AppendUint64(counts, uint64(i*3+r.IntN(3)))
	}
	return []sample{
		{"climate", planes(bytestest.Climate(), 4), 104},
		{"image", planes(bytestest.Image(64), 2), 104},
		{"ramp", planes(bytestest.Ramp(64), 2), 104},
		{"counts", planes(counts, 8), 105}, // liblz4 gains from matches of five bytes in its lowest plane
		{"text", text, 104},
	}
}

// CompressorCCompat gives the bytes that liblz4 does.
func TestEncodeIsAboutAsSmallAsLibLZ4(t *testing.T) {
	for _, s := range samples() {
		for _, acceleration := range []int{1, 5, 9} {
			peer := lz4.CompressorCCompat{Acceleration: acceleration}
			want, err := peer.CompressBlock(s.src, make([]byte, lz4.CompressBlockBound(len(s.src))))
			if got := len(encoded(t, s.src, acceleration)); err != nil || got > want*s.most/100 {
				t.Errorf("%s at acceleration %d takes %d bytes against %d (error %v)", s.name, acceleration, got, want, err)
			}
		}
	}
}

func FuzzEncode(f *testing.F) {
	r := rand.New(rand.NewPCG(11, 12))
	for i := range 10 {
		f.Add(mixture(r, i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, src []byte, acceleration uint8) { encoded(t, src, int(acceleration)) })
}

func BenchmarkEncode(b *testing.B) {
	for _, s := range samples() {
		b.Run(s.name, func(b *testing.B) {
			var block []byte
			b.SetBytes(int64(len(s.src)))
			for b.Loop() {
				block = Encode(block[:0], s.src, 5)
			}
			b.ReportMetric(float64(len(s.src))/float64(len(block)), "ratio")
		})
	}
}
