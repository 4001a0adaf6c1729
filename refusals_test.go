package zarr_test

import (
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

func TestAValueThatACodecRefusesChangesNothing(t *testing.T) {
	cast := `{"name":"cast_value","configuration":{"data_type":"uint8"}},` + littleEndian
	for name, doc := range map[string]string{
		"v3":         document("[8]", "[2]", cast),
		"in a shard": document("[8]", "[4]", shardOf("[2]", cast)),
		"v2": `{"zarr_format":2,"shape":[8],"chunks":[2],"dtype":"<i4","fill_value":0,` +
			`"filters":[{"id":"astype","encode_dtype":"|u1","decode_dtype":"<i4"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			a := create(t, s, "", doc, zarr.WithConcurrency(1))
			check(t, zarr.Write(ctx, a, count(8)))
			equal(t, ok(zarr.Read[int32](ctx, a))(t), count(8))
			before := testkit.Contents(t, s)
			mentions(t, zarr.Write(ctx, a, []int32{9, 9, 9, 9, 9, 9, 9, 999}), "999")
			mentions(t, zarr.Write(ctx, a, []int32{9, 999}, zarr.List(0, 7)), "999")
			mentions(t, zarr.Write(ctx, a, []int32{999, 9}, zarr.Slice(7, zarr.None, -7)), "999")
			sameContents(t, testkit.Contents(t, s), before)
		})
	}
}

func TestUntypedTextThatIsNotUTF8ChangesNothing(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	spec := zarr.ArraySpec{Shape: []int64{2}, ChunkShape: []int64{1}, DataType: dtype.String}
	a := ok(zarr.CreateArray(ctx, s, "", spec, zarr.WithConcurrency(1)))(t)
	before := testkit.Contents(t, s)
	mentions(t, a.WriteValues(ctx, dtype.Values{Strings: []string{"a", "\xff"}}), "string 1 is not valid UTF-8")
	sameContents(t, testkit.Contents(t, s), before)
}

func TestCreatingRefusesSettingsThatOthersCannotRead(t *testing.T) {
	misspelled := littleEndian + `,{"name":"zstd","configuration":{"levl":3}}`
	for want, codecs := range map[string]string{
		`"zstd" has no setting "levl"`: misspelled,
		`no setting "levl"`:            shardOf("[2]", misspelled),
		`call it "bytes"`:              `{"name":"endian","configuration":{"endian":"big"}}`,
		"a list of axes":               `{"name":"transpose","configuration":{"order":"F"}},` + littleEndian,
		"has to be a number":           littleEndian + `,{"name":"gzip","configuration":{"level":"3"}}`,
		"or bitshuffle":                littleEndian + `,{"name":"blosc","configuration":{"shuffle":1}}`,
	} {
		s, doc := memstore.New(), document("[8]", "[4]", codecs)
		mentions(t, second(zarr.CreateNode(t.Context(), s, "", []byte(doc))), want)
		sameContents(t, testkit.Contents(t, s), map[string]string{})

		// An array that another writer made like that still opens.
		ok(zarr.OpenArray(t.Context(), storeOf(t, map[string]string{"zarr.json": doc}), ""))(t)
	}
}

func TestCodecsWithinAShardGetTheirSettings(t *testing.T) {
	a := ok(zarr.CreateArray(t.Context(), memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{8}, DataType: dtype.Int32, Compressors: []codec.Config{},
		Serializer: codec.Config{Name: "sharding_indexed", Configuration: map[string]any{
			"chunk_shape": []int{2}, "codecs": []string{"bytes", "gzip"}, "index_codecs": []string{"bytes"},
		}},
	}))(t)
	equal(t, []string{string(a.Inspect().WriteCodecs)}, []string{`[{"name":"sharding_indexed","configuration":{"chunk_shape":[2],` +
		`"codecs":[` + littleEndian + `,{"name":"gzip","configuration":{"level":5}}],"index_codecs":[` + littleEndian + `]}}]`})
}
