package coordinate

import (
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
)

func TestAgainstXarray(t *testing.T) {
	var peer struct {
		Decoded  []struct{ Path, Type, Hex string }
		Selected []struct {
			Array, Where string
			Positions    []int64
			Dropped      bool
		}
	}
	folder := t.TempDir()
	testkit.Must(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), "testdata/peer.py", folder), &peer))
	if len(peer.Decoded) == 0 || len(peer.Selected) == 0 {
		t.Fatal("there are no cases")
	}
	for _, want := range peer.Decoded {
		c, err := Load(t.Context(), openAt(t, filepath.Join(folder, want.Path)))
		testkit.Must(t, err)
		got := element.Make(c.Coding.Decoded(), c.Len())
		testkit.Must(t, c.Coding.Decode(got, c.Values))
		if c.Coding.Decoded().String() != want.Type || hex.EncodeToString(got.Bytes) != want.Hex {
			t.Errorf("%s is decoded to %s %.40x, want %s %.80s", want.Path, c.Coding.Decoded(), got.Bytes, want.Type, want.Hex)
		}
	}
	for _, version := range []string{"where2", "where3"} {
		finders := map[string]*Finder{}
		for _, want := range peer.Selected {
			if finders[want.Array] == nil {
				finders[want.Array] = Around(openAt(t, filepath.Join(folder, version, want.Array)))
			}
			s, err := where(t, finders[want.Array], want.Where)
			if err != nil && len(want.Positions) == 0 {
				continue // where xarray picks nothing, we refuse
			} else if err != nil {
				t.Errorf("%s: %v", version, err)
			} else if got := Positions(s.Picks[0], 0); !slices.Equal(got, want.Positions) || s.Picks[0].Dropped != want.Dropped {
				t.Errorf("%s: %s picks %v, dropped %v; want %v, %v", version, want.Where, got, s.Picks[0].Dropped, want.Positions, want.Dropped)
			}
		}
	}
}
