package pcodec_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/codecs/algorithm/pco"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// stream returns the simplest encoding of some latents: one bin, whose offsets are the latents.
func stream(t pco.Type, latents ...uint64) []byte {
	size := uint(8 * t.Size())
	var packed, field big.Int
	var at uint
	put := func(v uint64, n uint) {
		packed.Or(&packed, field.Lsh(field.SetUint64(v), at))
		at += n
	}
	put(uint64(t), 8)
	put(uint64(len(latents)-1), 24)
	put(0, 4+4+4) // the classic mode, no delta encoding, a table of one state
	put(1, 15)
	put(0, size)
	put(uint64(size), uint(bits.Len(size)))
	at += -at % 8
	for _, l := range latents {
		put(l, size)
	}
	chunk := packed.FillBytes(make([]byte, at/8))
	slices.Reverse(chunk)
	return slices.Concat([]byte("pco!\x03\x00\x00\x04\x01"), chunk, []byte{0})
}

// ints returns a stream of signed integers. So it does of positive floats, given their bits.
func ints(t pco.Type, values ...uint64) []byte {
	for i := range values {
		values[i] ^= 1 << (8*t.Size() - 1)
	}
	return stream(t, values...)
}

// floats returns a stream that holds the bits of positive float32s as numbers of t.
func floats(t pco.Type, values ...float32) []byte {
	var all []uint64
	for _, v := range values {
		all = append(all, uint64(math.Float32bits(v)))
	}
	return ints(t, all...)
}

const (
	settings = `"level":8,"mode_spec":"auto","delta_spec":"auto","paging_spec":"equal_pages_up_to","delta_encoding_order":null,"equal_pages_up_to":262144`
	inV2     = `{"id":"pcodec",` + settings + `}`
	inV3     = `{"name":"numcodecs.pcodec","configuration":{` + settings + `}}`
)

// v2 and v3 return documents of one chunk of two by two elements, with the key 0.0.
func v2(dataType, order, filters, compressor string) string {
	return fmt.Sprintf(`{"zarr_format":2,"shape":[2,2],"chunks":[2,2],"fill_value":null,"dtype":%q,"order":%q,"filters":[%s],"compressor":%s}`,
		dataType, order, filters, compressor)
}

func v3(dataType, fill, codecs string) string {
	return fmt.Sprintf(`{"zarr_format":3,"node_type":"array","shape":[2,2],"data_type":%q,"fill_value":%s,"chunk_key_encoding":{"name":"v2"},`+
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2,2]}},"codecs":[%s]}`, dataType, fill, codecs)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stored(t *testing.T, document string, chunk []byte) store.Store {
	t.Helper()
	s, key := memstore.New(), ".zarray"
	if strings.Contains(document, "node_type") {
		key = "zarr.json"
	}
	for key, value := range map[string][]byte{key: []byte(document), "0.0": chunk} {
		check(t, s.Put(t.Context(), key, bytes.NewReader(value), store.Condition{}))
	}
	return s
}

func read[T any](t *testing.T, s store.Store) ([]T, error) {
	a, err := zarr.OpenArray(t.Context(), s, "")
	if err != nil {
		return nil, err
	}
	return zarr.Read[T](t.Context(), a)
}

func expect[T comparable](t *testing.T, s store.Store, want ...T) {
	t.Helper()
	if got, err := read[T](t, s); err != nil || !slices.Equal(got, want) {
		t.Errorf("read %v, %v; want %v", got, err, want)
	}
}

func TestEveryTypeInBothVersions(t *testing.T) {
	for _, c := range []struct {
		v2, v3 string
		chunk  []byte
	}{
		{"|u1", "uint8", stream(pco.Uint8, 1, 2, 3, 4)},
		{"<u2", "uint16", stream(pco.Uint16, 1, 2, 3, 4)},
		{"<u4", "uint32", stream(pco.Uint32, 1, 2, 3, 4)},
		{"|i1", "int8", ints(pco.Int8, 1, 2, 3, 4)},
		{"<i2", "int16", ints(pco.Int16, 1, 2, 3, 4)},
		{"<i4", "int32", ints(pco.Int32, 1, 2, 3, 4)},
		{"<f2", "float16", ints(pco.Float16, 0x3c00, 0x4000, 0x4200, 0x4400)},
		{"<f4", "float32", floats(pco.Float32, 1, 2, 3, 4)},
		{"<f8", "float64", ints(pco.Float64, 0x3ff<<52, 0x400<<52, 0x4008<<48, 0x401<<52)},
	} {
		expect(t, stored(t, v2(c.v2, "C", "", inV2), c.chunk), 1.0, 2, 3, 4)
		expect(t, stored(t, v3(c.v3, "0", inV3), c.chunk), 1.0, 2, 3, 4)
	}
	expect[uint64](t, stored(t, v3("uint64", "0", inV3), stream(pco.Uint64, 1, 2, 3, 1<<63)), 1, 2, 3, 1<<63)
	expect[int64](t, stored(t, v3("int64", "0", inV3), stream(pco.Int64, 0, 1<<63-1, 1<<63, 1<<63+1)), math.MinInt64, -1, 0, 1)
	expect(t, stored(t, v2("<m8[ns]", "C", "", inV2), ints(pco.Int64, 1, 2, 3, 4)), time.Nanosecond, 2, 3, 4)
	expect[int64](t, stored(t, v2("<M8[s]", "C", "", inV2), ints(pco.Int64, 1, 2, 3, 4)), 1, 2, 3, 4)
	expect[complex64](t, stored(t, v3("complex64", "[0,0]", inV3), floats(pco.Float32, 1, 2, 3, 4, 5, 6, 7, 8)), 1+2i, 3+4i, 5+6i, 7+8i)
}

func TestBesideOtherCodecs(t *testing.T) {
	plain := floats(pco.Float32, 1, 2, 3, 4)
	for name, c := range map[string]struct {
		document string
		chunk    []byte
	}{
		"order F":      {v2("<f4", "F", "", inV2), floats(pco.Float32, 1, 3, 2, 4)},
		"transpose":    {v3("float32", "0", `{"name":"transpose","configuration":{"order":[1,0]}},`+inV3), floats(pco.Float32, 1, 3, 2, 4)},
		"as a filter":  {v2("<f4", "C", inV2, "null"), plain},
		"v2 delta":     {v2("<i4", "C", `{"id":"delta","dtype":"<i4","astype":"<i2"}`, inV2), ints(pco.Int16, 1, 1, 1, 1)},
		"v2 scale":     {v2("<f8", "C", `{"id":"fixedscaleoffset","dtype":"<f8","astype":"<u2","scale":10,"offset":1}`, inV2), stream(pco.Uint16, 0, 10, 20, 30)},
		"made little":  {v2(">f4", "C", `{"id":"astype","decode_dtype":">f4","encode_dtype":"<f4"}`, inV2), plain},
		"v2 bitround":  {v2("<f4", "C", `{"id":"bitround","keepbits":5}`, inV2), floats(pco.Int32, 1, 2, 3, 4)},
		"v3 bitround":  {v3("float32", "0", `{"name":"numcodecs.bitround","configuration":{"keepbits":5}},`+inV3), floats(pco.Int32, 1, 2, 3, 4)},
		"no settings":  {v3("float32", "0", `"numcodecs.pcodec"`), plain},
		"an old zarrs": {v3("float32", "0", `{"name":"https://codec.zarrs.dev/array_to_bytes/pcodec","configuration":{"max_page_n":9}}`), plain},
		"checksum": {
			v3("float32", "0", inV3+`,"crc32c"`),
			binary.LittleEndian.AppendUint32(slices.Clone(plain), crc32.Checksum(plain, crc32.MakeTable(crc32.Castagnoli))),
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, stored(t, c.document, c.chunk), 1.0, 2, 3, 4) })
	}
}

func TestWhatDisagreesIsRefused(t *testing.T) {
	four := ints(pco.Int32, 1, 2, 3, 4)
	for _, c := range []struct {
		document string
		chunk    []byte
		want     string
	}{
		{v3("uint32", "0", inV3), four, "holds int32, but uint32 is expected"},
		{v2("<f4", "C", "", inV2), four, "holds int32, but float32 is expected"},
		{v2("<f8", "C", "", inV2), four, "holds int32, but float64 is expected"},
		{v2("<i4", "C", "", inV2), floats(pco.Float32, 1, 2, 3, 4), "holds float32, but int32 is expected"},
		{v2("<i4", "C", "", inV2), ints(pco.Int32, 1, 2, 3), "holds 3 numbers, but 4"},
		{v3("int32", "0", inV3), ints(pco.Int32, 1, 2, 3, 4, 5), "more than the 4 numbers"},
		{v3("int32", "0", inV3), []byte("pco!\x01\x00"), "holds 0 numbers"},
		{v3("int32", "0", inV3), four[:len(four)-1], "ends too early"},
		{v2("<i4", "C", "", inV2), append(slices.Clone(four), 0), "follow the end"},
		{v3("bfloat16", "0", inV3), four, "not bfloat16"},
		{v2("<i4", "C", `{"id":"zlib"}`, inV2), four, "cannot follow"},
		{v2("<i4", "C", `{"id":"astype","decode_dtype":"<i4","encode_dtype":">i4"}`, inV2), four, "it stores integers"},
	} {
		if got, err := read[float64](t, stored(t, c.document, c.chunk)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: read %v, %v; want %q", c.document, got, err, c.want)
		}
	}
}

func TestItIsNotWritten(t *testing.T) {
	for _, document := range []string{v2("<i4", "C", "", inV2), v3("int32", "0", inV3)} {
		s := stored(t, document, ints(pco.Int32, 1, 2, 3, 4))
		a, err := zarr.OpenArray(t.Context(), s, "")
		check(t, err)
		if err := zarr.Write(t.Context(), a, []int32{5, 6, 7, 8}); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("a write gave %v", err)
		}
		expect[int32](t, s, 1, 2, 3, 4)
	}
}

func TestMigrationMakesItTheSerializer(t *testing.T) {
	s := stored(t, v2("<i4", "F", "", inV2), ints(pco.Int32, 1, 3, 2, 4))
	n, err := zarr.OpenNode(t.Context(), s, "")
	check(t, err)
	_, err = transfer.Migrate(t.Context(), n, transfer.MigrateOptions{})
	check(t, err)
	a, err := zarr.OpenArray(t.Context(), s, "")
	check(t, err)
	if document := string(a.Document()); !strings.Contains(document, `"numcodecs.pcodec"`) || strings.Contains(document, `"bytes"`) {
		t.Errorf("the document is %s", document)
	}
	expect[int32](t, s, 1, 2, 3, 4)
}
