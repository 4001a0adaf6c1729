package zarr_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

// narrowed stores int32 as int8, and so refuses 1000.
const narrowed = `{"name":"cast_value","configuration":{"data_type":"int8"}},{"name":"bytes"}`

func at(i int64, values ...int32) zarr.Region[int32] {
	return zarr.Region[int32]{Where: []zarr.Index{zarr.Span(i, i+int64(len(values)))}, Values: values}
}

func TestReadMany(t *testing.T) {
	ctx := t.Context()
	a, s := written(t, shardOf("[4,4]", littleEndian+","+zstdCodec))
	own := make([]float64, 2)
	regions := []zarr.Region[float64]{
		{Where: box(0, 1, 0, 2), Values: own},
		{Where: []zarr.Index{zarr.At(1), zarr.Slice(5, 2, -1)}},
		{Where: []zarr.Index{zarr.Points([]int64{0, 1}, []int64{7, 0})}},
		{Where: box(3, 3, 0, 8)},
	}
	check(t, zarr.ReadMany(ctx, a, regions))
	equal(t, own, []float64{1, 2})
	equal(t, regions[1].Values, []float64{14, 13, 12})
	equal(t, regions[2].Values, []float64{8, 9})
	equal(t, regions[3].Values, []float64{})
	if requests := s.takeChunks(); len(requests) != 2 {
		t.Errorf("the requests were %q, want one for the index and one for both cells", requests)
	}

	check(t, zarr.ReadMany[int32](ctx, a, nil))
	regions[1].Values = own
	mentions(t, zarr.ReadMany(ctx, a, regions), "region 1", "has 2 elements")
	mentions(t, zarr.ReadMany(ctx, a, []zarr.Region[int32]{{}, {Where: []zarr.Index{zarr.At(99)}}}), "region 1", "99")
}

func TestWriteManyStoresEachObjectOnceAndTheLaterValue(t *testing.T) {
	ctx, s := t.Context(), spyOn(memstore.New())
	a := create(t, s, "", document("[12]", "[8]", shardOf("[2]", littleEndian)))
	check(t, zarr.WriteMany(ctx, a, []zarr.Region[int32]{at(1, 1, 2, 3), at(7, 4, 5), at(2, 6), at(5)}))
	equal(t, slices.DeleteFunc(s.takeChunks(), func(r string) bool { return r[0] == 'g' }), []string{"put c/0", "put c/1"})
	equal(t, ok(zarr.Read[int32](ctx, a))(t), []int32{0, 1, 6, 3, 0, 0, 0, 4, 5, 0, 0, 0})
	check(t, zarr.WriteMany[int32](ctx, a, nil))
}

func TestABadRegionKeepsAllFromBeingWritten(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	a := create(t, s, "", document("[8]", "[2]", narrowed))
	before := testkit.Contents(t, s)
	short := zarr.Region[int32]{Values: count(7)}
	mentions(t, zarr.WriteMany(ctx, a, []zarr.Region[int32]{at(0, 1), short}), "region 1", "7 values")
	mentions(t, zarr.WriteMany(ctx, a, []zarr.Region[int32]{at(0, 1), at(6, 1000)}), "1000")
	sameContents(t, testkit.Contents(t, s), before)
}

func TestManyStrings(t *testing.T) {
	ctx := t.Context()
	doc := strings.NewReplacer(`"int32"`, `"string"`, `"fill_value":0`, `"fill_value":""`).Replace(document("[8]", "[8]", shardOf("[4]", `{"name":"vlen-utf8"}`)))
	a := create(t, memstore.New(), "", doc, zarr.WithCache(1<<20, 0))
	first, second := []zarr.Index{zarr.Span(0, 2)}, []zarr.Index{zarr.Span(3, 5)}
	check(t, zarr.WriteMany(ctx, a, []zarr.Region[string]{{first, []string{"a", "b"}}, {second, []string{"c", "d"}}}))
	regions := []zarr.Region[string]{{Where: second}, {Where: first}}
	check(t, zarr.ReadMany(ctx, a, regions))
	equal(t, slices.Concat(regions[0].Values, regions[1].Values), []string{"c", "d", "a", "b"})
}

// A crowd is goroutines that write one element each into the same shard, in a store whose puts take a second.
type crowd struct {
	*zarr.Array
	store *spy
	errs  []error
}

// newCrowd has element 0 written first, and each of the values while that put is under way.
func newCrowd(t *testing.T, put func(n int) error, contexts map[int]context.Context, values ...int32) crowd {
	c := crowd{store: spyOn(memstore.New()), errs: make([]error, len(values)+1)}
	c.Array = create(t, c.store, "", document("[16]", "[16]", shardOf("[4]", narrowed)))
	puts := 0
	c.store.before = func(request string) error {
		if request != "put c/0" {
			return nil
		}
		time.Sleep(time.Second)
		puts++
		return put(puts)
	}
	var writers sync.WaitGroup
	for i, value := range append([]int32{1}, values...) {
		ctx := t.Context()
		if contexts[i] != nil {
			ctx = contexts[i]
		}
		writers.Go(func() { c.errs[i] = zarr.Write(ctx, c.Array, []int32{value}, zarr.At(int64(i))) })
		synctest.Wait()
	}
	writers.Wait()
	return c
}

func (c crowd) stored(t *testing.T, puts int, values ...int32) {
	t.Helper()
	if got := strings.Count(strings.Join(c.store.take(), "\n"), "put c/0"); got != puts {
		t.Errorf("there were %d puts, want %d", got, puts)
	}
	equal(t, ok(zarr.Read[int32](t.Context(), c.Array, zarr.Span(0, int64(len(values)))))(t), values)
}

func succeed(int) error { return nil }

func TestWritersThatWaitForOneObjectCommitTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(t, succeed, nil, 2, 3, 4, 5, 6)
		check(t, errors.Join(c.errs...))
		c.stored(t, 2, 1, 2, 3, 4, 5, 6)
	})
}

func TestARefusedValueFailsOnlyItsOwnWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(t, succeed, nil, 2, 1000, 4)
		mentions(t, c.errs[2], "1000")
		check(t, errors.Join(c.errs[0], c.errs[1], c.errs[3]))
		c.stored(t, 3, 1, 2, 0, 4)
	})
}

func TestAFailedCommitIsReportedToAllOfItsWritersAndNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(t, func(n int) error {
			if n == 2 {
				return errors.New("the disk is full")
			}
			return nil
		}, nil, 2, 3)
		mentions(t, c.errs[1], "the disk is full")
		mentions(t, c.errs[2], "the disk is full")
		c.stored(t, 2, 1, 0, 0)
	})
}

func TestAWriterThatGivesUpTakesNoOtherWithIt(t *testing.T) {
	for quitter := 1; quitter <= 3; quitter++ {
		for patience, stored := range map[time.Duration]bool{500 * time.Millisecond: false, 1500 * time.Millisecond: true} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				c := newCrowd(t, succeed, map[int]context.Context{quitter: ctx}, 2, 3, 4)
				if !errors.Is(c.errs[quitter], context.DeadlineExceeded) {
					t.Errorf("got the error %v", c.errs[quitter])
				}
				check(t, errors.Join(slices.Delete(c.errs, quitter, quitter+1)...))
				want := count(4)
				if !stored {
					want[quitter] = 0
				}
				c.stored(t, 2, want...)
			})
		}
	}
}

// BenchmarkSmallWrites makes a thousand writes of 250 bytes into one dense shard of 16 MiB.
func BenchmarkSmallWrites(b *testing.B) {
	const side, writes = 2048, 1000
	ctx := b.Context()
	dense := make([]uint32, side*side)
	d := newDice(1)
	for i := range dense {
		dense[i] = uint32(d.IntN(1 << 27))
	}
	var regions []zarr.Region[uint32]
	for i := range int64(writes) {
		x := int64(d.IntN(side - 63))
		regions = append(regions, zarr.Region[uint32]{Where: box(2*i, 2*i+1, x, x+63), Values: make([]uint32, 63)})
	}
	write := func(a *zarr.Array, r zarr.Region[uint32]) error { return zarr.Write(ctx, a, r.Values, r.Where...) }

	run := func(name string, all func(a *zarr.Array) error) {
		b.Run(name, func(b *testing.B) {
			s := ok(filestore.Open(b.TempDir()))(b)
			a := ok(zarr.CreateArray(ctx, s, "", zarr.ArraySpec{
				Shape: []int64{side, side}, ShardShape: []int64{side, side}, ChunkShape: []int64{128, 128}, DataType: dtype.Uint32,
			}))(b)
			for b.Loop() {
				b.StopTimer()
				check(b, zarr.Write(ctx, a, dense))
				b.StartTimer()
				check(b, all(a))
			}
		})
	}
	run("each", func(a *zarr.Array) (err error) {
		for _, r := range regions {
			err = cmp.Or(err, write(a, r))
		}
		return err
	})
	run("goroutines", func(a *zarr.Array) error {
		var writers errgroup.Group
		writers.SetLimit(100)
		for _, r := range regions {
			writers.Go(func() error { return write(a, r) })
		}
		return writers.Wait()
	})
	run("batch", func(a *zarr.Array) error { return zarr.WriteMany(ctx, a, regions) })
}

// A mirror reads each value a second time.
type mirror struct {
	store.Store
	second store.Store
}

func (m mirror) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return errors.Join(m.Store.Put(ctx, key, value, cond), m.second.Put(ctx, key, value, store.Condition{}))
}

func TestAChangedShardCanBeReadAgainAfterItIsStored(t *testing.T) {
	ctx, s := t.Context(), mirror{ok(filestore.Open(t.TempDir()))(t), memstore.New()}
	a := create(t, s, "", document("[600000]", "[600000]", shardOf("[1000]", littleEndian)))
	values := count(600000)
	check(t, zarr.Write(ctx, a, values))
	values[300000] = -1
	check(t, zarr.Write(ctx, a, []int32{-1}, zarr.At(300000)))
	for _, copied := range []store.Store{s.Store, s.second} {
		equal(t, ok(zarr.Read[int32](ctx, ok(zarr.OpenArray(ctx, copied, ""))(t)))(t), values)
	}
}
