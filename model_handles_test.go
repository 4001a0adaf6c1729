package zarr_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// An event is something that was done to the rows from one number up to another.
type event struct {
	what         string
	began, ended int64
	from, to     int64
	value        float64 // of every element; 0 stands for fill, and for no row at all
	acknowledged bool
}

// A history is the events of several handles, on one clock.
type history struct {
	clock  atomic.Int64
	mu     sync.Mutex
	events []event
}

// record runs do, which says what it has done. A unique value is the time of its start.
func (h *history) record(t testing.TB, do func(value int16) ([]event, error)) {
	began := h.clock.Add(1)
	events, err := do(int16(began))
	ended := h.clock.Add(1)
	if err != nil && !errors.Is(err, zarr.ErrStale) && !errors.Is(err, zarr.ErrClash) {
		t.Errorf("%s: %v", events[0].what, err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range events {
		e.began, e.ended = began, ended
		e.acknowledged = err == nil
		h.events = append(h.events, e)
	}
}

// explains reports whether a row can hold a value: some event gave it, and no acknowledged
// one began after that had ended.
func (h *history) explains(row int64, value float64) bool {
	events := slices.DeleteFunc(slices.Clone(h.events), func(e event) bool { return row < e.from || row >= e.to })
	return slices.ContainsFunc(events, func(e event) bool {
		return e.value == value && !slices.ContainsFunc(events, func(later event) bool { return later.acknowledged && later.began > e.ended })
	})
}

const (
	rowWidth = 3
	allRows  = math.MaxInt64
)

func (d dice) rowSpec(format int, rows int64) zarr.ArraySpec {
	spec := zarr.ArraySpec{
		Format: format, Shape: []int64{rows, rowWidth}, ChunkShape: []int64{d.Between(1, 4), d.Between(2, 3)},
		DataType: []dtype.Type{dtype.Int32, dtype.Float32}[d.IntN(2)], Fill: 0,
	}
	if format == 3 && d.OneIn(2) {
		spec.ShardShape = []int64{2 * spec.ChunkShape[0], 2 * spec.ChunkShape[1]}
	}
	return spec
}

// A change is drawn before the goroutines start, since a case has to draw in one order.
type change struct {
	refresh      bool
	op           int
	rows, growth int64
}

func (d dice) change() change {
	return change{refresh: !d.OneIn(4), op: d.IntN(10), rows: d.Between(1, 3), growth: d.Between(-3, 3)}
}

// apply makes the change through a handle.
func (c change) apply(ctx context.Context, a *zarr.Array, value int16) ([]event, error) {
	rows, n := a.Shape()[0], c.rows
	switch {
	case c.op == 0:
		n = max(rows+c.growth, 0)
		return []event{{what: "resize", from: n, to: allRows}}, a.Resize(ctx, n, rowWidth)
	case c.op < 5 && rows > 0:
		n = min(n, rows)
		err := zarr.Write(ctx, a, slices.Repeat([]int16{value}, int(n*rowWidth)), zarr.Span(rows-n, rows))
		return []event{{what: "write", from: rows - n, to: rows, value: float64(value)}}, err
	}
	start, err := zarr.Append(ctx, a, 0, slices.Repeat([]int16{value}, int(n*rowWidth)))
	if err != nil {
		n = 0
	}
	return []event{{what: "append", from: start, to: start + n, value: float64(value)}}, err
}

// replace puts another array in the place of the one at "g/a".
func (d dice) replace(t testing.TB, s store.Store, format int, value int16) ([]event, error) {
	ctx := t.Context()
	rows := d.Between(0, 6)
	src, err := zarr.CreateArray(ctx, memstore.New(), "", d.rowSpec(format, rows))
	if err == nil {
		err = zarr.Write(ctx, src, slices.Repeat([]int16{value}, int(rows*rowWidth)))
	}
	if err == nil && d.OneIn(3) {
		err = zarr.Delete(ctx, s, "g/a")
	}
	if err == nil {
		err = transfer.Copy(ctx, &src.Node, s, "g/a", transfer.Options{Overwrite: true})
	}
	return []event{{what: "replace", to: rows, value: float64(value)}, {what: "replace", from: rows, to: allRows}}, err
}

func TestSeveralHandlesLoseNoAcknowledgedValue(t *testing.T) {
	proptest.Check(t, layouts/10, func(t *proptest.T) {
		ctx := t.Context()
		d := dice{t.Dice}
		format := 2 + d.IntN(2)
		var s store.Store = memstore.New()
		switch d.IntN(3) {
		case 1:
			s = spyOn(s)
		case 2:
			s = ok(filestore.Open(t.TempDir(), filestore.NoSync()))(t)
		}
		locks := s.Capabilities().Lock
		s = hookstore.Wrap(s, func(request string, do func() error) error {
			if !strings.HasPrefix(request, "get") {
				time.Sleep(rand.N(100 * time.Microsecond))
			}
			return do()
		})
		ok(zarr.CreateArray(ctx, s, "g/a", d.rowSpec(format, 0)))(t)
		check(t, ok(zarr.OpenGroup(ctx, s, "g"))(t).Consolidate(ctx))
		h := &history{events: []event{{what: "create", to: allRows, acknowledged: true}}}
		handles := make([]*zarr.Array, 4)
		for i := range handles {
			handles[i] = ok(zarr.OpenArray(ctx, s, "g/a"))(t)
		}
		var all sync.WaitGroup
		defer all.Wait() // rapid can abandon a case at any draw
		for round := range 12 {
			for _, a := range handles {
				changes := []change{d.change(), d.change(), d.change()}
				all.Go(func() {
					for _, c := range changes {
						if c.refresh {
							_ = a.Refresh(ctx) // it fails while the array is being replaced
						}
						h.record(t, func(value int16) ([]event, error) { return c.apply(ctx, a, value) })
					}
				})
			}
			// A bucket cannot hold back a write that is under way.
			if locks && round%3 == 1 {
				h.record(t, func(value int16) ([]event, error) { return d.replace(t, s, format, value) })
			}
			all.Wait()
			a := ok(ok(zarr.OpenGroup(ctx, s, "g"))(t).OpenArray(ctx, "a"))(t)
			values := append(ok(zarr.Read[float64](ctx, a))(t), make([]float64, 20*rowWidth)...)
			for i, value := range values {
				if !h.explains(int64(i/rowWidth), value) {
					t.Fatalf("row %d of %v has %v after\n%+v", i/rowWidth, a.Shape(), value, h.events[max(len(h.events)-16, 0):])
				}
			}
		}
	})
}
