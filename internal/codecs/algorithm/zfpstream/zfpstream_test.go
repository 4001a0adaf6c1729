package zfpstream

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/testkit/peers"
)

var (
	seed   = flag.String("zfp.seed", "1", "the seed of the arrays that libzfp compresses")
	rounds = flag.String("zfp.rounds", "12", "how many of those each type, rank and mode gets")
)

// A sample is what testdata/libzfp.py prints.
type sample struct {
	Type     string
	Shape    []int64
	Mode     string
	Settings []float64
	Header   bool
	Stream   []byte
	SHA256   string  // of the values that libzfp decodes
	Seconds  float64 // that it takes for that
}

func (s sample) String() string {
	return fmt.Sprintf("%s %v, %s %v, header %t", s.Type, s.Shape, s.Mode, s.Settings, s.Header)
}

func parse(t testing.TB, data []byte) (samples []sample) {
	t.Helper()
	if err := json.Unmarshal(data, &samples); err != nil || len(samples) == 0 {
		t.Fatalf("%d samples, %v", len(samples), err)
	}
	return samples
}

func goldens(t testing.TB) []sample {
	t.Helper()
	data, err := os.ReadFile("testdata/golden.json")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, data)
}

func fromLibzfp(t testing.TB, args ...string) []sample {
	t.Helper()
	return parse(t, peers.Run(t, peers.Zarr(t), "testdata/libzfp.py", args...))
}

// format returns the format that the sample was written in, without a look at its header.
func (s sample) format() Format {
	f := Format{Scalar: Scalar(slices.Index([]string{"int32", "int64", "float32", "float64"}, s.Type)), Shape: s.Shape}
	switch v := s.Settings; s.Mode {
	case "reversible":
		f.Mode = Reversible()
	case "rate":
		f.Mode = FixedRate(v[0], f.Scalar, len(s.Shape))
	case "precision":
		f.Mode = FixedPrecision(int64(v[0]))
	case "accuracy":
		f.Mode = FixedAccuracy(v[0])
	case "expert":
		f.Mode = Mode{int64(v[0]), int64(v[1]), int64(v[2]), int64(v[3])}
	}
	return f
}

// room returns memory for the values, which is not zero.
func room(f Format) []byte {
	n, _ := nd.Product(math.MaxInt32, f.Shape...)
	return bytes.Repeat([]byte{0xa5}, int(n)*f.Scalar.Size())
}

func (s sample) decode(dst, stream []byte) (err error) {
	f := s.format()
	if s.Header {
		if f, err = ReadHeader(stream); err != nil {
			return err
		}
	}
	return f.Decode(dst, stream)
}

func (s sample) agrees(values []byte) bool {
	sum := sha256.Sum256(values)
	return hex.EncodeToString(sum[:]) == s.SHA256
}

func (s sample) check(t testing.TB, stream []byte) {
	t.Helper()
	dst := room(s.format())
	if err := s.decode(dst, stream); err != nil {
		t.Errorf("%v: %v", s, err)
	} else if !s.agrees(dst) {
		t.Errorf("%v: the values are not libzfp's", s)
	}
}

func TestStoredStreamsDecodeAsInLibzfp(t *testing.T) {
	for _, s := range goldens(t) {
		s.check(t, s.Stream)
	}
}

func TestRandomStreamsDecodeAsInLibzfp(t *testing.T) {
	headers := map[int64]bool{}
	for _, s := range fromLibzfp(t, "random", *seed, *rounds) {
		s.check(t, s.Stream)
		f := s.format()
		if s.Header {
			read, _ := ReadHeader(s.Stream)
			headers[read.headerBits] = true
			if read.Scalar != f.Scalar || !slices.Equal(read.Shape, f.Shape) {
				t.Errorf("%v: the header says %v", s, read)
			}
		}
		least, most := f.MinSize(), f.MaxSize()
		if s.Header {
			most += MaxHeaderSize
		}
		if size := int64(len(s.Stream)); size < least || size > most {
			t.Errorf("%v: %d bytes are not from %d to %d", s, size, least, most)
		}
	}
	if !headers[96] || !headers[148] {
		t.Errorf("the headers had %v bits, and not both the short and the long form", headers)
	}
}

// A build of libzfp with words of one byte pads less, so a stream may lack up to seven bytes.
func TestAStreamThatLacksMoreThanPaddingIsTruncated(t *testing.T) {
	for _, s := range goldens(t) {
		dst := room(s.format())
		for n := range len(s.Stream) {
			err := s.decode(dst, s.Stream[:n])
			if !errors.Is(err, errTruncated) && (err != nil || n <= len(s.Stream)-8 || !s.agrees(dst)) {
				t.Fatalf("%v: got %v from %d of %d bytes", s, err, n, len(s.Stream))
			}
		}
	}
}

func TestOnlyZerosMayFollowAStream(t *testing.T) {
	for _, s := range goldens(t) {
		padded := append(slices.Clone(s.Stream), make([]byte, 2*windowReach)...)
		s.check(t, padded)
		if err := s.decode(room(s.format()), append(padded, 1)); err == nil || !strings.Contains(err.Error(), "after its last block") {
			t.Errorf("%v: got %v", s, err)
		}
	}
}

func TestBadHeadersAreRefused(t *testing.T) {
	const oneInt32 = "\x00\x00\x00\x00\x00\x00"
	for header, want := range map[string]string{
		"\x28\xb5\x2f\xfd" + oneInt32 + "\x00\x88":                         "no zfp header",
		"zfp\x04" + oneInt32 + "\x00\x88":                                  "version 4",
		"zfp\x05" + oneInt32 + "\x00\x84":                                  "precision is 65",
		"zfp\x05" + oneInt32 + "\xf0\xff":                                  "ends in its header",
		"zfp\x05" + oneInt32 + "\xf0\xff\x01\x00\x00\x00\x00\x00\x00":      "at least 2 and at most 1",
		"zfp\x05\xfc\xff\xff\xff\xff\xff\x0f\x88":                          "[4096 4096 4096 4096] does not decode to 4 bytes",
		"zfp\x05\x01\x00\x00\x00\x00\x00\x00\x88" + "\x00\x00\x00\x00\x00": "int64 with the shape [1] does not decode to 4 bytes",
	} {
		f, err := ReadHeader([]byte(header))
		if err == nil {
			err = f.Decode(make([]byte, 4), []byte(header))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", header, err, want)
		}
	}
}

func TestCoefficientsAreOrderedByFrequency(t *testing.T) {
	weigh := func(index byte) (sum, squares int) {
		for ; index > 0; index /= 4 {
			f := int(index % 4)
			sum, squares = sum+f, squares+f*f
		}
		return sum, squares
	}
	for i, order := range orders {
		sorted := slices.IsSortedFunc([]byte(order), func(a, b byte) int {
			aSum, aSquares := weigh(a)
			bSum, bSquares := weigh(b)
			return cmp.Or(aSum-bSum, aSquares-bSquares)
		})
		places := slices.Compact(slices.Sorted(slices.Values([]byte(order))))
		if n := blockLen(i + 1); !sorted || len(order) != n || len(places) != n || int(places[n-1]) != n-1 {
			t.Errorf("rank %d has the order %x", i+1, order)
		}
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	for _, s := range goldens(t) {
		f, dst := s.format(), room(s.format())
		if !s.Header && testing.AllocsPerRun(3, func() { _ = f.Decode(dst, s.Stream) }) > 0 {
			t.Errorf("%v allocates", s)
		}
	}
}

// FuzzDecode gives any stream a format, and also lets it bring its own.
func FuzzDecode(f *testing.F) {
	for _, s := range goldens(f) {
		format := s.format()
		var shape []byte
		for _, n := range s.Shape {
			shape = append(shape, byte(n))
		}
		m := format.Mode
		f.Add(s.Stream, uint8(format.Scalar), shape, m.MinBits, m.MaxBits, m.MaxPlanes, int32(m.MinExponent))
	}
	f.Fuzz(func(t *testing.T, stream []byte, scalar uint8, shape []byte, minBits, maxBits, maxPlanes int64, minExponent int32) {
		given := Format{Scalar: Scalar(scalar % 4), Mode: Mode{minBits, maxBits, maxPlanes, int64(minExponent)}}
		for _, n := range shape {
			given.Shape = append(given.Shape, int64(n))
		}
		decodesWhollyOrFails(t, given, stream)
		if own, err := ReadHeader(stream); err == nil {
			decodesWhollyOrFails(t, own, stream)
		}
	})
}

// decodesWhollyOrFails checks that a result depends neither on what the memory held nor on bytes past the end.
func decodesWhollyOrFails(t *testing.T, f Format, stream []byte) {
	if _, small := nd.Product(1<<14, f.Shape...); !small {
		return
	}
	first := room(f)
	if f.Decode(first, stream) != nil {
		return
	}
	second := make([]byte, len(first))
	if err := f.Decode(second, slices.Concat(stream, make([]byte, 2*windowReach))); err != nil || !bytes.Equal(first, second) {
		t.Errorf("%v decodes to other values when zeros follow: %v", f, err)
	}
}

// BenchmarkDecode also reports the best run of ours and of libzfp on the same stream, and their ratio.
func BenchmarkDecode(b *testing.B) {
	for _, scalar := range []Scalar{Float32, Float64, Int32, Int64} {
		for rank := 1; rank <= MaxRank; rank++ {
			for _, mode := range []string{"accuracy", "precision", "rate", "reversible"} {
				if mode == "accuracy" && scalar.exponentBits() == 0 {
					continue
				}
				b.Run(fmt.Sprintf("%s/%dD/%s", scalar, rank, mode), func(b *testing.B) {
					benchmark(b, fromLibzfp(b, "speed", scalar.String(), fmt.Sprint(rank), mode)[0])
				})
			}
		}
	}
}

func benchmark(b *testing.B, s sample) {
	s.check(b, s.Stream)
	dst := room(s.format())
	b.SetBytes(int64(len(dst)))
	best := math.Inf(1)
	for b.Loop() {
		start := time.Now()
		if err := s.decode(dst, s.Stream); err != nil {
			b.Fatal(err)
		}
		best = min(best, time.Since(start).Seconds())
	}
	b.ReportMetric(float64(len(dst))/1e6/best, "best-MB/s")
	b.ReportMetric(float64(len(dst))/1e6/s.Seconds, "libzfp-MB/s")
	b.ReportMetric(s.Seconds/best, "x-libzfp")
}
