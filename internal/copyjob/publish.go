package copyjob

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/meta"
	"github.com/zarr/zarr/internal/rechunk"
	"github.com/zarr/zarr/store"
)

// Publish finishes the copy. The journal goes last, so that it can be run again after a kill.
func (j *Job) Publish(ctx context.Context) error {
	book, err := j.readJournal(ctx)
	switch {
	case err != nil:
		return err
	case book == nil && j.Resume:
		return j.compare(ctx)
	case book == nil:
		return errNotBegun
	}
	if err := j.match(book); err != nil {
		return err
	}
	// What killed runs have left goes first, to make room.
	if err := j.clearTemp(ctx, book.ID, ""); err != nil {
		j.env.Options.Warn(fmt.Errorf("the folder %s may be left in the intermediate store: %w", tempFolder(book.ID), err))
	}
	if _, err := j.carryOn(ctx, book, rechunk.Span{To: j.tasks}); err != nil {
		return err
	}
	tree := j.env.Tree
	site, err := tree.Survey(ctx, j.path)
	if err == nil {
		err = site.Admits(j.Change.Format)
	}
	if err == nil {
		err = tree.CreateParents(ctx, site, j.Change.Format)
	}
	if err != nil {
		return err
	}
	drafts := make([]hierarchy.Draft, len(j.nodes))
	for i, n := range j.nodes {
		drafts[i] = n.Draft
	}
	if err := tree.PutAll(ctx, drafts); err != nil {
		return err
	}
	if j.path != "" {
		if err := tree.Refresh(ctx, j.path, j.Change.Format, true); err != nil {
			return err
		}
	}
	if err := rechunk.Clear(ctx, store.Sub(j.folder(), marks), tree.Budget.Each, nil); err != nil {
		return err
	}
	return j.folder().Delete(ctx, hierarchy.Journal, store.Condition{})
}

// compare fails unless the destination is what the job would have made.
func (j *Job) compare(ctx context.Context) error {
	differs := func(err error) error {
		return fmt.Errorf("the destination is finished, but is not this copy (--overwrite replaces it): %w", err)
	}
	var steps []step
	for _, n := range j.nodes {
		found, err := j.env.Tree.Real(ctx, n.Path, 0)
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
		job := n.plan.Job
		job.Mode = rechunk.Compare
		if job.To, err = j.env.Stage(n.Path, found).Readable(); err != nil {
			return err
		}
		plan, err := rechunk.NewPlan(ctx, job)
		if err != nil {
			return n.blame(err)
		}
		steps = append(steps, step{n, plan, rechunk.Work{Tasks: rechunk.Span{To: plan.Tasks()}}})
	}
	_, err := j.runSteps(ctx, j.newJournal().ID, steps)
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
