package cli

import (
	"context"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/internal/scan"
)

func (j readJob) printNPY(ctx context.Context) error {
	t, err := j.numPyType(ctx)
	if err != nil {
		return err
	}
	header, err := npy.AppendHeader(nil, t, j.stored.Picks.Shape())
	if err != nil {
		return err
	}
	if t != j.view.Type() {
		j.notef("gozarr: NumPy has no %s, so the values are saved as %s", j.view.Type(), t)
	}
	printer := display.Raw(j.w)
	if err := printer.Print(ctx, dtype.Values{Bytes: header}); err != nil {
		return err
	}
	return j.print(ctx, printer, t)
}

// numPyType returns a type of NumPy's that holds the values, if there is one, and else their own.
func (j readJob) numPyType(ctx context.Context) (dtype.Type, error) {
	t := j.view.Type()
	switch t.Kind() {
	case dtype.KindString:
		length, err := j.longest(ctx, utf8.RuneCountInString)
		if err != nil {
			return t, err
		}
		return dtype.FixedString(length)
	case dtype.KindBytes:
		length, err := j.longest(ctx, func(s string) int { return len(s) })
		if err != nil {
			return t, err
		}
		return dtype.FixedBytes(length)
	}
	if _, ok := element.NumPyCode(t); !ok {
		for _, wider := range []dtype.Type{dtype.Uint8, dtype.Int8, dtype.Float32, dtype.Complex64} {
			if element.Lossless(wider, t) {
				return wider, nil
			}
		}
	}
	return t, nil
}

// longest measures the selected strings, and returns at least 1.
func (j readJob) longest(ctx context.Context, length func(string) int) (int, error) {
	bar := j.progress("measuring", "")
	defer bar.done()
	most := 1
	err := scan.NewJob(j.memory, bar.set).Reader(j.view).Blocks(ctx, func(t scan.Tile) error {
		for _, s := range t.Values.Strings {
			most = max(most, length(s))
		}
		return nil
	})
	return most, err
}
