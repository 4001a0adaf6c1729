package cli

import (
	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/app/sample"
	"github.com/zarr/zarr/location"
)

func (a *app) sampleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sample LOC",
		Short: "Write a small dataset to try things on",
		Long: `Writes 120 days of weather on a made-up planet, about 8 MB, as xarray would in Zarr v2:
coordinate arrays, a chunk for each day's map, and consolidated metadata.`,
		Example: `  gozarr sample maps.zarr`,
		Args:    arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.withoutRoot().place(cmd.Context(), args[0], location.Create())
			if err != nil {
				return err
			}
			if err := sample.Write(cmd.Context(), t.Store); err != nil {
				_ = t.Abort()
				return t.blame(err)
			}
			return t.blame(t.Close())
		},
	}
}
