// Package remote makes a [store.Store] out of a driver that sends single
// requests. It holds what web servers and the cloud services have in common:
// retries, ranges that are refused or ignored, bodies that are cut short,
// writes whose answer is lost, conditions that are not honoured, uploads in
// parts, moves and paged listings.
//
// It imports no cloud SDK.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Fetcher is a driver that can only read.
//
// No method of a driver retries. It turns the errors of its client into those
// of [Status] and [Failure], which say whether to.
type Fetcher interface {
	// Fetch asks for a range of an object, at a version unless that is "". The
	// answer may be for another range or version; the Store checks.
	Fetch(ctx context.Context, key string, r store.Range, version store.Version) (*Answer, error)
}

// A Bucket is a driver that can also write and list.
type Bucket interface {
	Fetcher

	// Put stores an object, with tag under [TagName] in its metadata unless tag is "".
	Put(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) error

	// Tag returns the tag of the current object.
	Tag(ctx context.Context, key string) (string, error)

	Delete(ctx context.Context, key string, version store.Version) error

	// Page lists the names that start with prefix, from token on. The names of
	// folders end in a slash. next is "" on the last page.
	Page(ctx context.Context, prefix string, recursive bool, token string) (entries []store.Entry, next string, err error)
}

// Config adapts a Store to its service.
type Config struct {
	Retry   retry.Policy
	Address string // for the store's capabilities

	Missing           []int // further statuses that mean "not found" on a read
	NoSuffix          bool  // the service has no suffix ranges
	ConditionalDelete bool
	TestConditions    bool // it is not the vendor's own service, and so may not honour them
	NoBackslash       bool // the service takes it for a slash, so that `..\k` might leave its folder

	PageSize  int32 // of a listing
	MaxBuffer int64 // for an object whose size shows only once it has been read
	PartSize  int64 // a larger value is uploaded in parts, by a driver that can
}

// WebConfig returns the defaults for a web server.
func WebConfig() Config {
	return Config{
		Retry:     retry.Policy{Attempts: 6, Delay: 100 * time.Millisecond, Stall: 30 * time.Second},
		MaxBuffer: 512 << 20,
	}
}

// CloudConfig returns the defaults for a cloud service, which throttles a busy
// client for longer, and answers a write only once it is durable.
func CloudConfig() Config {
	c := WebConfig()
	c.Retry.Attempts = 8
	c.Retry.Stall = time.Minute
	c.PartSize = 32 << 20
	c.PageSize = 1000
	return c
}

// idleConnections leaves room for the parts of uploads and for a caller who asks for more.
const idleConnections = 4 * storekit.NetworkConcurrency

// Tune makes t keep a connection for each request in flight. The default keeps two.
func Tune(t *http.Transport) {
	t.MaxIdleConns = idleConnections
	t.MaxIdleConnsPerHost = idleConnections
}

// NewTransport returns a tuned transport that follows the proxy settings of the
// environment, and leaves compressed bodies to the Store.
func NewTransport() *http.Transport {
	t := &http.Transport{
		Proxy:              http.ProxyFromEnvironment,
		IdleConnTimeout:    90 * time.Second,
		DisableCompression: true,
		// Without pings, every retry would go down the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
	Tune(t)
	return t
}

// A Store is a [store.Store] on a driver.
type Store struct {
	name     string
	config   Config
	fetcher  Fetcher
	bucket   Bucket // nil if the driver only reads
	noSuffix atomic.Bool

	whole, large route // large.put is nil if the driver has only one way
	probing      lock.Table
}

// New returns a store on driver, which may be a [Bucket]. Errors start with
// name, so it must hold no credential.
func New(name string, driver Fetcher, config Config) *Store {
	s := &Store{name: name, config: config, fetcher: driver}
	s.bucket, _ = driver.(Bucket)
	s.noSuffix.Store(config.NoSuffix)
	s.whole.put = s.putWhole
	switch driver.(type) {
	case Multipart, Resumable:
		s.large.put = s.putLarge
	}
	if s.bucket == nil {
		s.whole.support.Store(int32(lacking))
	} else if !config.TestConditions {
		s.whole.support.Store(int32(honoured))
		s.large.support.Store(int32(honoured))
	}
	return s
}

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	conditions := s.whole.known()
	return store.Capabilities{
		Write:             s.bucket != nil,
		List:              s.bucket != nil,
		ConditionalPut:    conditions != lacking,
		ConditionalDelete: conditions != lacking && s.config.ConditionalDelete,
		Untested:          conditions == untested,
		Address:           s.config.Address,
		Concurrency:       storekit.NetworkConcurrency,
		JoinGap:           storekit.NetworkJoinGap,
	}
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		if err := s.list(ctx, folder, opts.Recursive, yield); err != nil {
			yield(store.Entry{}, s.describe("list", folder, err))
		}
	}
}

func (s *Store) list(ctx context.Context, folder string, recursive bool, yield func(store.Entry, error) bool) error {
	if s.bucket == nil {
		return fmt.Errorf("a web server cannot list: %w", errors.ErrUnsupported)
	}
	if folder != "" && !s.valid(folder) {
		return errKey
	}
	prefix := storekit.Prefix(folder)
	for token := ""; ; {
		var entries []store.Entry
		var next string
		err := s.config.Retry.Do(ctx, func(ctx context.Context) (err error) {
			entries, next, err = s.bucket.Page(ctx, prefix, recursive, token)
			return err
		})
		if err != nil {
			return err
		}
		for _, e := range entries {
			if e.Folder {
				e.Key = strings.TrimSuffix(e.Key, "/")
			}
			// This skips the empty objects that mark folders, whose names end in a slash.
			wanted := store.ValidKey(e.Key) && strings.HasPrefix(e.Key, prefix) && !strings.HasPrefix(path.Base(e.Key), probeName)
			if wanted && !yield(e, nil) {
				return nil
			}
		}
		switch next {
		case "":
			return nil
		case token:
			return errors.New("the server repeats a page of the listing")
		}
		token = next
	}
}

func (s *Store) valid(key string) bool {
	return store.ValidKey(key) && (!s.config.NoBackslash || !strings.Contains(key, `\`))
}

var errKey = fmt.Errorf("not a valid key: %w", fs.ErrInvalid)

// describe adds to err what was asked for.
func (s *Store) describe(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s/%s: %w", verb, s.name, key, err)
}
