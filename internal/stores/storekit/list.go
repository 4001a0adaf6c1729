package storekit

import (
	"context"
	"iter"
	"slices"
	"strings"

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
				if ended = ctx.Err(); ended != nil {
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

// Fold emits the listing of folder in a store that holds objects.
// Keys outside the folder are passed over.
func Fold(objects iter.Seq[store.Entry], folder string, opts store.ListOptions, emit func(store.Entry) bool) {
	prefix, seen := Prefix(folder), map[string]bool{}
	for entry := range objects {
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
			return
		}
	}
}

// Within returns the part of sorted keys that lies below folder.
func Within(sorted []string, folder string) []string {
	if folder == "" {
		return sorted
	}
	from, _ := slices.BinarySearch(sorted, folder+"/")
	to, _ := slices.BinarySearch(sorted, folder+string('/'+1))
	return sorted[from:to]
}

// EachObject calls do for all objects below a folder, several at once.
func EachObject(ctx context.Context, b *budget.Budget, s store.Store, folder string, do func(store.Entry) error) error {
	return budget.Range2(ctx, b.Waiting, s.List(ctx, folder, store.ListOptions{Recursive: true}), func(_ context.Context, e store.Entry) error {
		return do(e)
	})
}
