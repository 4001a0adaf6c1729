package bytestest

import (
	"bytes"
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/fault"
)

// Conforms checks the contract of codec.BytesCodec.
func (c Case) Conforms(t *testing.T) {
	t.Run("round trip", func(t *testing.T) {
		for _, n := range []int{0, 1, 13, 128, 200, 255, 256, 4099} {
			c.RoundTrips(t, Sample(n))
			c.RoundTrips(t, Noise(n))
		}
		c.RoundTrips(t, slices.Concat(Sample(70001), Noise(70000)))
	})
	t.Run("same bytes", c.deterministic)
	t.Run("wrong length", c.refusesWrongLength)
	t.Run("after the serializer only", func(t *testing.T) {
		if _, err := c.Factory([]byte(c.Config), codec.Spec{}, c.Env); err == nil {
			t.Error("it was bound to values")
		}
	})
}

// RoundTrips checks that src comes back, and that its encoding has the size promised.
func (c Case) RoundTrips(t *testing.T, src []byte) {
	t.Helper()
	original := bytes.Clone(src)
	encoded := c.Encode(t, src)
	out := c.Bind(t, Exactly(len(src))).Traits().Output
	n := int64(len(encoded))
	if n > out.MaxSize || out.Exact && n != out.MaxSize {
		t.Fatalf("%d bytes encode to %d, but %d were promised", len(src), n, out.MaxSize)
	}
	if !bytes.Equal(src, original) {
		t.Fatal("encoding changed its input")
	}
	c.Decodes(t, encoded, src)
}

// deterministic varies all that must not matter: the scratch space, what a reused
// encoder saw before, and what other goroutines do.
func (c Case) deterministic(t *testing.T) {
	src := slices.Concat(Sample(10000), Noise(500))
	want := c.Encode(t, src)
	bound := c.Bind(t, AtMost(1<<20))
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			_, _ = bound.Encode(nil, src[1000*i+1:])
			got, err := bound.Encode(Noise(5000 * i)[:0], src)
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("a second encoding differs (error %v)", err)
			}
			if got, err = bound.Decode(nil, want); err != nil || !bytes.Equal(got, src) {
				t.Errorf("a concurrent decoding differs (error %v)", err)
			}
		})
	}
	group.Wait()
}

func (c Case) refusesWrongLength(t *testing.T) {
	const n = 1300
	encoded := c.Encode(t, Sample(n))
	for _, in := range []codec.Spec{Exactly(n - 1), Exactly(n + 1), Exactly(0), AtMost(n - 1)} {
		if _, err := c.Bind(t, in).Decode(make([]byte, 0, 2*n), encoded); err == nil {
			t.Errorf("%d bytes pass for %d", n, in.MaxSize)
		}
	}
	bound := c.Bind(t, Exactly(n))
	for cut := range encoded {
		if _, err := bound.Decode(nil, encoded[:cut:cut]); err == nil {
			t.Fatalf("the first %d of %d bytes pass", cut, len(encoded))
		}
	}
	if _, err := bound.Decode(nil, append(encoded, 1)); err == nil {
		t.Error("a further byte passes")
	}
	c.Env.Limit = n - 1
	if _, err := c.Bind(t, AtMost(n-1)).Decode(nil, encoded); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("past the limit, the error is %v", err)
	}
}

// Flips flips each bit of an encoding in turn. Any success has to have the right
// length and, if the format is checked, the right bytes.
func (c Case) Flips(t *testing.T, checked bool) {
	src := Sample(400)
	encoded := c.Encode(t, src)
	bound := c.Bind(t, Exactly(len(src)))
	for bit := range 8 * len(encoded) {
		encoded[bit/8] ^= 1 << (bit % 8)
		got, err := bound.Decode(nil, encoded)
		if err == nil && (len(got) != len(src) || checked && !bytes.Equal(got, src)) {
			t.Fatalf("flipping bit %d of byte %d goes unnoticed", bit%8, bit/8)
		}
		encoded[bit/8] ^= 1 << (bit % 8)
	}
}

// RefusesCheaply checks that encoded, which claims or holds far more than in allows,
// fails in little memory.
func (c Case) RefusesCheaply(t *testing.T, in codec.Spec, encoded []byte) {
	t.Helper()
	bound := c.Bind(t, in)
	var err error
	if used := Allocated(func() { _, err = bound.Decode(nil, encoded) }); err == nil || used > 24<<20 {
		t.Errorf("it allocated %d bytes, and the error is %v", used, err)
	}
}

// AllocatesNothing checks a codec that is given room.
func (c Case) AllocatesNothing(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, pools drop what they are given")
	}
	src := Sample(20000)
	bound := c.Bind(t, Exactly(len(src)))
	encoded := c.Encode(t, src)
	room := make([]byte, 0, bound.Traits().Output.MaxSize)
	if n := testing.AllocsPerRun(20, func() { _, _ = bound.Encode(room, src) }); n > 0 {
		t.Errorf("Encode allocates %v times", n)
	}
	if n := testing.AllocsPerRun(20, func() { _, _ = bound.Decode(room[:0:len(src)], encoded) }); n > 0 {
		t.Errorf("Decode allocates %v times", n)
	}
}

// Survives is the body of a fuzz target: any input fails or has a size that is allowed.
func (c Case) Survives(t *testing.T, encoded []byte, n int) {
	for _, in := range []codec.Spec{Exactly(n), AtMost(1 << 18)} {
		got, err := c.Bind(t, in).Decode(nil, encoded)
		if size := int64(len(got)); err == nil && (size > in.MaxSize || in.Exact && size != in.MaxSize) {
			t.Fatalf("%d bytes pass for %d", size, in.MaxSize)
		}
	}
}

// Benchmark measures both directions.
func (c Case) Benchmark(b *testing.B, src []byte) {
	bound := c.Bind(b, Exactly(len(src)))
	encoded := c.Encode(b, src)
	room := make([]byte, 0, bound.Traits().Output.MaxSize)
	run := func(name string, f func(dst, src []byte) ([]byte, error), dst, from []byte) {
		b.Run(c.Name+"/"+name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := f(dst, from); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(src))/float64(len(encoded)), "ratio")
		})
	}
	run("encode", bound.Encode, room, src)
	run("decode", bound.Decode, room[:0:len(src)], encoded)
}
