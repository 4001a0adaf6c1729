package blosc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

var (
	methods  = []string{"blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"}
	shuffles = []string{"noshuffle", "shuffle", "bitshuffle"}
)

func with(format string, args ...any) bytestest.Case {
	return bytestest.Case{Name: "blosc", Factory: New, Config: fmt.Sprintf(format, args...)}
}

func TestAgreesWithCBlosc(t *testing.T) {
	for _, g := range bytestest.Goldens(t) {
		if g.ID != "blosc" {
			continue
		}
		c, src := with("%s", g.Config), bytestest.Sample(g.Length)
		t.Run(c.String(), func(t *testing.T) {
			with("{}").Decodes(t, g.Encoded, src) // the header outranks the settings
			if got, want := c.Encode(t, src)[:12], g.Encoded[:12]; !bytes.Equal(got, want) {
				t.Errorf("the header starts with %x, and c-blosc's with %x", got, want)
			}
		})
	}
}

func TestContract(t *testing.T) {
	for _, method := range methods {
		for _, shuffle := range shuffles {
			c := with(`{"cname":%q,"shuffle":%q}`, method, shuffle)
			t.Run(method+"/"+shuffle, func(t *testing.T) {
				c.Conforms(t)
				c.Flips(t, false)
				t.Run("allocation", c.AllocatesNothing)
			})
		}
	}
}

func TestElementsLongerThanTheChunk(t *testing.T) {
	for _, size := range []int{129, 255, 256, 1000} {
		for _, shuffle := range shuffles {
			for n := 127; n < 260; n += 12 {
				with(`{"typesize":%d,"shuffle":%q}`, size, shuffle).RoundTrips(t, bytestest.Sample(n))
			}
		}
	}
}

func randomSpans(r *rand.Rand, n int) (spans []codec.Extent) {
	gap, length := 1+r.IntN(1<<r.IntN(18)), 1+r.IntN(1<<r.IntN(17))
	for at := r.IntN(gap); at < n; at += r.IntN(gap) {
		size := min(1+r.IntN(length), n-at)
		spans = append(spans, codec.Extent{Offset: int64(at), Length: int64(size)})
		at += size
	}
	return spans
}

func TestRandomFramesWholeAndInPart(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...int) int { return list[r.IntN(len(list))] }
	data := slices.Concat(bytestest.Image(32), bytestest.Noise(40000), bytestest.Sample(100000), bytestest.Ramp(32))
	for range 600 {
		c := with(`{"cname":%q,"shuffle":%d,"clevel":%d,"typesize":%d,"blocksize":%d}`, methods[r.IntN(len(methods))],
			r.IntN(4)-1, r.IntN(6), pick(1, 2, 3, 4, 8, 16, 17, 100), pick(0, 0, 1, 1000, 4096, 50000))
		src := data[r.IntN(len(data)/2):]
		src = src[:r.IntN(len(src)>>r.IntN(4))&^pick(0, 127)]
		frame, bound := c.Encode(t, src), c.Bind(t, bytestest.Exactly(len(src))).(*Codec)
		if got, err := bound.Decode(nil, frame); err != nil || !bytes.Equal(got, src) {
			t.Fatalf("%v misreads %d bytes (error %v)", c, len(src), err)
		}
		for range 3 {
			got, spans := bytes.Repeat([]byte{0xa5}, len(src)+64), randomSpans(r, len(src))
			if err := bound.DecodeSpans(got[:len(src)], frame, spans); err != nil {
				t.Fatal(c, err)
			}
			for _, s := range spans {
				if !bytes.Equal(got[s.Offset:][:s.Length], src[s.Offset:][:s.Length]) {
					t.Fatalf("%v misreads %v of %d bytes", c, s, len(src))
				}
			}
			if bytes.Count(got[len(src):], []byte{0xa5}) != 64 {
				t.Fatalf("%v writes past %d bytes", c, len(src))
			}
		}
	}
}

func TestSpansNeedOnlyTheirBlocks(t *testing.T) {
	c, src := with(`{"cname":"zstd","blocksize":1024}`), bytestest.Sample(4096)
	frame, bound := c.Encode(t, src), c.Bind(t, bytestest.Exactly(len(src))).(*Codec)
	binary.LittleEndian.PutUint32(frame[headerSize+4:], 1<<30)
	dst := make([]byte, len(src))
	if err := bound.DecodeSpans(dst, frame, []codec.Extent{{Offset: 0, Length: 1024}, {Offset: 2048, Length: 9}}); err != nil {
		t.Error(err)
	}
	if err := bound.DecodeSpans(dst, frame, []codec.Extent{{Offset: 1023, Length: 2}}); err == nil {
		t.Error("the damaged block passes")
	}
	if err := bound.DecodeSpans(dst[1:], frame, nil); err == nil {
		t.Error("the wrong length passes")
	}
}

func TestSpansNeedOnlyTheStartOfAnLZ4Stream(t *testing.T) {
	c, src := with(`{"cname":"lz4","typesize":2}`), bytestest.Sample(40000)
	frame, bound := c.Encode(t, src), c.Bind(t, bytestest.Exactly(len(src))).(*Codec)
	for i := range 12 {
		frame[len(frame)-1-i] = 0xff
	}
	dst := make([]byte, len(src))
	if err := bound.DecodeSpans(dst, frame, []codec.Extent{{Offset: 5, Length: 96}}); err != nil || !bytes.Equal(dst[5:101], src[5:101]) {
		t.Errorf("the start is misread (error %v)", err)
	}
	if err := bound.DecodeSpans(dst, frame, []codec.Extent{{Offset: 39999, Length: 1}}); err == nil {
		t.Error("the damaged end passes")
	}
}

func TestSpansOfLargeZstdBlocks(t *testing.T) {
	src := bytestest.Image(80)
	for _, shuffle := range shuffles {
		c := with(`{"cname":"zstd","clevel":1,"shuffle":%q,"blocksize":600000}`, shuffle)
		frame, bound := c.Encode(t, src), c.Bind(t, bytestest.Exactly(len(src))).(*Codec)
		for end := 1; end < len(src); end += 65535 {
			dst := make([]byte, len(src))
			if err := bound.DecodeSpans(dst, frame, []codec.Extent{{Length: int64(end)}}); err != nil || !bytes.Equal(dst[:end], src[:end]) {
				t.Fatalf("%v misreads the first %d bytes (error %v)", c, end, err)
			}
		}
	}
}

func TestSettings(t *testing.T) {
	src := bytestest.Sample(2000)
	want := with(`{"cname":"zstd","clevel":3,"shuffle":"shuffle","typesize":2}`).Encode(t, src)
	for _, config := range []string{
		`{"cname":"zstd","clevel":"3","shuffle":"1","numThreads":4,"level":7}`,
		`{"cname":"zstd","clevel":3,"shuffle":-1,"typesize":null,"blocksize":0}`,
	} {
		if !bytes.Equal(with("%s", config).Encode(t, src), want) {
			t.Errorf("%s gives other bytes", config)
		}
	}
	for name, value := range map[string]string{"cname": `"lzo"`, "clevel": "10", "shuffle": "3", "typesize": "-1", "blocksize": `"big"`} {
		c := with(`{%q:%s}`, name, value)
		if _, err := New([]byte(c.Config), bytestest.Exactly(2), c.Env); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%v gives %v", c, err)
		}
		c.Env.Reading = true
		c.Decodes(t, want, src)
	}
}

func TestUnknownCompressor(t *testing.T) {
	frame := with("{}").Encode(t, bytestest.Sample(2000))
	frame[2] |= 7 << methodShift
	if _, err := with("{}").Bind(t, bytestest.Exactly(2000)).Decode(nil, frame); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("the error is %v", err)
	}
}

// repeated returns a frame whose blocks all share one stream.
func repeated(m method, blocks, blockSize int, stream []byte) []byte {
	frame := make([]byte, headerSize)
	for range blocks {
		frame = binary.LittleEndian.AppendUint32(frame, uint32(headerSize+4*blocks))
	}
	frame = append(binary.LittleEndian.AppendUint32(frame, uint32(len(stream))), stream...)
	h := header{flags: byte(m)<<methodShift | flagUnsplit | flagByteShuffle, typeSize: 2, length: blocks * blockSize, blockSize: blockSize}
	h.put(frame)
	return frame
}

func TestExpansionStopsAtTheExpectedSize(t *testing.T) {
	const part, whole = 1 << 20, 512 << 20
	for _, name := range methods {
		t.Run(name, func(t *testing.T) {
			c, m := with(`{"cname":%q}`, name), methodNamed(name)
			stream, err := c.Bind(t, bytestest.Exactly(part)).(*Codec).compress(nil, make([]byte, part), 0)
			if err != nil {
				t.Fatal(err)
			}
			c.Decodes(t, repeated(m, 2, part, stream), make([]byte, 2*part))
			c.RefusesCheaply(t, bytestest.Exactly(part), repeated(m, whole/part, part, stream))
			c.RefusesCheaply(t, bytestest.Exactly(1000), repeated(m, 1, 1000, stream))
			c.RefusesCheaply(t, bytestest.AtMost(4<<30), repeated(m, 1, whole, stream))
		})
	}
}

func FuzzDecode(f *testing.F) {
	for _, g := range bytestest.Goldens(f) {
		if g.ID == "blosc" {
			f.Add(g.Encoded, uint16(100), uint16(3000))
		}
	}
	f.Fuzz(func(t *testing.T, frame []byte, offset, length uint16) {
		if len(frame) >= headerSize {
			frame = bytes.Clone(frame)
			binary.LittleEndian.PutUint32(frame[12:], uint32(len(frame)))
		}
		bound := with("{}").Bind(t, bytestest.AtMost(1<<18)).(*Codec)
		whole, err := bound.Decode(nil, frame)
		if err != nil {
			return
		}
		from, to := min(int(offset), len(whole)), min(int(offset)+int(length), len(whole))
		part := make([]byte, len(whole))
		err = bound.DecodeSpans(part, frame, []codec.Extent{{Offset: int64(from), Length: int64(to - from)}})
		if err != nil || !bytes.Equal(part[from:to], whole[from:to]) {
			t.Fatalf("bytes %d to %d differ when decoded alone (error %v)", from, to, err)
		}
	})
}

func Benchmark(b *testing.B) {
	for _, method := range methods {
		c := with(`{"cname":%q,"typesize":4}`, method)
		c.Name = "climate/" + method
		c.Benchmark(b, bytestest.Climate())
	}
	c := with(`{"cname":"zstd","clevel":3,"shuffle":"bitshuffle"}`)
	c.Name = "image/zstd-bitshuffle"
	c.Benchmark(b, bytestest.Image(64))
}
