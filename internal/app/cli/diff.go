package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/jobs/inspect"
)

func (a *app) diffCommand() *cobra.Command {
	var tol inspect.Tolerance
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare the values and attributes of two arrays or hierarchies",
		Long: `Prints what differs, with the first few elements of each array, and then exits with 1.
Either side may be a .npy file, and then only values are compared.

Chunks, codecs, fill values and the Zarr version are not differences, nor are xarray's two
spellings of dimension names and _FillValue. Arrays of different data types are compared by
value, with a note. NaN equals NaN, and integers of any size are compared exactly.
Numbers count as equal where |a - b| <= atol + rtol * |b|.`,
		Example: `  gozarr diff era5.zarr s3://bucket/era5.zarr
  gozarr diff run.zarr/temperature expected.npy --rtol 1e-6`,
		Args: arguments("A", "B"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var sides [2]inspect.Side
			for i, loc := range args {
				side, closeSide, err := a.withoutRoot().openSide(cmd.Context(), loc)
				if err != nil {
					return err
				}
				defer closeSide()
				sides[i] = side
			}
			r := a.inspection("Comparing")
			return r.end(inspect.Diff(cmd.Context(), sides[0], sides[1], tol, r.options, r.printDifference))
		},
	}
	toleranceFlag(cmd, &tol.Absolute, "atol", "absolute tolerance for numbers")
	toleranceFlag(cmd, &tol.Relative, "rtol", "tolerance for numbers, relative to B's")
	return cmd
}

func toleranceFlag(cmd *cobra.Command, value *float64, name, usage string) {
	cmd.Flags().Var(parsed("X", func(text string) (err error) {
		if *value, err = strconv.ParseFloat(text, 64); err != nil || *value < 0 || math.IsNaN(*value) || math.IsInf(*value, 0) {
			return errors.New("it has to be a finite number that is not negative")
		}
		return nil
	}), name, usage)
	complete(cmd, name)
}

// openSide opens a node or a .npy file, and returns the function that closes it.
func (a *app) openSide(ctx context.Context, loc string) (inspect.Side, func(), error) {
	name := urlSecret.ReplaceAllString(loc, "$1$2")
	if info, err := os.Stat(loc); strings.HasSuffix(strings.ToLower(name), ".npy") && (err != nil || !info.IsDir()) {
		n, err := a.openNPY(ctx, loc)
		return inspect.Side{Name: name, Root: n, Bare: true}, func() {}, err
	}
	t, err := a.openToRead(ctx, loc)
	if err != nil {
		return inspect.Side{}, nil, err
	}
	return inspect.Side{Name: t.String(), Root: t.node}, func() { t.Close() }, nil
}

func (r *inspection) printDifference(d *inspect.Difference) error {
	if d.Note != "" {
		r.app.notef("gozarr: %s", about(d.Path, d.Note))
	}
	r.fails(d.Err)
	var text strings.Builder
	for _, line := range d.Lines {
		r.failed = true
		fmt.Fprintln(&text, about(d.Path, line))
	}
	for _, e := range d.Examples {
		fmt.Fprintln(&text, escape.Text(fmt.Sprintf("  %s: %.100s != %.100s", inspect.FormatPosition(e.Position), e.A, e.B)))
	}
	return r.print(text.String())
}
