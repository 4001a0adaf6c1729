package serve

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// serveData answers with an object. http.ServeContent sees to ranges and conditions.
func (s *Server) serveData(w http.ResponseWriter, r *http.Request, key string) {
	switch {
	case reference.Climbs(key), strings.Count(r.URL.EscapedPath(), "/") != strings.Count(r.URL.Path, "/"):
		http.Error(w, "a key has no .. and no encoded slash", http.StatusBadRequest)
		return
	case !store.ValidKey(key):
		http.Error(w, "no such key; folders are not listed", http.StatusNotFound)
		return
	}
	if strings.Contains(r.Header.Get("Range"), ",") {
		r.Header.Del("Range") // each of several ranges would be a request to the store
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if meta.IsDocument(key) {
		w.Header().Set("Content-Type", "application/json")
	}
	if document := s.madeDocument(r.Context(), key); document != nil {
		serveBytes(w, r, document)
		return
	}
	object, err := s.store.Get(r.Context(), key, store.GetOptions{Range: likelyRange(r)})
	if err != nil {
		// The reason may name a path on this machine, so it goes to the log alone.
		status := statusOf(err)
		if status != http.StatusNotFound && r.Context().Err() == nil {
			s.Warn(err)
		}
		http.Error(w, http.StatusText(status), status)
		return
	}
	if object.Version != "" {
		w.Header().Set("ETag", entityTag(fmt.Appendf(nil, "%d %s", object.Size, object.Version)))
	}
	content := &content{ctx: r.Context(), store: s.store, key: key, Object: *object}
	defer func() { content.Body.Close() }()
	// After a failure the answer is shorter than it said, which clients take for an error.
	http.ServeContent(w, r, "", time.Time{}, content)
	if content.err != nil && r.Context().Err() == nil {
		s.Warn(content.err)
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	case errors.Is(err, fs.ErrPermission):
		return http.StatusForbidden
	case errors.Is(err, fs.ErrInvalid):
		return http.StatusBadRequest
	}
	return http.StatusBadGateway
}

func serveBytes(w http.ResponseWriter, r *http.Request, data []byte) {
	w.Header().Set("ETag", entityTag(data))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func entityTag(state []byte) string {
	sum := sha256.Sum256(state)
	return fmt.Sprintf(`"%x"`, sum[:16])
}

// likelyRange guesses the bytes that will be sent, so that one request to the store
// gives them along with the size and the version. A wrong guess costs a second request.
func likelyRange(r *http.Request) store.Range {
	if r.Method == http.MethodHead {
		return store.Range{Length: 1}
	}
	from, to, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Range"), "bytes="), "-")
	// 62 bits leave room to add one, and what does not parse is zero or the largest number.
	first, _ := strconv.ParseUint(from, 10, 62)
	last, _ := strconv.ParseUint(to, 10, 62)
	switch {
	case from == "":
		return store.Range{Offset: -int64(last)}
	case to == "" || last < first:
		return store.Range{Offset: int64(first)}
	}
	return store.Range{Offset: int64(first), Length: int64(last-first) + 1}
}

// content is one version of an object as an io.ReadSeeker. Object is what remains of
// the latest answer from the store.
type content struct {
	ctx   context.Context
	store store.Store
	key   string
	store.Object
	at  int64
	err error
}

func (c *content) Seek(offset int64, whence int) (int64, error) {
	c.at = offset + [...]int64{io.SeekStart: 0, io.SeekCurrent: c.at, io.SeekEnd: c.Size}[whence]
	return c.at, nil
}

func (c *content) Read(p []byte) (int, error) {
	if c.at >= c.Size {
		return 0, io.EOF
	}
	if c.at != c.Offset || c.Length == 0 {
		next, err := c.store.Get(c.ctx, c.key, store.GetOptions{Range: store.Range{Offset: c.at}, Version: c.Version})
		if err != nil {
			c.err = err
			return 0, err
		}
		c.Body.Close()
		c.Body, c.Offset, c.Length = next.Body, next.Offset, next.Length
	}
	n, err := io.ReadFull(c.Body, p[:min(int64(len(p)), c.Length)])
	if err == nil && int64(n) == c.Length {
		// A checksum, as in a zip file, fails only at the end. The last bytes wait for it.
		_, err = io.Copy(io.Discard, c.Body)
	}
	if err != nil {
		c.err = fmt.Errorf("read %s: %w", c.key, err)
		return 0, c.err
	}
	c.at += int64(n)
	c.Offset += int64(n)
	c.Length -= int64(n)
	return n, nil
}
