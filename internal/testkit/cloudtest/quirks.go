package cloudtest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
)

// testIgnoredConditions has a service that agrees to everything.
func (v Service) testIgnoredConditions(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsProbe(r) {
			t.Errorf("a request for %s", r.URL)
		}
		agree(w, r)
	}))
	defer server.Close()
	s := v.at(t, server.URL, v.Server.Bucket)
	for _, err := range []error{put(t, s, "k", nil, store.Condition{Absent: true}), s.Delete(t.Context(), "k", store.Condition{Version: "1"})} {
		if c := s.Capabilities(); !errors.Is(err, errors.ErrUnsupported) || c.ConditionalPut || c.ConditionalDelete {
			t.Errorf("the error is %v, and the capabilities are %+v", err, c)
		}
	}
}

// testSlowLink lets a request arrive for longer than a store waits without progress, after the system has taken all of it.
// The first request never arrives.
func (v Service) testSlowLink(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the store cannot see what has arrived")
	}
	const stall, size, steps = time.Second, 2 << 20, 64
	v.tune = func(c *remote.Config) { c.Retry.Stall = stall }
	var attempts atomic.Int32
	hung := make(chan struct{})
	s := v.Through(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.ContentLength >= size {
			attempt := attempts.Add(1)
			var body bytes.Buffer
			for err := error(nil); err == nil; time.Sleep(3 * stall / steps) {
				if _, err = io.CopyN(&body, r.Body, size/steps); attempt == 1 {
					<-hung
					return
				}
			}
		}
		agree(w, r)
	})
	defer close(hung)
	must(t, put(t, s, "slow", testkit.Noise(size), store.Condition{}))
	if n := attempts.Load(); n != 2 {
		t.Errorf("it takes %d attempts", n)
	}
}

// agree answers as all three services do when a request succeeds.
func agree(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"1"`)
	w.Header().Set("X-Goog-Generation", "1")
	if r.Header.Get("X-Ms-Blob-Type") != "" {
		w.WriteHeader(http.StatusCreated)
	} else if r.Method == http.MethodGet {
		_, _ = io.WriteString(w, "1")
	}
}
