package rechunk

import (
	"context"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store/memstore"
)

func TestAnyViewIsStoredInPartsAndPasses(t *testing.T) {
	const side = 64
	ctx := t.Context()
	values := make([]int16, side*side)
	for i := range values {
		values[i] = int16(i)
	}
	from := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{side, side}, ChunkShape: []int64{1, side}, DataType: dtype.Int16}))
	check(t, zarr.Write(ctx, from, values))
	spec := zarr.ArraySpec{Shape: from.Shape(), ChunkShape: []int64{side, 1}, DataType: dtype.Float32, Compressors: []codec.Config{}}
	to := must(zarr.CreateArray(ctx, memstore.New(), "", spec))

	view := scan.Convert(scan.Whole(readable(from)), dtype.Float32)
	p := must(NewPlan(ctx, Job{From: view, Survey: must(scan.TakeSurvey(ctx, view, 1<<20)), To: readable(to), Memory: 16 << 10}))
	if p.Summary().Passes < 2 {
		t.Fatalf("the plan has one pass: %s", describePlan(p, nil))
	}
	for _, tasks := range []Span{{40, p.Tasks()}, {0, 40}} {
		must(p.Run(ctx, Work{Tasks: tasks, Temp: memstore.New(), MayStore: context.Cause, Progress: func(_, _ float64) {}}))
	}
	for i, x := range must(zarr.Read[float32](ctx, to)) {
		if x != float32(i) {
			t.Fatalf("element %d is %v", i, x)
		}
	}
}
