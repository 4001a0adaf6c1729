// Package outfile writes a file that takes its name only once it is complete.
package outfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
)

// Write replaces the named file, or the one that it is a link to, by what write makes.
//
// Where a file can be without a name, a kill leaves nothing. Elsewhere it leaves a
// temporary file, which the next Write of that name removes.
func Write(ctx context.Context, name string, write func(io.Writer) error) error {
	var unwritten error
	err := replace(ctx, name, func(w io.Writer) error {
		unwritten = write(w)
		return unwritten
	})
	if err == nil || unwritten != nil {
		return unwritten
	}
	if e, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost path is a temporary one
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}

func replace(ctx context.Context, name string, write func(io.Writer) error) error {
	path, err := address.Abs(name)
	if err != nil {
		return err
	}
	old, _ := os.Stat(path)
	if old != nil && access.ReadOnly(old) {
		return access.ErrReadOnly
	} else if old != nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := writeUnnamed(path, old, write); !errors.Is(err, errNoUnnamed) {
		return err
	}
	return writeNamed(ctx, path, write)
}

var errNoUnnamed = errors.New("a file needs a name here")

func writeNamed(ctx context.Context, path string, write func(io.Writer) error) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return err // a store would make the folder
	}
	folder, err := filestore.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return folder.Put(ctx, filepath.Base(path), storekit.Stream(write), store.Condition{})
}
