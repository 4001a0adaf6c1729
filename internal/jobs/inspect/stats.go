package inspect

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd/index"
)

// Stats describes the selected elements of one array, unless Err is set.
type Stats struct {
	Path  string   `json:"path"`
	Shape []int64  `json:"shape"`
	Count *big.Int `json:"count"`
	Summary

	// What is stored for the selection: the chunks that it touches, and the objects that hold them.
	StoredBytes   int64 `json:"stored_bytes"`
	StoredChunks  int64 `json:"stored_chunks"`
	StoredObjects int64 `json:"stored_objects"`

	Err error `json:"-"`
}

// Summarize gives use the statistics of each array at or below root, in order.
// It goes on past an array that cannot be read, or that the selection does not suit.
func Summarize(ctx context.Context, root *core.Node, selection []index.Term, o Options, use func(*Stats) error) error {
	j := newJob(o)
	var tasks []func(context.Context) *Stats
	for f := range j.arrays(ctx, root) {
		s := &Stats{Path: f.path, Err: f.err}
		var picks index.Picks
		var m *meter
		if s.Err == nil {
			picks, s.Err = index.Resolve(selection, f.array.Shape, f.array.DimensionNames)
			m = j.meter(weight(f.array.Type, picks.Shape()))
		}
		tasks = append(tasks, func(ctx context.Context) *Stats {
			if s.Err == nil {
				defer m.finish()
				s.Err = j.summarize(ctx, s, f.array, picks, m)
			}
			return s
		})
	}
	return inOrder(ctx, tasks, use)
}

// summarize reads what is stored, and counts the rest as fill.
func (j *job) summarize(ctx context.Context, s *Stats, a *core.Array, picks index.Picks, m *meter) error {
	s.Shape, s.Count = picks.Shape(), volume(picks.Shape())
	t, unread := newTally(a.Type), volume(s.Shape)
	a, confirm := a.Witnessed()
	var mu sync.Mutex
	add := func(values dtype.Values) {
		t.add(values, big.NewInt(1))
		n := int64(element.Len(a.Type, values))
		m.add(weight(a.Type, []int64{n}))
		mu.Lock()
		defer mu.Unlock()
		unread.Sub(unread, big.NewInt(n))
	}
	visit := func(ctx context.Context, o core.Object, err error) error {
		if err != nil || !o.Inside {
			return err
		}
		chunks, err := j.scanObject(ctx, a, extent(a, o), picks, add)
		mu.Lock()
		defer mu.Unlock()
		if chunks > 0 {
			s.StoredBytes, s.StoredChunks, s.StoredObjects = s.StoredBytes+o.Size, s.StoredChunks+chunks, s.StoredObjects+1
		}
		return err
	}
	err := errUnlisted
	if slices.Equal(s.Shape, a.Shape) || !touchesAtMost(a.Grid, picks, fewObjects) {
		err = list(ctx, a, visit)
	}
	if errors.Is(err, errUnlisted) {
		err = probe(ctx, a, picks, visit)
	}
	if err == nil && unread.Sign() > 0 {
		err = a.CheckAbsent(ctx, picks)
		t.add(a.Fill, unread)
	}
	s.Summary = t.summary()
	if err != nil {
		return err
	}
	return confirm(ctx)
}

// scanObject gives use picked elements of one object, among them all that are stored.
// It returns how many stored chunks they touch.
func (j *job) scanObject(ctx context.Context, a *core.Array, object box, picks index.Picks, use func(dtype.Values)) (n int64, err error) {
	picks, touched := object.clip(nil, picks)
	if !touched {
		return 0, nil
	}
	chunks, err := storedChunks(ctx, a, object)
	if err != nil {
		return 0, err
	}
	var part index.Picks
	for chunk := range chunks {
		if part, touched = chunk.clip(part, picks); touched {
			n++
		}
	}
	if n == 0 {
		return 0, nil
	}
	return n, j.eachPiece(ctx, a, object, chunks, func(ctx context.Context, piece box) error {
		if part, touched := piece.clip(nil, picks); touched {
			return j.scan(ctx, a, part, use)
		}
		return nil
	})
}
