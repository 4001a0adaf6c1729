package trace

import (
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
