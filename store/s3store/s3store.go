// Package s3store keeps objects in a bucket of Amazon S3, or of a service that
// speaks its protocol. Use [store.Sub] for a prefix.
//
// Credentials, region and endpoint come from the AWS SDK's usual settings. A
// custom endpoint, such as AWS_ENDPOINT_URL or AWS_ENDPOINT_URL_S3, is addressed
// with the bucket in the path. A bucket in another region is followed there.
//
// Conditional puts rest on If-Match and If-None-Match, which some services refuse
// or ignore. At a custom endpoint the store therefore tests them before it relies on
// them, on a small object that it deletes again; see [store.Capabilities.Untested].
// There, a put at a version also first checks that the object still exists.
//
// Many services fail on the checksums that the SDK adds. Except on Amazon's, they are used only
// where a request requires one, or where AWS_REQUEST_CHECKSUM_CALCULATION,
// AWS_RESPONSE_CHECKSUM_VALIDATION or the profile asks for them.
package s3store

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

// A Store is a bucket. Its versions are ETags.
type Store struct {
	remote *remote.Store
}

// An Option changes how a store is opened.
type Option func(*options)

type options struct {
	client    *s3.Client
	anonymous bool
	pays      bool
	config    remote.Config
}

// Client uses c, with its credentials and endpoint. The store does its own retrying.
func Client(c *s3.Client) Option {
	return func(o *options) { o.client = c }
}

// Anonymous sends no credentials, as for a public bucket. It has no effect with [Client].
func Anonymous() Option {
	return func(o *options) { o.anonymous = true }
}

// RequesterPays accepts the charges of a Requester Pays bucket, which go to the account of the credentials.
func RequesterPays() Option {
	return func(o *options) { o.pays = true }
}

// MissingStatus names further statuses that mean "not found" on a read. A
// bucket that denies listing answers 403 for a missing key. So it does to
// wrong credentials, whose chunks then read as the fill value.
func MissingStatus(codes ...int) Option {
	return func(o *options) { o.config.Missing = append(o.config.Missing, codes...) }
}

// Open returns the store in a bucket. It sends nothing to the bucket, so a
// missing one shows at the first request, and not as [io/fs.ErrNotExist].
// On Ceph, that of another tenant is named "tenant:bucket".
func Open(ctx context.Context, bucket string, opts ...Option) (*Store, error) {
	o := options{config: remote.CloudConfig()}
	for _, opt := range opts {
		opt(&o)
	}
	if err := remote.CheckTenantsBucket(bucket); err != nil {
		return nil, err
	}
	name := "s3://" + bucket
	var chosen checksums
	if o.client == nil {
		var err error
		if o.client, chosen, err = newClient(ctx, o.anonymous); err != nil {
			return nil, fmt.Errorf("open %s: %s", name, remote.Scrub(err.Error()))
		}
	}
	d := newDriver(o, bucket, chosen)
	if strings.Contains(bucket, ":") && !d.custom {
		return nil, fmt.Errorf("no bucket of Amazon's has a colon in its name, and another service is named by AWS_ENDPOINT_URL: %w", fs.ErrInvalid)
	}
	o.config.Address = remote.BucketAddress(name, otherService(o.client))
	o.config.TestConditions = d.custom
	return &Store{remote.New(name, d, o.config)}, nil
}

// Get opens an object, or part of one. If the object changes while a broken
// transfer is resumed, reading the body fails with [store.ErrChanged].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return s.remote.Get(ctx, key, opts)
}

// Put replaces an object. One over 32 MiB goes in parts, which are removed if it fails.
//
// A conditional put leaves a random tag in the object's metadata, by which it
// recognises its own work if the answer is lost. If another writer has replaced
// the object by then, the error does not match [store.ErrChanged], since the
// put may have taken effect.
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return s.remote.Put(ctx, key, value, cond)
}

// Delete removes an object. A condition fails with [errors.ErrUnsupported],
// since some services would ignore it and delete anyway.
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return s.remote.Delete(ctx, key, cond)
}

// Move implements [store.Mover]. The service copies the object, and then the old one
// is deleted, with whatever another writer has put there meanwhile.
// An object that the service refuses to copy, as Amazon does above 5 GB, gives
// [errors.ErrUnsupported]. A folder is "not found".
func (s *Store) Move(ctx context.Context, from, to string) error { return s.remote.Move(ctx, from, to) }

// List yields what lies in a folder. It skips the markers that other tools make
// for folders, and any other name that is not a valid key.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.remote.List(ctx, folder, opts)
}

// Capabilities implements [store.Store]. The address is "s3://bucket", or
// "s3://bucket@host:port" at a custom endpoint.
func (s *Store) Capabilities() store.Capabilities { return s.remote.Capabilities() }
