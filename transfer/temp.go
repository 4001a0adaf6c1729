package transfer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
)

// A job has a folder in the temporary store, named after its journal, and each run has
// one in that. So publishing removes what killed runs have left.

func tempFolder(id string) string { return "gozarr-copy-" + id }

func (p *Plan) tempDir(id string) string {
	return filepath.Join(cmp.Or(p.opts.TempDir, os.TempDir()), tempFolder(id))
}

// openTemp returns the temporary store of a run.
func (p *Plan) openTemp(id, run string) (store.Store, error) {
	if p.opts.TempStore != nil {
		return store.Sub(p.opts.TempStore, meta.Join(tempFolder(id), run)), nil
	}
	dir := filepath.Join(p.tempDir(id), run)
	err := os.MkdirAll(dir, 0o700)
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 10; tries++ {
		err = os.MkdirAll(dir, 0o700) // a run that ended has just removed the job's folder
	}
	if err != nil {
		return nil, err
	}
	return filestore.Open(dir, filestore.NoSync())
}

// clearTemp removes the folder of a run, or with run "" that of the job.
func (p *Plan) clearTemp(ctx context.Context, id, run string) error {
	if p.opts.TempStore != nil {
		return hierarchy.Clear(ctx, p.env.Tree.Budget, p.opts.TempStore, meta.Join(tempFolder(id), run))
	}
	err := os.RemoveAll(filepath.Join(p.tempDir(id), run))
	_ = os.Remove(p.tempDir(id)) // unless another run has a folder in it
	return err
}

// tempAddress says where the temporary store is, if the caller has named one.
func (p *Plan) tempAddress() string {
	switch {
	case p.opts.TempStore != nil:
		return p.opts.TempStore.Capabilities().Address
	case p.opts.TempDir == "":
		return ""
	}
	return address.OfAbs(p.opts.TempDir)
}
