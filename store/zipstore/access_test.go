//go:build unix

package zipstore_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/zipstore"
)

func TestAnArchiveThatIsReplacedKeepsItsProtection(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.zip")
	for range 2 { // at first there is none to replace
		w, err := zipstore.Create(t.Context(), path, zipstore.Replace())
		testkit.Must(t, err)
		old, _ := os.Stat(path)
		testkit.Must(t, w.Close())
		if info, _ := os.Stat(path); old != nil && info.Mode() != 0o600 {
			t.Errorf("the mode is %v", info.Mode())
		}
		testkit.Must(t, os.Chmod(path, 0o600))
	}
	testkit.Must(t, os.Chmod(path, 0o400))
	if _, err := zipstore.Create(t.Context(), path, zipstore.Replace()); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a read-only archive gives %v", err)
	}
}
