package icechunkstore_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
)

var must = testkit.Must

const group = `{"zarr_format":3,"node_type":"group"}`

// document describes an uncompressed array of int16, with the fill value -1. The lengths are like "4,6".
func document(shape, chunks string) []byte {
	return fmt.Appendf(nil, `{"zarr_format":3,"node_type":"array","shape":[%s],"data_type":"int16","fill_value":-1,`+
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[%s]}},`+
		`"chunk_key_encoding":{"name":"default","configuration":{"separator":"/"}},`+
		`"codecs":[{"name":"bytes","configuration":{"endian":"little"}}]}`, shape, chunks)
}

func encode(values ...int16) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

// filesOf returns what a folder holds.
func filesOf(t testing.TB, folder string) map[string]string {
	files, root := map[string]string{}, os.DirFS(folder)
	must(t, fs.WalkDir(root, ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		files[path] = string(data)
		return err
	}))
	return files
}

// keysIn returns the sorted keys that start with a prefix.
func keysIn(files map[string]string, prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

func open(t testing.TB, s store.Store, opts ...icechunkstore.Option) *icechunkstore.Store {
	t.Helper()
	repository, err := icechunkstore.Open(t.Context(), s, opts...)
	must(t, err)
	return repository
}

func values(t testing.TB, s store.Store, path string) ([]int16, error) {
	a, err := zarr.OpenArray(t.Context(), s, path)
	if err != nil {
		return nil, err
	}
	return zarr.Read[int16](t.Context(), a)
}

func wantValues(t testing.TB, s store.Store, path string, want ...int16) {
	t.Helper()
	if got, err := values(t, s, path); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s is %v, %v, want %v", path, got, err, want)
	}
}

// listing returns the sorted keys in a folder. Those of folders end in a slash.
func listing(t testing.TB, s store.Store, folder string, recursive bool) (keys []string) {
	t.Helper()
	for e, err := range s.List(t.Context(), folder, store.ListOptions{Recursive: recursive}) {
		must(t, err)
		if e.Folder {
			e.Key += "/"
		}
		keys = append(keys, e.Key)
	}
	slices.Sort(keys)
	return keys
}

func messages(t testing.TB, s *icechunkstore.Store) (all []string) {
	t.Helper()
	for c, err := range s.Log(t.Context()) {
		must(t, err)
		all = append(all, c.Message)
	}
	return all
}

func wantTexts(t testing.TB, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
