// Package bytestest holds what the tests of the bytes-to-bytes codecs share: a way
// to bind them without an array, sample data, and the checks that all must pass.
package bytestest

import (
	"bytes"
	"encoding/json"
	"os"
	"runtime"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/testkit"
)

// Env stands in for an array. Its zero value binds a write chain.
type Env struct {
	codec.Env // nil: a bytes codec binds no chain

	Reading bool
	Limit   int64 // 0 for 4 GiB
	Codecs  map[string]codec.Factory
}

// Writing implements codec.Env.
func (e Env) Writing() bool { return !e.Reading }

// MaxChunk implements codec.Env.
func (e Env) MaxChunk() int64 {
	if e.Limit == 0 {
		return 4 << 30
	}
	return e.Limit
}

// Codec implements codec.Env. A name that Codecs maps to nil is one that may be skipped.
func (e Env) Codec(pointer string, entry []byte, in codec.Spec) (codec.Codec, error) {
	named := struct {
		Name          string
		Configuration json.RawMessage
	}{Configuration: []byte("{}")}
	if err := json.Unmarshal(entry, &named); err != nil {
		return nil, err
	}
	switch factory, ok := e.Codecs[named.Name]; {
	case !ok:
		return nil, &fault.Unsupported{Kind: "codec", Name: named.Name, Pointer: pointer}
	case factory == nil:
		return nil, nil
	default:
		return factory(named.Configuration, in, e)
	}
}

// Exactly describes n bytes of uint16.
func Exactly(n int) codec.Spec { return codec.Spec{Type: dtype.Uint16}.Bytes(int64(n), true) }

// AtMost describes up to n bytes of uint16.
func AtMost(n int64) codec.Spec { return codec.Spec{Type: dtype.Uint16}.Bytes(n, false) }

// A Case is a codec with its settings.
type Case struct {
	Name    string
	Factory codec.Factory
	Config  string
	Env     Env
}

func (c Case) String() string { return c.Name + c.Config }

// Bind binds the codec to in.
func (c Case) Bind(t testing.TB, in codec.Spec) codec.BytesCodec {
	t.Helper()
	bound, err := c.Factory([]byte(c.Config), in, c.Env)
	if err != nil {
		t.Fatal(err)
	}
	return bound.(codec.BytesCodec)
}

// Encode returns the encoding of src.
func (c Case) Encode(t testing.TB, src []byte) []byte {
	t.Helper()
	encoded, err := c.Bind(t, Exactly(len(src))).Encode(nil, src)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// Sample returns n bytes with literals, runs, and matches both near and far.
// testdata/golden.py makes the same.
func Sample(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		switch at := i % 9600; {
		case at < 96:
			b[i] = byte(at*at*at/7 + at*at/3)
		case at < 1200:
			b[i] = byte(at%6*40 + i/9600)
		}
	}
	return b
}

// Noise returns n bytes that do not compress.
func Noise(n int) []byte { return testkit.Noise(n) }

// A Golden is what another implementation made of Sample(Length).
type Golden struct {
	ID      string
	Config  json.RawMessage
	Length  int
	Encoded []byte
}

// Goldens reads the file that testdata/golden.py wrote for the package under test.
func Goldens(t testing.TB) []Golden {
	t.Helper()
	var list []Golden
	text, err := os.ReadFile("testdata/golden.json")
	if err == nil {
		err = json.Unmarshal(text, &list)
	}
	if err != nil || len(list) == 0 {
		t.Fatalf("no golden bytes: %v", err)
	}
	return list
}

// Decodes checks that encoded gives want, whether or not its size is known and
// whatever room there is, and that nothing is written past that room.
func (c Case) Decodes(t *testing.T, encoded, want []byte) {
	t.Helper()
	n := len(want)
	original := bytes.Clone(encoded)
	for _, in := range []codec.Spec{Exactly(n), AtMost(int64(n)), AtMost(4 << 30)} {
		bound := c.Bind(t, in)
		for _, room := range []int{0, n / 2, n, n + 64} {
			scratch := bytes.Repeat([]byte{0xa5}, room+64)
			got, err := bound.Decode(scratch[:0:room], encoded)
			switch {
			case err != nil:
				t.Fatalf("%d bytes of at most %d, with room for %d: %v", n, in.MaxSize, room, err)
			case !bytes.Equal(got, want):
				t.Fatalf("%d bytes of at most %d, with room for %d, are misread", n, in.MaxSize, room)
			case bytes.Count(scratch[room:], []byte{0xa5}) != 64, !bytes.Equal(encoded, original):
				t.Fatalf("decoding %d bytes with room for %d wrote elsewhere", n, room)
			}
		}
	}
}

// Allocated returns how many bytes f allocates.
func Allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
