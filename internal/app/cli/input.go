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
)

// inputMemory is what a write holds of the values at a time.
const inputMemory = 64 << 20

// An input is a .npy file whose values go into an array.
type input struct {
	*core.Array
	app *app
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
	return work(input{array, a})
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
	picks := index.Box(nil, in.Shape)
	count, _ := picks.Len()
	bar := in.app.elementProgress("checking", in.Type, count)
	defer bar.done()
	var converted core.Buffer
	return in.Scan(ctx, picks, in.memoryFor(t), func(b index.Block, values dtype.Values) error {
		if err := element.Convert(t, converted.Take(t, b.Len()), in.Type, values); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
		bar.add(int64(b.Len()))
		return nil
	})
}

// memoryFor returns the memory of so many values that they also fit in inputMemory as type t.
func (in input) memoryFor(t dtype.Type) int64 {
	return min(core.Fitting(t, inputMemory), core.Fitting(in.Type, inputMemory)) * int64(in.Type.Size())
}

// writeTo stores the values, in C order, in the picked elements. The selection has the
// file's shape. A value that a codec refuses changes nothing.
func (in input) writeTo(ctx context.Context, dst *core.Array, picks index.Picks) error {
	if dst.NeedsCheck(picks) {
		if err := in.feed(ctx, "checking", dst.Type, picks, dst.CheckFrom); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	return in.feed(ctx, "writing", dst.Type, picks, dst.WriteFrom)
}

// A sink asks fill for the picked values, a box at a time.
type sink func(ctx context.Context, picks index.Picks, memory int64, fill func(index.Block, dtype.Values) error) error

// feed gives dst the values as type t.
func (in input) feed(ctx context.Context, doing string, t dtype.Type, picks index.Picks, dst sink) error {
	count, _ := picks.Len()
	bar := in.app.elementProgress(doing, t, count)
	defer bar.done()
	var stored int
	var unconverted core.Buffer
	return dst(ctx, picks, inputMemory, func(b index.Block, values dtype.Values) error {
		bar.add(int64(stored))
		stored = b.Len()
		box := index.Box(b.Origin, b.Shape)
		if t == in.Type {
			return in.Read(ctx, box, values)
		}
		// The file's elements may be much larger than the array's.
		at := 0
		for slab := range box.Slabs(in.Grid, core.Fitting(in.Type, inputMemory)) {
			part := unconverted.Take(in.Type, slab.Len())
			if err := in.Read(ctx, slab.Picks, part); err != nil {
				return err
			}
			if err := element.Convert(t, element.Slice(t, values, at, at+slab.Len()), in.Type, part); err != nil {
				return err
			}
			at += slab.Len()
		}
		return nil
	})
}
