package refstore

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/storetest"
)

var (
	must    = testkit.Must
	holding = testkit.Holding
	read    = testkit.Read
)

// open opens a references file that lies beside two data files.
func open(t testing.TB, doc string, opts ...Option) (*Store, error) {
	holder := holding(t, map[string]string{"in/refs.json": doc, "in/a.nc": "0123456789", "in/sub/b.nc": "abcdef", "outside": "private"})
	return Open(t.Context(), holder, "in/refs.json", opts...)
}

func TestConformance(t *testing.T) {
	for name, refer := range map[string]func(file, data string, files map[string]string) any{
		"Inline": func(_, data string, _ map[string]string) any {
			return "base64:" + base64.StdEncoding.EncodeToString([]byte(data))
		},
		"Whole": func(file, data string, files map[string]string) any {
			files[file] = data
			return []any{file}
		},
		"Span": func(file, data string, files map[string]string) any {
			files[file] = "before" + data + "after"
			return []any{file, len("before"), len(data)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.RunReadOnly(t, func(t *testing.T, objects map[string][]byte) store.Store {
				files, refs := map[string]string{}, map[string]any{}
				for key, data := range objects {
					refs[key] = refer(fmt.Sprint("file", len(refs)), string(data), files)
				}
				doc, err := json.Marshal(refs)
				must(t, err)
				files["refs.json"] = string(doc)
				s, err := Open(t.Context(), holding(t, files), "refs.json")
				must(t, err)
				return s
			})
		})
	}
}

func documents() map[string]map[string]string {
	return map[string]map[string]string{
		`{".zgroup": "{\"zarr_format\": 2}", ".zattrs": {"x": NaN}, "whole": ["a.nc"], "span": ["./sub/b.nc", 1, 2], "none": ["a.nc", 10, 0]}`: {
			".zgroup": `{"zarr_format": 2}`, ".zattrs": `{"x": NaN}`, "whole": "0123456789", "span": "bc", "none": "",
		},
		"\ufeff{\r\n" + `"refs": {"a": "base64:AP8=", "b": "base64:AP8", "c": "\u0000é", "d": "", "d": "last"}, "version": 1}` + "\r\n": {
			"a": "\x00\xff", "b": "\x00\xff", "c": "\x00é", "d": "last",
		},
		`{"version": 1, "templates": {"u": "a.nc", "f": "sub/{{name}}.nc"},
			"refs": {"a": ["{{u}}", 2, 3], "b": ["{{ f(name='b') }}"], "text": "{{u}}"}}`: {
			"a": "234", "b": "abcdef", "text": "{{u}}",
		},
		`{"version": 1, "templates": {"u": "a.nc"}, "refs": {"v/0.5": "replaced"}, "gen": [
			{"key": "v/{{i}}.{{j}}", "url": "{{u}}", "offset": "{{i * 2 + j}}", "length": "2", "dimensions": {"i": {"stop": 2}, "j": [0, 5]}},
			{"key": "down{{i}}", "url": "{{u}}", "offset": "{{i}}", "length": 1, "dimensions": {"i": {"start": 9, "stop": 3, "step": -3}}},
			{"key": "never", "url": "{{u}}", "dimensions": {"i": {"stop": 0}}},
			{"key": "{{name}}", "url": "sub/{{name}}.nc", "dimensions": {"name": ["b"]}}]}`: {
			"v/0.0": "01", "v/0.5": "56", "v/1.0": "23", "v/1.5": "78", "down9": "9", "down6": "6", "b": "abcdef",
		},
	}
}

func TestDocuments(t *testing.T) {
	for doc, want := range documents() {
		s, err := open(t, doc)
		must(t, err)
		got := map[string]string{}
		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			must(t, err)
			got[e.Key], err = read(t, s, e.Key)
			must(t, err)
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s\nholds %q, want %q", doc, got, want)
		}
	}
}

func generating(fields string) string { return `{"version": 1, "gen": [{` + fields + `}]}` }

// malformed maps a document to what its error names.
func malformed() map[string]string {
	return map[string]string{
		`[]`:                         "not a JSON object",
		`{"k": `:                     "refs.json",
		`{"version": 2}`:             "version 2",
		`{"version": 1, "refs": []}`: `"refs"`,
		`{"k": null}`:                `"k"`,
		`{"k": "base64:!"}`:          `"k"`,
		`{"../k": "x"}`:              `"../k"`,
		`{"k": ["a.nc", -1, 1]}`:     `"k"`,
		`{"k": ["a.nc", 0.5, 1]}`:    `"k"`,
		`{"k": ["a.nc", 9223372036854775807, 1]}`:                                         `"k"`,
		`{"k": ["http://127.0.0.1/a?SECRET", 1]}`:                                         `"k"`,
		`{"version": 1, "templates": {"u": "http://127.0.0.1/{{?SECRET"}}`:                `"u"`,
		`{"version": 1, "templates": {"u": "{{u}}"}, "refs": {"k": ["{{u}}"]}}`:           "not defined",
		generating(`"key": "../{{i}}", "url": "a", "dimensions": {"i": [1]}`):             "../1",
		generating(`"key": "k", "url": "a", "offset": "1", "dimensions": {}`):             "length",
		generating(`"key": "k", "url": "a", "dimensions": {"i": {"stop": 1, "step": 0}}`): `"i"`,
	}
}

func TestMalformedDocuments(t *testing.T) {
	for doc, want := range malformed() {
		_, err := open(t, doc)
		if err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gives %v, want an error that names %s", doc, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	huge := `{"start": -9223372036854775808, "stop": 9223372036854775807}`
	for _, test := range []struct {
		doc, limit string
		opts       []Option
	}{
		{`{"k": "12"}`, "10", []Option{MaxDocument(10)}},
		{`{"k": {"a": {}}}`, "2", []Option{MaxJSONDepth(2)}},
		{`{"k": {"a": ` + strings.Repeat("[", 255) + strings.Repeat("]", 255) + `}}`, "256", nil},
		{generating(`"key": "k", "url": "a", "dimensions": {"i": ` + huge + `}`), "536870912", nil},
		{generating(`"key": "k", "url": "a", "dimensions": {"i": {"stop": 4294967296}, "j": {"stop": 4294967296}}`), "536870912", nil},
		{generating(`"key": "k", "url": "` + strings.Repeat("a", 500) + `", "dimensions": {"i": {"stop": 50}}`), "10000", []Option{MaxDocument(10000)}},
		{`{"version": 1, "templates": {"f": "` + strings.Repeat("{{x}}", 10) + `"}, "refs": {"k": ["{{f(x=f(x=f(x=f(x=f(x=1)))))}}"]}}`, "16384", nil},
	} {
		if _, err := open(t, test.doc, test.opts...); !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "limit of "+test.limit) {
			t.Errorf("%.80s gives %v, want the limit of %s", test.doc, err, test.limit)
		}
	}
}

func TestBadTargetsAreNeverFill(t *testing.T) {
	s, err := open(t, `{"up": ["../outside"], "url": ["http://u:SECRET@127.0.0.1/a?SECRET", 0, 1], "gone": ["c.nc", 0, 1], "short": ["a.nc", 5, 6]}`)
	must(t, err)
	for key, want := range map[string]string{"up": "location.Allow", "url": "location.Allow", "gone": "c.nc", "short": "has 10 bytes"} {
		_, err := read(t, s, key)
		if text := fmt.Sprint(err); errors.Is(err, fs.ErrNotExist) || !strings.Contains(text, key) || !strings.Contains(text, want) || strings.Contains(text, "SECRET") {
			t.Errorf("%s gives %v, want an error that names %s", key, err, want)
		}
	}
}

func TestAResolverDecides(t *testing.T) {
	elsewhere := holding(t, map[string]string{"object": "found"})
	s, err := open(t, `{"version": 1, "refs": {"k": ["s3://bucket/{{a}}"]}}`, Resolver(func(_ context.Context, folder, ref string) (store.Store, string, error) {
		if folder != "in" || ref != "s3://bucket/{{a}}" {
			t.Errorf("the resolver is given %q and %q", folder, ref)
		}
		return elsewhere, "object", nil
	}))
	must(t, err)
	if got, err := read(t, s, "k"); got != "found" || err != nil {
		t.Errorf("the reference gives %q and %v", got, err)
	}
}

func FuzzOpen(f *testing.F) {
	for doc := range documents() {
		f.Add(doc)
	}
	for doc := range malformed() {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		s, err := open(t, doc, MaxDocument(1<<16))
		if err != nil {
			return
		}
		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			if err != nil {
				return
			}
			got, err := read(t, s, e.Key)
			escaped := got == "private" && !strings.Contains(doc, got)
			if escaped || errors.Is(err, fs.ErrNotExist) || err == nil && int64(len(got)) != e.Size {
				t.Errorf("%+v gives %q and %v", e, got, err)
			}
		}
	})
}

func TestVersionsAndTargetsFollowTheFiles(t *testing.T) {
	holder := memstore.New()
	seen := map[string]store.Version{}
	for _, data := range []string{"old", "new"} {
		doc := `{"inline": "` + data + `", "whole": ["a.nc"], "span": ["a.nc", 1, 2]}`
		for key, value := range map[string]string{"in/refs.json": doc, "in/a.nc": data} {
			must(t, holder.Put(t.Context(), key, strings.NewReader(value), store.Condition{}))
		}
		s, err := Open(t.Context(), holder, "in/refs.json")
		must(t, err)
		for e, err := range s.List(t.Context(), "", store.ListOptions{}) {
			must(t, err)
			obj, err := s.Get(t.Context(), e.Key, store.GetOptions{})
			must(t, err)
			must(t, obj.Body.Close())
			want := store.Entry{Key: e.Key, Size: obj.Size, Version: obj.Version, Target: holder.Capabilities().Address + "/in/a.nc"}
			switch e.Key {
			case "inline":
				want.Target = ""
			case "span":
				want.Version = ""
			}
			if e != want || obj.Version == seen[e.Key] {
				t.Errorf("the entry is %+v, want %+v; the version was %q and is %q", e, want, seen[e.Key], obj.Version)
			}
			seen[e.Key] = obj.Version
		}
	}
	if len(seen) != 3 {
		t.Errorf("the listings have %v", seen)
	}
}
