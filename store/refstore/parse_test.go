package refstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
)

// modelTarget and model read references without templates in the plainest way, from a document in memory.
func modelTarget(v jsondoc.Value) (target reference.Target, ok bool) {
	if v.IsObject() {
		return reference.Inline(string(v)), true
	}
	if text, ok := v.Text(); ok {
		data, err := decodeInline(text)
		return reference.Inline(data), err == nil
	}
	items := v.List()
	if len(items) != 1 && len(items) != 3 {
		return target, false
	}
	url, hasURL := items[0].Text()
	if len(items) == 1 {
		return reference.Whole(url), hasURL
	}
	offset, hasOffset := items[1].Int()
	length, hasLength := items[2].Int()
	target, err := reference.Span(url, offset, length)
	return target, hasURL && hasOffset && hasLength && err == nil
}

func model(doc jsondoc.Value) (targets map[string]reference.Target, ok bool) {
	refs := doc
	if version := doc.Object().Get("version"); version != nil {
		refs = doc.Object().Get("refs")
		if n, _ := version.Int(); n != 1 || !refs.IsNull() && !refs.IsObject() {
			return nil, false
		}
	}
	targets = map[string]reference.Target{}
	for _, m := range refs.Object() {
		if targets[m.Name], ok = modelTarget(m.Value); !ok || !store.ValidKey(m.Name) {
			return nil, false
		}
	}
	return targets, doc.IsObject()
}

func FuzzStreamAgreesWithWholeDocument(f *testing.F) {
	for _, doc := range slices.Concat(slices.Collect(maps.Keys(documents())), slices.Collect(maps.Keys(malformed())), []string{
		``, `{}`, "\u00a0{}\v", `{} x`, `{"a":"1",}`, `{"a" "1"}`, `{"a":}`, `{"a":"1"]`, "{\"version\":\ufeff1}", "{\"a\":\"\"}\x00",
		`{"a":["u",01,2]}`, `{"a":["u",1 2,3]}`, `{"a":["u",1,2,]}`, `{"a":["u",1,2}}`, `{"a":[]}`, `{"a":["u","v"]}`, `{"a":[1,"u"]}`,
		`{"a":[ "x\/\"y" , 0 , 999999999999999999 ],"b":["u",1.0,"2"],"c":["u",1000000000000000000,1e2],"d":["\ud800"]}`,
		"{\"\xff\":[\"\xfe\"],\"\\u0061\":\"x\\\\\"}", "{\"a\":[\"\n\"]}", `{"a":{"b":[-Infinity,"}"]}}`, `{"a":{"b":[[[[[]]]]]}}`,
		`{"refs":{"a":1}}`, `{"refs":"text","a/b":"","a.b":"","a0":""}`, `{"version":null}`, `{"version":2,"version":1,"refs":null}`,
		`{"other":NaN,"refs":{"a":1},"refs":{"b":"1","b":"2"},"version":1,"more":[1]}`, `{"refs":{"a":"1"},"refs":7,"version":1}`,
	}) {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const depth = 6
		doc, err := jsondoc.Parse([]byte(text), depth)
		if o := doc.Object(); o.Get("templates") != nil || o.Get("gen") != nil || len(text) > maxKept {
			return
		}
		want, valid := model(doc)
		valid = valid && err == nil
		for _, src := range []io.Reader{strings.NewReader(text), iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(text)))} {
			index, err := parse(t.Context(), src, options{maxDocument: 1 << 20, maxDepth: depth})
			if valid != (err == nil) {
				t.Fatalf("%q gives the error %v, and valid is %t", text, err, valid)
			} else if !valid {
				continue
			}
			got := map[string]reference.Target{}
			for item, err := range index.Below(t.Context(), "", store.ListOptions{Recursive: true}) {
				must(t, err)
				got[item.Key], err = index.Find(t.Context(), item.Key)
				must(t, err)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%q holds %v, want %v", text, got, want)
			}
		}
	})
}

func TestALargeDocumentWithItsVersionLast(t *testing.T) {
	const count = 20_000
	long := strings.Repeat("x", 2*maxBlock)
	var refs strings.Builder
	fmt.Fprintf(&refs, `{"refs": {"again": "first", "long": "%s"`, long)
	for i := range count {
		fmt.Fprintf(&refs, `, "v/%d": ["{{u}}", %d, 1]`, i, i%10)
	}
	refs.WriteString(`, "again": "last"}, "templates": {"u": "a.nc"}`)

	s, err := open(t, refs.String()+`, "version": 1}`)
	must(t, err)
	for key, want := range map[string]string{"again": "last", "long": long, "v/0": "0", "v/12345": "5", "v/19999": "9"} {
		if got, err := read(t, s, key); got != want || err != nil {
			t.Errorf("%s gives %.20q and %v, want %.20q", key, got, err, want)
		}
	}
	_, err = open(t, refs.String()+`}`)
	testkit.WantError(t, err, `there is no "version"`)
}

func TestAGeneratedURLIsNoTemplate(t *testing.T) {
	s, err := open(t, `{"version": 1, "templates": {"u": "a.nc"}, "refs": {"a": ["{{u}}"]},
		"gen": [{"key": "b", "url": "{{'{{u}}'}}", "dimensions": {}}]}`)
	must(t, err)
	_, err = read(t, s, "b")
	testkit.WantError(t, err, "{{u}}")
}

func TestAFailureToReadIsNotTakenForTheEnd(t *testing.T) {
	const doc = `{"a": ["u", 1, 2], "b": "text"}`
	for n := range len(doc) + 1 {
		src := io.MultiReader(strings.NewReader(doc[:n]), iotest.ErrReader(fs.ErrNotExist))
		_, err := parse(t.Context(), src, newOptions(nil))
		if errors.Is(err, fs.ErrNotExist) || fmt.Sprint(err) != fs.ErrNotExist.Error() {
			t.Errorf("after %d bytes the error is %v", n, err)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := parse(ended, strings.NewReader(doc), newOptions(nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gives %v", err)
	}
}

func TestAReferenceTakesLittleMemory(t *testing.T) {
	const count = 100_000
	holder := manyReferences(t, count, 1000)
	before := liveHeap()
	s, err := Open(t.Context(), holder, "refs.json")
	must(t, err)
	if each := (liveHeap() - before) / count; each > 60 {
		t.Errorf("each retains %d bytes, where about 30 are expected", each)
	}
	runtime.KeepAlive(s)
}
