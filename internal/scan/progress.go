package scan

import (
	"math"
	"sync"
)

// progress adds up bytes of values. What needs no work leaves the total, so that the rate is true.
type progress struct {
	sync.Mutex
	report     func(done, total int64)
	done, left float64
}

// A Share is one array's part of a job's progress.
type Share struct {
	all  *progress
	left float64
}

// Expect adds bytes to the job's total.
func (j *Job) Expect(bytes float64) *Share {
	bytes = min(bytes, 1<<50) // a sparse array's would leave no precision for the others
	j.progress.Lock()
	defer j.progress.Unlock()
	j.progress.left += bytes
	return &Share{&j.progress, bytes}
}

// Add reports bytes that are done, and bytes that needed nothing.
func (s *Share) Add(done, skipped float64) {
	p := s.all
	if p.report == nil {
		return
	}
	p.Lock()
	defer p.Unlock()
	taken := min(done+skipped, s.left)
	s.left -= taken
	p.left -= taken
	p.done += min(done, taken)
	whole := func(x float64) int64 { return int64(math.Round(min(x, 1<<61))) }
	p.report(whole(p.done), whole(p.done+max(p.left, 0)))
}

// Finish skips what is left, which was not stored.
func (s *Share) Finish() { s.Add(0, math.Inf(1)) }
