package element

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/zarr/zarr/dtype"
)

// read checks that an element is read as want. Where the Go memory can stand for
// the elements, that has to give the same.
func read[T any](t *testing.T, name, fill string, want T) {
	t.Helper()
	typ := typeOf(name)
	one := elementOf(typ, fill)
	src := Values{Bytes: bytes.Repeat(one.Bytes, 2), Strings: append(one.Strings, one.Strings...)}
	b, err := ForRead[T](typ)
	got := make([]T, 2)
	if err == nil {
		err = b.ToGo(got, src)
	}
	if err != nil || !reflect.DeepEqual(got, []T{want, want}) {
		t.Errorf("%s %s reads as %v, %v; want %v", name, fill, got, err, want)
	}
	clear(got)
	if view, ok := b.View(got); ok {
		if err := Copy(view, src); err != nil || !reflect.DeepEqual(got, []T{want, want}) {
			t.Errorf("%s %s is viewed as %v, want %v", name, fill, got, want)
		}
	}
}

// both checks that an element and a Go value stand for each other.
func both[T any](t *testing.T, name, fill string, x T) {
	t.Helper()
	read(t, name, fill, x)
	typ := typeOf(name)
	got := Make(typ, 2)
	for i := range got.Bytes {
		got.Bytes[i] = 0xa5
	}
	b, err := ForWrite[T](typ)
	if err == nil {
		err = b.FromGo(got, []T{x, x})
	}
	want := At(typ, elementOf(typ, fill), 0)
	if err != nil || !bytes.Equal(At(typ, got, 1), want) {
		t.Errorf("%v is written to %s as %v, %v; want %x", x, name, got, err, want)
	}
	if view, ok := b.View([]T{x}); ok && !bytes.Equal(At(typ, view, 0), want) {
		t.Errorf("%v is viewed as %v, want %x", x, view, want)
	}
}

func TestGoForms(t *testing.T) {
	type kelvin float32
	both(t, "bool", "true", true)
	both(t, "int4", "-8", int8(-8))
	both(t, "uint64", "18446744073709551615", uint64(1<<64-1))
	both(t, "float32", "1.5", kelvin(1.5))
	both(t, "bfloat16", "1.5", float32(1.5))
	both(t, "complex_float16", "[1, 2]", complex64(1+2i))
	both(t, "M8[ms]", "-1", time.Unix(0, -1e6).UTC())
	both(t, "M8[M]", "13", time.Date(1971, 2, 1, 0, 0, 0, 0, time.UTC))
	both(t, "M8[ns]", `"NaT"`, time.Time{})
	both(t, "M8[as]", "5", int64(5))
	both(t, "m8[10m]", "6", time.Hour)
	both(t, "m8[s]", `"NaT"`, time.Duration(dtype.NaT))
	both(t, "string", `"né"`, "né")
	both(t, "U3", `"né"`, "né")
	both(t, "S3", "[97]", []byte("a"))
	both(t, "bytes", "[255, 0]", "\xff\x00")
	both(t, "r16", "[1, 0]", [2]byte{1, 0})
	both(t, "r16", "[1, 0]", []byte{1, 0})
	both(t, "[]float16", "[1, 2]", []float32{1, 2})

	read(t, "int16", "-3", float64(-3))
	read(t, "uint4", "15", int8(15))
	read(t, "int32", "-3", -3)
	read(t, "float32", "2", complex128(2))
}

func TestGoStructs(t *testing.T) {
	type packed struct{ A, B int16 }
	both(t, "struct{a int16; b int16}", "[1, 2]", packed{1, 2})
	both(t, "struct{b int16; a int16}", "[1, 2]", packed{2, 1})
	both(t, "struct{a int16; _pad1 r8; b int16}", "[1, [0], 2]", packed{1, 2})
	read(t, "struct{a int8; c U1; b int8}", `[1, "x", 2]`, packed{1, 2})

	type station struct {
		Name  string `zarr:"long name"`
		Ok    bool
		Since time.Time
		Boxes [2]packed
		Note  string `zarr:"-"`
	}
	both(t, `struct{ok bool; "long name" U4; since M8[s]; boxes [2]struct{a int16; b int16}}`,
		`[true, "Oslo", 5, [[1, 2], [3, 4]]]`,
		station{Name: "Oslo", Ok: true, Since: time.Unix(5, 0).UTC(), Boxes: [2]packed{{1, 2}, {3, 4}}})
}

func readError[T any](name, fill string) error {
	b, err := ForRead[T](typeOf(name))
	if err != nil {
		return err
	}
	return b.ToGo(make([]T, 1), elementOf(typeOf(name), fill))
}

func writeError[T any](name string, x T) error {
	b, err := ForWrite[T](typeOf(name))
	if err != nil {
		return err
	}
	if _, unchecked := b.View([]T{x}); unchecked {
		return nil
	}
	return b.FromGo(Make(typeOf(name), 1), []T{x})
}

func TestWhatCouldChangeAValueIsRefused(t *testing.T) {
	type onlyA struct{ A int8 }
	for i, c := range []struct {
		err  error
		want string
	}{
		{readError[float32]("float64", "0"), "cannot read float64 into the Go type float32: use float64"},
		{readError[float64]("int64", "0"), "use int64"},
		{readError[uint8]("int4", "0"), "use int8"},
		{readError[uint8]("bool", "0"), "use bool"},
		{readError[any]("int8", "0"), "use int8"},
		{readError[[]byte]("string", "0"), "use string"},
		{readError[[3]byte]("r16", "0"), "use [2]byte"},
		{readError[time.Time]("m8[s]", "0"), "use time.Duration"},
		{readError[time.Duration]("M8[s]", "0"), "use time.Time"},
		{readError[time.Duration]("m8[M]", "0"), "use int64"},
		{readError[time.Duration]("m8[D]", "200000"), "exactly"},
		{readError[time.Time]("M8[ps]", "1"), "exactly"},
		{readError[time.Time]("M8[D]", `"0001-01-01"`), "exactly"}, // it would be NaT
		{readError[onlyA]("struct{b int8}", "0"), "Go field A"},
		{readError[onlyA]("struct{a [2]int8}", "0"), "shape [2]"},
		{readError[struct{ A string }]("struct{a U1}", `"ANgAAA=="`), "not a Unicode character"},
		{writeError("float32", 1.0), "cannot write the Go type float64 as float32: use float32"},
		{writeError("float16", float32(0.1)), "exactly"},
		{writeError("int4", int8(8)), "exactly"},
		{writeError("M8[s]", time.Unix(0, 1)), "exactly"},
		{writeError("M8[ns]", time.Date(2300, 1, 1, 0, 0, 0, 0, time.UTC)), "exactly"},
		{writeError("m8[s]", time.Millisecond), "exactly"},
		{writeError("string", "\xff"), "UTF-8"},
		{writeError("U2", "abc"), "too long"},
		{writeError("struct{a int8; b int8}", onlyA{}), `stands for "b"`},
	} {
		expect(t, fmt.Sprint("case ", i), "!"+c.want, c.err, func() string { return "no error" })
	}
}
