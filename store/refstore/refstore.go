// Package refstore reads kerchunk references, in which each key has its data inline or
// names bytes of another file. They are a JSON file, of version 0 or 1, or a folder of
// Parquet files, which are read on demand.
//
// References are data from a stranger. They reach only what a relative path
// finds below the folder that holds the file, unless a [Resolver] allows more. A
// key whose target is missing or too short is an error, never "not found".
//
// Templates are the part of Jinja that references need: {{ }} around integers,
// strings, variables, the operators + - * // % and ~, calls of templates with
// named arguments, the filters int and string, and padded numbers as in
// '%03d' % i, '%03d' | format(i) or '{:03d}'.format(i). Anything else is refused.
package refstore

import (
	"cmp"
	"context"
	"iter"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Store is a read-only [store.Store] of references.
type Store struct {
	*table
	address string
}

// A Store embeds its table so that references can be written to what it refers to.
type table = reference.Table

// An Option changes how references are opened.
type Option func(*options)

type options struct {
	resolver    store.Resolver
	maxDocument int64
	maxDepth    int
}

// Resolver decides what references may reach, and finds it. It is given the folder
// in which the references lie: the one above their JSON file or their Parquet folder.
func Resolver(r store.Resolver) Option {
	return func(o *options) { o.resolver = r }
}

// MaxDocument sets the limit, in bytes, on the file and on what its templates
// expand to, where a generated reference counts 128 bytes besides its texts. For
// Parquet it limits each file, and what a partition decodes to. The default is 512 MiB.
func MaxDocument(bytes int64) Option {
	return func(o *options) { o.maxDocument = bytes }
}

// MaxJSONDepth sets the limit on the file's nesting. The default is 256.
func MaxJSONDepth(depth int) Option {
	return func(o *options) { o.maxDepth = depth }
}

func newOptions(opts []Option) options {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	o.maxDocument = cmp.Or(o.maxDocument, reference.MaxDocument)
	o.maxDepth = cmp.Or(o.maxDepth, reference.MaxJSONDepth)
	return o
}

// resolveBeside resolves paths from the folder that holds key.
func (o options) resolveBeside(s store.Store, key string) reference.Resolve {
	resolver := o.resolver
	if resolver == nil {
		resolver = reference.Below(s)
	}
	folder, _ := meta.Split(key)
	return func(ctx context.Context, ref string) (store.Store, string, error) {
		return resolver(ctx, folder, ref)
	}
}

// Open reads the references file at key in s, with one request. It keeps the
// keys, each URL once, and about 20 bytes more for each reference. The error
// matches [io/fs.ErrNotExist] only if there is no such file.
func Open(ctx context.Context, s store.Store, key string, opts ...Option) (*Store, error) {
	o := newOptions(opts)
	obj, err := reference.Open(ctx, s, key, o.maxDocument)
	if err != nil {
		return nil, err
	}
	defer obj.Body.Close()
	index, err := parse(ctx, obj.Body, o)
	if err != nil {
		return nil, storekit.Error("open", key, err)
	}
	return newStore(index, o.resolveBeside(s, key), s, key), nil
}

// newStore returns the store of the references at key in holder.
func newStore(index reference.Index, resolve reference.Resolve, holder store.Store, key string) *Store {
	return &Store{reference.NewTable(index, resolve, holder), address.Join(holder.Capabilities().Address, key)}
}

// Get implements [store.Store]. An object's version is that of the file that holds it.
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

// List implements [store.Store]. It makes a request only for the size of a reference to a
// whole file, and for the Parquet partitions of the chunks that it lists. An entry's Target
// is the file that it refers to, unless that reference is refused.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.table.List(ctx, folder, opts)
}

// Capabilities implements [store.Store]. The address is that of the references' file or folder.
func (s *Store) Capabilities() store.Capabilities {
	c := s.table.Capabilities()
	c.Address = s.address
	return c
}
