package codec_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// These tests use only what a program outside the module can.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// flip inverts bits: those of values before the serializer, and of bytes after it.
type flip struct{ traits codec.Traits }

func (c flip) Traits() codec.Traits { return c.traits }

func (flip) Encode(dst, src []byte) ([]byte, error) {
	for _, b := range src {
		dst = append(dst, ^b)
	}
	return dst, nil
}

func (c flip) Decode(dst, src []byte) ([]byte, error) { return c.Encode(dst, src) }

func (c flip) EncodeValues(dst, src dtype.Values) error {
	_, err := c.Encode(dst.Bytes[:0], src.Bytes)
	return err
}

func (c flip) DecodeValues(dst, src dtype.Values) error { return c.EncodeValues(dst, src) }

func newFlip(_ []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	return flip{codec.Traits{Output: in}}, nil
}

func describedFlip(d codec.Descriptor) codec.Factory {
	return codec.Describe(newFlip, func(_ []byte, t dtype.Type, _ int) codec.Descriptor {
		own := d
		if d.Filter {
			own.Output = t
		}
		return own
	})
}

func with(codecs map[string]codec.Factory) zarr.Option {
	r := zarr.DefaultRegistry()
	for name, factory := range codecs {
		r.Codecs[name] = factory
	}
	return zarr.WithRegistry(r)
}

func named(names ...string) []codec.Config {
	configs := []codec.Config{}
	for _, name := range names {
		configs = append(configs, codec.Config{Name: name})
	}
	return configs
}

var values = []int32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

// create makes an array of the values, in two chunks.
func create(t *testing.T, s store.Store, spec zarr.ArraySpec, registry zarr.Option) *zarr.Array {
	t.Helper()
	spec.Shape, spec.ChunkShape, spec.DataType = []int64{16}, []int64{8}, dtype.Int32
	a, err := zarr.CreateArray(t.Context(), s, "", spec, registry)
	check(t, err)
	check(t, zarr.Write(t.Context(), a, values))
	return a
}

// opened returns the array in s, which has to hold the values.
func opened(t *testing.T, s store.Store, registry zarr.Option) *zarr.Array {
	t.Helper()
	a, err := zarr.OpenArray(t.Context(), s, "", registry)
	check(t, err)
	got, err := zarr.Read[int32](t.Context(), a)
	if err != nil || !slices.Equal(got, values) {
		t.Fatalf("read %v, %v from %s", got, err, a.Document())
	}
	return a
}

// copied returns the copy of a, its plan and its notes.
func copied(t *testing.T, a *zarr.Array, opts transfer.Options, registry zarr.Option) (*zarr.Array, string) {
	t.Helper()
	s := memstore.New()
	plan, err := transfer.NewPlan(t.Context(), &a.Node, s, "", opts)
	check(t, err)
	check(t, transfer.Copy(t.Context(), &a.Node, s, "", opts))
	return opened(t, s, registry), plan.String() + strings.Join(plan.Notes(), "\n")
}

// codecsOf returns the codecs of either version as "name{settings} name".
func codecsOf(t *testing.T, a *zarr.Array) string {
	var doc struct {
		Codecs     []codec.Config
		Filters    []map[string]any
		Compressor map[string]any
	}
	check(t, json.Unmarshal(a.Document(), &doc))
	for _, settings := range append(doc.Filters, doc.Compressor) {
		if id, ok := settings["id"].(string); ok {
			delete(settings, "id")
			doc.Codecs = append(doc.Codecs, codec.Config{Name: id, Configuration: settings})
		}
	}
	var words []string
	for _, c := range doc.Codecs {
		if len(c.Configuration) > 0 && c.Name != "bytes" {
			c.Name += "{" + strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(c.Configuration), "map["), "]") + "}"
		}
		words = append(words, c.Name)
	}
	return strings.Join(words, " ")
}

func expectCodecs(t *testing.T, a *zarr.Array, want string) {
	t.Helper()
	if got := codecsOf(t, a); got != want {
		t.Errorf("the codecs are %q, want %q", got, want)
	}
}

var rechunk = transfer.Shape{Lengths: []int64{4}}

func TestOnlyDescribeGivesADescriber(t *testing.T) {
	described := describedFlip(codec.Descriptor{ChecksumSize: 7})
	if describe := described.Describer(); describe == nil || describe(nil, dtype.Int32, 3).ChecksumSize != 7 {
		t.Error("a described factory has lost its describer")
	}
	wrapper := codec.Factory(func(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
		t.Error("a factory was called to ask for its describer")
		return described(config, in, env)
	})
	if wrapper.Describer() != nil || codec.Factory(nil).Describer() != nil {
		t.Error("a plain factory has a describer")
	}
	for name, factory := range zarr.DefaultRegistry().Codecs {
		if factory.Describer() == nil {
			t.Errorf("%s has no descriptor", name)
		}
	}
}

func TestSettingsOfANewArrayAreChecked(t *testing.T) {
	registry := with(map[string]codec.Factory{"flip": describedFlip(codec.Descriptor{
		Settings: []codec.Setting{{Name: "level", Kind: codec.Integer}, {Name: "mode", Choices: []string{"fast", "slow"}}},
	})})
	for want, settings := range map[string]map[string]any{
		`has no setting "speed"`: {"speed": 1},
		`has to be a number`:     {"level": "1"},
		`has to be fast or slow`: {"mode": "idle"},
	} {
		_, err := zarr.CreateArray(t.Context(), memstore.New(), "", zarr.ArraySpec{
			Shape: []int64{1}, DataType: dtype.Int32, Compressors: []codec.Config{{Name: "flip", Configuration: settings}},
		}, registry)
		refused(t, err, want)
	}
}

func TestAHandleGoesByTheSettingsThatDecodingNeeds(t *testing.T) {
	registry := with(map[string]codec.Factory{"flip": describedFlip(codec.Descriptor{
		Settings: []codec.Setting{{Name: "level", EncodeOnly: true}, {Name: "mask", Default: 255}},
	})})
	for settings, stale := range map[string]bool{`{"level":9}`: false, `{"mask":255}`: false, `{"mask":1}`: true} {
		s := memstore.New()
		a := create(t, s, zarr.ArraySpec{Compressors: named("flip")}, registry)
		respelled := bytes.Replace(a.Document(), []byte(`"flip"`), []byte(`"flip","configuration":`+settings), 1)
		check(t, s.Put(t.Context(), "zarr.json", bytes.NewReader(respelled), store.Condition{}))
		if err := zarr.Write(t.Context(), a, values); errors.Is(err, zarr.ErrStale) != stale {
			t.Errorf("with %s: %v", settings, err)
		}
	}
}

func TestEachVersionHasItsSpelling(t *testing.T) {
	registry := with(map[string]codec.Factory{
		"example.flip": describedFlip(codec.Descriptor{
			Settings: []codec.Setting{{Name: "mode", Initial: "all"}},
			V2:       codec.Config{Name: "flip2", Configuration: map[string]any{"mode": nil, "bits": 8}},
		}),
		"numcodecs.flip2": describedFlip(codec.Descriptor{
			Settings: []codec.Setting{{Name: "bits"}},
			V2:       codec.Config{Name: "flip2"},
			V3:       codec.Config{Name: "example.flip"},
		}),
		"only.v3": describedFlip(codec.Descriptor{}),
	})
	s := memstore.New()
	v2 := create(t, s, zarr.ArraySpec{Format: 2, Compressors: named("example.flip")}, registry)
	expectCodecs(t, v2, "flip2{bits:8}")

	v3, plan := copied(t, v2, transfer.Options{Format: 3}, registry)
	expectCodecs(t, v3, "bytes example.flip{mode:all}")
	back, second := copied(t, v3, transfer.Options{Format: 2}, registry)
	expectCodecs(t, back, "flip2{bits:8}")
	if strings.Count(plan+second, "reusing the encoded chunks") != 2 {
		t.Errorf("the chunks are encoded anew:\n%s\n%s", plan, second)
	}

	_, err := transfer.Migrate(t.Context(), &v2.Node, transfer.MigrateOptions{})
	check(t, err)
	migrated := opened(t, s, registry)
	expectCodecs(t, migrated, "bytes example.flip{mode:all}")
	check(t, zarr.Write(t.Context(), migrated, values)) // which needs both versions to agree

	_, err = zarr.CreateArray(t.Context(), memstore.New(), "", zarr.ArraySpec{
		Format: 2, Shape: []int64{1}, DataType: dtype.Int32, Compressors: named("only.v3"),
	}, registry)
	refused(t, err, `Zarr v2 cannot express the codec "only.v3"`)
}

func TestAFilterOfV2MovesBeforeTheSerializer(t *testing.T) {
	registry := with(map[string]codec.Factory{
		"flip": describedFlip(codec.Descriptor{Filter: true, Effect: codec.Lossless, V2: codec.Config{Name: "flip"}}),
	})
	v2 := create(t, memstore.New(), zarr.ArraySpec{Format: 2, Filters: named("flip"), Compressors: named("gzip")}, registry)
	expectCodecs(t, v2, "flip gzip{level:5}")
	v3, _ := copied(t, v2, transfer.Options{Format: 3}, registry)
	expectCodecs(t, v3, "flip bytes gzip{level:5}")
}

func TestASerializerOfV2NamesItsObjects(t *testing.T) {
	utf8 := zarr.DefaultRegistry().Codecs["vlen-utf8"]
	registry := with(map[string]codec.Factory{"text": codec.Describe(utf8, func([]byte, dtype.Type, int) codec.Descriptor {
		return codec.Descriptor{Objects: dtype.String, V2: codec.Config{Name: "text"}}
	})})
	a, err := zarr.CreateArray(t.Context(), memstore.New(), "", zarr.ArraySpec{
		Format: 2, Shape: []int64{1}, DataType: dtype.String, Serializer: codec.Config{Name: "text"}, Compressors: named(),
	}, registry)
	check(t, err)
	check(t, zarr.Write(t.Context(), a, []string{"word"}))
	got, err := zarr.Read[string](t.Context(), a)
	if err != nil || a.DataType() != dtype.String || got[0] != "word" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestACopyThatEncodesAnewGoesByTheDescriptor(t *testing.T) {
	const auto = "blosc{blocksize:524288 clevel:1 cname:zstd shuffle:shuffle typesize:4} crc32c"
	before := zarr.ArraySpec{Filters: named("flip"), Compressors: named()}
	after := zarr.ArraySpec{Compressors: named("flip"), NoChecksum: true}
	for name, c := range map[string]struct {
		factory    codec.Factory
		spec       zarr.ArraySpec
		opts       transfer.Options
		want, note string
	}{
		"lossless filter":     {describedFlip(codec.Descriptor{Effect: codec.Lossless}), before, transfer.Options{}, "flip bytes", ""},
		"lossy filter":        {describedFlip(codec.Descriptor{Effect: codec.Lossy}), before, transfer.Options{}, "bytes", "could change values"},
		"undescribed filter":  {newFlip, before, transfer.Options{}, "bytes", "could change values"},
		"foreign filter":      {describedFlip(codec.Descriptor{Effect: codec.Lossless, Foreign: true}), before, transfer.Options{}, "bytes", "zarr-python lacks"},
		"undescribed":         {newFlip, after, transfer.Options{}, "bytes flip crc32c", ""},
		"undescribed into v2": {newFlip, after, transfer.Options{Format: 2}, "flip", "has no checksum"},
		"not in v2":           {describedFlip(codec.Descriptor{}), after, transfer.Options{Format: 2}, "zstd{level:3}", "leaves out flip"},
		"checking":            {describedFlip(codec.Descriptor{Checks: true}), after, transfer.Options{}, "bytes flip", ""},
		"unwanted checksum":   {describedFlip(codec.Descriptor{Checks: true, ChecksumSize: 4}), after, transfer.Options{NoChecksum: true}, "bytes", ""},
		"lossy compressor":    {describedFlip(codec.Descriptor{Effect: codec.Lossy}), after, transfer.Options{}, "bytes " + auto, "could change values"},
		"replaceable":         {describedFlip(codec.Descriptor{Foreign: true, Portable: codec.Gzip(2)}), after, transfer.Options{}, "bytes gzip{level:2}", ""},
		"checksum to turn on": {
			describedFlip(codec.Descriptor{Checks: true, Settings: []codec.Setting{{Name: "sum", Kind: codec.ChecksumSwitch}}}),
			after, transfer.Options{}, "bytes flip{sum:true}", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			registry := with(map[string]codec.Factory{"flip": c.factory})
			c.opts.Chunks = rechunk
			a, plan := copied(t, create(t, memstore.New(), c.spec, registry), c.opts, registry)
			expectCodecs(t, a, c.want)
			if !strings.Contains(plan, c.note) || c.note == "" && strings.Contains(plan, "leaves out") {
				t.Errorf("want the note %q in\n%s", c.note, plan)
			}
		})
	}
}

func TestAReplacedFactoryInheritsNothing(t *testing.T) {
	registry := with(map[string]codec.Factory{"gzip": newFlip})
	a := create(t, memstore.New(), zarr.ArraySpec{Compressors: named("gzip")}, registry)
	expectCodecs(t, a, "bytes gzip crc32c")

	// v2's gzip is still the real one, so neither can take the other's chunks.
	v2, _ := copied(t, a, transfer.Options{Format: 2}, registry)
	v3, _ := copied(t, v2, transfer.Options{Format: 3}, registry)
	expectCodecs(t, v3, "bytes numcodecs.gzip{level:1}")

	gzip := zarr.DefaultRegistry().Codecs["gzip"]
	registry = with(map[string]codec.Factory{"gzip": codec.Describe(newFlip, gzip.Describer())})
	expectCodecs(t, create(t, memstore.New(), zarr.ArraySpec{Compressors: named("gzip")}, registry), "bytes gzip{level:5}")
}

func TestAPartialReadDecodesLess(t *testing.T) {
	var decoded atomic.Int64
	registry := with(map[string]codec.Factory{"example.pages": newPages(func(int64) { decoded.Add(1) })})
	for _, spec := range []zarr.ArraySpec{{Format: 2}, {Format: 3}, {ShardShape: []int64{16}}} {
		spec.Compressors = named("example.pages")
		a := create(t, memstore.New(), spec, registry)
		for _, c := range []struct{ from, to, pages int64 }{{2, 3, 1}, {7, 10, 2}, {0, 16, 8}} {
			decoded.Store(0)
			got, err := zarr.Read[int32](t.Context(), a, zarr.Span(c.from, c.to))
			if err != nil || !slices.Equal(got, values[c.from:c.to]) || decoded.Load() != c.pages {
				t.Errorf("%d:%d is %v, %v, from %d pages, want %d", c.from, c.to, got, err, decoded.Load(), c.pages)
			}
		}
	}
}

func flipWith(traits codec.Traits) zarr.Option {
	return with(map[string]codec.Factory{"flip": func(_ []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
		own := traits
		own.Output = in
		return flip{own}, nil
	}})
}

func TestACopyCountsTheWorkspace(t *testing.T) {
	for workspace, fits := range map[int64]bool{1 << 10: true, 1 << 40: false} {
		registry := flipWith(codec.Traits{Workspace: func(int64) int64 { return workspace }})
		a := create(t, memstore.New(), zarr.ArraySpec{Compressors: named("flip")}, registry)
		if _, err := transfer.NewPlan(t.Context(), &a.Node, memstore.New(), "", transfer.Options{Chunks: rechunk}); (err == nil) != fits {
			t.Errorf("with a workspace of %d: %v", workspace, err)
		}
	}
}

func TestACopyCountsTheWorkspaceOfItsSource(t *testing.T) {
	for workspace, fits := range map[int64]bool{1 << 10: true, 1 << 40: false} {
		registry := flipWith(codec.Traits{DecodeWorkspace: func(int64) int64 { return workspace }})
		a := create(t, memstore.New(), zarr.ArraySpec{Compressors: named("flip")}, registry)
		if _, err := transfer.NewPlan(t.Context(), &a.Node, memstore.New(), "", transfer.Options{Chunks: rechunk}); (err == nil) != fits {
			t.Errorf("with a workspace of %d: %v", workspace, err)
		}
	}
}

// picky is a filter that notes the fewest elements that it was given, and refuses a negative one.
type picky struct {
	flip
	fewest *atomic.Int64
}

func (c picky) EncodeValues(dst, src dtype.Values) error {
	c.fewest.Store(min(c.fewest.Load(), int64(len(src.Bytes)/4)))
	if slices.Contains(src.Bytes, 0xff) {
		return errors.New("a value is negative")
	}
	return c.flip.EncodeValues(dst, src)
}

func TestValuesAreCheckedWithoutChunksWhereEachIsEncodedAlone(t *testing.T) {
	for each, want := range map[bool]int64{true: 1, false: 8} {
		var fewest atomic.Int64
		registry := with(map[string]codec.Factory{"picky": func(_ []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
			return picky{flip{codec.Traits{Output: in, MayRefuse: true, EncodesEach: each}}, &fewest}, nil
		}})
		s := memstore.New()
		a := create(t, s, zarr.ArraySpec{Filters: named("picky")}, registry)
		fewest.Store(100)
		refused(t, zarr.Write(t.Context(), a, []int32{0, -1}, zarr.Span(7, 9)), "negative")
		if fewest.Load() != want {
			t.Errorf("with EncodesEach %v it was given %d elements, want %d", each, fewest.Load(), want)
		}
		opened(t, s, registry)
	}
}

// full is a store that has no room for chunks.
type full struct{ store.Store }

func (s full) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if strings.HasPrefix(key, "c/") {
		return errors.New("no room")
	}
	return s.Store.Put(ctx, key, value, cond)
}

func TestACopyIsResumedOnlyWithItsEncoder(t *testing.T) {
	source, destination := memstore.New(), memstore.New()
	first, second := flipWith(codec.Traits{Encoder: "one"}), flipWith(codec.Traits{Encoder: "another"})
	a := create(t, source, zarr.ArraySpec{Compressors: named("flip")}, first)
	opts := transfer.Options{Chunks: rechunk}
	refused(t, transfer.Copy(t.Context(), &a.Node, full{destination}, "", opts), "no room")

	opts.Resume = true
	refused(t, transfer.Copy(t.Context(), &opened(t, source, second).Node, destination, "", opts), "encoded with one")
	check(t, transfer.Copy(t.Context(), &a.Node, destination, "", opts))
	opened(t, destination, first)
}
