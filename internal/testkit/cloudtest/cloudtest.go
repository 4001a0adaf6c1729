// Package cloudtest holds the tests that the three cloud stores share. They run
// against a real server, some of them through a proxy that injects faults.
package cloudtest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

// PartSize is the smallest that S3 accepts.
const PartSize = 5 << 20

const pageSize = 100

// Quick makes pauses short, and parts and pages small.
func Quick(c *remote.Config) {
	c.Retry.Delay = time.Microsecond
	c.PartSize = PartSize
	c.PageSize = pageSize
}

// A Service is a store under test.
type Service struct {
	Server *testserver.Server
	Env    func(endpoint string) []string

	// Open opens a bucket as the environment says, with the store's settings changed by tune.
	Open func(ctx context.Context, bucket string, tune func(*remote.Config)) (store.Store, error)
	tune func(*remote.Config) // after [Quick]

	// Commits reports whether a request is the one that makes an object appear.
	Commits func(*http.Request) bool
}

// Run runs the conformance suite and the tests of faults.
func (v Service) Run(t *testing.T) {
	t.Run("Conformance", func(t *testing.T) {
		s := v.direct(t, v.Server.Bucket)
		n := 0
		storetest.Run(t, func(*testing.T) store.Store {
			n++
			return store.Sub(s, "conformance/"+strconv.Itoa(n))
		})
	})
	t.Run("MissingBucket", v.testMissingBucket)
	t.Run("Address", v.testAddress)
	t.Run("Large", v.testLarge)
	t.Run("Pages", v.testPages)
	t.Run("Throttled", v.testThrottled)
	t.Run("Denied", v.testDenied)
	t.Run("CutShort", v.testCutShort)
	t.Run("LostAnswer", v.testLostAnswer)
	t.Run("IgnoredConditions", v.testIgnoredConditions)
	t.Run("SlowLink", v.testSlowLink)
}

func (v Service) at(t *testing.T, endpoint, bucket string) store.Store {
	t.Helper()
	(&testserver.Server{Env: v.Env(endpoint)}).Setenv(t)
	s, err := v.Open(t.Context(), bucket, func(c *remote.Config) {
		Quick(c)
		if v.tune != nil {
			v.tune(c)
		}
	})
	must(t, err)
	return s
}

func (v Service) direct(t *testing.T, bucket string) store.Store {
	return v.at(t, v.Server.Endpoint, bucket)
}

// IsProbe reports whether a request belongs to a store's test of conditions.
func IsProbe(r *http.Request) bool { return strings.Contains(r.RequestURI, storekit.Reserved) }

// Through returns the store behind a proxy that hands each other request to fault.
func (v Service) Through(t *testing.T, fault func(w http.ResponseWriter, r *http.Request, server http.Handler)) store.Store {
	target, err := url.Parse(v.Server.Endpoint)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if IsProbe(r) {
			forward.ServeHTTP(w, r)
		} else {
			fault(w, r, forward)
		}
	}))
	t.Cleanup(proxy.Close)
	return v.at(t, proxy.URL, v.Server.Bucket)
}

func (v Service) testMissingBucket(t *testing.T) {
	s := v.direct(t, "absent")
	_, err := testkit.ReadRange(t, s, "k", store.Range{})
	errs := map[string]error{"Get": err, "Put": put(t, s, "k", nil, store.Condition{}), "Delete": s.Delete(t.Context(), "k", store.Condition{})}
	if mover, ok := s.(store.Mover); ok {
		errs["Move"] = mover.Move(t.Context(), "k", "other")
	}
	errs["List"] = nil
	for _, err := range s.List(t.Context(), "", store.ListOptions{}) {
		errs["List"] = err
	}
	for verb, err := range errs {
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrChanged) || !strings.Contains(err.Error(), "://absent") {
			t.Errorf("%s gives %v, want an error that names the bucket and is no missing key", verb, err)
		}
	}
}

func (v Service) testAddress(t *testing.T) {
	address := v.direct(t, v.Server.Bucket).Capabilities().Address
	if !strings.HasPrefix(address, v.Server.URL+"@") || strings.Contains(address, testserver.Secret) {
		t.Errorf("the address is %q", address)
	}
	if again := v.direct(t, v.Server.Bucket).Capabilities().Address; again != address {
		t.Errorf("one bucket has the addresses %q and %q", address, again)
	}
	elsewhere := v.Through(t, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { t.Errorf("a request for %s", r.URL) })
	if elsewhere.Capabilities().Address == address {
		t.Errorf("two endpoints have the address %q", address)
	}
}

func (v Service) testLarge(t *testing.T) {
	s := v.direct(t, v.Server.Bucket)
	data := testkit.Noise(2*PartSize + 100)
	must(t, put(t, s, "large", data, store.Condition{Absent: true}))
	first := want(t, s, "large", data)
	must(t, put(t, s, "large", data[1:], store.Condition{Version: first}))
	for _, cond := range []store.Condition{{Absent: true}, {Version: first}} {
		if err := put(t, s, "large", data[2:], cond); !errors.Is(err, store.ErrChanged) {
			t.Errorf("Put on %+v gives %v, want ErrChanged", cond, err)
		}
	}
	short := io.NewSectionReader(bytes.NewReader(data[:PartSize+1]), 0, int64(len(data)))
	if err := s.Put(t.Context(), "large", short, store.Condition{}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("Put of a value that ends early gives %v", err)
	}
	last := want(t, s, "large", data[1:])
	must(t, s.Delete(t.Context(), "large", store.Condition{}))
	if err := put(t, s, "large", data, store.Condition{Version: last}); !errors.Is(err, store.ErrChanged) {
		t.Errorf("Put at a deleted version gives %v, want ErrChanged", err)
	}
}

// testPages fails the second page, once and then for good.
func (v Service) testPages(t *testing.T) {
	direct := v.direct(t, v.Server.Bucket)
	for i := range pageSize + 1 {
		must(t, put(t, direct, "paged/"+strconv.Itoa(i)+"/k", nil, store.Condition{}))
	}
	var requests, failures atomic.Int32
	s := v.Through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if requests.Add(1) > 1 && failures.Add(-1) >= 0 {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		server.ServeHTTP(w, r)
	})
	for _, test := range []struct {
		recursive bool
		failures  int32
	}{{true, 1}, {false, 1}, {true, 100}} {
		requests.Store(0)
		failures.Store(test.failures)
		var keys []string
		var last error
		for e, err := range s.List(t.Context(), "paged", store.ListOptions{Recursive: test.recursive}) {
			last = err
			if err == nil {
				keys = append(keys, e.Key)
			}
		}
		slices.Sort(keys)
		whole := len(keys) == pageSize+1 && len(slices.Compact(keys)) == len(keys)
		if passes := test.failures == 1; whole != passes || (last == nil) != passes {
			t.Errorf("%+v gives %d entries and %v in %d requests", test, len(keys), last, requests.Load())
		}
	}
}

// Public checks that anonymous reads and lists what owner writes.
func Public(t *testing.T, owner, anonymous store.Store) {
	t.Helper()
	must(t, put(t, owner, "public/k", testkit.Noise(10), store.Condition{}))
	version := want(t, anonymous, "public/k", testkit.Noise(10))
	if _, err := testkit.ReadRange(t, anonymous, "public/absent", store.Range{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing key gives %v", err)
	}
	var entries []store.Entry
	for e, err := range anonymous.List(t.Context(), "public", store.ListOptions{}) {
		must(t, err)
		entries = append(entries, e)
	}
	if !slices.Equal(entries, []store.Entry{{Key: "public/k", Size: 10, Version: version}}) {
		t.Errorf("the listing is %v", entries)
	}
}

func (v Service) testThrottled(t *testing.T) {
	var requests atomic.Int32
	var down atomic.Bool
	s := v.Through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if requests.Add(1)%3 == 1 || down.Load() {
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})
	for _, data := range [][]byte{testkit.Noise(100), testkit.Noise(PartSize + 1)} {
		must(t, put(t, s, "throttled/k", data, store.Condition{Absent: true}))
		want(t, s, "throttled/k", data)
		for _, err := range s.List(t.Context(), "throttled", store.ListOptions{}) {
			must(t, err)
		}
		must(t, s.Delete(t.Context(), "throttled/k", store.Condition{}))
	}

	// The SDK's own retries would multiply ours.
	down.Store(true)
	requests.Store(0)
	_, getErr := testkit.ReadRange(t, s, "k", store.Range{})
	putErr := put(t, s, "k", testkit.Noise(1), store.Condition{})
	if n := int(requests.Load()); getErr == nil || putErr == nil || n != 2*remote.CloudConfig().Retry.Attempts {
		t.Errorf("a server that is down gets %d requests, and gives %v and %v", n, getErr, putErr)
	}
}

func (v Service) testDenied(t *testing.T) {
	s := v.Through(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "<Error><Code>Denied</Code><Message>"+testserver.Secret+"</Message></Error>", http.StatusForbidden)
	})
	_, err := testkit.ReadRange(t, s, "a/k", store.Range{})
	if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), testserver.Secret) ||
		!strings.Contains(err.Error(), "a/k") || !strings.Contains(err.Error(), "the option MissingStatus for 403") {
		t.Errorf("the error is %v", err)
	}
}

func (v Service) testCutShort(t *testing.T) {
	data := testkit.Noise(100_000)
	must(t, put(t, v.direct(t, v.Server.Bucket), "cut", data, store.Condition{}))
	var cut atomic.Bool
	s := v.Through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		full := httptest.NewRecorder()
		server.ServeHTTP(full, r)
		maps.Copy(w.Header(), full.Header())
		w.WriteHeader(full.Code)
		if full.Body.Len() > 1000 && cut.CompareAndSwap(false, true) {
			full.Body.Truncate(1000)
		}
		_, _ = full.Body.WriteTo(w)
	})
	for _, r := range []store.Range{{}, {Offset: 5, Length: 50_000}, {Offset: -50_000}, {Offset: -200_000}} {
		cut.Store(false)
		got, err := testkit.ReadRange(t, s, "cut", r)
		if offset, length := r.Clip(int64(len(data))); err != nil || got != string(data[offset:offset+length]) || !cut.Load() {
			t.Errorf("bytes %v give %d bytes and %v; cut is %t", r, len(got), err, cut.Load())
		}
	}
}

func (v Service) testLostAnswer(t *testing.T) {
	direct := v.direct(t, v.Server.Bucket)
	var meanwhile atomic.Pointer[func()]
	s := v.Through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if v.Commits(r) {
			if act := meanwhile.Swap(nil); act != nil {
				server.ServeHTTP(httptest.NewRecorder(), r)
				(*act)()
				panic(http.ErrAbortHandler)
			}
		}
		server.ServeHTTP(w, r)
	})
	for _, size := range []int{0, 100, PartSize + 1} {
		key := "lost/" + strconv.Itoa(size)
		data := testkit.Noise(size)
		meanwhile.Store(new(func() {}))
		must(t, put(t, s, key, data, store.Condition{Absent: true}))
		want(t, direct, key, data)
	}

	// The rival writes the same bytes, so that content proves nothing.
	data := testkit.Noise(10)
	meanwhile.Store(new(func() {
		if err := put(t, direct, "lost/raced", data, store.Condition{}); err != nil {
			t.Error(err)
		}
	}))
	if err := put(t, s, "lost/raced", data, store.Condition{Absent: true}); err == nil || errors.Is(err, store.ErrChanged) {
		t.Errorf("a put whose fate is unknown gives %v", err)
	}
}

func put(t *testing.T, s store.Store, key string, data []byte, cond store.Condition) error {
	return s.Put(t.Context(), key, bytes.NewReader(data), cond)
}

// want checks an object's content and returns its version.
func want(t *testing.T, s store.Store, key string, data []byte) store.Version {
	t.Helper()
	obj, err := s.Get(t.Context(), key, store.GetOptions{})
	must(t, err)
	defer obj.Body.Close()
	if got, err := io.ReadAll(obj.Body); err != nil || !bytes.Equal(got, data) {
		t.Fatalf("%s gives %d bytes and %v, want the %d that were put", key, len(got), err, len(data))
	}
	return obj.Version
}

var must = testkit.Must
