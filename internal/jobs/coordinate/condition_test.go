package coordinate

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "[]",
		" lat = 35:70 , level=[ 500, 850 ],": "[lat=35:70 level=[500,850]]",
		`"a,b"="c]",d=[e,"f,g"]`:             `["a,b"="c]" d=[e,"f,g"]]`,
		"lat":                                `"lat" needs a name and a value, as in lat=52.5`,
		"level=500,850":                      `"850" needs a name and a value, as in lat=52.5`,
		"lat=":                               "lat: a value is empty",
		"level=[]":                           "level: a value is empty",
		"level=[1,2":                         `level: a list has to end with "]"`,
		"level=[1]2":                         `level: a list has to end with "]"`,
		`c="DAPI`:                            `c: "DAPI has to end with its quotes`,
	} {
		conditions, err := Parse(text)
		got := fmt.Sprint(conditions)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func FuzzConditions(f *testing.F) {
	for _, seed := range []string{"x=-20:30,y=1e300", `x=[1,"a",b..]`, "x=2023-03-01T06:00..2024", "x=:,x=18446744073709551615", "x=1e308:-1e308"} {
		f.Add(seed)
	}
	coordinates := []*Coordinate{
		numbers(dtype.Uint64, 1, 1<<63), numbers(dtype.Float16, 0), longitudes(dtype.Float32, steps(0, 30, 13)...), longitudes(dtype.Int8, 5),
		times(dtype.Float32, "days since 2023-03-01", 0, 0.25, 1e9), datetimes("ns", 1, 0, 1.7e18), names("a", "b", "1"),
	}
	f.Fuzz(func(t *testing.T, text string) {
		conditions, _ := Parse(text)
		for _, cond := range conditions {
			if again, err := Parse(cond.String()); err != nil || !reflect.DeepEqual(again, []Condition{cond}) {
				t.Errorf("%s is read as %v, %v", cond, again, err)
			}
			for _, c := range coordinates {
				choice, err := c.Choose(cond)
				if err != nil && !strings.Contains(err.Error(), "=") {
					t.Errorf("the error names no condition: %v", err)
				}
				for _, at := range choice.match.positions {
					if at < 0 || at >= int64(c.Len()) || choice.Turns != nil && len(choice.Turns) != len(choice.match.positions) {
						t.Errorf("%s picks %v with the turns %v", cond, choice.match.positions, choice.Turns)
					}
				}
			}
		}
	})
}
