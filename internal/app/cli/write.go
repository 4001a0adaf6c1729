package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/nd/index"
)

func (a *app) writeCommand() *cobra.Command {
	var where selection
	var raw, decode bool
	cmd := &cobra.Command{
		Use:   "write LOC FILE.npy",
		Short: "Write values from a NumPy file into an array",
		Long: `Writes the values of a .npy file, or of stdin for "-", into the selected elements.
The file has the selection's shape, with or without the axes that a single index drops.
Its type is converted only if no value changes; otherwise nothing is written.

The values are stored ones, as read saves them. With --decode they are what those mean, as
"read --decode" saves them: they are packed, NaN is marked as missing, and dates are counted in
the array's units. A packed array takes floats of another type only with --decode or --raw.`,
		Example: `  gozarr write era5.zarr/temperature all.npy
  gozarr write era5.zarr/temperature hour.npy -s time=3
  gozarr write era5.zarr/temperature kelvin.npy --where time=2023-03-01 --decode
  gozarr read a.zarr -s 0 --format npy | gozarr write b.zarr - -s -1`,
		Args: arguments("LOC", "FILE.npy"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if raw && decode {
				return errRawAndDecode
			}
			ctx := cmd.Context()
			return a.changing(ctx, args[0], func(t *target) error {
				dst, err := t.writable(ctx)
				if err != nil {
					return err
				}
				finder := coordinate.Around(t.node)
				s, err := a.choose(ctx, finder, where)
				if err != nil {
					return err
				}
				return a.withInput(ctx, args[1], func(in input) error {
					picks, err := shapedAs(s.Picks, in.Shape, where.conditions != nil)
					switch {
					case err != nil:
					case decode:
						err = in.encode(ctx, finder)
					case raw:
						err = in.checkValues(ctx, dst.Type)
					default:
						err = in.checkStored(ctx, dst)
					}
					if err != nil {
						return err
					}
					return in.writeTo(ctx, dst, picks)
				})
			})
		},
	}
	selectFlag(cmd, &where)
	whereFlag(cmd, &where)
	cmd.Flags().BoolVar(&decode, "decode", false, "the values are decoded ones: pack them, and mark those that are missing")
	cmd.Flags().BoolVar(&raw, "raw", false, "the values are stored numbers, whatever their type")
	return cmd
}

// checkStored is checkValues for values that nobody has said are stored ones.
func (in input) checkStored(ctx context.Context, dst *core.Array) error {
	c := storedCoding(dst)
	if c.Packed && in.Type.Kind() == dtype.KindFloat && in.Type != dst.Type {
		return fmt.Errorf("the array is packed into %s, and the values are %s: give --decode to have them packed, or --raw if they are packed already", dst.Type, in.Type)
	}
	err := in.checkValues(ctx, dst.Type)
	switch {
	case err != nil && (c.Changes() || meaning.CountsTime(c)):
		return fmt.Errorf("%w (give --decode if the values are decoded ones)", err)
	case err == nil && c.Packed:
		in.app.notef("gozarr: the array is packed, and the values are stored as they are; --decode would pack them")
	}
	return err
}

// encode turns the values into the numbers that the finder's array stores for them, and fails unless all fit.
func (in *input) encode(ctx context.Context, finder *coordinate.Finder) error {
	c, err := finder.Coding(ctx)
	if err != nil {
		return err
	}
	if in.view, err = meaning.Encode(in.view, c); err != nil {
		return err
	}
	return in.checkReading(ctx, in.view)
}

// shapedAs returns the selection in the given shape, which may keep the axes that it drops. With
// loosely, it may also lack those of length one, since a period can pick one time or several.
func shapedAs(picks index.Picks, shape []int64, loosely bool) (index.Picks, error) {
	kept := slices.Clone(picks)
	for i := range kept {
		kept[i].Dropped = false
	}
	candidates := []index.Picks{picks, kept}
	if loosely {
		candidates = append(candidates, squeezed(picks, len(shape)))
	}
	for _, p := range candidates {
		if slices.Equal(p.Shape(), shape) {
			return p, nil
		}
	}
	return nil, fmt.Errorf("the values have the shape %s, but the selection has %s (-s selects a part)", formatShape(shape), formatShape(picks.Shape()))
}
