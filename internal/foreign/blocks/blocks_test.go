package blocks

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
)

const mebibyte = 1 << 20

// A spy is a store with one file of any size, whose bytes follow from their places.
type spy struct {
	store.Store
	local   bool
	size    int64
	version store.Version
	fail    error

	mu       sync.Mutex
	requests []store.Range
}

var pattern = testkit.Noise(65521)

func (*spy) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		n += copy(p[n:], pattern[(offset+int64(n))%int64(len(pattern)):])
	}
	return n, nil
}

func (s *spy) Capabilities() store.Capabilities {
	return store.Capabilities{Local: s.local, JoinGap: storekit.NetworkJoinGap}
}

func (s *spy) Get(_ context.Context, _ string, opts store.GetOptions) (*store.Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, opts.Range)
	if err := errors.Join(s.fail, storekit.Pinned(opts, s.version)); err != nil {
		return nil, err
	}
	return storekit.Cut(s, nil, s.size, s.version, opts.Range), nil
}

func (s *spy) open(t *testing.T) *Reader {
	r, err := Open(t.Context(), s, "file")
	testkit.Must(t, err)
	return r
}

func (s *spy) read(t *testing.T, r *Reader, part Span) {
	got, err := r.Read(t.Context(), part.Offset, part.Length)
	want := make([]byte, part.Length)
	_, _ = s.ReadAt(want, part.Offset)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v: wrong bytes, or %v", part, err)
	}
}

func TestReadsAreRightAndTheCacheBounded(t *testing.T) {
	for _, s := range []*spy{{local: true, size: 5*mebibyte + 7}, {size: 90*mebibyte + 7}, {size: 3}} {
		r := s.open(t)
		var all sync.WaitGroup
		for seed := range uint64(4) {
			all.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				for range 60 {
					offset := random.Int64N(s.size)
					s.read(t, r, Span{offset, min(random.Int64N(1<<random.IntN(22)), s.size-offset)})
				}
			})
		}
		all.Wait()
		if held := int64(len(r.cache.held)); held > r.cache.capacity {
			t.Errorf("the cache holds %d blocks", held)
		}
		r.Drop()
		if r.Holds(Span{s.size - 1, 1}) {
			t.Error("a block outlasts Drop")
		}
		s.read(t, r, Span{s.size - 3, 3})
	}
}

func TestRequestsSuitTheStore(t *testing.T) {
	for local, want := range map[bool][]store.Range{
		true:  {{Length: blockSize}, {Offset: 5*mebibyte + blockSize, Length: blockSize}, {Offset: 5 * mebibyte, Length: blockSize}},
		false: {{Length: mebibyte}, {Offset: 5 * mebibyte, Length: mebibyte}},
	} {
		s := &spy{local: local, size: 1 << 40}
		r := s.open(t)
		for _, offset := range []int64{100, 5*mebibyte + blockSize, 5 * mebibyte} {
			var all sync.WaitGroup
			for range 8 {
				all.Go(func() { s.read(t, r, Span{offset, 10}) })
			}
			all.Wait()
		}
		if !slices.Equal(s.requests, want) {
			t.Errorf("local %t: got %v, want %v", local, s.requests, want)
		}
	}
}

func TestEachJoinsNearSpans(t *testing.T) {
	for _, c := range []struct{ count, step, requests, bytes int64 }{
		{100, 100_000, 1, 10 * mebibyte},
		{100, 10 * mebibyte, 100, 100 * blockSize},
		{1000, mebibyte / 2, 934, 48 * mebibyte}, // not all 500 MiB that they lie in
		{6000, blockSize, 6, 6000 * blockSize},   // more than the cache holds
	} {
		s := &spy{size: 1 << 40}
		r := s.open(t)
		var spans []Span
		for i := range c.count {
			spans = append(spans, Span{mebibyte + i*c.step, 100})
		}
		done := 0
		testkit.Must(t, r.Each(t.Context(), spans, func(i int) error {
			s.read(t, r, spans[i])
			done++
			return nil
		}))
		if requests, fetched := int64(len(s.requests)-1), r.Fetched()-mebibyte; requests != c.requests || fetched > c.bytes || done != len(spans) {
			t.Errorf("%v: %d spans took %d requests and %d bytes", c, done, requests, fetched)
		}
	}
}

func TestPlacesOutsideTheFile(t *testing.T) {
	r := (&spy{size: 100}).open(t)
	spans := []Span{{99, 2}, {-1, 1}, {0, -1}, {math.MaxInt64, math.MaxInt64}, {1, math.MaxInt64}}
	testkit.Must(t, r.Prefetch(t.Context(), spans))
	for _, s := range spans {
		if _, err := r.Read(t.Context(), s.Offset, s.Length); !errors.As(err, new(*fault.Corrupt)) || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%v: %v", s, err)
		}
	}
}

func TestAFileThatChangesIsAnError(t *testing.T) {
	for name, change := range map[string]func(*spy){
		"version": func(s *spy) { s.version = "2" }, "size": func(s *spy) { s.size++ }, "removal": func(s *spy) { s.fail = fs.ErrNotExist },
	} {
		s := &spy{size: 9 * mebibyte, version: "1"}
		r := s.open(t)
		change(s)
		_, err := r.Read(t.Context(), 5*mebibyte, 1)
		if err == nil || err.Error() != "file was changed or removed after it was opened" || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFailedRequestIsMadeAgain(t *testing.T) {
	s := &spy{size: 9 * mebibyte}
	r := s.open(t)
	s.fail = fs.ErrPermission
	if _, err := r.Read(t.Context(), 5*mebibyte, 1); !errors.Is(err, fs.ErrPermission) {
		t.Error(err)
	}
	s.fail = nil
	s.read(t, r, Span{5 * mebibyte, 1})
}

func TestOnlyDenseStructureIsReadAheadForLong(t *testing.T) {
	s := &spy{size: 2000 * mebibyte}
	r := s.open(t)
	for i := range int64(300) {
		s.read(t, r, Span{i*3*mebibyte + 100, 100})
	}
	if got := r.Fetched(); got > 40*mebibyte {
		t.Errorf("300 scattered pieces took %d bytes", got)
	}
	s.requests = nil
	for offset := int64(1000 * mebibyte); offset < 1010*mebibyte; offset += 5000 {
		s.read(t, r, Span{offset, 100})
	}
	if len(s.requests) > 11 {
		t.Errorf("10 MiB of pieces took %d requests", len(s.requests))
	}
}
