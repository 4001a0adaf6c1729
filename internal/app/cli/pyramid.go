package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/transfer"
)

func (a *app) pyramidCommand() *cobra.Command {
	c := copyFlags{options: transfer.Options{Memory: transfer.DefaultMemory}}
	cmd := &cobra.Command{
		Use:   "pyramid LOC",
		Short: "Make the coarser levels of an OME-Zarr image, in place",
		Long: `Gives an image and its label images, or all the images of a plate, new levels in place of the
coarser ones that they have. The finest level stays as it is, and the new ones are laid out
as it is, unless flags say otherwise.

They wait in a hidden folder until all are complete, and the image is valid at every moment.
After an interruption, repeat the command with --resume. To use many machines, run it with
--part 1/N to N/N, and then with --resume.`,
		Example: `  gozarr pyramid cells.zarr
  gozarr pyramid plate.zarr --levels 4`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, opts := cmd.Context(), c.parsed()
			limitMemory(opts.Memory)
			return a.changing(ctx, args[0], func(t *target) error {
				return a.runJob(ctx, &c, opts, "halving", func(opts transfer.Options) (*transfer.Plan, error) {
					return transfer.NewPyramidPlan(ctx, core.As[zarr.Node](t.node), opts)
				})
			})
		},
	}
	levelsFlag(cmd, &c.options.Levels, "number of levels with the finest, or auto to stop when a plane fits one chunk (default auto)")
	layoutFlags(cmd, &c.options)
	c.addJobFlags(cmd, "carry on after an interruption", "start again after an interruption")
	return cmd
}

func levelsFlag(cmd *cobra.Command, levels *int, usage string) {
	cmd.Flags().Var(parsed("N|auto", func(text string) (err error) {
		if text == "auto" {
			*levels = transfer.AutoLevels
		} else if *levels, err = parsePositive(text); err != nil {
			return errors.New("it has to be a number from 1 on, or auto")
		}
		return nil
	}), "levels", usage)
	complete(cmd, "levels", "auto")
}
