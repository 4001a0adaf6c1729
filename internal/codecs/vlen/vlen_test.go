package vlen_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

type env struct {
	codec.Env
	writing bool
}

func (e env) Writing() bool { return e.writing }
func (env) MaxChunk() int64 { return 1 << 20 }

type setup struct {
	factory     codec.Factory
	config, typ string
	shape       []int64
}

func (s setup) try(writing bool) (codec.Codec, error) {
	typ, err := dtype.Parse(s.typ)
	if err != nil {
		return nil, err
	}
	return s.factory([]byte(s.config), codec.Spec{Type: typ, Shape: s.shape}, env{writing: writing})
}

func (s setup) bind(t testing.TB, writing bool) codec.Serializer {
	t.Helper()
	c, err := s.try(writing)
	if err != nil {
		t.Fatal(err)
	}
	return c.(codec.Serializer)
}

// decode starts from a destination that is not clear, and then spoils the source.
func decode(c codec.Serializer, stored string) (dtype.Values, error) {
	out := c.Traits().Output
	dst := dtype.Values{Bytes: bytes.Repeat([]byte("?"), int(out.Len())*out.Type.Size())}
	if out.Type.Size() == 0 {
		dst.Strings = slices.Repeat([]string{"?"}, int(out.Len()))
	}
	src := []byte(stored)
	defer clear(src)
	return dst, c.Deserialize(dst, src)
}

func equal(a, b dtype.Values) bool {
	return bytes.Equal(a.Bytes, b.Bytes) && slices.Equal(a.Strings, b.Strings)
}

func strs(elements ...string) dtype.Values { return dtype.Values{Strings: elements} }

type example struct {
	setup
	values dtype.Values
	stored string // as numcodecs 0.16 writes it
}

func examples() []example {
	two := []int64{2}
	return []example{
		{setup{vlen.UTF8, "{}", "string", []int64{3}}, strs("é", "", "a\x00"), "\x03\x00\x00\x00\x02\x00\x00\x00é\x00\x00\x00\x00\x02\x00\x00\x00a\x00"},
		{setup{vlen.Bytes, "{}", "bytes", two}, strs("\xff", ""), "\x02\x00\x00\x00\x01\x00\x00\x00\xff\x00\x00\x00\x00"},
		{setup{vlen.UTF8, "{}", "U2", two}, dtype.Values{Bytes: []byte{0xe9, 15: 0}}, "\x02\x00\x00\x00\x02\x00\x00\x00é\x00\x00\x00\x00"},
		{setup{vlen.Bytes, "{}", "S3", two}, dtype.Values{Bytes: []byte("a\x00\x00b\x00c")}, "\x02\x00\x00\x00\x01\x00\x00\x00a\x03\x00\x00\x00b\x00c"},
		{setup{vlen.Array, `{"dtype":"<i2"}`, "[]int16", two}, strs("\x01\x00\x02\x00", ""), "\x02\x00\x00\x00\x04\x00\x00\x00\x01\x00\x02\x00\x00\x00\x00\x00"},
		{setup{vlen.Array, `{"dtype":">i2"}`, "[]int16", two}, strs("\x01\x00\x02\x00", "\x02\x01"), "\x02\x00\x00\x00\x04\x00\x00\x00\x00\x01\x00\x02\x02\x00\x00\x00\x01\x02"},
		{setup{vlen.JSON, "{}", "string", []int64{2, 3}}, strs("a", "b", "c", "d", "e", "f"), `[["a","b","c"],["d","e","f"],"|O",[2,3]]`},
		{setup{vlen.JSON, "{}", "string", two}, strs("é😀<\n\"\ufffd", ""), `["\u00e9\ud83d\ude00<\n\"\ufffd","","|O",[2]]`},
		{setup{vlen.JSON, `{"ensure_ascii":false}`, "string", two}, strs("é\x01", "1"), `["é\u0001","1","|O",[2]]`},
		{setup{vlen.JSON, "{}", "string", nil}, strs("x"), `["x","|O",[]]`},
	}
}

func TestMatchesNumcodecs(t *testing.T) {
	for _, e := range examples() {
		c := e.bind(t, true)
		if got, err := c.Serialize(nil, e.values); err != nil || string(got) != e.stored {
			t.Errorf("encoded %q as %q, %v; want %q", e.values, got, err, e.stored)
		}
		if got, err := decode(c, e.stored); err != nil || !equal(got, e.values) {
			t.Errorf("decoded %q as %q, %v; want %q", e.stored, got, err, e.values)
		}
	}
}

func TestShortAndLongChunksAreErrors(t *testing.T) {
	for _, e := range examples() {
		c, long := e.bind(t, false), e.stored+"\x00"
		for n := range len(long) + 1 {
			if _, err := decode(c, long[:n]); err == nil && n != len(e.stored) {
				t.Errorf("decoded %q", long[:n])
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	one := []int64{1}
	text, json := setup{vlen.UTF8, "{}", "string", one}, setup{vlen.JSON, "{}", "string", []int64{2, 1}}
	for _, tt := range []struct {
		setup
		stored, want string
	}{
		{text, "\xff\xff\xff\xff\x00\x00\x00\x00", "4294967295 elements"},
		{text, "\x01\x00\x00\x00\xff\xff\xff\xff", "claims 4294967295 bytes"},
		{text, "\x01\x00\x00\x00\x01\x00\x00\x00\xff", "UTF-8"},
		{setup{vlen.UTF8, "{}", "U1", one}, "\x01\x00\x00\x00\x02\x00\x00\x00ab", "too long"},
		{setup{vlen.Array, `{"dtype":">i2"}`, "[]int16", one}, "\x01\x00\x00\x00\x01\x00\x00\x00a", "items have 2"},
		{json, `[["a","b"],"|O",[1,2]]`, "shape [1,2]"},
		{json, `[["a"],"b","|O",[2,1]]`, "row of 0"},
		{json, `[["a"],["\ud800"],"|O",[2,1]]`, "Unicode"},
		{json, `{}`, "not a list"},
	} {
		if _, err := decode(tt.bind(t, false), tt.stored); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%q gave %v, want %q", tt.stored, err, tt.want)
		}
	}
}

func TestElementsOfManyLengths(t *testing.T) {
	var values dtype.Values
	for i := range 150 {
		values.Strings = append(values.Strings, strings.Repeat(string(rune('0'+i%64)), i*i*i%9000))
	}
	c := setup{vlen.UTF8, "{}", "string", []int64{150}}.bind(t, true)
	stored, err := c.Serialize(nil, values)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := decode(c, string(stored)); err != nil || !equal(got, values) {
		t.Errorf("the values changed: %v", err)
	}
}

func TestWritesOnlyWhatCanBeRead(t *testing.T) {
	for _, factory := range []codec.Factory{vlen.UTF8, vlen.JSON} {
		c := setup{factory, "{}", "string", nil}.bind(t, true)
		if _, err := c.Serialize(nil, strs("\xff")); err == nil {
			t.Error("wrote invalid UTF-8")
		}
		if _, err := c.Serialize(nil, strs(strings.Repeat("a", 1<<20))); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("a chunk past the limit gave %v", err)
		}
	}
}

func TestJSONReadsOtherValuesAsTextAndRewritesThemAsTheyAre(t *testing.T) {
	s := setup{vlen.JSON, "{}", "string", []int64{5}}
	const stored = `["a", 1.50, NaN, null, {"k": [1, 2]}, "|O", [5]]`
	if got, err := decode(s.bind(t, false), stored); err != nil || !equal(got, strs("a", "1.50", "NaN", "", `{"k":[1,2]}`)) {
		t.Errorf("got %q, %v", got, err)
	}
	c := s.bind(t, true)
	values, err := decode(c, stored)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := c.Serialize(nil, values); err != nil || string(got) != `["a",1.50,NaN,null,{"k": [1, 2]},"|O",[5]]` {
		t.Errorf("wrote %s, %v", got, err)
	}
	values.Strings[0] = vlen.MarkJSON([]byte("1,2"))
	if _, err := c.Serialize(nil, values); err == nil {
		t.Error("wrote two values as one element")
	}
}

func TestBadSetupsAreRefused(t *testing.T) {
	for _, s := range []setup{
		{vlen.UTF8, "{}", "bytes", nil},
		{vlen.Bytes, "{}", "int8", nil},
		{vlen.Array, "{}", "[]int8", nil},
		{vlen.Array, `{"dtype":"<i2"}`, "[]int8", nil},
		{vlen.JSON, `{"encoding":"utf-16"}`, "string", nil},
	} {
		if _, err := s.try(false); err == nil {
			t.Errorf("bound %s to %s", s.config, s.typ)
		}
	}
}

func TestObjectType(t *testing.T) {
	for id, want := range map[string]string{
		"vlen-utf8": "string", "json2": "string", "categorize": "string", "vlen-bytes": "bytes",
		"vlen-array": "[]float32", "pickle": "invalid",
	} {
		if got, ok := vlen.ObjectType(id, []byte(`{"dtype":">f4"}`)); got.String() != want || ok != (id != "pickle") {
			t.Errorf("%s: got %s, %v", id, got, ok)
		}
	}
}

// FuzzDeserialize checks that whatever decodes is written and read back unchanged.
func FuzzDeserialize(f *testing.F) {
	var codecs []codec.Serializer
	for i, e := range examples() {
		codecs = append(codecs, e.bind(f, false))
		f.Add(uint8(i), e.stored)
	}
	f.Fuzz(func(t *testing.T, i uint8, stored string) {
		c := codecs[int(i)%len(codecs)]
		values, err := decode(c, stored)
		if err != nil || len(stored) > 1<<16 {
			return
		}
		again, err := c.Serialize(nil, values)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decode(c, string(again)); err != nil || !equal(got, values) {
			t.Fatalf("%q became %q, %v", values, got, err)
		}
	})
}

func TestEachElementIsTextOnItsOwn(t *testing.T) {
	pieces := []string{"", "a", "é", "😀", "twenty letters or so", strings.Repeat("é", 70), strings.Repeat("x", 900)}
	proptest.Check(t, 300, func(t *proptest.T) {
		d, values := t.Bulk(), make([]string, 1+t.IntN(1<<t.IntN(12)))
		kinds, most := 1+t.IntN(len(pieces)), 2+t.IntN(3)
		for i := range values {
			values[i] = strings.Repeat(pieces[d.IntN(kinds)], d.IntN(most))
		}
		values = values[:min(len(values), 1<<20/(4+most*len(pieces[kinds-1])))]
		bad := t.IntN(len(values))
		if t.OneIn(2) { // a character is cut in two
			values[bad] += "\xc3"
			next := min(bad+1+t.IntN(2), len(values)-1)
			values[next] = "\xa9" + values[next]
		}
		shape := []int64{int64(len(values))}
		stored, err := setup{vlen.Bytes, "{}", "bytes", shape}.bind(t, true).Serialize(nil, strs(values...))
		if err != nil {
			t.Fatal(err)
		}
		c := setup{vlen.UTF8, "{}", "string", shape}.bind(t, true)
		got, readErr := decode(c, string(stored))
		again, writeErr := c.Serialize(nil, strs(values...))
		if !utf8.ValidString(values[bad]) {
			want := fmt.Sprintf("element %d is not valid UTF-8", bad)
			if fmt.Sprint(readErr) != want || fmt.Sprint(writeErr) != want {
				t.Fatalf("got %v and %v, want %s", readErr, writeErr, want)
			}
		} else if readErr != nil || writeErr != nil || !slices.Equal(got.Strings, values) || !bytes.Equal(again, stored) {
			t.Fatalf("the values changed: %v, %v", readErr, writeErr)
		}
	})
}

func BenchmarkUTF8(b *testing.B) {
	for _, longest := range []int{4, 24, 300, 5000} {
		d, values := proptest.Seeded(1), make([]string, 1<<20/(longest+8))
		for i := range values {
			values[i] = strings.Repeat("x", d.IntN(longest+1))
		}
		c := setup{vlen.UTF8, "{}", "string", []int64{int64(len(values))}}.bind(b, true)
		stored, _ := c.Serialize(nil, strs(values...))
		b.Run(fmt.Sprint("encode/", longest), func(b *testing.B) {
			b.SetBytes(int64(len(stored)))
			for b.Loop() {
				_, _ = c.Serialize(stored[:0], dtype.Values{Strings: values})
			}
		})
		b.Run(fmt.Sprint("decode/", longest), func(b *testing.B) {
			b.SetBytes(int64(len(stored)))
			for b.Loop() {
				_ = c.Deserialize(dtype.Values{Strings: values}, stored)
			}
		})
	}
}
