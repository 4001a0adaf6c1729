package zarr_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// A rule is a row of the table for extensions: an edit to a good document, and what it leaves possible.
type rule struct {
	name, old, new    string
	edit, read, write bool
	unknown, pointer  string // of the refusal, if it is of something unknown
}

const (
	needed   = `{"name":"acme.x"}`
	optional = `{"name":"acme.x","must_understand":false}`
	fillZero = `"fill_value":0`
	gzipped  = `{"name":"gzip","configuration":{"level":1}}`
	inner    = "/codecs/0/configuration/codecs/0/configuration"
)

var (
	good  = document("[4]", "[4]", shardOf("[2]", shardOf("[1]", littleEndian+","+gzipped)))
	rules = []rule{
		{"only what is registered", "", "", true, true, true, "", ""},
		{"an empty list of transformers", fillZero, fillZero + `,"storage_transformers":[]`, true, true, true, "", ""},
		{"null for the transformers", fillZero, fillZero + `,"storage_transformers":null`, true, true, true, "", ""},
		{"an unknown codec", `"codecs":[`, `"codecs":[` + needed + ",", true, false, false, "acme.x", "/codecs/0"},
		{"an unknown codec in a nested shard", gzipped, gzipped + "," + needed, true, false, false, "acme.x", inner + "/codecs/2"},
		{"an unknown codec of an index", `{"name":"crc32c"}`, `{"name":"crc32c"},"acme.x"`, true, false, false, "acme.x", inner + "/index_codecs/2"},
		{"an unknown transformer", fillZero, fillZero + `,"storage_transformers":[` + needed + `]`, true, false, false, "acme.x", "/storage_transformers/0"},
		{"an ignorable codec", `"codecs":[`, `"codecs":[` + optional + ",", true, true, false, "acme.x", "/codecs/0"},
		{"an ignorable codec in a nested shard", gzipped, gzipped + "," + optional, true, true, false, "acme.x", inner + "/codecs/2"},
		{"an ignorable codec of an index", `{"name":"crc32c"}`, `{"name":"crc32c"},` + optional, true, true, false, "acme.x", inner + "/index_codecs/2"},
		{"an ignorable transformer", fillZero, fillZero + `,"storage_transformers":[` + optional + `]`, true, true, false, "acme.x", "/storage_transformers/0"},
		{"an ignorable serializer", littleEndian, optional, true, false, false, "acme.x", inner + "/codecs/0"},
		{"a bad configuration", littleEndian, `{"name":"bytes","configuration":{"endian":"middle"},"must_understand":false}`, true, false, false, "", ""},
		{"an unknown data type", `"int32"`, optional, true, false, false, "acme.x", "/data_type"},
		{"an unknown grid", `"name":"regular"`, `"name":"acme.x","must_understand":false`, true, false, false, "acme.x", "/chunk_grid"},
		{"an unknown key encoding", `{"name":"default"}`, optional, true, false, false, "acme.x", "/chunk_key_encoding"},
		{"an ignorable field", fillZero, fillZero + `,"acme":{"must_understand":false,"n":1.50}`, true, true, false, "acme", "/acme"},
		{"an unknown field", fillZero, fillZero + `,"acme":{"n":1}`, false, false, false, "acme", "/acme"},
		{"an unknown field that is no object", fillZero, fillZero + `,"acme":false`, false, false, false, "acme", "/acme"},
	}
)

func TestRulesForExtensions(t *testing.T) {
	for _, r := range rules {
		for _, way := range []string{"directly", "through its group", "through consolidated metadata"} {
			t.Run(r.name+"/"+way, func(t *testing.T) {
				ctx, s := t.Context(), memstore.New()
				check(t, zarr.Write(ctx, create(t, s, "a", good), count(4)))
				create(t, s, "b", good)
				put(t, s, "a/zarr.json", strings.Replace(good, r.old, r.new, 1))
				if way == "directly" {
					r.check(t, s, ok(zarr.OpenNode(ctx, s, "a"))(t))
					return
				}
				g := ok(zarr.OpenGroup(ctx, s, ""))(t)
				if way != "through its group" {
					check(t, g.Consolidate(ctx))
					g = ok(zarr.OpenGroup(ctx, s, "", zarr.WithConsolidated(zarr.ConsolidatedRequire)))(t)
				}
				equal(t, members(t, g), []string{"a", "b"})
				r.check(t, s, ok(g.OpenNode(ctx, "a"))(t))
			})
		}
	}
}

func members(t *testing.T, g *zarr.Group) (paths []string) {
	t.Helper()
	for n, err := range g.Members(t.Context()) {
		check(t, err)
		paths = append(paths, n.Path())
	}
	return paths
}

func (r rule) outcome(t *testing.T, what string, allowed bool, err error) {
	t.Helper()
	var unknown *zarr.UnsupportedError
	switch {
	case allowed != (err == nil):
		t.Fatalf("%s: allowed is %v, but the error is %v", what, allowed, err)
	case allowed || r.unknown == "":
	case !errors.As(err, &unknown) || !errors.Is(err, errors.ErrUnsupported) || unknown.Name != r.unknown || unknown.Pointer != r.pointer:
		t.Fatalf("%s: got %v, want a refusal of %q at %s", what, err, r.unknown, r.pointer)
	}
}

func (r rule) check(t *testing.T, s store.Store, n *zarr.Node) {
	ctx, before := t.Context(), testkit.Contents(t, s)
	in := n.Inspect()
	equal(t, in.Shape, []int64{4})
	r.outcome(t, "inspect", r.write, errors.Join(append(in.Unreadable, in.Unwritable...)...))

	a, err := n.AsArray()
	r.outcome(t, "read", r.read, err)
	if r.read {
		equal(t, ok(zarr.Read[int32](ctx, a))(t), count(4))
		r.outcome(t, "write", r.write, zarr.Write(ctx, a, []int32{9}, zarr.At(0)))
		r.outcome(t, "resize", r.write, a.Resize(ctx, 3))
		r.outcome(t, "append", r.write, second(zarr.Append(ctx, a, 0, count(2))))
	}
	if !r.write {
		r.outcome(t, "create", false, second(zarr.CreateNode(ctx, s, "new", n.Document())))
		sameContents(t, testkit.Contents(t, s), before)
	}

	doc := string(n.Document())
	r.outcome(t, "edit attributes", r.edit, n.UpdateAttributes(ctx, map[string]any{"k": 1}))
	if !r.edit {
		sameContents(t, testkit.Contents(t, s), before)
	} else if got, want := testkit.Contents(t, s)["a/zarr.json"], strings.TrimSuffix(doc, "\n}\n")+",\n  \"attributes\": {\n    \"k\": 1\n  }\n}\n"; got != want {
		t.Fatalf("after the edit the document is\n%s\nwant\n%s", got, want)
	}
}

func TestBitRoundIsAppliedOnWriteAndAbsentOnRead(t *testing.T) {
	doc := strings.Replace(document("[2]", "[2]", `{"name":"bitround","configuration":{"keepbits":2}},`+littleEndian), "int32", "float32", 1)
	a := create(t, memstore.New(), "", doc)
	check(t, zarr.Write(t.Context(), a, []float32{1.3, 100}))
	equal(t, ok(zarr.Read[float32](t.Context(), a))(t), []float32{1.25, 96})
	if in := a.Inspect(); string(in.ReadCodecs) != "["+littleEndian+"]" || !strings.Contains(string(in.WriteCodecs), "bitround") {
		t.Fatalf("the chains are %s and %s", in.ReadCodecs, in.WriteCodecs)
	}
}

func TestADocumentThatSpellsOutBothChains(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	plain := document("[4]", "[4]", littleEndian+","+gzipped)
	check(t, zarr.Write(ctx, create(t, s, "", plain), count(4)))
	spelled := func(write string) string {
		return strings.Replace(plain, "["+littleEndian+","+gzipped+"]",
			`{"read":{"array-bytes":"bytes","bytes-bytes":["gzip"]},"write":{"array-array":[],"array-bytes":`+littleEndian+`,"bytes-bytes":[`+write+`]}}`, 1)
	}
	put(t, s, "zarr.json", spelled(zstdCodec))
	a := ok(zarr.OpenArray(ctx, s, ""))(t)
	equal(t, ok(zarr.Read[int32](ctx, a))(t), count(4))
	mentions(t, zarr.Write(ctx, a, count(4)), "/codecs/read does not undo /codecs/write")

	put(t, s, "zarr.json", spelled(gzipped))
	a = ok(zarr.OpenArray(ctx, s, ""))(t)
	ok(zarr.Append(ctx, a, 0, count(1)))(t)
	equal(t, ok(zarr.Read[int32](ctx, a))(t), []int32{1, 2, 3, 4, 1})
	if !strings.Contains(testkit.Contents(t, s)["zarr.json"], `"array-bytes"`) {
		t.Error("the document lost its form")
	}
	mentions(t, second(zarr.CreateNode(ctx, memstore.New(), "", []byte(spelled(gzipped)))), "has to be a list")
}

func TestConcatPartsUnderSharding(t *testing.T) {
	ctx, s := t.Context(), spyOn(memstore.New())
	doc := strings.Replace(document("[8,8]", "[8,8]", shardOf("[4,4]", littleEndian)), fillZero, fillZero+
		`,"storage_transformers":[{"name":"concat-parts","configuration":{"parts":[{"key_suffix":""},{"key_suffix":".index","size":68}]}}]`, 1)
	a := create(t, s, "", doc)
	check(t, zarr.Write(ctx, a, count(64)))
	if stored := testkit.Contents(t, s); len(stored["c/0/0"]) != 256 || len(stored["c/0/0.index"]) != 68 || !strings.Contains(stored["zarr.json"], "concat-parts") {
		t.Fatalf("the store holds %q", stored)
	}
	equal(t, ok(zarr.Read[int32](ctx, a, zarr.At(7), zarr.Span(6, 8)))(t), []int32{63, 64})
	mentions(t, zarr.Write(ctx, a, count(8), zarr.At(0)), "WithUnsafeWrites")
}
