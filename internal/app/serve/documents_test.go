package serve

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store"
)

const (
	v2Group = `{"zarr_format":2}`
	v2Array = `{"zarr_format":2,"shape":[2],"chunks":[2],"dtype":"|u1","fill_value":null,"order":"C","filters":null,"compressor":null}`
	v3Array = `{"zarr_format":3,"node_type":"array","shape":[2],"data_type":"uint8","fill_value":0,"codecs":["bytes"],
		"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2]}},"chunk_key_encoding":"default"}`
)

// consolidated returns the keys that a served document lists.
func (s site) consolidated(key string) string {
	s.Helper()
	var doc struct {
		Metadata map[string]any
		Inline   struct{ Metadata map[string]any } `json:"consolidated_metadata"`
	}
	check(s.T, json.Unmarshal([]byte(s.expect(200, "GET", "/data/"+key).body), &doc))
	if doc.Metadata == nil {
		doc.Metadata = doc.Inline.Metadata
	}
	return strings.Join(slices.Sorted(maps.Keys(doc.Metadata)), " ")
}

func TestConsolidatedOnTheFly(t *testing.T) {
	const stale2 = `{"zarr_consolidated_format":1,"metadata":{".zgroup":{"zarr_format":2}}}`
	const stale3 = `{"zarr_format":3,"node_type":"group","consolidated_metadata":{"kind":"inline","must_understand":false,"metadata":{}}}`
	for name, c := range map[string]struct {
		objects map[string]string
		mode    zarr.ConsolidatedMode
		lists   map[string]string
		absent  []string
	}{
		"v2": {
			objects: map[string]string{".zgroup": v2Group, ".zattrs": `{"a":1}`, "g/.zgroup": v2Group, "g/x/.zarray": v2Array},
			lists:   map[string]string{".zmetadata": ".zattrs .zgroup g/.zgroup g/x/.zarray", "g/.zmetadata": ".zgroup x/.zarray"},
			absent:  []string{"zarr.json", "g/x/.zmetadata", "g/x/.zgroup", "none/.zmetadata", "none/.zgroup"},
		},
		"v3": {
			objects: map[string]string{"zarr.json": v3Group, "g/zarr.json": v3Group, "g/x/zarr.json": v3Array},
			lists:   map[string]string{"zarr.json": "g g/x", "g/zarr.json": "x", "g/x/zarr.json": ""},
			absent:  []string{".zmetadata", ".zgroup", "none/zarr.json"},
		},
		"v2 groups without documents": {
			objects: map[string]string{"g/x/.zarray": v2Array},
			lists:   map[string]string{".zmetadata": ".zgroup g/.zgroup g/x/.zarray", ".zgroup": ""},
		},
		"v3 groups without documents": {
			objects: map[string]string{"g/x/zarr.json": v3Array},
			lists:   map[string]string{"zarr.json": "g g/x"},
		},
		"a stored v2 copy is served": {
			objects: map[string]string{".zgroup": v2Group, ".zmetadata": stale2, "x/.zarray": v2Array},
			lists:   map[string]string{".zmetadata": ".zgroup"},
		},
		"a stored v3 copy is served": {
			objects: map[string]string{"zarr.json": stale3, "x/zarr.json": v3Array},
			lists:   map[string]string{"zarr.json": ""},
		},
		"an ignored v2 copy is rebuilt": {
			objects: map[string]string{".zgroup": v2Group, ".zmetadata": stale2, "x/.zarray": v2Array}, mode: zarr.ConsolidatedIgnore,
			lists: map[string]string{".zmetadata": ".zgroup x/.zarray"},
		},
		"an ignored v3 copy is rebuilt": {
			objects: map[string]string{"zarr.json": stale3, "x/zarr.json": v3Array}, mode: zarr.ConsolidatedIgnore,
			lists: map[string]string{"zarr.json": "x"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			st := storeOf(t, c.objects)
			s := start(t, st, Config{Options: []zarr.Option{zarr.WithConsolidated(c.mode)}, Warn: func(err error) { t.Error(err) }})
			for key, want := range c.lists {
				if got := s.consolidated(key); got != want {
					t.Errorf("%s lists %q, not %q", key, got, want)
				}
				s.expect(304, "GET", "/data/"+key, "If-None-Match", s.expect(200, "HEAD", "/data/"+key).header.Get("ETag"))
				s.expect(206, "GET", "/data/"+key, "Range", "bytes=-1")
			}
			for _, key := range c.absent {
				s.expect(404, "GET", "/data/"+key)
			}
			for e, err := range st.List(t.Context(), "", store.ListOptions{Recursive: true}) {
				if err != nil || int(e.Size) != len(c.objects[e.Key]) {
					t.Errorf("%s has been written: %v", e.Key, err)
				}
			}
		})
	}
}

func TestDamagedMemberLeavesTheGroupAsStored(t *testing.T) {
	warned := make(chan error, 1)
	s := start(t, storeOf(t, map[string]string{"zarr.json": v3Group, "x/zarr.json": v3Array, "bad/zarr.json": "{"}), Config{Warn: func(err error) { warned <- err }})
	if a := s.expect(200, "GET", "/data/zarr.json"); a.body != v3Group {
		t.Errorf("the group is %s", a.body)
	}
	if err := <-warned; !strings.Contains(err.Error(), "bad/zarr.json") {
		t.Errorf("the warning is %q", err)
	}
	s.expect(200, "GET", "/data/x/zarr.json")
}

func TestMemoKeepsResultsByWhatTheyCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memo[int]
		loads := 0
		for i, step := range []struct {
			wait, cost time.Duration
			want       int
		}{{0, 0, 1}, {time.Second / 2, 0, 1}, {time.Second, 3 * time.Second, 2}, {29 * time.Second, 0, 2}, {2 * time.Second, 0, 3}} {
			time.Sleep(step.wait)
			got, err := m.get(t.Context(), "key", func() (int, int, error) {
				time.Sleep(step.cost)
				loads++
				return loads, 0, nil
			})
			if got != step.want || err != nil {
				t.Errorf("step %d gives load %d, %v", i, got, err)
			}
		}
		for i := range 100 {
			_, _ = m.get(t.Context(), strings.Repeat("k", i), func() (int, int, error) { return 0, maxMemoBytes / 4, nil })
		}
		if len(m.entries) > 5 {
			t.Errorf("it holds %d large results", len(m.entries))
		}
	})
}
