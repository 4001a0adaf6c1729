package compress

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

var factories = map[string]codec.Factory{"gzip": Gzip, "zlib": Zlib, "zstd": Zstd, "lz4": LZ4, "bz2": BZ2, "lzma": LZMA, "base64": Base64}

func named(name, config string) bytestest.Case {
	return bytestest.Case{Name: name, Factory: factories[name], Config: config}
}

func TestDecodesNumcodecs(t *testing.T) {
	for _, g := range bytestest.Goldens(t) {
		c := named(g.ID, string(g.Config))
		t.Run(c.String(), func(t *testing.T) { c.Decodes(t, g.Encoded, bytestest.Sample(g.Length)) })
	}
}

func TestContract(t *testing.T) {
	for _, test := range []struct {
		name, config string
		checked      bool
	}{
		{"gzip", `{"level":0}`, true},
		{"gzip", `{"level":"5","numThreads":2}`, true},
		{"zlib", `{"level":1}`, true},
		{"zlib", `{"level":-1}`, true},
		{"zlib", `{"level":9}`, true},
		{"zstd", `{}`, true},
		{"zstd", `{"level":-131072,"checksum":false}`, false},
		{"zstd", `{"level":9,"checksum":true}`, true},
		{"lz4", `{}`, false},
		{"lz4", `{"acceleration":2147483647}`, false},
		{"bz2", `{}`, true},
		{"base64", `{}`, false},
		{"lzma", `{"format":1,"check":-1,"preset":null,"filters":null}`, true},
		{"lzma", `{"check":10,"filters":[{"id":3,"dist":4},{"id":33,"dict_size":4096}]}`, true},
		{"lzma", `{"format":2,"preset":0}`, false},
		{"lzma", `{"format":3,"filters":[{"id":33,"preset":0}]}`, false},
		{"lzma", `{"format":3,"filters":[{"id":3},{"id":4611686018427387905,"dict_size":4096}]}`, false},
	} {
		c := named(test.name, test.config)
		t.Run(c.String(), func(t *testing.T) {
			c.Conforms(t)
			c.Flips(t, test.checked)
		})
	}
}

func TestAllocation(t *testing.T) {
	for _, name := range []string{"zstd", "gzip", "zlib", "lz4"} {
		t.Run(name, named(name, "{}").AllocatesNothing)
	}
}

func TestSeveralStreams(t *testing.T) {
	src := bytestest.Sample(3000)
	for _, name := range []string{"zstd", "gzip", "bz2", "lzma"} {
		t.Run(name, func(t *testing.T) {
			c := named(name, "{}")
			c.Decodes(t, slices.Concat(c.Encode(t, src[:1000]), c.Encode(t, nil), c.Encode(t, src[1000:])), src)
		})
	}
}

func TestZstdChecksum(t *testing.T) {
	for config, want := range map[string]bool{`{"level":1}`: true, `{"checksum":true}`: true, `{"checksum":false}`: false} {
		if frame := named("zstd", config).Encode(t, []byte("x")); frame[4]&4 != 0 != want {
			t.Errorf("%s gives the frame %x", config, frame)
		}
	}
}

func TestBadSettingsStopOnlyWriters(t *testing.T) {
	for _, test := range [][3]string{
		{"gzip", `{"level":10}`, "level"},
		{"zlib", `{"level":"fast"}`, "level"},
		{"zstd", `{"level":23}`, "level"},
		{"zstd", `{"checksum":"maybe"}`, "checksum"},
		{"lz4", `{"acceleration":[]}`, "acceleration"},
		{"bz2", `{"level":0}`, "level"},
		{"lzma", `{"preset":10}`, "preset"},
		{"lzma", `{"check":2}`, "check"},
		{"lzma", `{"filters":[{"id":3}]}`, "filters"},
		{"lzma", `{"format":2,"filters":[{"id":33}]}`, "filters"},
	} {
		c, src := named(test[0], test[1]), bytestest.Sample(100)
		if _, err := c.Factory([]byte(c.Config), bytestest.Exactly(100), c.Env); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%v gives %v", c, err)
		}
		c.Env.Reading = true
		c.Decodes(t, named(c.Name, "{}").Encode(t, src), src)
	}
}

func TestLZMASettingsThatReadersNeed(t *testing.T) {
	in, env := bytestest.Exactly(8), bytestest.Env{Reading: true}
	if _, err := LZMA([]byte(`{"format":3}`), in, env); err == nil {
		t.Error("a raw stream without filters passes")
	}
	_, err := LZMA([]byte(`{"filters":[{"id":4},{"id":33}]}`), in, env)
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "x86") {
		t.Errorf("a filter for machine code gives %v", err)
	}
}

// lz4Zeros returns a chunk of about n zeros that declares a length of its own.
func lz4Zeros(n, declared int) []byte {
	head := append(binary.LittleEndian.AppendUint32(nil, uint32(declared)), 0x1f, 0, 1, 0)
	return slices.Concat(head, bytes.Repeat([]byte{255}, n/255), []byte{0, 0x50, 0, 0, 0, 0, 0})
}

func TestExpansionStopsAtTheExpectedSize(t *testing.T) {
	const expected, part, whole = 100_000, 64 << 10, 512 << 20
	check := func(name string, c bytestest.Case, encoded []byte) {
		t.Run(name, func(t *testing.T) {
			c.RefusesCheaply(t, bytestest.Exactly(expected), encoded)
			c.RefusesCheaply(t, bytestest.AtMost(expected), encoded)
		})
	}
	for _, name := range []string{"zstd", "gzip", "bz2", "lzma"} {
		c := named(name, "{}")
		check(name+" streams", c, bytes.Repeat(c.Encode(t, make([]byte, part)), whole/part))
	}
	zeros := make([]byte, whole)
	for _, name := range []string{"zstd", "zlib"} {
		c := named(name, `{"level":1,"checksum":false}`)
		check(name, c, c.Encode(t, zeros))
	}
	check("lz4", named("lz4", "{}"), lz4Zeros(whole, whole))
	check("lz4 that declares less", named("lz4", "{}"), lz4Zeros(whole, expected))

	// Each LZMA2 chunk here starts afresh, so that they can be repeated.
	raw := named("lzma", `{"format":3,"filters":[{"id":33,"preset":9}]}`)
	chunk := bytes.TrimSuffix(raw.Encode(t, zeros[:1<<20]), []byte{0})
	check("raw lzma", raw, append(bytes.Repeat(chunk, whole>>20), 0))
}

func TestAClaimAloneAllocatesLittle(t *testing.T) {
	open := bytestest.AtMost(4 << 30)
	named("lz4", "{}").RefusesCheaply(t, open, lz4Zeros(1000, 1<<30))

	alone := named("lzma", `{"format":2}`)
	encoded := alone.Encode(t, bytestest.Sample(1000))
	binary.LittleEndian.PutUint32(encoded[1:], 1<<30) // the dictionary
	binary.LittleEndian.PutUint64(encoded[5:], 1<<30) // the content
	alone.RefusesCheaply(t, open, encoded)
}

func FuzzDecode(f *testing.F) {
	var cases []bytestest.Case
	for i, g := range bytestest.Goldens(f) {
		cases = append(cases, named(g.ID, string(g.Config)))
		f.Add(uint8(i), g.Encoded, uint16(g.Length))
	}
	f.Fuzz(func(t *testing.T, which uint8, encoded []byte, n uint16) {
		cases[int(which)%len(cases)].Survives(t, encoded, int(n))
	})
}

func BenchmarkZstd(b *testing.B) {
	run := func(name string, src []byte) {
		bytestest.Case{Name: name, Factory: Zstd, Config: `{"level":3,"checksum":false}`}.Benchmark(b, src)
	}
	run("ramp256", bytestest.Ramp(256))
	run("ramp64", bytestest.Ramp(64))
	run("ramp16", bytestest.Ramp(16))
	run("image64", bytestest.Image(64))
}

func BenchmarkOthers(b *testing.B) {
	for _, name := range []string{"gzip", "zlib", "lz4", "bz2", "lzma"} {
		named(name, "{}").Benchmark(b, bytestest.Image(64))
	}
}
