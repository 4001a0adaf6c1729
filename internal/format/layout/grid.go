package layout

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

const gridPointer = "/chunk_grid"

func (l *Layout) parseGrid() error {
	e, err := chain.ParseEntry(l.Node.Doc.Get("chunk_grid"), gridPointer)
	if err != nil {
		return err
	}
	config := e.Config.Object()
	switch e.Name {
	case "regular":
		return l.regularGrid(config.Get("chunk_shape"), "chunk_shape")
	case "rectilinear":
		if kind, _ := config.Get("kind").Text(); kind != "inline" {
			return &fault.Unsupported{Kind: "kind of rectilinear grid", Name: kind, Pointer: gridPointer + "/configuration/kind"}
		}
		return l.rectilinearGrid(config.Get("chunk_shapes").List())
	}
	return &fault.Unsupported{Kind: "chunk grid", Name: e.Name, Pointer: gridPointer}
}

func (l *Layout) regularGrid(v jsondoc.Value, field string) error {
	shape, ok := v.Listed().Ints()
	if !ok || len(shape) != len(l.Shape) {
		return fmt.Errorf("%s has to be a list of %d integers, one for each axis", field, len(l.Shape))
	}
	for i, length := range shape {
		if length < 0 || length == 0 && l.Shape[i] > 0 {
			return fmt.Errorf("%s has the length %d on axis %d, which has %d elements", field, length, i, l.Shape[i])
		}
	}
	l.Grid = nd.Regular(shape)
	return nil
}

func (l *Layout) rectilinearGrid(axes []jsondoc.Value) error {
	if axes == nil || len(axes) != len(l.Shape) {
		return fmt.Errorf("chunk_shapes has to be a list of %d items, one for each axis", len(l.Shape))
	}
	grid := make(nd.Grid, len(axes))
	for i, v := range axes {
		bad := fmt.Errorf("chunk_shapes/%d has to be a positive length, or a list of lengths and [length, count] pairs", i)
		if length, ok := v.Int(); ok && length > 0 {
			grid[i] = nd.Axis{{Length: length}}
			continue
		} else if !v.IsList() {
			return bad
		}
		for _, item := range v.List() {
			run, ok := item.Ints()
			if !item.IsList() {
				run = []int64{0, 1}
				run[0], ok = item.Int()
			}
			if !ok || len(run) != 2 || slices.Min(run) < 1 {
				return bad
			}
			var err error
			if grid[i], err = grid[i].Append(run[0], run[1]); err != nil {
				return fmt.Errorf("chunk_shapes/%d: %w", i, err)
			}
		}
		if grid[i].End() < l.Shape[i] {
			return fmt.Errorf("chunk_shapes/%d covers %d elements, but the axis has %d", i, grid[i].End(), l.Shape[i])
		}
		if len(grid[i]) == 0 {
			grid[i], _ = grid[i].Append(1, 1)
		}
	}
	l.Grid = grid
	return nil
}

// Rectilinear reports whether some axis lists its lengths.
func (l *Layout) Rectilinear() bool {
	return slices.ContainsFunc(l.Grid, func(a nd.Axis) bool { return !a.IsRegular() })
}

// Resized returns the array's documents with another shape. An axis that lists
// its lengths gains one more if it has to.
func (l *Layout) Resized(n *meta.Node, shape []int64) *meta.Node {
	n = n.With("shape", jsondoc.Of(shape))
	grid := n.Doc.Get("chunk_grid").Object()
	config := grid.Get("configuration").Object()
	axes := config.Get("chunk_shapes").List()
	for i, v := range axes {
		end := l.Grid[i].End()
		if v.IsList() && len(v.List()) == 0 {
			end = 0
		}
		if more := shape[i] - end; more > 0 {
			if l.read.Cells != nil {
				// Whatever the cells of a shard are, they divide every length that there is.
				var unit int64
				for _, run := range l.Grid[i] {
					unit = nd.GCD(unit, run.Length)
				}
				more = nd.CeilDiv(more, unit) * unit
			}
			axes[i] = jsondoc.ListOf(append(v.List(), jsondoc.Of(more))...)
			config = config.With("chunk_shapes", jsondoc.ListOf(axes...))
			n = n.With("chunk_grid", grid.With("configuration", config.Value()).Value())
		}
	}
	return n
}
