package copyjob

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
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
	case book.complete():
		if err := j.replace(ctx, book.ID); err != nil || j.match(book) == nil {
			return err
		}
		return j.compare(ctx)
	}
	if err := j.match(book); err != nil {
		return err
	}
	if err = j.complete(ctx, book); err == nil && book.Replacing != "" {
		err = j.env.Tree.AwaitQuiet(ctx, j.path)
	}
	switch {
	case book.Replacing == "" && err == nil:
		return j.finish(ctx, j.Change.Format)
	case book.Replacing == "" || ctx.Err() != nil && err != nil:
		return err
	case err != nil:
		return j.abandon(ctx, book, err)
	}
	if err := j.advance(ctx, book, clearing); errors.Is(err, errSuperseded) {
		return j.abandon(ctx, book, err)
	} else if err != nil {
		return err
	}
	return j.replace(ctx, book.ID)
}

// complete stores all that the copy still lacks, its documents last.
func (j *Job) complete(ctx context.Context, book *journal) error {
	leave, err := j.joinWriters(ctx, book)
	if err != nil {
		return err
	}
	defer leave()
	// What killed runs have left goes first, to make room.
	if err := j.clearTemp(ctx, book.ID, ""); err != nil {
		j.env.Options.Warn(fmt.Errorf("the folder %s may be left in the temporary store: %w", tempFolder(book.ID), err))
	}
	root := j.rootOf(book)
	resumed, err := j.hasProgress(ctx, book)
	if err != nil {
		return err
	}
	if _, err := j.carryOn(ctx, book, rechunk.Span{To: j.tasks}); err != nil {
		return err
	}
	for _, n := range j.arrays() {
		// Nothing else shows which state of the source an earlier run has read.
		if resumed && (book.Version == 1 || !n.plan.Survey.Versioned) || !n.view.Tracked() {
			if err := j.confirm(ctx, book, n); err != nil {
				return err
			}
		}
	}
	if err := j.copyFiles(ctx, book); err != nil {
		return err
	}
	if err := j.checkUnchanged(ctx, book); err != nil {
		return err
	}
	if err := j.createParents(ctx, j.Change.Format); err != nil {
		return err
	}
	drafts := make([]hierarchy.Draft, len(j.nodes))
	for i, n := range j.nodes {
		drafts[i] = n.Draft
		drafts[i].Path = meta.Join(root, n.name)
	}
	if _, err := j.standing(ctx, book); err != nil {
		return err
	}
	if err := j.env.Tree.PutAll(ctx, drafts); err != nil || book.Replacing == "" {
		return err
	}
	return j.setApart(ctx, root)
}

// hasProgress reports whether an earlier run has left objects or marks.
func (j *Job) hasProgress(ctx context.Context, book *journal) (bool, error) {
	for e, err := range store.Sub(j.env.Tree.Store, j.rootOf(book)).List(ctx, "", store.ListOptions{}) {
		if err != nil || e.Key != hierarchy.Journal {
			return true, err
		}
	}
	done, err := j.marked(ctx, book)
	return len(done) > 0, err
}

func (j *Job) createParents(ctx context.Context, format int) error {
	site, err := j.env.Tree.Survey(ctx, j.path)
	if err != nil {
		return err
	}
	if err := site.Admits(format); err != nil {
		return err
	}
	return j.env.Tree.CreateParents(ctx, site, format)
}

// finish tells the groups above of a copy that is in place, and removes its records.
func (j *Job) finish(ctx context.Context, format int) error {
	if err := j.env.Tree.RefreshAbove(ctx, j.path, format); err != nil {
		return err
	}
	if err := j.reconcileNetCDF(ctx, format); err != nil {
		return err
	}
	j.env.WarnIfHiddenFromV2(ctx, j.path, format)
	return j.removeRecords(ctx)
}

func (j *Job) removeRecords(ctx context.Context) error {
	for _, folder := range []string{marks, hierarchy.Staging, discarded} {
		if err := j.clear(ctx, meta.Join(j.path, folder)); err != nil {
			return err
		}
		if j.folder().Capabilities().Local { // where empty folders can be left
			if err := j.folder().Delete(ctx, folder, store.Condition{}); err != nil {
				return err
			}
		}
	}
	return j.folder().Delete(ctx, hierarchy.Journal, store.Condition{})
}
