package interop

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
)

// A site is a web server that counts its requests, by path.
type site struct {
	url   string
	mu    sync.Mutex
	count map[string]int
}

// serve tells handle how many requests for the path there have been, this one included.
func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, n int)) *site {
	s := &site{count: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.count[r.URL.Path]++
		n := s.count[r.URL.Path]
		s.mu.Unlock()
		handle(w, r, n)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) store(t *testing.T, opts ...httpstore.Option) store.Store {
	return need(httpstore.Open(s.url, opts...)).in(t)
}

// take returns the counts since the last call.
func (s *site) take() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := s.count
	s.count = map[string]int{}
	return count
}

func (f files) site(t *testing.T) *site {
	return serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		if content, found := f[r.URL.Path[1:]]; found {
			_, _ = w.Write([]byte(content))
		} else {
			http.NotFound(w, r)
		}
	})
}

// published returns a dataset of n variables, with only its consolidated metadata.
func published(format, n int) files {
	var entries []string
	for i := range n {
		if format == 3 {
			entries = append(entries, fmt.Sprintf(`"v%05d":%s`, i, v3("", 0, `"dimension_names":["y","x"]`).document))
		} else {
			entries = append(entries, fmt.Sprintf(`"v%05d/.zarray":%s,"v%05[1]d/.zattrs":{"_ARRAY_DIMENSIONS":["y","x"]}`, i, v2("", 0, "").document))
		}
	}
	all := strings.Join(entries, ",")
	if format == 2 {
		return files{".zmetadata": `{"zarr_consolidated_format":1,"metadata":{".zgroup":{"zarr_format":2},` + all + "}}"}
	}
	return files{"zarr.json": `{"zarr_format":3,"node_type":"group","consolidated_metadata":{"kind":"inline","must_understand":false,"metadata":{` + all + "}}}"}
}

// It measures the whole process, so it must not be parallel.
func TestDescribingADatasetTakesOneOrTwoRequests(t *testing.T) {
	eachFormat(t, func(t *testing.T, format int) {
		allocated := map[int]uint64{}
		for _, n := range []int{50, 10_000} {
			web := published(format, n).site(t)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			described := 0
			for node, err := range need(zarr.OpenGroup(t.Context(), web.store(t), "")).in(t).Members(t.Context()) {
				ok(t, err)
				if about := node.Inspect(); about.DataType == dtype.Int16 && len(about.DimensionNames) == 2 && about.Unreadable == nil {
					described++
				}
			}
			runtime.ReadMemStats(&after)
			allocated[n] = (after.TotalAlloc - before.TotalAlloc) / uint64(n)
			equal(t, "the number of variables", described, n)
			equal(t, "the requests", web.take(), map[int]map[string]int{2: {"/zarr.json": 1, "/.zmetadata": 1}, 3: {"/zarr.json": 1}}[format])
		}
		t.Log("bytes allocated for each variable:", allocated)
		if allocated[10_000] > 2*allocated[50] {
			t.Error("memory grows faster than the number of variables")
		}
	})
}

func TestRealWebServers(t *testing.T) {
	t.Parallel()
	ctx, dir, values := t.Context(), t.TempDir(), ramp[int32](0, 512*512)
	nested := shard("128,128", "start", little+","+crc, shard("32,32", "end", little, little))
	for _, name := range []string{"v2", "v3", "bare"} {
		s := folder(t, dir, name)
		g := need(zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Format: map[string]int{"v2": 2}[name]})).in(t)
		spec := zarr.ArraySpec{Shape: []int64{600, 512}, ChunkShape: []int64{256, 256}, DataType: dtype.Int32, Fill: -1}
		create(t, s, "a b/50% é", spec, values, zarr.Span(0, 512))
		spec.Compressors = []codec.Config{}
		create(t, s, "plain", spec, values, zarr.Span(0, 512))
		if name == "v3" {
			spec.ChunkShape, spec.ShardShape, spec.Compressors = []int64{32, 32}, spec.ChunkShape, nil
			create(t, s, "sharded", spec, values, zarr.Span(0, 512))
			document := v3("", 0, `"shape":[600,512],%s,"data_type":"int32","fill_value":-1,"codecs":[%s]`, grid("256,256"), nested).document
			ok(t, zarr.Write(ctx, need(need(zarr.CreateNode(ctx, s, "nested", []byte(document))).in(t).AsArray()).in(t), values, zarr.Span(0, 512)))
		}
		if name != "bare" {
			ok(t, g.Consolidate(ctx))
		}
	}
	values = append(values, slices.Repeat([]int32{-1}, 88*512)...)
	scattered := []int64{0, 100, 255, 256, 400, 511}
	var picked []int32
	for _, y := range scattered {
		for _, x := range scattered {
			picked = append(picked, values[512*y+x])
		}
	}

	for server, start := range map[string]func(testing.TB, string) *testserver.Server{"nginx": testserver.Nginx, "python": testserver.Python} {
		t.Run(server, func(t *testing.T) {
			proxy := httputil.NewSingleHostReverseProxy(need(url.Parse(start(t, dir).URL)).in(t))
			proxy.Transport = &http.Transport{DisableCompression: true}
			web := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) { proxy.ServeHTTP(w, r) })
			for root, names := range map[string][]string{"v2": {"a b/50% é", "plain"}, "v3": {"a b/50% é", "nested", "plain", "sharded"}} {
				for _, cache := range []int64{0, 8 << 20} {
					g := need(zarr.OpenGroup(ctx, web.store(t), root, zarr.WithCache(cache, time.Hour))).in(t)
					equal(t, "the number of nodes", len(tree(t, g)), len(names)+1)
					for _, name := range names {
						web.take()
						equal(t, name, read[int32](t, g, name, zarr.List(scattered...), zarr.List(scattered...)), picked)
						if count := web.take(); server == "python" {
							maps.DeleteFunc(count, func(path string, _ int) bool { return meta.IsDocument(path) })
							equal(t, "the objects fetched of "+name, len(count), 4)
							for path, n := range count {
								equal(t, "the requests for "+path, n, 1)
							}
						}
						equal(t, name, read[int32](t, g, name), values)
					}
				}
			}

			// A cache that has room for some chunks but not for a shard has to learn that once.
			a := need(zarr.OpenArray(ctx, web.store(t), "v3/nested", zarr.WithCache(100<<10, time.Hour))).in(t)
			for _, most := range []int{2, 1} {
				web.take()
				equal(t, "a row", need(zarr.Read[int32](ctx, a, zarr.At(0), zarr.Span(0, 256))).in(t), values[:256])
				if n := web.take()["/v3/nested/c/0/0"]; server == "python" && n > most {
					t.Errorf("%d requests for one shard, want at most %d", n, most)
				}
			}

			g := need(zarr.OpenGroup(ctx, web.store(t), "bare")).in(t)
			equal(t, "a named array", read[int32](t, g, "plain"), values)
			var errs []error
			for _, err := range g.Members(ctx) {
				errs = append(errs, err)
			}
			mentions(t, errors.Join(errs...), "Group.Consolidate")
		})
	}
}
