package layout_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit/datatest"
	"github.com/zarr/zarr/store/memstore"
)

var usual = map[string]string{
	"v2": `{"zarr_format":2,"shape":[8,8],"chunks":[4,4],"dtype":"<i4","fill_value":0,"order":"C","filters":null,"compressor":null}`,
	"v3": `{"zarr_format":3,"node_type":"array","shape":[8,8],"data_type":"int32",` +
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[4,4]}},"chunk_key_encoding":"default","fill_value":0,"codecs":["bytes"]}`,
}

// The commands of testdata are these.
//
//	v2, v3   binds the usual document of the version, with these members and "attributes"
//	same     says whether the chunks mean the same once these members are changed too
//	resize   shows the grid after a change to this shape
func TestDocuments(t *testing.T) {
	var last *layout.Layout
	datatest.Run(t, func(t *testing.T, command, input string) string {
		v, err := jsondoc.Parse([]byte(input), 64)
		if err != nil {
			t.Fatal(err)
		}
		switch command {
		case "same":
			other := bind(t, last.Node.Name(), last.Node.Doc, v.Object())
			return fmt.Sprint(layout.SameChunks(last, other), layout.SameChunks(other, last))
		case "resize":
			shape, _ := v.Ints()
			return string(last.Resized(last.Node, shape).Doc.Get("chunk_grid").Compact())
		}
		name := map[string]string{"v2": meta.V2Array, "v3": meta.V3}[command]
		last = bind(t, name, jsondoc.Value(usual[command]).Object(), v.Object())
		return meaning(last)
	})
}

func bind(t *testing.T, name string, doc, changes jsondoc.Object) *layout.Layout {
	for _, m := range changes.Without("attributes") {
		doc = doc.With(m.Name, m.Value)
	}
	n, err := meta.Parse(name, doc.Value())
	if err != nil {
		t.Fatal(err)
	}
	r := zarr.DefaultRegistry()
	env := layout.Env{
		Store: memstore.New(), Codecs: r.Codecs, Transformers: r.Transformers,
		MaxRank: 4, MaxShardDepth: 2, MaxChunk: 1 << 20, MaxDocument: 1 << 20,
	}
	return layout.Bind(env, "", n.WithAttributes(changes.Get("attributes").Object()))
}

func meaning(l *layout.Layout) string {
	var out strings.Builder
	for _, err := range l.Unreadable {
		fmt.Fprintln(&out, "unreadable:", err)
	}
	if l.ReadError() != nil {
		return out.String()
	}
	fmt.Fprintf(&out, "%s %v, fill %s, chunks %v", l.Type, l.Shape, element.AppendJSON(nil, l.Type, l.Fill, 0), l.ChunkShape())
	if l.Sharded() {
		fmt.Fprint(&out, " in shards ", l.ShardShape())
	}
	if l.Rectilinear() {
		fmt.Fprint(&out, " and others")
	}
	if l.NullFill {
		fmt.Fprint(&out, ", no fill value")
	}
	if l.DimensionNames != nil {
		fmt.Fprintf(&out, ", dimensions %q", l.DimensionNames)
	}
	read := l.FirstChain(false).Describe().Compact()
	fmt.Fprintf(&out, ", first key %s\nread %s\n", l.Keys.Key(make([]int64, len(l.Shape))), read)
	if write := l.FirstChain(true); write != nil && !jsondoc.Equal(write.Describe(), read) {
		fmt.Fprintf(&out, "write %s\n", write.Describe().Compact())
	}
	for _, err := range l.Skipped {
		fmt.Fprintln(&out, "skipped:", err)
	}
	for _, err := range l.Unwritable {
		fmt.Fprintln(&out, "unwritable:", err)
	}
	return out.String()
}
