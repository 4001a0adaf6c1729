package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
)

func (a *app) appendCommand() *cobra.Command {
	var axisName string
	cmd := &cobra.Command{
		Use:   "append LOC FILE.npy",
		Short: "Extend an array with values from a NumPy file",
		Long: `Adds the values of a .npy file, or of stdin for "-", at the end of an axis. The file has
the array's length on every other axis; one that lacks the axis is a single slice.
The new shape is stored last, so a reader sees all of the values or none.`,
		Example: `  gozarr append era5.zarr/temperature next-day.npy
  gozarr append era5.zarr/temperature member.npy --axis ensemble`,
		Args: arguments("LOC", "FILE.npy"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.changing(ctx, args[0], func(t *target) error {
				array, err := t.writable(ctx)
				if err != nil {
					return err
				}
				axis, err := findAxis(axisName, array)
				if err != nil {
					return err
				}
				return a.withInput(ctx, args[1], func(in input) error {
					// Others wait while an append runs, so the checks come first.
					picks, err := appended(array.Shape, axis, in.Shape)
					if err != nil {
						return err
					}
					if err := in.checkValues(ctx, array.Type); err != nil {
						return err
					}
					_, err = t.node.Append(ctx, axis, func(stored *core.Array) (int64, error) {
						if picks, err = appended(stored.Shape, axis, in.Shape); err != nil {
							return 0, err
						}
						return picks[axis].Count, nil
					}, func(grown *core.Array, _ int64) error { return in.writeTo(ctx, grown, picks) })
					return err
				})
			})
		},
	}
	cmd.Flags().StringVar(&axisName, "axis", "0", "the axis that grows, as `N|NAME`")
	complete(cmd, "axis")
	return cmd
}

func findAxis(name string, array *core.Array) (int, error) {
	axis, err := strconv.Atoi(name)
	rank := len(array.Shape)
	switch {
	case err != nil:
		return index.Axis(name, array.DimensionNames)
	case axis < -rank || axis >= rank:
		return 0, fmt.Errorf("an array with %d axes has no axis %d", rank, axis)
	}
	return (axis + rank) % rank, nil
}

// appended picks what an array gains at the end of an axis from values of the given shape.
func appended(shape []int64, axis int, values []int64) (index.Picks, error) {
	picks := index.Box(nil, shape)
	picks[axis] = index.Pick{Axis: axis, Start: shape[axis], Step: 1, Count: 1, Dropped: true}
	if len(values) == len(shape) {
		picks[axis].Count, picks[axis].Dropped = values[axis], false
	}
	if !slices.Equal(picks.Shape(), values) {
		return nil, fmt.Errorf("values of the shape %s cannot extend the shape %s along axis %d", formatShape(values), formatShape(shape), axis)
	}
	return picks, nil
}
