package zarr_test

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func TestAWriterKeepsItsSlicesUntilTheyAreStored(t *testing.T) {
	for _, memory := range []int64{0, 16} { // the second holds less than a row
		ctx := t.Context()
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		a := create(t, memstore.New(), "", document("[0,2]", "[4,1]", littleEndian), zarr.WithMemory(memory))
		w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
		values := count(14)
		check(t, w.Write(ctx, values[:6]))
		for _, err := range []error{w.Flush(cancelled), w.Close(cancelled), w.Close(cancelled), w.Write(cancelled, []int32{-1, -1})} {
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v, want the cancellation", err)
			}
		}
		equal(t, []int64{w.Position(), a.Shape()[0]}, []int64{3, 0})
		check(t, w.Flush(ctx))
		equal(t, ok(zarr.Read[int32](ctx, a))(t), values[:6])
		check(t, w.Write(ctx, values[6:]))
		check(t, w.Close(ctx))
		equal(t, ok(zarr.Read[int32](ctx, a))(t), values)
	}
}

// flaky is a store in which one put fails, before or after it has taken effect.
type flaky struct {
	store.Store
	countdown atomic.Int64
	tookPlace bool
}

var errFlaky = errors.New("the connection was reset")

func (f *flaky) Put(ctx context.Context, key string, v store.Value, c store.Condition) error {
	if f.countdown.Add(-1) != 0 {
		return f.Store.Put(ctx, key, v, c)
	} else if f.tookPlace {
		return errors.Join(f.Store.Put(ctx, key, v, c), errFlaky)
	}
	return errFlaky
}

func (f *flaky) Lock(ctx context.Context, key string) (func(), error) {
	return f.Store.(store.Locker).Lock(ctx, key)
}

func TestAWriterGoesOnAfterAnyFailedPut(t *testing.T) {
	for _, memory := range []int64{0, 8} {
		for _, tookPlace := range []bool{false, true} {
			for failing := int64(1); ; failing++ {
				ctx, s := t.Context(), &flaky{Store: memstore.New(), tookPlace: tookPlace}
				a := create(t, s, "", document("[1,2]", "[3,1]", littleEndian), zarr.WithMemory(memory))
				w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
				s.countdown.Store(failing)
				values := count(16)
				for _, end := range []int64{2, 7, 8} {
					if w.Write(ctx, values[2*w.Position():2*end]) != nil {
						check(t, w.Write(ctx, values[2*w.Position():2*end]))
					}
				}
				if w.Close(ctx) != nil {
					check(t, w.Close(ctx))
				}
				equal(t, ok(zarr.Read[int32](ctx, ok(zarr.OpenArray(ctx, s, ""))(t)))(t), values)
				if s.countdown.Load() > 0 {
					break
				}
			}
		}
	}
}

func TestAWriterDoesNotTakeARivalsAppendForItsOwn(t *testing.T) {
	ctx, s := t.Context(), &flaky{Store: memstore.New()}
	a := create(t, s, "", document("[0]", "[4]", littleEndian))
	w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
	check(t, w.Write(ctx, count(2)))
	s.countdown.Store(2) // the chunk is stored, and the shape is not
	mentions(t, w.Flush(ctx), errFlaky.Error())
	ok(zarr.Append(ctx, ok(zarr.OpenArray(ctx, s, ""))(t), 0, []int32{8, 9}))(t)
	if err := w.Close(ctx); !errors.Is(err, zarr.ErrClash) {
		t.Fatalf("got %v, want ErrClash", err)
	}
	equal(t, ok(zarr.Read[int32](ctx, a))(t), []int32{8, 9})
}

func TestAWriterKeepsTextThroughAFailedWrite(t *testing.T) {
	ctx, s := t.Context(), &flaky{Store: memstore.New()}
	a := ok(zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{0}, ChunkShape: []int64{3}, DataType: dtype.String}))(t)
	w := ok(zarr.NewWriter[string](ctx, a, 0))(t)
	check(t, w.Write(ctx, []string{"a"}))
	s.countdown.Store(1)
	mentions(t, w.Write(ctx, []string{"x", "y"}), errFlaky.Error())
	check(t, w.Write(ctx, []string{"b"}))
	check(t, w.Close(ctx))
	equal(t, ok(zarr.Read[string](ctx, a))(t), []string{"a", "b"})
}

func TestAWriterRefusesASliceAtOnce(t *testing.T) {
	for name, spec := range refusingArrays() {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			a := ok(zarr.CreateArray(ctx, memstore.New(), "", spec))(t)
			w := ok(zarr.NewWriter[float32](ctx, a, 0))(t)
			if name == "delta" { // which has to see the neighbors
				mentions(t, errors.Join(w.Write(ctx, []float32{3.4e38}), w.Close(ctx)), "3.4e+38")
				return
			}
			for _, x := range []float32{1, 2, 3} {
				mentions(t, w.Write(ctx, []float32{3.4e38}), "3.4e+38")
				check(t, w.Write(ctx, []float32{x}))
			}
			check(t, w.Close(ctx))
			equal(t, ok(zarr.Read[float32](ctx, a))(t), []float32{1, 2, 3})
		})
	}
}

func TestAWriterFillsAnArrayWhoseFillValueIsRefused(t *testing.T) {
	for name, doc := range packedArrays() {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			a := create(t, memstore.New(), "", doc)
			w := ok(zarr.NewWriter[float32](ctx, a, 0))(t)
			for i := 0; i < 15; i += 3 {
				check(t, w.Write(ctx, from1001(15)[i:i+3]))
			}
			check(t, w.Close(ctx))
			equal(t, ok(zarr.Read[float32](ctx, a))(t), from1001(15))
		})
	}
}

func TestRawBytesAreNotCountedAsElements(t *testing.T) {
	ctx, frame := t.Context(), []byte{0x34, 0x12, 0x78, 0x56}
	array := func(typ dtype.Type) *zarr.Array {
		return ok(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{0, 2}, DataType: typ}))(t)
	}
	for _, typ := range []dtype.Type{dtype.Uint16, dtype.Int32, dtype.Float16, dtype.Float64, dtype.Complex64} {
		a := array(typ)
		mentions(t, second(zarr.Append(ctx, a, 0, frame)), "AppendValues", typ.String())
		mentions(t, second(zarr.NewWriter[byte](ctx, a, 0)), "Writer.WriteValues")
	}

	a := array(dtype.Uint16)
	ok(a.AppendValues(ctx, 0, dtype.Values{Bytes: frame}))(t)
	w := ok(zarr.NewWriter[uint16](ctx, a, 1))(t)
	check(t, w.WriteValues(ctx, dtype.Values{Bytes: frame}))
	check(t, w.Close(ctx))
	equal(t, ok(zarr.Read[uint16](ctx, a))(t), []uint16{0x1234, 0x5678, 0x1234, 0x5678})

	narrow := array(dtype.Uint8)
	ok(zarr.Append(ctx, narrow, 0, frame))(t)
	equal(t, narrow.Shape(), []int64{2, 2})
}

func TestAWriterDoesNotStartOverWhatItsHandleHasNotSeen(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	a := create(t, s, "a", document("[0]", "[2]", littleEndian))
	ok(zarr.Append(ctx, opened(t, s), 0, count(2)))(t)
	if _, err := zarr.NewWriter[int32](ctx, a, a.Shape()[0]); !errors.Is(err, zarr.ErrClash) {
		t.Fatalf("got %v, want ErrClash", err)
	}
	w := ok(zarr.NewWriter[int32](ctx, a, a.Shape()[0]))(t)
	check(t, errors.Join(w.Write(ctx, []int32{3}), w.Close(ctx)))
	equal(t, ok(zarr.Read[int32](ctx, a))(t), count(3))
}

func TestAWriterPutsALargeShardTogetherInParts(t *testing.T) {
	const swap = `{"name":"transpose","configuration":{"order":[1,0]}},`
	for name, codecs := range map[string]string{
		"plain":      shardOf("[2,2]", littleEndian),
		"transposed": swap + shardOf("[2,2]", littleEndian),
		"nested":     shardOf("[4,4]", shardOf("[1,2]", littleEndian)),
	} {
		values := count(19 * 11)
		clear(values[3*11 : 17*11]) // whole chunks and shards of the fill value
		whole := memstore.New()
		ok(zarr.Append(t.Context(), create(t, whole, "", document("[0,11]", "[8,8]", codecs)), 0, values))(t)
		for _, slicesAtOnce := range []int{1, 3, 8, 19} {
			for failing := range int64(6) {
				ctx, s := t.Context(), &flaky{Store: memstore.New(), tookPlace: failing%2 == 0}
				a := create(t, s, "", document("[0,11]", "[8,8]", codecs), zarr.WithMemory(200))
				w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
				s.countdown.Store(failing)
				for w.Position() < 19 {
					rest := values[11*w.Position():]
					err := w.Write(ctx, rest[:min(11*slicesAtOnce, len(rest))])
					if err == nil && slicesAtOnce == 3 {
						err = w.Flush(ctx)
					}
					if !errors.Is(err, errFlaky) {
						check(t, err)
					}
				}
				if w.Close(ctx) != nil {
					check(t, w.Close(ctx))
				}
				if got, want := testkit.Contents(t, s), testkit.Contents(t, whole); !maps.Equal(got, want) {
					t.Fatalf("%s, %d at once, put %d failing:\n got %q\nwant %q", name, slicesAtOnce, failing, got, want)
				}
			}
		}
	}
}

func TestAWriterTakesASlicePlaneByPlane(t *testing.T) {
	for _, memory := range []int64{0, 64} { // the second holds less than a row
		ctx, values := t.Context(), count(5*12)
		a := create(t, memstore.New(), "", document("[0,3,2,2]", "[2,2,2,2]", littleEndian), zarr.WithMemory(memory))
		w := ok(zarr.NewWriter[int32](ctx, a, 0))(t)
		state := func(position, stored int64) {
			t.Helper()
			equal(t, []int64{w.Position(), a.Shape()[0]}, []int64{position, stored})
			equal(t, ok(zarr.Read[int32](ctx, a))(t), values[:12*stored])
		}
		check(t, errors.Join(w.Write(ctx, values[:4]), w.Flush(ctx)))
		state(0, 0)
		mentions(t, w.Write(ctx, values[4:6]), "planes of shape [2 2]")
		check(t, errors.Join(w.Write(ctx, values[4:16]), w.Flush(ctx)))
		state(1, 1)

		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		mentions(t, w.Write(cancelled, values[20:32]), "cancel")
		check(t, w.Write(ctx, values[16:52]))
		state(4, 4)
		mentions(t, w.Close(ctx), "slice 4", "4 of its 12 values")
		check(t, errors.Join(w.Write(ctx, values[52:]), w.Close(ctx)))
		state(5, 5)
	}
}
