package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/transfer"
)

// AddCopyFlags gives another program the flags of copy that say what the result is, and how
// much memory it may take. Once they are parsed, options returns what they ask for.
func AddCopyFlags(cmd *cobra.Command) (options func() transfer.Options) {
	c := &copyFlags{options: transfer.Options{Memory: transfer.DefaultMemory}}
	c.addResultFlags(cmd)
	memoryFlag(cmd, &c.options.Memory, "memory for each part")
	return c.parsed
}

// addResultFlags adds the flags that say what the result of a copy is.
func (c *copyFlags) addResultFlags(cmd *cobra.Command) {
	layoutFlags(cmd, &c.options)
	formatFlag(cmd, &c.options)
	selectFlag(cmd, &c.selection)
	whereFlag(cmd, &c.selection)
	f := cmd.Flags()
	f.Var(parsed("A,B", c.addVariables), "vars", "only these variables, with their coordinates, bounds and grid mappings")
	f.Var(parsed("N|VAR=N,...", c.addKeepBits), "keepbits", "round float variables to N bits of mantissa, sparing coordinates and missing values")
	f.StringVar(&c.options.Concat, "concat", "", "join the sources along the dimension `DIM`, or on a new axis of that name")
	levelsFlag(cmd, &c.options.Levels, "make an OME-Zarr pyramid of N levels from the finest; auto stops when a plane fits one chunk")
	complete(cmd, "concat")
	complete(cmd, "vars")
	complete(cmd, "keepbits")
}

// parsed returns what the flags ask for.
func (c *copyFlags) parsed() transfer.Options {
	opts := c.options
	opts.Select, opts.Where = c.selection.String(), c.selection.where
	opts.Resume = opts.Resume || c.parts > 0
	return opts
}

func (c *copyFlags) addVariables(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name == "" {
			return errors.New("it has to be names with commas between them")
		}
		c.options.Variables = append(c.options.Variables, name)
	}
	return nil
}

func (c *copyFlags) addKeepBits(text string) error {
	if c.options.KeepBits == nil {
		c.options.KeepBits = map[string]int{}
	}
	for term := range strings.SplitSeq(text, ",") {
		at := strings.LastIndexByte(term, '=')
		name := strings.TrimSpace(term[:max(at, 0)])
		bits, err := strconv.Atoi(strings.TrimSpace(term[at+1:]))
		if err != nil || bits < 0 || bits > 52 {
			return errors.New("it has to be from 0 to 52 bits, as in 10 or t2m=12,sst=9")
		} else if _, given := c.options.KeepBits[name]; given {
			return fmt.Errorf("%q says again what was said before", term)
		}
		c.options.KeepBits[name] = bits
	}
	return nil
}
