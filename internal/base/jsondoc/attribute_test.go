package jsondoc_test

import (
	"encoding/json"
	"math"
	"math/big"
	"net"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

type (
	colour []uint8
	level  uint8
	letter uint8
)

func (l letter) MarshalText() ([]byte, error) { return []byte{byte(l)}, nil }

func TestBytesInAnAttributeAreAList(t *testing.T) {
	type channel struct {
		Colour colour `json:"colour"`
		Spare  []byte `json:"spare,omitempty"`
		Window *[]uint8
	}
	for want, x := range map[string]any{
		`[255,0,128]`:                     []uint8{255, 0, 128},
		`[]`:                              []byte{},
		`[1,2]`:                           []level{1, 2},
		`[[1],[2]]`:                       [][]uint8{{1}, {2}},
		`{"a":[{"b":[7]}]}`:               map[string]any{"a": []any{map[string][]byte{"b": {7}}}},
		`[{"colour":[1,2],"Window":[3]}]`: []channel{{Colour: colour{1, 2}, Window: &[]uint8{3}}},
	} {
		if got, err := jsondoc.MarshalAttribute(x); string(got) != want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestOtherAttributesAreWhatEncodingJSONWrites(t *testing.T) {
	type inner struct{ A int }
	type outer struct {
		inner
		B int         `json:"b,string"`
		N json.Number `json:"n,omitempty"`
	}
	for _, x := range []any{
		nil, []byte(nil), []int(nil), map[string]any(nil), (*int)(nil), [2]uint8{1, 2}, []letter{'a'},
		json.RawMessage(`{"a": 1.10}`), jsondoc.Value(`[NaN]`), net.IPv4(192, 0, 2, 1), big.NewInt(7),
		json.Number("1.10"), time.Second, time.Unix(0, 0).UTC(), outer{inner{1}, 2, "3"},
		"<é>\u2028", 1e21, float32(0.1), math.Copysign(0, -1), uint64(math.MaxUint64), map[int]bool{2: true, 1: false},
		math.NaN(), json.Number("one"), json.RawMessage("{"), func() {},
	} {
		attrs := map[string]any{"b": x, "a": 1}
		want, wantErr := jsondoc.Marshal(attrs)
		if got, err := jsondoc.MarshalAttribute(attrs); (err == nil) != (wantErr == nil) || err == nil && string(got) != string(want) {
			t.Errorf("got %s and %v, want %s and %v", got, err, want, wantErr)
		}
	}
}
