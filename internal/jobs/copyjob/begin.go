package copyjob

import (
	"cmp"
	"context"
	"errors"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// Begin makes the destination that of this job, or fails and changes nothing.
func (j *Job) Begin(ctx context.Context) error {
	tree := j.env.Tree
	if !tree.Store.Capabilities().List {
		return cmp.Or(tree.CheckWritable(), errors.New("the destination has to be a store that can list"))
	}
	// In this order, since another part writes the journal before any object.
	vacant, err := isEmpty(ctx, j.folder())
	if err != nil {
		return err
	}
	found, err := j.readJournal(ctx)
	switch {
	case j.Overwrite && found != nil && found.complete():
		// It is all that is left of the data until it is in place.
		if err := j.replace(ctx, found.ID); err != nil {
			return err
		}
		j.env.Options.Warn(errors.New("the complete copy that an interrupted overwrite had left has been put in place first"))
		return j.Begin(ctx)
	case j.Overwrite && (found != nil || errors.Is(err, errJournal)):
		return j.beginReplacing(ctx, found, err != nil)
	case err != nil:
		return err
	case found != nil && j.Resume:
		return j.join(ctx, found)
	case found != nil:
		return exists("the destination holds an unfinished copy: --resume carries it on, and --overwrite starts again")
	case vacant:
		if err := tree.CheckWritable(); err != nil {
			return err
		}
		if err := j.writeJournal(ctx, j.newJournal(), store.Condition{Absent: true}); !errors.Is(err, store.ErrChanged) {
			return err
		}
		return j.Begin(ctx) // another process was first
	}
	docs, err := tree.Real(ctx, j.path, 0)
	switch {
	case err != nil && !hierarchy.IsDamage(err):
		return err
	case docs == nil && err == nil:
		return exists("the destination is not empty and is no Zarr array or group, so not even --overwrite replaces it")
	case j.Overwrite:
		return j.beginReplacing(ctx, nil, false)
	case j.Resume:
		return nil // Publish compares it
	}
	return exists("the destination already exists: --overwrite replaces it")
}

// join fails unless an unfinished copy is one that this job can finish.
func (j *Job) join(ctx context.Context, found *journal) error {
	if found.complete() {
		return nil // whatever has become of its source
	}
	// A copy that is encoded anew has other codecs now than version 1 gave it.
	if own := j.newJournal(); found.Version == 1 && found.Source == own.Source && found.State == own.State && found.Plan != own.Plan {
		j.env.Options.Warn(errors.New("the unfinished copy was begun by an earlier release, with another layout, so it starts again"))
		return j.beginReplacing(ctx, found, false)
	}
	return j.match(found)
}

// beginReplacing begins a copy beside what it will replace. old is the journal that is
// there, or nil if there is none or it is unreadable.
func (j *Job) beginReplacing(ctx context.Context, old *journal, unreadable bool) error {
	if err := j.env.Tree.CheckWritable(); err != nil {
		return err
	}
	book, cond := j.newJournal(), store.Condition{Absent: !unreadable}
	if book.Replacing = copying; old != nil {
		cond = old.stands
	}
	if err := j.writeJournal(ctx, book, cond); errors.Is(err, store.ErrChanged) {
		return j.Begin(ctx) // another process was first
	} else if err != nil || old == nil {
		return err
	}
	if err := j.clear(ctx, j.stagingOf(old.ID)); err != nil {
		return err
	}
	return j.clearTemp(ctx, old.ID, "")
}

func isEmpty(ctx context.Context, s store.Store) (bool, error) {
	for _, err := range s.List(ctx, "", store.ListOptions{}) {
		return false, err
	}
	return true, nil
}
