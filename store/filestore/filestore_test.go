package filestore

import (
	"path/filepath"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

func open(t testing.TB, path string, opts ...Option) *Store {
	t.Helper()
	s, err := Open(path, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, filepath.Join(t.TempDir(), "not", "yet")) })
}

func TestConformanceWhenConfined(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		return open(t, filepath.Join(t.TempDir(), "not", "yet"), Confined(), NoSync())
	})
}
