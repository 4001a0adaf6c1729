package location

import (
	"archive/zip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
)

const group = `{"zarr_format": 3, "node_type": "group"}`

// files maps paths to contents.
type files map[string]string

var (
	must = testkit.Must
	put  = testkit.Put
	read = testkit.Read
)

// write puts the files into a new folder, and returns that with forward slashes.
func (f files) write(t *testing.T) string {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range f {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return filepath.ToSlash(folder)
}

func (f files) zipped(t *testing.T) string {
	var b strings.Builder
	w := zip.NewWriter(&b)
	for name, content := range f {
		dst, err := w.Create(name)
		must(t, err)
		_, err = io.WriteString(dst, content)
		must(t, err)
	}
	must(t, w.Close())
	return b.String()
}

// serve starts a web server on folder. It denies every request whose query is not the given one.
func serve(t *testing.T, folder, query string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != query {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.FileServer(http.Dir(folder)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func link(t *testing.T, target, name string) {
	if err := os.Symlink(filepath.FromSlash(target), name); err != nil {
		t.Skip(err)
	}
}

func open(t *testing.T, loc string, opts ...Option) *Location {
	t.Helper()
	l, err := Open(t.Context(), loc, opts...)
	must(t, err)
	t.Cleanup(func() { must(t, l.Abort()) })
	return l
}

// wantValue checks the object at key in a location's node.
func wantValue(t *testing.T, l *Location, key, want string) {
	t.Helper()
	if got, err := read(t, store.Sub(l.Store, l.Path), key); got != want || err != nil {
		t.Errorf("%s: %s gives %q and %v, want %q", l, key, got, err, want)
	}
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("%s gives %v, want an error that names %s and no secret", what, err, want)
	}
}
