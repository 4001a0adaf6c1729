package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/rechunk"
)

// compare fails unless the destination is what the job would have made.
func (p *Plan) compare(ctx context.Context) error {
	differs := func(err error) error {
		return fmt.Errorf("the destination is finished, but is not this copy (Options.Overwrite replaces it): %w", err)
	}
	if found, err := p.env.Tree.OwnDocuments(ctx, p.path, 0); found == nil {
		return cmp.Or(err, errNotBegun)
	}
	for _, d := range p.drafts() {
		switch found, err := p.env.Tree.OwnDocuments(ctx, d.Path, 0); {
		case err != nil:
			return err
		case found == nil:
			return differs(fmt.Errorf("it lacks %s", meta.Relative(p.path, d.Path)))
		case !sameDocuments(found, d.Node):
			return differs(fmt.Errorf("%s has other metadata", meta.Join(d.Path, found.Name())))
		}
	}
	var steps []step
	for _, n := range p.arrays() {
		s, err := p.comparison(ctx, n, p.path)
		if err != nil {
			return n.blame(err)
		}
		steps = append(steps, s)
	}
	book := p.newJournal()
	_, err := p.runSteps(ctx, book, steps, p.opts.Progress)
	for _, n := range p.finest() {
		if err == nil {
			err = p.sweep(ctx, book, n, 0, rechunk.Compare, false)
		}
	}
	if err == nil {
		err = p.compareFiles(ctx)
	}
	if errors.Is(err, rechunk.ErrDiffers) {
		return differs(err)
	}
	return err
}

func sameDocuments(a, b *meta.Node) bool {
	doc := func(n *meta.Node) jsondoc.Value {
		return n.Doc.Without("consolidated_metadata").Without("attributes").Value()
	}
	return a.Name() == b.Name() && jsondoc.Equal(doc(a), doc(b)) && jsondoc.Equal(a.Attributes().Value(), b.Attributes().Value())
}

// comparison returns the step that compares an array with its copy under root. In place, that is its first new levels.
func (p *Plan) comparison(ctx context.Context, n *node, root string) (_ step, err error) {
	job := n.plan.Job
	if job.Mode = rechunk.Compare; p.inPlace == nil {
		job.Pyramid = nil
	}
	if job.To, err = p.env.Stage(p.under(root, n.Path), n.plan.To.Node).Readable(); err != nil {
		return step{}, err
	}
	_, job.To = core.Typed(n.from, job.To)
	plan, err := rechunk.NewPlan(ctx, job)
	if err != nil {
		return step{}, err
	}
	return step{n, plan, rechunk.Work{Tasks: rechunk.Span{To: plan.Tasks()}}}, nil
}

// compareUnfinished compares what is stored of an array with the source.
func (p *Plan) compareUnfinished(ctx context.Context, book *journal, n *node) error {
	s, err := p.comparison(ctx, n, p.rootOf(book))
	if err == nil {
		_, err = p.runSteps(ctx, book, []step{s}, p.opts.Progress)
	}
	return err
}

// confirm compares what is stored of an unfinished array with the source, and copies all
// of it again unless they are found equal.
func (p *Plan) confirm(ctx context.Context, book *journal, n *node) error {
	err := p.compareUnfinished(ctx, book, n)
	if !errors.Is(err, rechunk.ErrDiffers) && !errors.As(err, new(*fault.Corrupt)) && !errors.As(err, new(*rechunk.MemoryError)) {
		return err
	}
	p.env.Options.Warn(fmt.Errorf("what was stored before cannot be trusted, and is copied again: %w", err))
	plan, err := p.planIn(book, n)
	if err != nil {
		return err
	}
	// In place, since a second attempt at this step may be about to publish the objects.
	_, err = p.runSteps(ctx, book, []step{{n, plan, rechunk.Work{Tasks: rechunk.Span{To: plan.Tasks()}, Again: true}}}, p.opts.Progress)
	return err
}
