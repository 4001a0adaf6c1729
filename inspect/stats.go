package inspect

import (
	"context"
	"iter"
	"math/big"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/jobs/stats"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// Stats describes the selected elements of one array. Those that are not stored count as fill.
type Stats struct {
	Path  string   `json:"path"` // from the root of the inspection
	Shape []int64  `json:"shape"`
	Count *big.Int `json:"count"`
	Summary

	// Missing counts the values that the summary leaves out: those that are marked as missing, and
	// any NaN or NaT. It is nil for an array that has neither such a mark nor a calendar.
	Missing *big.Int `json:"missing_count,omitempty"`
	// Unpacked says that the summary is of other numbers than those of its type, which is the stored one.
	Unpacked bool `json:"unpacked,omitempty"`
	// Calendar is set if the stored numbers count time. The summary then has dates, in ISO 8601.
	Calendar string `json:"calendar,omitempty"`

	// What is stored for the selection: the chunks that it touches, and the objects that hold them.
	StoredBytes   int64 `json:"stored_bytes"`
	StoredChunks  int64 `json:"stored_chunks"`
	StoredObjects int64 `json:"stored_objects"`
}

// A Summary describes values of one type. What they do not have is nil.
type Summary struct {
	Name string     `json:"name,omitempty"` // of a part
	Type dtype.Type `json:"data_type"`

	// These leave out NaN, NaT and what is missing. The mean is rounded only once, so no layout changes it.
	Min  Value `json:"min"`
	Max  Value `json:"max"`
	Mean Value `json:"mean"`

	NaNs *big.Int `json:"nan_count"`

	// Parts stands for the above in a struct, a complex number or a list.
	Parts []Summary `json:"parts,omitempty"`
}

// Summarize yields the statistics of what the values of each array at or below root mean. selection is ""
// for all elements, or such as "0,100:200,::2" or "time=0:24". In a group, a name applies to each array
// that has the dimension, and the rest has to suit them all.
func Summarize(ctx context.Context, root *zarr.Node, selection string, o Options) iter.Seq2[Stats, error] {
	at := func(path string) Stats { return Stats{Path: path} }
	return arrayJob[Stats]{o, selection, !o.Raw, at, summarize}.each(ctx, root)
}

func summarize(job *scan.Job, s Stats, p part) task[Stats] {
	r := job.Reader(scan.Select(p.array, p.picks.Grouped(p.array.Grid)))
	return func(ctx context.Context) (Stats, error) {
		tally, stored, err := stats.Of(ctx, r, p.coding)
		if err != nil {
			return s, err
		}
		s.Shape, s.Count, s.Summary = p.picks.Shape(), nd.Count(p.picks.Shape()), summaryOf(tally)
		s.Type, s.Missing, s.Unpacked = p.array.Type, tally.Missing(), p.coding.Packed || p.coding.Numbers != p.coding.Stored
		if meaning.CountsTime(p.coding) {
			s.Calendar = p.coding.Clock.Calendar.String()
		}
		s.StoredBytes, s.StoredChunks, s.StoredObjects = stored.Bytes, stored.Chunks, stored.Objects
		return s, nil
	}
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
