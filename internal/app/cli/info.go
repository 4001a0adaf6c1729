package cli

import (
	"bufio"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/nd"
)

func (a *app) infoCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info LOC",
		Short: "Show a group as a tree, or an array in detail",
		Long: `Shows a group as a tree, or an array in detail, with its read and write chains and
anything that blocks either. It reads only metadata. If a node's metadata cannot be
parsed, the rest is still shown, and the exit code is 1.

For an image it also shows the axes, the channels, each level's pixel size and the labels.`,
		Example: `  gozarr info era5.zarr
  gozarr info https://example.org/era5.zarr/temperature
  gozarr info era5.nc
  gozarr info plate.zip --json`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.reading(ctx, args[0], func(t *target) error {
				members, failures := a.survey(ctx, t)
				if ctx.Err() != nil {
					return ctx.Err()
				}
				w, all := bufio.NewWriter(a.stdout), findImages(ctx, t, members)
				switch {
				case asJSON:
					printNodes(w, t, members, all)
				case t.node.Entry().Array:
					printArray(w, t, all)
				default:
					printTree(w, t, members, all)
				}
				if err := w.Flush(); err != nil || len(failures) == 0 {
					return err
				}
				for _, err := range failures {
					a.fail(t.blame(err))
				}
				return errReported
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every node as JSON")
	return cmd
}

// survey returns the target and all below it. A group that cannot be listed has both a Node and an Err.
func (a *app) survey(ctx context.Context, t *target) (members []core.Member, failures []error) {
	bar := a.progress("listing", "nodes")
	defer bar.done()
	for m := range t.node.Walk(ctx) {
		bar.add(1)
		if ctx.Err() != nil {
			break
		}
		if m.Err != nil && !errors.As(m.Err, new(foreign.Unfollowed)) {
			failures = append(failures, m.Err)
		}
		if last := len(members) - 1; last >= 0 && members[last].Path == m.Path {
			members[last].Err = m.Err
		} else {
			members = append(members, m)
		}
	}
	return members, failures
}

// A nodeInfo is a node in the output of info --json. What is not understood is null.
type nodeInfo struct {
	Path       string        `json:"path"`
	NodeType   any           `json:"node_type"`
	Format     any           `json:"zarr_format"`
	Attributes jsondoc.Value `json:"attributes"`
	*arrayInfo
	Image    *imageInfo        `json:"image,omitempty"`
	Plate    *convention.Plate `json:"plate,omitempty"`
	Problems []string          `json:"problems"`
}

type arrayInfo struct {
	Shape      []int64       `json:"shape"`
	DataType   any           `json:"data_type"`
	Fill       jsondoc.Value `json:"fill_value"`
	Chunks     []any         `json:"chunks"`
	Shards     []any         `json:"shards"`
	Dimensions []any         `json:"dimension_names"`
	Axes       []string      `json:"axes,omitempty"`
	Codecs     struct {
		Read  jsondoc.Value `json:"read"`
		Write jsondoc.Value `json:"write"`
	} `json:"codecs"`
	Readable bool `json:"readable"`
	Writable bool `json:"writable"`
}

// printNodes prints JSON with a line for each node.
func printNodes(w *bufio.Writer, t *target, members []core.Member, all images) {
	separator := "{\"nodes\": [\n"
	for _, m := range members {
		n := nodeInfo{Path: t.relative(m.Path), Attributes: jsondoc.Value("{}"), Problems: problemsOf(m)}
		if m.Node != nil {
			e := m.Node.Entry()
			n.NodeType = "group"
			n.Format = e.Format
			if e.Array {
				n.NodeType = "array"
				n.arrayInfo = describeArray(m.Node.Layout())
				n.Axes = all.axes(m.Path)
			} else {
				n.Image, n.Plate = all.describe(m.Path), convention.PlateOf(e.Node)
			}
			if attrs := e.Attributes(); attrs != nil {
				n.Attributes = attrs.Value()
			}
		}
		_, _ = w.WriteString(separator)
		_, _ = w.Write(escape.JSON(jsondoc.Of(n)))
		separator = ",\n"
	}
	_, _ = w.WriteString("\n]}\n")
}

// problemsOf returns what blocks reading a node, and then what blocks only writing it.
func problemsOf(m core.Member) []string {
	var errs []error
	switch {
	case m.Node == nil:
	case m.Node.Entry().Array:
		errs = slices.Concat(m.Node.Layout().Unreadable, m.Node.Layout().Unwritable)
	default:
		errs = slices.Concat(m.Node.Entry().Unknown())
	}
	problems := []string{}
	for _, err := range append(errs, m.Err) {
		if err != nil && !slices.Contains(problems, explain(err)) {
			problems = append(problems, explain(err))
		}
	}
	return problems
}

func describeArray(l *layout.Layout) *arrayInfo {
	doc := l.Node.Doc
	info := &arrayInfo{Shape: l.Shape, DataType: declaredType(l), Fill: doc.Get("fill_value"), Readable: l.ReadError() == nil, Writable: l.WriteError() == nil}
	if l.Type.Kind() != dtype.KindInvalid {
		info.DataType = l.Type
	}
	if l.Grid != nil {
		info.Chunks, info.Shards = gridLengths(chunkGrid(l)), gridLengths(l.Grid)
	}
	for axis, name := range l.DimensionNames {
		info.Dimensions = append(info.Dimensions, nil)
		if name != "" {
			info.Dimensions[axis] = name
		}
	}
	if c := l.FirstChain(false); c != nil {
		info.Codecs.Read = c.Describe()
	}
	if c := l.FirstChain(true); c != nil {
		info.Codecs.Write = c.Describe()
	}
	return info
}

// declaredType returns the data type as the document has it.
func declaredType(l *layout.Layout) jsondoc.Value {
	if l.Node.Format == 2 {
		return l.Node.Doc.Get("dtype")
	}
	return l.Node.Doc.Get("data_type")
}

// chunkGrid is Layout.ChunkGrid, but goes by the document if the codecs do not bind.
func chunkGrid(l *layout.Layout) nd.Grid {
	grid := l.ChunkGrid()
	for codecs := l.Node.Doc.Get("codecs").List(); len(codecs) > 0 && l.FirstChain(false) == nil; {
		config := codecs[0].Object().Get("configuration").Object()
		shape, _ := config.Get("chunk_shape").Ints()
		if len(shape) == len(grid) && len(shape) > 0 && slices.Min(shape) > 0 {
			grid = nd.Regular(shape)
		}
		codecs = config.Get("codecs").List()
	}
	return grid
}

// gridLengths returns a length for each regular axis, and a list of them for any other.
func gridLengths(grid nd.Grid) []any {
	// A few bytes of metadata can stand for any number of lengths.
	const longestRun = 1 << 16
	axes := make([]any, len(grid))
	for i, axis := range grid {
		if axis.IsRegular() {
			axes[i] = axis[0].Length
			continue
		}
		lengths := []any{}
		for _, run := range axis {
			if run.Count > longestRun || len(lengths) > 16*longestRun && run.Count > 1 {
				lengths = append(lengths, []int64{run.Length, run.Count})
			} else {
				lengths = append(lengths, slices.Repeat([]any{run.Length}, int(run.Count))...)
			}
		}
		axes[i] = lengths
	}
	return axes
}
