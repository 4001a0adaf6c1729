package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store/icechunkstore"
)

func (a *app) diffCommand() *cobra.Command {
	var opts inspect.DiffOptions
	var decode bool
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare the values and attributes of two arrays or hierarchies",
		Long: `Prints what differs, with the first few elements of each array, and then exits with 1.
Either side may be a .npy file, and then only values are compared.

Chunks, codecs, fill values and the Zarr version are not differences, nor are xarray's two
spellings of dimension names and _FillValue. A number that is missing on one side only always is.
Arrays of different data types are compared by value, with a note. NaN equals NaN, and integers
of any size are compared exactly. Numbers count as equal where |a - b| <= atol + rtol * |b|.
No tolerance applies to times, and to coordinates and their bounds only for a rounding to float32.

With --decode it compares what the values mean, so that packing, the marks of missing values and
the units of times are no differences. It prints the largest error, even if that is tolerated.`,
		Example: `  gozarr diff era5.zarr s3://bucket/era5.zarr
  gozarr diff run.zarr/temperature expected.npy --rtol 1e-6
  gozarr diff era5.nc rounded.zarr --decode --rtol 1e-3
  gozarr diff repo repo --at v1.0 --at main`,
		Args: arguments("A", "B"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			var sides [2]*zarr.Node
			versioned := false
			for i, loc := range args {
				side, err := a.openSide(ctx, loc, i)
				if err != nil {
					return err
				}
				defer side.Close()
				sides[i], opts.Names[i] = core.As[zarr.Node](side.node), side.name
				versioned = versioned || side.Repository != nil
			}
			if len(a.at) > 0 && !versioned {
				return a.noRepository()
			}
			r := a.inspection("Comparing")
			opts.Options = r.options
			opts.Decode = decode
			for d, err := range inspect.Diff(ctx, sides[0], sides[1], opts) {
				if ctx.Err() != nil {
					return r.end(context.Cause(ctx))
				}
				r.fails(err)
				if err := r.printDifference(d); err != nil {
					return r.end(err)
				}
			}
			return r.end(nil)
		},
	}
	cmd.Flags().BoolVar(&decode, "decode", false, "compare what the values mean, and not the stored numbers")
	toleranceFlag(cmd, &opts.Absolute, "atol", "absolute tolerance for numbers")
	toleranceFlag(cmd, &opts.Relative, "rtol", "tolerance for numbers, relative to B's")
	return cmd
}

// openSide opens A or B. A single --at is for whichever lies in a repository.
func (a *app) openSide(ctx context.Context, loc string, i int) (*copyEnd, error) {
	own := a.withoutRoot()
	if len(a.at) == 2 {
		own.at = a.at[i:][:1]
	}
	side, err := own.openSource(ctx, loc)
	if len(a.at) == 1 && errors.Is(err, icechunkstore.ErrNoRepository) {
		own.at = nil
		return own.openSource(ctx, loc)
	} else if err == nil && len(a.at) == 2 {
		side.name += " at " + a.at[i]
	}
	return side, err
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

func (r *inspection) printDifference(d inspect.Difference) error {
	var text strings.Builder
	for _, line := range d.Lines {
		r.failed = true
		fmt.Fprintln(&text, about(d.Path, line))
	}
	for _, e := range d.Examples {
		fmt.Fprintln(&text, escape.Text(fmt.Sprintf("  %s: %.100s != %.100s", nd.Format(e.Position), e.A, e.B)))
	}
	if d.LargestAbsolute != nil {
		line := "the largest error is " + deviationText(d.LargestAbsolute)
		if d.LargestRelative != nil {
			line += ", and the largest relative one " + deviationText(d.LargestRelative)
		}
		if d.Elements.Sign() == 0 {
			line += "; all are within the tolerance"
		}
		fmt.Fprintln(&text, about(d.Path, line))
	}
	return r.print(text.String())
}

func deviationText(d *inspect.Deviation) string {
	if d.Unit != "" {
		return fmt.Sprintf("%.12g %s at %s", d.Size, d.Unit, nd.Format(d.Position))
	}
	return fmt.Sprintf("%.6g at %s", d.Size, nd.Format(d.Position))
}
