package coordinate

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
)

func open(t *testing.T, s store.Store, path string) *core.Node {
	t.Helper()
	n, err := zarr.OpenNode(t.Context(), s, path)
	testkit.Must(t, err)
	return core.Of(n)
}

func openAt(t *testing.T, name string) *core.Node {
	t.Helper()
	l, err := location.Open(t.Context(), name)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, l.Close()) })
	return open(t, l.Store, l.Path)
}

func where(t *testing.T, f *Finder, text string) (*Selection, error) {
	conditions, err := Parse(text)
	testkit.Must(t, err)
	return f.Select(t.Context(), nil, conditions)
}

// files are the objects of a v2 store.
type files map[string]string

func (f files) group(at, attributes string) files {
	f[path.Join(at, ".zgroup")], f[path.Join(at, ".zattrs")] = `{"zarr_format":2}`, "{"+attributes+"}"
	return f
}

// array adds one of bytes, with a fill value of 0. Its dimensions are as in "time:3 x:2".
func (f files) array(at, dimensions, attributes, data string) files {
	shape, names := []json.Number{}, []string{}
	for dimension := range strings.FieldsSeq(dimensions) {
		name, length, _ := strings.Cut(dimension, ":")
		shape, names = append(shape, json.Number(length)), append(names, name)
	}
	lengths, _ := json.Marshal(shape)
	listed, _ := json.Marshal(names)
	f[at+"/.zarray"] = fmt.Sprintf(`{"zarr_format":2,"shape":%s,"chunks":%[1]s,"dtype":"|u1","fill_value":0,"order":"C","compressor":null,"filters":null}`, lengths)
	f[at+"/.zattrs"] = strings.Replace(fmt.Sprintf(`{"_ARRAY_DIMENSIONS":%s,%s}`, listed, attributes), ",}", "}", 1)
	f[at+"/0"+strings.Repeat(".0", max(len(shape)-1, 0))] = data
	return f
}

func (f files) below(folder string) files {
	moved := files{}
	for key, text := range f {
		moved[folder+"/"+key] = text
	}
	return moved
}

func (f files) consolidated() files {
	documents := map[string]json.RawMessage{}
	for key, text := range f {
		if strings.HasPrefix(path.Base(key), ".z") {
			documents[key] = json.RawMessage(text)
		}
	}
	text, _ := json.Marshal(map[string]any{"zarr_consolidated_format": 1, "metadata": documents})
	f[".zmetadata"] = string(text)
	return f
}

func (f files) write(t *testing.T) (folder string) {
	folder = t.TempDir()
	for key, text := range f {
		testkit.Must(t, os.MkdirAll(filepath.Join(folder, path.Dir(key)), 0o750))
		testkit.Must(t, os.WriteFile(filepath.Join(folder, key), []byte(text), 0o600))
	}
	return folder
}

func weather() files {
	return files{}.group("", "").group("model", "").
		array("time", "time:3", `"units":"days since 2000-02-27","calendar":"noleap","bounds":"time_edges"`, "\x01\x02\x03").
		array("time_edges", "time:3 nv:2", "", "\x01\x02\x02\x03\x03\x04").
		array("t", "time:3 x:2", "", "abcdef").
		array("model/t", "time:3 x:2", "", "abcdef")
}

// labels returns the coordinate of each dimension under a condition, or the first error.
func labels(t *testing.T, n *core.Node, text string) string {
	f := Around(n)
	if _, err := f.Coding(t.Context()); err != nil {
		return err.Error()
	}
	s, err := where(t, f, text)
	var all []string
	for i := 0; err == nil && i < len(s.Picks); i++ {
		var c *Coordinate
		c, err = s.Along(t.Context(), i)
		all = append(all, textsOf(c))
	}
	if err != nil {
		return err.Error()
	}
	return strings.Join(all, " ")
}

func textsOf(c *Coordinate) string {
	if c == nil {
		return "none"
	}
	var all []string
	for i := range c.Len() {
		all = append(all, strings.TrimSuffix(c.Text(i), "T00:00:00"))
	}
	return fmt.Sprint(all)
}

const march = "[2000-03-01 2000-03-02] none"

func TestOnWebServers(t *testing.T) {
	onlyConsolidated := weather().consolidated()
	maps.DeleteFunc(onlyConsolidated, func(key, _ string) bool { return strings.HasPrefix(key, "time/.z") })
	for _, c := range []struct {
		name, array    string
		files          files
		inside, beyond int // the status for what is absent in the dataset, and above it
		most           int64
	}{
		{"plain", "data.zarr/t", weather().below("data.zarr"), 404, 404, 12},
		{"consolidated", "data.zarr/t", weather().consolidated().below("data.zarr"), 404, 500, 8},
		{"a group above", "data.zarr/model/t", weather().consolidated().below("data.zarr"), 404, 500, 17},
		{"no other documents", "data.zarr/t", onlyConsolidated.below("data.zarr"), 404, 404, 12},
		{"listing denied", "a/b/data/t", weather().consolidated().below("a/b/data"), 403, 403, 12},
		{"a page above", "a/b/data/t", weather().consolidated().below("a/b/data"), 404, 200, 9},
		{"a refusal above", "a/b/data/t", weather().consolidated().below("a/b/data"), 404, 400, 9},
		{"a login above", "a/b/data/t", weather().consolidated().below("a/b/data"), 404, 401, 12},
	} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			text, found := c.files[r.URL.Path[1:]]
			if !found && strings.Contains(r.URL.Path, "/data") {
				http.Error(w, "absent", c.inside)
			} else if !found {
				http.Error(w, "<html>", c.beyond)
			} else {
				_, _ = w.Write([]byte(text))
			}
		}))
		n := openAt(t, server.URL+"/"+c.array)
		requests.Store(0)
		if got := labels(t, n, "time=2000-03"); got != march || requests.Load() > c.most {
			t.Errorf("%s: got %s in %d requests, want at most %d", c.name, got, requests.Load(), c.most)
		}
		server.Close()
	}
}

func TestInABucket(t *testing.T) {
	for _, above := range []error{fs.ErrPermission, errors.New("out of order")} {
		bucket := hookstore.Wrap(testkit.Holding(t, weather().below("team/data")), func(request string, do func() error) error {
			switch err := do(); {
			case strings.HasPrefix(request, "list"):
				t.Errorf("a search made the request %s", request)
				return fs.ErrPermission
			case !strings.Contains(request, "team/data/"):
				return above
			default:
				return err
			}
		})
		if got := labels(t, open(t, store.Sub(bucket, "team/data/t"), ""), "time=2000-03"); got != march {
			t.Errorf("%v: %s", above, got)
		}
	}
}

func TestInAZipAndInReferences(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, key := range slices.Sorted(maps.Keys(weather())) {
		entry, err := w.Create("top/" + key)
		testkit.Must(t, err)
		_, err = entry.Write([]byte(weather()[key]))
		testkit.Must(t, err)
	}
	testkit.Must(t, w.Close())
	references, _ := json.Marshal(weather())
	// The file's own folder has an x, which is none of its business.
	folder := files{"a.zip": archive.String(), "a.json": string(references)}.group("", "").array("x", "x:2", "", "\x01\x02").write(t)
	for _, name := range []string{"a.zip/t", "a.zip/top/model/t", "a.json/t", "a.json/model/t"} {
		if got := labels(t, openAt(t, folder+"/"+name), "time=2000-03"); got != march {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatLiesAboveDoesNotMatter(t *testing.T) {
	for name, above := range map[string]files{
		"an array in a plain folder": files{}.array("x", "x:2", "", "\x01\x02"),
		"a longer coordinate":        files{}.group("", "").array("x", "x:3", "", "\x01\x02\x03"),
		"a damaged group":            {"zarr.json": "{", "x/.zarray": "{"},
		"a file":                     files{"x": ""}.group("", ""),
	} {
		maps.Copy(above, weather().below("data"))
		above.array("lone", "x:5", "", "abcde")
		folder := above.write(t)
		if got := labels(t, openAt(t, folder+"/data/t"), "time=2000-03"); got != march {
			t.Errorf("%s: %s", name, got)
		}
		if got := labels(t, openAt(t, folder+"/lone"), ""); got != "none" && name != "a longer coordinate" {
			t.Errorf("%s, beside an array: %s", name, got)
		}
	}
}

func TestTheLengthOfACoordinate(t *testing.T) {
	grown := weather().consolidated().array("t", "time:4 x:2", "", "abcdefgh")
	if got := labels(t, open(t, testkit.Holding(t, grown), "t"), ""); !strings.Contains(got, "has 3 values for a dimension of 4: an append may be unfinished") {
		t.Errorf("a short coordinate gives %s", got)
	}
	grown.array("time", "time:4", "", "\x01\x02\x03\x04")
	if got := labels(t, open(t, testkit.Holding(t, grown), "t"), "time=4"); got != "[4] none" {
		t.Errorf("one that only consolidated metadata has short gives %s", got)
	}
}

func TestCodingsThatDependOnOtherNodes(t *testing.T) {
	const image = `"multiscales":[{}]`
	s := testkit.Holding(t, weather().
		array("start", "", `"units":"days since 2000-02-27","calendar":"360_day","bounds":"start_bnds"`, "\x01").
		array("start_bnds", "nv:2", `"units":"days since 2000-02-27"`, "\x01\x02").
		array("scan", "", `"units":"days since 2000-02-27","calendar":"julian","bounds":"time_bounds"`, "\x01").
		array("time_bounds", "nv:2", "", "\x01\x02").
		array("wind", "time:3 uv:2", "", "abcdef").
		group("maps", `"multiscales":{"layout":[]}`).array("maps/red", "y:1 x:3", "", "abc").
		group("image", image).array("image/0", "y:1 x:3", "", "abc").
		group("image/s1", "").array("image/s1/pixels", "y:1 x:3", "", "abc"))
	for at, want := range map[string]string{
		"time_edges": "noleap, 1 marks", "start_bnds": "360_day, 1 marks", "time_bounds": "julian, 1 marks",
		"start": "360_day, 0 marks", "maps/red": "1 marks", "wind": "1 marks", "image/0": "0 marks", "image/s1/pixels": "0 marks",
	} {
		c, err := Around(open(t, s, at)).Coding(t.Context())
		got := fmt.Sprintf("%d marks", len(c.Marks))
		if c.Clock != nil {
			got = c.Clock.Calendar.String() + ", " + got
		}
		if err != nil || got != want {
			t.Errorf("%s has %s, %v; want %s", at, got, err, want)
		}
	}
}

func TestListedCoordinates(t *testing.T) {
	f := weather().group("sites", "").
		array("model/t", "time:3 site:3", `"coordinates":"../sites/lat /sites/lon name height area other gone"`, "abcdefghi").
		array("sites/lat", "site:3", "", "\x0a\x14\x1e").array("sites/lon", "site:3", "", "\x03\x02\x01").
		array("name", "site:3 n:3", "", "a\x00xbb c\x00\x00").array("height", "", "", "\x02").
		array("area", "time:3 site:3", "", "abcdefghi").array("other", "z:1", "", "a")
	f["name/.zarray"] = strings.NewReplacer("|u1", "|S1", `"fill_value":0`, `"fill_value":null`).Replace(f["name/.zarray"])
	finder := Around(open(t, testkit.Holding(t, f), "model/t"))
	for text, want := range map[string]string{
		"lat=15:,lon=2:": "[bb]",
		"name=[c,a]":     "[c a]",
		"lat=10,lon=1":   "lat=10,lon=1: no position along site meets all of these",
		"site=1":         `the dimension "site" has no coordinate: select by position; the array's other coordinates are ["lat"`,
		"height=2":       "height is a single value",
		"area=1":         `area has the dimensions ["time" "site"]`,
		"other=1":        `runs along "z", which is no dimension of the array`,
		"gone=1":         `lists the coordinate "gone", but that is not in its group`,
		"depth=1":        `other coordinates are ["lat" "lon" "name"`,
	} {
		s, err := where(t, finder, text)
		got := fmt.Sprint(err)
		if err == nil {
			c, err := s.Coordinate(t.Context(), "name")
			testkit.Must(t, err)
			got = textsOf(c)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	conditions, _ := Parse("lat=10")
	if _, err := finder.Select(t.Context(), []index.Term{{Kind: index.At, Named: true, Name: "site"}}, conditions); !strings.Contains(fmt.Sprint(err), "different dimensions") {
		t.Errorf("a position and a condition on one dimension give %v", err)
	}
}
