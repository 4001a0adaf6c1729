package copyjob

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A stage is how far a replacement has come. Nothing is destroyed until the new copy is
// complete, with its documents, in a hidden folder of the destination. From then on the
// source is not needed, and each step can be repeated.
type stage string

const (
	copying  stage = "copying"  // the old node is untouched
	clearing stage = "clearing" // the new one is complete, and the old one is being removed
	moving   stage = "moving"   // the old one is gone, and the new one is being moved into place
)

// discarded is the folder in which old objects wait to be deleted.
const discarded = hierarchy.Journal + ".old"

func (b *journal) complete() bool { return b.Replacing == clearing || b.Replacing == moving }

func (j *Job) stagingOf(id string) string { return meta.Join(j.path, hierarchy.Staging+"/"+id) }

// rootOf returns the folder that a job's objects are written to.
func (j *Job) rootOf(book *journal) string {
	if book.Replacing == "" {
		return j.path
	}
	return j.stagingOf(book.ID)
}

var errSuperseded = errors.New("another process has taken over the destination")

// standing returns the stored journal, unless it has been replaced or has gone on to another stage.
func (j *Job) standing(ctx context.Context, book *journal) (*journal, error) {
	found, err := j.readJournal(ctx)
	if err == nil && (found == nil || found.ID != book.ID || found.Replacing != book.Replacing) {
		err = errSuperseded
	}
	return found, err
}

// advance records the next stage.
func (j *Job) advance(ctx context.Context, book *journal, to stage) error {
	found, err := j.standing(ctx, book)
	if err != nil {
		return err
	}
	book.Replacing = to
	if err = j.writeJournal(ctx, book, found.stands); errors.Is(err, store.ErrChanged) {
		return errSuperseded
	}
	return err
}

// setApart makes sure that each staged array's document has another version than the one that
// it replaces, which on S3 it has not if their bytes are the same. A reader that has found a
// chunk missing would otherwise not notice that the array was away.
func (j *Job) setApart(ctx context.Context, staging string) error {
	tree, arrays := j.env.Tree, j.arrays()
	version := func(key string) (store.Version, error) {
		got, err := storekit.Stat(ctx, tree.Store, key)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		return got.Version, err
	}
	return tree.Budget.Each(ctx, len(arrays), func(i int) error {
		key := meta.Join(arrays[i].name, arrays[i].Name())
		old, err := version(meta.Join(j.path, key))
		if old == "" {
			return err
		}
		if staged, err := version(meta.Join(staging, key)); staged != old {
			return err
		}
		return tree.Touch(ctx, meta.Join(staging, key))
	})
}

// FinishReplacing puts a complete copy in place without its source, and reports whether one was waiting.
func FinishReplacing(ctx context.Context, env *core.Env, path string, memory int64) (bool, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return false, err
	}
	j := &Job{Options: Options{Memory: memory}, env: env, path: path}
	book, err := j.readJournal(ctx)
	if book == nil || !book.complete() {
		return false, err
	}
	return true, j.replace(ctx, book.ID)
}

// replace puts the complete copy with the given ID in place, and removes its records.
func (j *Job) replace(ctx context.Context, id string) (err error) {
	tree := j.env.Tree
	locked := false
	if tree.Store.Capabilities().Lock {
		unlock, err := storekit.Lock(ctx, tree.Store, meta.Join(j.path, hierarchy.Journal))
		if locked = err == nil; locked {
			defer unlock()
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	defer func() {
		if err != nil && !errors.Is(err, errSuperseded) {
			err = fmt.Errorf("the copy is complete, but not yet in place, which resuming does: %w", err)
		}
	}()
	book, err := j.readJournal(ctx)
	if err != nil || book == nil || book.ID != id {
		return err // or another process has done it
	}
	if book.Replacing == clearing {
		if err := j.removeOld(ctx, book, locked); err != nil {
			return err
		}
		if err := j.advance(ctx, book, moving); err != nil {
			return err
		}
	}
	if err := j.moveIn(ctx, j.stagingOf(id)); err != nil {
		return err
	}
	placed, err := tree.Real(ctx, j.path, 0)
	if err != nil {
		return err
	} else if placed == nil {
		return fmt.Errorf("its documents are missing from %s", j.stagingOf(id))
	}
	if err := j.createParents(ctx, placed.Format); err != nil {
		return err
	}
	return j.finish(ctx, placed.Format)
}

// removeOld leaves only the copy's records in the destination.
func (j *Job) removeOld(ctx context.Context, book *journal, locked bool) error {
	r := hierarchy.Replacement{SetAside: func(ctx context.Context) error {
		// To move folders aside is quicker than to empty them, and readers are waiting.
		return j.renameEntries(ctx, j.path, meta.Join(j.path, discarded+"/"+rand.Text()))
	}}
	if !locked {
		// Another process may be ahead, and have moved new objects in. A lease would keep
		// it out, but would also hold up resuming after a kill, while the node does not open.
		var asking lock.Joint
		r.Confirm = func(ctx context.Context) error {
			return asking.Do(ctx, func() error {
				_, err := j.standing(ctx, book)
				return err
			})
		}
	}
	return j.env.Tree.Vacate(ctx, j.path, r)
}

// abandon removes what a failed replacement has left in a node that is still in use, unless
// resuming could profit from it.
func (j *Job) abandon(ctx context.Context, book *journal, failure error) error {
	tree := j.env.Tree
	if errors.Is(failure, errSuperseded) {
		if found, err := j.readJournal(ctx); err != nil || found != nil && found.ID == book.ID {
			return failure // whose objects it needs
		}
		return errors.Join(failure, j.clear(ctx, j.stagingOf(book.ID)))
	}
	hopeless := errors.As(failure, new(*fault.Corrupt)) || errors.Is(failure, scan.ErrChanged) ||
		errors.Is(failure, core.ErrStale) || errors.Is(failure, syscall.ENOSPC)
	if empty, _ := isEmpty(ctx, store.Sub(tree.Store, j.stagingOf(book.ID))); !empty && !hopeless {
		return fmt.Errorf("nothing has been replaced, and the copy can be resumed: %w", failure)
	}
	failure = fmt.Errorf("nothing has been replaced: %w", failure)
	if _, err := j.standing(ctx, book); err != nil {
		return errors.Join(failure, err)
	}
	// Without a node, only the journal shows that the folder may be overwritten.
	if old, _ := tree.Real(ctx, j.path, 0); old == nil {
		return errors.Join(failure, j.clear(ctx, j.stagingOf(book.ID)))
	}
	return errors.Join(failure, j.removeRecords(ctx))
}

// clear empties a folder of the copy's records.
func (j *Job) clear(ctx context.Context, folder string) error {
	return hierarchy.Clear(ctx, j.env.Tree.Budget, j.env.Tree.Store, folder)
}
