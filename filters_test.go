package zarr_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

// packedArrays returns documents of 3 by 3 floats in chunks of 2 by 2, whose filters hold
// the numbers from 1000 to 1025 but not their fill value.
func packedArrays() map[string]string {
	const settings = `"offset":1000,"scale":10,"dtype":"<f4","astype":"|u1"`
	const packed = `{"name":"numcodecs.fixedscaleoffset","configuration":{` + settings + `}},`
	const transpose = `{"name":"transpose","configuration":{"order":[1,0]}},`
	v2 := func(fill, order, filter string) string {
		return fmt.Sprintf(`{"zarr_format":2,"shape":[3,3],"chunks":[2,2],"dtype":"<f4","fill_value":%s,"order":%q,"filters":[{%s}]}`, fill, order, filter)
	}
	v3 := func(fill, chunks, codecs string) string {
		return strings.NewReplacer(`"int32"`, `"float32"`, `"fill_value":0`, `"fill_value":`+fill).Replace(document("[3,3]", chunks, codecs))
	}
	return map[string]string{
		"v2 with 0":      v2("0", "C", `"id":"fixedscaleoffset",`+settings),
		"v2 with null":   v2("null", "F", `"id":"fixedscaleoffset",`+settings),
		"v2 with NaN":    v2(`"NaN"`, "C", `"id":"fixedscaleoffset",`+settings),
		"astype":         v2("1e20", "C", `"id":"astype","decode_dtype":"<f4","encode_dtype":"<i2"`),
		"quantize":       v2("1e20", "C", `"id":"quantize","digits":1,"dtype":"<f4","astype":"<f2"`),
		"delta":          v2(`"NaN"`, "C", `"id":"delta","dtype":"<f4","astype":"<i2"`),
		"v3":             v3(`"NaN"`, "[2,2]", packed+littleEndian),
		"in a shard":     v3(`"NaN"`, "[2,6]", transpose+shardOf("[2,2]", packed+littleEndian)),
		"before a shard": v3("0", "[2,4]", packed+shardOf("[1,2]", littleEndian)),
	}
}

func from1001(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(1001 + i)
	}
	return values
}

func TestAFillValueThatAFilterCannotHoldIsNeverStored(t *testing.T) {
	for name, doc := range packedArrays() {
		t.Run(name, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			a := create(t, s, "", doc, zarr.WithConcurrency(1))
			fill, _, err := zarr.Fill[float32](a)
			check(t, err)
			empty := testkit.Contents(t, s)
			mentions(t, zarr.Write(ctx, a, from1001(1), zarr.At(0), zarr.At(0)), "the fill value")
			mentions(t, zarr.Write(ctx, a, from1001(3), zarr.At(1)), "the fill value")
			mentions(t, zarr.Write(ctx, a, slices.Insert(from1001(8), 7, fill)), "the fill value")
			sameContents(t, testkit.Contents(t, s), empty)

			// Padding is nobody's value, and a stored chunk has no unwritten elements.
			check(t, zarr.Write(ctx, a, from1001(9)))
			check(t, zarr.Write(ctx, a, []float32{1009}, zarr.At(2), zarr.At(2)))
			equal(t, ok(zarr.Read[float32](ctx, a))(t), from1001(9))

			mentions(t, a.Resize(ctx, 4, 3), "the fill value")
			ok(zarr.Append(ctx, a, 0, from1001(15)[9:]))(t)
			equal(t, ok(zarr.Read[float32](ctx, a))(t), from1001(15))
			check(t, a.Resize(ctx, 3, 1))
			equal(t, ok(zarr.Read[float32](ctx, a))(t), []float32{1001, 1004, 1007})
		})
	}
}

func TestNaNPaddingDoesNotSpreadThroughDifferences(t *testing.T) {
	ctx := t.Context()
	a := ok(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{3, 3}, ChunkShape: []int64{2, 2}, DataType: dtype.Float32, Fill: math.NaN(), Filters: []codec.Config{{Name: "numcodecs.delta"}},
	}))(t)
	mentions(t, zarr.Write(ctx, a, []float32{1}, zarr.At(1), zarr.At(1)), "NaN")
	check(t, zarr.Write(ctx, a, from1001(9)))
	equal(t, ok(zarr.Read[float32](ctx, a))(t), from1001(9))
}

func TestAFillValueThatIsNoLabelIsNeverStored(t *testing.T) {
	for _, typ := range []string{"<U1", "|O"} {
		ctx := t.Context()
		a := create(t, memstore.New(), "", fmt.Sprintf(`{"zarr_format":2,"shape":[3],"chunks":[2],"dtype":%q,"fill_value":"?",`+
			`"filters":[{"id":"categorize","labels":["a","b"],"dtype":%[1]q}]}`, typ))
		mentions(t, zarr.Write(ctx, a, []string{"a"}, zarr.At(0)), `"?"`)
		check(t, zarr.Write(ctx, a, []string{"b"}, zarr.At(2)))
		equal(t, ok(zarr.Read[string](ctx, a))(t), []string{"?", "?", "b"})
	}
}

func TestAFilterThatWouldRoundSwappedBytesBlocksWrites(t *testing.T) {
	for _, filter := range []string{"<f4", ">f4"} {
		s := storeOf(t, map[string]string{".zarray": fmt.Sprintf(`{"zarr_format":2,"shape":[1],"chunks":[1],"dtype":">f4","fill_value":0,`+
			`"filters":[{"id":"quantize","digits":1,"dtype":%q}]}`, filter)})
		if err := zarr.Write(t.Context(), ok(zarr.OpenArray(t.Context(), s, ""))(t), []float32{1.5}); filter == "<f4" {
			mentions(t, err, "byte order")
		} else {
			check(t, err)
		}
	}
}

// refusingArrays returns empty arrays of floats, in chunks of 2, that take 2 and refuse 3.4e38.
func refusingArrays() map[string]zarr.ArraySpec {
	filter := func(name string, settings map[string]any) []codec.Config {
		return []codec.Config{{Name: name, Configuration: settings}}
	}
	specs := map[string]zarr.ArraySpec{
		"bitround":            {Filters: []codec.Config{codec.BitRound(3)}},
		"bitround in v2":      {Filters: []codec.Config{codec.BitRound(3)}, Format: 2},
		"bitround in a shard": {Filters: []codec.Config{codec.BitRound(3)}, ShardShape: []int64{2}},
		"scale_offset":        {Filters: filter("scale_offset", map[string]any{"scale": 2})},
		"cast_value":          {Filters: filter("cast_value", map[string]any{"data_type": "int8"})},
		"quantize":            {Filters: filter("numcodecs.quantize", map[string]any{"digits": 1}), Format: 2},
		"delta":               {Filters: filter("numcodecs.delta", map[string]any{"astype": "<i2"})},
	}
	for name, spec := range specs {
		spec.Shape, spec.ChunkShape, spec.DataType = []int64{0}, []int64{2}, dtype.Float32
		specs[name] = spec
	}
	return specs
}

func TestARefusedWriteOrAppendStoresNothing(t *testing.T) {
	for name, spec := range refusingArrays() {
		t.Run(name, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			a := ok(zarr.CreateArray(ctx, s, "", spec, zarr.WithConcurrency(1)))(t)
			ok(zarr.Append(ctx, a, 0, []float32{1, 1, 1, 1, 1}))(t)
			before, bad := testkit.Contents(t, s), []float32{2, 2, 2, 2, 3.4e38}
			mentions(t, zarr.Write(ctx, a, bad), "3.4e+38")
			mentions(t, second(zarr.Append(ctx, a, 0, bad)), "3.4e+38")
			sameContents(t, testkit.Contents(t, s), before)
		})
	}
}
