package deflate

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/testkit/bytestest"
	"github.com/zarr/zarr/internal/testkit/peers"
)

func encoded(t testing.TB, f Format, content []byte, level int) []byte {
	t.Helper()
	stream, err := f.Encode(nil, content, level)
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func decodes(t *testing.T, name string, f Format, stream, want []byte) {
	t.Helper()
	bothWays(func() {
		if got, err := f.Decode(nil, stream, bounds.Exactly(len(want))); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%s is misread (error %v)", name, err)
		}
	})
}

func mixture() []byte {
	return slices.Concat(bytestest.Image(24), bytestest.Sample(20000), bytestest.Noise(9000), bytestest.Climate()[:20000], bytestest.Ramp(24))
}

func TestDecodesZlibAtEveryLevelAndStrategy(t *testing.T) {
	const script = `
import pathlib, sys, zlib
folder = pathlib.Path(sys.argv[1])
content = (folder / "content").read_bytes()
for level in range(10):
    for strategy in zlib.Z_DEFAULT_STRATEGY, zlib.Z_FILTERED, zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE, zlib.Z_FIXED:
        for ending, window in ("zlib", 15 - (level + strategy) % 7), ("gzip", 31):
            c = zlib.compressobj(level, zlib.DEFLATED, window, 1 + (level + 2 * strategy + window) % 9, strategy)
            flush = (zlib.Z_NO_FLUSH, zlib.Z_PARTIAL_FLUSH, zlib.Z_SYNC_FLUSH, zlib.Z_FULL_FLUSH)[level % 4]
            stream = c.compress(content[:50001]) + c.flush(flush) + c.compress(content[50001:]) + c.flush()
            (folder / f"{level}-{strategy}.{ending}").write_bytes(stream)
`
	folder, content := t.TempDir(), mixture()
	if err := os.WriteFile(filepath.Join(folder, "content"), content, 0o600); err != nil {
		t.Fatal(err)
	}
	peers.Run(t, peers.Zarr(t), script, folder)
	for f, ending := range map[Format]string{Gzip: "gzip", Zlib: "zlib"} {
		for i := range 50 {
			name := fmt.Sprintf("%d-%d.%s", i/5, i%5, ending)
			stream, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				t.Fatal(err)
			}
			decodes(t, name, f, stream, content)
		}
	}
}

func TestWrapsAsTheStandardLibraryDoes(t *testing.T) {
	content := bytestest.Sample(5000)
	for level := MinLevel; level <= MaxLevel; level++ {
		var asGzip, asZlib bytes.Buffer
		g, _ := gzip.NewWriterLevel(&asGzip, level)
		z, _ := zlib.NewWriterLevel(&asZlib, level)
		_, _ = io.MultiWriter(g, z).Write(content)
		_, _ = g.Close(), z.Close()
		for _, test := range []struct {
			format          Format
			want            []byte
			header, trailer int
		}{{Gzip, asGzip.Bytes(), 10, 8}, {Zlib, asZlib.Bytes(), 2, 4}} {
			got := encoded(t, test.format, content, level)
			if !bytes.HasPrefix(got, test.want[:test.header]) || !bytes.HasSuffix(got, test.want[len(test.want)-test.trailer:]) {
				t.Errorf("level %d gives %x, not %x", level, got, test.want)
			}
		}
	}
}

// withFields returns a gzip stream with those of the header's fields that flags name.
func withFields(plain []byte, flags byte) []byte {
	stream := slices.Clone(plain[:10])
	stream[3] = flags
	for i, field := range []string{"\x06\x00ab\x02\x00\x00\x01", strings.Repeat("n", 600) + "\x00", "caf\xe9\x00"} {
		if flags&(hasExtra<<i) != 0 {
			stream = append(stream, field...)
		}
	}
	if flags&hasHeaderCRC != 0 {
		stream = binary.LittleEndian.AppendUint16(stream, uint16(crc32.ChecksumIEEE(stream)))
	}
	return append(stream, plain[10:]...)
}

func TestGzipHeaderFields(t *testing.T) {
	content := bytestest.Sample(300)
	for flags := range byte(32) {
		stream := withFields(encoded(t, Gzip, content, 6), flags)
		decodes(t, fmt.Sprint("flags ", flags), Gzip, stream, content)
		refusesEachCut(t, Gzip, stream)
	}
}

func TestZlibWithAnEmptyDictionary(t *testing.T) {
	content := bytestest.Sample(300)
	stream := append([]byte("\x78\xbb\x00\x00\x00\x01"), encoded(t, Zlib, content, 6)[2:]...)
	decodes(t, "zlib", Zlib, stream, content)
	refusesEachCut(t, Zlib, stream)
}

func refusesEachCut(t *testing.T, f Format, stream []byte) {
	t.Helper()
	for cut := range stream {
		if _, err := f.Decode(nil, stream[:cut:cut], bounds.AtMost(1<<20)); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("%x gives %v", stream[:cut], err)
		}
	}
}

func TestMembersAndZeros(t *testing.T) {
	content, zeros := bytestest.Image(16), make([]byte, 9)
	g := encoded(t, Gzip, content, 6)
	decodes(t, "gzip", Gzip, slices.Concat(g, zeros, encoded(t, Gzip, nil, 6), g, zeros), slices.Concat(content, content))
	decodes(t, "zlib", Zlib, slices.Concat(encoded(t, Zlib, content, 6), zeros), content)
}

func TestErrors(t *testing.T) {
	content := bytestest.Sample(300)
	g, z := encoded(t, Gzip, content, 6), encoded(t, Zlib, content, 6)
	flipped := func(stream []byte, at int) []byte {
		stream = slices.Clone(stream)
		stream[(at+len(stream))%len(stream)] ^= 1
		return stream
	}
	const matchFirst = "\x03\x02\x00" // a fixed block that starts with a match
	for _, test := range []struct {
		format Format
		stream string
		want   string
	}{
		{Gzip, string(z), "the data is zlib"},
		{Zlib, string(g), "the data is gzip"},
		{Gzip, string(flipped(g, 2)), "gzip header is invalid"},
		{Gzip, string(withFields(g, 32)), "gzip header is invalid"},
		{Gzip, string(flipped(withFields(g, hasHeaderCRC), 5)), "gzip header is invalid"},
		{Zlib, string(flipped(z, 1)), "zlib header is invalid"},
		{Zlib, "\x78\xbb\x00\x00\x00\x02" + string(z[2:]), "preset dictionary"},
		{Gzip, string(flipped(g, -1)), "checksum"},
		{Gzip, string(flipped(g, -8)), "checksum"},
		{Zlib, string(flipped(z, -1)), "checksum"},
		{Zlib, string(z) + "\x00x", "ends after"},
		{Gzip, string(g) + string(g), "more than the 300 bytes"},
		{Gzip, string(g) + string(g[:10]) + matchFirst, "distance"},
		{Zlib, "\x78\x01\x07", "no known type"},
		{Zlib, "\x78\x01\x01\x01\x00\x01\x00x", "two lengths"},
		{Zlib, "\x78\x01\xfd\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff", "Huffman codes"},
		{Zlib, "\x78\x01\x05\x00\x80\xe4\xff\xff\xff\xff", "Huffman codes"}, // more zeros than symbols
		{Zlib, "\x78\x01\x1b\x03", "no symbol"},
	} {
		if _, err := test.format.Decode(nil, []byte(test.stream), bounds.Exactly(300)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%x gives %v, not %q", test.stream, err, test.want)
		}
	}
}

func TestAdler(t *testing.T) {
	for _, data := range [][]byte{bytestest.Noise(1 << 17), bytes.Repeat([]byte{255}, 1<<17)} {
		for _, around := range []int{0, adlerBlock - 50, 2*adlerBlock - 50, 100_000} {
			for n := around; n < around+100; n++ {
				part := data[n*7%33:][:n]
				if got, want := adler(part), adler32.Checksum(part); got != want {
					t.Fatalf("%d bytes give %x, not %x", n, got, want)
				}
			}
		}
	}
}

func BenchmarkDeflate(b *testing.B) {
	for name, content := range map[string][]byte{"image": bytestest.Image(64), "climate": bytestest.Climate(), "ramp": bytestest.Ramp(64)} {
		stream, room := encoded(b, Zlib, content, 5), make([]byte, 0, 2*len(content))
		b.Run(name+"/encode", func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				_, _ = Zlib.Encode(room, content, 5)
			}
		})
		b.Run(name+"/decode", func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				_, _ = Zlib.Decode(room, stream, bounds.Exactly(len(content)))
			}
		})
	}
}
