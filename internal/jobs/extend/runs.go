package extend

import (
	"iter"
	"sort"
)

// A run is slices of a source that follow each other in the destination too.
type run struct {
	source int   // its number
	from   int64 // the position of the first in the source,
	at     int64 // and in the destination
	count  int64
}

func (r run) end() int64 { return r.at + r.count }

// runs are sorted by their places in the destination, where they do not overlap.
type runs []run

// add appends a run, as a part of the last if it continues that.
func (rs runs) add(r run) runs {
	if last := len(rs) - 1; last >= 0 && rs[last].source == r.source && rs[last].end() == r.at && rs[last].from+rs[last].count == r.from {
		rs[last].count += r.count
		return rs
	}
	return append(rs, r)
}

// within cuts the runs to the positions of the destination from start up to end.
func (rs runs) within(start, end int64) (cut runs) {
	for _, r := range rs[sort.Search(len(rs), func(i int) bool { return rs[i].end() > start }):] {
		if r.at >= end {
			break
		}
		at := max(r.at, start)
		if count := min(r.end(), end) - at; count > 0 {
			cut = append(cut, run{r.source, r.from + at - r.at, at, count})
		}
	}
	return cut
}

func (rs runs) count() (n int64) {
	for _, r := range rs {
		n += r.count
	}
	return n
}

// stretches divides the runs at each gap.
func (rs runs) stretches() iter.Seq[runs] {
	return func(yield func(runs) bool) {
		start := 0
		for i := range rs {
			if i+1 == len(rs) || rs[i].end() != rs[i+1].at {
				if !yield(rs[start : i+1]) {
					return
				}
				start = i + 1
			}
		}
	}
}
