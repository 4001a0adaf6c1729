// Package hookstore lets a test step in around each request to a store, which keeps all
// that it can do, locks and moves included.
package hookstore

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/store"
)

// A Hook is given a request, such as "put c/0", and the function that makes it.
type Hook func(request string, do func() error) error

// Wrap returns s with every request going through hook.
func Wrap(s store.Store, hook Hook) store.Store { return &hooked{s, optional.Methods{Of: s}, hook} }

// Once returns s with a hook that calls rival before the first request that is the given one.
func Once(s store.Store, request string, rival func()) store.Store {
	var fired atomic.Bool
	return Wrap(s, func(r string, do func() error) error {
		if r == request && fired.CompareAndSwap(false, true) {
			rival()
		}
		return do()
	})
}

type hooked struct {
	store.Store
	optional.Methods
	hook Hook
}

func (h *hooked) Get(ctx context.Context, key string, opts store.GetOptions) (got *store.Object, err error) {
	err = h.hook("get "+key, func() (err error) {
		got, err = h.Store.Get(ctx, key, opts)
		return err
	})
	if err != nil && got != nil {
		return nil, errors.Join(err, got.Body.Close())
	}
	return got, err
}

func (h *hooked) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return h.hook("put "+key, func() error { return h.Store.Put(ctx, key, value, cond) })
}

func (h *hooked) Delete(ctx context.Context, key string, cond store.Condition) error {
	return h.hook("delete "+key, func() error { return h.Store.Delete(ctx, key, cond) })
}

func (h *hooked) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	if err := h.hook("list "+folder, func() error { return nil }); err != nil {
		return func(yield func(store.Entry, error) bool) { yield(store.Entry{}, err) }
	}
	return h.Store.List(ctx, folder, opts)
}

func (h *hooked) Move(ctx context.Context, from, to string) error {
	if s, ok := h.Store.(store.Mover); ok {
		return h.hook("move "+to, func() error { return s.Move(ctx, from, to) })
	}
	return errors.ErrUnsupported
}
