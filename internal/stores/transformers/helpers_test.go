package transformers

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
)

var (
	must    = testkit.Must
	holding = testkit.Holding
	put     = testkit.Put
	read    = testkit.ReadRange
)

// array describes an array with the default key encoding.
func array(folder store.Store, rank int) store.Array {
	return store.Array{
		Folder: folder,
		Key: func(coords []int64) string {
			key := "c"
			for _, n := range coords {
				key += fmt.Sprint("/", n)
			}
			return key
		},
		Coords: func(key string) (coords []int64, ok bool) {
			names := strings.Split(key, "/")
			for _, name := range names[1:] {
				n, err := strconv.ParseInt(name, 10, 64)
				if err != nil {
					return nil, false
				}
				coords = append(coords, n)
			}
			return coords, names[0] == "c" && len(coords) == rank
		},
	}
}

func wantContent(t *testing.T, s store.Store, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		must(t, err)
		got[e.Key], err = read(t, s, e.Key, store.Range{})
		must(t, err)
		if e.Size != int64(len(got[e.Key])) {
			t.Errorf("%+v holds %q", e, got[e.Key])
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the store holds %q, want %q", got, want)
	}
}
