package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/nd/index"
)

func (a *app) writeCommand() *cobra.Command {
	var where selection
	cmd := &cobra.Command{
		Use:   "write LOC FILE.npy",
		Short: "Write values from a NumPy file into an array",
		Long: `Writes the values of a .npy file, or of stdin for "-", into the selected elements.
The file has the selection's shape, with or without the axes that a single index drops.
Its type is converted only if no value changes; otherwise nothing is written.`,
		Example: `  gozarr write era5.zarr/temperature all.npy
  gozarr write era5.zarr/temperature hour.npy -s time=3
  gozarr read a.zarr -s 0 --format npy | gozarr write b.zarr - -s -1`,
		Args: arguments("LOC", "FILE.npy"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.changing(ctx, args[0], func(t *target) error {
				dst, err := t.writable(ctx)
				if err != nil {
					return err
				}
				picks, err := index.Resolve(where.terms, dst.Shape, dst.DimensionNames)
				if err != nil {
					return err
				}
				return a.withInput(ctx, args[1], func(in input) error {
					if picks, err = shapedAs(picks, in.Shape); err != nil {
						return err
					}
					if err := in.checkValues(ctx, dst.Type); err != nil {
						return err
					}
					return in.writeTo(ctx, dst, picks)
				})
			})
		},
	}
	selectFlag(cmd, &where)
	return cmd
}

// shapedAs returns the selection in the given shape, which may keep the axes that it drops.
func shapedAs(picks index.Picks, shape []int64) (index.Picks, error) {
	kept := slices.Clone(picks)
	for i := range kept {
		kept[i].Dropped = false
	}
	for _, p := range []index.Picks{picks, kept} {
		if slices.Equal(p.Shape(), shape) {
			return p, nil
		}
	}
	return nil, fmt.Errorf("the values have the shape %s, but the selection has %s (-s selects a part)", formatShape(shape), formatShape(picks.Shape()))
}
