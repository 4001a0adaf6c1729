package n5

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/codecs/compress"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

const (
	transpose = `{"name":"transpose","configuration":{"order":[1,0]}}`
	big       = `{"name":"bytes","configuration":{"endian":"big"}}`
	gzip      = `{"name":"gzip"}`

	// The blocks and chunks hold uint16. A chunk is two by three, and its fill value is 9.
	wholeHeader = "\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x03"
	wholeBlock  = wholeHeader + "\x00\x01\x00\x04\x00\x02\x00\x05\x00\x03\x00\x06"
	wholeChunk  = "\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\x06\x00"
)

var otherBlocks = map[string]string{
	"\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00\x02\x00\x01\x00\x04\x00\x07\x00\x02\x00\x05\x00\x08":      "\x01\x00\x02\x00\x09\x00\x04\x00\x05\x00\x09\x00",
	"\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x04" + wholeBlock[len(wholeHeader):] + "\x00\x07\x00\x08": wholeChunk,
	"\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x02\x00\x01\x00\x04\x00\x02\x00\x05":                      "\x01\x00\x02\x00\x09\x00\x04\x00\x05\x00\x09\x00",
	"\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x03\x00\x01\x00\x02\x00\x03":                              "\x01\x00\x02\x00\x03\x00\x09\x00\x09\x00\x09\x00",
	"\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x03":                                                      strings.Repeat("\x09\x00", 6),
}

func bind(t dtype.Type, codecs ...string) (codec.Codec, error) {
	env := bytestest.Env{Reading: true, Limit: 64, Codecs: map[string]codec.Factory{"transpose": basic.Transpose, "bytes": basic.Bytes, "gzip": compress.Gzip}}
	in := codec.Spec{Type: t, Shape: []int64{2, 3}, Fill: dtype.Values{Bytes: []byte{9, 0}}}
	return New([]byte(`{"codecs":[`+strings.Join(codecs, ",")+`]}`), in, env)
}

func serializer(t testing.TB, compressor ...string) codec.Serializer {
	t.Helper()
	c, err := bind(dtype.Uint16, append([]string{transpose, big}, compressor...)...)
	if err != nil {
		t.Fatal(err)
	}
	return c.(codec.Serializer)
}

func decode(c codec.Serializer, block []byte) (string, error) {
	dst := bytes.Repeat([]byte{0xee}, len(wholeChunk))
	err := c.Deserialize(dtype.Values{Bytes: dst}, block)
	return string(dst), err
}

// zipped compresses what follows the header of a block.
func zipped(t testing.TB, block string) []byte {
	size := len(wholeHeader)
	return append([]byte(block[:size]), bytestest.Case{Factory: compress.Gzip, Config: "{}"}.Encode(t, []byte(block[size:]))...)
}

func TestAWholeBlock(t *testing.T) {
	c := serializer(t)
	if got, err := c.Serialize(nil, dtype.Values{Bytes: []byte(wholeChunk)}); err != nil || string(got) != wholeBlock {
		t.Errorf("the block is %x, %v", got, err)
	}
	if got, err := decode(c, []byte(wholeBlock)); err != nil || got != wholeChunk {
		t.Errorf("the chunk is %x, %v", got, err)
	}
}

func TestABlockOfAnotherShapeIsPaddedOrCut(t *testing.T) {
	for block, want := range otherBlocks {
		if got, err := decode(serializer(t), []byte(block)); err != nil || got != want {
			t.Errorf("%x is %x, %v", block, got, err)
		}
		if got, err := decode(serializer(t, gzip), zipped(t, block)); err != nil || got != want {
			t.Errorf("%x, compressed, is %x, %v", block, got, err)
		}
	}
}

func TestBadBlocks(t *testing.T) {
	for want, block := range map[string]string{
		"the header alone takes 12": wholeHeader[:11],
		"the mode 1":                "\x00\x01" + wholeBlock[2:],
		"3 axes":                    "\x00\x00\x00\x03" + wholeBlock[4:],
		"the shape [2 4294967295]":  wholeBlock[:8] + "\xff\xff\xff\xff" + wholeBlock[12:],
		"found 11 bytes":            wholeBlock[:23],
		"found 13 bytes":            wholeBlock + "\x00",
	} {
		if _, err := decode(serializer(t), []byte(block)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	_, err := decode(serializer(t, gzip), zipped(t, wholeHeader+strings.Repeat("\x00", 1<<20)))
	if err == nil || !strings.Contains(err.Error(), "64") {
		t.Errorf("a block that expands past the limit: %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for want, codecs := range map[string][]string{
		"a list of transpose":    {big},
		"at most one compressor": {transpose, big, gzip, gzip},
		"reverses the axes":      {`{"name":"transpose","configuration":{"order":[0,1]}}`, big},
		"has to be a transpose":  {big, big},
		"big-endian":             {transpose, `{"name":"bytes"}`},
		"bytes-to-bytes":         {transpose, big, transpose},
		"/codecs/2":              {transpose, big, `{"name":"jpeg"}`},
	} {
		if _, err := bind(dtype.Uint16, codecs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := bind(dtype.Bool, transpose, big); err == nil || !strings.Contains(err.Error(), "not bool") {
		t.Errorf("a type that N5 lacks: %v", err)
	}
	if _, err := bind(dtype.Uint8, transpose, `{"name":"bytes"}`); err != nil {
		t.Errorf("single bytes need no order: %v", err)
	}
}

// FuzzBlock holds a block that decodes to being left as it was, and to setting the whole chunk.
func FuzzBlock(f *testing.F) {
	f.Add([]byte(wholeBlock))
	f.Add(zipped(f, wholeBlock))
	for block := range otherBlocks {
		f.Add([]byte(block))
		f.Add(zipped(f, block))
	}
	codecs := []codec.Serializer{serializer(f), serializer(f, gzip)}
	f.Fuzz(func(t *testing.T, block []byte) {
		before := slices.Clone(block)
		for _, c := range codecs {
			first, err := decode(c, block)
			second := make([]byte, len(first))
			if err == nil && (c.Deserialize(dtype.Values{Bytes: second}, block) != nil || string(second) != first) {
				t.Errorf("the chunk is %x, and then %x", first, second)
			}
			if !bytes.Equal(block, before) {
				t.Fatal("decoding has changed the block")
			}
		}
	})
}
