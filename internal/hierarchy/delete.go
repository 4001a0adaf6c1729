package hierarchy

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Delete removes everything at and below path. A symbolic link is removed, and its target left alone.
func (t *Tree) Delete(ctx context.Context, path string) error {
	return deletion{Tree: t}.delete(ctx, path)
}

// DeleteWhile is Delete, which asks confirm before it removes each object, and stops with its error.
func (t *Tree) DeleteWhile(ctx context.Context, path string, confirm func(context.Context) error) error {
	return deletion{Tree: t, Replacement: Replacement{Confirm: confirm}}.delete(ctx, path)
}

func (d deletion) delete(ctx context.Context, path string) error {
	if err := d.CheckWritable(); err != nil {
		return err
	}
	if err := d.CheckRefreshable(ctx, path); err != nil {
		return err
	}
	if path != "" && d.isFileSystem() {
		if err := d.remove(ctx, path); err != nil {
			return err
		}
	}
	if err := d.AwaitQuiet(ctx, path); err != nil {
		return err
	}
	if err := d.run(ctx, path); err != nil {
		return err
	}
	return d.refreshBoth(ctx, path) // for nodes that lay below an array
}

// A Replacement is how a job takes part in deleting the node that it replaces. Either may be nil.
type Replacement struct {
	// Confirm is asked before each object is removed, and stops the deletion with an error.
	Confirm func(context.Context) error
	// SetAside may move objects away, once no reader or writer uses them.
	SetAside func(context.Context) error
}

// Vacate is Delete for a job that puts another node at path. The folder and the job's records
// stay. The job calls AwaitQuiet before, and RefreshAbove once the new node is there.
func (t *Tree) Vacate(ctx context.Context, path string, r Replacement) error {
	return deletion{Tree: t, Replacement: r, keep: IsCopyRecord}.run(ctx, path)
}

// Clear empties a folder that holds no node in use, such as one of temporary objects.
func Clear(ctx context.Context, b *budget.Budget, s store.Store, folder string) error {
	return deletion{Tree: &Tree{Store: s, Budget: b}}.clear(ctx, folder)
}

// AwaitQuiet waits for the changes that have begun at and below path. It comes before a deletion,
// so that a change that is stuck, or a folder that cannot be changed, finds the nodes still open.
func (t *Tree) AwaitQuiet(ctx context.Context, path string) error {
	if !t.isFileSystem() {
		return nil
	}
	return t.eachFolder(ctx, path, func(folder string, _ []string) error { return t.awaitChanges(ctx, folder) })
}

type deletion struct {
	*Tree
	Replacement
	keep func(key string) bool // is given paths from the folder, and may be nil
	// spare is like keep, but is given only objects, once each, by their whole keys.
	spare func(key string) bool
}

func (d deletion) run(ctx context.Context, path string) error {
	if err := d.withdraw(ctx, path); err != nil {
		return err
	}
	if d.SetAside != nil {
		if err := d.SetAside(ctx); err != nil {
			return err
		}
	}
	return d.clear(ctx, path)
}

// withdraw takes the nodes at and below path out of use, so that their chunks can go without
// any array reading as fill. It removes their documents and leases from the top down, waits for
// their writers, and takes them out of the consolidated metadata above. Of a member behind a
// symbolic link it removes just the link.
func (d deletion) withdraw(ctx context.Context, path string) error {
	err := d.eachFolder(ctx, path, func(folder string, links []string) error {
		var keys []string
		for _, name := range []string{meta.V2Consolidated, meta.V2Array, meta.V2Group, meta.V3, meta.V2Attributes, LeaseName} {
			keys = append(keys, meta.Join(folder, name))
		}
		for _, key := range append(keys, links...) {
			if err := d.remove(ctx, key); err != nil {
				return err
			}
		}
		return d.awaitChanges(ctx, folder)
	})
	if err != nil {
		return err
	}
	unseen := time.Now().Add(lock.Trust + lock.Trust/4)
	if err := d.refreshBoth(ctx, path); err != nil || d.Store.Capabilities().Local && d.Store.Capabilities().Lock {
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

// eachFolder calls do for a folder with the links in it, and then for the folders below.
// It enters no array, link or record of a copy.
func (t *Tree) eachFolder(ctx context.Context, path string, do func(folder string, links []string) error) error {
	return t.walkFolders(ctx, path, func(folder string) ([]string, error) {
		n, err := t.OwnDocuments(ctx, folder, 0)
		if err != nil && !IsDamage(err) && !errors.Is(err, fault.ErrLimit) {
			return nil, err
		} else if n != nil && n.Array {
			return nil, do(folder, nil)
		}
		// Where a link leads to the folder itself, all that it holds has a target.
		resolved := address.Resolved(address.Join(t.Store.Capabilities().Address, folder))
		var links, folders []string
		for e, err := range t.Store.List(ctx, folder, store.ListOptions{}) {
			switch name := meta.Relative(folder, e.Key); {
			case err != nil:
				return nil, err
			case IsCopyRecord(name):
			case e.Err != nil, e.Target != "" && e.Target != address.Join(resolved, name):
				links = append(links, e.Key)
			case e.Folder:
				folders = append(folders, e.Key)
			}
		}
		return folders, do(folder, links)
	})
}

// walkFolders has no limit on the depth, since a deletion follows no link, and has to reach all.
func (t *Tree) walkFolders(ctx context.Context, path string, visit func(folder string) ([]string, error)) error {
	return Drain(walk(ctx, t.Budget, math.MaxInt, path, visit))
}

// clear removes all that lies in a folder and is not to be kept.
func (d deletion) clear(ctx context.Context, folder string) error {
	goes := func(key string) bool { return d.keep == nil || !d.keep(meta.Relative(folder, key)) }
	if d.isFileSystem() {
		if err := d.unlink(ctx, folder, goes); err != nil {
			return err
		}
	}
	return storekit.EachObject(ctx, d.Budget, d.Store, folder, func(e store.Entry) error {
		if !goes(e.Key) || d.spare != nil && d.spare(e.Key) {
			return nil
		}
		return d.remove(ctx, e.Key)
	})
}

// isFileSystem tells one from an object store, which has no links, and where each folder would cost requests.
func (t *Tree) isFileSystem() bool {
	caps := t.Store.Capabilities()
	return caps.Local || caps.Lock
}

// unlink removes the symbolic links to folders below one that is to be emptied, since a
// listing follows them into what belongs elsewhere.
func (d deletion) unlink(ctx context.Context, path string, goes func(key string) bool) error {
	return d.walkFolders(ctx, path, func(folder string) (folders []string, _ error) {
		if folder != path {
			// To delete a real folder does nothing.
			if err := d.remove(ctx, folder); err != nil {
				return nil, err
			}
		}
		for e, err := range d.Store.List(ctx, folder, store.ListOptions{}) {
			if err != nil {
				return nil, err
			} else if e.Folder && goes(e.Key) {
				folders = append(folders, e.Key)
			}
		}
		return folders, nil
	})
}

func (d deletion) remove(ctx context.Context, key string) error {
	if d.Confirm == nil {
		return d.Store.Delete(ctx, key, store.Condition{})
	}
	return lock.Retry(ctx, func() error {
		cond := d.asItIs(ctx, key)
		if err := d.Confirm(ctx); err != nil {
			return err
		}
		return d.Store.Delete(ctx, key, cond)
	})
}

// asItIs returns the condition that an object stays as it is, where a machine with locks could put a
// new one in its place at once. What cannot be looked at, such as a broken link, goes without one.
func (d deletion) asItIs(ctx context.Context, key string) store.Condition {
	if !d.LacksFileLocks() || !d.Store.Capabilities().ConditionalDelete {
		return store.Condition{}
	}
	got, err := storekit.Stat(ctx, d.Store, key)
	return store.Condition{Version: got.Version, Absent: errors.Is(err, fs.ErrNotExist)}
}
