package netcdf_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/store/zipstore"
	"github.com/zarr/zarr/transfer"
)

// serve returns the URL of a web server on dir, and the count of its requests.
func serve(t *testing.T, dir string, ranges bool) (string, *atomic.Int64) {
	requests := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); !ranges {
			r.Header.Del("Range")
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func web(t *testing.T, url string) store.Store {
	s, err := httpstore.Open(url)
	must(t, err)
	return s
}

// wantAsOnDisk reads an array of float64 from a group, and from the file that it came from.
func wantAsOnDisk(t *testing.T, g *zarr.Group, dir, name, path string) {
	t.Helper()
	want, err := read[float64](t, open(t, folder(t, dir), name), path)
	must(t, err)
	if got, err := read[float64](t, g, path); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s/%s has other values, with the error %v", name, path, err)
	}
}

func testRequests(t *testing.T, dir string) {
	url, requests := serve(t, dir, true)
	atMost := func(most int64, what string) {
		if got := requests.Swap(0); got > most {
			t.Errorf("%s takes %d requests, want at most %d", what, got, most)
		}
	}
	for _, err := range open(t, web(t, url), "many.h5").Walk(t.Context()) {
		must(t, err)
	}
	atMost(3, "a walk through 200 datasets in 3 MB")
	wantAsOnDisk(t, open(t, web(t, url), "many.h5"), dir, "many.h5", "small_chunks")
	atMost(8, "reading 4,000 chunks")

	l, err := location.Open(t.Context(), url+"/many.nc/time")
	must(t, err)
	defer l.Close()
	time, err := zarr.OpenArray(t.Context(), l.Store, l.Path)
	must(t, err)
	values, err := zarr.Read[float64](t.Context(), time)
	if err != nil || values[4999] != 4999 || time.ChunkShape()[0] != 5000 || foreign.KindOf(l.Store).Name != "a netCDF classic file" {
		t.Errorf("the coordinate in %v has chunks of %v, and the error %v", foreign.KindOf(l.Store), time.ChunkShape(), err)
	}
	atMost(2, "reading 5,000 records")
	for _, err := range l.Store.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		must(t, err)
	}
	atMost(1, "a listing")
}

// testScatteredChunks reads time bounds, whose chunks of 16 bytes lie between the records of another variable.
func testScatteredChunks(t *testing.T, dir string) {
	url, _ := serve(t, dir, true)
	var fetched atomic.Int64
	root := open(t, store.Observe(web(t, url), func(r store.Request) { fetched.Add(r.Bytes) }), "scattered.nc")
	fetched.Store(0)
	wantAsOnDisk(t, root, dir, "scattered.nc", "bounds")
	if got := fetched.Load(); got == 0 || got > 2<<20 {
		t.Errorf("40 small chunks in 11 MB take %d bytes", got)
	}
}

func testWholeAnswers(t *testing.T, dir string) {
	url, requests := serve(t, dir, false)
	for name, path := range map[string]string{"many.h5": "small_chunks", "slabs.nc": "record"} { // one for memory, one for a temporary file
		wantAsOnDisk(t, open(t, web(t, url), name), dir, name, path)
		if got := requests.Swap(0); got != 1 {
			t.Errorf("%s takes %d requests to a server without ranges", name, got)
		}
	}

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	entry, err := w.Create("a.h5")
	must(t, err)
	data, err := os.ReadFile(filepath.Join(dir, "many.h5"))
	must(t, err)
	_, err = entry.Write(data)
	must(t, errors.Join(err, w.Close()))
	counted := store.Observe(testkit.Holding(t, map[string]string{"a.zip": archive.String()}), func(store.Request) { requests.Add(1) })
	z, err := zipstore.Open(t.Context(), counted, "a.zip")
	must(t, err)
	wantAsOnDisk(t, open(t, z, "a.h5"), dir, "many.h5", "small_chunks")
	if got := requests.Load(); got > 2 {
		t.Errorf("a deflated entry takes %d requests", got)
	}
}

func testChangedFile(t *testing.T, dir string) {
	for name, path := range map[string]string{"many.nc": "v", "many.h5": "small_chunks"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		s, out := testkit.Holding(t, map[string]string{name: string(data)}), folder(t, t.TempDir())
		root := open(t, s, name)
		a, err := root.OpenArray(t.Context(), path)
		must(t, err)
		plan, err := transfer.NewPlan(t.Context(), &a.Node, out, "", transfer.Options{})
		must(t, err)
		must(t, plan.Begin(t.Context()))

		must(t, testkit.Put(t, s, name, string(data)))
		_, err = read[float64](t, root, path)
		wantError(t, err, "has changed")
		wantError(t, plan.Publish(t.Context()), "has changed")
		a, err = open(t, s, name).OpenArray(t.Context(), path)
		must(t, err)
		wantError(t, transfer.Copy(t.Context(), &a.Node, out, "", transfer.Options{Resume: true}), "other metadata or chunks")

		must(t, s.Delete(t.Context(), name, store.Condition{}))
		if _, err = zarr.Read[float64](t.Context(), a); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a file that is gone gives %v", err)
		}
	}
}

func testSources(t *testing.T, dir string) {
	for _, c := range []struct {
		name, group, path string
		ranges, made      int
	}{
		{"masks.h5", "", "2_1_3", 1, 7},
		{"stale.nc", "", "v", 1, 1},
		{"slabs.nc", "", "record", 2, 2},
		{"dataset_NETCDF3_CLASSIC.nc", "", "large_records", 7, 0},
		{"types_latest.h5", "chunked", "packed", 9, 0},
		{"types_latest.h5", "chunked", "strings", 0, 9},
	} {
		data, err := os.ReadFile(filepath.Join(dir, c.name))
		must(t, err)
		s, err := netcdf.Open(t.Context(), folder(t, dir), c.name)
		must(t, err)
		s = store.Sub(s, c.group)
		source, err := foreign.SourceOf(t.Context(), s, c.path)
		must(t, err)
		var ranges, made int
		for coords, chunk := range source.Chunks.All() {
			if chunk.Made() {
				made++
				continue
			}
			ranges++
			key := c.path + "/c"
			for _, i := range coords {
				key += "/" + string(rune('0'+i))
			}
			if got, err := testkit.Read(t, s, key); err != nil || got != string(data[chunk.Offset:][:chunk.Length]) {
				t.Errorf("%s/%s is not its range of the file, with the error %v", c.name, key, err)
			}
		}
		if ranges != c.ranges || made != c.made || filepath.Base(source.File) != c.name {
			t.Errorf("%+v has %d ranges of %s and %d made chunks", c, ranges, source.File, made)
		}
	}
}

func testManyOpenFiles(t *testing.T, dir string) {
	const files, most = 100, 16 << 10
	held := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	s, before := folder(t, dir), held()
	var stores []store.Store
	for range files {
		file, err := netcdf.Open(t.Context(), s, "stale.nc")
		must(t, err)
		for _, err := range file.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			must(t, err)
		}
		stores = append(stores, file)
	}
	if each := (held() - before) / files; each > most {
		t.Errorf("an open file holds %d bytes", each)
	}
	runtime.KeepAlive(stores)
}
