// Package httpstore reads a Zarr hierarchy from a web server.
//
// Any static server will do. Where one ignores ranges, refuses suffix ranges,
// compresses what it sends or leaves out the length, the store makes up for it.
// A version is the ETag, or else Last-Modified with the size; those of many
// servers miss a change that keeps the size and falls within the same second,
// so an object that has just changed is marked as [store.Object.Recent].
//
// A request that meets 408, 429, 5xx, a broken connection or 30 seconds without
// progress is tried up to six times, with growing pauses that honour
// Retry-After. A body that is cut short goes on from the same version.
package httpstore

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

// A Store is what lies below a URL. It can neither write nor list.
type Store struct {
	remote  *remote.Store
	url     *url.URL
	options options
}

// An Option changes how a store is opened.
type Option func(*options)

type options struct {
	client *http.Client
	header http.Header
	config remote.Config
}

// Client sends the requests through c. Its Timeout, if set, bounds each whole transfer.
func Client(c *http.Client) Option {
	return func(o *options) { o.client = c }
}

// Header adds a header to every request, except one that is redirected to another origin.
func Header(name, value string) Option {
	return func(o *options) { o.header.Add(name, value) }
}

// MissingStatus names statuses, besides 404 and 410, that mean "not found". A
// bucket that denies listing answers 403 for a missing key. So it does to
// expired credentials, whose chunks then read as the fill value.
func MissingStatus(codes ...int) Option {
	return func(o *options) { o.config.Missing = append(o.config.Missing, codes...) }
}

// MaxBuffer bounds an object that the server sends compressed or without its
// length, since that has to be held in memory. The default is 512 MiB.
func MaxBuffer(bytes int64) Option {
	return func(o *options) { o.config.MaxBuffer = bytes }
}

// Open returns the store below an http or https URL. It makes no request. The
// URL's query and user information go with every request, and into no message.
func Open(rawURL string, opts ...Option) (*Store, error) {
	// The parser's own error would repeat the URL, token and all.
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("not a valid http or https URL")
	}
	o := options{header: http.Header{}, config: remote.WebConfig()}
	for _, opt := range opts {
		opt(&o)
	}
	if o.client == nil {
		o.client = &http.Client{Transport: remote.NewTransport()}
	}
	return newStore(u, o), nil
}

func newStore(u *url.URL, o options) *Store {
	o.config.Address = remote.WebAddress(u)
	base := u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/")
	return &Store{remote.New(base, newServer(base, u, o), o.config), u, o}
}

// Parents implements [store.Nested], up to the server's root. The folder above gets the same
// query, user and headers.
func (s *Store) Parents() []store.Parent {
	folder, last := path.Split(strings.TrimRight(s.url.EscapedPath(), "/"))
	name, _ := url.PathUnescape(last) // EscapedPath is valid
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		return nil
	}
	above := *s.url
	above.RawPath = folder
	above.Path, _ = url.PathUnescape(folder)
	return []store.Parent{{Store: newStore(&above, s.options), Name: name}}
}

// Get opens an object, or part of one. If the object changes while a broken
// transfer is resumed, reading the body fails with [store.ErrChanged].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return s.remote.Get(ctx, key, opts)
}

// Put fails with [errors.ErrUnsupported].
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return s.remote.Put(ctx, key, value, cond)
}

// Delete fails with [errors.ErrUnsupported].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return s.remote.Delete(ctx, key, cond)
}

// List yields only [errors.ErrUnsupported].
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.remote.List(ctx, folder, opts)
}

// Capabilities says that the store only reads.
func (s *Store) Capabilities() store.Capabilities { return s.remote.Capabilities() }
