package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

func (a *app) writeCommand() *cobra.Command {
	var where selection
	var form inputForm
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
					if err == nil {
						err = in.prepare(ctx, form, dst, finder)
					}
					if err == nil {
						err = in.writeTo(ctx, dst, picks)
					}
					if err == nil {
						a.noteOtherLevels(ctx, finder)
					}
					return err
				})
			})
		},
	}
	selectFlag(cmd, &where)
	whereFlag(cmd, &where)
	form.addFlags(cmd)
	return cmd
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
