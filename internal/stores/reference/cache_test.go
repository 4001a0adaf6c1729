package reference

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestACacheDropsWhatWasUsedLeastRecently(t *testing.T) {
	c := NewCache[string, string](25_000)
	var loaded []string
	for _, key := range []string{"a", "b", "a", "c", "a", "b", "huge", "huge", "a"} {
		got, err := c.Get(t.Context(), key, func() (string, int64, error) {
			loaded = append(loaded, key)
			return key, int64(len(key)) * 10_000, nil
		})
		if got != key || err != nil {
			t.Errorf("%s gives %q, %v", key, got, err)
		}
	}
	if want := []string{"a", "b", "c", "b", "huge", "a"}; !slices.Equal(loaded, want) {
		t.Errorf("it has loaded %q, want %q", loaded, want)
	}
}

func TestCallersShareALoadButNotItsCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewCache[int, int](1 << 20)
		first, cancel := context.WithCancel(t.Context())
		var loads atomic.Int32
		var all sync.WaitGroup
		all.Go(func() {
			_, err := c.Get(first, 0, func() (int, int64, error) {
				<-first.Done()
				return 0, 0, first.Err()
			})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("the first caller gets %v", err)
			}
		})
		synctest.Wait()
		for range 5 {
			all.Go(func() {
				if got, err := c.Get(t.Context(), 0, func() (int, int64, error) { return int(loads.Add(1)), 1, nil }); got != 1 || err != nil {
					t.Errorf("a later caller gets %d, %v", got, err)
				}
			})
		}
		synctest.Wait()
		cancel()
		all.Wait()
	})
}

func TestACacheKeepsNoFailure(t *testing.T) {
	c := NewCache[int, int](1 << 20)
	for _, want := range []error{errors.New("reset"), nil} {
		if _, err := c.Get(t.Context(), 0, func() (int, int64, error) { return 0, 0, want }); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
