package hookstore

import (
	"context"
	"crypto/rand"

	"github.com/zarr/zarr/store"
)

// Mirrors returns s as a web server whose objects have another version at each request.
func Mirrors(s store.Store) store.Store { return mirrors{s} }

type mirrors struct{ store.Store }

func (mirrors) Capabilities() store.Capabilities { return store.Capabilities{} }

func (m mirrors) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	opts.Version = ""
	got, err := m.Store.Get(ctx, key, opts)
	if err == nil {
		got.Version = store.Version(rand.Text())
	}
	return got, err
}
