package element

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func typeOf(name string) Type { return must(dtype.Parse(name)) }

func jsonOf(text string) Value { return must(jsondoc.Parse([]byte(text), 256)) }

// elementOf returns the element that has the given fill value.
func elementOf(t Type, fill string) Values { return must(ParseFill(t, jsonOf(fill), 3, Order{})) }

func hexOf(t Type, v Values) string { return hex.EncodeToString(At(t, v, 0)) }

// expect compares a result with want. A want that starts with "!" is part of an error.
func expect(t *testing.T, what, want string, err error, result func() string) {
	t.Helper()
	part, fails := strings.CutPrefix(want, "!")
	switch {
	case err != nil && (!fails || !strings.Contains(err.Error(), part)):
		t.Errorf("%s: got the error %q, want %s", what, err, want)
	case err == nil && result() != want:
		t.Errorf("%s: got %s, want %s", what, result(), want)
	}
}

// golden is what testdata/generate.py prints.
type golden struct {
	Floats []struct {
		Type, Values string
		Step         uint64
		Max          float64
		Inputs       []float64
		Rounded      []uint64
	}
	Times []struct {
		Type   string
		Counts []int64
		Texts  []string
	}
}

func readGolden(t *testing.T) (g golden) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile("testdata/golden.json")), &g); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestSliceHasNoSpareCapacity(t *testing.T) {
	fixed := Slice(dtype.Int16, Make(dtype.Int16, 5), 1, 3)
	varying := Slice(dtype.String, Make(dtype.String, 5), 1, 3)
	if Len(dtype.Int16, fixed) != 2 || cap(fixed.Bytes) != 4 || Len(dtype.String, varying) != 2 || cap(varying.Strings) != 2 {
		t.Errorf("got %d bytes and %d strings", cap(fixed.Bytes), cap(varying.Strings))
	}
}

func TestStoredElementsGetOneFormInMemory(t *testing.T) {
	for _, c := range []struct{ typ, stored, want string }{
		{"bool", "000100010001000102ff00", "0001000100010001010100"},
		{"int4", "070f78f1", "07fff801"},
		{"int2", "0102fd", "01fe01"},
		{"uint4", "f7", "07"},
		{"complex_float6_e2m3fn", "ffc1", "3f01"},
		{"struct{a int8; b [2]bool}", "050500ff00ff", "050100ff0001"},
	} {
		b := must(hex.DecodeString(c.stored))
		Normalizer(typeOf(c.typ))(b)
		if hex.EncodeToString(b) != c.want {
			t.Errorf("%s %s became %x, want %s", c.typ, c.stored, b, c.want)
		}
	}
	if Normalizer(typeOf("struct{a int8; b float32}")) != nil {
		t.Error("ordinary numbers need no work")
	}
}
