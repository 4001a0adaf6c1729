package scan_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store/memstore"
)

// arrays are the parts of a view of the type to.
type arrays struct {
	all []*core.Array
	to  dtype.Type
}

func (a arrays) Len() int                      { return len(a.all) }
func (a arrays) Name(i int) string             { return fmt.Sprint("part ", i) }
func (a arrays) Tiling(i int) *scan.Tiling     { return scan.Whole(a.all[i]).Tiling().Detached() }
func (a arrays) Confirm(context.Context) error { return nil }

func (a arrays) Select(_ context.Context, i int, picks index.Picks) (scan.View, scan.ConvertFunc, error) {
	v := scan.Select(a.all[i], picks)
	if v.Type() == a.to {
		return v, nil, nil
	}
	return v, func(t scan.Tile, src dtype.Values) error { return element.Convert(a.to, t.Values, v.Type(), src) }, nil
}

// drawJoin returns parts in any layouts, and one flat array of the same values.
func drawJoin(t *proptest.T) (parts arrays, axis int, isNew bool, flat *core.Array) {
	shape, typ := drawShape(t), drawType(t)
	axis, parts.to = t.IntN(len(shape)+1), typ
	isNew = axis == len(shape) || t.OneIn(3)
	if typ == dtype.Int16 && t.OneIn(2) {
		parts.to = dtype.Float64
	}
	whole := slices.Clone(shape)
	if isNew {
		whole = slices.Insert(whole, axis, 1)
	}
	along, boxes := axis, []nd.Box{}
	whole[along] = 0
	for range t.Between(1, 4) {
		b := nd.Whole(slices.Clone(whole))
		b.Origin[along], b.Shape[along] = whole[along], 1
		if !isNew {
			shape[axis] = t.Between(1, 7)
			b.Shape[along] = shape[axis]
		}
		whole[along] += b.Shape[along]
		parts.all, boxes = append(parts.all, drawArray(t, slices.Clone(shape), typ)), append(boxes, b)
		if !isNew && t.OneIn(4) {
			shape[axis] = 0
			parts.all, boxes = append(parts.all, emptyArray(t, slices.Clone(shape), typ)), append(boxes, nd.Box{})
		}
	}
	flat = emptyArray(t, whole, parts.to)
	for i, a := range parts.all {
		if boxes[i].Shape != nil {
			values := element.Make(parts.to, boxes[i].Len())
			check(scan.Convert(scan.Whole(a), parts.to).Read(t.Context(), scan.Tile{Box: nd.Whole(a.Shape), Values: values}))
			check(flat.WriteFrom(t.Context(), boxes[i].Selection(), values))
		}
	}
	return parts, axis, isNew, flat
}

func emptyArray(t *proptest.T, shape []int64, typ dtype.Type) *core.Array {
	spec := zarr.ArraySpec{Shape: shape, DataType: typ, ChunkShape: nd.Greatest(shape, slices.Repeat([]int64{1}, len(shape)))}
	return readable(must(zarr.CreateArray(t.Context(), memstore.New(), "", spec)))
}

func streamed(t *proptest.T, v scan.View) (all []string) {
	if t.OneIn(2) {
		v = v.Within(budget.New(2, 2, drawMemory(t)))
	}
	memory := drawMemory(t)
	check(scan.NewJob(memory, nil).Reader(v).Stream(t.Context(), memory, func(values dtype.Values) error {
		all = append(all, texts(v.Type(), values)...)
		return nil
	}))
	return all
}

func TestAJoinedViewReadsAsOneFlatArray(t *testing.T) {
	proptest.Check(t, 150, func(t *proptest.T) {
		parts, axis, isNew, flat := drawJoin(t)
		picks := drawPicks(t, flat.Shape)
		if slices.ContainsFunc(picks, func(p index.Pick) bool { return p.Width > 1 }) {
			picks = index.Box(nil, flat.Shape)
		}
		join := scan.Join
		if isNew {
			join = scan.Stack
		}
		v := join(parts, axis, parts.to, flat.Fill).View(picks)
		if got, want := streamed(t, v), plainRead(t, flat, picks); !slices.Equal(got, want) {
			t.Fatalf("along %d of %v, %v gives\n%.500v\nwant\n%.500v", axis, flat.Shape, picks, got, want)
		}
		// With no listing to go by, a job for what is stored has to be given every element.
		var given atomic.Int64
		must(scan.NewJob(drawMemory(t), nil).Reader(v).Stored(t.Context(), func(tile scan.Tile) { given.Add(int64(tile.Len())) },
			func(o scan.Object, _ int64) error { return o.Failure }))
		if n, _ := picks.Len(); given.Load() < n {
			t.Fatalf("%d of %d elements were given", given.Load(), n)
		}
	})
}
