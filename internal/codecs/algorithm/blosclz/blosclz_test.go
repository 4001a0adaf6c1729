package blosclz

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func TestInstructions(t *testing.T) {
	for stream, want := range map[string]string{
		"\x22abc":                        "abc",
		"\x22abc\x40\x02\x00z":           "abcabcaz",
		"\x20a\xe0\xff\x01\x00\x00z":     strings.Repeat("a", 1+9+255+1) + "z",
		"\x22abc\x20\x03\x00z":           "", // before the start
		"\x23abc":                        "",
		"\x20a\xe0\xff":                  "",
		"\x20a\x3f\xff\x00":              "",
		"\x20a\xe0\xff\xff\x01\x00\x00z": "", // past the end
	} {
		dst := make([]byte, 300)
		if n, err := Decode(dst, []byte(stream)); string(dst[:n]) != want || (err != nil) != (want == "") {
			t.Errorf("%x gives %q (error %v)", stream, dst[:n], err)
		}
	}
}

func roundTrip(t *testing.T, src []byte, level int) int {
	t.Helper()
	stream, dst := Encode([]byte("kept"), src, level), make([]byte, len(src))
	n, err := Decode(dst, bytes.TrimPrefix(stream, []byte("kept")))
	if err != nil || !bytes.Equal(dst[:n], src) {
		t.Fatalf("%d bytes are misread at level %d (error %v)", len(src), level, err)
	}
	return len(stream)
}

func TestDistancesAtTheEdges(t *testing.T) {
	phrase := bytestest.Noise(200)
	for _, edge := range []int{farDistance, maxDistance} {
		for distance := edge - 2; distance <= edge+2; distance++ {
			n := roundTrip(t, slices.Concat(phrase, make([]byte, distance-len(phrase)), phrase), 9)
			if matched := n < distance/255+2*len(phrase); matched != (distance <= maxDistance) {
				t.Errorf("a repeat at %d takes %d bytes", distance, n)
			}
		}
	}
}

func TestLengthsAtTheEdges(t *testing.T) {
	for n := range 600 {
		roundTrip(t, make([]byte, n), 5)
	}
}

func Fuzz(f *testing.F) {
	f.Add(bytestest.Sample(1500))
	f.Add(Encode(nil, bytestest.Sample(20000), 9))
	f.Fuzz(func(t *testing.T, data []byte) {
		roundTrip(t, data, 1+len(data)%9)
		dst := make([]byte, 20000)
		if n, err := Decode(dst, data); err == nil {
			roundTrip(t, dst[:n], 9)
		}
	})
}
