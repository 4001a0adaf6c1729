package copyjob

import (
	"cmp"
	"context"
	"errors"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/meta"
	"github.com/zarr/zarr/internal/rechunk"
	"github.com/zarr/zarr/store"
)

// Begin makes the destination that of this job, or fails and changes nothing.
func (j *Job) Begin(ctx context.Context) error {
	tree := j.env.Tree
	if !tree.Store.Capabilities().List {
		return cmp.Or(tree.CheckWritable(), errors.New("the destination has to be a store that can list"))
	}
	// In this order, since another part writes the journal before any object.
	vacant := true
	for _, err := range j.folder().List(ctx, "", store.ListOptions{}) {
		if vacant = false; err != nil {
			return err
		}
		break
	}
	found, err := j.readJournal(ctx)
	switch {
	case j.Overwrite && (found != nil || errors.Is(err, errJournal)):
		return j.overwrite(ctx, found)
	case err != nil:
		return err
	case found != nil && j.Resume:
		return j.match(found)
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
		return j.overwrite(ctx, nil)
	case j.Resume:
		return nil // Publish compares it
	}
	return exists("the destination already exists: --overwrite replaces it")
}

// overwrite empties the destination. Documents go first, so that an interruption leaves no
// array that reads as fill, and the journal shows that the rest may go too.
func (j *Job) overwrite(ctx context.Context, old *journal) error {
	tree := j.env.Tree
	if err := tree.CheckWritable(); err != nil {
		return err
	}
	if old != nil {
		if err := j.clearTemp(ctx, old.ID, ""); err != nil {
			return err
		}
	}
	book := j.newJournal()
	book.Clearing = true
	if err := j.writeJournal(ctx, book, store.Condition{}); err != nil {
		return err
	}
	for _, name := range []string{meta.V2Copy, meta.V2Array, meta.V2Group, meta.V3} {
		if err := j.folder().Delete(ctx, name, store.Condition{}); err != nil {
			return err
		}
	}
	if err := tree.Unlink(ctx, j.path); err != nil {
		return err
	}
	if err := rechunk.Clear(ctx, j.folder(), tree.Budget.Each, meta.IsDocument); err != nil {
		return err
	}
	for _, format := range []int{3, 2} {
		if err := tree.Refresh(ctx, j.path, format, true); err != nil {
			return err
		}
	}
	if err := rechunk.Clear(ctx, j.folder(), tree.Budget.Each, func(key string) bool { return key != hierarchy.Journal }); err != nil {
		return err
	}
	book.Clearing = false
	return j.writeJournal(ctx, book, store.Condition{})
}
