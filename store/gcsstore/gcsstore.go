// Package gcsstore keeps objects in a bucket of Google Cloud Storage, through its
// JSON API. Use [store.Sub] for a prefix.
//
// It uses Application Default Credentials. If STORAGE_EMULATOR_HOST is set,
// requests go there instead, without credentials, and a delete cannot be conditional.
package gcsstore

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"os"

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
	client    *http.Client
	endpoint  string
	project   string
	anonymous bool
	config    remote.Config
}

// Client sends the requests through c, which adds the credentials, as one from
// golang.org/x/oauth2 does. The store does its own retrying.
func Client(c *http.Client) Option {
	return func(o *options) { o.client = c }
}

// Endpoint sends the requests, with their credentials, to another address than
// "https://storage.googleapis.com", such as a regional or private one. It outranks STORAGE_EMULATOR_HOST.
func Endpoint(url string) Option {
	return func(o *options) { o.endpoint = url }
}

// Anonymous sends no credentials, as for a public bucket. It has no effect with [Client].
func Anonymous() Option {
	return func(o *options) { o.anonymous = true }
}

// RequesterPays bills the requests to a project, as a Requester Pays bucket demands.
func RequesterPays(project string) Option {
	return func(o *options) { o.project = project }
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
	o.config.TestConditions = true
	for _, opt := range opts {
		opt(&o)
	}
	if err := remote.CheckBucket(bucket); err != nil {
		return nil, err
	}
	name := "gs://" + bucket
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	emulated := o.endpoint == "" && emulator != ""
	o.endpoint = cmp.Or(o.endpoint, emulator)
	o.anonymous = o.anonymous || emulated
	c, err := newClient(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", name, err)
	}
	if o.endpoint == "" || isGoogle(c.origin) {
		o.config.Address, o.config.TestConditions = name, false
	} else {
		o.config.Address = remote.BucketAddress(name, c.origin.String())
	}
	o.config.ConditionalDelete = !emulated // fake-gcs-server deletes whatever the condition says
	return &Store{remote.New(name, &driver{client: c, bucket: bucket, pageSize: int(o.config.PageSize)}, o.config)}, nil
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
// at an endpoint that is not Google's.
func (s *Store) Capabilities() store.Capabilities { return s.remote.Capabilities() }
