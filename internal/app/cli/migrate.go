package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/migrate"
	"github.com/zarr/zarr/transfer"
)

func (a *app) migrateCommand() *cobra.Command {
	var opts transfer.MigrateOptions
	cmd := &cobra.Command{
		Use:   "migrate LOC",
		Short: "Turn Zarr v2 into v3 in place, without touching a chunk",
		Long: `Gives every array and group of a v2 hierarchy a zarr.json that describes the chunks as they
are. It checks all of them before it changes any, and can be run again after an interruption.

The v2 documents stay unless --remove-v2 is given, so older programs can still read the data.
Later changes through gozarr reach both versions, and are refused once another program has
changed only one.`,
		Example: `  gozarr migrate era5.zarr --dry-run
  gozarr migrate era5.zarr --remove-v2`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.consolidated = "ignore"
			return a.changing(cmd.Context(), args[0], func(t *target) error {
				bar := a.progress("migrating", "nodes")
				done, err := transfer.Migrate(cmd.Context(), core.As[zarr.Node](t.node), opts)
				bar.done()
				if err != nil {
					return a.failEach(t, err)
				}
				if !opts.DryRun {
					a.notef("wrote %d v3 documents and removed %d v2 documents", len(done.Written), len(done.Removed))
					return nil
				}
				for i, keys := range [][]string{done.Written, done.Removed} {
					for _, key := range keys {
						if _, err := fmt.Fprintln(a.stdout, []string{"write ", "remove"}[i], escape.Text(t.relative(key))); err != nil {
							return err
						}
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "check everything and list the documents, but change nothing")
	cmd.Flags().BoolVar(&opts.RemoveV2, "remove-v2", false, "remove the v2 documents afterwards")
	return cmd
}

// failEach gives each node that stops a migration a line of its own.
func (a *app) failEach(t *target, err error) error {
	var refusals migrate.Refusals
	if !errors.As(err, &refusals) {
		return err
	}
	for _, err := range refusals {
		a.fail(t.blame(err))
	}
	return errors.New("nothing was changed")
}
