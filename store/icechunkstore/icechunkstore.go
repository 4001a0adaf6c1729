// Package icechunkstore reads an Icechunk repository, of versions 1, 2 and 2.1 of its
// specification, that lies in any other store.
//
// A [Store] is one snapshot, and later commits do not change it. It loads only the manifests
// that a read needs, and keeps them within a limit.
//
// A virtual chunk names bytes of another file, and is data from a stranger: it is refused unless
// a [Resolver] finds it, and if the file is not as the repository has recorded it. The endpoints
// and credentials in a repository's own settings are never used.
package icechunkstore

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// A Store is a read-only [store.Store] of the arrays and groups in a snapshot.
type Store struct {
	*table
	history  history
	snapshot id
}

// A Store embeds its table so that references can be written to its chunks.
type table = reference.Table

// An Option changes how a repository is opened.
type Option func(*options)

type options struct {
	at          string
	resolver    store.Resolver
	maxDocument int64
	cache       int64
}

// At opens a branch, a tag or the ID of a snapshot. The default is the branch main.
func At(name string) Option {
	return func(o *options) { o.at = name }
}

// Resolver decides what virtual chunks may reach, and finds it. It is given the folder "",
// and a URL in which gs:// stands for GCS, az:// for Azure, and s3:// also for Tigris.
func Resolver(r store.Resolver) Option {
	return func(o *options) { o.resolver = r }
}

// MaxDocument sets the limit, in bytes, on a snapshot or a manifest once it is
// decompressed. The default is 512 MiB.
func MaxDocument(bytes int64) Option {
	return func(o *options) { o.maxDocument = bytes }
}

// ManifestCache sets how many bytes of manifests are kept. The default is 256 MiB, or half of
// [MaxDocument] if that is more. The one that was loaded last stays in any case.
func ManifestCache(bytes int64) Option {
	return func(o *options) { o.cache = bytes }
}

// Open opens the repository at the root of s. If there is none, and only then, the error
// matches [ErrNoRepository].
func Open(ctx context.Context, s store.Store, opts ...Option) (*Store, error) {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	if o.resolver == nil {
		o.resolver = reference.Below(s)
	}
	folder := files{s, cmp.Or(o.maxDocument, reference.MaxDocument)}
	h, err := openHistory(ctx, folder)
	if err != nil {
		return nil, err
	}
	at, err := resolve(ctx, h, o.at)
	if err != nil {
		return nil, err
	}
	nodes, err := openSnapshot(ctx, folder, at, cmp.Or(o.cache, max(reference.DefaultCache, folder.limit/2)))
	if err != nil {
		return nil, reference.Required(err)
	}
	find := func(ctx context.Context, location string) (store.Store, string, error) {
		url, err := virtualURL(h, location)
		if err != nil {
			return nil, "", fmt.Errorf("a virtual chunk: %w", err)
		}
		return o.resolver(ctx, "", url)
	}
	return &Store{reference.NewTable(nodes, find, s), h, at}, nil
}

// Version returns that of the repository's format: 1, or 2 for both 2 and 2.1.
func (s *Store) Version() int { return s.history.version() }

// Snapshot returns the ID of the snapshot, which [At] takes.
func (s *Store) Snapshot() string { return s.snapshot.String() }

// Refs returns the repository's branches and then its tags, each by name. In version 1 that
// takes a listing. If the store has none, the error matches [errors.ErrUnsupported].
func (s *Store) Refs(ctx context.Context) ([]Ref, error) { return s.history.refs(ctx) }

// Log yields the snapshot's commit and then those before it. In version 1 each takes a request.
func (s *Store) Log(ctx context.Context) iter.Seq2[Commit, error] {
	return ancestry(ctx, s.history, s.snapshot)
}

// Get implements [store.Store]. A chunk whose manifest or file is missing is an error, never "not found".
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return s.table.Get(ctx, key, opts)
}

// Put fails with [errors.ErrUnsupported].
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return s.table.Put(ctx, key, value, cond)
}

// Delete fails with [errors.ErrUnsupported].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return s.table.Delete(ctx, key, cond)
}

// List implements [store.Store]. It loads manifests only to list chunks.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.table.List(ctx, folder, opts)
}

// Capabilities implements [store.Store]. The address is that of the repository.
func (s *Store) Capabilities() store.Capabilities { return s.table.Capabilities() }
