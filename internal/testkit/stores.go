package testkit

import (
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
	obj, err := s.Get(t.Context(), key, store.GetOptions{Range: r})
	if err != nil {
		return "", err
	}
	defer obj.Body.Close()
	data, err := io.ReadAll(obj.Body)
	return string(data), err
}

// Holding returns a store in memory with the given objects.
func Holding(t testing.TB, objects map[string]string) store.Store {
	s := memstore.New()
	for key, text := range objects {
		Must(t, Put(t, s, key, text))
	}
	return s
}
