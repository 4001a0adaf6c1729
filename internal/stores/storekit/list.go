package storekit

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/store"
)

// Prefix returns what the keys in folder start with.
func Prefix(folder string) string {
	if folder == "" {
		return ""
	}
	return folder + "/"
}

// Listing makes a listing from a function that emits its entries and stops when
// emit returns false. It checks the folder and the context, and names the folder in errors.
func Listing(ctx context.Context, folder string, walk func(emit func(store.Entry) bool) error) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		wanted := true
		err := CheckFolder(ctx, folder)
		if err == nil {
			var ended error
			err = walk(func(e store.Entry) bool {
				ended = ctx.Err()
				if ended != nil {
					return false
				}
				wanted = yield(e, nil)
				return wanted
			})
			if ended != nil {
				err = ended
			}
		}
		if err != nil && wanted {
			yield(store.Entry{}, Error("list", Prefix(folder), err))
		}
	}
}

// Fold lists a folder of a store that has only objects, and makes up the folders from
// their keys. Objects outside the folder are passed over.
func Fold(ctx context.Context, folder string, opts store.ListOptions, objects iter.Seq2[store.Entry, error]) iter.Seq2[store.Entry, error] {
	return Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		prefix := Prefix(folder)
		seen := map[string]bool{}
		for entry, err := range objects {
			if err != nil {
				return err
			}
			rest, inside := strings.CutPrefix(entry.Key, prefix)
			if !inside {
				continue
			}
			if name, _, deeper := strings.Cut(rest, "/"); deeper && !opts.Recursive {
				if seen[name] {
					continue
				}
				seen[name] = true
				entry = store.Entry{Key: entry.Key[:len(prefix)+len(name)], Folder: true}
			}
			if !emit(entry) {
				break
			}
		}
		return nil
	})
}

// Keys returns the sorted keys of a store that never changes.
type Keys func() []string

// KeysOf returns the keys of objects. They are sorted on first use, since most callers never list.
func KeysOf[V any](objects map[string]V) Keys {
	return sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(objects)) })
}

// Below yields the keys that lie below a folder, in order.
func (keys Keys) Below(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		prefix, sorted := Prefix(folder), keys()
		first, _ := slices.BinarySearch(sorted, prefix)
		for _, key := range sorted[first:] {
			if !strings.HasPrefix(key, prefix) || !yield(key) {
				return
			}
		}
	}
}

// List lists a folder. It calls describe only for the objects that show in the listing.
func (keys Keys) List(ctx context.Context, folder string, opts store.ListOptions, describe func(key string) (store.Entry, error)) iter.Seq2[store.Entry, error] {
	return Fold(ctx, folder, opts, func(yield func(store.Entry, error) bool) {
		prefix := Prefix(folder)
		for key := range keys.Below(folder) {
			entry := store.Entry{Key: key}
			var err error
			if opts.Recursive || !strings.Contains(key[len(prefix):], "/") {
				entry, err = describe(key)
			}
			if !yield(entry, err) {
				return
			}
		}
	})
}

// EachObject calls do for all objects below a folder, several at once.
func EachObject(ctx context.Context, b *budget.Budget, s store.Store, folder string, do func(store.Entry) error) error {
	return budget.Range2(ctx, b.Waiting, s.List(ctx, folder, store.ListOptions{Recursive: true}), func(_ context.Context, e store.Entry) error {
		return do(e)
	})
}
