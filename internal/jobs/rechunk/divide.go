package rechunk

import (
	"context"
	"sync"

	"github.com/zarr/zarr/internal/scan"
)

// A listing is the one that the shares of some work have in common, of the objects that are there already.
type listing struct {
	once   sync.Once
	survey *scan.Survey
	err    error
}

// take lists the copy, unless another share has. A nil listing is nobody else's.
func (l *listing) take(ctx context.Context, p *Plan) (*scan.Survey, error) {
	if l == nil {
		l = new(listing)
	}
	l.once.Do(func() { l.survey, l.err = scan.TakeSurvey(ctx, scan.Whole(p.last()), ListingMemory(p.Memory)) })
	return l.survey, l.err
}

// Divide returns what gives share k of n of some work. Together they cost what it does. Some may be empty.
func (p *Plan) Divide(work Work, n int) func(k int) Work {
	work.listing = new(listing)
	all := work.Tasks
	// A share starts with a region, whose tasks share what they read.
	start := func(k int) int64 {
		if k == n {
			return all.To
		}
		at := all.From + int64(float64(all.To-all.From)*float64(k)/float64(n))
		return min(max(at-at%p.regionTasks(), all.From), all.To)
	}
	return func(k int) Work {
		share := work
		share.Tasks = Span{start(k), start(k + 1)}
		return share
	}
}
