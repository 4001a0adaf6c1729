package cli

import (
	"context"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// A readJob is a selection of an array on its way to a writer.
type readJob struct {
	*app
	view *scan.Selection
	w    io.Writer

	// memory is what the stream may hold in values. The engine gets as much again for chunks.
	memory int64
}

func (a *app) readCommand() *cobra.Command {
	var where selection
	var format, output string
	memory := int64(128 << 20)
	cmd := &cobra.Command{
		Use:   "read LOC",
		Short: "Print an array's values, or save them in a file",
		Long: `Streams the selected values in bounded memory. The format follows the ending of
the output file, and is otherwise text. A file appears only once it is complete.

  text  aligned columns, for people
  json  nested lists, with "NaN", "Infinity" and "-Infinity" as strings
  csv   a line for each element, with its position on each axis
  npy   a NumPy file; strings get a fixed length, and narrow numbers the next NumPy type
  raw   little-endian elements in C order
  png   a picture of a selection with two axes`,
		Example: `  gozarr read era5.zarr/temperature -s 0,100:110,::2
  gozarr read era5.zarr/temperature -s lat=5,lon=7 -o series.csv
  gozarr read https://example.org/plate.zip/A/1/0 -s '...,[3,7,9]' -o part.npy`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format == "" {
				format = formatOf(output)
			}
			toTerminal := (output == "" || output == "-") && isTerminal(a.stdout)
			if toTerminal && (format == "npy" || format == "raw" || format == "png") {
				return usagef("%s is not for a terminal: give -o FILE, or redirect the output", format)
			}
			ctx := cmd.Context()
			return a.reading(ctx, args[0], func(t *target) error {
				job := readJob{app: a, memory: max(memory/2, 1<<20)}
				options := t.env.Options
				options.Memory = job.memory
				t.node = t.node.With(options)
				array, err := t.readable(ctx)
				if err != nil {
					return err
				}
				picks, err := index.Resolve(where.terms, array.Shape, array.DimensionNames)
				if err != nil {
					return err
				}
				if err := picks.CheckCount(); err != nil {
					return err
				}
				job.view = scan.Select(array, picks)
				if err := checkOutput(ctx, output, t.node); err != nil {
					return err
				}
				job.limitHeap()
				return a.writeOutput(ctx, output, func(w io.Writer) error {
					job.w = w
					return job.run(ctx, format)
				})
			})
		},
	}
	selectFlag(cmd, &where)
	choiceFlag(cmd, &format, "format", "form of the values", "text", "json", "csv", "npy", "raw", "png")
	sizeFlag(cmd, &memory, "memory", "memory for values and chunks; more saves passes through a temporary file")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of stdout")
	return cmd
}

func formatOf(file string) string {
	switch ending := strings.ToLower(filepath.Ext(file)); ending {
	case ".json", ".csv", ".npy", ".raw", ".png":
		return ending[1:]
	case ".bin":
		return "raw"
	}
	return "text"
}

// limitHeap keeps the collector from letting garbage double the memory.
func (j readJob) limitHeap() {
	const overhead = 48 << 20
	// A chunk that is large, or whose size is not known, is let through whatever the memory.
	size := j.view.Core.FirstChain(false).Leaf().Bytes()
	if limit := 2*min(j.memory, 1<<61) + overhead; j.view.Type().Size() > 0 && size <= j.memory/2 {
		debug.SetMemoryLimit(min(limit, debug.SetMemoryLimit(-1)))
	}
}

func (j readJob) run(ctx context.Context, format string) error {
	s := display.Selection{Type: j.view.Type(), Picks: j.view.Picks, Dimensions: j.view.Core.DimensionNames}
	switch format {
	case "json":
		return j.print(ctx, display.JSON(j.w, s), s.Type)
	case "csv":
		return j.print(ctx, display.CSV(j.w, s, isTerminal(j.w)), s.Type)
	case "raw":
		return j.print(ctx, display.Raw(j.w), s.Type)
	case "npy":
		return j.printNPY(ctx)
	case "png":
		return j.printPNG(ctx)
	}
	return j.print(ctx, display.Text(j.w, s), s.Type)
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

func (j readJob) printNPY(ctx context.Context) error {
	t, err := j.numPyType(ctx)
	if err != nil {
		return err
	}
	header, err := npy.AppendHeader(nil, t, j.view.Picks.Shape())
	if err != nil {
		return err
	}
	if t != j.view.Type() {
		j.notef("gozarr: NumPy has no %s, so the values are saved as %s", j.view.Type(), t)
	}
	printer := display.Raw(j.w)
	if err := printer.Print(ctx, dtype.Values{Bytes: header}); err != nil {
		return err
	}
	return j.print(ctx, printer, t)
}

// numPyType returns a type of NumPy's that holds the values, if there is one, and else their own.
func (j readJob) numPyType(ctx context.Context) (dtype.Type, error) {
	t := j.view.Type()
	switch t.Kind() {
	case dtype.KindString:
		length, err := j.longest(ctx, utf8.RuneCountInString)
		if err != nil {
			return t, err
		}
		return dtype.FixedString(length)
	case dtype.KindBytes:
		length, err := j.longest(ctx, func(s string) int { return len(s) })
		if err != nil {
			return t, err
		}
		return dtype.FixedBytes(length)
	}
	if _, ok := element.NumPyCode(t); !ok {
		for _, wider := range []dtype.Type{dtype.Uint8, dtype.Int8, dtype.Float32, dtype.Complex64} {
			if element.Lossless(wider, t) {
				return wider, nil
			}
		}
	}
	return t, nil
}

// longest measures the selected strings, and returns at least 1.
func (j readJob) longest(ctx context.Context, length func(string) int) (int, error) {
	bar := j.progress("measuring", "")
	defer bar.done()
	most := 1
	err := scan.NewJob(j.memory, bar.set).Reader(j.view).Blocks(ctx, func(t scan.Tile) error {
		for _, s := range t.Values.Strings {
			most = max(most, length(s))
		}
		return nil
	})
	return most, err
}
