package transfer_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestShardingAndUnshardingDecodeNothing(t *testing.T) {
	src := memstore.New()
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{4, 4}, ChunkShape: []int64{2, 2}, Format: 2, Fill: 0})
	put(t, src, "0.1", "no zstd frame")
	check(t, src.Delete(t.Context(), "1.1", store.Condition{}))
	sharded := copied(t, src, transfer.Options{Format: 3, Shards: lengths(4, 4)})
	if got := keys(t, sharded); got != "c/0/0 zarr.json" {
		t.Fatal(got)
	}
	sameBytes(t, copied(t, sharded, transfer.Options{Format: 2, Shards: transfer.Shape{None: true}}), src)
}

func TestAbsentChunksCostNothing(t *testing.T) {
	for _, chunk := range []int64{1, 100} {
		src, side := memstore.New(), chunk*1_000_000
		a := must(zarr.CreateArray(t.Context(), src, "", zarr.ArraySpec{Shape: []int64{side, side}, ChunkShape: []int64{chunk, chunk}, DataType: dtype.Int8}))
		places := []int64{0, 123_456, side - 1}
		check(t, zarr.Write(t.Context(), a, []int8{1, 2, 3}, zarr.Points(places, places)))
		for _, opts := range []transfer.Options{{}, {Shards: lengths(10*chunk, 10*chunk)}, {Chunks: lengths(64, 64)}} {
			from, to := watch(src, -1), watch(memstore.New(), -1)
			check(t, transfer.Copy(t.Context(), node(t, from, ""), to, "", opts))
			if gets, puts := chunkRequests(from.gets), chunkRequests(to.puts); gets > 3*9 || len(from.gets) > 3+4 || puts != 3 {
				t.Errorf("%+v: %v and %d puts for three chunks", opts, from.gets, puts)
			}
			got := must(zarr.Read[int8](t.Context(), must(zarr.OpenArray(t.Context(), to, "")), zarr.Points(places, places)))
			if !slices.Equal(got, []int8{1, 2, 3}) {
				t.Errorf("%+v: got %v", opts, got)
			}
		}
	}
}

func TestPassesReadTheSourceOnce(t *testing.T) {
	src := memstore.New()
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{128, 32, 32}, ChunkShape: []int64{1, 32, 32}})
	opts := transfer.Options{Chunks: lengths(-1, 2, 2), Memory: 1, TempStore: memstore.New()}
	var tight *rechunk.MemoryError
	if err := transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", opts); !errors.As(err, &tight) {
		t.Fatal(err)
	}
	opts.Memory = tight.Least - 1
	wantError(t, transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", opts), "the least that works is an Options.Memory of")
	for memory, passes := range map[int64]string{tight.Least: "3, decoding", 256 << 10: "through the temporary store", 4 << 20: "1, decoding"} {
		opts.Memory = memory
		from := watch(src, -1)
		if plan := must(transfer.NewPlan(t.Context(), node(t, from, ""), memstore.New(), "", opts)); !strings.Contains(plan.String(), passes) {
			t.Errorf("with %d bytes, want %q in\n%v", memory, passes, plan)
		}
		sameValues(t, values(t, copied(t, from, opts), ""), values(t, src, ""))
		if n := chunkRequests(from.gets); n != 128 {
			t.Errorf("with %d bytes, %d requests for 128 chunks", memory, n)
		}
	}
}

// forgetful loses what it is given.
type forgetful struct{ store.Store }

func (forgetful) Put(context.Context, string, store.Value, store.Condition) error { return nil }

func TestLostIntermediateValuesAreNotFill(t *testing.T) {
	src, dst := memstore.New(), memstore.New()
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{128, 32, 32}, ChunkShape: []int64{1, 32, 32}})
	opts := transfer.Options{Chunks: lengths(-1, 2, 2), Memory: 128 << 10, TempStore: forgetful{memstore.New()}}
	wantError(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", opts), "temporary store")
	if got := keys(t, dst); got != ".gozarr-copy" {
		t.Fatal(got)
	}
}

func TestLossyCodecsChangeNoValue(t *testing.T) {
	for _, filter := range []codec.Config{
		codec.BitRound(3),
		{Name: "numcodecs.quantize", Configuration: map[string]any{"digits": 1, "dtype": "<f8"}},
		{Name: "numcodecs.fixedscaleoffset", Configuration: map[string]any{"offset": 0, "scale": 10, "dtype": "<f8", "astype": "<i2"}},
		{Name: "numcodecs.delta", Configuration: map[string]any{"dtype": "<f8"}},
	} {
		for _, format := range []int{2, 3} {
			src := memstore.New()
			a := must(zarr.CreateArray(t.Context(), src, "", zarr.ArraySpec{
				Shape: []int64{6}, ChunkShape: []int64{2}, DataType: dtype.Float64, Fill: math.Pi, Filters: []codec.Config{filter}, Format: format,
			}))
			check(t, zarr.Write(t.Context(), a, []float64{1000.1, 0.7}, zarr.Span(0, 2)))
			check(t, zarr.Write(t.Context(), a, []float64{0.3, 0.1}, zarr.Span(4, 6)))
			for _, opts := range []transfer.Options{{Format: 5 - format}, {Chunks: lengths(5)}, {Chunks: lengths(5), Format: 5 - format}} {
				sameValues(t, values(t, copied(t, src, opts), ""), values(t, src, ""))
			}
		}
	}
}

func TestCodecsThatAreAskedForApply(t *testing.T) {
	src := memstore.New()
	check(t, zarr.Write(t.Context(), must(zarr.CreateArray(t.Context(), src, "", zarr.ArraySpec{Shape: []int64{1}, DataType: dtype.Float32})), []float32{1.1}))
	dst := copied(t, src, transfer.Options{Codecs: []byte(`[{"name": "bitround", "configuration": {"keepbits": 3}}, "bytes"]`)})
	if got := must(zarr.Read[float32](t.Context(), must(zarr.OpenArray(t.Context(), dst, "")))); got[0] != 1.125 {
		t.Fatal(got)
	}
}

func TestMissingValuesBetweenVersions(t *testing.T) {
	for _, c := range []struct {
		fill, missing any
		v2Fill, keys  string
	}{
		{"NaN", "AAAAAAAA+H8=", `"NaN"`, ".zarray .zattrs 0"},
		{"NaN", nil, `"NaN"`, ".zarray .zattrs 0"},
		{"NaN", "AAAAAICHw8A=", `-9999.0`, ".zarray .zattrs 0 1"},
		{0, nil, `null`, ".zarray .zattrs 0 1"},
		{5, nil, `null`, ".zarray .zattrs 0 1"},
	} {
		src := memstore.New()
		spec := zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{2}, DataType: dtype.Float32, Fill: c.fill, DimensionNames: []string{"x"}}
		if c.missing != nil {
			spec.Attributes = map[string]any{"_FillValue": c.missing}
		}
		check(t, zarr.Write(t.Context(), must(zarr.CreateArray(t.Context(), src, "", spec)), []float32{0, 1}, zarr.Span(0, 2)))
		v2 := copied(t, src, transfer.Options{Format: 2})
		sameValues(t, values(t, v2, ""), values(t, src, ""))
		fill := member(t, v2, ".zarray", "fill_value")
		if strings.TrimSuffix(fill, ".0") != strings.TrimSuffix(c.v2Fill, ".0") || keys(t, v2) != c.keys || member(t, v2, ".zattrs", "_FillValue") != "" {
			t.Errorf("%v: got the fill value %s and the keys %s", c, fill, keys(t, v2))
		}
		back := node(t, copied(t, v2, transfer.Options{Format: 3}), "").Attributes()
		if c.missing != nil && !reflect.DeepEqual(back, spec.Attributes) || c.v2Fill == "null" && len(back) > 0 {
			t.Errorf("%v: got back the attributes %v", c, back)
		}
	}
}

func dataset(t *testing.T, format int) store.Store {
	s := memstore.New()
	root := must(zarr.CreateGroup(t.Context(), s, "", zarr.GroupSpec{Format: format, Attributes: map[string]any{"title": "é"}}))
	counting(t, s, "air/t", zarr.ArraySpec{Shape: []int64{6, 4}, ChunkShape: []int64{1, 4}, DimensionNames: []string{"time", "x"}})
	counting(t, s, "time", zarr.ArraySpec{Shape: []int64{6}, ChunkShape: []int64{2}, DimensionNames: []string{"time"}})
	counting(t, s, "x", zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{3}, DimensionNames: []string{"x"}})
	check(t, root.Consolidate(t.Context()))
	return s
}

func TestHierarchyByDimensionName(t *testing.T) {
	for _, format := range []int{2, 3} {
		src := dataset(t, format)
		sameBytes(t, copied(t, src, transfer.Options{}), src)
		dst := copied(t, src, transfer.Options{Format: 5 - format, Select: "time=1:", Chunks: transfer.Shape{Lengths: []int64{-1}, Names: []string{"time"}}})
		for path, chunks := range map[string][]int64{"air/t": {5, 4}, "time": {5}, "x": {3}} {
			a := must(zarr.OpenArray(t.Context(), unlisted{dst}, path, zarr.WithConsolidated(zarr.ConsolidatedRequire)))
			if !slices.Equal(a.ChunkShape(), chunks) || a.Format() != 5-format {
				t.Errorf("%s has the chunks %v in v%d", path, a.ChunkShape(), a.Format())
			}
		}
		sameValues(t, values(t, dst, "air/t"), dtype.Values{Bytes: values(t, src, "air/t").Bytes[16:]})
	}
}

func TestCopyIntoAHierarchyRefreshesIt(t *testing.T) {
	s := dataset(t, 3)
	check(t, transfer.Copy(t.Context(), node(t, s, "air"), s, "old/air", transfer.Options{}))
	must(zarr.OpenArray(t.Context(), s, "old/air/t", zarr.WithConsolidated(zarr.ConsolidatedRequire)))
	wantError(t, transfer.Copy(t.Context(), node(t, s, "air"), s, "air/again", transfer.Options{}), "overlaps")
	wantError(t, transfer.Copy(t.Context(), node(t, s, "air"), s, "", transfer.Options{Overwrite: true}), "overlaps")
}

func TestRefusalsWriteNothing(t *testing.T) {
	src := dataset(t, 3)
	counting(t, src, "z", zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{2}, ShardShape: []int64{4}})
	for text, opts := range map[string]transfer.Options{
		"z: Zarr v2 cannot express shards": {Format: 2},
		`no dimension "tim"`:               {Chunks: transfer.Shape{Lengths: []int64{1}, Names: []string{"tim"}}},
		"no array of the copy":             {Chunks: lengths(1, 2, 3)},
		"does not divide":                  {Shards: lengths(5)},
		"has to go by name":                {Select: "0"},
		"out of range":                     {Select: "time=6"},
		"unsupported codec":                {Codecs: []byte(`["bytes", "unheard-of"]`)},
		`no setting "levl"`:                {Codecs: []byte(`["bytes", {"name": "zstd", "configuration": {"levl": 3}}]`)},
		`no setting "lvl"`:                 {Compressors: []codec.Config{{Name: "gzip", Configuration: map[string]any{"lvl": 3}}}},
		"from 1 to 2^62":                   {Chunks: lengths(0)},
		"2 or 3":                           {Format: 4},
	} {
		dst := memstore.New()
		wantError(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", opts), text)
		if keys(t, dst) != "" {
			t.Errorf("%s: wrote %s", text, keys(t, dst))
		}
	}
}

func TestLeavesOutWhatIsNotUnderstood(t *testing.T) {
	src := memstore.New()
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{4}})
	plain := copied(t, src, transfer.Options{})
	put(t, src, "zarr.json", strings.Replace(testkit.Contents(t, src)["zarr.json"], "{", `{"hint": {"must_understand": false},`, 1))
	if notes := must(transfer.NewPlan(t.Context(), node(t, src, ""), memstore.New(), "", transfer.Options{})).Notes(); len(notes) != 1 || !strings.Contains(notes[0], "hint") {
		t.Errorf("got the notes %q", notes)
	}
	sameBytes(t, copied(t, src, transfer.Options{}), plain)
}

func TestInterruptedAtEveryChange(t *testing.T) {
	for _, format := range []int{2, 3} {
		src := dataset(t, 5-format)
		opts := transfer.Options{Format: format, Chunks: lengths(6, 1)}
		want := copied(t, src, opts)
		for cut, finished := 0, false; !finished; cut++ {
			dst := memstore.New()
			err := transfer.Copy(t.Context(), node(t, src, ""), watch(dst, cut), "", opts)
			finished = err == nil
			if !finished && !errors.Is(err, errCut) {
				t.Fatal(err)
			}
			if _, err := zarr.OpenNode(t.Context(), dst, ""); err == nil {
				for _, path := range []string{"air/t", "time", "x"} {
					sameValues(t, values(t, dst, path), values(t, src, path))
				}
			}
			before, again, resume := testkit.Contents(t, dst), watch(dst, -1), opts
			resume.Resume = true
			check(t, transfer.Copy(t.Context(), node(t, src, ""), again, "", resume))
			sameBytes(t, dst, want)
			for key := range again.puts {
				if _, redone := before[key]; redone && !strings.Contains(key, ".z") && !strings.HasSuffix(key, ".json") {
					t.Errorf("after %d changes, %s was written again", cut, key)
				}
			}
		}
	}
}

func TestResumeRefusesAnotherJob(t *testing.T) {
	src, dst, ctx := dataset(t, 3), memstore.New(), t.Context()
	run := func(opts transfer.Options) error { return transfer.Copy(ctx, node(t, src, ""), dst, "", opts) }
	wantError(t, transfer.Copy(ctx, node(t, src, ""), watch(dst, 3), "", transfer.Options{}), errCut.Error())
	if err := run(transfer.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	wantError(t, run(transfer.Options{Resume: true, Chunks: lengths(1)}), "another layout")
	wantError(t, run(transfer.Options{Resume: true, Source: "other.zarr"}), "its source is")
	check(t, src.Delete(ctx, "x/c/0", store.Condition{}))
	wantError(t, run(transfer.Options{Resume: true}), "other metadata or chunks")
	put(t, dst, ".gozarr-copy", `{"version": 4}`)
	wantError(t, run(transfer.Options{Resume: true}), "has version 4")
	check(t, run(transfer.Options{Overwrite: true}))
	sameBytes(t, dst, src)

	check(t, run(transfer.Options{Resume: true}))
	wantError(t, run(transfer.Options{Resume: true, Chunks: lengths(1)}), "other metadata")
	check(t, zarr.Write(ctx, must(zarr.OpenArray(ctx, dst, "x")), []int32{9}, zarr.At(1)))
	wantError(t, run(transfer.Options{Resume: true}), "x: the values differ: at [1] it has 9, and the source 0")
}

func TestPartsThatLeaveOnlyFillAreNotRedone(t *testing.T) {
	src, dst, ctx := watch(memstore.New(), -1), memstore.New(), t.Context()
	a := must(zarr.CreateArray(ctx, src, "", zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{4}, DataType: dtype.Int8}))
	check(t, zarr.Write(ctx, a, []int8{1, 0, 0, 0}))
	plan := must(transfer.NewPlan(ctx, node(t, src, ""), dst, "", transfer.Options{Chunks: lengths(1)}))
	wantError(t, plan.Run(ctx, 0, 1), "not been begun")
	check(t, plan.Begin(ctx))
	for task := range plan.Tasks() {
		check(t, plan.Run(ctx, task, task+1))
	}
	clear(src.gets)
	check(t, plan.Publish(ctx))
	if chunkRequests(src.gets) > 0 || keys(t, dst) != "c/0 zarr.json" {
		t.Fatalf("read %v, and left %s", src.gets, keys(t, dst))
	}
}

func TestOptionsSurviveJSON(t *testing.T) {
	for _, opts := range []transfer.Options{{}, {Compressors: []codec.Config{}, Shards: transfer.Shape{Auto: true}, Chunks: lengths(-1), Select: "x=0"}} {
		var back transfer.Options
		check(t, json.Unmarshal(must(json.Marshal(opts)), &back))
		if !reflect.DeepEqual(back, opts) {
			t.Errorf("got %+v, want %+v", back, opts)
		}
	}
}

func TestProgressReachesItsTotal(t *testing.T) {
	var done, total int64
	copied(t, dataset(t, 3), transfer.Options{Chunks: lengths(6, 1), Progress: func(d, all int64) { done, total = d, all }})
	if want := int64(4 * (24 + 6 + 4)); done != want || total != want {
		t.Fatalf("got %d of %d, want %d", done, total, want)
	}
}

func TestSlicesThatAreWholePages(t *testing.T) {
	src := memstore.New()
	a := counting(t, src, "", zarr.ArraySpec{Shape: []int64{6, 64, 64}, ChunkShape: []int64{1, 64, 64}})
	for text, where := range map[string]zarr.Index{"": zarr.All(), "1::2": zarr.Slice(1, zarr.None, 2), "::-1": zarr.Slice(zarr.None, zarr.None, -1), "[4,0]": zarr.List(4, 0)} {
		dst := copied(t, src, transfer.Options{Chunks: lengths(4, 4, 4), Shards: lengths(4, 32, 32), Select: text})
		sameValues(t, values(t, dst, ""), must(a.ReadValues(t.Context(), where)))
	}
}

func TestObjectsLargerThanTheMemory(t *testing.T) {
	src := memstore.New()
	counting(t, src, "", zarr.ArraySpec{Shape: []int64{300, 300}, ChunkShape: []int64{10, 10}, ShardShape: []int64{300, 300}})
	for _, from := range []store.Store{src, streamed{src}} {
		sameBytes(t, copied(t, from, transfer.Options{Memory: 16 << 10, TempDir: t.TempDir()}), src)
	}
}

// streamed gives bodies that can only be read from start to end, as a server does.
type streamed struct{ store.Store }

func (s streamed) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	got, err := s.Store.Get(ctx, key, opts)
	if err == nil {
		got.Body = struct{ io.ReadCloser }{got.Body}
	}
	return got, err
}
