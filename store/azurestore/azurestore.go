// Package azurestore keeps objects as block blobs in a container of Azure Blob
// Storage. Use [store.Sub] for a prefix.
//
// The account and its credentials come from the first of these that is set:
//
//   - AZURE_STORAGE_CONNECTION_STRING;
//   - AZURE_STORAGE_ACCOUNT, with AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or
//     else the SDK's default credential. AZURE_STORAGE_SERVICE_ENDPOINT replaces
//     the account's usual address.
//
// The service has no suffix ranges, so reading the end of an object takes two
// requests. It takes a backslash for a slash, so keys that hold one are refused.
package azurestore

import (
	"context"
	"fmt"
	"iter"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

// A Store is a container. Its versions are ETags.
type Store struct {
	remote *remote.Store
}

// An Option changes how a store is opened.
type Option func(*options)

type options struct {
	client    *azblob.Client
	anonymous bool
	config    remote.Config
}

// Client uses c, with its account and credentials. The store does its own retrying.
func Client(c *azblob.Client) Option {
	return func(o *options) { o.client = c }
}

// Anonymous sends no credentials, as for a public container. The environment
// still names the account. It has no effect with [Client].
func Anonymous() Option {
	return func(o *options) { o.anonymous = true }
}

// MissingStatus names further statuses that mean "not found" on a read. Use it
// with care: chunks that are refused with one of them read as the fill value.
func MissingStatus(codes ...int) Option {
	return func(o *options) { o.config.Missing = append(o.config.Missing, codes...) }
}

// Open returns the store in a container. It makes no request, so a missing
// container shows at the first one, and not as [io/fs.ErrNotExist].
func Open(_ context.Context, container string, opts ...Option) (*Store, error) {
	o := options{config: remote.CloudConfig()}
	o.config.PageSize = 5000 // the most that the service gives
	for _, opt := range opts {
		opt(&o)
	}
	if err := remote.CheckBucket(container); err != nil {
		return nil, err
	}
	name := "az://" + container
	if o.client == nil {
		var err error
		if o.client, err = newClient(o.anonymous); err != nil {
			return nil, fmt.Errorf("open %s: %w", name, err)
		}
	}
	o.config.Address = remote.BucketAddress(name, o.client.URL())
	o.config.NoSuffix, o.config.NoBackslash, o.config.ConditionalDelete = true, true, true
	o.config.TestConditions = !isMicrosoft(o.client.URL())
	d := driver{o.client.ServiceClient().NewContainerClient(container), o.config.PageSize}
	return &Store{remote.New(name, d, o.config)}, nil
}

// Get opens an object, or part of one. If the object changes while a broken
// transfer is resumed, reading the body fails with [store.ErrChanged].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return s.remote.Get(ctx, key, opts)
}

// Put replaces an object. One over 32 MiB goes in blocks; if it fails, the
// service discards them by itself.
//
// A conditional put leaves a random tag in the object's metadata, by which it
// recognises its own work if the answer is lost. If another writer has replaced
// the object by then, the error does not match [store.ErrChanged], since the
// put may have taken effect.
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return s.remote.Put(ctx, key, value, cond)
}

// Delete removes an object, if the condition holds.
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return s.remote.Delete(ctx, key, cond)
}

// List yields what lies in a folder. It skips the markers that other tools make
// for folders, and any other name that is not a valid key.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.remote.List(ctx, folder, opts)
}

// Capabilities implements [store.Store]. The address names the account too, as in
// "az://container@account.blob.core.windows.net".
func (s *Store) Capabilities() store.Capabilities { return s.remote.Capabilities() }
