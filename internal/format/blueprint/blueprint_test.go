package blueprint_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/testkit/datatest"
	"github.com/zarr/zarr/store/memstore"
)

// The documents that "v2" and "v3" start from.
const (
	usualV2 = `{"zarr_format":2,"shape":[8,8],"chunks":[4,4],"dtype":"<i4","fill_value":0,"order":"C","filters":null,"compressor":null}`
	usualV3 = `{"zarr_format":3,"node_type":"array","shape":[8,8],"data_type":"int32",` +
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[4,4]}},` +
		`"chunk_key_encoding":{"name":"default","configuration":{"separator":"/"}},"fill_value":0,` +
		`"codecs":[{"name":"bytes","configuration":{"endian":"little"}}]}`
)

// The commands of testdata are these. Each takes a JSON object.
//
//	new      a new array, from the fields of newArray
//	v2, v3   sets the source: the usual document with these members, and "attributes"
//	copy     a copy of the source, with the fields of copyOptions
//	migrate  the source in v3, for the same chunks
//	given    the source as a new array, as a user's own document becomes
//
// A document is shown without the members that it shares with the usual one, unless "whole" is set.
func TestDocuments(t *testing.T) {
	var options core.Options
	zarr.WithRegistry(zarr.DefaultRegistry())(&options)
	r := &runner{env: core.NewEnv(memstore.New(), options)}
	datatest.Run(t, func(t *testing.T, command, input string) string {
		r.t = t
		var out string
		var err error
		switch command {
		case "new":
			out, err = r.create(input)
		case "v2":
			out, err = r.setSource(meta.V2Array, usualV2, input)
		case "v3":
			out, err = r.setSource(meta.V3, usualV3, input)
		case "copy":
			out, err = r.copy(input)
		case "migrate":
			out, err = r.migrate()
		case "given":
			out, err = r.checked(blueprint.Conservative(r.source.Registry(), r.source.Node), false)
		default:
			t.Fatalf("unknown command %q", command)
		}
		if err != nil {
			return "error: " + err.Error()
		}
		return out
	})
}

type runner struct {
	t      *testing.T
	env    *core.Env
	source *layout.Layout
}

func (r *runner) must(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *runner) decode(input string, into any) {
	d := json.NewDecoder(strings.NewReader(input))
	d.DisallowUnknownFields()
	r.must(d.Decode(into))
}

func (r *runner) entries(list json.RawMessage) []chain.Entry {
	if list == nil {
		return nil
	}
	entries, err := chain.ParseList(jsondoc.Value(list), "/codecs")
	r.must(err)
	return entries
}

type newArray struct {
	Format                    int
	Type                      string
	Shape, Chunks, Shards     []int64
	Lengths                   [][]int64
	Fill, Codecs, Compressors json.RawMessage
	Before                    json.RawMessage // the codecs before the compressors
	Dimensions                []string
	NoChecksum, Missing       bool
	Whole                     bool
}

func (r *runner) create(input string) (string, error) {
	in := newArray{Format: 3, Type: "int32", Shape: []int64{8, 8}, Chunks: []int64{4, 4}}
	r.decode(input, &in)
	t, err := dtype.Parse(in.Type)
	r.must(err)
	a := blueprint.Spec{
		Format: in.Format, Type: t, Shape: in.Shape, Chunks: in.Chunks, Shards: in.Shards, Lengths: in.Lengths,
		Dimensions: in.Dimensions, Codecs: r.entries(in.Codecs), Registry: r.env.Options.Codecs,
	}
	if in.Fill != nil {
		fill, err := element.ParseFill(t, jsondoc.Value(in.Fill), 3, element.Order{})
		r.must(err)
		a.Fill = &fill
	}
	if in.Missing {
		convention.MarkFillMissing(&a)
	}
	if a.Codecs == nil {
		a.Codecs = []chain.Entry{blueprint.Serializer(t)}
		if in.Before != nil {
			a.Codecs = r.entries(in.Before)
		}
		a.Compress(r.entries(in.Compressors), in.NoChecksum)
	}
	docs, err := a.Node()
	if err != nil {
		return "", err
	}
	return r.checked(docs, in.Whole)
}

// checked shows documents that pass the checks of a new array.
func (r *runner) checked(docs *meta.Node, whole bool) (string, error) {
	n := r.env.Stage("", docs)
	if err := n.CheckNew(); err != nil {
		return "", err
	}
	return show(docs, whole), n.CheckSettings()
}

func (r *runner) setSource(name, usual, input string) (string, error) {
	v, err := jsondoc.Parse([]byte(input), 64)
	r.must(err)
	doc := jsondoc.Value(usual).Object()
	for _, m := range v.Object().Without("attributes") {
		doc = doc.With(m.Name, m.Value)
	}
	docs, err := meta.Parse(name, doc.Value())
	r.must(err)
	r.source = r.env.Bind("", docs.WithAttributes(v.Object().Get("attributes").Object()))
	return "ok", r.source.ReadError()
}

type copyOptions struct {
	Format              int
	Chunks, Shards      blueprint.Shape
	Codecs, Compressors json.RawMessage
	Select              string
	Auto, NoChecksum    bool
	Complete, Plain     bool
}

func (r *runner) copy(input string) (string, error) {
	var in copyOptions
	r.decode(input, &in)
	l := r.source
	if err := l.ReadError(); err != nil {
		return "", err
	}
	terms, err := index.Parse(in.Select)
	r.must(err)
	picks, err := index.Resolve(terms, l.Shape, l.DimensionNames)
	r.must(err)
	change := blueprint.Change{
		Format: in.Format, Chunks: in.Chunks, Shards: in.Shards,
		Codecs: r.entries(in.Codecs), Compressors: r.entries(in.Compressors), AutoCompressor: in.Auto, NoChecksum: in.NoChecksum,
	}
	if err := change.Check(); err != nil {
		return "", err
	}
	original := blueprint.Original{Layout: l, Picks: picks, Separator: l.Keys.Separator, Complete: in.Complete, Plain: in.Plain}
	result, err := change.Apply(original, convention.Convert, func(docs *meta.Node) error { return r.env.Stage("", docs).CheckNew() })
	if err != nil {
		return "", err
	}
	lines := []string{"reuses " + []string{"nothing", "chunks", "objects"}[result.Reuse], show(result.Node, false)}
	if writer := show(result.Writer, false); writer != lines[1] {
		lines = append(lines, "written as "+writer)
	}
	if result.StoreAbsent {
		lines = append(lines, "stores absent chunks")
	}
	for _, note := range result.Notes {
		lines = append(lines, "note: "+note)
	}
	return strings.Join(lines, "\n"), nil
}

func (r *runner) migrate() (string, error) {
	if err := r.source.ReadError(); err != nil {
		return "", err
	}
	a, err := blueprint.Of(r.source)
	if err != nil {
		return "", err
	}
	convention.Convert(&a, 3)
	docs, err := a.Node()
	if err != nil {
		return "", err
	}
	return show(docs, false), r.env.Bind("", docs).ReadError()
}

func show(n *meta.Node, whole bool) string {
	usual := jsondoc.Value(map[int]string{2: usualV2, 3: usualV3}[n.Format]).Object()
	doc := n.Doc
	for _, m := range usual {
		if !whole && string(doc.Get(m.Name).Compact()) == string(m.Value) {
			doc = doc.Without(m.Name)
		} else if doc.Get(m.Name) == nil {
			doc = doc.With(m.Name, jsondoc.Of("(absent)"))
		}
	}
	return strings.TrimSpace(fmt.Sprintf("v%d %s %s", n.Format, doc.Value().Compact(), n.Attrs.Compact()))
}
