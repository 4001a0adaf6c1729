package hdf5

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/zarr/zarr/internal/foreign/blocks"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
)

func ok[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		testkit.Must(t, err)
		return value
	}
}

var written struct {
	once   sync.Once
	folder string
}

func TestMain(m *testing.M) {
	defer func() { _ = os.RemoveAll(written.folder) }()
	m.Run()
}

// writtenByPeers returns the path of a file that testdata/write.py writes, once for all tests.
func writtenByPeers(t *testing.T, name string) string {
	python := peers.Zarr(t)
	written.once.Do(func() {
		written.folder = ok(os.MkdirTemp("", "hdf5"))(t)
		t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
		peers.Run(t, python, "testdata/write.py", written.folder)
	})
	return filepath.Join(written.folder, name)
}

// seed returns one of the small files that "testdata/write.py --seeds" has written.
func seed(t testing.TB, name string) []byte {
	return ok(os.ReadFile(filepath.Join("testdata", "seeds", name+".h5")))(t)
}

func holding(t testing.TB, data []byte) store.Store {
	return testkit.Holding(t, map[string]string{"a.h5": string(data)})
}

func open(t testing.TB, s store.Store) (*File, error) {
	return Open(t.Context(), ok(blocks.Open(t.Context(), s, "a.h5"))(t))
}

func openBytes(t testing.TB, data []byte) *File { return ok(open(t, holding(t, data)))(t) }

func objectAt(t testing.TB, f *File, path string) *Object {
	t.Helper()
	return ok(f.Object(t.Context(), ok(f.Resolve(t.Context(), f.Root(), path))(t)))(t)
}

func datasetAt(t testing.TB, f *File, path string) *Dataset {
	t.Helper()
	return ok(objectAt(t, f, path).Dataset(t.Context()))(t)
}

// agree checks that all of f reads as the HDF5 library has described it.
func agree(t *testing.T, f *File, description string) {
	t.Helper()
	d := &describer{ctx: t.Context(), f: f}
	got := ok(json.Marshal(d.file()))(t)
	found := differences("", decode(t, got), decode(t, ok(os.ReadFile(description))(t)))
	for _, err := range d.errs[:min(len(d.errs), 5)] {
		t.Error(err)
	}
	for _, difference := range found[:min(len(found), 5)] {
		t.Error(difference)
	}
}

func decode(t *testing.T, text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	testkit.Must(t, decoder.Decode(&value))
	return value
}

func differences(path string, got, want any) (found []string) {
	switch want := want.(type) {
	case object:
		if got, _ := got.(object); len(got) == len(want) {
			for _, key := range slices.Sorted(maps.Keys(want)) {
				found = append(found, differences(path+"/"+key, got[key], want[key])...)
			}
			return found
		}
	case []any:
		if got, isList := got.([]any); isList && len(got) == len(want) {
			for i := range want {
				found = append(found, differences(fmt.Sprint(path, "/", i), got[i], want[i])...)
			}
			return found
		}
	default:
		if got == want {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is\n%.300s, want\n%.300s", path, fmt.Sprint(got), fmt.Sprint(want))}
}

func contentOf(t *testing.T, name string) []byte { return ok(os.ReadFile(writtenByPeers(t, name)))(t) }
