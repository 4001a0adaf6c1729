package rechunk

import (
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/halve"
	"github.com/zarr/zarr/internal/nd"
)

// A Pyramid is the coarser levels of a job's array. They are made from each tile while that is in
// memory, so the source is read once. A task is then one object of the last level that the job
// makes, with all the finer objects under it, which are stored first.
//
// How many levels that is depends on the memory, and is at least one. The others are left for
// a job that starts from the last of them: see [Plan.Depth].
type Pyramid struct {
	Kernel *halve.Kernel
	// Levels have the objects of the job's array, or shorter ones that span an axis.
	Levels []Level
	// Only says that the job's array is there already. A comparison needs that.
	Only bool
}

// A Level is an array that holds the one before it, halved along some axes.
type Level struct {
	To     *core.Array
	Halved []bool
}

// Depth returns the number of the pyramid's levels that the plan makes.
func (p *Plan) Depth() int { return p.depth }

// planPyramid takes as many levels into a task as cost no further reading, and little memory.
func planPyramid(ctx context.Context, job Job) (*Plan, error) {
	levels := job.Pyramid.Levels
	if len(levels) == 0 && job.Pyramid.Only || slices.Contains(job.To.Shape, 0) {
		return &Plan{Job: job, depth: len(levels)}, nil
	}
	first, err := newPlan(ctx, job, min(len(levels), 1))
	best := first
	for depth := 2; err == nil && depth <= len(levels); depth++ {
		next, failure := newPlan(ctx, job, depth)
		if failure != nil || next.boxBytes > max(first.boxBytes, sharedBytes) || len(next.passes) > len(first.passes) ||
			next.Summary().Rereads > first.Summary().Rereads {
			break
		}
		best = next
	}
	return best, err
}

// levels returns those that the plan makes.
func (p *Plan) levels() []Level {
	if p.depth == 0 {
		return nil
	}
	return p.Pyramid.Levels[:p.depth]
}

// last returns the array that has one object for each task.
func (p *Plan) last() *core.Array {
	if p.depth == 0 {
		return p.To
	}
	return p.levels()[p.depth-1].To
}

// footprint returns the shape that an object of the last level has in the finest.
func (p *Plan) footprint() []int64 {
	shape := nd.Least(p.last().Grid.Largest(), p.last().Shape)
	for _, l := range p.levels() {
		for axis, halved := range l.Halved {
			if halved {
				shape[axis] *= 2
			}
		}
	}
	return shape
}

// halved returns the box of a level that stands for one of the level before, which starts at even positions.
func (l Level) halved(b nd.Box) nd.Box {
	b = nd.Box{Origin: slices.Clone(b.Origin), Shape: slices.Clone(b.Shape)}
	for axis, halved := range l.Halved {
		if halved {
			b.Origin[axis], b.Shape[axis] = b.Origin[axis]/2, nd.CeilDiv(b.Shape[axis], 2)
		}
	}
	return b
}

// coarseRoom returns the elements that the levels of a box take beside its own. The
// first needs room of its own, and from then on each takes that of the one before the last.
func (p *Plan) coarseRoom(shape []int64) float64 {
	if p.depth == 0 {
		return 0
	}
	return nd.Volume(p.levels()[0].halved(nd.Whole(shape)).Shape)
}

// coarsen stores or compares the levels of some tasks. values are those of the box around them, and are
// overwritten, as is spare, which has the coarseRoom.
func (r *run) coarsen(ctx context.Context, w *worker, tasks []nd.Box, around nd.Box, values, spare []byte) error {
	tasks = slices.Clone(tasks)
	for i, l := range r.levels() {
		next := l.halved(around)
		coarse := dtype.Values{Bytes: spare[:next.Len()*r.To.Type.Size()]}
		r.Pyramid.Kernel.Apply(coarse.Bytes, values, around.Shape, l.Halved)
		around, values, spare = next, coarse.Bytes, values
		for t := range tasks {
			tasks[t] = l.halved(tasks[t])
		}
		var err error
		if to := r.coarser[i]; r.Mode == Compare {
			err = compare(ctx, to, around, coarse, w.other.Take(to.Type, around.Len()))
		} else {
			err = to.Budget().Each(ctx, len(tasks), func(t int) error { return to.WriteFrom(ctx, tasks[t].Within(around), coarse) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// objects returns how many all levels have that are written, by this plan or after it.
func (p *Plan) objects() (count float64) {
	of := func(a *core.Array) float64 { return nd.Volume(nd.Whole(a.Shape).Cells(a.Grid).Shape) }
	for _, l := range p.Pyramid.Levels {
		count += of(l.To)
	}
	if p.Pyramid.Only {
		return count
	}
	return count + of(p.To)
}
