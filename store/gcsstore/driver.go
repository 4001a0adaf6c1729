package gcsstore

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// A driver sends single requests.
type driver struct {
	*client
	bucket   string
	pageSize int
	exists   atomic.Bool // the bucket does
}

const api = "/storage/v1"

// objects returns the path of the bucket's objects, below that of the API.
func (d *driver) objects() string { return "/b/" + d.bucket + "/o" }

// object returns the path of one of them, in which the key's slashes are escaped too.
func (d *driver) object(key string) string {
	return d.objects() + "/" + strings.ReplaceAll(remote.EscapePath(key), "/", "%2F")
}

// only returns the query of a request that succeeds only if cond holds.
func only(cond store.Condition) (url.Values, error) {
	switch {
	case cond.Absent:
		return url.Values{"ifGenerationMatch": {"0"}}, nil
	case cond.Version == "":
		return url.Values{}, nil
	case versionOf(string(cond.Version)) == "":
		return nil, store.ErrChanged
	}
	return url.Values{"ifGenerationMatch": {string(cond.Version)}}, nil
}

// versionOf returns "" for what is no generation.
func versionOf(generation string) store.Version {
	if n, err := strconv.ParseInt(generation, 10, 64); err != nil || n <= 0 {
		return ""
	}
	return store.Version(generation)
}

func (d *driver) Fetch(ctx context.Context, key string, r store.Range, version store.Version) (*remote.Answer, error) {
	query, err := only(store.Condition{Version: version})
	if err != nil {
		return nil, err
	}
	query.Set("alt", "media")
	req, err := d.request(ctx, http.MethodGet, api+d.object(key), query)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept-Encoding", "gzip") // an object that is stored so then comes as it is
	if !d.anonymous {
		req.Header.Set("Cache-Control", "no-store") // a public object may otherwise be an hour old
	}
	if r != (store.Range{}) {
		req.Header.Set("Range", "bytes="+r.String())
	}
	resp, err := d.send(req) //nolint:bodyclose // the answer owns it
	if err != nil {
		return nil, d.objectError(ctx, err)
	}
	d.exists.Store(true)
	a := &remote.Answer{
		Body:         resp.Body,
		Length:       resp.ContentLength,
		ContentRange: resp.Header.Get("Content-Range"),
		Encoding:     resp.Header.Get("Content-Encoding"),
		Version:      versionOf(resp.Header.Get("X-Goog-Generation")),
		ETag:         etagOf(resp.Header),
	}
	a.LastModified, _ = http.ParseTime(resp.Header.Get("Last-Modified"))
	if resp.StatusCode == http.StatusPartialContent && a.ContentRange == "" {
		resp.Body.Close()
		return nil, errors.New("the server sent part of the object without a Content-Range")
	} else if resp.StatusCode == http.StatusOK {
		a.CRC32C = statedChecksum(resp.Header)
	}
	return a, nil
}

func (d *driver) Tag(ctx context.Context, key string) (string, error) {
	req, err := d.request(ctx, http.MethodGet, api+d.object(key), url.Values{"fields": {"metadata"}})
	if err != nil {
		return "", err
	}
	var answer struct{ Metadata map[string]string }
	if err := d.call(req, &answer); err != nil {
		return "", d.objectError(ctx, err)
	}
	return answer.Metadata[remote.TagName], nil
}

func (d *driver) Delete(ctx context.Context, key string, version store.Version) error {
	query, err := only(store.Condition{Version: version})
	if err != nil {
		return err
	}
	req, err := d.request(ctx, http.MethodDelete, api+d.object(key), query)
	if err != nil {
		return err
	}
	return d.objectError(ctx, d.call(req, nil))
}

// Copy goes on for as many calls as the service needs, each of which copies some more.
func (d *driver) Copy(ctx context.Context, from, to string) error {
	for query := (url.Values{}); ; {
		req, err := d.request(ctx, http.MethodPost, api+d.object(from)+"/rewriteTo"+d.object(to), query)
		if err != nil {
			return err
		}
		setJSON(req, []byte("{}")) // which keeps the object's metadata
		var answer struct {
			Done         bool
			RewriteToken string
		}
		if err := d.call(req, &answer); remote.StatusOf(err) == http.StatusGone {
			return &retry.Transient{Err: err} // it has to start again
		} else if err != nil || answer.Done {
			return d.objectError(ctx, err)
		}
		if answer.RewriteToken == "" {
			return errors.New("the server neither finished the copy nor said how it goes on")
		}
		if answer.RewriteToken != query.Get("rewriteToken") {
			retry.Progress(ctx)
		}
		query.Set("rewriteToken", answer.RewriteToken)
	}
}

func (d *driver) Page(ctx context.Context, prefix string, recursive bool, token string) ([]store.Entry, string, error) {
	query := url.Values{"prefix": {prefix}}
	if !recursive {
		query.Set("delimiter", "/")
	}
	if token != "" {
		query.Set("pageToken", token)
	}
	return d.list(ctx, query, d.pageSize)
}

func (d *driver) list(ctx context.Context, query url.Values, most int) (entries []store.Entry, next string, err error) {
	query.Set("maxResults", strconv.Itoa(most))
	query.Set("fields", "nextPageToken,prefixes,items(name,size,generation)")
	req, err := d.request(ctx, http.MethodGet, api+d.objects(), query)
	if err != nil {
		return nil, "", err
	}
	var page struct {
		Items []struct {
			Name       string
			Size       int64 `json:",string"`
			Generation string
		}
		Prefixes      []string
		NextPageToken string
	}
	if err := d.call(req, &page); remote.StatusOf(err) == http.StatusNotFound {
		return nil, "", remote.StatusIs(nil, http.StatusNotFound, "NoSuchBucket")
	} else if err != nil {
		return nil, "", err
	}
	for _, o := range page.Items {
		entries = append(entries, store.Entry{Key: o.Name, Size: o.Size, Version: versionOf(o.Generation)})
	}
	for _, folder := range page.Prefixes {
		entries = append(entries, store.Entry{Key: folder, Folder: true})
	}
	return entries, page.NextPageToken, nil
}

// objectError completes the error of a request for one object. The service
// answers the same for a missing bucket, so the first "not found" costs a listing.
func (d *driver) objectError(ctx context.Context, err error) error {
	if remote.StatusOf(err) != http.StatusNotFound {
		return err
	}
	if !d.exists.Load() {
		// Only a bucket that exists can deny a listing.
		if _, _, err := d.list(ctx, url.Values{}, 1); err != nil && (remote.StatusOf(err) == 0 || !errors.Is(err, fs.ErrPermission)) {
			return err
		}
		d.exists.Store(true)
	}
	return remote.StatusIs(fs.ErrNotExist, http.StatusNotFound, "")
}
