package reference

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Resolve finds the object that a path or URL names, or refuses it.
type Resolve = func(ctx context.Context, ref string) (s store.Store, key string, err error)

// A Table is a read-only store of targets. The version of what lies in another file
// is that file's. A key is "not found" only if the table lacks it.
type Table struct {
	storekit.ReadOnly
	index        Index
	holder       store.Store
	resolve      Resolve
	resolved     *Cache[string, source]        // by path or URL, since many targets share one
	looks        *Cache[string, *store.Object] // likewise, for Locate
	capabilities store.Capabilities
}

type source struct {
	store   store.Store
	key     string
	address string
}

// NewTable returns the store of an index. holder is the store that it was found in.
func NewTable(index Index, resolve Resolve, holder store.Store) *Table {
	capabilities := storekit.Inside(holder)
	// A local file that points into a bucket is the usual case, and would crawl at the pace of a disk.
	if index.Remote() {
		capabilities.Concurrency, capabilities.JoinGap = storekit.NetworkConcurrency, storekit.NetworkJoinGap
	}
	return &Table{
		index: index, holder: holder, resolve: resolve, capabilities: capabilities,
		resolved: NewCache[string, source](32 << 20), looks: NewCache[string, *store.Object](32 << 20),
	}
}

// Capabilities implements store.Store.
func (t *Table) Capabilities() store.Capabilities { return t.capabilities }

// Get implements store.Store.
func (t *Table) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	obj, err := t.get(ctx, key, opts)
	return obj, storekit.Error("get", key, err)
}

func (t *Table) get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := storekit.Check(ctx, key); err != nil {
		return nil, err
	}
	target, err := t.index.Find(ctx, key)
	if err != nil {
		return nil, err
	}
	version := target.version()
	if version != "" {
		if err := storekit.Pinned(opts, version); err != nil {
			return nil, err
		}
		opts.Version = ""
	}
	if target.kind == inline {
		return storekit.Cut(strings.NewReader(target.text), nil, target.length, version, opts.Range), nil
	}
	from, err := t.source(ctx, target)
	if err != nil {
		return nil, Required(err)
	}
	var obj *store.Object
	if target.kind == whole {
		obj, err = from.store.Get(ctx, from.key, opts)
	} else if obj, err = target.cut(ctx, key, from, opts); err == nil && version != "" {
		obj.Version, obj.Strong, obj.Recent = version, true, false
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it refers to a file that is missing: %w", Required(err))
	}
	return obj, err
}

func (t *Table) source(ctx context.Context, target Target) (source, error) {
	ref := target.text
	if target.kind == immutable {
		own := source{store: t.holder, key: ref}
		if caps := t.holder.Capabilities(); caps.Local {
			own.address = address.Join(caps.Address, ref) // the file may be a link to any other
		}
		return own, nil
	}
	return t.resolved.Get(ctx, ref, func() (source, int64, error) {
		s, key, err := t.resolve(ctx, ref)
		if err != nil {
			return source{}, 0, err
		}
		found := source{s, key, address.Join(s.Capabilities().Address, key)}
		return found, int64(len(ref) + len(key) + len(found.address)), nil
	})
}

// List implements store.Store. It makes a request only to learn the size of a
// target that is a whole file, and so gives no version for part of a file.
//
// A reference that is refused has no Target and no Err: the object is known to
// exist and its size can be shown, and a Get says why it cannot be read.
func (t *Table) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Fold(ctx, folder, opts, func(yield func(store.Entry, error) bool) {
		var refused string
		for item, err := range t.index.Below(ctx, folder, opts) {
			e := store.Entry{Key: item.Key}
			rest, inside := strings.CutPrefix(item.Key, storekit.Prefix(folder))
			if err == nil && inside && (opts.Recursive || !strings.Contains(rest, "/")) {
				e, err = t.describe(ctx, item.Key, item.Target, &refused)
			}
			if !yield(e, err) {
				return
			}
		}
	})
}

// describe returns the entry of an object. refused is the last reference that needs no second try.
func (t *Table) describe(ctx context.Context, key string, target Target, refused *string) (store.Entry, error) {
	e := store.Entry{Key: key, Size: target.length, Version: target.version()}
	if target.kind == inline {
		return e, nil
	}
	if target.text != *refused {
		from, err := t.source(ctx, target)
		e.Target = from.address
		if err != nil {
			*refused = target.text
		}
	}
	if target.kind != whole {
		return e, nil
	}
	got, err := storekit.Stat(ctx, t, key)
	if err == nil {
		e.Size, e.Version = got.Size, got.Version
	}
	return e, err
}
