package reference

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"math"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Target says where the bytes of one object are.
type Target struct {
	text           string // a path or URL, or the bytes themselves
	offset, length int64
	sum            uint32 // of inline bytes
	kind           kind
}

type kind uint8

const (
	inline kind = iota
	whole
	span
)

// Inline is the target that holds its own bytes.
func Inline(data string) Target {
	return Target{text: data, length: int64(len(data)), sum: crc32.ChecksumIEEE([]byte(data))}
}

// inlineVersion follows the bytes, since the document that holds them may be rewritten.
func (t Target) inlineVersion() store.Version {
	return storekit.ChecksumVersion(t.length, t.sum)
}

// Whole is all of the object at a path or URL.
func Whole(ref string) Target { return Target{text: ref, kind: whole} }

// Span is part of the object at a path or URL.
func Span(ref string, offset, length int64) (Target, error) {
	if offset < 0 || length < 0 || length >= math.MaxInt64-offset {
		return Target{}, fmt.Errorf("offset %d and length %d are not a range of bytes", offset, length)
	}
	return Target{text: ref, offset: offset, length: length, kind: span}, nil
}

// A Resolve finds the object that a path or URL names, or refuses it.
type Resolve = func(ctx context.Context, ref string) (s store.Store, key string, err error)

// A Table is a read-only store of targets. An object's version is that of the
// object that holds its bytes. A key is "not found" only if the table lacks it.
type Table struct {
	storekit.ReadOnly
	index        Index
	resolve      Resolve
	resolved     *Cache[string, source] // by path or URL, since many targets share one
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
	return &Table{index: index, resolve: resolve, resolved: NewCache[string, source](32 << 20), capabilities: capabilities}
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
	if target.kind == inline {
		version := target.inlineVersion()
		if err := storekit.Pinned(opts, version); err != nil {
			return nil, err
		}
		return storekit.Cut(strings.NewReader(target.text), nil, target.length, version, opts.Range), nil
	}
	from, err := t.source(ctx, target.text)
	if err != nil {
		return nil, Required(err)
	}
	var obj *store.Object
	if target.kind == whole {
		obj, err = from.store.Get(ctx, from.key, opts)
	} else {
		obj, err = target.cut(ctx, key, from, opts)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it refers to a file that is missing: %w", Required(err))
	}
	return obj, err
}

func (t *Table) source(ctx context.Context, ref string) (source, error) {
	return t.resolved.Get(ctx, ref, func() (source, int64, error) {
		s, key, err := t.resolve(ctx, ref)
		if err != nil {
			return source{}, 0, err
		}
		found := source{s, key, address.Join(s.Capabilities().Address, key)}
		return found, int64(len(ref) + len(key) + len(found.address)), nil
	})
}

// cut reads a range of the span that is the object at key.
func (t Target) cut(ctx context.Context, key string, from source, opts store.GetOptions) (*store.Object, error) {
	offset, length := opts.Range.Clip(t.length)
	// An empty range still needs the version, and a length of 0 would ask for all the rest.
	opts.Range = store.Range{Offset: t.offset + offset, Length: max(length, 1)}
	obj, err := from.store.Get(ctx, from.key, opts)
	if err != nil {
		return nil, err
	}
	if end := t.offset + t.length; obj.Size < end {
		obj.Body.Close()
		return nil, &fault.Corrupt{Key: key, Err: fmt.Errorf("it ends at byte %d of %s, which has %d bytes", end, from.key, obj.Size)}
	}
	if obj.Offset < opts.Range.Offset || obj.Length > opts.Range.Length {
		// All of the file came, so the caller may as well have all of the span.
		offset, length = 0, t.length
	}
	body := obj.Body
	if obj.Length != length {
		if _, err := io.CopyN(io.Discard, body, t.offset+offset-obj.Offset); err != nil {
			body.Close()
			return nil, storekit.Early(err)
		}
		body = storekit.Exactly(body, body, length)
	}
	return &store.Object{Body: body, Offset: offset, Length: length, Size: t.length, Version: obj.Version, Recent: obj.Recent, Strong: obj.Strong}, nil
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
	e := store.Entry{Key: key, Size: target.length}
	if target.kind == inline {
		e.Version = target.inlineVersion()
		return e, nil
	}
	if target.text != *refused {
		from, err := t.source(ctx, target.text)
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
