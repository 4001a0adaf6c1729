package cf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/testkit"
)

func interpret(t dtype.Type, attributes string) (coding.Coding, error) {
	c := coding.Plain(t)
	return c, Convention{}.Interpret(&c, &layout.Layout{Node: node(3, attributes), Type: t, NullFill: true}, nil)
}

func TestInterpret(t *testing.T) {
	for attributes, want := range map[string]string{ // of the stored byte 0xfe
		`{"scale_factor":" 0.5","add_offset":[10]}`:                   "9",
		`{"scale_factor":null,"_Unsigned":true}`:                      "254",
		`{"_Unsigned":"True","_FillValue":254}`:                       "missing",
		`{"_Unsigned":"true","missing_value":"-2"}`:                   "missing",
		`{"scale_factor":0,"add_offset":5.5}`:                         "5.5",
		`{"add_offset":[1,2]}`:                                        "cannot be unpacked: add_offset is [1,2]",
		`{"units":"days since 2000-03-01","calendar":"360_day"}`:      "2000-02-29T00:00:00",
		`{"units":"days since 2000-03-01","calendar":"none"}`:         `the calendar "none" has no dates`,
		`{"missing_value":[0` + strings.Repeat(",0", maxMarks) + `]}`: "the number of values in missing_value",
		`{"units":"days since 4-2-1","month_lengths":[34,31,32,30,29,27,28,28,28,32,32,34],"leap_year":[0],"leap_month":1}`: "0004-01-34T00:00:00",
	} {
		c, err := interpret(dtype.Int8, attributes)
		value := dtype.Values{Bytes: []byte{0xfe}}
		got := fmt.Sprint(err, c.NoClock)
		if err == nil && c.IsMissing(value, 0) {
			got = "missing"
		} else if err == nil && c.NoClock == nil {
			got = string(c.AppendText(nil, value, 0))
		}
		if got != want && (err == nil && c.NoClock == nil || !strings.Contains(got, want)) {
			t.Errorf("%.80s gives %s, want %s", attributes, got, want)
		}
	}
}

func TestARecodedArrayHasItsNewCoding(t *testing.T) {
	var all []coding.Coding
	attributes := []string{
		`{}`, `{"scale_factor":0.1,"_FillValue":-1,"missing_value":[2,3],"valid_max":9}`, `{"_Unsigned":"true","_FillValue":5}`, `{"missing_value":[2,3]}`,
		`{"units":"days since 2000-1-1"}`, `{"units":"hours since 1999-1-1","_FillValue":-1}`,
	}
	for _, text := range attributes {
		for _, stored := range []dtype.Type{dtype.Int16, dtype.Float32} {
			c, err := interpret(stored, text)
			testkit.Must(t, err)
			all = append(all, c)
		}
	}
	for i, from := range all {
		for _, to := range all {
			if to.Check(from) != nil {
				continue
			}
			a := blueprint.Spec{Format: 3, Type: from.Stored, Attributes: jsondoc.Value(attributes[i/2]).Object()}
			Convention{}.Recode(&a, from, to)
			got, err := interpret(a.Type, string(a.Attributes.Value()))
			if len(to.Marks) > 1 && len(got.Marks) == 1 {
				to.Marks = to.Marks[:1] // a missing value is written as the first
			}
			if err != nil || !got.Equal(to) || a.Attributes.Get("valid_max") != nil && got.Scale != 0.1 {
				t.Errorf("%s becomes %s, %v; want %+v", attributes[i/2], a.Attributes.Value(), err, to)
			}
		}
	}
}

func TestTheMarkOfTexts(t *testing.T) {
	char, err := dtype.Parse("|S1")
	testkit.Must(t, err)
	const attributes = `{"missing_value":"a"}`
	fill := element.Single(char, []byte("a"))
	if c, err := interpret(char, attributes); err != nil || !c.IsMissing(fill, 0) {
		t.Errorf("the marks are %v, %v", c.Marks, err)
	}
	a := blueprint.Spec{Format: 2, Type: char, Fill: &fill, Attributes: jsondoc.Value(attributes).Object()}
	if (Convention{}).Convert(&a, 3); a.Fill == nil || a.Attributes.Get(missingValue) != nil {
		t.Errorf("v2 has the fill value %v and %s", a.Fill, a.Attributes.Value())
	}
}

func TestDirection(t *testing.T) {
	for _, c := range []struct {
		dimension, attributes string
		want                  role.Direction
	}{
		{"x", `{"units":"degreesE"}`, role.Longitude}, {"Lon", `{}`, role.Longitude}, {"lon", `{"units":"radians"}`, role.Unknown},
		{"rlon", `{"units":"degrees","standard_name":"grid_longitude"}`, role.Longitude}, {"y", `{"units":"degree_N"}`, role.Latitude},
		{"lev", `{"units":"hPa"}`, role.Down}, {"depth", `{"positive":"Up"}`, role.Up}, {"t", `{"units":"d since 1-1-1"}`, role.Time},
		{"easting", `{"axis":"X","units":"m"}`, role.X},
	} {
		if got := (Convention{}).Direction(c.dimension, node(3, c.attributes)); got != c.want {
			t.Errorf("%v leads to %v", c, got)
		}
	}
}
