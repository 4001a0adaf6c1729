package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/core"
)

func (a *app) digestCommand() *cobra.Command {
	var decode bool
	cmd := &cobra.Command{
		Use:   "digest LOC",
		Short: "Print a SHA-256 of the values of each array",
		Long: `Prints a line for each array: the SHA-256 of its values as "read --format raw" gives them,
two spaces, and its path from LOC, which is empty for LOC itself.

Chunks, codecs, byte order and the Zarr version do not change a digest. It does not cover
the shape or the attributes; diff compares those too.

With --decode it is that of the values as "read --format raw --decode" gives them.`,
		Example: `  gozarr digest era5.zarr > before.txt`,
		Args:    arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.reading(cmd.Context(), args[0], func(t *target) error {
				r := a.inspection("Hashing")
				r.options.Decode = decode
				return r.end(each(cmd.Context(), r, inspect.Digests(cmd.Context(), core.As[zarr.Node](t.node), r.options), t.blame, func(d inspect.Digest) error {
					return r.print(fmt.Sprintf("%x  %s\n", d.Sum, escape.Text(d.Path)))
				}))
			})
		},
	}
	cmd.Flags().BoolVar(&decode, "decode", false, "hash what the values mean, and not the stored numbers")
	return cmd
}
