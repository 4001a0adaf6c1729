package zarr_test

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

func wantStale(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, zarr.ErrStale) {
		t.Fatalf("got %v, want ErrStale", err)
	}
}

// filled creates the array "a" of 1 to 5, or as much of that as the spec has room for.
func filled(t *testing.T, s store.Store, spec zarr.ArraySpec) *zarr.Array {
	t.Helper()
	if spec.Compressors == nil {
		spec.Compressors = []codec.Config{} // zstd's pooled decoders cannot enter a bubble of synctest
	}
	a, values := ok(zarr.CreateArray(t.Context(), s, "a", spec))(t), make([]int8, spec.Shape[0])
	for i := range values {
		values[i] = int8(i + 1)
	}
	check(t, zarr.Write(t.Context(), a, values))
	return a
}

func TestAnOldHandleNeitherReadsNorChangesAnotherArray(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for name, replace := range map[string]func(*zarr.ArraySpec){
			"deleted":      nil,
			"rechunked":    func(spec *zarr.ArraySpec) { spec.ChunkShape[0] = 5 },
			"retyped":      func(spec *zarr.ArraySpec) { spec.DataType = dtype.Float32 },
			"refilled":     func(spec *zarr.ArraySpec) { spec.Fill = 9 },
			"recompressed": func(spec *zarr.ArraySpec) { spec.Compressors = []codec.Config{codec.Gzip(1)} },
			"transposed":   func(spec *zarr.ArraySpec) { spec.Shape, spec.ChunkShape = []int64{5, 1}, []int64{2, 1} },
			"converted":    func(spec *zarr.ArraySpec) { spec.Format = 2 + 3 - format },
		} {
			t.Run(name, func(t *testing.T) {
				for _, s := range []store.Store{memstore.New(), spyOn(memstore.New())} {
					synctest.Test(t, func(t *testing.T) {
						ctx, old := t.Context(), filled(t, s, pairs(format))
						check(t, zarr.Delete(ctx, s, "a"))
						if spec := pairs(format); replace != nil {
							check(t, zarr.Delete(ctx, s, ""))
							replace(&spec)
							filled(t, s, spec)
						}
						before := testkit.Contents(t, s)
						time.Sleep(time.Second)
						wantStale(t, second(zarr.Read[int32](ctx, old)))
						wantStale(t, second(zarr.Read[int32](ctx, old, zarr.At(0))))
						wantStale(t, second(old.Locate(ctx, 0)))
						wantStale(t, zarr.Write(ctx, old, count(2), zarr.Span(0, 2)))
						wantStale(t, second(old.AppendValues(ctx, 0, dtype.Values{Bytes: make([]byte, 4)})))
						wantStale(t, old.Resize(ctx, 1))
						wantStale(t, old.UpdateAttributes(ctx, map[string]any{"scale_factor": 2}))
						wantStale(t, second(zarr.NewWriter[int32](ctx, old, 0)))
						sameContents(t, testkit.Contents(t, s), before)
						if replace != nil {
							check(t, old.Refresh(ctx))
							equal(t, ok(zarr.Read[float64](ctx, old))(t), []float64{1, 2, 3, 4, 5})
						}
					})
				}
			})
		}
	})
}

func TestAnOldHandleGoesOnWithWhatIsLeft(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for _, s := range []store.Store{memstore.New(), spyOn(memstore.New())} {
			ctx, old := t.Context(), filled(t, s, pairs(format))
			other := ok(zarr.OpenArray(ctx, s, "a"))(t)
			ok(zarr.Append(ctx, other, 0, count(2)))(t)
			check(t, other.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
			equal(t, ok(zarr.Read[int32](ctx, old))(t), count(5))

			check(t, other.Resize(ctx, 3))
			wantStale(t, second(zarr.Read[int32](ctx, old)))
			wantStale(t, second(zarr.Read[int32](ctx, old, zarr.List(0, 3))))
			wantStale(t, zarr.Write(ctx, old, count(1), zarr.At(3)))
			check(t, zarr.Write(ctx, old, []int32{-3}, zarr.At(2)))
			equal(t, ok(zarr.Read[int32](ctx, old, zarr.Span(0, 3)))(t), []int32{1, 2, -3})
		}
	})
}

func TestARemoteDocumentIsCheckedOnceASecondAndAfterAnAbsence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), spyOn(memstore.New())
		check(t, zarr.Write(ctx, filled(t, s, pairs(3)), []int32{0, 0}, zarr.Span(0, 2)))
		a := ok(zarr.OpenArray(ctx, s, "a"))(t)
		requests := func(where zarr.Index) []string {
			s.take()
			ok(zarr.Read[int32](ctx, a, where))(t)
			return s.take()
		}
		equal(t, requests(zarr.At(4)), []string{"get a/c/2 0-"})
		time.Sleep(time.Second)
		equal(t, requests(zarr.At(4)), []string{"get a/c/2 0-", "get a/zarr.json 0-"})
		equal(t, requests(zarr.At(4)), []string{"get a/c/2 0-"})
		equal(t, requests(zarr.At(0)), []string{"get a/c/0 0-3", "get a/zarr.json 0-"})
	})
}

func TestAnArrayThatMovesDuringAReadIsNotFill(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	files := ok(filestore.Open(dir, filestore.NoSync()))(t)
	filled(t, files, pairs(3))
	s := hookstore.Once(files, "get a/c/1", func() { check(t, os.Rename(dir+"/a", dir+"/b")) })
	_, err := zarr.Read[int32](ctx, ok(zarr.OpenArray(ctx, s, "a", zarr.WithConcurrency(1)))(t))
	wantStale(t, err)
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v does not say that the array is gone", err)
	}
}

func TestAChunkThatWasAwayDuringAReplacementIsAskedForAgain(t *testing.T) {
	for _, consolidated := range []bool{false, true} {
		readDuringAReplacement(t, consolidated)
	}
}

func readDuringAReplacement(t *testing.T, consolidated bool) {
	ctx, inner := t.Context(), memstore.New()
	filled(t, inner, pairs(3))
	if consolidated {
		check(t, ok(zarr.OpenGroup(ctx, inner, ""))(t).Consolidate(ctx))
	}
	var once sync.Once
	s := hookstore.Wrap(inner, func(request string, do func() error) (err error) {
		if request == "get a/c/1" {
			once.Do(func() {
				check(t, zarr.Delete(ctx, inner, "a"))
				err = do()
				filled(t, inner, pairs(3))
			})
		}
		if err != nil {
			return err
		}
		return do()
	})
	g := ok(zarr.OpenGroup(ctx, s, "", zarr.WithConcurrency(1)))(t)
	equal(t, ok(zarr.Read[int32](ctx, ok(g.OpenArray(ctx, "a"))(t)))(t), count(5))
}
