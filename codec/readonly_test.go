package codec_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// pack is a flip that is a serializer in v3 and a compressor in v2, as pcodec is.
type pack struct{ flip flip }

func (c pack) Traits() codec.Traits                   { return c.flip.Traits() }
func (c pack) Encode(dst, src []byte) ([]byte, error) { return c.flip.Encode(dst, src) }
func (c pack) Decode(dst, src []byte) ([]byte, error) { return c.flip.Decode(dst, src) }

func (c pack) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	return c.Encode(dst, src.Bytes)
}

func (c pack) Deserialize(dst dtype.Values, src []byte) error {
	return c.flip.DecodeValues(dst, dtype.Values{Bytes: src})
}

func newPack(_ []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	return pack{flip{codec.Traits{Output: in.Bytes(in.Len()*int64(in.Type.Size()), true)}}}, nil
}

// legacy returns a registry with the serializers "numcodecs.pack" and "numcodecs.lossy", and
// the compressor "flip". Where they are not read-only, it stands for the program that wrote an array.
func legacy(readOnly bool) zarr.Option {
	describe := func(factory codec.Factory, id string, effect codec.Effect) codec.Factory {
		bind := func(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
			if readOnly && env.Writing() {
				return nil, errors.New("a read-only codec is bound for writing")
			}
			return factory(config, in, env)
		}
		return codec.Describe(bind, func([]byte, dtype.Type, int) codec.Descriptor {
			return codec.Descriptor{ReadOnly: readOnly, Effect: effect, V2: codec.Config{Name: id}}
		})
	}
	return with(map[string]codec.Factory{
		"numcodecs.pack":  describe(newPack, "pack", codec.Lossless),
		"numcodecs.lossy": describe(newPack, "lossy", codec.Lossy),
		"flip":            describe(newFlip, "flip", codec.Lossless),
	})
}

const (
	bytesThen   = `{"name":"bytes","configuration":{"endian":"little"}},`
	transposed  = `{"name":"transpose","configuration":{"order":[1,0]}},`
	defaultV3   = "bytes blosc{blocksize:524288 clevel:1 cname:zstd shuffle:shuffle typesize:4} crc32c"
	defaultV2   = "zstd{level:3}"
	notWritable = "can be read, but not written"
)

// v3 and v2 return documents of four by four elements, in two chunks.
func v3(codecs string) string {
	return `{"zarr_format":3,"node_type":"array","shape":[4,4],"data_type":"int32","fill_value":0,"chunk_key_encoding":{"name":"default"},` +
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2,4]}},"codecs":[` + codecs + `]}`
}

func v2(dataType, order, filters, compressor string) string {
	return fmt.Sprintf(`{"zarr_format":2,"shape":[4,4],"chunks":[2,4],"fill_value":0,"dtype":%q,"order":%q,"filters":[%s],"compressor":{"id":%q}}`,
		dataType, order, filters, compressor)
}

// readOnlyDocuments has a read-only codec in each place where one can stand.
var readOnlyDocuments = map[string]struct{ codec, document string }{
	"serializer":     {"numcodecs.pack", v3(`"numcodecs.pack"`)},
	"compressor":     {"flip", v3(bytesThen + `"flip"`)},
	"filter":         {"flip", v3(`"flip",` + bytesThen + `"crc32c"`)},
	"in conditional": {"flip", v3(bytesThen + `{"name":"conditional","configuration":{"codecs":["flip"]}}`)},
	"in a shard": {"numcodecs.pack", v3(`{"name":"sharding_indexed","configuration":{"chunk_shape":[2,2],"codecs":["numcodecs.pack"],` +
		`"index_codecs":[` + bytesThen + `"crc32c"]}}`)},
	"v2": {"pack", v2("<i4", "C", "", "pack")},
}

// inherited returns an array of the values that another program has written.
func inherited(t *testing.T, document string) (*zarr.Array, store.Store) {
	t.Helper()
	s := memstore.New()
	n, err := zarr.CreateNode(t.Context(), s, "", []byte(document), legacy(false))
	check(t, err)
	a, err := n.AsArray()
	check(t, err)
	check(t, zarr.Write(t.Context(), a, values))
	return opened(t, s, legacy(true)), s
}

func refusedAsReadOnly(t *testing.T, what string, err error, name string) {
	t.Helper()
	var unsupported *zarr.UnsupportedError
	if !errors.As(err, &unsupported) || unsupported.Name != name || !strings.Contains(err.Error(), notWritable) {
		t.Errorf("%s: got %v, want a refusal of %s", what, err, name)
	}
}

func TestAReadOnlyCodecRefusesWhatWouldEncode(t *testing.T) {
	for place, c := range readOnlyDocuments {
		t.Run(place, func(t *testing.T) {
			ctx, empty := t.Context(), memstore.New()
			a, s := inherited(t, c.document)
			before := testkit.Contents(t, s)
			_, creating := zarr.CreateNode(ctx, empty, "", []byte(c.document), legacy(true))
			_, appending := zarr.Append(ctx, a, 0, values)
			_, streaming := zarr.NewWriter[int32](ctx, a, 0)
			for what, err := range map[string]error{
				"create": creating, "append": appending, "stream": streaming,
				"write":              zarr.Write(ctx, a, values),
				"write of the fill":  zarr.Write(ctx, a, make([]int32, 16)),
				"shrink into chunks": a.Resize(ctx, 1, 4),
				"inspect":            errors.Join(a.Inspect().Unwritable...),
			} {
				refusedAsReadOnly(t, what, err, c.codec)
			}
			if !maps.Equal(testkit.Contents(t, s), before) || len(testkit.Contents(t, empty)) > 0 {
				t.Error("a refusal has changed a store")
			}
		})
	}
}

func TestAReadOnlyCodecAllowsWhatEncodesNothing(t *testing.T) {
	for place, c := range readOnlyDocuments {
		t.Run(place, func(t *testing.T) {
			ctx := t.Context()
			a, s := inherited(t, c.document)
			check(t, a.UpdateAttributes(ctx, map[string]any{"units": "K"}))
			check(t, a.SetDimensionNames(ctx, "y", "x"))
			check(t, a.Resize(ctx, 2, 4))
			check(t, a.Resize(ctx, 3, 4))
			check(t, a.Resize(ctx, 5, 4)) // the chunk that it cuts is not stored
			a, err := zarr.OpenArray(ctx, s, "", legacy(true))
			check(t, err)
			got, err := zarr.Read[int32](ctx, a)
			if err != nil || !slices.Equal(got, slices.Concat(values[:8], make([]int32, 12))) || !bytes.Contains(a.Document(), []byte(c.codec)) {
				t.Errorf("read %v, %v from %s", got, err, a.Document())
			}
		})
	}
}

func TestACopyKeepsAReadOnlyCodecOnlyWithItsChunks(t *testing.T) {
	for place, c := range readOnlyDocuments {
		t.Run(place, func(t *testing.T) {
			a, _ := inherited(t, c.document)
			for _, opts := range []transfer.Options{{}, {Format: 3, Shards: transfer.Shape{Lengths: []int64{4, 4}}}} {
				kept, plan := copied(t, a, opts, legacy(true))
				if !bytes.Contains(kept.Document(), []byte(c.codec)) || strings.Contains(plan, "decoding and encoding") {
					t.Errorf("the chunks are not reused:\n%s", plan)
				}
			}
			for format, want := range map[int]string{2: defaultV2, 3: defaultV3} {
				opts := transfer.Options{Format: format, Chunks: transfer.Shape{Lengths: []int64{4, 1}}, Shards: transfer.Shape{None: true}}
				anew, plan := copied(t, a, opts, legacy(true))
				expectCodecs(t, anew, want)
				if !strings.Contains(plan, "gets the default codecs, since its chunks are encoded anew and "+c.codec+" "+notWritable) {
					t.Errorf("there is no note in\n%s", plan)
				}
			}
		})
	}
}

func TestTheCodecsThatACopyIsGivenWin(t *testing.T) {
	for _, c := range []struct {
		codecs      string
		compressors []codec.Config
		want        string
	}{
		{`"numcodecs.pack"`, named(), "bytes"},
		{`"numcodecs.pack"`, named("gzip"), "bytes gzip{level:5}"},
		{transposed + bytesThen + `"flip"`, named("gzip"), "transpose{order:[1 0]} bytes gzip{level:5}"},
	} {
		a, _ := inherited(t, v3(c.codecs))
		got, _ := copied(t, a, transfer.Options{Compressors: c.compressors}, legacy(true))
		expectCodecs(t, got, c.want)
	}
}

func TestACopyCannotBeGivenAReadOnlyCodec(t *testing.T) {
	for _, codecs := range []string{bytesThen + `"flip"`, bytesThen + `"crc32c"`} {
		a, _ := inherited(t, v3(codecs))
		for _, opts := range []transfer.Options{
			{Compressors: named("flip"), NoChecksum: true},
			{Compressors: named("flip"), Format: 2},
			{Codecs: json.RawMessage("[" + bytesThen + `"flip"]`)},
		} {
			s := memstore.New()
			refusedAsReadOnly(t, codecs, transfer.Copy(t.Context(), &a.Node, s, "", opts), "flip")
			if len(testkit.Contents(t, s)) > 0 {
				t.Error("a refused copy has left something")
			}
		}
	}
}

func TestAReadOnlySerializerOfV3IsACompressorOfV2(t *testing.T) {
	for document, c := range map[string]struct{ inV3, inV2 string }{
		v2("<i4", "C", "", "pack"):                {"numcodecs.pack", "pack"},
		v2("<i4", "C", "", "lossy"):               {"numcodecs.lossy", "lossy"},
		v2("<i4", "F", "", "pack"):                {"transpose{order:[1 0]} numcodecs.pack", "pack"},
		v2("<i4", "C", `{"id":"pack"}`, "crc32c"): {"numcodecs.pack numcodecs.crc32c", "pack crc32c"},
		v2(">i4", "C", "", "flip"):                {"bytes flip", "flip"},
	} {
		a, s := inherited(t, document)
		there, first := copied(t, a, transfer.Options{Format: 3}, legacy(true))
		back, second := copied(t, there, transfer.Options{Format: 2}, legacy(true))
		expectCodecs(t, there, c.inV3)
		expectCodecs(t, back, c.inV2)
		if strings.Count(first+second, "reusing the encoded chunks") != 2 {
			t.Errorf("the chunks are encoded anew:\n%s\n%s", first, second)
		}
		_, err := transfer.Migrate(t.Context(), &a.Node, transfer.MigrateOptions{})
		check(t, err)
		migrated := opened(t, s, legacy(true))
		expectCodecs(t, migrated, c.inV3)
		check(t, migrated.Resize(t.Context(), 6, 4)) // which needs both versions to agree
	}
}

func TestBigEndianNumbersAreNotGuessedAt(t *testing.T) {
	s := memstore.New()
	check(t, s.Put(t.Context(), ".zarray", strings.NewReader(v2(">i4", "C", "", "pack")), store.Condition{}))
	_, err := zarr.OpenArray(t.Context(), s, "", legacy(true))
	refused(t, err, `"pack" at /compressor: it has no byte order`)
}

func TestChunksThatTheOtherVersionCannotDescribeAreEncodedAnew(t *testing.T) {
	const delta = `"dtype":"<i4"`
	for why, document := range map[string]string{
		"for transposed values": v2("<i4", "F", "", "lossy"),
		`after "delta"`:         v2("<i4", "C", `{"id":"delta",`+delta+`}`, "pack"),
	} {
		a, s := inherited(t, document)
		got, _ := copied(t, a, transfer.Options{Format: 3}, legacy(true))
		expectCodecs(t, got, defaultV3)

		before := testkit.Contents(t, s)
		_, err := transfer.Migrate(t.Context(), &a.Node, transfer.MigrateOptions{})
		refused(t, err, "at /compressor "+why)
		if !maps.Equal(testkit.Contents(t, s), before) {
			t.Error("a refused migration has changed the store")
		}
		if _, plan := copied(t, a, transfer.Options{}, legacy(true)); !strings.Contains(plan, "copying the objects as they are") {
			t.Errorf("a copy within v2 is\n%s", plan)
		}
	}
	for _, codecs := range []string{transposed + `"numcodecs.lossy"`, `{"name":"numcodecs.delta","configuration":{` + delta + `}},"numcodecs.pack"`} {
		a, _ := inherited(t, v3(codecs))
		got, _ := copied(t, a, transfer.Options{Format: 2}, legacy(true))
		expectCodecs(t, got, defaultV2)
	}
}

// packedGroup returns a group whose arrays all have "numcodecs.pack". Its t starts at first.
func packedGroup(t *testing.T, first int32) *zarr.Group {
	ctx, s := t.Context(), memstore.New()
	for name, v := range map[string][]int32{"t": {first, first + 1, first + 2, first + 3}, "x": {10, 20, 30, 40}, "data": values} {
		spec := zarr.ArraySpec{Shape: []int64{4}, DimensionNames: []string{name}, DataType: dtype.Int32, Compressors: named()}
		if spec.Serializer.Name = "numcodecs.pack"; name == "data" {
			spec.Shape, spec.DimensionNames = []int64{4, 4}, []string{"t", "x"}
		}
		a, err := zarr.CreateArray(ctx, s, name, spec, legacy(false))
		check(t, err)
		check(t, zarr.Write(ctx, a, v))
	}
	g, err := zarr.OpenGroup(ctx, s, "", legacy(true))
	check(t, err)
	return g
}

func sourcesOf(groups ...*zarr.Group) (sources []transfer.Source) {
	for i, g := range groups {
		sources = append(sources, transfer.Source{Name: fmt.Sprint(i), Open: func(context.Context) (*zarr.Node, error) { return &g.Node, nil }})
	}
	return sources
}

func TestAJoinKeepsAReadOnlyCodecOnlyWithItsChunks(t *testing.T) {
	ctx, sources := t.Context(), sourcesOf(packedGroup(t, 0), packedGroup(t, 4))
	for where, c := range map[string]struct {
		codecs string
		notes  int
		data   []int32
	}{
		"":        {"numcodecs.pack", 1, slices.Concat(values, values)},
		"x=20:20": {defaultV3, 3, []int32{2, 6, 10, 14, 2, 6, 10, 14}},
	} {
		s, opts := memstore.New(), transfer.Options{Concat: "t", Where: where}
		plan, err := transfer.NewJoinPlan(ctx, sources, s, "", opts)
		check(t, err)
		if notes := strings.Join(plan.Notes(), "\n"); strings.Count(notes, notWritable) != c.notes {
			t.Errorf("want %d notes in\n%s", c.notes, notes)
		}
		check(t, transfer.Join(ctx, sources, s, "", opts))
		a, err := zarr.OpenArray(ctx, s, "data", legacy(true))
		check(t, err)
		expectCodecs(t, a, c.codecs)
		if got, err := zarr.Read[int32](ctx, a); err != nil || !slices.Equal(got, c.data) {
			t.Errorf("read %v, %v", got, err)
		}
	}
}

func TestADatasetWithAReadOnlyCodecCannotBeAppendedTo(t *testing.T) {
	_, err := transfer.Append(t.Context(), packedGroup(t, 0), sourcesOf(packedGroup(t, 4)), transfer.AppendOptions{Dimension: "t"})
	refusedAsReadOnly(t, "append", err, "numcodecs.pack")
}

func TestNewLevelsGetTheDefaultCodecs(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	var attributes map[string]any
	check(t, json.Unmarshal([]byte(`{"ome":{"version":"0.5","multiscales":[{"axes":[{"name":"y","type":"space"},{"name":"x","type":"space"}],
		"datasets":[{"path":"0","coordinateTransformations":[{"type":"scale","scale":[1,1]}]}]}]}}`), &attributes))
	image, err := zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Attributes: attributes}, legacy(true))
	check(t, err)
	finest, _ := inherited(t, v3(`"numcodecs.pack"`))
	check(t, transfer.Copy(ctx, &finest.Node, s, "0", transfer.Options{}))

	opts := transfer.Options{Levels: 2}
	plan, err := transfer.NewPyramidPlan(ctx, &image.Node, opts)
	check(t, err)
	if notes := strings.Join(plan.Notes(), "\n"); !strings.Contains(notes, "0: stays as it is, and each new level gets the default codecs") {
		t.Errorf("the notes are\n%s", notes)
	}
	check(t, transfer.Pyramid(ctx, &image.Node, opts))
	for path, want := range map[string]string{"0": "numcodecs.pack", "1": defaultV3} {
		level, err := zarr.OpenArray(ctx, s, path, legacy(true))
		check(t, err)
		expectCodecs(t, level, want)
	}
}
