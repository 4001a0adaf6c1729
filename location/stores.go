package location

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/azurestore"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/gcsstore"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/store/s3store"
)

// An opener makes the stores of one location, and lets them share clients.
type opener struct {
	options
	allowed []bound
	client  *http.Client

	mu     sync.Mutex
	stores map[storeID]store.Store
}

type storeID struct {
	address  string
	confined bool
}

// maxStores bounds the cache, since every reference may carry a token of its own.
const maxStores = 1024

func newOpener(opts []Option) (*opener, error) {
	o := &opener{client: &http.Client{Transport: remote.NewTransport()}, stores: map[storeID]store.Store{}}
	for _, opt := range opts {
		opt(&o.options)
	}
	if o.shared != nil {
		return o.shared, nil
	}
	o.maxDocument = cmp.Or(o.maxDocument, reference.MaxDocument)
	o.maxJSONDepth = cmp.Or(o.maxJSONDepth, reference.MaxJSONDepth)
	for _, prefix := range o.allow {
		p, err := parse(prefix)
		if err != nil {
			return nil, fmt.Errorf("the allowed prefix %s: %w", redact(prefix), err)
		}
		o.allowed = append(o.allowed, bound{p, p.real()})
	}
	return o, nil
}

// folder returns the store at p, without making a request. A trace shows its keys as they are.
func (o *opener) folder(ctx context.Context, p place) (store.Store, error) {
	return o.storeAt(ctx, p, o.confined, "")
}

// elsewhere is folder for a place besides the location, whose keys a trace shows in full.
func (o *opener) elsewhere(ctx context.Context, p place, confined bool) (store.Store, error) {
	return o.storeAt(ctx, p, confined, strings.TrimSuffix(p.String(), "/")+"/")
}

func (o *opener) storeAt(ctx context.Context, p place, confined bool, prefix string) (store.Store, error) {
	top := p
	if !p.isFile() && !p.isWeb() {
		top = p.head(0)
	}
	s, err := o.cached(ctx, top, confined && p.isFile())
	if err != nil {
		return nil, err
	}
	return o.observed(store.Sub(s, top.key(p)), prefix), nil
}

// observed returns s with its requests going to the observers, and to the trace with prefix before each key.
func (o *opener) observed(s store.Store, prefix string) store.Store {
	for _, report := range o.observers {
		s = store.Observe(s, report)
	}
	if o.log != nil {
		s = o.log.Wrap(s, prefix)
	}
	return s
}

func (o *opener) cached(ctx context.Context, p place, confined bool) (store.Store, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := storeID{p.secretURL(), confined}
	if s, ok := o.stores[id]; ok {
		return s, nil
	}
	s, err := o.open(ctx, p, confined)
	if err != nil {
		return nil, err
	}
	if len(o.stores) >= maxStores {
		clear(o.stores)
	}
	o.stores[id] = s
	return s, nil
}

func (o *opener) open(ctx context.Context, p place, confined bool) (store.Store, error) {
	switch p.scheme {
	case "file":
		return filestore.Open(p.String(), append(when(o.noSync, filestore.NoSync()), when(confined, filestore.Confined())...)...)
	case "s3":
		opts := append(when(o.anonymous, s3store.Anonymous()), when(o.pays, s3store.RequesterPays())...)
		return s3store.Open(ctx, p.host, append(opts, s3store.MissingStatus(o.missing...))...)
	case "gs":
		return gcsstore.Open(ctx, p.host, append(when(o.anonymous, gcsstore.Anonymous()), gcsstore.MissingStatus(o.missing...), gcsstore.RequesterPays(o.project))...)
	case "az":
		return azurestore.Open(ctx, p.host, append(when(o.anonymous, azurestore.Anonymous()), azurestore.MissingStatus(o.missing...))...)
	}
	// A raised limit on documents must also admit one that comes without its length.
	limit := max(o.maxDocument, remote.WebConfig().MaxBuffer)
	return httpstore.Open(p.secretURL(), httpstore.Client(o.client), httpstore.MissingStatus(o.missing...), httpstore.MaxBuffer(limit))
}

// when returns opt as a list of one if it is wanted, and otherwise an empty list.
func when[T any](wanted bool, opt T) []T {
	if wanted {
		return []T{opt}
	}
	return nil
}
