package zarr_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// frugal fails if do allocates more than the given MiB.
func frugal(t *testing.T, mib uint64, do func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > mib<<20 {
		t.Errorf("%d MiB were allocated, want at most %d", (after.TotalAlloc-before.TotalAlloc)>>20, mib)
	}
}

func TestEachLimitHoldsAtItsValue(t *testing.T) {
	for _, c := range []struct {
		value    string
		limit    int
		raised   zarr.Limits
		document func(n int) string
	}{
		{"64", 64, zarr.Limits{Rank: 65}, func(n int) string {
			shape := "[1" + strings.Repeat(",1", n-1) + "]"
			return document(shape, shape, littleEndian)
		}},
		{"16", 16, zarr.Limits{ShardDepth: 17}, func(n int) string {
			codecs := littleEndian
			for range n {
				codecs = shardOf("[1]", codecs)
			}
			return document("[1]", "[1]", codecs)
		}},
		{"256", 256, zarr.Limits{JSONDepth: 257}, func(n int) string {
			return strings.Replace(good, fillZero, fillZero+`,"attributes":{"a":`+strings.Repeat("[", n-2)+strings.Repeat("]", n-2)+"}", 1)
		}},
		{"4294967296", 1 << 30, zarr.Limits{ChunkBytes: 5 << 30}, func(n int) string {
			return document("[1]", toJSON([]int{n}), littleEndian+","+zstdCodec)
		}},
		{"4294967296", 1 << 28, zarr.Limits{ChunkBytes: 5 << 30}, func(n int) string {
			return strings.Replace(document("[1]", toJSON([]int{n}), shardOf("[1]", littleEndian)), `,{"name":"crc32c"}`, "", 1)
		}},
	} {
		frugal(t, 16, func() {
			at, past := storeOf(t, map[string]string{"zarr.json": c.document(c.limit)}), storeOf(t, map[string]string{"zarr.json": c.document(c.limit + 1)})
			ok(zarr.OpenArray(t.Context(), at, ""))(t)
			_, err := zarr.OpenArray(t.Context(), past, "")
			mentions(t, err, "limit of "+c.value)
			if !errors.Is(err, zarr.ErrLimit) {
				t.Errorf("%v does not match ErrLimit", err)
			}
			ok(zarr.OpenArray(t.Context(), past, "", zarr.WithLimits(c.raised)))(t)
		})
	}
}

// endless is a store whose every object claims the given size.
type endless struct {
	store.Store
	size int64
}

func (s endless) Get(context.Context, string, store.GetOptions) (*store.Object, error) {
	return &store.Object{Body: io.NopCloser(strings.NewReader("")), Length: s.size, Size: s.size}, nil
}

func TestAHugeDocumentIsNotRead(t *testing.T) {
	frugal(t, 1, func() {
		mentions(t, second(zarr.OpenArray(t.Context(), endless{memstore.New(), 512<<20 + 1}, "")), "zarr.json", "limit of 536870912")
	})
}

func TestSizesDoNotOverflow(t *testing.T) {
	const huge = "[4611686018427387904,4611686018427387904]"
	mentions(t, second(zarr.CreateNode(t.Context(), memstore.New(), "", []byte(document(huge, huge, littleEndian)))), "limit")
	a := create(t, memstore.New(), "", document(huge, "[3,3]", littleEndian))
	mentions(t, second(zarr.Read[int32](t.Context(), a)), "cannot fit in memory")
	check(t, zarr.Write(t.Context(), a, count(1), zarr.At(-1), zarr.At(-1)))
	equal(t, ok(zarr.Read[int32](t.Context(), a, zarr.At(-1), zarr.Slice(-2, zarr.None, 1)))(t), []int32{0, 1})
	mentions(t, second(zarr.Append(t.Context(), a, 0, count(1))), "slices")
}

func TestAChunkThatExpandsIsRefusedEarly(t *testing.T) {
	zeros := make([]byte, 16<<20)
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	ok(w.Write(zeros))(t)
	check(t, w.Close())
	for codec, part := range map[string][]byte{gzipped: member.Bytes(), zstdCodec: ok(zstd.NewWriter(nil))(t).EncodeAll(zeros, nil)} {
		s := memstore.New()
		a := create(t, s, "", document("[1000]", "[1000]", littleEndian+","+codec))
		put(t, s, "c/0", strings.Repeat(string(part), 32))
		frugal(t, 32, func() { mentions(t, second(zarr.Read[int32](t.Context(), a)), "c/0 is damaged") })
	}
}

func TestADeepPathMakesAConsolidatedCopyUnusable(t *testing.T) {
	open := func(names int) error {
		s := storeOf(t, map[string]string{"zarr.json": `{"zarr_format":3,"node_type":"group","consolidated_metadata":` +
			`{"kind":"inline","metadata":{"a` + strings.Repeat("/a", names-1) + `":` + good + `}}}`})
		return second(zarr.OpenGroup(t.Context(), s, "", zarr.WithConsolidated(zarr.ConsolidatedRequire)))
	}
	check(t, open(64))
	mentions(t, open(65), "unusable", "limit of 64")
}
