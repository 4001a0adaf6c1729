package reference

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func escapes() []string {
	return []string{
		"../k", "a/../../k", "../in2/k", "/k", `\k`, `C:\k`, "C:/k", `\\host\share`, `..\k`, "%2e%2e/k", "%252e%252e%252fk", "%zz%2f..%2fk", "..;x/k",
		"file:///k", "s3://bucket/k", "http://user:SECRET@127.0.0.1/k?SECRET", "http://user:a?SECRET@127.0.0.1/k", "cache::http://127.0.0.1/k?SECRET",
	}
}

func TestBelow(t *testing.T) {
	resolve := Below(memstore.New())
	for ref, want := range map[string]string{"k": "in/k", "./a//k": "in/a/k", "a/../k": "in/k", "../in/k": "in/k", "..k": "in/..k", "100%": "in/100%"} {
		if _, key, err := resolve(t.Context(), "in", ref); key != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", ref, key, err, want)
		}
	}
	for _, folder := range []string{"", "in"} {
		for _, ref := range escapes() {
			_, _, err := resolve(t.Context(), folder, ref)
			if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "location.Allow") || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%q in %q gives %v", ref, folder, err)
			}
		}
		for _, ref := range []string{"", ".", "a/..", "k\x00"} {
			if _, key, err := resolve(t.Context(), folder, ref); err == nil {
				t.Errorf("%q in %q gives %q", ref, folder, key)
			}
		}
	}
}

func FuzzJoin(f *testing.F) {
	for _, ref := range append(escapes(), "a/./k") {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		if key, err := Join("in", ref); err == nil && (!store.ValidKey(key) || !strings.HasPrefix(key, "in/")) {
			t.Errorf("%q leads to %q", ref, key)
		}
	})
}

// uncut returns all of an object where it may, as a server that ignores ranges does.
type uncut struct{ store.Store }

func (u uncut) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if opts.AcceptWhole {
		opts.Range = store.Range{}
	}
	return u.Store.Get(ctx, key, opts)
}

func TestSpanOfAFileThatComesWhole(t *testing.T) {
	files := memstore.New()
	put := func(value string) {
		if err := files.Put(t.Context(), "file", strings.NewReader(value), store.Condition{}); err != nil {
			t.Fatal(err)
		}
	}
	put("0123456789")
	target, _ := Span("file", 2, 5)
	table := NewTable(Map(map[string]Target{"k": target}), func(_ context.Context, ref string) (store.Store, string, error) {
		return uncut{files}, ref, nil
	}, files)

	obj, err := table.Get(t.Context(), "k", store.GetOptions{Range: store.Range{Offset: -2}, AcceptWhole: true})
	if err != nil {
		t.Fatal(err)
	}
	defer obj.Body.Close()
	if got, err := io.ReadAll(obj.Body); string(got) != "23456" || err != nil || obj.Offset != 0 || obj.Length != 5 || obj.Size != 5 {
		t.Errorf("%+v holds %q, and gives %v", obj, got, err)
	}
	put("9876543210")
	if _, err := table.Get(t.Context(), "k", store.GetOptions{Version: obj.Version}); !errors.Is(err, store.ErrChanged) {
		t.Errorf("a pinned read of a replaced file gives %v", err)
	}
}

func TestRequestsArePacedForTheTargets(t *testing.T) {
	for ref, want := range map[string]bool{"a.nc": false, "file:///a.nc": false, "s3://bucket/a.nc": true} {
		c := NewTable(Map(map[string]Target{"k": Whole(ref), "text": Inline("http://")}), nil, memstore.New()).Capabilities()
		if got := c.Concurrency == storekit.NetworkConcurrency && c.JoinGap == storekit.NetworkJoinGap; got != want {
			t.Errorf("%s gives %+v", ref, c)
		}
	}
}
