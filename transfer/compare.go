package transfer

import (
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
	var steps []step
	for _, n := range p.nodes {
		found, err := p.env.Tree.OwnDocuments(ctx, n.Path, 0)
		switch {
		case err != nil:
			return err
		case found == nil && n.name == "":
			return errNotBegun
		case found == nil:
			return differs(fmt.Errorf("it lacks %s", n.name))
		case !sameDocuments(found, n.Node):
			return differs(fmt.Errorf("%s has other metadata", meta.Join(n.Path, found.Name())))
		case n.plan == nil:
			continue
		}
		s, err := p.comparison(ctx, n, n.Path)
		if err != nil {
			return n.blame(err)
		}
		steps = append(steps, s)
	}
	_, err := p.runSteps(ctx, p.newJournal(), steps)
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

// comparison returns the step that compares an array with its copy at path.
func (p *Plan) comparison(ctx context.Context, n *node, path string) (_ step, err error) {
	job := n.plan.Job
	job.Mode = rechunk.Compare
	if job.To, err = p.env.Stage(path, n.plan.To.Node).Readable(); err != nil {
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
	s, err := p.comparison(ctx, n, meta.Join(p.rootOf(book), n.name))
	if err == nil {
		_, err = p.runSteps(ctx, book, []step{s})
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
	_, err = p.runSteps(ctx, book, []step{{n, plan, rechunk.Work{Tasks: rechunk.Span{To: plan.Tasks()}, Again: true}}})
	return err
}
