package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/location"
)

func (a *app) verifyCommand() *cobra.Command {
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "verify LOC",
		Short: "Decode everything, and report what is damaged, stale or stray",
		Long: `Decodes every stored chunk, going by each node's own documents, and lists all that it finds.

Errors give the exit code 1:
  damaged         a chunk, a shard or a document does not decode
  unreadable      something could not be checked: an unknown codec, a failed request
  stale           consolidated metadata disagrees with the documents, or v2 with v3
  unfinished      a copy has left its journal, or an append its record
  inconsistent    a dataset has a dimension of two lengths, dates that repeat or turn
                  back, or packing that cannot be undone

Warnings do so only with --strict, since every value reads as it should:
  stray           a chunk outside the shape, a foreign file, what a killed writer left
  nonstandard     a departure from the specification, which other readers may refuse
  unconventional  bounds or coordinates that are absent, misshapen or out of order, or
                  time units that give no dates

Consolidated metadata above LOC is checked if --root is given. Where the store cannot list,
every possible chunk is asked for, and stray keys do not show. A chunk without a checksum
can be damaged and still decode.`,
		Example: `  gozarr verify era5.zarr
  gozarr verify s3://bucket/era5.zarr --json > report.json`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			v := &verification{inspection: a.inspection("Verifying"), asJSON: asJSON}
			totals, err := v.run(cmd.Context(), args[0], location.Search())
			if errors.Is(err, fs.ErrNotExist) && a.root == "" {
				// The node may be in consolidated metadata above it, and nowhere else.
				if found, retry := v.run(cmd.Context(), args[0], location.FindRoot()); retry == nil {
					totals, err = found, nil
				}
			}
			v.progress.done()
			if err == nil {
				v.failed = totals.Errors > 0 || strict && totals.Warnings > 0
				err = v.conclude(totals)
			}
			return v.end(err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 for warnings too")
	return cmd
}

// A verification prints findings as they come, also in JSON, since there may be millions.
type verification struct {
	*inspection
	asJSON  bool
	printed int
	err     error // of printing
}

func (v *verification) run(ctx context.Context, loc string, search location.Option) (inspect.Totals, error) {
	t, err := v.app.place(ctx, loc, search, v.app.atOption())
	if err != nil {
		return inspect.Totals{}, err
	}
	defer t.Close()
	totals, err := inspect.Verify(ctx, t.Store, t.Path, inspect.VerifyOptions{Options: v.options, Report: func(f inspect.Finding) {
		// Keys start at the location, so that of consolidated metadata above it starts with "..".
		if key, err := filepath.Rel(t.Path, f.Key); err == nil {
			f.Key = filepath.ToSlash(key)
		}
		v.err = cmp.Or(v.err, v.print(v.format(f)))
	}}, t.options...)
	return totals, t.blame(err)
}

const findingsStart = "{\n  \"findings\": ["

func (v *verification) format(f inspect.Finding) string {
	severity, message := "warning", explain(f.Err)
	if f.Kind.IsError() {
		severity = "error"
	}
	v.printed++
	if !v.asJSON {
		return escape.Text(fmt.Sprintf("%s: %s: %s: %s", severity, f.Key, f.Kind, message)) + "\n"
	}
	before := ","
	if v.printed == 1 {
		before = findingsStart
	}
	return before + "\n    " + string(escape.JSON(jsondoc.Of(map[string]any{"severity": severity, "key": f.Key, "kind": f.Kind, "message": message})))
}

func (v *verification) conclude(t inspect.Totals) error {
	if v.err != nil {
		return v.err
	}
	if !t.Listed {
		v.app.notef("gozarr: the store cannot list, so stray keys and nodes that are not consolidated would not show")
	}
	if !v.asJSON {
		return v.print(fmt.Sprintf("%s, %s, %s decoded, %s: %s, %s\n", counted(t.Groups, "group"), counted(t.Arrays, "array"),
			counted(t.Chunks, "chunk"), formatSize(t.Bytes), counted(t.Errors, "error"), counted(t.Warnings, "warning")))
	}
	end := "\n  ],"
	if v.printed == 0 {
		end = findingsStart + "],"
	}
	rest := jsondoc.Of(t).Object().With("ok", jsondoc.Of(!v.failed)).Value().Indented()
	return v.print(end + string(rest[1:]))
}
