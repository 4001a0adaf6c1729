package xz

import (
	"bytes"
	"slices"
	"testing"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func TestSeveralBlocksAndPadding(t *testing.T) {
	src := slices.Concat(bytestest.Sample(5000), bytestest.Noise(5000))
	var out bytes.Buffer
	w, err := xz.WriterConfig{BlockSize: 3000, DictCap: 1 << 16}.NewWriter(&out)
	if err == nil {
		err = writeAndClose(w, src)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(nil, append(out.Bytes(), 0, 0, 0, 0), bounds.Exactly(len(src))); err != nil || !bytes.Equal(got, src) {
		t.Errorf("got %d bytes (error %v)", len(got), err)
	}
}

func TestAMatchBeyondTheFirstDictionary(t *testing.T) {
	phrase := bytestest.Noise(1000)
	src := slices.Concat(phrase, make([]byte, 5<<20), phrase)
	for _, lzma1 := range []bool{false, true} {
		f := Filters{LZMA1: lzma1, Properties: lzma.Properties{LC: 3, PB: 2}, Dictionary: 64 << 20}
		encoded, err := EncodeRaw(nil, src, f)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := DecodeRaw(nil, encoded, f, bounds.AtMost(1<<30)); err != nil || !bytes.Equal(got, src) {
			t.Errorf("got %d bytes (error %v)", len(got), err)
		}
	}
}

func TestNoiseWithASmallDictionary(t *testing.T) {
	src := slices.Concat(bytestest.Noise(300000), bytestest.Image(32))
	for _, dictionary := range []int64{4096, 5000, 1 << 16, 1 << 17} {
		f := Filters{Properties: lzma.Properties{LC: 3, PB: 2}, Dictionary: dictionary}
		encoded, err := EncodeRaw(nil, src, f)
		if err != nil {
			t.Fatal(dictionary, err)
		}
		if got, err := DecodeRaw(nil, encoded, f, bounds.Exactly(len(src))); err != nil || !bytes.Equal(got, src) {
			t.Errorf("a dictionary of %d gives %d bytes (error %v)", dictionary, len(got), err)
		}
	}
}

// FuzzBlockHeader supplies the checksum, which would otherwise stop every mutation.
func FuzzBlockHeader(f *testing.F) {
	f.Add([]byte{2, 0, FilterLZMA2, 1, 8, 0, 0, 0})
	f.Add([]byte{3, 0xc1, 9, 9, FilterDelta, 1, 3, FilterLZMA2, 1, 8, 0, 0})
	f.Fuzz(func(t *testing.T, fields []byte) {
		if len(fields) < 4 {
			return
		}
		got, err := parseBlockHeader(appendCRC(bytes.Clone(fields), fields))
		if err == nil && (len(got.Deltas) > 3 || got.Dictionary < lzma.MinDictCap) {
			t.Fatalf("the filters are %+v", got)
		}
	})
}
