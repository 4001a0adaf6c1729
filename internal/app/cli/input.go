package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// inputMemory is what a write holds of the values at a time.
const inputMemory = 64 << 20

// An input is a .npy file whose values go into an array.
type input struct {
	*core.Array
	app  *app
	view scan.View // of the values to store
}

// withInput runs work on a .npy file, or on stdin for "-".
func (a *app) withInput(ctx context.Context, name string, work func(input) error) error {
	info, err := os.Stat(name)
	switch {
	case name == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir():
		// The values are read in the array's order, and perhaps twice, which a pipe does not allow.
		folder, err := os.MkdirTemp("", "gozarr-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		f, err := os.Create(filepath.Join(folder, "input"))
		if err != nil {
			return err
		}
		if err := cmp.Or(a.copyFile(ctx, f, name, math.MaxInt64), f.Close()); err != nil {
			return err
		}
		name = f.Name()
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a folder, not a .npy file: gozarr read turns an array into one", name)
	case err != nil && !strings.Contains(name, "://"):
		return err
	}
	untraced := *a
	untraced.trace = a.trace && strings.Contains(name, "://") // a local file is no store
	node, err := untraced.openNPY(ctx, name)
	if err != nil {
		return err
	}
	array, err := node.Readable()
	if err != nil {
		return err
	}
	return work(input{array, a, scan.Whole(array)})
}

// copyFile copies at most limit bytes of a file, or of stdin for "-".
func (a *app) copyFile(ctx context.Context, dst io.Writer, name string, limit int64) error {
	return untilDone(ctx, func() error {
		src := a.stdin
		if name != "-" {
			f, err := os.Open(name)
			if err != nil {
				return err
			}
			defer f.Close()
			src = f
		}
		_, err := io.Copy(dst, io.LimitReader(src, limit))
		return err
	})
}

// checkValues fails unless t holds every value exactly.
func (in input) checkValues(ctx context.Context, t dtype.Type) error {
	if err := element.Convert(t, dtype.Values{}, in.Type, dtype.Values{}); err != nil {
		return fmt.Errorf("the array has the type %s, but the values have %s", t, in.Type)
	}
	// Text may hold what is no character, which only a conversion finds.
	if t == in.Type || element.Lossless(t, in.Type) && !element.IsText(t) && t.Kind() != dtype.KindStruct {
		return nil
	}
	return in.checkReading(ctx, scan.Convert(in.view, t))
}

// checkReading fails unless every value of a view can be read.
func (in input) checkReading(ctx context.Context, converted scan.View) error {
	bar := in.app.progress("checking", "")
	defer bar.done()
	if err := scan.NewJob(inputMemory, bar.set).Reader(converted).Blocks(ctx, func(scan.Tile) error { return nil }); err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	return nil
}

// writeTo stores the values, in C order, in the picked elements. The selection has the
// file's shape. A value that a codec refuses changes nothing.
func (in input) writeTo(ctx context.Context, dst *core.Array, picks index.Picks) error {
	values := scan.Convert(in.view, dst.Type)
	feed := func(doing string, write scan.WriteFunc) error {
		bar := in.app.progress(doing, "")
		defer bar.done()
		return scan.NewJob(inputMemory, bar.set).Reader(values).Feed(ctx, dst, picks, write)
	}
	if dst.NeedsDryRun(picks) {
		if err := feed("checking", dst.DryRun); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	if err := dst.CheckSafe(ctx, picks); err != nil {
		return err
	}
	return feed("writing", dst.Write)
}
