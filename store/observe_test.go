package store_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/storetest"
)

var must = testkit.Must

// A recorder keeps the requests of a test that makes one at a time.
type recorder []store.Request

func (all *recorder) report(r store.Request) { *all = append(*all, r) }

// want checks the requests since its last call, but for their addresses and durations.
func (all *recorder) want(t *testing.T, want ...store.Request) {
	t.Helper()
	if !slices.EqualFunc(*all, want, func(got, want store.Request) bool {
		matches := errors.Is(got.Err, want.Err)
		got.Address, got.Duration, got.Err = want.Address, want.Duration, want.Err
		return matches && got == want
	}) {
		t.Errorf("the requests are\n%+v\nwant\n%+v", *all, want)
	}
	*all = nil
}

func TestAnObservedStoreConforms(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store {
		return store.Observe(store.Sub(memstore.New(), "below"), func(store.Request) {})
	})
}

func TestEachRequestIsReported(t *testing.T) {
	var seen recorder
	ctx := t.Context()
	inner := store.Sub(memstore.New(), "top")
	s := store.Observe(inner, seen.report)
	if s.Capabilities() != inner.Capabilities() {
		t.Errorf("the capabilities are %+v", s.Capabilities())
	}
	absent := store.Condition{Absent: true}
	stop := func(store.Entry, error) bool { return false }
	for range 2 {
		_ = s.Put(ctx, "a/k", strings.NewReader("0123456789"), absent)
	}
	_, _ = testkit.ReadRange(t, s, "a/k", store.Range{Offset: 8, Length: 5})
	_, _ = s.Get(ctx, "a/k", store.GetOptions{Version: "other"})
	_, _ = testkit.Read(t, s, "none")
	must(t, s.(store.Mover).Move(ctx, "a/k", "a/l"))
	s.List(ctx, "a", store.ListOptions{Recursive: true})(stop)
	s.List(ctx, "..", store.ListOptions{})(stop)
	_, _ = s.(store.Locker).Lock(ctx, "k")
	must(t, s.(store.Sharer).Drain(ctx, "k"))
	_, _ = s.(store.Sharer).Share(ctx, "k")
	above := s.(store.Nested).Parents()[0].Store
	above.List(ctx, "", store.ListOptions{})(stop)
	must(t, above.Delete(ctx, "top/a/l", store.Condition{}))

	for _, r := range seen {
		if r.Address != inner.Capabilities().Address {
			t.Errorf("%+v has another address than its store", r)
		}
	}
	seen.want(t,
		store.Request{Op: "put", Key: "a/k", Condition: absent, Bytes: 10},
		store.Request{Op: "put", Key: "a/k", Condition: absent, Err: store.ErrChanged},
		store.Request{Op: "get", Key: "a/k", Range: store.Range{Offset: 8, Length: 5}, Bytes: 2},
		store.Request{Op: "get", Key: "a/k", Condition: store.Condition{Version: "other"}, Err: store.ErrChanged},
		store.Request{Op: "get", Key: "none", Err: fs.ErrNotExist},
		store.Request{Op: "move", Key: "a/k", To: "a/l"},
		store.Request{Op: "list", Key: "a", Recursive: true, Entries: 1},
		store.Request{Op: "list", Key: "..", Err: fs.ErrInvalid},
		store.Request{Op: "lock", Key: "k"},
		store.Request{Op: "drain", Key: "k"},
		store.Request{Op: "share", Key: "k"},
		store.Request{Op: "list", Key: "..", Entries: 1},
		store.Request{Op: "delete", Key: "../top/a/l"},
	)
}

func TestAGetCountsWhatIsReadUntilItsBodyIsClosed(t *testing.T) {
	var seen recorder
	s := store.Observe(testkit.Holding(t, map[string]string{"k": "0123456789"}), seen.report)
	obj, err := s.Get(t.Context(), "k", store.GetOptions{})
	must(t, err)
	var readers sync.WaitGroup
	for offset := range int64(3) {
		readers.Go(func() { _, _ = obj.Body.(io.ReaderAt).ReadAt(make([]byte, 2), offset) })
	}
	readers.Wait()
	_, err = obj.Body.Read(make([]byte, 1))
	must(t, err)
	seen.want(t)
	for range 2 {
		must(t, obj.Body.Close())
	}
	seen.want(t, store.Request{Op: "get", Key: "k", Bytes: 7})
}

// cutShort is a store whose bodies break off after three bytes.
type cutShort struct{ store.Store }

func (cutShort) Get(context.Context, string, store.GetOptions) (*store.Object, error) {
	body := io.MultiReader(strings.NewReader("012"), iotest.ErrReader(io.ErrUnexpectedEOF))
	return &store.Object{Body: io.NopCloser(body), Length: 10, Size: 10}, nil
}

func TestABrokenBodyIsReported(t *testing.T) {
	var seen recorder
	obj, err := store.Observe(cutShort{memstore.New()}, seen.report).Get(t.Context(), "k", store.GetOptions{})
	must(t, err)
	if _, ok := obj.Body.(io.ReaderAt); ok {
		t.Error("a stream has become an io.ReaderAt")
	}
	if _, err := io.ReadAll(obj.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading the body gives %v", err)
	}
	must(t, obj.Body.Close())
	seen.want(t, store.Request{Op: "get", Key: "k", Bytes: 3, Err: io.ErrUnexpectedEOF})
}

func TestDurations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := hookstore.Wrap(testkit.Holding(t, map[string]string{"k": "value"}), func(_ string, do func() error) error {
			time.Sleep(time.Second)
			return do()
		})
		var whole, answers recorder
		obj, err := store.ObserveAnswers(store.Observe(slow, whole.report), answers.report).Get(t.Context(), "k", store.GetOptions{})
		must(t, err)
		time.Sleep(time.Minute)
		must(t, obj.Body.Close())
		if whole[0].Duration != time.Minute+time.Second || answers[0].Duration != time.Second {
			t.Errorf("the get takes %v, and its answer %v", whole[0].Duration, answers[0].Duration)
		}
		whole.want(t, store.Request{Op: "get", Key: "k"})
		answers.want(t, store.Request{Op: "get", Key: "k", Bytes: 5})
	})
}

func TestWhatAStoreLacksIsNotReported(t *testing.T) {
	var seen recorder
	ctx := t.Context()
	s := store.Observe(struct{ store.Store }{memstore.New()}, seen.report)
	_, lockErr := s.(store.Locker).Lock(ctx, "k")
	_, shareErr := s.(store.Sharer).Share(ctx, "k")
	for _, err := range []error{lockErr, shareErr, s.(store.Sharer).Drain(ctx, "k"), s.(store.Mover).Move(ctx, "k", "l")} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("the error is %v", err)
		}
	}
	if parents := s.(store.Nested).Parents(); parents != nil {
		t.Errorf("the parents are %v", parents)
	}
	seen.want(t)
}
