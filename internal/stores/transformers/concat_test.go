package transformers

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/trace"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

const threeParts = `[{"key_suffix": ".header", "size": 2}, {"key_suffix": ""}, {"key_suffix": ".index", "size": 3}]`

func withParts(t *testing.T, next store.Store, parts string) store.Store {
	t.Helper()
	s, err := ConcatParts([]byte(`{"parts": `+parts+`}`), next, array(next, 1))
	must(t, err)
	return s
}

// The suite writes values of every size, so the fixed part is empty.
func TestConcatConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		return withParts(t, holding(t, nil), `[{"key_suffix": ".header", "size": 0}, {"key_suffix": ".body"}]`)
	})
}

func TestEveryRangeOfEveryLayout(t *testing.T) {
	const value = "0123456789"
	for parts, objects := range map[string]map[string]string{
		threeParts: {"c/0.header": "01", "c/0": "23456", "c/0.index": "789"},
		`[{"key_suffix": "/a", "size": 10}, {"key_suffix": "/b"}]`:           {"c/0/a": value, "c/0/b": ""},
		`[{"key_suffix": ".a", "size": 3}, {"key_suffix": ".b", "size": 7}]`: {"c/0.a": "012", "c/0.b": "3456789"},
		`[{"key_suffix": ".a", "size": 7}, {"key_suffix": ".b", "size": 3}]`: {"c/0.a": "0123456", "c/0.b": "789"},
		`[{"key_suffix": ".a"}]`: {"c/0.a": value},
	} {
		next := holding(t, nil)
		s := withParts(t, next, parts)
		must(t, put(t, s, "c/0", value))
		wantContent(t, next, objects)
		wantContent(t, s, map[string]string{"c/0": value})
		for e, err := range s.List(t.Context(), "c", store.ListOptions{}) {
			must(t, err)
			if e.Version == "" || e != (store.Entry{Key: "c/0", Size: 10, Version: e.Version}) {
				t.Errorf("%s lists %+v", parts, e)
			}
		}
		for offset := int64(-12); offset <= 12; offset++ {
			for length := int64(0); length <= 12 && (offset >= 0 || length == 0); length++ {
				r := store.Range{Offset: offset, Length: length}
				from, n := r.Clip(10)
				if got, err := read(t, s, "c/0", r); got != value[from:from+n] || err != nil {
					t.Errorf("%s: bytes %v give %q and %v", parts, r, got, err)
				}
			}
		}
		must(t, s.Delete(t.Context(), "c/0", store.Condition{}))
		wantContent(t, next, nil)
	}
}

func TestARangeTouchesOnlyItsPartsAndTheAnchor(t *testing.T) {
	for r, want := range map[store.Range]string{
		{Offset: 3, Length: 2}: "get c/0 bytes=1-2: ok, 2 bytes\n",
		{Offset: -3}:           "get c/0 bytes=0-0: ok, 1 bytes\nget c/0.index bytes=0-2: ok, 3 bytes\n",
	} {
		var log strings.Builder
		next := holding(t, map[string]string{"c/0.header": "01", "c/0": "23456", "c/0.index": "789"})
		_, err := read(t, withParts(t, trace.Wrap(next, &log), threeParts), "c/0", r)
		must(t, err)
		if log.String() != want {
			t.Errorf("bytes %v take\n%swant\n%s", r, &log, want)
		}
	}
}

func TestIncompleteValuesAreDamage(t *testing.T) {
	for _, objects := range []map[string]string{
		{"c/0.header": "01", "c/0.index": "789"},
		{"c/0.header": "01", "c/0": "23456"},
		{"c/0.header": "0", "c/0": "23456", "c/0.index": "789"},
	} {
		_, err := read(t, withParts(t, holding(t, objects), threeParts), "c/0", store.Range{})
		if corrupt, ok := errors.AsType[*fault.Corrupt](err); !ok || corrupt.Key != "c/0" || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q gives %v", objects, err)
		}
	}
}

// hooked calls before ahead of each Get and Put, and fails if that does.
type hooked struct {
	store.Store
	before func() error
}

func (h hooked) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := h.before(); err != nil {
		return nil, err
	}
	return h.Store.Get(ctx, key, opts)
}

func (h hooked) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := h.before(); err != nil {
		return err
	}
	return h.Store.Put(ctx, key, value, cond)
}

func TestNoMixtureIsRead(t *testing.T) {
	const old, fresh = "0123456789", "abcdefghij"
	for step := range 3 {
		next := holding(t, nil)
		s := withParts(t, next, threeParts)
		at := func(event func() error) store.Store {
			left := step
			return withParts(t, hooked{next, func() error {
				left--
				if left == -1 {
					return event()
				}
				return nil
			}}, threeParts)
		}

		must(t, put(t, s, "c/0", old))
		got, err := read(t, at(func() error { return put(t, s, "c/0", fresh) }), "c/0", store.Range{})
		if got != fresh && !errors.Is(err, store.ErrChanged) {
			t.Errorf("a write before request %d gives %q and %v", step, got, err)
		}

		if err := put(t, at(func() error { return fs.ErrClosed }), "c/0", old); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a write that fails at part %d gives %v", step, err)
		}
		if got, err := read(t, s, "c/0", store.Range{}); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a write that fails at part %d leaves %q and %v", step, got, err)
		}
	}
}

func TestAValueThatDoesNotFitChangesNothing(t *testing.T) {
	s := withParts(t, holding(t, nil), threeParts)
	must(t, put(t, s, "c/0", "01234"))
	if put(t, s, "c/0", "0123") == nil {
		t.Error("a value smaller than its fixed parts is stored")
	}
	wantContent(t, s, map[string]string{"c/0": "01234"})
}

func TestBadParts(t *testing.T) {
	for _, parts := range []string{
		`null`, `[]`, `[1]`, `[{"size": 1}]`, `[{"key_suffix": "", "size": -1}]`, `[{"key_suffix": "/../x"}]`,
		`[{"key_suffix": ".a"}, {"key_suffix": ".b"}]`,
		`[{"key_suffix": ".a", "size": 1}, {"key_suffix": ".a"}]`,
		`[{"key_suffix": ".a", "size": 9223372036854775807}, {"key_suffix": ".b", "size": 1}]`,
		`[{"key_suffix": ""}, {"key_suffix": "0", "size": 4}]`,
		`[{"key_suffix": ".a"}, {"key_suffix": "1.a", "size": 4}]`,
		`[` + strings.Repeat(`{}, `, maxParts) + `{}]`,
	} {
		if _, err := ConcatParts([]byte(`{"parts": `+parts+`}`), nil, array(nil, 1)); err == nil || !strings.Contains(err.Error(), "parts") {
			t.Errorf("%s gives %v", parts, err)
		}
	}
}

// listing is a store that only lists.
type listing struct {
	store.Store
	entries []store.Entry
}

func (l listing) List(context.Context, string, store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for _, e := range l.entries {
			if !yield(e, nil) {
				return
			}
		}
	}
}

func TestAValueIsListedWithWhatItsPartsSay(t *testing.T) {
	unreachable := errors.New("unreachable")
	s := withParts(t, listing{holding(t, nil), []store.Entry{
		{Key: "c/0.body", Size: 5, Version: "anchor"}, {Key: "c/0.head", Size: 2, Version: "other", Target: "file:///head"},
		{Key: "c/1.head", Err: unreachable}, {Key: "c/2", Err: unreachable},
	}}, `[{"key_suffix": ".head", "size": 2}, {"key_suffix": ".body"}]`)
	var got []store.Entry
	for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		must(t, err)
		got = append(got, e)
	}
	want := []store.Entry{{Key: "c/0", Size: 7, Version: "anchor", Target: "file:///head"}, {Key: "c/2", Err: unreachable}, {Key: "c/1", Err: unreachable}}
	if !slices.Equal(got, want) {
		t.Errorf("the listing is %+v, want %+v", got, want)
	}
}
