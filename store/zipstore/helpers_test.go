package zipstore

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/store/memstore"
)

var must = testkit.Must

// A file is an entry for archive/zip to write.
type file struct {
	zip.FileHeader
	data string
}

func plain(name, data string) file { return file{zip.FileHeader{Name: name}, data} }

func pack(t testing.TB, files ...file) []byte {
	t.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	w.RegisterCompressor(zstdCoded, zstd.ZipCompressor())
	for _, f := range files {
		dst, err := w.CreateHeader(&f.FileHeader)
		must(t, err)
		_, err = io.WriteString(dst, f.data)
		must(t, err)
	}
	must(t, w.Close())
	return b.Bytes()
}

func packAll(t testing.TB, method uint16, objects map[string][]byte) []byte {
	var files []file
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		files = append(files, file{zip.FileHeader{Name: key, Method: method}, string(objects[key])})
	}
	return pack(t, files...)
}

// padding pushes what precedes it out of the tail that Open keeps.
func padding() file { return plain("__MACOSX/padding", noise(tailSize)) }

func noise(n int) string { return string(testkit.Noise(n)) }

func inMemory(t testing.TB, archive []byte) store.Store {
	s := memstore.New()
	must(t, s.Put(t.Context(), "a.zip", bytes.NewReader(archive), store.Condition{}))
	return s
}

// served puts an archive on a web server, and counts the requests.
func served(t testing.TB, archive []byte, ranges bool) (store.Store, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if !ranges {
			_, _ = w.Write(archive)
			return
		}
		http.ServeContent(w, r, "", time.Unix(1, 0), bytes.NewReader(archive))
	}))
	t.Cleanup(server.Close)
	s, err := httpstore.Open(server.URL)
	must(t, err)
	return s, &requests
}

func mustOpen(t testing.TB, holder store.Store) *Store {
	t.Helper()
	s, err := Open(t.Context(), holder, "a.zip")
	must(t, err)
	return s
}

func read(ctx context.Context, s store.Store, key string, r store.Range) (string, error) {
	obj, err := s.Get(ctx, key, store.GetOptions{Range: r})
	if err != nil {
		return "", err
	}
	defer obj.Body.Close()
	data := make([]byte, obj.Length)
	_, err = io.ReadFull(obj.Body, data)
	return string(data), err
}

func wantContent(t *testing.T, s store.Store, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		must(t, err)
		got[e.Key], err = read(t.Context(), s, e.Key, store.Range{})
		must(t, err)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the store holds %.30q, want %.30q", got, want)
	}
}
