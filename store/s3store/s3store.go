// Package s3store keeps objects in a bucket of Amazon S3, or of a service that
// speaks its protocol. Use [store.Sub] for a prefix.
//
// Credentials, region and endpoint come from the AWS SDK's usual settings. A
// custom endpoint, such as AWS_ENDPOINT_URL or AWS_ENDPOINT_URL_S3, is addressed
// with the bucket in the path. A bucket in another region is followed there.
//
// Conditional puts rest on If-Match and If-None-Match. A service that ignores
// those headers can lose updates between concurrent writers. At a custom
// endpoint, a put at a version first checks that the object still exists.
package s3store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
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

// MissingStatus names further statuses that mean "not found" on a read. A
// bucket that denies listing answers 403 for a missing key. So it does to
// wrong credentials, whose chunks then read as the fill value.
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
	name := "s3://" + bucket
	if o.client == nil {
		var err error
		if o.client, err = newClient(ctx, o.anonymous); err != nil {
			return nil, fmt.Errorf("open %s: %s", name, remote.Scrub(err.Error()))
		}
	}
	o.config.Address = remote.BucketAddress(name, otherService(o.client))
	return &Store{remote.New(name, newDriver(o.client, bucket, o.config.PageSize), o.config)}, nil
}

// otherService returns the client's endpoint, unless that leads to Amazon's own buckets.
func otherService(client *s3.Client) string {
	endpoint := aws.ToString(client.Options().BaseEndpoint)
	if u, err := url.Parse(endpoint); err == nil && strings.HasSuffix(strings.ToLower(u.Hostname()), ".amazonaws.com") {
		return ""
	}
	return endpoint
}

func newClient(ctx context.Context, anonymous bool) (*s3.Client, error) {
	load := []func(*config.LoadOptions) error{
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(remote.Tune)),
	}
	if anonymous {
		load = append(load, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	cfg, err := config.LoadDefaultConfig(ctx, load...)
	if err != nil {
		return nil, err
	}
	return s3.NewFromConfig(cfg, func(o *s3.Options) {
		// Any region will do to be told the right one.
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.UsePathStyle = o.BaseEndpoint != nil
		o.DisableLogOutputChecksumValidationSkipped = true
	}), nil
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
