package zarr_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// beside returns s, in which the first such request starts a rival and waits for it, unless
// the rival is itself made to wait. It has to run in a bubble of synctest.
func beside(t *testing.T, s store.Store, request string, rival func() error) (_ store.Store, wait func()) {
	done := make(chan error, 1)
	return hookstore.Once(s, request, func() {
		go func() { done <- rival() }()
		synctest.Wait()
	}), func() { check(t, <-done) }
}

// withAndWithoutLocks runs a test on a store that is like files, and on one that is like a bucket.
func withAndWithoutLocks(t *testing.T, test func(*testing.T, store.Store)) {
	for name, s := range map[string]store.Store{"locks": memstore.New(), "leases": spyOn(memstore.New())} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, s) }) })
	}
}

func opened(t *testing.T, s store.Store) *zarr.Array {
	return ok(zarr.OpenArray(t.Context(), s, "a"))(t)
}

func TestCorrectingTheNewestRowSparesAnAppend(t *testing.T) {
	for name, codecs := range map[string]string{"chunks": littleEndian, "shards": shardOf("[1,2]", littleEndian)} {
		for _, corrected := range [][]int32{{-1, -2}, {0, 0}} {
			t.Run(fmt.Sprint(name, corrected), func(t *testing.T) {
				withAndWithoutLocks(t, func(t *testing.T, s store.Store) {
					ctx, appender := t.Context(), create(t, s, "a", document("[1,2]", "[4,2]", codecs))
					check(t, zarr.Write(ctx, appender, count(2)))
					hooked := s
					// A write of only the fill value may come to a delete.
					done := sync.OnceValue(func() error { return second(zarr.Append(ctx, appender, 0, []int32{3, 4})) })
					for _, request := range []string{"put a/c/0/0", "delete a/c/0/0"} {
						hooked, _ = beside(t, hooked, request, done)
					}
					check(t, zarr.Write(ctx, opened(t, hooked), corrected))
					check(t, done())
					equal(t, ok(zarr.Read[int32](ctx, opened(t, s)))(t), append(corrected, 3, 4))
				})
			})
		}
	}
}

func TestAWriteSparesAnAppendThatHasNoShapeYet(t *testing.T) {
	withAndWithoutLocks(t, func(t *testing.T, s store.Store) {
		ctx, writer := t.Context(), filled(t, s, pairs(3))
		hooked, wait := beside(t, s, "put a/zarr.json", func() error { return zarr.Write(ctx, writer, []int32{50}, zarr.At(4)) })
		ok(zarr.Append(ctx, opened(t, hooked), 0, []int32{6}))(t)
		wait()
		equal(t, ok(zarr.Read[int32](ctx, opened(t, s)))(t), []int32{1, 2, 3, 4, 50, 6})
	})
}

func TestAWriteRepairsTheLastChunkToo(t *testing.T) {
	s := memstore.New()
	a := filled(t, s, pairs(3))
	put(t, s, "a/c/2", "damaged")
	check(t, zarr.Write(t.Context(), a, count(5)))
	equal(t, ok(zarr.Read[int32](t.Context(), a))(t), count(5))
}

func TestAWriteDuringAShrinkLeavesNothingOutside(t *testing.T) {
	for _, request := range []string{"put a/c/0", "put a/c/1"} {
		t.Run(request, func(t *testing.T) {
			withAndWithoutLocks(t, func(t *testing.T, s store.Store) {
				ctx, shrinker := t.Context(), filled(t, s, pairs(3))
				hooked, wait := beside(t, s, request, func() error { return shrinker.Resize(ctx, 1) })
				check(t, zarr.Write(ctx, opened(t, hooked).With(zarr.WithConcurrency(1)), []int32{9, 9, 9, 9}, zarr.Span(0, 4)))
				wait()
				// Other tools grow an array by changing only its document.
				put(t, s, "a/zarr.json", string(filled(t, memstore.New(), pairs(3)).Document()))
				equal(t, ok(zarr.Read[int32](ctx, opened(t, s)))(t), []int32{9, 0, 0, 0, 0})
			})
		})
	}
}

func TestAReplacementWaitsForAWriteAndAnAppend(t *testing.T) {
	for request, change := range map[string]func(context.Context, *zarr.Array) error{
		"put a/c/0": func(ctx context.Context, a *zarr.Array) error { return zarr.Write(ctx, a, count(2), zarr.Span(0, 2)) },
		"put a/c/3": func(ctx context.Context, a *zarr.Array) error { return second(zarr.Append(ctx, a, 0, count(3))) },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			filled(t, s, pairs(3))
			spec := zarr.ArraySpec{Shape: []int64{8}, ChunkShape: []int64{2}, DataType: dtype.Float32}
			hooked, wait := beside(t, s, request, func() error {
				return errors.Join(zarr.Delete(ctx, s, "a"), second(zarr.CreateArray(ctx, s, "a", spec)))
			})
			check(t, change(ctx, opened(t, hooked)))
			wait()
			equal(t, ok(zarr.Read[float32](ctx, opened(t, s)))(t), make([]float32, 8))
		})
	}
}

func TestAHandleNeverGoesBack(t *testing.T) {
	for format, request := range map[int]string{2: "put a/.zattrs", 3: "get zarr.json"} {
		synctest.Test(t, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			filled(t, s, pairs(format))
			var a *zarr.Array
			hooked, wait := beside(t, s, request, func() error { return second(zarr.Append(ctx, a, 0, count(2))) })
			a = opened(t, hooked)
			check(t, a.UpdateAttributes(ctx, map[string]any{"x": 1}))
			wait()
			equal(t, a.Shape(), []int64{7})
			equal(t, []any{a.Attributes()["x"]}, []any{int64(1)})
		})
	}
}

func TestAttributesEditedDuringAnAppendStay(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		synctest.Test(t, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			filled(t, s, pairs(format))
			var a *zarr.Array
			hooked, wait := beside(t, s, map[int]string{2: "put a/3", 3: "put a/c/3"}[format], func() error {
				return a.UpdateAttributes(ctx, map[string]any{"x": 1})
			})
			a = opened(t, hooked)
			ok(zarr.Append(ctx, a, 0, count(2)))(t)
			wait()
			equal(t, []any{a.Shape()[0], a.Attributes()["x"]}, []any{int64(7), int64(1)})
		})
	})
}

// A process that is paused renews no lease, and its clock goes on.
func TestAPausedResizeRemovesNothingOfItsSuccessor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), spyOn(memstore.New())
		rival := filled(t, s, pairs(3))
		var paused atomic.Bool
		hooked := hookstore.Wrap(s, func(request string, do func() error) error {
			if request == "delete a/c/1" && paused.CompareAndSwap(false, true) {
				time.Sleep(3 * time.Minute)
				ok(zarr.Append(ctx, rival, 0, []int32{7, 8, 9}))(t)
				defer paused.Store(false)
			} else if paused.Load() {
				return errInjected
			}
			return do()
		})
		if err := opened(t, hooked).With(zarr.WithConcurrency(1)).Resize(ctx, 2); !errors.Is(err, zarr.ErrClash) {
			t.Fatalf("got %v, want ErrClash", err)
		}
		equal(t, ok(zarr.Read[int32](ctx, opened(t, s)))(t), []int32{1, 2, 7, 8, 9})
	})
}

func TestAnAppenderThatWakesJustBeforeItsShapeIsStoredFails(t *testing.T) {
	ctx, s := t.Context(), spyOn(memstore.New())
	filled(t, s, pairs(3))
	woken, late := make(chan struct{}), make(chan error)
	// The rival has stored its chunk, but not yet its shape.
	rival := opened(t, hookstore.Wrap(s, func(request string, do func() error) error {
		err := do()
		if request == "put a/c/2" {
			close(woken)
			if err := <-late; !errors.Is(err, zarr.ErrClash) {
				t.Errorf("got %v, want ErrClash", err)
			}
		}
		return err
	}))
	paused := make(chan struct{})
	a := opened(t, hookstore.Once(s, "put a/zarr.json", func() {
		close(paused)
		<-woken
	}))
	go func() { late <- second(zarr.Append(ctx, a, 0, []int32{-1})) }()
	<-paused
	put(t, s, "a/.gozarr-append", "2001-01-01T00:00:00Z paused")
	ok(zarr.Append(ctx, rival, 0, []int32{6}))(t)
	equal(t, ok(zarr.Read[int32](ctx, opened(t, s)))(t), count(6))
}

func TestInABucketALongChangeStopsBeforeItsArrayIsReplaced(t *testing.T) {
	for name, change := range map[string]func(context.Context, *zarr.Array) error{
		"write":  func(ctx context.Context, a *zarr.Array) error { return zarr.Write(ctx, a, count(400)) },
		"append": func(ctx context.Context, a *zarr.Array) error { return second(zarr.Append(ctx, a, 0, count(400))) },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, s := t.Context(), spyOn(memstore.New())
			create(t, s, "a", document("[400]", "[1]", littleEndian))
			slow := opened(t, hookstore.Wrap(s, func(_ string, do func() error) error {
				time.Sleep(10 * time.Millisecond)
				return do()
			})).With(zarr.WithConcurrency(2))
			failure := make(chan error)
			go func() { failure <- change(ctx, slow) }()
			time.Sleep(500 * time.Millisecond)
			check(t, zarr.Delete(ctx, s, "a"))
			ok(zarr.CreateArray(ctx, s, "a", zarr.ArraySpec{Shape: []int64{800}, ChunkShape: []int64{1}, DataType: dtype.Float32}))(t)
			if err := <-failure; !errors.Is(err, zarr.ErrStale) && !errors.Is(err, zarr.ErrClash) {
				t.Errorf("the %s gave %v", name, err)
			}
			equal(t, ok(zarr.Read[float32](ctx, opened(t, s)))(t), make([]float32, 800))
		})
	}
}
