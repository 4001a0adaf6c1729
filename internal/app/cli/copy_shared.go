package cli

import (
	"github.com/spf13/cobra"

	"github.com/zarr/zarr/transfer"
)

// AddCopyFlags gives another program the flags of copy that say what the result is, and how
// much memory it may take. Once they are parsed, options returns what they ask for.
func AddCopyFlags(cmd *cobra.Command) (options func() transfer.Options) {
	c := &copyFlags{options: transfer.Options{Memory: transfer.DefaultMemory}}
	layoutFlags(cmd, &c.options)
	selectFlag(cmd, &c.selection)
	sizeFlag(cmd, &c.options.Memory, "memory", "memory for each part")
	return func() transfer.Options {
		c.options.Select = c.selection.String()
		return c.options
	}
}
