package cli

import (
	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
)

func (a *app) consolidateCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "consolidate LOC",
		Short: "Gather a group's metadata in one document",
		Long: `Builds a group's consolidated metadata from the real documents below it, so that a reader
needs one request and no listing, and a plain web server is enough. Later changes by gozarr
keep it current; after changes by other tools, run this again.`,
		Example: `  gozarr consolidate era5.zarr
  gozarr consolidate era5.zarr --remove`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The old metadata may be stale or unusable.
			a.consolidated = "ignore"
			return a.changing(cmd.Context(), args[0], func(t *target) error {
				group, err := core.As[zarr.Node](t.node).AsGroup()
				if err != nil {
					return err
				}
				defer a.progress("consolidating", noCount).done()
				if remove {
					return group.RemoveConsolidated(cmd.Context())
				}
				return group.Consolidate(cmd.Context())
			})
		},
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "drop the consolidated metadata")
	return cmd
}
