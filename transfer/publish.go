package transfer

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/store"
)

// Publish does the tasks that are left, writes the metadata and removes the journal.
// No other run may be under way. With Options.Resume, it fails on a copy that was
// finished already only if that differs from the source.
func (p *Plan) Publish(ctx context.Context) error {
	book, err := p.readJournal(ctx)
	switch {
	case err != nil:
		return err
	case p.inPlace != nil:
		return p.publishLevels(ctx, book)
	case book == nil && p.opts.Resume:
		return p.compare(ctx)
	case book == nil:
		return errNotBegun
	case book.complete():
		if err := p.replace(ctx, book.ID); err != nil || p.match(book) == nil {
			return err
		}
		return p.compare(ctx)
	}
	if err := p.match(book); err != nil {
		return err
	}
	err = p.complete(ctx, book)
	if err == nil && book.Replacing != "" {
		if err = p.inheritAccess(ctx, book); err == nil {
			err = p.env.Tree.AwaitQuiet(ctx, p.path)
		}
	}
	switch {
	case book.Replacing == "" && err == nil:
		return p.finish(ctx, p.change.Format)
	case book.Replacing == "" || ctx.Err() != nil && err != nil:
		return err
	case err != nil:
		return p.abandon(ctx, book, err)
	}
	if err := p.advance(ctx, book, clearing); errors.Is(err, errSuperseded) {
		return p.abandon(ctx, book, err)
	} else if err != nil {
		return err
	}
	return p.replace(ctx, book.ID)
}

// complete stores all that the copy still lacks, its documents last.
func (p *Plan) complete(ctx context.Context, book *journal) error {
	leave, err := p.joinWriters(ctx, book)
	if err != nil {
		return err
	}
	defer leave()
	// What killed runs have left goes first, to make room.
	if err := p.clearTemp(ctx, book.ID, ""); err != nil {
		p.env.Options.Warn(fmt.Errorf("the folder %s may be left in the temporary store: %w", tempFolder(book.ID), err))
	}
	root := p.rootOf(book)
	resumed, err := p.hasProgress(ctx, book)
	if err != nil {
		return err
	}
	if _, err := p.carryOn(ctx, book, rechunk.Span{To: p.tasks}); err != nil {
		return err
	}
	for _, n := range p.arrays() {
		// Nothing else shows which state of the source an earlier run has read.
		unsure := resumed && (book.Version == 1 || !n.plan.Survey.Versioned) || !n.view.Tracked()
		if unsure {
			if err := p.confirm(ctx, book, n); err != nil {
				return err
			}
		}
		if err := p.completeLevels(ctx, book, n, unsure); err != nil {
			return err
		}
	}
	if err := p.copyFiles(ctx, book); err != nil {
		return err
	}
	if err := p.checkUnchanged(ctx, book); err != nil {
		return err
	}
	if err := p.createParents(ctx, p.change.Format); err != nil {
		return err
	}
	drafts := p.drafts()
	for i, d := range drafts {
		drafts[i].Path = p.under(root, d.Path)
	}
	if _, err := p.standing(ctx, book); err != nil {
		return err
	}
	if err := p.env.Tree.PutAll(ctx, drafts); err != nil || book.Replacing == "" {
		return err
	}
	return p.setApart(ctx, root)
}

// hasProgress reports whether an earlier run has left objects or marks.
func (p *Plan) hasProgress(ctx context.Context, book *journal) (bool, error) {
	for e, err := range store.Sub(p.env.Tree.Store, p.rootOf(book)).List(ctx, "", store.ListOptions{}) {
		if err != nil || e.Key != hierarchy.Journal {
			return true, err
		}
	}
	done, err := p.marked(ctx, book)
	return len(done) > 0, err
}

func (p *Plan) createParents(ctx context.Context, format int) error {
	placement, err := p.env.Tree.CheckPlacement(ctx, p.path)
	if err != nil {
		return err
	}
	if err := placement.Admits(format); err != nil {
		return err
	}
	return p.env.Tree.CreateParents(ctx, placement, format)
}

// finish tells the groups above of a copy that is in place, and removes its records.
func (p *Plan) finish(ctx context.Context, format int) error {
	if err := p.env.Tree.RefreshAbove(ctx, p.path, format); err != nil {
		return err
	}
	if err := p.env.ReconcileDataset(ctx, p.path, format); err != nil {
		return err
	}
	if err := p.env.ListLabelImage(ctx, p.path); err != nil {
		return err
	}
	p.env.WarnIfHiddenFromV2(ctx, p.path, format)
	return p.removeRecords(ctx)
}

func (p *Plan) removeRecords(ctx context.Context) error {
	for _, folder := range []string{marks, hierarchy.Staging, discarded} {
		if err := p.removeFolder(ctx, meta.Join(p.path, folder)); err != nil {
			return err
		}
	}
	return p.folder().Delete(ctx, hierarchy.Journal, store.Condition{})
}

// removeFolder removes a folder of the copy's records.
func (p *Plan) removeFolder(ctx context.Context, folder string) error {
	if err := p.clear(ctx, folder); err != nil || !p.folder().Capabilities().Local {
		return err
	}
	return p.env.Tree.Store.Delete(ctx, folder, store.Condition{}) // where empty folders can be left
}
