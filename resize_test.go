package zarr_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

func TestShrinkingAndGrowingShowsFill(t *testing.T) {
	want := make([]int32, 64)
	copy(want, []int32{1, 2, 3})
	for _, codecs := range []string{littleEndian, shardOf("[4,4]", shardOf("[2,2]", littleEndian))} {
		a, _ := written(t, codecs)
		check(t, a.Resize(t.Context(), 1, 3))
		check(t, a.Resize(t.Context(), 8, 8))
		equal(t, ok(zarr.Read[int32](t.Context(), a))(t), want)

		// Other tools shrink by changing only the document.
		_, s := written(t, codecs)
		put(t, s, "zarr.json", document("[1,3]", "[8,8]", codecs))
		a = ok(zarr.OpenArray(t.Context(), s, ""))(t)
		check(t, a.Resize(t.Context(), 8, 8))
		equal(t, ok(zarr.Read[int32](t.Context(), a))(t), want)
	}
}

func TestResizingCostsWhatIsStored(t *testing.T) {
	ctx, s := t.Context(), spyOn(memstore.New())
	a := create(t, s, "", document("[2000000,2000000]", "[2,2]", littleEndian))
	check(t, zarr.Write(ctx, a, count(2), zarr.Points([]int64{0, -1}, []int64{0, -1})))
	s.take()
	check(t, a.Resize(ctx, 1000001, 3000000))
	equal(t, s.takeChunks(), []string{"delete c/999999/999999"})
}

func TestAnOldHandleSparesWhatWasAppended(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	old := create(t, s, "", document("[2]", "[4]", littleEndian))
	ok(zarr.Append(ctx, ok(zarr.OpenArray(ctx, s, ""))(t), 0, []int32{3, 4}))(t)
	check(t, zarr.Write(ctx, old, count(2)))
	check(t, old.Refresh(ctx))
	equal(t, ok(zarr.Read[int32](ctx, old))(t), count(4))
}

func TestAppendersClashWhereThereAreNoLocks(t *testing.T) {
	ctx, s := t.Context(), spyOn(memstore.New())
	a := create(t, s, "", document("[0]", "[2]", littleEndian))
	rival := ok(zarr.OpenArray(ctx, spyOn(s.Store), ""))(t)
	var clash error
	s.before = func(request string) error {
		if request == "put c/0" {
			clash = errors.Join(second(zarr.Append(ctx, rival, 0, count(1))), rival.Refresh(ctx))
		}
		return nil
	}
	ok(zarr.Append(ctx, a, 0, count(2)))(t)
	if !errors.Is(clash, zarr.ErrClash) || rival.Shape()[0] != 0 {
		t.Fatalf("during the append, a rival got %v and saw the shape %v", clash, rival.Shape())
	}

	put(t, s, ".gozarr-append", "2001-01-01T00:00:00Z of-an-appender-that-died")
	ok(zarr.Append(ctx, rival, 0, []int32{3}))(t)
	equal(t, ok(zarr.Read[int32](ctx, rival))(t), count(3))
	if lease, left := testkit.Contents(t, s)[".gozarr-append"]; left {
		t.Errorf("the lease %q is left", lease)
	}
}

func TestAWriterWritesEachShardOnce(t *testing.T) {
	for _, memory := range []int64{0, 40} { // the second holds less than a shard
		ctx, s := t.Context(), spyOn(memstore.New())
		a := create(t, s, "", document("[0,6]", "[4,4]", shardOf("[1,2]", littleEndian)), zarr.WithMemory(memory))
		w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
		s.take()
		for frame := range slices.Chunk(count(36), 6) {
			check(t, w.Write(ctx, frame))
		}
		equal(t, a.Shape(), []int64{4, 6})
		mentions(t, w.Write(ctx, count(5)), "no whole number of slices")
		check(t, w.Close(ctx))
		check(t, w.Close(ctx))
		mentions(t, w.Write(ctx, count(6)), "closed")
		equal(t, s.takeChunks(),
			[]string{"put c/0/0", "put c/0/1", "put c/1/0", "put c/1/1"})
		equal(t, ok(zarr.Read[int32](ctx, a))(t), count(36))
	}
}

func TestAWriterReportsARivalAppender(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	a := create(t, s, "", document("[0]", "[2]", littleEndian))
	w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
	ok(zarr.Append(ctx, a, 0, []int32{9}))(t)
	if err := w.Write(ctx, count(2)); !errors.Is(err, zarr.ErrClash) || !errors.Is(w.Close(ctx), zarr.ErrClash) {
		t.Fatalf("got %v, want ErrClash", err)
	}
	equal(t, ok(zarr.Read[int32](ctx, a))(t), []int32{9})
}
