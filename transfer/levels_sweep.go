package transfer

import (
	"context"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/scan"
)

// An array's tasks make its first few levels, and so nearly all their bytes. Whoever publishes
// makes the others in sweeps, each of which starts from the last level that is stored.

// pyramidIn returns the levels after the first few, as they are written under root.
func (p *Plan) pyramidIn(root string, y *pyramid, skip int) (*rechunk.Pyramid, error) {
	if y == nil {
		return nil, nil
	}
	made := &rechunk.Pyramid{Kernel: y.kernel, Only: p.inPlace != nil}
	for _, l := range y.levels[skip:] {
		to, err := p.env.Stage(p.under(root, l.Path), l.Node).Readable()
		if err != nil {
			return nil, err
		}
		made.Levels = append(made.Levels, rechunk.Level{To: to, Halved: l.halved})
	}
	return made, nil
}

// completeLevels makes the levels that an array's tasks have left. If it is unsure which state of
// the source the stored ones are of, it makes them all again, but for those that confirm has seen to.
func (p *Plan) completeLevels(ctx context.Context, book *journal, n *node, unsure bool) error {
	done := n.plan.Depth()
	if n.pyramid == nil {
		return nil
	} else if unsure && p.inPlace == nil {
		done = 0
	}
	return p.sweep(ctx, book, n, done, rechunk.Values, unsure)
}

// sweepFrom returns the job, without its survey, that starts from an array's level under root.
func (p *Plan) sweepFrom(root string, n *node, level int) (job rechunk.Job, err error) {
	last := hierarchy.Draft{Path: n.Path, Node: n.plan.To.Node}
	if level > 0 {
		last = n.pyramid.levels[level-1].Draft
	}
	if job.To, err = p.env.Stage(p.under(root, last.Path), last.Node).Readable(); err != nil {
		return job, err
	}
	if job.Pyramid, err = p.pyramidIn(root, n.pyramid, level); err != nil {
		return job, err
	}
	job.From, job.Memory, job.Pyramid.Only = scan.Whole(job.To), p.opts.Memory, true
	return job, nil
}

// checkSweeps fails if the memory is too little for one, so that this shows before any work is done.
func (p *Plan) checkSweeps(ctx context.Context, n *node) error {
	var failures []error
	for level := 1; level < len(n.pyramid.levels); level++ {
		job, err := p.sweepFrom(p.path, n, level)
		if err == nil {
			job.Survey, job.Pyramid.Levels = new(scan.Survey), job.Pyramid.Levels[:1]
			_, err = rechunk.NewPlan(ctx, job)
		}
		failures = append(failures, err)
	}
	return worst(failures)
}

// sweep makes or compares the levels of an array after the first few.
func (p *Plan) sweep(ctx context.Context, book *journal, n *node, done int, mode rechunk.Mode, again bool) error {
	for done < len(n.pyramid.levels) {
		job, err := p.sweepFrom(p.rootOf(book), n, done)
		if err != nil {
			return err
		}
		if job.Survey, err = scan.TakeSurvey(ctx, job.From, rechunk.ListingMemory(job.Memory)); err != nil {
			return err
		}
		job.Mode, job.Everything = mode, again
		plan, err := rechunk.NewPlan(ctx, job)
		if err != nil {
			return err
		}
		work := rechunk.Work{Tasks: rechunk.Span{To: plan.Tasks()}, Again: again}
		if _, err := p.runSteps(ctx, book, []step{{n, plan, work}}, nil); err != nil {
			return err
		}
		done += plan.Depth()
	}
	return nil
}
