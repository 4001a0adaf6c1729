package transfer

import (
	"cmp"
	"context"
	"errors"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// Begin checks the destination, and writes the journal. With Options.Resume, any number
// of processes may call it at once.
func (p *Plan) Begin(ctx context.Context) error {
	tree := p.env.Tree
	if !tree.Store.Capabilities().List {
		return cmp.Or(tree.CheckWritable(), errors.New("the destination has to be a store that can list"))
	}
	if p.inPlace != nil {
		return p.beginLevels(ctx)
	}
	if err := tree.CheckRefreshable(ctx, p.path); err != nil {
		return err
	}
	// In this order, since another part writes the journal before any object.
	vacant, err := isEmpty(ctx, p.folder())
	if err != nil {
		return err
	}
	found, err := p.readJournal(ctx)
	switch {
	case p.opts.Overwrite && found != nil && found.complete():
		// It is all that is left of the data until it is in place.
		if err := p.replace(ctx, found.ID); err != nil {
			return err
		}
		p.env.Options.Warn(errors.New("the complete copy that an interrupted overwrite had left has been put in place first"))
		return p.Begin(ctx)
	case p.opts.Overwrite && (found != nil || errors.Is(err, errJournal)):
		return p.beginReplacing(ctx, found, err != nil)
	case err != nil:
		return err
	case found != nil && p.opts.Resume:
		return p.takePart(ctx, found)
	case found != nil:
		return exists("the destination holds an unfinished copy: Options.Resume carries it on, and Options.Overwrite starts again")
	case vacant:
		if err := tree.CheckWritable(); err != nil {
			return err
		}
		if err := p.writeJournal(ctx, p.newJournal(), store.Condition{Absent: true}); !errors.Is(err, store.ErrChanged) {
			return err
		}
		return p.Begin(ctx) // another process was first
	}
	docs, err := tree.OwnDocuments(ctx, p.path, 0)
	switch {
	case err != nil && !hierarchy.IsDamage(err):
		return err
	case docs == nil && err == nil:
		return exists("the destination is not empty and is no Zarr array or group, so not even Options.Overwrite replaces it")
	case p.opts.Overwrite:
		return p.beginReplacing(ctx, nil, false)
	case p.opts.Resume:
		return nil // Publish compares it
	}
	return exists("the destination already exists: Options.Overwrite replaces it")
}

// takePart fails unless an unfinished copy is one that this job can finish.
func (p *Plan) takePart(ctx context.Context, found *journal) error {
	if found.complete() {
		return nil // whatever has become of its source
	}
	// A copy that is encoded anew has other codecs now than version 1 gave it.
	if own := p.newJournal(); found.Version == 1 && found.Source == own.Source && found.State == own.State && found.Plan != own.Plan {
		p.env.Options.Warn(errors.New("the unfinished copy was begun by an earlier release, with another layout, so it starts again"))
		return p.beginReplacing(ctx, found, false)
	}
	return p.match(found)
}

// beginReplacing begins a copy beside what it will replace. old is the journal that is
// there, or nil if there is none or it is unreadable.
func (p *Plan) beginReplacing(ctx context.Context, old *journal, unreadable bool) error {
	if err := p.env.Tree.CheckWritable(); err != nil {
		return err
	}
	if err := p.checkNoneReadOnly(ctx); err != nil {
		return err
	}
	book, cond := p.newJournal(), store.Condition{Absent: !unreadable}
	book.Replacing = copying
	if old != nil {
		cond = old.stands
	}
	if err := p.writeJournal(ctx, book, cond); errors.Is(err, store.ErrChanged) {
		return p.Begin(ctx) // another process was first
	} else if err != nil || old == nil {
		return err
	}
	if err := p.clear(ctx, p.stagingOf(old.ID)); err != nil {
		return err
	}
	return p.clearTemp(ctx, old.ID, "")
}

func isEmpty(ctx context.Context, s store.Store) (bool, error) {
	for _, err := range s.List(ctx, "", store.ListOptions{}) {
		return false, err
	}
	return true, nil
}
