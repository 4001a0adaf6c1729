package transformers

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// List shows each value once, with the size of the parts that it has, the version
// of its anchor, and the first Target and Err among them. Objects that are part
// of no value show as they are.
func (c *concat) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	if opts.Recursive || !slices.ContainsFunc(c.parts, func(p part) bool { return strings.Contains(p.suffix, "/") }) {
		return c.join(c.next.List(ctx, folder, opts))
	}
	// With such a suffix, what looks like a folder may be a value.
	return storekit.Fold(ctx, folder, opts, c.List(ctx, folder, store.ListOptions{Recursive: true}))
}

// join turns a listing of parts into one of values. It holds only those that are not complete yet.
func (c *concat) join(parts iter.Seq2[store.Entry, error]) iter.Seq2[store.Entry, error] {
	type tally struct {
		parts int
		value store.Entry
	}
	return func(yield func(store.Entry, error) bool) {
		pending := map[string]tally{}
		for e, err := range parts {
			if err != nil {
				yield(e, err)
				return
			}
			if key, isPart := c.owner(e.Key); isPart && !e.Folder {
				t := tally{pending[key].parts + 1, c.add(pending[key].value, key, e)}
				if t.parts < len(c.parts) {
					pending[key] = t
					continue
				}
				delete(pending, key)
				e = t.value
			} else if !e.Folder && e.Err == nil && c.isChunk(e.Key) {
				continue // no read would find it, so it must not pass for a stored chunk
			}
			if !yield(e, nil) {
				return
			}
		}
		for _, t := range pending {
			if !yield(t.value, nil) {
				return
			}
		}
	}
}

// add returns the entry of the value at key with one more of its parts.
func (c *concat) add(value store.Entry, key string, part store.Entry) store.Entry {
	value.Key = key
	value.Size += part.Size
	value.Target, value.Err = cmp.Or(value.Target, part.Target), cmp.Or(value.Err, part.Err)
	if part.Key[len(key):] == c.parts[c.anchor].suffix {
		value.Version = part.Version
	}
	return value
}

// owner returns the key of the value that an object is part of. Where several
// suffixes fit, the one that leaves a chunk's key wins, and then the longest.
func (c *concat) owner(object string) (key string, found bool) {
	for _, p := range c.parts {
		rest, fits := strings.CutSuffix(object, p.suffix)
		switch {
		case !fits || !store.ValidKey(rest):
		case c.isChunk(rest):
			return rest, true
		case !found || len(rest) < len(key):
			key, found = rest, true
		}
	}
	return key, found
}

func (c *concat) isChunk(key string) bool {
	_, ok := c.coords(key)
	return ok
}
