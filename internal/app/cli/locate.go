package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/core"
)

// A chunkPlace is what locate prints.
type chunkPlace struct {
	Key    string  `json:"key"`
	Stored bool    `json:"stored"`
	Offset *int64  `json:"offset"`
	Length *int64  `json:"length"`
	Origin []int64 `json:"origin"`
	Shape  []int64 `json:"shape"`
	Note   string  `json:"note,omitempty"`
}

func (a *app) locateCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "locate LOC I,J,...",
		Short: "Show where the chunk that holds an element is stored",
		Long: `Prints the key, from the array's folder, and the byte offset and length of the chunk that
holds an element, or why it has none. It reads only indexes.`,
		Example: `  gozarr locate era5.zarr/temperature 0,360,720
  gozarr locate era5.zarr/temperature time=-1,lat=0,lon=0 --json`,
		Args:        arguments("LOC", "I,J,..."),
		Annotations: map[string]string{takesNumbers: ""},
		RunE: func(cmd *cobra.Command, args []string) error {
			arg, err := parseShape(args[1])
			if err != nil {
				return usagef("the position %q: %w", args[1], err)
			}
			ctx := cmd.Context()
			return a.reading(ctx, args[0], func(t *target) error {
				array, err := t.readable(ctx)
				if err != nil {
					return err
				}
				position, err := overlay(arg, array.Shape, array.DimensionNames)
				if err != nil {
					return err
				} else if len(arg.Lengths) < len(position) {
					return fmt.Errorf("an element needs a position on each of %d axes", len(position))
				}
				chunk, err := array.Locate(ctx, position)
				if err != nil {
					return err
				}
				place := placeOf(t, array, chunk)
				if asJSON {
					return a.printJSON(place)
				}
				_, err = fmt.Fprint(a.stdout, place)
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func placeOf(t *target, array *core.Array, c core.Chunk) chunkPlace {
	p := chunkPlace{Key: t.relative(c.Key), Stored: c.Stored, Origin: append([]int64{}, c.Origin...), Shape: append([]int64{}, c.Shape...)}
	if c.Stored {
		p.Offset, p.Length = &c.Offset, &c.Length
	}
	switch {
	case !c.Stored:
		p.Note = "the chunk is not stored, so it reads as the fill value"
	case c.Enclosed:
		p.Note = "the shard is compressed or checksummed as a whole, so the chunk has no range of its own: this is the shard's"
	case array.Transformed():
		p.Note = "the array's storage transformers map this key to other objects"
	}
	return p
}

func (p chunkPlace) String() string {
	text := fmt.Sprintf("key     %s\n", escape.Text(p.Key))
	if p.Stored {
		text += fmt.Sprintf("offset  %d\nlength  %d\n", *p.Offset, *p.Length)
	}
	if p.Note != "" {
		text += "note    " + p.Note + "\n"
	}
	return text
}
