package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	v, err := Parse([]byte(text), 16)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

const sample = `{"z":1.50,"\u00e9":[NaN,-Infinity,Infinity,"NaN","\"NaN"],"big":18446744073709551617,"e":{},"s":"\ud800\/"}`

func TestAnEditChangesNothingElse(t *testing.T) {
	object := parse(t, "\ufeff"+strings.ReplaceAll(sample, ",", ",\r\n\t")+"\r\n").Object()
	edited := object.With("z", Of("<é>")).Without("e").With("new", ListOf(Of(1), Value("NaN")))
	want := `{"z":"<é>","\u00e9":[NaN,-Infinity,Infinity,"NaN","\"NaN"],"big":18446744073709551617,"s":"\ud800\/","new":[1,NaN]}`
	if got := edited.Value().Compact(); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := object.Value().Compact(); string(got) != sample {
		t.Errorf("the original became %s", got)
	}
}

func TestForms(t *testing.T) {
	v := parse(t, `{"a": [NaN, -Infinity, "NaN", []], "b": {}}`)
	if got, err := json.Marshal(v); string(got) != `{"a":["NaN","-Infinity","NaN",[]],"b":{}}` {
		t.Errorf("strict JSON is %s, %v", got, err)
	}
	const want = `{
  "a": [
    NaN,
    -Infinity,
    "NaN",
    []
  ],
  "b": {}
}
`
	if got := v.Indented(); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTheLastOfTwoMembersCounts(t *testing.T) {
	o := parse(t, `{"a": 1, "\u0061": 2}`).Object()
	if string(o.Get("a")) != "2" || string(o.With("a", Of(3)).Get("a")) != "3" || len(o.Without("a")) != 0 || o.Get("b") != nil {
		t.Errorf("got %s", o.Get("a"))
	}
}

func TestWhatIsNotJSON(t *testing.T) {
	for _, text := range []string{"", " ", "{", "[1,]", `{"a"}`, "1 2", "{}x", "'a'", "01", "nan", "+Infinity", "{NaN: 1}",
		"-NaN", "1NaN", "NaN1", "Infinitye5", "InfinityNaN", "1e-Infinity", "--Infinity"} {
		if _, err := Parse([]byte(text), 16); err == nil || !strings.Contains(err.Error(), "invalid JSON") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestDepthIsLimited(t *testing.T) {
	deepest := parse(t, strings.Repeat("[", 16)+strings.Repeat("]", 16))
	if _, err := Parse(ListOf(deepest), 16); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestInt(t *testing.T) {
	for text, want := range map[string]int64{"3": 3, "3.0": 3, `"3"`: 3, "-1e3": -1000, "9223372036854775807": math.MaxInt64} {
		if got, ok := parse(t, text).Int(); !ok || got != want {
			t.Errorf("%s gives %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"3.5", "true", "null", `""`, "[3]", "NaN", "Infinity", "9223372036854775808", "9007199254740993.0"} {
		if got, ok := parse(t, text).Int(); ok {
			t.Errorf("%s gives %d", text, got)
		}
	}
	for text, want := range map[string]bool{"[]": true, `[1, "2"]`: true, "[1, null]": false, "null": false, "1": false} {
		if _, ok := parse(t, text).Ints(); ok != want {
			t.Errorf("%s as a list of integers: %v", text, ok)
		}
	}
}

func TestAny(t *testing.T) {
	got := parse(t, `{"a": [null, true, "NaN", -9007199254740993, 18446744073709551615, 1.0, -Infinity]}`).Any()
	want := map[string]any{"a": []any{nil, true, "NaN", int64(-9007199254740993), uint64(math.MaxUint64), 1.0, math.Inf(-1)}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	if x, _ := parse(t, "NaN").Any().(float64); !math.IsNaN(x) {
		t.Errorf("NaN gives %v", x)
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a": [1, NaN], "b": "é"}`, `{"b":"\u00e9","a":[1.0,NaN]}`, true},
		{"1e2", "100", true},
		{"9007199254740993", "9007199254740992.0", false},
		{"NaN", `"NaN"`, false},
		{"Infinity", "-Infinity", false},
		{"0.0", "-0.0", false},
		{"-0.0", "-0e0", true},
		{"[1, 2]", "[2, 1]", false},
		{"[]", "{}", false},
		{"0", "null", false},
		{"1", "true", false},
		{`{"a": null}`, `{"b": null}`, false},
	} {
		if a, b := parse(t, c.a), parse(t, c.b); Equal(a, b) != c.want || Equal(b, a) != c.want {
			t.Errorf("%s and %s: want %v", a, b, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample, "\ufeff[ ]\r\n", `{"a":{"a":[[1e400],{}]},"a":null}`, "-Infinity", `"\\"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before := bytes.Clone(data)
		v, err := Parse(data, 64)
		if err != nil {
			if json.Valid(data) && !errors.Is(err, fault.ErrLimit) {
				t.Fatal(err)
			}
			return
		}
		if strict := v.Strict(); !json.Valid(strict) {
			t.Fatalf("the strict form is %s", strict)
		}
		rebuilt := Value(v.Indented())
		if v.IsObject() {
			rebuilt = v.Object().Value()
		} else if v.IsList() {
			rebuilt = ListOf(v.List()...)
		}
		again, err := Parse(rebuilt, 64)
		if err != nil || !bytes.Equal(again.Compact(), v.Compact()) || !Equal(again, v) || (v.Any() == nil) != v.IsNull() {
			t.Fatalf("rebuilt as %s, %v", rebuilt, err)
		}
		if !bytes.Equal(data, before) {
			t.Fatal("the input has changed")
		}
	})
}
