package s3store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// A driver sends single requests.
type driver struct {
	client    *s3.Client
	bucket    *string
	pageSize  int32
	custom    bool // the service may not be Amazon's
	pays      bool
	checksums checksums

	region   atomic.Pointer[string]
	signedIn atomic.Bool
}

func newDriver(o options, bucket string, chosen checksums) *driver {
	d := &driver{client: o.client, bucket: &bucket, pageSize: o.config.PageSize, custom: isCustom(o.client), pays: o.pays}
	own := o.client.Options()
	d.region.Store(&own.Region)
	d.checksums = checksums{own.RequestChecksumCalculation, own.ResponseChecksumValidation}
	if d.custom {
		// Ceph and others refuse a checksum in a trailer, and some send that of the whole object with a range.
		d.checksums = chosen.or(checksums{aws.RequestChecksumCalculationWhenRequired, aws.ResponseChecksumValidationWhenRequired})
	}
	return d
}

// send makes a request in the bucket's region, which a refusal may correct.
func send[In, Out any](ctx context.Context, d *driver, request func(context.Context, In, ...func(*s3.Options)) (Out, error), in In) (out Out, err error) {
	if err := d.signIn(ctx); err != nil {
		return out, err
	}
	region := *d.region.Load()
	out, err = request(ctx, in, func(o *s3.Options) {
		o.Region = region
		o.Retryer = aws.NopRetryer{}
		o.RequestChecksumCalculation, o.ResponseChecksumValidation = d.checksums.send, d.checksums.check
		if d.pays {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
		}
	})
	if err == nil {
		return out, nil
	}
	resp, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || resp.Response == nil || resp.Response.Response == nil || resp.HTTPStatusCode() < 300 {
		return out, remote.Failure(err)
	}
	status := resp.HTTPStatusCode()
	header := resp.Response.Header
	code := ""
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		code = api.ErrorCode()
	}
	if home := header.Get("X-Amz-Bucket-Region"); home != "" && home != region && status <= http.StatusBadRequest {
		d.region.Store(&home)
		return out, &retry.Transient{Err: remote.StatusIs(nil, status, code), Refused: true}
	}
	err = translate(status, code, header)
	if code == "AccessDenied" && !d.pays && d.client.Options().Credentials != nil {
		err = fmt.Errorf("%w (a Requester Pays bucket needs the option RequesterPays)", err)
	}
	return out, err
}

// signIn gets the first credentials apart from any request, in which their
// absence would look like a fault of the network and be retried.
func (d *driver) signIn(ctx context.Context) error {
	if d.signedIn.Load() {
		return nil
	}
	if provider := d.client.Options().Credentials; provider != nil {
		if _, err := provider.Retrieve(ctx); err != nil {
			return remote.NoCredentials(err)
		}
	}
	d.signedIn.Store(true)
	return nil
}

func translate(status int, code string, header http.Header) error {
	switch code {
	case "NoSuchKey":
		return remote.StatusIs(fs.ErrNotExist, status, code)
	case "NoSuchUpload":
		return remote.StatusIs(remote.ErrPartsGone, status, code)
	case "PreconditionFailed", "ConditionalRequestConflict":
		return remote.StatusIs(store.ErrChanged, status, code)
	case "ExpiredToken", "InvalidToken":
		return remote.StatusIs(fs.ErrPermission, status, code)
	case "RequestTimeout", "OperationAborted", "BadDigest", "IncompleteBody":
		return &retry.Transient{Err: remote.StatusIs(nil, status, code), Refused: true}
	}
	return remote.Status(status, code, header)
}

func (d *driver) Fetch(ctx context.Context, key string, r store.Range, version store.Version) (*remote.Answer, error) {
	in := &s3.GetObjectInput{Bucket: d.bucket, Key: &key, IfMatch: optional(string(version))}
	if r != (store.Range{}) {
		in.Range = new("bytes=" + r.String())
	}
	out, err := send(ctx, d, d.client.GetObject, in)
	if err != nil {
		return nil, err
	}
	a := &remote.Answer{
		Body:         out.Body,
		Length:       -1,
		ContentRange: aws.ToString(out.ContentRange),
		Encoding:     aws.ToString(out.ContentEncoding),
		Version:      store.Version(aws.ToString(out.ETag)),
		ETag:         aws.ToString(out.ETag),
		LastModified: aws.ToTime(out.LastModified),
	}
	if out.ContentLength != nil {
		a.Length = *out.ContentLength
	}
	return a, nil
}

func (d *driver) Put(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) error {
	if err := d.precheck(ctx, key, cond); err != nil {
		return err
	}
	in := &s3.PutObjectInput{Bucket: d.bucket, Key: &key, Body: value, ContentLength: new(value.Size()), Metadata: remote.Metadata(tag)}
	in.IfMatch, in.IfNoneMatch = conditions(cond)
	_, err := send(ctx, d, d.client.PutObject, in)
	return err
}

// precheck looks for the object that a put at a version is to replace, on any
// service but Amazon's. MinIO before September 2025 ignores If-Match where the
// object is gone; this leaves it only a delete that falls between two requests.
func (d *driver) precheck(ctx context.Context, key string, cond store.Condition) error {
	if cond.Version == "" || !d.custom {
		return nil
	}
	_, err := send(ctx, d, d.client.HeadObject, &s3.HeadObjectInput{Bucket: d.bucket, Key: &key})
	if t, ok := errors.AsType[*retry.Transient](err); ok {
		t.Refused = true // the put itself was not sent
		return t
	}
	if remote.StatusOf(err) == http.StatusNotFound {
		return store.ErrChanged
	}
	return nil // any other refusal is for the put to meet
}

// Tag asks for a byte, since the answer to a HEAD cannot tell a missing key from a missing bucket.
func (d *driver) Tag(ctx context.Context, key string) (string, error) {
	out, err := send(ctx, d, d.client.GetObject, &s3.GetObjectInput{Bucket: d.bucket, Key: &key, Range: new("bytes=0-0")})
	if remote.StatusOf(err) == http.StatusRequestedRangeNotSatisfiable {
		out, err = send(ctx, d, d.client.GetObject, &s3.GetObjectInput{Bucket: d.bucket, Key: &key})
	}
	if err != nil {
		return "", err
	}
	_ = remote.Discard(out.Body, aws.ToInt64(out.ContentLength))
	return out.Metadata[remote.TagName], nil
}

func (d *driver) Delete(ctx context.Context, key string, _ store.Version) error {
	_, err := send(ctx, d, d.client.DeleteObject, &s3.DeleteObjectInput{Bucket: d.bucket, Key: &key})
	return err
}

func (d *driver) Copy(ctx context.Context, from, to string) error {
	source := remote.EscapePath(*d.bucket + "/" + from)
	out, err := send(ctx, d, d.client.CopyObject, &s3.CopyObjectInput{Bucket: d.bucket, Key: &to, CopySource: &source})
	if err == nil && (out.CopyObjectResult == nil || out.CopyObjectResult.ETag == nil) {
		// The status is sent before the copy is made, and the SDK takes an answer that ends there for success.
		return &retry.Transient{Err: errors.New("the server did not confirm the copy")}
	}
	if _, transient := errors.AsType[*retry.Transient](err); transient || errors.Is(err, fs.ErrPermission) {
		return err
	}
	// Services have several codes for a source that is too large.
	if status := remote.StatusOf(err); status == http.StatusBadRequest || status == http.StatusNotImplemented {
		return fmt.Errorf("%w: the service does not copy it: %w", errors.ErrUnsupported, err)
	}
	return err
}

func (d *driver) Page(ctx context.Context, prefix string, recursive bool, token string) ([]store.Entry, string, error) {
	// XML cannot carry every character that a key can.
	in := &s3.ListObjectsV2Input{
		Bucket: d.bucket, Prefix: &prefix, ContinuationToken: optional(token), MaxKeys: &d.pageSize, EncodingType: types.EncodingTypeUrl,
	}
	if !recursive {
		in.Delimiter = new("/")
	}
	out, err := send(ctx, d, d.client.ListObjectsV2, in)
	if err != nil {
		return nil, "", err
	}
	var entries []store.Entry
	for _, o := range out.Contents {
		entries = append(entries, store.Entry{Key: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), Version: remote.ListedETag(aws.ToString(o.ETag))})
	}
	for _, p := range out.CommonPrefixes {
		entries = append(entries, store.Entry{Key: aws.ToString(p.Prefix), Folder: true})
	}
	if out.EncodingType == types.EncodingTypeUrl {
		for i, e := range entries {
			if entries[i].Key, err = url.QueryUnescape(e.Key); err != nil {
				return nil, "", err
			}
		}
	}
	if !aws.ToBool(out.IsTruncated) {
		return entries, "", nil
	}
	next := aws.ToString(out.NextContinuationToken)
	if next == "" {
		return nil, "", errors.New("the server cut the listing short without saying where it goes on")
	}
	return entries, next, nil
}

func conditions(cond store.Condition) (ifMatch, ifNoneMatch *string) {
	if cond.Absent {
		return nil, new("*")
	}
	return optional(string(cond.Version)), nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
