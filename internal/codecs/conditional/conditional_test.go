package conditional

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/blosc"
	"github.com/zarr/zarr/internal/codecs/checksum"
	"github.com/zarr/zarr/internal/codecs/compress"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

const three = `{"codecs":[{"name":"shuffle","configuration":{"element_size":4}},{"name":"zstd"},{"name":"crc32c"}]}`

func with(config string) bytestest.Case {
	return bytestest.Case{Name: "conditional", Factory: New, Config: config, Env: bytestest.Env{Codecs: map[string]codec.Factory{
		"conditional": New, "shuffle": blosc.Shuffle, "zstd": compress.Zstd, "crc32c": checksum.CRC32C, "ignorable": nil,
	}}}
}

func nested(depth int) string {
	const open = `{"codecs":[{"name":"zstd"},{"name":"conditional","configuration":`
	return strings.Repeat(open, depth) + `{"codecs":[{"name":"crc32c"}]}` + strings.Repeat("}]}", depth)
}

func TestContract(t *testing.T) {
	for _, config := range []string{three, nested(1), `{"codecs":[]}`, `{"codecs":[{"name":"zstd"}],"header_bits":24}`} {
		t.Run(config, with(config).Conforms)
	}
	t.Run("allocation", with(three).AllocatesNothing)
}

func TestCompressesOnlyWhereThatShrinks(t *testing.T) {
	for _, in := range []codec.Spec{bytestest.Exactly(2000), bytestest.AtMost(1 << 20)} {
		for want, src := range map[byte][]byte{0b111: bytestest.Sample(2000), 0b101: bytestest.Noise(2000)} {
			got, err := with(three).Bind(t, in).Encode(nil, src)
			if err != nil || got[0] != want {
				t.Errorf("the header is %03b, not %03b (error %v)", got[:min(1, len(got))], want, err)
			}
		}
	}
}

func TestDecodesEveryChoice(t *testing.T) {
	src := bytestest.Sample(2000)
	steps := []bytestest.Case{
		{Factory: blosc.Shuffle, Config: `{"elementsize":4}`},
		{Factory: compress.Zstd, Config: "{}"},
		{Factory: checksum.CRC32C, Config: "{}"},
	}
	for mask := range byte(8) {
		data := src
		for i, step := range steps {
			if mask>>i&1 != 0 {
				data = step.Encode(t, data)
			}
		}
		with(three).Decodes(t, append([]byte{mask}, data...), src)
	}
}

func TestHeaderOfSeveralBytes(t *testing.T) {
	c := with(`{"header_bits":24,"codecs":[` + strings.Repeat(`{"name":"zstd"},`, 9) + `{"name":"crc32c"}]}`)
	encoded := c.Encode(t, []byte("abc"))
	if !bytes.HasPrefix(encoded, []byte("\x00\x02\x00abc")) {
		t.Fatalf("got %x", encoded)
	}
	encoded[2] = 1
	if _, err := c.Bind(t, bytestest.Exactly(3)).Decode(nil, encoded); err == nil {
		t.Error("a reserved bit passes")
	}
}

func TestAnIgnorableCodecIsSkippedOnlyInReading(t *testing.T) {
	c := with(`{"codecs":[{"name":"ignorable"}]}`)
	c.Decodes(t, []byte("\x01abc"), []byte("abc"))
	if _, err := c.Bind(t, bytestest.Exactly(3)).Encode(nil, []byte("abc")); err == nil {
		t.Error("it was skipped in writing")
	}
}

func TestBadSettings(t *testing.T) {
	for config, want := range map[string]string{
		`{}`:                             "codecs",
		`{"codecs":{}}`:                  "codecs",
		`{"codecs":[{"name":"other"}]}`:  "/codecs/0",
		`{"codecs":[],"header_bits":12}`: "header_bits",
		`{"codecs":[{"name":"zstd"}],"header_bits":0}`: "header_bits",
	} {
		if _, err := New([]byte(config), bytestest.Exactly(8), with("").Env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", config, err)
		}
	}
}

func TestDeepNestingBindsEachLevelOnce(t *testing.T) {
	c, binds := with(nested(12)), 0
	c.Env.Codecs["conditional"] = func(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
		binds++
		return New(config, in, env)
	}
	c.Bind(t, bytestest.AtMost(100))
	if binds != 12 {
		t.Errorf("12 levels were bound %d times", binds)
	}
}

func TestExpansionStopsAtTheExpectedSize(t *testing.T) {
	frame := bytestest.Case{Factory: compress.Zstd, Config: "{}"}.Encode(t, make([]byte, 1<<20))
	with(three).RefusesCheaply(t, bytestest.Exactly(2<<20), slices.Concat([]byte{0b011}, bytes.Repeat(frame, 512)))
}

func FuzzDecode(f *testing.F) {
	c := with(three)
	f.Add(c.Encode(f, bytestest.Sample(500)), uint16(500))
	f.Add(c.Encode(f, bytestest.Noise(50)), uint16(50))
	f.Fuzz(func(t *testing.T, encoded []byte, n uint16) { c.Survives(t, encoded, int(n)) })
}
