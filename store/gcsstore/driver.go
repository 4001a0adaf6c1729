package gcsstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"sync/atomic"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/storage"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/iterator"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

const chunkAttempts = 4

// A driver sends single requests.
type driver struct {
	bucket   *storage.BucketHandle
	partSize int64
	pageSize int
	exists   atomic.Bool // the bucket does
}

// object returns the handle for requests that succeed only if cond holds.
func (d *driver) object(key string, cond store.Condition) (*storage.ObjectHandle, error) {
	o := d.bucket.Object(key)
	switch {
	case cond.Absent:
		return o.If(storage.Conditions{DoesNotExist: true}), nil
	case cond.Version == "":
		return o, nil
	}
	generation, err := strconv.ParseInt(string(cond.Version), 10, 64)
	if err != nil || generation <= 0 {
		return nil, store.ErrChanged
	}
	return o.If(storage.Conditions{GenerationMatch: generation}), nil
}

func versionOf(generation int64) store.Version {
	if generation <= 0 {
		return ""
	}
	return store.Version(strconv.FormatInt(generation, 10))
}

func (d *driver) Fetch(ctx context.Context, key string, r store.Range, version store.Version) (*remote.Answer, error) {
	o, err := d.object(key, store.Condition{Version: version})
	if err != nil {
		return nil, err
	}
	length := r.Length
	if length == 0 {
		length = -1
	}
	body, err := o.NewRangeReader(ctx, r.Offset, length)
	if err != nil {
		return nil, d.objectError(ctx, err)
	}
	d.exists.Store(true)
	attrs := body.Attrs
	a := &remote.Answer{Body: body, Length: body.Remain(), Version: versionOf(attrs.Generation)}
	if attrs.Decompressed {
		return a, nil // an object that is stored as gzip comes expanded, and whole whatever the range
	}
	a.Encoding = attrs.ContentEncoding
	if a.Length < 0 && attrs.Size >= 0 {
		_, a.Length = r.Clip(attrs.Size)
	}
	if a.Length != attrs.Size {
		a.ContentRange = fmt.Sprintf("bytes %d-%d/%d", attrs.StartOffset, attrs.StartOffset+a.Length-1, attrs.Size)
	} else if attrs.Size >= 0 && attrs.Size < -r.Offset {
		return readAhead(a)
	}
	return a, nil
}

// readAhead reads an object that is shorter than the suffix that was asked for.
// The SDK resumes such a transfer at the wrong byte, which shows only in its length.
func readAhead(a *remote.Answer) (*remote.Answer, error) {
	defer a.Body.Close()
	data, err := io.ReadAll(io.LimitReader(a.Body, a.Length+1))
	if err != nil || int64(len(data)) != a.Length {
		return nil, remote.Failure(io.ErrUnexpectedEOF)
	}
	a.Body = io.NopCloser(bytes.NewReader(data))
	return a, nil
}

func (d *driver) Put(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) error {
	o, err := d.object(key, cond)
	if err != nil {
		return err
	}
	// Sent ahead, the checksum makes the service refuse damaged data. The SDK's own is compared only once that is stored.
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.Copy(sum, io.NewSectionReader(value, 0, value.Size())); err != nil {
		return err
	}
	chunk := 0
	if value.Size() > d.partSize {
		// The chunks of a resumable upload can be repeated safely, and only the SDK can do so.
		o = o.Retryer(storage.WithPolicy(storage.RetryAlways), storage.WithMaxAttempts(chunkAttempts))
		chunk = int(d.partSize / 4)
	}
	// Cancelling is how a writer is abandoned; closing it would commit.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := o.NewWriter(ctx)
	w.ChunkSize = chunk
	w.ContentType = "application/octet-stream"
	w.Metadata = remote.Metadata(tag)
	w.CRC32C, w.SendCRC32C = sum.Sum32(), true
	if _, err = io.Copy(w, value); err != nil {
		cancel()
	} else {
		err = w.Close()
	}
	err = translate(err)
	if status := remote.StatusOf(err); chunk > 0 && (status == http.StatusNotFound || status == http.StatusGone) {
		// The upload's session is gone, perhaps because it was completed and the answer lost.
		return &retry.Transient{Err: err}
	}
	return err
}

func (d *driver) Tag(ctx context.Context, key string) (string, error) {
	attrs, err := d.bucket.Object(key).Attrs(ctx)
	if err != nil {
		return "", d.objectError(ctx, err)
	}
	return attrs.Metadata[remote.TagName], nil
}

func (d *driver) Delete(ctx context.Context, key string, version store.Version) error {
	o, err := d.object(key, store.Condition{Version: version})
	if err != nil {
		return err
	}
	return d.objectError(ctx, o.Delete(ctx))
}

func (d *driver) Copy(ctx context.Context, from, to string) error {
	copier := d.bucket.Object(to).CopierFrom(d.bucket.Object(from))
	copier.ProgressFunc = func(_, _ uint64) { retry.Progress(ctx) }
	_, err := copier.Run(ctx)
	if e, ok := errors.AsType[*googleapi.Error](err); ok && e.Code == http.StatusNotFound {
		err = storage.ErrObjectNotExist
	}
	return d.objectError(ctx, err)
}

func (d *driver) Page(ctx context.Context, prefix string, recursive bool, token string) ([]store.Entry, string, error) {
	query := &storage.Query{Prefix: prefix, Projection: storage.ProjectionNoACL}
	if !recursive {
		query.Delimiter = "/"
	}
	if err := query.SetAttrSelection([]string{"Name", "Size", "Generation"}); err != nil {
		return nil, "", err
	}
	var page []*storage.ObjectAttrs
	next, err := iterator.NewPager(d.bucket.Objects(ctx, query), d.pageSize, token).NextPage(&page)
	if err != nil {
		return nil, "", translate(err)
	}
	entries := make([]store.Entry, len(page))
	for i, o := range page {
		entries[i] = store.Entry{Key: o.Prefix + o.Name, Size: o.Size, Folder: o.Prefix != "", Version: versionOf(o.Generation)}
	}
	return entries, next, nil
}

// objectError translates the error of a request for one object. The service
// answers the same for a missing bucket, so the first "not found" costs a listing.
func (d *driver) objectError(ctx context.Context, err error) error {
	if !errors.Is(err, storage.ErrObjectNotExist) {
		return translate(err)
	}
	if !d.exists.Load() {
		objects := d.bucket.Objects(ctx, &storage.Query{Projection: storage.ProjectionNoACL})
		objects.PageInfo().MaxSize = 1
		if _, err := objects.Next(); !errors.Is(err, iterator.Done) {
			// Only a bucket that exists can deny a listing.
			if err = translate(err); err != nil && !errors.Is(err, fs.ErrPermission) {
				return err
			}
		}
		d.exists.Store(true)
	}
	return remote.StatusIs(fs.ErrNotExist, http.StatusNotFound, "")
}

func translate(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, storage.ErrBucketNotExist) {
		return remote.StatusIs(nil, http.StatusNotFound, "NoSuchBucket")
	}
	if e, ok := errors.AsType[*googleapi.Error](err); ok {
		reason := ""
		if len(e.Errors) > 0 {
			reason = e.Errors[0].Reason
		}
		return remote.Status(e.Code, reason, e.Header)
	}
	if e, ok := errors.AsType[*auth.Error](err); ok && e.Response != nil && !e.Temporary() {
		return remote.NoCredentials(remote.StatusIs(nil, e.Response.StatusCode, ""))
	}
	return remote.Failure(err)
}
