package transformers

import (
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holding(t testing.TB, objects map[string]string) store.Store {
	s := memstore.New()
	for key, value := range objects {
		must(t, put(t, s, key, value))
	}
	return s
}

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

func put(t testing.TB, s store.Store, key, value string) error {
	return s.Put(t.Context(), key, strings.NewReader(value), store.Condition{})
}

func read(t testing.TB, s store.Store, key string, r store.Range) (string, error) {
	obj, err := s.Get(t.Context(), key, store.GetOptions{Range: r})
	if err != nil {
		return "", err
	}
	defer obj.Body.Close()
	data, err := io.ReadAll(obj.Body)
	return string(data), err
}

func wantContent(t *testing.T, s store.Store, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		must(t, err)
		got[e.Key], err = read(t, s, e.Key, store.Range{})
		if must(t, err); e.Size != int64(len(got[e.Key])) {
			t.Errorf("%+v holds %q", e, got[e.Key])
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the store holds %q, want %q", got, want)
	}
}
