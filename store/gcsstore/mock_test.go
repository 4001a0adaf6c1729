package gcsstore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
)

// The tests of this file are of what the service does and the emulator does not.

// trusted takes the mock for Google's own service.
func trusted(o *options) { o.config.TestConditions = false }

// serve answers one request at a time, so that a handler may keep state.
func serve(t *testing.T, handler http.HandlerFunc) string {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func mock(t *testing.T, handler http.HandlerFunc, opts ...Option) *Store {
	s, err := Open(t.Context(), "bucket", append(opts, Endpoint(serve(t, handler)), Anonymous(), trusted)...)
	must(t, err)
	return s
}

func refuse(w http.ResponseWriter, status int, reason, message string) {
	http.Error(w, fmt.Sprintf(`{"error": {"errors": [{"reason": %q, "message": %q}]}}`, reason, message), status)
}

func TestConditionalDelete(t *testing.T) {
	s := mock(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("ifGenerationMatch") {
		case "6":
			refuse(w, http.StatusPreconditionFailed, "conditionNotMet", "")
		case "8":
			refuse(w, http.StatusPreconditionFailed, "orgPolicyConstraintFailed", "")
		}
	})
	for version, want := range map[store.Version]error{"7": nil, "6": store.ErrChanged, "other": store.ErrChanged} {
		if err := s.Delete(t.Context(), "k", store.Condition{Version: version}); !errors.Is(err, want) {
			t.Errorf("Delete at version %s gives %v, want %v", version, err, want)
		}
	}
	if err := s.Delete(t.Context(), "k", store.Condition{Version: "8"}); err == nil || errors.Is(err, store.ErrChanged) {
		t.Errorf("a policy gives %v", err)
	}
}

func TestDamageOnTheWayIsNoticed(t *testing.T) {
	if sum, _ := checksumOf(strings.NewReader("123456789")); sum != "4waSgw==" { // 0xE3069283, the standard's check value
		t.Errorf("the checksum is %s", sum)
	}
	data := testkit.Noise(1 << 20)
	sum, _ := checksumOf(bytes.NewReader(data))
	for _, way := range []string{"whole", "cut short", "without a length", "without a generation"} {
		for _, damage := range []byte{0, 1} {
			sent := slices.Concat([]byte{data[0] ^ damage}, data[1:])
			s := mock(t, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Goog-Hash", "md5=x, crc32c="+sum)
				if way != "without a generation" {
					w.Header().Set("X-Goog-Generation", "1")
				}
				switch {
				case way == "cut short" && r.Header.Get("Range") == "":
					w.Header().Set("Content-Length", fmt.Sprint(len(sent)))
					_, _ = w.Write(sent[:1000])
				case way == "without a length":
					_, _ = w.Write(sent)
				default:
					http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(sent))
				}
			}, quick)
			if got, err := testkit.Read(t, s, "k"); (err == nil) != (damage == 0) || (got == string(sent)) != (damage == 0) {
				t.Errorf("%s, with the damage %d, it gives %d bytes and %v", way, damage, len(got), err)
			}
		}
	}
}

func TestARedirectedChangeIsNoSuccess(t *testing.T) {
	s := mock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/login" {
			http.Redirect(w, r, "/login", http.StatusFound)
		}
	})
	testkit.WantError(t, testkit.Put(t, s, "k", "x"), "redirected")
	testkit.WantError(t, s.Delete(t.Context(), "k", store.Condition{}), "redirected")
}

// The answers are those to the requests of one conditional put, in order.
func TestWhatAFailedPutMeans(t *testing.T) {
	for _, test := range []struct {
		value   string
		answers []int
		want    error
	}{
		{"small", []int{409, 429, 200}, nil},
		{"small", []int{429, 412, 200}, store.ErrChanged},
		{"small", []int{503, 412, 200}, fault.ErrInDoubt},
		{"a larger value", []int{200, 308, 500, 410, 200, 499, 200, 308, 200}, nil},
		{"a larger value", []int{200, 308, 500, 410, 200, 499, 412}, fault.ErrInDoubt},
	} {
		rest := test.answers
		s := mock(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.Header().Set("Location", "/session")
			}
			w.Header().Set("Range", "bytes=0-7")
			w.WriteHeader(append(rest, http.StatusTeapot)[0])
			rest = rest[min(1, len(rest)):]
			fmt.Fprint(w, "{}")
		}, quick, func(o *options) { o.config.PartSize = 12 })
		if err := s.Put(t.Context(), "k", strings.NewReader(test.value), store.Condition{Absent: true}); !errors.Is(err, test.want) || len(rest) > 0 {
			t.Errorf("%v gives %v, and leaves %v", test.answers, err, rest)
		}
	}
}

func TestAnUploadThatIsStoredWrongly(t *testing.T) {
	s := mock(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"crc32c": "4waSgw=="}`)
	})
	must(t, testkit.Put(t, s, "k", "123456789"))
	testkit.WantError(t, testkit.Put(t, s, "k", "123456780"), "other bytes")
}

func TestRequesterPays(t *testing.T) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("userProject") != "lab" {
			refuse(w, http.StatusBadRequest, "required", "Bucket is a requester pays bucket but no user project provided.")
			return
		}
		fmt.Fprint(w, `{"done": true}`)
	}
	_, err := testkit.Read(t, mock(t, handler), "k")
	testkit.WantError(t, err, "the option RequesterPays")

	s := mock(t, handler, RequesterPays("lab"))
	_, err = testkit.Read(t, s, "k")
	must(t, errors.Join(err, testkit.Put(t, s, "k", "x"), s.Move(t.Context(), "k", "other")))
	for _, err := range s.List(t.Context(), "", store.ListOptions{}) {
		must(t, err)
	}
}

func TestALargeCopyTakesSeveralCalls(t *testing.T) {
	var calls []string
	s := mock(t, func(w http.ResponseWriter, r *http.Request) {
		token := r.URL.Query().Get("rewriteToken")
		calls = append(calls, r.Method+" "+strings.TrimPrefix(r.URL.EscapedPath(), "/storage/v1/b/bucket/o/")+" "+token)
		fmt.Fprintf(w, `{"done": %t, "rewriteToken": %q}`, token == "xx", token+"x")
	})
	must(t, s.Move(t.Context(), "a/b c", "d+"))
	const rewrite = "POST a%2Fb%20c/rewriteTo/b/bucket/o/d%2B "
	if !slices.Equal(calls, []string{rewrite, rewrite + "x", rewrite + "xx", "DELETE a%2Fb%20c "}) {
		t.Errorf("the calls are %q", calls)
	}
}

func TestAnUploadGoesOnFromWhatTheServiceHolds(t *testing.T) {
	const quantum = 256 << 10
	data := testkit.Noise(5*quantum + 7)
	var held []byte
	var sessions, pieces int
	var complete bool
	s := mock(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.Method {
		case http.MethodPost:
			sessions++
			held = nil
			w.Header().Set("Location", "/session?upload_id=SECRET")
			return
		case http.MethodDelete:
			return
		}
		var first, last, size int
		if _, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size); err != nil || first > len(held) || last+1 < size && len(body)%quantum != 0 {
			t.Errorf("%d bytes are held, and %d sent as %s", len(held), len(body), r.Header.Get("Content-Range"))
		}
		switch pieces++; pieces {
		case 2:
			w.WriteHeader(http.StatusGone)
			return
		case 3:
			body = nil
		case 4, 7:
			body = body[:quantum]
		}
		held = append(held[:first], body...)
		if pieces == 5 {
			panic(http.ErrAbortHandler)
		}
		if complete = len(held) == size; !complete {
			if len(held) > 0 {
				w.Header().Set("Range", fmt.Sprint("bytes=0-", len(held)-1))
			}
			w.WriteHeader(http.StatusPermanentRedirect)
		}
	}, quick, func(o *options) { o.config.PartSize = 4 * quantum })
	must(t, s.Put(t.Context(), "k", bytes.NewReader(data), store.Condition{}))
	if !complete || !bytes.Equal(held, data) || sessions != 2 || pieces != 8 {
		t.Errorf("it holds %d bytes after %d sessions and %d pieces", len(held), sessions, pieces)
	}
}

// signedIn returns a store with the credentials of a user, whose tokens come from the first handler.
func signedIn(t *testing.T, tokens, service http.HandlerFunc) *Store {
	file, err := json.Marshal(map[string]string{
		"type": "authorized_user", "client_id": "id", "client_secret": "SECRET", "refresh_token": "SECRET",
		"token_uri": serve(t, tokens), "quota_project_id": "home",
	})
	must(t, err)
	path := filepath.Join(t.TempDir(), "credentials.json")
	must(t, os.WriteFile(path, file, 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
	t.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "")
	s, err := Open(t.Context(), "bucket", Endpoint(serve(t, service)), quick, trusted, func(o *options) { o.config.PartSize = 2 })
	must(t, err)
	return s
}

func TestApplicationDefaultCredentials(t *testing.T) {
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token goes to another server")
		}
	})
	var asked atomic.Int32
	s := signedIn(t, func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) <= 2 { // the library tries two ways of naming the client
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "token", "token_type": "Bearer", "expires_in": 3600}`)
	}, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" || r.Header.Get("X-Goog-User-Project") != "home" {
			t.Errorf("the headers are %v", r.Header)
		}
		w.Header().Set("Location", elsewhere)
	})
	for range 3 {
		must(t, testkit.Put(t, s, "k", "x"))
	}
	testkit.WantError(t, testkit.Put(t, s, "k", "large"), "ended the upload before")
	if n := asked.Load(); n > 3 {
		t.Errorf("it asks for %d tokens", n)
	}
}

func TestATokenIsRenewedWellBeforeItEnds(t *testing.T) {
	var asked atomic.Int32
	s := signedIn(t, func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "token", "expires_in": 120}`)
	}, func(http.ResponseWriter, *http.Request) {})
	must(t, errors.Join(testkit.Put(t, s, "k", "x"), testkit.Put(t, s, "k", "x")))
	if n := asked.Load(); n != 2 {
		t.Errorf("it asks for %d tokens", n)
	}
}

func TestCredentialsThatAreRefusedAreNoMissingKey(t *testing.T) {
	s := signedIn(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "SECRET", http.StatusNotFound) }, http.NotFound)
	_, err := testkit.Read(t, s, "k")
	if !errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "SECRET") || !strings.Contains(err.Error(), "the option Anonymous") {
		t.Errorf("the error is %v", err)
	}
}

func TestWaitingForATokenCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := signedIn(t, func(w http.ResponseWriter, _ *http.Request) {
		cancel()
		<-t.Context().Done()
		w.WriteHeader(http.StatusForbidden)
	}, http.NotFound)
	if _, err := s.Get(ctx, "k", store.GetOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestEndpoints(t *testing.T) {
	t.Setenv("STORAGE_EMULATOR_HOST", "")
	// These stores send nothing.
	for endpoint, want := range map[string]string{
		"": "gs://bucket",
		"https://storage.europe-west3.rep.googleapis.com": "gs://bucket",
		"http://localhost:4443/storage/v1/":               "gs://bucket@127.0.0.1:4443",
		"localhost:4443":                                  "gs://bucket@127.0.0.1:4443",
	} {
		s, err := Open(t.Context(), "bucket", Endpoint(endpoint), Anonymous())
		must(t, err)
		if c := s.Capabilities(); c.Address != want || c.Untested != strings.Contains(want, "@") {
			t.Errorf("%q has the capabilities %+v", endpoint, c)
		}
	}
}
