package hierarchy

import (
	"context"
	"errors"
	"time"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Delete removes everything at and below path.
func (t *Tree) Delete(ctx context.Context, path string) error {
	if err := t.CheckWritable(); err != nil {
		return err
	}
	if path != "" && t.mayHaveLinks() {
		if err := t.Store.Delete(ctx, path, store.Condition{}); err != nil {
			return err
		}
	}
	if err := t.AwaitQuiet(ctx, path); err != nil {
		return err
	}
	if err := t.Withdraw(ctx, path); err != nil {
		return err
	}
	if err := t.Clear(ctx, path, nil); err != nil {
		return err
	}
	return t.refreshBoth(ctx, path) // for nodes that lay below an array
}

// AwaitQuiet waits for the changes that have begun at and below path. It comes before Withdraw,
// so that a change that is stuck, or a folder that cannot be changed, finds the nodes still open.
func (t *Tree) AwaitQuiet(ctx context.Context, path string) error {
	if !t.Store.Capabilities().Lock {
		return nil
	}
	return t.eachFolder(ctx, path, func(folder string, _ []string) error { return t.awaitChanges(ctx, folder) })
}

// Withdraw takes the nodes at and below path out of use, so that their chunks can go without
// any array reading as fill. It removes their documents from the top down, waits for their
// writers, and takes them out of the consolidated copies above. Of a member behind a
// symbolic link it removes just the link. The records of a copy stay.
func (t *Tree) Withdraw(ctx context.Context, path string) error {
	if err := t.eachFolder(ctx, path, func(folder string, links []string) error { return t.withdraw(ctx, folder, links) }); err != nil {
		return err
	}
	unseen := time.Now().Add(lock.Trust + lock.Trust/4)
	if err := t.refreshBoth(ctx, path); err != nil || t.Store.Capabilities().Local {
		return err
	}
	return lock.Sleep(ctx, time.Until(unseen)) // by then no writer begins another put
}

func (t *Tree) refreshBoth(ctx context.Context, path string) error {
	if err := t.Refresh(ctx, path, 3, true); err != nil {
		return err
	}
	return t.Refresh(ctx, path, 2, true)
}

// withdraw removes a folder's documents and lease, and the links to members, which go with those.
func (t *Tree) withdraw(ctx context.Context, folder string, links []string) error {
	for _, name := range []string{meta.V2Copy, meta.V2Array, meta.V2Group, meta.V3, meta.V2Attributes, LeaseName} {
		if err := t.remove(ctx, meta.Join(folder, name)); err != nil {
			return err
		}
	}
	for _, key := range links {
		if err := t.remove(ctx, key); err != nil {
			return err
		}
	}
	return t.awaitChanges(ctx, folder)
}

// eachFolder calls do for a folder with the links in it, and then for the folders below.
// It enters no array, link or record of a copy.
func (t *Tree) eachFolder(ctx context.Context, folder string, do func(folder string, links []string) error) error {
	n, err := t.Real(ctx, folder, 0)
	if err != nil && !IsDamage(err) && !errors.Is(err, fault.ErrLimit) {
		return err
	} else if n != nil && n.Array {
		return do(folder, nil)
	}
	// Where a link leads to the folder itself, all that it holds has a target.
	resolved := address.Resolved(address.Join(t.Store.Capabilities().Address, folder))
	var links, folders []string
	for e, err := range t.Store.List(ctx, folder, store.ListOptions{}) {
		switch {
		case err != nil:
			return err
		case IsCopyRecord(below(folder, e.Key)):
		case e.Err != nil, e.Target != "" && e.Target != address.Join(resolved, below(folder, e.Key)):
			links = append(links, e.Key)
		case e.Folder:
			folders = append(folders, e.Key)
		}
	}
	if err := do(folder, links); err != nil {
		return err
	}
	return t.Budget.Each(ctx, len(folders), func(i int) error { return t.eachFolder(ctx, folders[i], do) })
}

// Clear removes all that lies in a folder, except for what keep is true of. That is given
// paths from the folder, and may be nil. A link is removed, and its target left alone.
func (t *Tree) Clear(ctx context.Context, folder string, keep func(key string) bool) error {
	goes := func(key string) bool { return keep == nil || !keep(below(folder, key)) }
	if err := t.unlink(ctx, folder, goes); err != nil {
		return err
	}
	return storekit.EachObject(ctx, t.Budget, t.Store, folder, func(e store.Entry) error {
		if !goes(e.Key) {
			return nil
		}
		return t.remove(ctx, e.Key)
	})
}

// mayHaveLinks tells a file system from an object store, where each folder would cost requests.
func (t *Tree) mayHaveLinks() bool {
	caps := t.Store.Capabilities()
	return caps.Local || caps.Lock
}

// unlink removes the symbolic links to folders below one that is to be emptied, since a
// listing follows them into what belongs elsewhere.
func (t *Tree) unlink(ctx context.Context, folder string, goes func(key string) bool) error {
	if !t.mayHaveLinks() {
		return nil
	}
	var folders []string
	for e, err := range t.Store.List(ctx, folder, store.ListOptions{}) {
		if err != nil {
			return err
		} else if e.Folder && goes(e.Key) {
			folders = append(folders, e.Key)
		}
	}
	return t.Budget.Each(ctx, len(folders), func(i int) error {
		// To delete a real folder does nothing.
		if err := t.remove(ctx, folders[i]); err != nil {
			return err
		}
		return t.unlink(ctx, folders[i], goes)
	})
}

func (t *Tree) remove(ctx context.Context, key string) error {
	if t.MayDelete != nil {
		if err := t.MayDelete(ctx); err != nil {
			return err
		}
	}
	return t.Store.Delete(ctx, key, store.Condition{})
}
