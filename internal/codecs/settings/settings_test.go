package settings

import (
	"fmt"
	"testing"
)

func TestSettingsAsRealFilesSpellThem(t *testing.T) {
	r := Read([]byte(`{"level": "5", "size": 4.0, "absent": null, "shape": [1, "2"], "on": "True", "off": 0, "cname": "lz4", "numThreads": 2}`))
	r.Require("level", "off")
	got := fmt.Sprintln(r.Int("level", 1, 0, 9), r.Int("size", 1, 1, 8), r.Int("absent", 7, 0, 9), r.Ints("shape"),
		r.Bool("on"), r.Bool("off"), r.Bool("absent"), r.Text("cname", "", "lz4", "zstd"), r.Text("absent", "little"))
	if want := "5 4 7 [1 2] true false false lz4 little\n"; got != want || r.Err() != nil {
		t.Errorf("got %s, %v", got, r.Err())
	}
	if r := Read(nil); r.Int("level", 3, 0, 9) != 3 || r.Err() != nil {
		t.Errorf("no configuration gives %v", r.Err())
	}
}

func TestTheFirstProblemIsReportedByName(t *testing.T) {
	for want, read := range map[string]func(*Reader){
		`"n" is 10: it has to be an integer from 0 to 9`:  func(r *Reader) { r.Int("n", 0, 0, 9) },
		`"s" is "x": it has to be an integer from 0 to 9`: func(r *Reader) { r.Int("s", 0, 0, 9) },
		`"n" is 10: it has to be a list of integers`:      func(r *Reader) { r.Ints("n") },
		`"n" is 10: it has to be true or false`:           func(r *Reader) { r.Bool("n") },
		`"n" is 10: it has to be a string`:                func(r *Reader) { r.Text("n", "") },
		`"s" is "x": it has to be one of a, b`:            func(r *Reader) { r.Text("s", "", "a", "b") },
		`"s" is "x": it has to be left out`:               func(r *Reader) { r.Only("n") },
		`"m" is missing: it has to be given`:              func(r *Reader) { r.Require("n", "m") },
	} {
		r := Read([]byte(`{"n": 10, "s": "x", "z": null}`))
		read(r)
		r.Require("later")
		if r.Err() == nil || r.Err().Error() != want {
			t.Errorf("got %v, want %s", r.Err(), want)
		}
	}
}

func TestNullIsAbsentAlsoWhereOtherSettingsAreRefused(t *testing.T) {
	r := Read([]byte(`{"n": 10, "z": null}`))
	r.Only("n")
	if r.Err() != nil {
		t.Error(r.Err())
	}
}
