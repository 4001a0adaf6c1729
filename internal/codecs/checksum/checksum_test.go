package checksum

import (
	"bytes"
	"errors"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

var factories = map[string]codec.Factory{
	"crc32": CRC32, "crc32c": CRC32C, "adler32": Adler32, "fletcher32": Fletcher32, "jenkins_lookup3": JenkinsLookup3,
}

func named(name, config string) bytestest.Case {
	return bytestest.Case{Name: name, Factory: factories[name], Config: config}
}

func TestAgreesWithNumcodecs(t *testing.T) {
	for _, g := range bytestest.Goldens(t) {
		c, src := named(g.ID, string(g.Config)), bytestest.Sample(g.Length)
		t.Run(c.String(), func(t *testing.T) {
			c.Decodes(t, g.Encoded, src)
			if got := c.Encode(t, src); !bytes.Equal(got, g.Encoded) {
				t.Errorf("got %x, want %x", got, g.Encoded)
			}
		})
	}
}

func TestContract(t *testing.T) {
	for name := range factories {
		c := named(name, "{}")
		t.Run(name, func(t *testing.T) {
			c.Conforms(t)
			c.Flips(t, true)
			t.Run("allocation", c.AllocatesNothing)
		})
	}
}

func TestFletcherSumsAtTheModulus(t *testing.T) {
	if got := fletcher32(make([]byte, 10)); got != 0 {
		t.Errorf("zeros give %08x", got)
	}
	if got := fletcher32(bytes.Repeat([]byte{0xff}, 3<<20)); got != 0xffffffff {
		t.Errorf("ones give %08x", got)
	}
}

func TestBadSettingsAreRefusedForReadingToo(t *testing.T) {
	in, env := bytestest.Exactly(8), bytestest.Env{Reading: true}
	if _, err := CRC32([]byte(`{"location":"middle"}`), in, env); err == nil {
		t.Error("an unknown location passes")
	}
	if _, err := JenkinsLookup3([]byte(`{"prefix":"ab"}`), in, env); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a prefix gives %v", err)
	}
	if _, err := JenkinsLookup3([]byte(`{"prefix":null,"initval":"7"}`), in, env); err != nil {
		t.Error(err)
	}
}

func Benchmark(b *testing.B) {
	for name := range factories {
		named(name, "{}").Benchmark(b, bytestest.Noise(512<<10))
	}
}
