package lz4block

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/zarr/zarr/internal/codecs/algorithm/shuffle"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

// A builder makes a block and its content, a sequence at a time.
type builder struct{ block, content []byte }

// add leaves out the match if its length is 0.
func (b *builder) add(literals []byte, distance, match int) {
	rest := func(n int) {
		if n -= extended; n >= 0 {
			b.block = append(append(b.block, bytes.Repeat([]byte{255}, n/255)...), byte(n%255))
		}
	}
	b.block = append(b.block, byte(min(len(literals), extended)<<4|min(max(match-minMatch, 0), extended)))
	rest(len(literals))
	b.block, b.content = append(b.block, literals...), append(b.content, literals...)
	if match > 0 {
		b.block = binary.LittleEndian.AppendUint16(b.block, uint16(distance))
		rest(match - minMatch)
	}
	for range match {
		b.content = append(b.content, b.content[len(b.content)-distance])
	}
}

var noise = bytestest.Noise(2000)

func randomBlock(r *rand.Rand) (b builder) {
	some := func() int { return r.IntN([]int{4, 20, 20, 70, 600}[r.IntN(5)]) }
	for range r.IntN(12) {
		literals := noise[r.IntN(1000):][:max(some(), 1-len(b.content))]
		b.add(literals, min(1+some(), len(b.content)+len(literals)), minMatch+some())
	}
	b.add(noise[:some()], 0, 0)
	return b
}

// decoded returns the first n of size bytes, on which the kernel and the portable loop have to agree.
func decoded(t *testing.T, block []byte, size, n int) ([]byte, error) {
	t.Helper()
	const guard = 64
	want, room := make([]byte, size), bytes.Repeat([]byte{0xa5}, guard+size+guard)
	wantErr, err := decode(want, block, n, false), Decode(room[guard:][:size], block, n)
	got := room[guard:][:n]
	switch {
	case bytes.Count(slices.Concat(room[:guard], room[guard+size:]), []byte{0xa5}) != 2*guard:
		t.Fatalf("%x is written outside %d bytes", block, size)
	case (err == nil) != (wantErr == nil), err == nil && !bytes.Equal(got, want[:n]):
		t.Fatalf("%x gives other bytes with the kernel (errors %v and %v)", block, err, wantErr)
	}
	return got, err
}

func (b *builder) check(t *testing.T, n int) {
	t.Helper()
	if got, err := decoded(t, b.block, len(b.content), n); err != nil || !bytes.Equal(got, b.content[:n]) {
		t.Fatalf("the first %d bytes of %x are misread (error %v)", n, b.block, err)
	}
}

func TestEveryDistanceAndLength(t *testing.T) {
	for distance := 1; distance <= 50; distance++ {
		for match := minMatch; match < 300; match++ {
			var b builder
			b.add(noise[:distance], distance, match)
			b.add(noise[100:][:match-minMatch], distance, minMatch+distance)
			b.add(noise[500:][:(match+distance)%70], 0, 0)
			b.check(t, len(b.content))
		}
	}
}

func TestEveryPrefix(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		b := randomBlock(r)
		for n := range len(b.content) + 1 {
			b.check(t, n)
		}
	}
}

func TestWrongLengths(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		b := randomBlock(r)
		b.block, b.content = append(b.block, 1, 0), append(b.content, bytes.Repeat(b.content[len(b.content)-1:], minMatch)...)
		b.add(noise[:5], 0, 0)
		n := len(b.content)
		b.check(t, n)
		for cut := range b.block {
			if _, err := decoded(t, b.block[:cut], n, n); err == nil {
				t.Fatalf("the first %d bytes of %x pass", cut, b.block)
			}
		}
		for size := max(n-70, 0); size < n+70; size++ {
			if _, err := decoded(t, b.block, size, size); err == nil && size != n {
				t.Fatalf("%d bytes pass for %d", n, size)
			}
		}
	}
}

func TestDistancesOutsideTheBlock(t *testing.T) {
	for _, distance := range []byte{0, 4, 255} {
		var b builder
		b.add(noise[:3], 3, 8)
		b.add(noise[:100], 0, 0)
		b.block[4] = distance
		if _, err := decoded(t, b.block, len(b.content), 10); err == nil {
			t.Errorf("a distance of %d passes after 3 bytes", distance)
		}
	}
}

func FuzzAgainstPierrec(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		f.Add(randomBlock(r).block, uint16(r.IntN(500)))
	}
	f.Fuzz(func(t *testing.T, block []byte, n uint16) {
		want := make([]byte, 1<<14)
		size, peerErr := lz4.UncompressBlock(block, want)
		if peerErr != nil {
			size = int(n) % len(want)
		}
		got, err := decoded(t, block, size, size)
		if (err == nil) != (peerErr == nil) || err == nil && !bytes.Equal(got, want[:size]) {
			t.Fatalf("the decoders differ (errors %v and %v)", err, peerErr)
		}
		got, err = decoded(t, block, size, min(int(n)/2, size))
		if peerErr == nil && (err != nil || !bytes.HasPrefix(want, got)) {
			t.Fatalf("the first %d bytes differ when decoded alone (error %v)", len(got), err)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	src := bytestest.Climate()
	planes, block := make([]byte, len(src)), make([]byte, lz4.CompressBlockBound(len(src)))
	shuffle.Bytes(planes, src, 4)
	n, err := lz4.CompressBlock(planes, block, nil)
	b.SetBytes(int64(len(src)))
	for err == nil && b.Loop() {
		err = Decode(planes, block[:n], len(planes))
	}
	if err != nil {
		b.Fatal(err)
	}
}
