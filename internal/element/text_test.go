package element

import "testing"

func TestPrinting(t *testing.T) {
	for _, c := range []struct{ typ, fill, text, json string }{
		{"bool", "true", "true", "true"},
		{"int4", "-8", "-8", "-8"},
		{"float32", "0.1", "0.1", "0.1"},
		{"float16", "0.1", "0.1", "0.1"},
		{"float16", "65504", "65504", "65504"},
		{"float64", "1e-7", "1e-07", "1e-07"},
		{"float64", "-0.0", "-0", "-0.0"},
		{"float64", "-Infinity", "-Infinity", `"-Infinity"`},
		{"complex64", "[1, -2]", "1-2j", "[1,-2]"},
		{"complex64", "[NaN, NaN]", "NaN+NaNj", `["NaN","NaN"]`},
		{"M8[h]", "25", "1970-01-02T01:00", `"1970-01-02T01:00"`},
		{"M8[s]", `"NaT"`, "NaT", `"NaT"`},
		{"M8[D]", "9000000000000000000", "9000000000000000000 D", "9000000000000000000"},
		{"m8[10s]", "9", "90 s", "9"},
		{"m8[10s]", "9000000000000000000", "9000000000000000000*10 s", "9000000000000000000"},
		{"m8", "9", "9", "9"},
		{"r16", "[1, 255]", "0x01ff", `"Af8="`},
		{"U5", `"a\"\u001b\u009b"`, "a\"\x1b\u009b", `"a\"\u001b\u009b"`},
		{"S5", "[97, 92, 0, 255]", `a\\\x00\xff`, `"a\\\\\\x00\\xff"`},
		{"bytes", "[97, 10]", `a\x0a`, `"YQo="`},
		{"[]float32", "[]", "[]", "[]"},
		{"struct{a U1; b [2][1]int8}", `["x", [[1], [2]]]`, `{"a":"x","b":[[1],[2]]}`, `{"a":"x","b":[[1],[2]]}`},
	} {
		typ := typeOf(c.typ)
		v := elementOf(typ, c.fill)
		if text, json := AppendText(nil, typ, v, 0), AppendJSON(nil, typ, v, 0); string(text) != c.text || string(json) != c.json {
			t.Errorf("%s %s prints as %s and %s, want %s and %s", c.typ, c.fill, text, json, c.text, c.json)
		}
	}
}

func TestDatetimesAreSpelledAsInNumPy(t *testing.T) {
	for _, c := range readGolden(t).Times {
		typ := typeOf(c.Type)
		for i, count := range c.Counts {
			if got := AppendText(nil, typ, must(Scalar(typ, count)), 0); string(got) != c.Texts[i] {
				t.Errorf("%s %d prints as %s, want %s", typ, count, got, c.Texts[i])
			}
			if got, err := Scalar(typ, c.Texts[i]); err != nil || int64(load(got.Bytes)) != count {
				t.Errorf("%s %s reads as %v, %v; want %d", typ, c.Texts[i], got, err, count)
			}
		}
	}
}
