package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/transfer"
)

func (a *app) appendCommand() *cobra.Command {
	opts := transfer.AppendOptions{Memory: transfer.DefaultMemory}
	var form inputForm
	cmd := &cobra.Command{
		Use:   "append LOC SRC...",
		Short: "Extend a dataset with others, or an array with values from a NumPy file",
		Long: `If LOC is a group, each SRC is a dataset, in Zarr or netCDF, or a quoted pattern. Every variable
that has the dimension grows, in its own packing and time units. The dimension's coordinate
orders the sources. Slices that are there already are skipped if they are equal, and otherwise
refused without --replace. A value that does not fit refuses all of it.

A reader of the consolidated metadata, as xarray is, sees all of the new slices or none. After
a kill, run it again. Of two appends at once, one waits.

If LOC is an array, SRC is a .npy file, or "-" for stdin. The file has the array's length on
every other axis; one that lacks the axis is a single slice. The new shape is stored last.
As for write, the values are stored ones unless --decode is given.`,
		Example: `  gozarr append era5.zarr 2024-03-01.nc --axis time
  gozarr append s3://bucket/era5.zarr 'daily/*.nc'
  gozarr append era5.zarr/temperature member.npy --axis ensemble`,
		Args: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args[min(2, len(args)):], "") {
				return errors.New("SRC is empty")
			}
			return arguments("LOC", "SRC")(cmd, args[:min(2, len(args))])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.changing(ctx, args[0], func(t *target) error {
				switch isArray := t.node.Entry().Array; {
				case isArray && (len(args) > 2 || opts.Replace || netcdf.HasName(args[1])):
					return errors.New("it is an array, which takes one .npy file and no --replace: to append datasets, name its group")
				case isArray && len(a.at) > 0:
					return usagef("--at is for a source in an Icechunk repository, and an array takes a .npy file")
				case isArray || args[1] == "-" || strings.EqualFold(filepath.Ext(args[1]), ".npy"):
					return a.appendValues(ctx, t, args[1], cmp.Or(opts.Dimension, "0"), form)
				case form != inputForm{}:
					return usagef("--raw and --decode are for a .npy file: a dataset says itself what its values mean")
				}
				return a.appendDatasets(ctx, t, args[1:], opts)
			})
		},
	}
	cmd.Flags().StringVar(&opts.Dimension, "axis", "", "the axis that grows, as `N|NAME` (default: a group's time, an array's first)")
	cmd.Flags().BoolVar(&opts.Replace, "replace", false, "overwrite slices that are there already with other values")
	memoryFlag(cmd, &opts.Memory, "memory to stay within, for a group")
	form.addFlags(cmd)
	complete(cmd, "axis")
	return cmd
}

func (a *app) appendDatasets(ctx context.Context, t *target, locations []string, opts transfer.AppendOptions) error {
	limitMemory(opts.Memory)
	set, err := a.findSources(ctx, locations, t.String())
	if err != nil {
		return err
	}
	defer set.Close()
	group, err := core.As[zarr.Node](t.node).AsGroup()
	if err != nil {
		return err
	}
	bar := a.progress("appending", "")
	opts.Progress = bar.set
	done, err := transfer.Append(ctx, group, set.Sources, opts)
	bar.done()
	if err != nil {
		return err
	}
	text := "appended " + counted(done.Added, "slice")
	if done.Replaced > 0 {
		text += fmt.Sprintf(", replaced %d", done.Replaced)
	}
	if done.Kept > 0 {
		text += fmt.Sprintf(", found %d there already", done.Kept)
	}
	a.notef("%s; %s has the length %d", text, done.Dimension, done.Length)
	return nil
}

func (a *app) appendValues(ctx context.Context, t *target, file, axisName string, form inputForm) error {
	array, err := t.writable(ctx)
	if err != nil {
		return err
	}
	finder := coordinate.Around(t.node)
	axis, err := findAxis(axisName, len(array.Shape), finder.Dimensions(ctx))
	if err != nil {
		return err
	}
	return a.withInput(ctx, file, func(in input) error {
		// Others wait while an append runs, so the checks come first.
		picks, err := appended(array.Shape, axis, in.Shape)
		if err != nil {
			return err
		}
		if err := in.prepare(ctx, form, array, finder); err != nil {
			return err
		}
		_, err = t.node.Append(ctx, axis, func(stored *core.Array) (int64, error) {
			if picks, err = appended(stored.Shape, axis, in.Shape); err != nil {
				return 0, err
			}
			return picks[axis].Count, nil
		}, func(grown *core.Array, _ int64) error { return in.writeTo(ctx, grown, picks) })
		if err == nil {
			a.noteOtherLevels(ctx, finder)
		}
		return err
	})
}

func findAxis(name string, rank int, names []string) (int, error) {
	axis, err := strconv.Atoi(name)
	switch {
	case err != nil:
		return index.Axis(name, names)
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
