package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/zarrerr"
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

func (p *Plan) stagingOf(id string) string { return meta.Join(p.path, hierarchy.Staging+"/"+id) }

// rootOf returns the folder that a job's objects are written to.
func (p *Plan) rootOf(book *journal) string {
	if book.Replacing == "" {
		return p.path
	}
	return p.stagingOf(book.ID)
}

var errSuperseded = errors.New("another process has taken over the destination")

// standing returns the stored journal, unless it has been replaced or has gone on to another stage.
func (p *Plan) standing(ctx context.Context, book *journal) (*journal, error) {
	found, err := p.readJournal(ctx)
	if err == nil && (found == nil || found.ID != book.ID || found.Replacing != book.Replacing) {
		err = errSuperseded
	}
	return found, err
}

// advance records the next stage.
func (p *Plan) advance(ctx context.Context, book *journal, to stage) error {
	found, err := p.standing(ctx, book)
	if err != nil {
		return err
	}
	book.Replacing = to
	if err = p.writeJournal(ctx, book, found.stands); errors.Is(err, store.ErrChanged) {
		return errSuperseded
	}
	return err
}

// setApart makes sure that each staged array's document has another version than the one that
// it replaces, which on S3 it has not if their bytes are the same. A reader that has found a
// chunk missing would otherwise not notice that the array was away.
func (p *Plan) setApart(ctx context.Context, staging string) error {
	tree, arrays := p.env.Tree, slices.DeleteFunc(p.drafts(), func(d hierarchy.Draft) bool { return !d.Array })
	version := func(key string) (store.Version, error) {
		got, err := storekit.Stat(ctx, tree.Store, key)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		return got.Version, err
	}
	return tree.Budget.Each(ctx, len(arrays), func(i int) error {
		key := meta.Join(meta.Relative(p.path, arrays[i].Path), arrays[i].Name())
		old, err := version(meta.Join(p.path, key))
		if old == "" {
			return err
		}
		if staged, err := version(meta.Join(staging, key)); staged != old {
			return err
		}
		return tree.Touch(ctx, meta.Join(staging, key))
	})
}

// FinishOverwrite puts in place the complete copy that an interrupted overwrite has left at
// path, and reports whether there was one. Options.Resume does that too, but needs the source.
func FinishOverwrite(ctx context.Context, dst store.Store, path string, opts ...zarr.Option) (bool, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return false, err
	}
	p := &Plan{opts: Options{Memory: DefaultMemory}, env: newEnv(dst, opts), path: path}
	book, err := p.readJournal(ctx)
	if book == nil || !book.complete() {
		return false, err
	}
	return true, p.replace(ctx, book.ID)
}

// lockJournal keeps other processes from putting anything in place in a folder, if the store has locks.
func (p *Plan) lockJournal(ctx context.Context, folder string) (unlock func(), locked bool, err error) {
	return lock.Hold(ctx, p.env.Tree.Store, meta.Join(folder, hierarchy.Journal))
}

// awaitClearing is for a process without locks, between recording that the old objects are gone and
// moving new ones in. One that has the lock may have read the record earlier, and would clear them too.
func (p *Plan) awaitClearing(ctx context.Context, folder string, locked bool) error {
	if locked {
		return nil
	}
	return lock.Pass(ctx, p.env.Tree.Store, meta.Join(folder, hierarchy.Journal))
}

// replace puts the complete copy with the given ID in place, and removes its records.
func (p *Plan) replace(ctx context.Context, id string) (err error) {
	tree := p.env.Tree
	unlock, locked, err := p.lockJournal(ctx, p.path)
	if err != nil {
		return err
	}
	defer unlock()
	defer func() {
		if err != nil && !errors.Is(err, errSuperseded) {
			err = fmt.Errorf("the copy is complete, but not yet in place, which resuming does: %w", err)
		}
	}()
	book, err := p.readJournal(ctx)
	if err != nil || book == nil || book.ID != id {
		return err // or another process has done it
	}
	if book.Replacing == clearing {
		if err := p.removeOld(ctx, book, locked); err != nil {
			return err
		}
		if err := p.advance(ctx, book, moving); err != nil {
			return err
		}
	}
	if err := p.awaitClearing(ctx, p.path, locked); err != nil {
		return err
	}
	if err := p.moveIn(ctx, p.stagingOf(id), locked); err != nil {
		return err
	}
	placed, err := tree.OwnDocuments(ctx, p.path, 0)
	if err != nil {
		return err
	} else if placed == nil {
		return fmt.Errorf("its documents are missing from %s", p.stagingOf(id))
	}
	if err := p.createParents(ctx, placed.Format); err != nil {
		return err
	}
	return p.finish(ctx, placed.Format)
}

// removeOld leaves only the copy's records in the destination.
func (p *Plan) removeOld(ctx context.Context, book *journal, locked bool) error {
	var r hierarchy.Replacement
	if locked {
		// To move folders aside is quicker than to empty them, and readers are waiting.
		r.SetAside = func(ctx context.Context) error {
			return p.renameEntries(ctx, p.path, meta.Join(p.path, discarded+"/"+rand.Text()))
		}
	} else {
		// Another process may be ahead, and have moved new objects in. A lease would keep
		// it out, but would also hold up resuming after a kill, while the node does not open.
		var asking lock.Joint
		r.Confirm = func(ctx context.Context) error {
			return asking.Do(ctx, func() error {
				_, err := p.standing(ctx, book)
				return err
			})
		}
	}
	if err := p.removeFolder(ctx, meta.Join(p.path, hierarchy.Levels)); err != nil { // they would be the old node's
		return err
	}
	return p.env.Tree.Vacate(ctx, p.path, r)
}

// abandon removes what a failed replacement has left in a node that is still in use, unless
// resuming could profit from it.
func (p *Plan) abandon(ctx context.Context, book *journal, failure error) error {
	tree := p.env.Tree
	if errors.Is(failure, errSuperseded) {
		if found, err := p.readJournal(ctx); err != nil || found != nil && found.ID == book.ID {
			return failure // whose objects it needs
		}
		return errors.Join(failure, p.clear(ctx, p.stagingOf(book.ID)))
	}
	hopeless := errors.As(failure, new(*fault.Corrupt)) || errors.Is(failure, scan.ErrChanged) ||
		errors.Is(failure, zarrerr.ErrStale) || errors.Is(failure, syscall.ENOSPC)
	if empty, _ := isEmpty(ctx, store.Sub(tree.Store, p.stagingOf(book.ID))); !empty && !hopeless {
		return fmt.Errorf("nothing has been replaced, and the copy can be resumed: %w", failure)
	}
	failure = fmt.Errorf("nothing has been replaced: %w", failure)
	if _, err := p.standing(ctx, book); err != nil {
		return errors.Join(failure, err)
	}
	// Without a node, only the journal shows that the folder may be overwritten.
	if old, _ := tree.OwnDocuments(ctx, p.path, 0); old == nil {
		return errors.Join(failure, p.clear(ctx, p.stagingOf(book.ID)))
	}
	return errors.Join(failure, p.removeRecords(ctx))
}

// clear empties a folder of the copy's records.
func (p *Plan) clear(ctx context.Context, folder string) error {
	return hierarchy.Clear(ctx, p.env.Tree.Budget, p.env.Tree.Store, folder)
}
