package transformers

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/trace"
	"github.com/zarr/zarr/store"
)

const twoChunks = `{"0.0": {"path": "a.nc", "offset": 0, "length": 4}, "1.10": {"path": "./a.nc", "offset": 6, "length": 4}}`

func withManifest(t testing.TB, a store.Array) store.Store {
	s, err := ChunkManifest([]byte(`{"manifest": "./manifest.json"}`), a.Folder, a)
	must(t, err)
	return s
}

func folderWith(t testing.TB, manifest string) store.Store {
	return holding(t, map[string]string{"manifest.json": manifest, "a.nc": "0123456789", "c/0/1": "not in the manifest"})
}

func TestManifest(t *testing.T) {
	var log strings.Builder
	s := withManifest(t, array(trace.Wrap(folderWith(t, twoChunks), &log), 2))
	if s.Capabilities().Write || !errors.Is(put(t, s, "c/0/0", "x"), errors.ErrUnsupported) || log.Len() > 0 {
		t.Errorf("the store takes writes, or has asked for:\n%s", &log)
	}
	if got, err := read(t, s, "c/1/10", store.Range{Offset: -2}); got != "89" || err != nil {
		t.Errorf("a suffix gives %q and %v", got, err)
	}
	if _, err := read(t, s, "c/0/1", store.Range{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a chunk that is not listed gives %v", err)
	}
	if want := fmt.Sprintf("get manifest.json: ok, %d bytes\nget a.nc bytes=8-9: ok, 2 bytes\n", len(twoChunks)); log.String() != want {
		t.Errorf("the requests are\n%swant\n%s", &log, want)
	}
	wantContent(t, s, map[string]string{"c/0/0": "0123", "c/1/10": "6789"})
}

func TestManifestOfAScalar(t *testing.T) {
	for _, name := range []string{"0", "", "c"} {
		folder := folderWith(t, `{"`+name+`": {"path": "a.nc", "offset": 1, "length": 2}}`)
		wantContent(t, withManifest(t, array(folder, 0)), map[string]string{"c": "12"})
	}
}

// badManifests maps a manifest to what the error for its first chunk names.
func badManifests() map[string]string {
	return map[string]string{
		`[]`: "manifest.json",
		`{"0": {"path": "a.nc", "offset": 0, "length": 1}}`:      `"0"`,
		`{"0.-1": {"path": "a.nc", "offset": 0, "length": 1}}`:   `"0.-1"`,
		`{"0.0": {"path": "a.nc", "offset": 0}}`:                 `"length"`,
		`{"0.0": {"path": "a.nc", "offset": -1, "length": 1}}`:   "offset -1",
		`{"0.0": {"path": "a.nc", "offset": 8, "length": 3}}`:    "has 10 bytes",
		`{"0.0": {"path": "b.nc", "offset": 0, "length": 1}}`:    "b.nc",
		`{"0.0": {"path": "../a.nc", "offset": 0, "length": 1}}`: "location.Allow",
	}
}

func TestABadManifestIsNeverFill(t *testing.T) {
	check := func(a store.Array, want string) error {
		_, err := read(t, withManifest(t, a), "c/0/0", store.Range{})
		if text := fmt.Sprint(err); errors.Is(err, fs.ErrNotExist) || !strings.Contains(text, want) || !strings.Contains(text, "c/0/0") {
			t.Errorf("the error is %v, want one that names the key and %s", err, want)
		}
		return err
	}
	for manifest, want := range badManifests() {
		_ = check(array(folderWith(t, manifest), 2), want)
	}
	_ = check(array(holding(t, nil), 2), "manifest.json")
	limited := array(folderWith(t, twoChunks), 2)
	limited.MaxDocument = 10
	if err := check(limited, "limit of 10"); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("%v is no limit", err)
	}
}

func TestTheManifestLiesInItsArray(t *testing.T) {
	for _, config := range []string{`{}`, `{"manifest": 1}`, `{"manifest": "../m.json"}`, `{"manifest": "http://127.0.0.1/m.json?SECRET"}`} {
		_, err := ChunkManifest([]byte(config), nil, array(holding(t, nil), 1))
		if text := fmt.Sprint(err); !strings.Contains(text, "manifest") || strings.Contains(text, "SECRET") {
			t.Errorf("%s gives %v", config, err)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(twoChunks)
	for manifest := range badManifests() {
		f.Add(manifest)
	}
	f.Fuzz(func(t *testing.T, manifest string) {
		s := withManifest(t, array(folderWith(t, manifest), 2))
		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			if err != nil {
				return
			}
			if got, err := read(t, s, e.Key, store.Range{}); errors.Is(err, fs.ErrNotExist) || err == nil && int64(len(got)) != e.Size {
				t.Errorf("%+v gives %q and %v", e, got, err)
			}
		}
	})
}

func TestManifestListsItsTargetsWithoutARequest(t *testing.T) {
	var log strings.Builder
	folder := trace.Wrap(folderWith(t, twoChunks), &log)
	var targets []string
	for e, err := range withManifest(t, array(folder, 2)).List(t.Context(), "c", store.ListOptions{Recursive: true}) {
		must(t, err)
		targets = append(targets, strings.TrimPrefix(e.Target, folder.Capabilities().Address))
	}
	if strings.Join(targets, " ") != "/a.nc /a.nc" || strings.Contains(log.String(), "a.nc") {
		t.Errorf("the targets are %q, after the requests\n%s", targets, &log)
	}
}
