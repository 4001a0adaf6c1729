package zstdframe

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/internal/codecs/bounds"
)

// planeOf returns n bytes of the kind that a letter stands for.
func planeOf(r *rand.Rand, kind rune, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		switch kind {
		case 'n': // noise
			b[i] = byte(r.Uint32())
		case 'f': // few values
			b[i] = byte(r.IntN(40))
		case 'd': // a few values at a time, which drift
			b[i] = byte(i/400 + r.IntN(12))
		case 's': // steps
			b[i] = byte(i / 1000)
		}
	}
	return b
}

// encodePlanes returns the length of the frame, which has to decode in this build and in Go.
func encodePlanes(t *testing.T, src []byte, plane, level int) int {
	t.Helper()
	frame, err := EncodePlanes([]byte("before"), src, plane, level)
	frame, kept := bytes.CutPrefix(frame, []byte("before"))
	if err != nil || !kept {
		t.Fatalf("what was in dst is lost (error %v)", err)
	}
	if got, err := Decode(nil, frame, bounds.Exactly(len(src))); err != nil || !bytes.Equal(got, src) {
		t.Fatalf("%d bytes in planes of %d are misread (error %v)", len(src), plane, err)
	}
	peer, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if got, err := peer.DecodeAll(frame, nil); err != nil || !bytes.Equal(got, src) {
		t.Fatalf("%d bytes in planes of %d are misread in Go (error %v)", len(src), plane, err)
	}
	return len(frame)
}

func TestPlanesOfEveryKind(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, kinds := range []string{"n", "0", "nn", "n0", "0n", "ns", "nf", "nd", "ds", "fn", "0nfs", "nn0nd"} {
		for _, plane := range []int{100, 2*samples - 1, 2 * samples, shortBlock, shortBlock*3/2 - 1, 50001, 140000} {
			var src []byte
			for _, kind := range kinds {
				src = append(src, planeOf(r, kind, plane)...)
			}
			src = append(src, planeOf(r, 'n', r.IntN(2)*r.IntN(len(kinds)))...) // part of an element
			level := []int{1, 3, 5, 7}[r.IntN(4)]
			plain, _ := Encode(nil, src, level, false)
			if got := encodePlanes(t, src, plane, level); got > len(plain)*105/100+16 {
				t.Errorf("%s in planes of %d takes %d bytes at level %d, and otherwise %d", kinds, plane, got, level, len(plain))
			}
		}
	}
}

func TestNoiseThatRepeatsIsCompressed(t *testing.T) {
	const plane = 32 << 10
	noise := planeOf(rand.New(rand.NewPCG(3, 4)), 'n', plane)
	for name, src := range map[string][]byte{
		"a plane twice":  slices.Concat(noise, noise),
		"a row, again":   slices.Concat(bytes.Repeat(noise[:plane/8], 8), make([]byte, plane)),
		"after the runs": slices.Concat(noise, planeOf(nil, 's', plane), noise),
	} {
		if got := encodePlanes(t, src, plane, 5); got > plane*11/10 {
			t.Errorf("%s takes %d bytes", name, got)
		}
	}
}

func TestDriftGetsShortBlocks(t *testing.T) {
	src := planeOf(rand.New(rand.NewPCG(5, 6)), 'd', maxBlock)
	if got := encodePlanes(t, src, len(src), 1); got > len(src)*3/4 {
		t.Errorf("%d bytes take %d", len(src), got)
	}
}

func TestARowThatRepeatsIsCompressedWhateverValuesItLacks(t *testing.T) {
	for width := 150; width <= 256; width++ {
		const plane = 32 << 10
		src := make([]byte, 2*plane)
		for i := range plane {
			src[i] = byte(i % width)
		}
		if frame, err := EncodePlanes(nil, src, plane, 1); err != nil || len(frame) > 1000 {
			t.Errorf("rows of %d take %d bytes: %v", width, len(frame), err)
		}
	}
}
