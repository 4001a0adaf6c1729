package httpstore

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

func TestRealServers(t *testing.T) {
	for name, start := range map[string]func(testing.TB, string) *testserver.Server{"nginx": testserver.Nginx, "python": testserver.Python} {
		t.Run(name, func(t *testing.T) {
			root, n := t.TempDir(), 0
			server := start(t, root)
			fill := func(t *testing.T, objects map[string][]byte) store.Store {
				n++
				for key, data := range objects {
					path := filepath.Join(root, strconv.Itoa(n), key)
					must(t, os.MkdirAll(filepath.Dir(path), 0o777))
					must(t, os.WriteFile(path, data, 0o666))
				}
				return open(t, fmt.Sprintf("%s/%d/?token=x", server.URL, n))
			}
			storetest.RunReadOnly(t, fill)

			s := fill(t, map[string][]byte{"folder/k": []byte("old")})
			_, _, err := get(t, s, "folder", store.GetOptions{})
			wantError(t, err, os.ErrNotExist, "folder")

			old, _, err := get(t, s, "folder/k", store.GetOptions{})
			must(t, err)
			must(t, os.WriteFile(filepath.Join(root, strconv.Itoa(n), "folder/k"), []byte("longer"), 0o666))
			_, _, err = get(t, s, "folder/k", store.GetOptions{Range: store.Range{Length: 2}, Version: old.Version})
			wantError(t, err, store.ErrChanged, "folder/k")
		})
	}
}

// A quirk is a server's way of answering with an object.
type quirk func(w http.ResponseWriter, r *http.Request, data []byte)

func honest(w http.ResponseWriter, r *http.Request, data []byte) {
	w.Header().Set("ETag", etag(data))
	untagged(w, r, data)
}

func untagged(w http.ResponseWriter, r *http.Request, data []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func weak(w http.ResponseWriter, r *http.Request, data []byte) {
	w.Header().Set("ETag", "W/"+etag(data))
	untagged(w, r, data)
}

func ignoresRanges(w http.ResponseWriter, r *http.Request, data []byte) {
	r.Header.Del("Range")
	honest(w, r, data)
}

func refusesSuffixes(status int) quirk {
	return func(w http.ResponseWriter, r *http.Request, data []byte) {
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
			w.WriteHeader(status)
			return
		}
		honest(w, r, data)
	}
}

func ignoresSuffixes(w http.ResponseWriter, r *http.Request, data []byte) {
	if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
		r.Header.Del("Range")
	}
	honest(w, r, data)
}

// storesGzip serves ranges of the compressed bytes, as a bucket does.
func storesGzip(w http.ResponseWriter, r *http.Request, data []byte) {
	var packed bytes.Buffer
	z, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = z.Write(data)
	_ = z.Close()
	w.Header().Set("Content-Encoding", "gzip")
	honest(w, r, packed.Bytes())
}

// edited changes the response of another quirk before it is sent.
func edited(next quirk, edit func(*httptest.ResponseRecorder)) quirk {
	return func(w http.ResponseWriter, r *http.Request, data []byte) {
		response := httptest.NewRecorder()
		next(response, r, data)
		edit(response)
		maps.Copy(w.Header(), response.Header())
		w.WriteHeader(response.Code)
		w.(http.Flusher).Flush()
		_, _ = response.Body.WriteTo(w)
	}
}

// cutAfter breaks the connection after n bytes of a body.
func cutAfter(n int, next quirk) quirk {
	return edited(next, func(r *httptest.ResponseRecorder) { r.Body.Truncate(min(n, r.Body.Len())) })
}

func without(header string, next quirk) quirk {
	return edited(next, func(r *httptest.ResponseRecorder) { r.Header().Del(header) })
}

func TestConformanceOnOddServers(t *testing.T) {
	for name, answer := range map[string]quirk{
		"honest":                   honest,
		"weak ETags":               weak,
		"no ETags":                 untagged,
		"no Content-Length":        without("Content-Length", honest),
		"Range ignored":            ignoresRanges,
		"Range ignored, no length": without("Content-Length", ignoresRanges),
		"suffixes ignored":         ignoresSuffixes,
		"suffixes get 400":         refusesSuffixes(http.StatusBadRequest),
		"suffixes get 416":         refusesSuffixes(http.StatusRequestedRangeNotSatisfiable),
		"suffixes get 501":         refusesSuffixes(http.StatusNotImplemented),
		"gzip":                     storesGzip,
		"gzip, Range ignored":      func(w http.ResponseWriter, r *http.Request, d []byte) { r.Header.Del("Range"); storesGzip(w, r, d) },
		"bodies cut short":         cutAfter(70_000, honest),
		"size unknown": edited(honest, func(r *httptest.ResponseRecorder) {
			if span, _, ok := strings.Cut(r.Header().Get("Content-Range"), "/"); ok {
				r.Header().Set("Content-Range", span+"/*")
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			storetest.RunReadOnly(t, func(t *testing.T, objects map[string][]byte) store.Store {
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if data, ok := objects[r.URL.Path[1:]]; ok {
						answer(w, r, data)
					} else {
						http.NotFound(w, r)
					}
				}))
				t.Cleanup(server.Close)
				return open(t, server.URL)
			})
		})
	}
}

// A scriptedServer serves one object under every name. Each request meets the next of its
// quirks, and the last one stays.
type scriptedServer struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

func serve(t *testing.T, data []byte, script ...quirk) *scriptedServer {
	s := &scriptedServer{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		answer := script[min(len(s.requests), len(script)-1)]
		s.requests = append(s.requests, r.Clone(r.Context()))
		s.mu.Unlock()
		answer(w, r, data)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *scriptedServer) seen() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// wantRanges checks what each request asked for.
func (s *scriptedServer) wantRanges(t *testing.T, want string) {
	t.Helper()
	var ranges []string
	for _, r := range s.seen() {
		if span, ok := strings.CutPrefix(r.Header.Get("Range"), "bytes="); ok {
			ranges = append(ranges, span)
		} else {
			ranges = append(ranges, "all")
		}
	}
	if got := strings.Join(ranges, " "); got != want {
		t.Errorf("the requests are for %q, want %q", got, want)
	}
}

func open(t *testing.T, url string, opts ...Option) *Store {
	t.Helper()
	s, err := Open(url, append(opts, func(o *options) { o.config.Retry.Delay = time.Microsecond })...)
	must(t, err)
	return s
}

func get(t *testing.T, s store.Store, key string, opts store.GetOptions) (*store.Object, []byte, error) {
	o, err := s.Get(t.Context(), key, opts)
	if err != nil {
		return nil, nil, err
	}
	defer o.Body.Close()
	data := make([]byte, o.Length)
	_, err = io.ReadFull(o.Body, data)
	return o, data, err
}

func wantBytes(t *testing.T, s store.Store, r store.Range, object []byte) {
	t.Helper()
	_, got, err := get(t, s, "a/k", store.GetOptions{Range: r})
	if offset, length := r.Clip(int64(len(object))); err != nil || !bytes.Equal(got, object[offset:offset+length]) {
		t.Errorf("bytes %v give %d bytes and %v, want the %d from %d on", r, len(got), err, length, offset)
	}
}

func etag(data []byte) string { return fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(data)) }

var noise = testkit.Noise

var must = testkit.Must
