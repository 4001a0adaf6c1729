package inspect

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func verifyOf(t testing.TB, s store.Store, o Options) (totals Totals, found []string) {
	totals = must(Verify(t.Context(), s, "", VerifyOptions{o, func(f Finding) { found = append(found, string(f.Kind)+" "+f.Key) }}))
	return totals, found
}

func content(t testing.TB, s store.Store, key string) []byte {
	body := must(s.Get(t.Context(), key, store.GetOptions{})).Body
	defer body.Close()
	return must(io.ReadAll(body))
}

func TestVerifyListsEveryDamagedKey(t *testing.T) {
	proptest.Check(t, 80, func(t *proptest.T) {
		a, s := randomArray(t, randomShape(t))
		totals, found := verifyOf(t, s, randomOptions(t))
		if stats := statsOf(t, open(t, s), Options{}); found != nil || totals.Chunks != stats.StoredChunks || totals.Bytes != stats.StoredBytes || totals.Listed == s.unlisted {
			t.Fatalf("got %+v and %q for %s", totals, found, a.Document())
		}
		var keys, want []string
		for e, err := range s.Store.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			check(err)
			keys = append(keys, e.Key)
		}
		slices.SortFunc(keys, meta.ComparePaths)
		for _, key := range keys {
			if data := content(t, s, key); !meta.IsDocument(key) && t.IntN(2) == 0 {
				put(t, s, key, string(data[:len(data)-1]))
				want = append(want, "damaged "+key)
			}
		}
		if _, found := verifyOf(t, s, randomOptions(t)); !slices.Equal(found, want) {
			t.Errorf("got %q, want %q", found, want)
		}
	})
}

func TestVerifyDecodesPastTheEdge(t *testing.T) {
	s := memstore.New()
	blosc := codec.Config{Name: "blosc", Configuration: map[string]any{"cname": "zstd", "clevel": 1, "shuffle": "noshuffle", "blocksize": 4096}}
	a := must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{
		Shape: []int64{1}, ChunkShape: []int64{1 << 20}, DataType: dtype.Uint8, Compressors: []codec.Config{blosc}, NoChecksum: true,
	}))
	check(zarr.Write(t.Context(), a, []uint8{1}))
	data := content(t, s, "c/0")
	data[bytes.LastIndex(data, []byte("\x28\xb5\x2f\xfd"))]++ // the start of the last block's frame
	put(t, s, "c/0", string(data))
	if _, found := verifyOf(t, s, Options{}); !slices.Equal(found, []string{"damaged c/0"}) {
		t.Errorf("got %q", found)
	}
}

func TestVerifyOfASparseArray(t *testing.T) {
	s := huge(t, 100, 10_000, 0, 1)
	if totals, found := verifyOf(t, s, Options{}); totals.Chunks != 1 || found != nil || s.gets.Load() > 20 {
		t.Errorf("got %+v and %q in %d requests", totals, found, s.gets.Load())
	}
	s.unlisted = true
	if _, found := verifyOf(t, s, Options{}); !slices.Equal(found, []string{"unreadable "}) {
		t.Errorf("got %q", found)
	}
}

func TestDigestIsThatOfTheValues(t *testing.T) {
	proptest.Check(t, 40, func(t *proptest.T) {
		a, s := randomArray(t, randomShape(t))
		want := sha256.Sum256(buffer.Bytes(must(zarr.Read[int32](t.Context(), a))))
		o := randomOptions(t)
		var left int64 = -1
		o.Progress = func(done, total int64) { left = total - done }
		got := must(last(Digests(t.Context(), open(t, s), o)))
		if got.Sum != want || left != 0 {
			t.Errorf("got %x with %d bytes left, want %x", got.Sum, left, want)
		}
	})
}

func TestInterruptionIsNoResult(t *testing.T) {
	n := vector(t, "string", strings.Fields("a b c d e f g h")...)
	for name, run := range map[string]func(context.Context, Options) error{
		"verify": func(ctx context.Context, o Options) error {
			_, err := Verify(ctx, core.Of(n).Env().Tree.Store, "", VerifyOptions{o, func(f Finding) { t.Error(f) }})
			return err
		},
		"diff": func(ctx context.Context, o Options) error {
			_, err := last(Diff(ctx, n, n, DiffOptions{Options: o}))
			return err
		},
		"digest": func(ctx context.Context, o Options) error {
			_, err := last(Digests(ctx, n, o))
			return err
		},
		"stats": func(ctx context.Context, o Options) error {
			_, err := last(Summarize(ctx, n, "", o))
			return err
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		if err := run(ctx, Options{Progress: func(int64, int64) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
		cancel()
	}
}
