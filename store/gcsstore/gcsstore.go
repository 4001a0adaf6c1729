// Package gcsstore keeps objects in a bucket of Google Cloud Storage. Use
// [store.Sub] for a prefix.
//
// It uses Application Default Credentials. If STORAGE_EMULATOR_HOST is set,
// requests go there instead, without credentials, and a delete cannot be conditional.
package gcsstore

import (
	"context"
	"fmt"
	"iter"
	"os"

	"cloud.google.com/go/storage"
	"google.golang.org/api/option"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

// A Store is a bucket. Its versions are generations.
type Store struct {
	remote *remote.Store
}

// An Option changes how a store is opened.
type Option func(*options)

type options struct {
	client    *storage.Client
	anonymous bool
	config    remote.Config
}

// Client uses c, which must come from [storage.NewClient], with its credentials
// and endpoint. The store does its own retrying, and never closes c.
func Client(c *storage.Client) Option {
	return func(o *options) { o.client = c }
}

// Anonymous sends no credentials, as for a public bucket. It has no effect with [Client].
func Anonymous() Option {
	return func(o *options) { o.anonymous = true }
}

// MissingStatus names further statuses that mean "not found" on a read. A
// bucket that denies listing answers 401 or 403 for a missing key. So it does
// to wrong credentials, whose chunks then read as the fill value.
func MissingStatus(codes ...int) Option {
	return func(o *options) { o.config.Missing = append(o.config.Missing, codes...) }
}

// Open returns the store in a bucket. It sends nothing to the bucket, so a
// missing one shows at the first request, and not as [io/fs.ErrNotExist].
func Open(ctx context.Context, bucket string, opts ...Option) (*Store, error) {
	o := options{config: remote.CloudConfig()}
	for _, opt := range opts {
		opt(&o)
	}
	if err := remote.CheckBucket(bucket); err != nil {
		return nil, err
	}
	name := "gs://" + bucket
	if o.client == nil {
		settings := []option.ClientOption{storage.WithJSONReads()}
		if o.anonymous {
			settings = append(settings, option.WithoutAuthentication())
		}
		// The client keeps its context, to renew tokens with.
		var err error
		if o.client, err = storage.NewClient(context.WithoutCancel(ctx), settings...); err != nil {
			return nil, fmt.Errorf("open %s: %w", name, remote.NoCredentials(err))
		}
	}
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	o.config.Address = remote.BucketAddress(name, emulator)
	o.config.ConditionalDelete = emulator == "" // fake-gcs-server deletes whatever the condition says
	d := &driver{
		bucket:   o.client.Bucket(bucket).Retryer(storage.WithPolicy(storage.RetryNever)),
		partSize: o.config.PartSize,
		pageSize: int(o.config.PageSize),
	}
	return &Store{remote.New(name, d, o.config)}, nil
}

// Get opens an object, or part of one. If the object changes while a broken
// transfer is resumed, reading the body fails with [store.ErrChanged].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return s.remote.Get(ctx, key, opts)
}

// Put replaces an object. One over 32 MiB goes as a resumable upload.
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

// Move implements [store.Mover]. The service copies the object, and then the old one
// is deleted, with whatever another writer has put there meanwhile. A folder is "not found".
func (s *Store) Move(ctx context.Context, from, to string) error { return s.remote.Move(ctx, from, to) }

// List yields what lies in a folder. It skips the markers that other tools make
// for folders, and any other name that is not a valid key.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.remote.List(ctx, folder, opts)
}

// Capabilities implements [store.Store]. The address is "gs://bucket", or "gs://bucket@host:port"
// under STORAGE_EMULATOR_HOST. The SDK does not reveal the endpoint of a [Client].
func (s *Store) Capabilities() store.Capabilities { return s.remote.Capabilities() }
