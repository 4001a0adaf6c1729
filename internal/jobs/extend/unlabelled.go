package extend

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// placeByValues places a series that has no coordinate. Its sources go at the end, in their order,
// except for as many of the first as the destination ends with: that is how a rerun looks.
func (j *job) placeByValues(ctx context.Context, s *series) error {
	first := s.variables[0]
	if j.Replace {
		return fmt.Errorf("%s has no coordinate %s, which would tell AppendOptions.Replace what to replace", first.path, j.Dimension)
	}
	for _, v := range s.variables {
		if v.length != first.length {
			return fmt.Errorf("%s has the length %d in %s but %d in %s, and no coordinate to tell which is right", j.Dimension, first.length, first.path, v.length, v.path)
		}
	}
	from := func(at int64) (rs runs) {
		for source := range first.parts {
			if count := first.count(source); count > 0 {
				rs, at = append(rs, run{source, 0, at, count}), at+count
			}
		}
		return rs
	}
	all, there := from(0), int64(0)
	for i := len(all) - 1; i >= 0 && there == 0; i-- {
		if start := first.length - all[i].end(); start >= 0 {
			switch equal, err := j.endsWith(ctx, s, from(start)[:i+1]); {
			case err != nil:
				return err
			case equal:
				there = all[i].end()
			}
		}
	}
	s.runs, s.length = from(first.length-there), first.length-there+all.count()
	return nil
}

var errEnough = errors.New("the rest is not needed")

// endsWith reports whether runs are stored already. It fails if they may as well be new values that happen to be the same.
func (j *job) endsWith(ctx context.Context, s *series, rs runs) (bool, error) {
	// One slice rules out most guesses.
	for _, part := range []runs{rs.within(rs[0].at, rs[0].at+1), rs} {
		for _, v := range s.variables {
			if err := j.compare(ctx, v, part, func(difference) error { return errEnough }); errors.Is(err, errEnough) {
				return false, nil
			} else if err != nil {
				return false, err
			}
		}
	}
	name := s.variables[0].parts[rs[len(rs)-1].source].Source()
	for _, v := range s.variables {
		if err := j.feed(ctx, v, rs, stopIfVaried(v.array.Type)); errors.Is(err, errEnough) {
			j.notef("the destination already ends with the values of %s, which is all that shows a rerun where %s has no coordinate", name, j.Dimension)
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
	return false, fmt.Errorf("%s: the destination ends with the same few values, and without a coordinate %s nothing tells a rerun from new slices: "+
		"add a coordinate, or append to one array at a time", name, j.Dimension)
}

// leastVariety is how many different values make it no accident that two sets of slices are equal.
const leastVariety = 4

func stopIfVaried(t dtype.Type) func(nd.Box, dtype.Values) error {
	seen := map[string]bool{}
	return func(b nd.Box, values dtype.Values) error {
		for i := range b.Len() {
			if value := element.At(t, values, i); !seen[string(value)] {
				if seen[string(value)] = true; len(seen) == leastVariety {
					return errEnough
				}
			}
		}
		return nil
	}
}
