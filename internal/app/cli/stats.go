package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// groupStats is the statistics of the arrays below a group.
type groupStats struct {
	Arrays        []inspect.Stats `json:"arrays"`
	StoredBytes   int64           `json:"stored_bytes"`
	StoredChunks  int64           `json:"stored_chunks"`
	StoredObjects int64           `json:"stored_objects"`
}

func (a *app) statsCommand() *cobra.Command {
	var where selection
	var asJSON, raw bool
	cmd := &cobra.Command{
		Use:   "stats LOC",
		Short: "Print the minimum, maximum, mean, NaN count and stored size",
		Long: `Summarizes an array, or each array below a group. Chunks that are not stored count as fill,
and NaN and NaT are left out of the minimum, maximum and mean. Text has no mean. Structs,
complex numbers and lists are summarized by their parts.

It goes by what the values mean: packing is undone, times are dates in their own calendar,
and missing values are left out and counted apart. --raw takes the stored numbers instead.
In a group, a selection applies to each array that has its dimension, and of an image
it takes only the finest level.

With a selection, the stored size is that of the objects whose chunks it touches.`,
		Example: `  gozarr stats era5.zarr
  gozarr stats era5.zarr/temperature -s time=0:24 --json
  gozarr stats era5.zarr --where time=2023-03,lat=35:70`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.reading(cmd.Context(), args[0], func(t *target) error {
				if slices.ContainsFunc(where.terms, func(t index.Term) bool { return !t.Named }) && !convention.IsImage(t.node.Entry().Node) {
					if err := t.checkArray(cmd.Context()); err != nil {
						return err
					}
				}
				r, all := a.inspection("Reading"), groupStats{Arrays: []inspect.Stats{}}
				r.options.Where, r.options.Raw = where.where, raw
				results := inspect.Summarize(cmd.Context(), core.As[zarr.Node](t.node), where.String(), r.options)
				err := each(cmd.Context(), r, results, t.blame, func(s inspect.Stats) error {
					all.add(s)
					if asJSON {
						return nil
					}
					return r.print(statsText(s))
				})
				r.progress.done()
				switch isArray := t.node.Entry().Array; {
				case err != nil || r.failed && len(all.Arrays) == 0:
				case asJSON && isArray:
					err = a.printJSON(all.Arrays[0])
				case asJSON:
					err = a.printJSON(all)
				case !isArray:
					err = r.print(fmt.Sprintf("%s: %s\n", counted(int64(len(all.Arrays)), "array"), storedText(all.StoredBytes, all.StoredChunks, all.StoredObjects)))
				}
				return r.end(err)
			})
		},
	}
	selectFlag(cmd, &where)
	whereFlag(cmd, &where)
	cmd.Flags().BoolVar(&raw, "raw", false, "summarize the stored numbers")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (g *groupStats) add(s inspect.Stats) {
	g.Arrays = append(g.Arrays, s)
	g.StoredBytes += s.StoredBytes
	g.StoredChunks += s.StoredChunks
	g.StoredObjects += s.StoredObjects
}

func statsText(s inspect.Stats) string {
	var text strings.Builder
	line := func(indent, label, value string) {
		fmt.Fprintln(&text, escape.Text(fmt.Sprintf("%s%-8s %s", indent, label, value)))
	}
	var summary func(indent string, s inspect.Summary)
	summary = func(indent string, s inspect.Summary) {
		for i, v := range []inspect.Value{s.Min, s.Max, s.Mean} {
			value, quoted := jsondoc.Value(v).Text()
			if !quoted || element.IsText(s.Type) {
				value = string(v)
			}
			if v != nil {
				line(indent, []string{"min", "max", "mean"}[i], value)
			}
		}
		if s.Type.Kind() == dtype.KindFloat || s.NaNs != nil && s.NaNs.Sign() > 0 {
			line(indent, "NaN", s.NaNs.String())
		}
		for _, part := range s.Parts {
			line(indent, part.Name, part.Type.String())
			summary(indent+"  ", part)
		}
	}
	indent := ""
	if s.Path != "" {
		indent = "  "
		fmt.Fprintln(&text, escape.Text(s.Path))
	}
	line(indent, "values", fmt.Sprintf("%d of %s, in the shape %s", s.Count, s.Type, nd.Format(s.Shape)))
	if s.Unpacked {
		line(indent, "packing", "undone")
	}
	if s.Calendar != "" {
		line(indent, "calendar", s.Calendar)
	}
	summary(indent, s.Summary)
	if s.Missing != nil && s.NaNs != nil && s.NaNs.Sign() > 0 {
		line(indent, "missing", s.Missing.String()+" (NaN included)")
	} else if s.Missing != nil {
		line(indent, "missing", s.Missing.String())
	}
	line(indent, "stored", storedText(s.StoredBytes, s.StoredChunks, s.StoredObjects))
	return text.String()
}

func storedText(bytes, chunks, objects int64) string {
	text := fmt.Sprintf("%s in %s", formatSize(bytes), counted(chunks, "chunk"))
	if objects != chunks {
		text += ", in " + counted(objects, "object")
	}
	return text
}
