package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/scan"
)

// A readJob is a selection of an array on its way to a writer.
type readJob struct {
	*app
	finder    *coordinate.Finder
	selection *coordinate.Selection
	stored    *scan.Selection
	view      scan.View // stored, or what that decodes to
	w         io.Writer

	format      string
	raw, decode bool

	// memory is what the stream may hold in values. The engine gets as much again for chunks.
	memory int64
}

func (a *app) readCommand() *cobra.Command {
	var where selection
	var format, output string
	var raw, decode bool
	memory := int64(128 << 20)
	cmd := &cobra.Command{
		Use:   "read LOC",
		Short: "Print an array's values, or save them in a file",
		Long: `Streams the selected values in bounded memory. The format follows the ending of
the output file, and is otherwise text. A file appears only once it is complete.

  text  aligned columns, for people
  json  nested lists, with "NaN", "Infinity" and "-Infinity" as strings
  csv   a line for each element, with its coordinate or position on each axis
  npy   a NumPy file; strings get a fixed length, and narrow numbers the next NumPy type
  raw   little-endian elements in C order
  png   a picture of a selection with two axes

text, csv and png show what the values mean: packing is undone, times are dates in their own
calendar, and a missing value is "--", empty or transparent. --raw gives stored numbers and positions.

json, npy and raw keep to the stored values. With --decode they are unpacked, with NaN where one
is missing. Dates are then datetime64[ns], or ISO 8601 text in json and where that type lacks them.

An image stands for its finest level. In any level, -s takes the names of the image's axes, and
--where physical units and the names of channels.`,
		Example: `  gozarr read era5.zarr/temperature -s 0,100:110,::2
  gozarr read era5.zarr/temperature --where time=2023-03,lat=52.5,lon=13.4 -o series.csv
  gozarr read era5.zarr/temperature -s time=-1 --decode -o latest.npy
  gozarr read cells.zarr/2 --where c=DAPI,z=12.5 -o nuclei.png
  gozarr read https://example.org/plate.zip/A/1/0 -s '...,[3,7,9]' -o part.npy`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var misnamed error
			if format == "" {
				format, misnamed = formatOf(output)
			}
			toTerminal := (output == "" || output == "-") && isTerminal(a.stdout)
			if toTerminal && (format == "npy" || format == "raw" || format == "png") {
				return usagef("%s is not for a terminal: give -o FILE, or redirect the output", format)
			}
			ctx := cmd.Context()
			return a.reading(ctx, args[0], func(t *target) error {
				job := readJob{app: a, format: format, raw: raw, decode: decode, memory: max(memory/2, 1<<20)}
				options := t.env.Options
				options.Memory = job.memory
				t.node = t.node.With(options)
				if err := job.pick(ctx, t, where); err != nil {
					return err
				}
				if err := cmp.Or(checkOutput(ctx, output, t.node), misnamed); err != nil {
					return err
				}
				job.limitHeap()
				return a.writeOutput(ctx, output, func(w io.Writer) error {
					job.w = w
					return job.run(ctx)
				})
			})
		},
	}
	selectFlag(cmd, &where)
	whereFlag(cmd, &where)
	cmd.Flags().BoolVar(&raw, "raw", false, "give stored numbers and positions in text, csv and png too")
	cmd.Flags().BoolVar(&decode, "decode", false, "give what the values mean in json, npy and raw too")
	choiceFlag(cmd, &format, "format", "form of the values", formats...)
	memoryFlag(cmd, &memory, "memory for values and chunks; more saves passes through a temporary file")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of stdout")
	cmd.MarkFlagsMutuallyExclusive("raw", "decode")
	return cmd
}

var formats = []string{"text", "json", "csv", "npy", "raw", "png"}

// otherFormats has the endings that promise a format that is not among ours.
var otherFormats = strings.Fields(`.nc .nc3 .nc4 .cdf .netcdf .h5 .hdf .hdf4 .hdf5 .he5 .zarr .n5 .grib .grib2 .grb .grb2 .fits .nii .mat .npz .pkl
	.parquet .parq .arrow .feather .xls .xlsx .ods .tsv .geojson .gpkg .shp .xml .html .pdf
	.tif .tiff .jpg .jpeg .jp2 .gif .bmp .webp .svg .zip .tar .gz .bz2 .xz .zst`)

func formatOf(file string) (string, error) {
	ending := strings.ToLower(filepath.Ext(filepath.Clean(file)))
	switch name := strings.TrimPrefix(ending, "."); {
	case slices.Contains(formats, name):
		return name, nil
	case ending == ".bin":
		return "raw", nil
	case slices.Contains(otherFormats, ending):
		return "", fmt.Errorf("read writes no %s files: its formats are %s (--format gives one to any name), and gozarr copy writes Zarr", ending, strings.Join(formats, ", "))
	}
	return "text", nil
}

// pick selects the elements to read.
func (j *readJob) pick(ctx context.Context, t *target, where selection) error {
	if err := j.enterImage(ctx, t); err != nil {
		return err
	}
	array, err := t.readable(ctx)
	if err != nil {
		return err
	}
	j.finder = coordinate.Around(t.node)
	if j.selection, err = j.choose(ctx, j.finder, where); err != nil {
		return err
	}
	picks := j.selection.Picks
	for _, p := range picks {
		if names := j.selection.Dimensions; p.Count == 0 && array.Shape[p.Axis] > 0 && names != nil && names[p.Axis] != "" {
			j.notef("gozarr: -s leaves none of the %d positions of %s; --where goes by coordinates", array.Shape[p.Axis], names[p.Axis])
		}
	}
	if j.format == "png" {
		picks = squeezed(picks, 2)
	}
	j.stored = scan.Select(array, picks)
	j.view = j.stored
	return picks.CheckCount()
}

// enterImage lets an image stand for its finest level.
func (j *readJob) enterImage(ctx context.Context, t *target) error {
	if t.node.Entry().Array {
		return nil
	}
	m, err := convention.ImageOf(t.node.Entry().Node, func(string) []int64 { return nil })
	if m == nil {
		return err
	}
	finest, err := t.node.Child(ctx, m.Levels[0].Path)
	if err != nil {
		return fmt.Errorf("the image's finest level: %w", err)
	}
	if t.node = finest; len(m.Levels) > 1 {
		j.notef("gozarr: reading %s, the finest of the image's %d levels", m.Levels[0].Path, len(m.Levels))
	}
	return nil
}

// limitHeap keeps the collector from letting garbage double the memory.
func (j readJob) limitHeap() {
	const overhead = 48 << 20
	// A chunk that is large, or whose size is not known, is let through whatever the memory.
	size := j.stored.Core.FirstChain(false).Leaf().Bytes()
	if limit := 2*min(j.memory, 1<<61) + overhead; j.view.Type().Size() > 0 && size <= j.memory/2 {
		debug.SetMemoryLimit(min(limit, debug.SetMemoryLimit(-1)))
	}
}

func (j readJob) run(ctx context.Context) error {
	switch j.format {
	case "text", "csv":
		return j.printTable(ctx)
	case "png":
		return j.printPNG(ctx)
	}
	if err := j.decodeIfAsked(ctx); err != nil {
		return err
	}
	switch t := j.view.Type(); j.format {
	case "json":
		return j.print(ctx, display.JSON(j.w, display.Selection{Type: t, Picks: j.stored.Picks}), t)
	case "raw":
		return j.print(ctx, display.Raw(j.w), t)
	}
	return j.printNPY(ctx)
}

// print streams the values to a printer, as type t.
func (j readJob) print(ctx context.Context, printer display.Printer, t dtype.Type) error {
	bar := j.progress("reading", "")
	defer bar.done()
	if isTerminal(j.w) {
		bar.done() // the values show the progress
	}
	// Small steps keep a conversion in bounds, which a view could not: it may make a chunk far larger.
	from, step := j.view.Type(), int(element.Fitting(t, 4<<20))
	var converted element.Buffer
	r := scan.NewJob(j.memory, bar.set).Reader(j.view)
	err := r.Stream(ctx, j.memory, func(values dtype.Values) error {
		for at, n := 0, element.Len(from, values); at < n; at += step {
			size := min(step, n-at)
			part := element.Slice(from, values, at, at+size)
			if t != from {
				out := converted.Take(t, size)
				if err := element.Convert(t, out, from, part); err != nil {
					return err
				}
				part = out
			}
			if err := printer.Print(ctx, part); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return printer.End(ctx)
}
