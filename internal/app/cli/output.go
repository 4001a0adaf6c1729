package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/app/outfile"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
)

// writeOutput gives write stdout, or a file that takes the given name only once it is complete.
func (a *app) writeOutput(ctx context.Context, name string, write func(io.Writer) error) error {
	old, err := os.Stat(name)
	switch {
	case name == "" || name == "-" || err == nil && isFile(a.stdout, old):
		return untilDone(ctx, func() error { return write(a.stdout) })
	case err != nil && strings.Contains(name, "://"):
		return usagef("-o takes a local file, not a URL: write one, or to stdout, and upload that")
	case err == nil && !old.Mode().IsRegular():
		// A pipe or a device cannot be replaced.
		return untilDone(ctx, func() error {
			f, err := os.OpenFile(name, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return cmp.Or(write(f), f.Close())
		})
	}
	return outfile.Write(ctx, name, write)
}

// checkOutput fails if writing the named file could destroy any of the array that is read.
func checkOutput(ctx context.Context, name string, array *core.Node) error {
	if name == "" || name == "-" || strings.Contains(name, "://") {
		return nil
	}
	output, err := address.OfFile(name)
	if err != nil {
		return err
	}
	if folder, file := path.Split(output); meta.IsDocument(file) && address.Contains(strings.TrimSuffix(folder, "/"), array.Address()) {
		err = core.ErrOverlap // it is that of a group above
	} else {
		err = array.CheckApart(output)
	}
	// A folder's listing can be long, and only references are likely to name such a file.
	references := !array.Env().Tree.Store.Capabilities().Write || array.Layout().Transformed()
	if _, absent := os.Stat(name); err == nil && absent == nil && references {
		err = array.CheckLinksApart(ctx, output)
	}
	if err != nil {
		return fmt.Errorf("-o %s: %w", name, err)
	}
	return nil
}

// isFile reports whether w writes to the given file, as stdout does to /dev/stdout.
func isFile(w io.Writer, info fs.FileInfo) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	own, err := f.Stat()
	return err == nil && os.SameFile(own, info)
}

// untilDone lets Ctrl-C end work that may block on a pipe. Work that does not stop
// within a moment is left for the end of the process.
func untilDone(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(200 * time.Millisecond):
		return ctx.Err()
	}
}
