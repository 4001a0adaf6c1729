package trace

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return Wrap(memstore.New(), io.Discard) })
}

func TestLines(t *testing.T) {
	var log strings.Builder
	ctx, s := t.Context(), Wrap(memstore.New(), &log)
	for range 2 {
		_ = s.Put(ctx, "a/k", strings.NewReader("0123456789"), store.Condition{Absent: true})
	}
	_, _ = s.Get(ctx, "a/k", store.GetOptions{Range: store.Range{Offset: -4}})
	_, _ = s.Get(ctx, "a/k", store.GetOptions{Range: store.Range{Offset: 2, Length: 3}, Version: "other"})
	_, _ = s.Get(ctx, "two\nlines", store.GetOptions{})
	for _, err := range s.List(ctx, "a", store.ListOptions{Recursive: true}) {
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	_, _ = s.(store.Locker).Lock(ctx, "a/k")
	_ = s.Delete(ctx, "a/k", store.Condition{})
	const want = `put a/k if-absent: ok, 10 bytes
put a/k if-absent: changed
get a/k bytes=-4: ok, 4 bytes
get a/k bytes=2-4 if-version: changed
get two\nlines: not found
list a/ recursive: ok, 1 entries
lock a/k: ok
delete a/k: ok
`
	if log.String() != want {
		t.Errorf("the trace is\n%swant\n%s", &log, want)
	}
}

func TestParentsAreTracedToo(t *testing.T) {
	var log strings.Builder
	above := Wrap(store.Sub(memstore.New(), "a"), &log).(store.Nested).Parents()[0]
	_, _ = above.Store.Get(t.Context(), "zarr.json", store.GetOptions{})
	if above.Name != "a" || log.String() != "get ../zarr.json: not found\n" {
		t.Errorf("the store is called %q, and the trace is\n%s", above.Name, &log)
	}
}

func TestWhatAStoreLacksIsNoRequest(t *testing.T) {
	var log strings.Builder
	plain := struct{ store.Store }{memstore.New()}
	for _, s := range []store.Store{Wrap(plain, &log), Wrap(store.Sub(plain, "a"), &log)} {
		_, err := s.(store.Sharer).Share(t.Context(), "k")
		for _, err := range []error{err, s.(store.Sharer).Drain(t.Context(), "k"), s.(store.Mover).Move(t.Context(), "k", "l")} {
			if !errors.Is(err, errors.ErrUnsupported) || log.Len() > 0 {
				t.Errorf("the error is %v, and the trace is\n%s", err, &log)
			}
		}
	}
}
