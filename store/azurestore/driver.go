package azurestore

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

// A driver sends single requests.
type driver struct {
	container *container.Client
	pageSize  int32
}

// once turns the SDK's retries off.
func once(ctx context.Context) context.Context {
	return policy.WithRetryOptions(ctx, policy.RetryOptions{MaxRetries: -1})
}

func (d driver) Fetch(ctx context.Context, key string, r store.Range, version store.Version) (*remote.Answer, error) {
	out, err := d.container.NewBlobClient(key).DownloadStream(once(ctx), &blob.DownloadStreamOptions{
		Range:            blob.HTTPRange{Offset: r.Offset, Count: r.Length},
		AccessConditions: conditions(store.Condition{Version: version}),
	})
	if err != nil {
		return nil, translate(err)
	}
	if out.Body == nil {
		return nil, remote.Status(http.StatusNotModified, "", nil) // the SDK takes this for success
	}
	if isFolder(out.Metadata) {
		out.Body.Close()
		return nil, remote.StatusIs(fs.ErrNotExist, http.StatusNotFound, "")
	}
	a := &remote.Answer{
		Body:         out.Body,
		Length:       -1,
		ContentRange: value(out.ContentRange),
		Encoding:     value(out.ContentEncoding),
		Version:      store.Version(value(out.ETag)),
		ETag:         string(value(out.ETag)),
		LastModified: value(out.LastModified),
	}
	if out.ContentLength != nil {
		a.Length = *out.ContentLength
	}
	return a, nil
}

func (d driver) Put(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) error {
	_, err := d.container.NewBlockBlobClient(key).Upload(once(ctx), streaming.NopCloser(value), &blockblob.UploadOptions{
		Metadata:         metadata(tag),
		AccessConditions: conditions(cond),
	})
	return translate(err)
}

func (d driver) Tag(ctx context.Context, key string) (string, error) {
	out, err := d.container.NewBlobClient(key).GetProperties(once(ctx), nil)
	return field(out.Metadata, remote.TagName), translate(err)
}

func (d driver) Delete(ctx context.Context, key string, version store.Version) error {
	_, err := d.container.NewBlobClient(key).Delete(once(ctx), &blob.DeleteOptions{
		AccessConditions: conditions(store.Condition{Version: version}),
	})
	return translate(err)
}

func (d driver) Page(ctx context.Context, prefix string, recursive bool, token string) ([]store.Entry, string, error) {
	var marker *string
	if token != "" {
		marker = &token
	}
	include := container.ListBlobsInclude{Metadata: true}
	if recursive {
		opts := &container.ListBlobsFlatOptions{Prefix: &prefix, Marker: marker, MaxResults: &d.pageSize, Include: include}
		page, err := d.container.NewListBlobsFlatPager(opts).NextPage(once(ctx))
		if err != nil {
			return nil, "", translate(err)
		}
		return objects(value(page.Segment).BlobItems), value(page.NextMarker), nil
	}
	opts := &container.ListBlobsHierarchyOptions{Prefix: &prefix, Marker: marker, MaxResults: &d.pageSize, Include: include}
	page, err := d.container.NewListBlobsHierarchyPager("/", opts).NextPage(once(ctx))
	if err != nil {
		return nil, "", translate(err)
	}
	entries := objects(value(page.Segment).BlobItems)
	for _, p := range value(page.Segment).BlobPrefixes {
		entries = append(entries, store.Entry{Key: value(p.Name), Folder: true})
	}
	return entries, value(page.NextMarker), nil
}

func objects(items []*container.BlobItem) []store.Entry {
	var entries []store.Entry
	for _, item := range items {
		if !isFolder(item.Metadata) {
			properties := value(item.Properties)
			version := remote.ListedETag(string(value(properties.ETag)))
			entries = append(entries, store.Entry{Key: value(item.Name), Size: value(properties.ContentLength), Version: version})
		}
	}
	return entries
}

// isFolder recognises the empty blob that stands for a folder where an account has a hierarchical namespace.
func isFolder(metadata map[string]*string) bool {
	return strings.EqualFold(field(metadata, "hdi_isfolder"), "true")
}

// field ignores case, which a name loses on its way through a header.
func field(metadata map[string]*string, name string) string {
	for k, v := range metadata {
		if strings.EqualFold(k, name) {
			return value(v)
		}
	}
	return ""
}

func metadata(tag string) map[string]*string {
	if tag == "" {
		return nil
	}
	return map[string]*string{remote.TagName: &tag}
}

func conditions(cond store.Condition) *blob.AccessConditions {
	var c blob.ModifiedAccessConditions
	if cond.Absent {
		c.IfNoneMatch = new(azcore.ETagAny)
	} else if cond.Version != "" {
		c.IfMatch = new(azcore.ETag(cond.Version))
	}
	return &blob.AccessConditions{ModifiedAccessConditions: &c}
}

func translate(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[credentialError](err); ok {
		return remote.NoCredentials(e)
	}
	e, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return remote.Failure(err)
	}
	switch bloberror.Code(e.ErrorCode) {
	case bloberror.BlobNotFound:
		return remote.StatusIs(fs.ErrNotExist, e.StatusCode, e.ErrorCode)
	case bloberror.BlobAlreadyExists, bloberror.ConditionNotMet:
		return remote.StatusIs(store.ErrChanged, e.StatusCode, e.ErrorCode)
	case bloberror.InvalidBlockList:
		return remote.StatusIs(remote.ErrPartsGone, e.StatusCode, e.ErrorCode)
	}
	if e.StatusCode == http.StatusPreconditionFailed {
		// Such as a lease, which starting over would never get past.
		return remote.StatusIs(nil, e.StatusCode, e.ErrorCode)
	}
	return remote.Status(e.StatusCode, e.ErrorCode, value(e.RawResponse).Header)
}

// value returns what p points to, or the zero value.
func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
