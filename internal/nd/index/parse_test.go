package index

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func parsedSlice(start, stop, step int64) Term { return Term{Start: start, Stop: stop, Step: step} }

func parsedName(name string, t Term) Term {
	t.Named, t.Name = true, name
	return t
}

func parseCases() map[string][]Term {
	at := func(i int64) Term { return Term{Kind: At, Start: i} }
	list := func(positions ...int64) Term {
		return Term{Kind: Points, Coords: [][]int64{append([]int64{}, positions...)}}
	}
	return map[string][]Term{
		" ":               nil,
		"0,100:200,::2":   {at(0), parsedSlice(100, 200, 1), parsedSlice(None, None, 2)},
		" -1 , 5 : : -1,": {at(-1), parsedSlice(5, None, -1)},
		"...,5":           {{Kind: Rest}, at(5)},
		"[3, 7,-9,],:":    {list(3, 7, -9), All()},
		"[]":              {list()},
		"[True,false]":    {{Kind: Mask, Mask: []bool{true, false}, MaskShape: []int64{2}}},
		"[1,2],x=[3,4]":   {list(1, 2), parsedName("x", list(3, 4))},
		"time=0:24,lat=5": {parsedName("time", parsedSlice(0, 24, 1)), parsedName("lat", at(5))},
		"höhe [m] = 1":    {parsedName("höhe [m]", at(1))},
		`"a,b=c"=1`:       {parsedName("a,b=c", at(1))},

		"-99999999999999999999:99999999999999999999": {parsedSlice(-math.MaxInt64, math.MaxInt64, 1)},
		"-9223372036854775808:":                      {parsedSlice(-math.MaxInt64, None, 1)},
	}
}

func parseFailures() map[string]string {
	return map[string]string{
		",": "empty", "1,,2": "empty", "x=": "empty", "=1": "name", `"x"`: `"="`, "x=...": "name",
		"1.5": `"1.5"`, "time": `"time"`, "1:b": `"b"`, "1:2:3:4": "more parts", "::0": "cannot be 0",
		"[1,2": `"]"`, "[1]2": `"]"`, "[[1]]": "list", "[1:2]": "list", "[1,True]": "either",
		"99999999999999999999": "out of range", "99999999999999999999x:": "whole number",
	}
}

func TestParse(t *testing.T) {
	for text, want := range parseCases() {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", text, got, err, want)
		}
	}
	for text, want := range parseFailures() {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) gives %v; want an error with %s", text, err, want)
		}
	}
}

// Whatever parses and resolves picks only elements of the array.
func FuzzParse(f *testing.F) {
	for text := range parseCases() {
		f.Add(text)
	}
	for text := range parseFailures() {
		f.Add(text)
	}
	shape := []int64{2, 300, 1 << 62}
	f.Fuzz(func(t *testing.T, text string) {
		terms, err := Parse(text)
		if err != nil {
			return
		}
		picks, err := Resolve(terms, shape, []string{"time", "lat", "x"})
		if err != nil {
			return
		}
		for _, p := range picks {
			var positions []int64
			for point := int64(0); p.Width > 0 && point < p.Count; point++ {
				positions = p.AppendPoint(positions, point)
			}
			if p.Width == 0 && p.Count > 0 {
				positions = []int64{p.Start, p.Start + (p.Count-1)*p.Step}
			}
			for _, at := range positions {
				if at < 0 || at >= shape[p.Axis] || p.Count < 0 {
					t.Fatalf("%q picks %+v", text, p)
				}
			}
		}
	})
}
