package zarr_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/memstore"
)

func withAttributes(t *testing.T, attrs string) *zarr.Node {
	return ok(zarr.OpenNode(t.Context(), storeOf(t, map[string]string{".zgroup": `{"zarr_format":2}`, ".zattrs": attrs}), ""))(t)
}

func TestAttributesDecodeAsInEncodingJSON(t *testing.T) {
	type Embedded struct{ Unit string }
	type target struct {
		Embedded
		ID      uint64 `json:"id"`
		Least   int64
		Huge    *big.Int
		Number  json.Number
		Raw     json.RawMessage
		When    time.Time
		Quoted  float64 `json:"quoted,string"`
		Color   []uint8
		Encoded []byte
		Levels  map[int][2]float32
		Skipped string `json:"-"`
		Kept    int
		Into    any
	}
	for _, text := range []string{
		`{"unit": "K", "id": 18446744073709551615, "least": -9223372036854775808, "huge": 123456789012345678901234567890, "number": 1.50,
		  "raw": [1,{"a":2}], "when": "2020-01-02T03:04:05Z", "quoted": "1.5", "color": [255, 0], "encoded": "AQI=",
		  "levels": {"1": [0.5, 1]}, "skipped": "x", "unknown": {}, "into": {"unit": "m"}}`,
		`{"kept": null, "number": null, "huge": null, "into": null}`, `{"id": 1, "id": 2}`, `{}`,
		`{"id": -1}`, `{"id": 1.5}`, `{"unit": 5}`, `{"number": "five"}`, `{"color": [256]}`,
	} {
		got, want := target{Kept: 7, Into: new(Embedded)}, target{Kept: 7, Into: new(Embedded)}
		err, wantErr := withAttributes(t, text).DecodeAttributes(&got), json.Unmarshal([]byte(text), &want)
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v, %v\nwant %+v, %v", text, got, err, want, wantErr)
		}
	}
	mentions(t, withAttributes(t, `{"id": "x"}`).DecodeAttributes(new(target)), ".zgroup", "id")
	mentions(t, withAttributes(t, `{}`).DecodeAttributes(target{}), "pointer")
}

func TestAttributesDecodeWhatIsNotFinite(t *testing.T) {
	type kelvin float32
	n := withAttributes(t, `{"range": [-Infinity, "Infinity", 2], "fill": NaN, "text": "NaN", "raw": [NaN],
		"other": [NaN, "NaN", 9007199254740993, {"x": -Infinity}], "last": Infinity}`)
	var got struct {
		Range []float64
		Fill  *kelvin
		Text  string
		Raw   json.RawMessage
		Other []any
		Last  any
	}
	check(t, n.DecodeAttributes(&got))
	equal(t, got.Range, []float64{math.Inf(-1), math.Inf(1), 2})
	equal(t, []string{fmt.Sprint(*got.Fill), got.Text, string(got.Raw), fmt.Sprintf("%#v", got.Other), fmt.Sprint(got.Last)},
		[]string{"NaN", "NaN", `["NaN"]`, `[]interface {}{NaN, "NaN", 9007199254740993, map[string]interface {}{"x":-Inf}}`, "+Inf"})

	var all map[string]any
	check(t, n.DecodeAttributes(&all))
	equal(t, []string{fmt.Sprintf("%#v", all)}, []string{fmt.Sprintf("%#v", n.Attributes())})
	mentions(t, n.DecodeAttributes(new(struct{ Fill int })), "int")
	mentions(t, withAttributes(t, `{"fill": "NaNo"}`).DecodeAttributes(new(struct{ Fill float64 })), "float64")
}

func TestAttributesFailWithTheErrorsOfEncodingJSON(t *testing.T) {
	g := ok(zarr.CreateGroup(t.Context(), memstore.New(), "", zarr.GroupSpec{Attributes: map[string]any{"n": "three"}}))(t)
	var attrs struct{ N int }
	if err := g.DecodeAttributes(&attrs); !errors.As(err, new(*json.UnmarshalTypeError)) {
		t.Errorf("got %#v", err)
	}
	if err := g.DecodeAttributes(attrs); !errors.As(err, new(*json.InvalidUnmarshalError)) {
		t.Errorf("got %#v", err)
	}
}
