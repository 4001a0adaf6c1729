package testkit

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// Put stores text at key, without a condition.
func Put(t testing.TB, s store.Store, key, text string) error {
	return s.Put(t.Context(), key, strings.NewReader(text), store.Condition{})
}

// Read returns the object at key.
func Read(t testing.TB, s store.Store, key string) (string, error) {
	return ReadRange(t, s, key, store.Range{})
}

// ReadRange returns part of the object at key.
func ReadRange(t testing.TB, s store.Store, key string, r store.Range) (string, error) {
	return read(t.Context(), s, key, r)
}

func read(ctx context.Context, s store.Store, key string, r store.Range) (string, error) {
	obj, err := s.Get(ctx, key, store.GetOptions{Range: r})
	if err != nil {
		return "", err
	}
	defer obj.Body.Close()
	data, err := io.ReadAll(obj.Body)
	return string(data), err
}

// Contents returns all objects of a store, by key. A server may call it after its test has ended.
func Contents(t testing.TB, s store.Store) map[string]string {
	t.Helper()
	ctx, all := context.WithoutCancel(t.Context()), map[string]string{}
	for e, err := range s.List(ctx, "", store.ListOptions{Recursive: true}) {
		Must(t, err)
		all[e.Key], err = read(ctx, s, e.Key, store.Range{})
		Must(t, err)
	}
	return all
}

// Holding returns a store in memory with the given objects.
func Holding(t testing.TB, objects map[string]string) store.Store {
	s := memstore.New()
	for key, text := range objects {
		Must(t, Put(t, s, key, text))
	}
	return s
}
