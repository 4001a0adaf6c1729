package inspect

import (
	"context"
	"fmt"
	"iter"
	"math/big"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/stats"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// Stats describes the selected elements of one array. Those that are not stored count as fill.
type Stats struct {
	Path  string   `json:"path"` // from the root of the inspection
	Shape []int64  `json:"shape"`
	Count *big.Int `json:"count"`
	Summary

	// What is stored for the selection: the chunks that it touches, and the objects that hold them.
	StoredBytes   int64 `json:"stored_bytes"`
	StoredChunks  int64 `json:"stored_chunks"`
	StoredObjects int64 `json:"stored_objects"`
}

// A Summary describes values of one type. What they do not have is nil.
type Summary struct {
	Name string     `json:"name,omitempty"` // of a part
	Type dtype.Type `json:"data_type"`

	// These leave NaN and NaT out. The mean is rounded only once, so no layout changes it.
	Min  Value `json:"min"`
	Max  Value `json:"max"`
	Mean Value `json:"mean"`

	NaNs *big.Int `json:"nan_count"`

	// Parts stands for the above in a struct, a complex number or a list.
	Parts []Summary `json:"parts,omitempty"`
}

// Summarize yields the statistics of each array at or below root. selection is "" for all
// elements, or such as "0,100:200,::2" or "time=0:24", and has to suit each array.
func Summarize(ctx context.Context, root *zarr.Node, selection string, o Options) iter.Seq2[Stats, error] {
	terms, err := index.Parse(selection)
	if err != nil {
		return func(yield func(Stats, error) bool) { yield(Stats{}, fmt.Errorf("selection: %w", err)) }
	}
	at := func(path string) Stats { return Stats{Path: path} }
	return eachArray(ctx, root, o, at, func(job *scan.Job, s Stats, a *core.Array) task[Stats] {
		picks, err := index.Resolve(terms, a.Shape, a.DimensionNames)
		if err != nil {
			return failed(s, err)
		}
		r := job.Reader(scan.Select(a, picks.Grouped(a.Grid)))
		return func(ctx context.Context) (Stats, error) {
			tally, stored, err := stats.Of(ctx, r)
			if err != nil {
				return s, err
			}
			s.Shape, s.Count, s.Summary = picks.Shape(), nd.Count(picks.Shape()), summaryOf(tally)
			s.StoredBytes, s.StoredChunks, s.StoredObjects = stored.Bytes, stored.Chunks, stored.Objects
			return s, nil
		}
	})
}

func summaryOf(t *stats.Tally) Summary {
	s := Summary{Name: t.Name, Type: t.Type}
	for _, part := range t.Parts {
		s.Parts = append(s.Parts, summaryOf(part))
	}
	if t.Parts == nil {
		low, high, mean := t.Result()
		s.Min, s.Max, s.Mean, s.NaNs = Value(low), Value(high), Value(mean), &t.NaNs
	}
	return s
}
