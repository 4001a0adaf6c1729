package zarr_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/testkit/proptest"
)

// This file draws the layouts of the property tests.

type dice struct{ proptest.Dice }

// newDice is for tests that need only some random data.
func newDice(seed int) dice { return dice{proptest.Seeded(seed)} }

func (d dice) Int32N(n int32) int32 { return int32(d.Int64N(int64(n))) }

func (d dice) choose(texts ...string) string { return texts[d.IntN(len(texts))] }

func toJSON(x any) string {
	text, _ := json.Marshal(x)
	return string(text)
}

func (d dice) shape(rank int) []int64 {
	shape := make([]int64, rank)
	for i := range shape {
		shape[i] = d.Between(1, []int64{0, 40, 17, 9, 6}[rank])
		if d.OneIn(30) {
			shape[i] = 0
		}
	}
	return shape
}

func (d dice) divisors(shape []int64) []int64 {
	cell := make([]int64, len(shape))
	for i, length := range shape {
		for cell[i] = d.Between(1, length); length%cell[i] != 0; {
			cell[i]--
		}
	}
	return cell
}

// codecs returns a chain for values of the given shape. If unit is set, the shape varies
// in multiples of it.
func (d dice) codecs(shape, unit []int64, text bool, depth int) string {
	var list []string
	for range d.IntN(3) {
		switch {
		case !d.OneIn(3):
			order := d.Perm(len(shape))
			list = append(list, fmt.Sprintf(`{"name":"transpose","configuration":{"order":%s}}`, toJSON(order)))
			shape, unit = permuted(shape, order), permuted(unit, order)
		case text:
		case d.OneIn(2):
			list = append(list, `{"name":"scale_offset","configuration":{"offset":3}}`)
		default:
			list = append(list, `{"name":"numcodecs.delta","configuration":{"dtype":"<i4"}}`)
		}
	}
	switch {
	case depth < 3 && d.OneIn(2):
		if unit != nil {
			shape = unit
		}
		cell := d.divisors(shape)
		list = append(list, fmt.Sprintf(`{"name":"sharding_indexed","configuration":{"chunk_shape":%s,"codecs":[%s],"index_codecs":[%s],"index_location":%q}}`,
			toJSON(cell), d.codecs(cell, nil, text, depth+1),
			d.choose(littleEndian, littleEndian+`,{"name":"crc32c"}`, `{"name":"bytes","configuration":{"endian":"big"}}`), d.choose("start", "end")))
	case text:
		list = append(list, `{"name":"vlen-utf8"}`)
	default:
		list = append(list, d.choose(littleEndian, littleEndian, `{"name":"bytes","configuration":{"endian":"big"}}`))
	}
	for d.OneIn(3) {
		list = append(list, d.choose(zstdCodec, `{"name":"crc32c"}`, `{"name":"gzip","configuration":{"level":1}}`,
			`{"name":"blosc","configuration":{"cname":"lz4","clevel":5,"shuffle":"shuffle","typesize":4,"blocksize":128}}`))
	}
	return strings.Join(list, ",")
}

func permuted(shape []int64, order []int) []int64 {
	out := slices.Clone(shape)
	for i := range out {
		out[i] = shape[order[i]]
	}
	return out
}

// document returns the metadata of an array of int32 or of text, whose fill value is 7 or "7".
func (d dice) document(shape []int64, text bool) string {
	chunks := make([]int64, len(shape))
	for i := range chunks {
		chunks[i] = d.Between(1, shape[i]+3)
	}
	if d.OneIn(6) {
		dataType := d.choose("<i4", ">i4")
		filters, fill := "null", "7"
		if text {
			dataType, filters, fill = "|O", `[{"id":"vlen-utf8"}]`, `"7"`
		}
		return fmt.Sprintf(`{"zarr_format":2,"shape":%s,"chunks":%s,"dtype":%q,"fill_value":%s,"order":%q,"filters":%s,"compressor":%s%s}`,
			toJSON(shape), toJSON(chunks), dataType, fill, d.choose("C", "F"), filters,
			d.choose("null", `{"id":"zlib","level":1}`, `{"id":"blosc","cname":"zstd","clevel":1,"shuffle":2}`),
			d.choose("", `,"dimension_separator":"/"`))
	}
	grid := fmt.Sprintf(`{"name":"regular","configuration":{"chunk_shape":%s}}`, toJSON(chunks))
	var unit []int64
	if len(shape) > 0 && d.OneIn(4) {
		axes := make([][]int64, len(shape))
		for i := range axes {
			unit = append(unit, d.Between(1, 3))
			for covered := int64(0); covered <= shape[i]; covered += axes[i][len(axes[i])-1] {
				axes[i] = append(axes[i], unit[i]*d.Between(1, 3))
			}
		}
		grid = fmt.Sprintf(`{"name":"rectilinear","configuration":{"kind":"inline","chunk_shapes":%s}}`, toJSON(axes))
	}
	dataType, fill := "int32", "7"
	if text {
		dataType, fill = "string", `"7"`
	}
	return fmt.Sprintf(`{"zarr_format":3,"node_type":"array","shape":%s,"data_type":%q,"chunk_grid":%s,`+
		`"chunk_key_encoding":{"name":%q,"configuration":{"separator":%q}},"fill_value":%s,"codecs":[%s]}`,
		toJSON(shape), dataType, grid, d.choose("default", "v2"), d.choose("/", "."), fill, d.codecs(chunks, unit, text, 0))
}
