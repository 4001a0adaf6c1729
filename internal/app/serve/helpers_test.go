package serve

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

const v3Group = `{"zarr_format":3,"node_type":"group"}`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func storeOf(t *testing.T, objects map[string]string) *memstore.Store {
	st := memstore.New()
	for key, content := range objects {
		put(t, st, key, content)
	}
	return st
}

func put(t *testing.T, st store.Store, key, content string) {
	t.Helper()
	check(t, st.Put(t.Context(), key, strings.NewReader(content), store.Condition{}))
}

// A site is a running server.
type site struct {
	*testing.T
	url  string
	stop func() error
}

func start(t *testing.T, st store.Store, c Config) site {
	t.Helper()
	s, err := New(t.Context(), st, c)
	check(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, l) }()
	stop := sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() { check(t, stop()) })
	return site{t, "http://" + l.Addr().String(), stop}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// try sends the path as it is written. Headers come as names and values in turn.
func (s site) try(ctx context.Context, method, path string, headers ...string) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, method, s.url, nil)
	if err != nil {
		return answer{}, err
	}
	req.URL.Opaque = path
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			req.Host = headers[i+1]
		}
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, resp.Header, string(body)}, err
}

// expect makes a request that has to get the given status.
func (s site) expect(status int, method, path string, headers ...string) answer {
	s.Helper()
	a, err := s.try(s.Context(), method, path, headers...)
	check(s.T, err)
	if a.status != status {
		s.Errorf("%s %s %q: status %d, not %d: %.200s", method, path, headers, a.status, status, a.body)
	}
	return a
}

// A spy notes each Get of a store, and lets a test stand in for some.
type spy struct {
	store.Store
	instead func(ctx context.Context, key string) (*store.Object, error) // nil and nil pass it on

	mu   sync.Mutex
	gets []string
}

func (s *spy) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	s.mu.Lock()
	s.gets = append(s.gets, key+" "+opts.Range.String())
	s.mu.Unlock()
	if s.instead != nil {
		if o, err := s.instead(ctx, key); o != nil || err != nil {
			return o, err
		}
	}
	return s.Store.Get(ctx, key, opts)
}

// take returns the Gets since the last call.
func (s *spy) take() (gets []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gets, s.gets = s.gets, nil
	return gets
}
