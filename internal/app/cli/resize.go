package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/core"
)

func (a *app) resizeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resize LOC SHAPE",
		Short: "Grow or shrink an array",
		Long: `Changes the lengths of an array's axes, by position or by name; -1 keeps a length.
What is cut off is deleted for good, and what is gained reads as the fill value.`,
		Example: `  gozarr resize era5.zarr/temperature 48,721,1440
  gozarr resize era5.zarr/temperature time=48`,
		Args:        arguments("LOC", "SHAPE"),
		Annotations: map[string]string{takesNumbers: ""},
		RunE: func(cmd *cobra.Command, args []string) error {
			arg, err := parseShape(args[1])
			if err != nil {
				return usagef("the shape %q: %w", args[1], err)
			} else if slices.ContainsFunc(arg.Lengths, func(n int64) bool { return n < -1 }) {
				return usagef("the shape %q has a negative length", args[1])
			}
			ctx := cmd.Context()
			return a.changing(ctx, args[0], func(t *target) error {
				if err := t.checkArray(ctx); err != nil {
					return err
				}
				defer a.progress("resizing", noCount).done()
				return t.node.ResizeBy(ctx, func(stored *core.Array) ([]int64, error) {
					shape, err := overlay(arg, stored.Shape, stored.DimensionNames)
					for axis, length := range shape {
						if length == -1 {
							shape[axis] = stored.Shape[axis]
						}
					}
					return shape, err
				})
			})
		},
	}
}
