package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

func saved(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".npy"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// file returns a header of version 1 around any text.
func file(text string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}

func dictionary(descr, shape string) []byte {
	return file(fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape))
}

func TestFilesThatNumPySaved(t *testing.T) {
	for _, c := range []struct {
		name, header, values string
		native               bool // AppendHeader gives the same bytes
	}{
		{"scalar", "float64 []", "2.5", true},
		{"empty", "uint8 [0 3]", "", true},
		{"bool", "bool [2]", "true false", true},
		{"half", "float16 [2 3]", "0 1 2 3 4 5", true},
		{"big", "int32 [2 3]", "0 1 2 3 4 5", false},
		{"fortran", "int16 [2 3]", "0 3 1 4 2 5", false},
		{"version2", "uint8 [2 3]", "0 1 2 3 4 5", false},
		{"complex", "complex64 [1]", "1+2j", false},
		{"datetime", "datetime64[s] [2]", "2001-02-03T04:05:06 NaT", true},
		{"timedelta", "timedelta64[10ms] [1]", "30 ms", true},
		{"bytes", "S2 [2]", "ab c", true},
		{"text", "U2 [2]", "né 日", false},
		{"nested", "struct{a uint8; b struct{c [2][1]float32; d [1]int16}} [2]",
			`{"a":1,"b":{"c":[[1],[1]],"d":[1]}} {"a":2,"b":{"c":[[2],[2]],"d":[2]}}`, true},
		{"mixed", "struct{a int16; b int16} [2]", `{"a":1,"b":1} {"a":2,"b":2}`, false},
		{"titled", "struct{t float32} [2]", `{"t":1} {"t":2}`, false},
		{"aligned", "struct{a uint8; _pad1 r24; b int32; c uint8; _pad4 r24} [2]", "", false},
		{"latin1", `struct{é uint8; "it's" uint8; "'\"\\" uint8; "\t\a\u00a0\u200b\U000e0001" uint8} [2]`, "", true},
		{"utf8", "struct{温度 uint8} [2]", `{"温度":1} {"温度":2}`, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			data := saved(t, c.name)
			r := bytes.NewReader(data)
			h, err := ReadHeader(r)
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(h.Type, h.Shape); got != c.header || h.Fortran != (c.name == "fortran") {
				t.Errorf("got %s, Fortran %v; want %s", got, h.Fortran, c.header)
			}
			if int64(r.Len()) != h.Size || h.Offset+h.Size != int64(len(data)) {
				t.Fatalf("offset %d and size %d, with %d of %d bytes left", h.Offset, h.Size, r.Len(), len(data))
			}
			values := dtype.Values{Bytes: data[h.Offset:]}
			h.Order.Swap(values.Bytes, values.Bytes)
			var texts []string
			for i := range element.Len(h.Type, values) {
				texts = append(texts, string(element.AppendText(nil, h.Type, values, i)))
			}
			if got := strings.Join(texts, " "); c.values != "" && got != c.values {
				t.Errorf("values %s, want %s", got, c.values)
			}
			if got, err := AppendHeader(nil, h.Type, h.Shape); c.native && !bytes.Equal(got, data[:h.Offset]) {
				t.Errorf("wrote %q, %v\nwant  %q", got, err, data[:h.Offset])
			}
		})
	}
}

func TestOtherWriters(t *testing.T) {
	for _, text := range []string{
		"{'descr': [(u'a', '>i2')], 'fortran_order': False, 'shape': (2L, 3L), }    \n",
		`{"shape":(2,3,),"fortran_order":False,"descr":[("a",">i2"),]}`,
	} {
		h, err := ReadHeader(bytes.NewReader(file(text)))
		if err != nil || string(h.Descr) != `[["a",">i2"]]` || !slices.Equal(h.Shape, []int64{2, 3}) {
			t.Errorf("%s gives %s %v, %v", text, h.Descr, h.Shape, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not a .npy file"},
		{[]byte("1,2,3,4,5,6\n"), "not a .npy file"},
		{[]byte(Magic + "\x04\x00"), `version "4.0"`},
		{[]byte(Magic + "\x02\x00\xff\xff\xff\xff"), "limit"},
		{[]byte(Magic + "\x03\x00\x01\x00\x00\x00\xff"), "UTF-8"},
		{saved(t, "object"), "pickle"},
		{saved(t, "object-field"), "pickle"},
		{file("{'descr': '<f4'}"), "dictionary of"},
		{file("{'descr': '<f4"), "cannot read"},
		{file("{'descr': '<f4', 'fortran_order': 1, 'shape': ()}"), "fortran_order"},
		{file(strings.Repeat("(", 200)), "limit"},
		{dictionary("open('x')", "()"), "cannot read"},
		{dictionary("'<f16'", "()"), "long double"},
		{dictionary("'<f4'", "(1 2)"), "literal"},
		{dictionary("'<f4'", "(-1,)"), "negative"},
		{dictionary("'<f4'", "(99999999999999999999,)"), "64-bit"},
		{dictionary("'<f4'", "(0, 4294967296, 4294967296)"), "limit"},
		{dictionary("'<f4'", "("+strings.Repeat("1,", 65)+")"), "limit of 64"},
	} {
		if _, err := ReadHeader(bytes.NewReader(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.data, err, c.want)
		}
	}
	data := saved(t, "scalar")
	for n := len(Magic); n < len(data)-8; n++ {
		if _, err := ReadHeader(bytes.NewReader(data[:n])); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: %v", n, err)
		}
	}
}

func TestTypesThatNumPyLacks(t *testing.T) {
	for _, name := range []string{"bfloat16", "int4", "float8_e5m2", "complex_float16", "string", "[]int8", "struct{a bfloat16}"} {
		typ, err := dtype.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := AppendHeader(nil, typ, nil); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLongHeadersTakeVersion2(t *testing.T) {
	for length, major := range map[int]byte{65000: 1, 66000: 2} {
		typ, _ := dtype.Struct(dtype.Field{Name: strings.Repeat("n", length), Type: dtype.Int8})
		data, _ := AppendHeader(nil, typ, []int64{1})
		if h, err := ReadHeader(bytes.NewReader(data)); err != nil || h.Type != typ || data[len(Magic)] != major {
			t.Errorf("a name of %d bytes: version %d, %v", length, data[len(Magic)], err)
		}
	}
}

func FuzzReadHeader(f *testing.F) {
	for _, name := range []string{"scalar", "fortran", "version2", "timedelta", "nested", "aligned", "titled", "latin1", "utf8"} {
		f.Add(saved(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := ReadHeader(bytes.NewReader(data))
		if err != nil {
			return
		}
		if h.Size < 0 || h.Offset+h.Size < 0 || h.Offset > int64(len(data)) {
			t.Fatalf("offset %d, size %d", h.Offset, h.Size)
		}
		written, err := AppendHeader(nil, h.Type, h.Shape)
		if err != nil {
			return
		}
		again, err := ReadHeader(bytes.NewReader(written))
		if err != nil || again.Type != h.Type || !slices.Equal(again.Shape, h.Shape) || again.Offset%alignment != 0 {
			t.Fatalf("%q reads as %v %v, %v", written, again.Type, again.Shape, err)
		}
	})
}
