package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// wantMeans fails unless each level of an int32 image is the mean of the one before, and returns their number.
func wantMeans(t testing.TB, s store.Store) int {
	t.Helper()
	read := func(path string) []int32 {
		return must(zarr.Read[int32](t.Context(), must(zarr.OpenArray(t.Context(), s, path))))
	}
	levels := imageAt(t, s, "").Levels
	for i, coarse := range levels[1:] {
		fine := levels[i]
		sums, counts := make([]float64, nd.Whole(coarse.Shape).Len()), make([]float64, nd.Whole(coarse.Shape).Len())
		for n, x := range read(fine.Path) {
			var to int64
			for axis, at := range nd.Whole(fine.Shape).Position(int64(n)) {
				to = to*coarse.Shape[axis] + at/int64(coarse.Scale[axis]/fine.Scale[axis])
			}
			sums[to] += float64(x)
			counts[to]++
		}
		for n, x := range read(coarse.Path) {
			if want := math.RoundToEven(sums[n] / counts[n]); float64(x) != want {
				t.Fatalf("level %s has %d at %v, want %v", coarse.Path, x, nd.Whole(coarse.Shape).Position(int64(n)), want)
			}
		}
	}
	return len(levels)
}

// inParts does a job as several machines would, of which some are lost.
func inParts(t testing.TB, plan func() *transfer.Plan, parts int, lost func() bool) {
	for k := range parts {
		p := plan()
		check(t, p.Begin(t.Context()))
		if from, to := p.Share(parts-1-k, parts); !lost() {
			check(t, p.Run(t.Context(), from, to))
		}
	}
	check(t, plan().Publish(t.Context()))
}

func TestAPyramidIsTheSameHoweverItIsMade(t *testing.T) {
	proptest.Check(t, 25, func(t *proptest.T) {
		ctx, rank := t.Context(), 2+t.IntN(2)
		draw := func(least, most int64) (shape []int64) {
			for range rank {
				shape = append(shape, t.Between(least, most))
			}
			return shape
		}
		src, shape := memstore.New(), draw(1, map[int]int64{2: 70, 3: 18}[rank])
		a := counting(t, src, "", zarr.ArraySpec{Shape: shape, ChunkShape: draw(3, 40)})
		if t.OneIn(2) {
			for key := range testkit.Contents(t, src) {
				if strings.HasPrefix(key, "c/0/") {
					check(t, src.Delete(ctx, key, store.Condition{}))
				}
			}
		}
		opts := transfer.Options{Levels: 1 + t.IntN(6), Chunks: lengths(draw(3, 9)...), Resume: true}
		if t.OneIn(2) {
			opts.Shards = lengths(slices.Clone(opts.Chunks.Lengths)...)
			opts.Shards.Lengths[0] *= 3
		}
		want := copied(t, src, opts)
		sameValues(t, values(t, want, "0"), must(a.ReadValues(ctx)))
		wantMeans(t, want)

		dst, finest, roomy := memstore.New(), opts, opts
		opts.Memory = 1
		var tight *rechunk.MemoryError
		if _, err := transfer.NewPlan(ctx, node(t, src, ""), dst, "", opts); !errors.As(err, &tight) {
			t.Fatal(err)
		}
		opts.Memory = tight.Least
		parts, lost := 1+t.IntN(3), func() bool { return t.OneIn(3) }
		inParts(t, func() *transfer.Plan { return must(transfer.NewPlan(ctx, node(t, src, ""), dst, "", opts)) }, parts, lost)
		sameBytes(t, dst, want)
		check(t, transfer.Copy(ctx, node(t, src, ""), dst, "", roomy)) // which compares

		finest.Levels = 1
		inPlace := copied(t, src, finest)
		later := transfer.Options{Levels: opts.Levels, Resume: true}
		inParts(t, func() *transfer.Plan { return must(transfer.NewPyramidPlan(ctx, node(t, inPlace, ""), later)) }, parts, lost)
		sameBytes(t, inPlace, want)
	})
}

func TestTheFinestLevelIsReadOnce(t *testing.T) {
	src := watch(memstore.New(), -1)
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{3, 100, 90}, ChunkShape: []int64{1, 2, 90}}) // strips, as a TIFF has them
	clear(src.gets)
	dst := watch(memstore.New(), -1)
	check(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", transfer.Options{Levels: transfer.AutoLevels, Chunks: lengths(1, 16, 16)}))
	if reads, again := chunkRequests(src.gets), chunkRequests(dst.gets); reads != 150 || again != 0 {
		t.Errorf("the copy reads 150 chunks %d times, and %d of its own", reads, again)
	}
	clear(dst.gets)
	check(t, transfer.Pyramid(t.Context(), node(t, dst, ""), transfer.Options{}))
	for key, n := range dst.gets {
		if strings.HasPrefix(key, "0/c/") && n > 1 {
			t.Errorf("%s is read %d times", key, n)
		}
	}
	if n := wantMeans(t, dst); n != 4 {
		t.Errorf("it has %d levels", n)
	}
}

func TestLevelsFollowTheSpacingAndLabelsFollowTheImage(t *testing.T) {
	src := memstore.New()
	putImage(t, src, "", "czyx", "", resolution{[]int64{2, 5, 9, 8}, []float64{1, 2, 1, 1}, []float64{0, 10, 0, 0}}, resolution{shape: []int64{2, 5, 3, 3}, scale: []float64{1, 2, 3, 3}})
	putImage(t, src, "labels/a", "zyx", "", resolution{shape: []int64{5, 9, 8}, scale: []float64{1, 1, 1}})
	dst := copied(t, src, transfer.Options{Levels: 3})
	for path, want := range map[string]string{
		"":         "czyx | [2 5 9 8] [1 2 1 1] [0 10 0 0] 1 | [2 5 5 4] [1 2 2 2] [0 10 0.5 0.5] 6 | [2 3 3 2] [1 4 4 4] [0 11 1.5 1.5] 51",
		"labels/a": "zyx | [5 9 8] [1 1 1] [0 0 0] 1 | [5 5 4] [1 2 2] [0 0.5 0.5] 1 | [3 3 2] [2 4 4] [0.5 1.5 1.5] 1",
	} {
		if got := describeLevels(t, dst, path); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	check(t, transfer.Pyramid(t.Context(), node(t, src, ""), transfer.Options{Levels: 3}))
	for _, path := range []string{"", "labels/a"} {
		wantAttributes(t, src, path, attributesOf(t, dst, path))
		sameValues(t, values(t, src, strings.TrimPrefix(path+"/2", "/")), values(t, dst, strings.TrimPrefix(path+"/2", "/")))
	}
}

func TestAMeanLeavesOutMissingValues(t *testing.T) {
	src := memstore.New()
	spec := zarr.ArraySpec{Shape: []int64{2, 4}, DataType: dtype.Int32, DimensionNames: []string{"lat", "lon"}, Attributes: map[string]any{"_FillValue": -9999}}
	check(t, zarr.Write(t.Context(), must(zarr.CreateArray(t.Context(), src, "", spec)), []int32{10, -9999, -9999, -9999, 20, -9999, -9999, -9999}))
	got := must(zarr.Read[int32](t.Context(), must(zarr.OpenArray(t.Context(), copied(t, src, transfer.Options{Levels: 2}), "1"))))
	if !slices.Equal(got, []int32{15, -9999}) {
		t.Errorf("got %v", got)
	}
}

func TestAnInterruptedPyramidIsAValidImageAndResumes(t *testing.T) {
	ctx, plain := t.Context(), memstore.New()
	counting(t, plain, "", zarr.ArraySpec{Shape: []int64{10, 10}, ChunkShape: []int64{4, 4}})
	for _, format := range []int{2, 3} {
		fresh := func() store.Store {
			s := copied(t, plain, transfer.Options{Levels: 4, Format: format})
			check(t, must(zarr.OpenGroup(ctx, s, "")).Consolidate(ctx))
			return s
		}
		opts, want := transfer.Options{Levels: 3, Chunks: lengths(3, 3)}, fresh()
		check(t, transfer.Pyramid(ctx, node(t, want, ""), opts))
		if opts.Resume = true; strings.Contains(keys(t, want), "3/") || strings.Contains(keys(t, want), ".gozarr") {
			t.Fatalf("it has the keys %s", keys(t, want))
		}
		for cut := 0; ; cut++ {
			s := fresh()
			err := transfer.Pyramid(ctx, node(t, watch(s, cut), ""), opts)
			if err == nil {
				break
			}
			wantMeans(t, s)
			if err := transfer.Pyramid(ctx, node(t, s, ""), opts); err != nil {
				t.Fatalf("after %d changes: %v", cut, err)
			}
			sameBytes(t, s, want)
		}
	}
}

func TestTwoProcessesThatFinishLevelsWithoutLocksLoseNone(t *testing.T) {
	ctx, plain := t.Context(), memstore.New()
	counting(t, plain, "", zarr.ArraySpec{Shape: []int64{10, 10}, ChunkShape: []int64{5, 5}})
	fresh := func() store.Store { return streamed{copied(t, plain, transfer.Options{Levels: 3})} }
	opts, want := transfer.Options{Levels: 2, Chunks: lengths(3, 3), Resume: true}, fresh()
	check(t, transfer.Pyramid(ctx, node(t, want, ""), opts))
	for turn := int64(1); ; turn++ {
		// The other process does it all while this one waits to ask for something.
		s := fresh()
		var requests atomic.Int64
		var failure error
		slow := hookstore.Wrap(s, func(request string, do func() error) error {
			if asks := !strings.HasPrefix(request, "delete") || strings.Contains(request, ".gozarr"); asks && requests.Add(1) == turn {
				failure = transfer.Pyramid(ctx, node(t, s, ""), opts)
			}
			return do()
		})
		_ = transfer.Pyramid(ctx, must(zarr.OpenNode(ctx, slow, "", zarr.WithConcurrency(1))), opts) // it may find its work gone
		check(t, failure)
		for _, level := range []string{"0", "1"} {
			sameValues(t, values(t, s, level), values(t, want, level))
		}
		if got, want := node(t, s, "").Attributes(), node(t, want, "").Attributes(); !reflect.DeepEqual(got, want) {
			t.Fatalf("at request %d the attributes end as %v", turn, got)
		}
		if requests.Load() < turn {
			return
		}
	}
}

func TestAnInterruptedCopyWithLevelsResumes(t *testing.T) {
	src := cells(t)
	opts := transfer.Options{Levels: 3, Format: 3, Chunks: transfer.Shape{Names: []string{"x", "y"}, Lengths: []int64{6, 8}}}
	want := copied(t, src, opts)
	for cut := 1; ; cut += 7 {
		dst, again := memstore.New(), opts
		if transfer.Copy(t.Context(), node(t, src, ""), watch(dst, cut), "", opts) == nil {
			break
		}
		again.Resume = true
		check(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", again))
		sameBytes(t, dst, want)
	}
	opts.Overwrite = true
	dst := cells(t)
	check(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", opts))
	sameBytes(t, dst, want)

	opts.Overwrite, opts.Resume = false, true
	check(t, dst.Delete(t.Context(), "2/c/0/0/0/0", store.Condition{}))
	wantError(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", opts), "values differ")
}

func TestUnfinishedLevelsAreNotOfAnotherImage(t *testing.T) {
	ctx, s := t.Context(), cells(t)
	wantError(t, transfer.Pyramid(ctx, node(t, watch(s, 3), ""), transfer.Options{Levels: 3}), errCut.Error())
	if err := transfer.Pyramid(ctx, node(t, s, ""), transfer.Options{Levels: 3}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got the error %v", err)
	}
	if got := keys(t, copied(t, s, transfer.Options{})); got != keys(t, cells(t)) {
		t.Errorf("its copy has the keys %s", got)
	}
	check(t, zarr.Write(ctx, must(zarr.OpenArray(ctx, s, "0")), []int32{77}, zarr.At(0), zarr.At(0), zarr.At(0), zarr.At(0)))
	wantError(t, transfer.Pyramid(ctx, node(t, s, ""), transfer.Options{Levels: 3, Resume: true}), "different job")
	check(t, transfer.Pyramid(ctx, node(t, s, ""), transfer.Options{Levels: 3, Overwrite: true}))
	wantMeans(t, s)
}

func TestLevelsThatCannotBeMadeAreRefused(t *testing.T) {
	for want, spec := range map[string]zarr.ArraySpec{
		"two to five axes":      {Shape: []int64{8}, DataType: dtype.Uint8},
		"order of an image":     {Shape: []int64{8, 8, 3}, DataType: dtype.Uint8, DimensionNames: []string{"y", "x", "c"}},
		"cannot be downsampled": {Shape: []int64{8, 8}, DataType: dtype.String},
	} {
		src := memstore.New()
		must(zarr.CreateArray(t.Context(), src, "a", spec))
		wantError(t, transfer.Copy(t.Context(), node(t, src, "a"), memstore.New(), "", transfer.Options{Levels: 2}), want)
		wantError(t, transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", transfer.Options{Levels: 2}), "no image")
		wantError(t, transfer.Pyramid(t.Context(), node(t, src, "a"), transfer.Options{}), "in place")
	}
	both := cells(t)
	must(transfer.Migrate(t.Context(), node(t, both, ""), transfer.MigrateOptions{}))
	wantError(t, transfer.Pyramid(t.Context(), node(t, both, ""), transfer.Options{}), "v2 documents too")
}

func ExamplePyramid() {
	ctx, plain, image := context.Background(), memstore.New(), memstore.New()
	must(zarr.CreateArray(ctx, plain, "", zarr.ArraySpec{Shape: []int64{1000, 1500}, ChunkShape: []int64{512, 512}, DataType: dtype.Uint8}))
	if err := transfer.Copy(ctx, must(zarr.OpenNode(ctx, plain, "")), image, "", transfer.Options{Levels: 1}); err != nil {
		log.Fatal(err)
	}
	if err := transfer.Pyramid(ctx, must(zarr.OpenNode(ctx, image, "")), transfer.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(zarr.OpenArray(ctx, image, "2")).Shape())
	// Output: [250 375]
}
