package zarr_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func TestEachRequestFailsInTurn(t *testing.T) {
	changes := map[string]func(*testing.T, *zarr.Group, *zarr.Array) error{
		"write": func(t *testing.T, _ *zarr.Group, a *zarr.Array) error {
			return zarr.Write(t.Context(), a, []int32{-2, 0, 0, -5}, zarr.Span(1, 5))
		},
		"append": func(t *testing.T, _ *zarr.Group, a *zarr.Array) error {
			return second(zarr.Append(t.Context(), a, 0, count(4)))
		},
		"shrink": func(t *testing.T, _ *zarr.Group, a *zarr.Array) error { return a.Resize(t.Context(), 1) },
		"grow":   func(t *testing.T, _ *zarr.Group, a *zarr.Array) error { return a.Resize(t.Context(), 8) },
		"attributes": func(t *testing.T, _ *zarr.Group, a *zarr.Array) error {
			return a.UpdateAttributes(t.Context(), map[string]any{"k": 1})
		},
		"consolidate": func(t *testing.T, g *zarr.Group, _ *zarr.Array) error { return g.Consolidate(t.Context()) },
	}
	bothFormats(t, func(t *testing.T, format int) {
		base := dataset(t, format)
		ok(zarr.CreateGroup(t.Context(), store.Sub(base, "unlisted"), "", zarr.GroupSpec{Format: format}))(t)
		before := testkit.Contents(t, base)
		for name, change := range changes {
			t.Run(name, func(t *testing.T) {
				after, requests, err := failAt(t, before, -1, change)
				check(t, err)
				for n := range requests {
					got, made, err := failAt(t, before, n, change)
					if made <= n {
						continue // the first run was slow, and so checked its document more often
					}
					if !errors.Is(err, errInjected) {
						t.Fatalf("request %d failed, but the change gave %v", n, err)
					}
					if name == "append" && n == requests-1 && made == requests {
						mentions(t, err, "the change is made")
					}
					oldOrNew(t, got, before, after)
				}
			})
		}
	})
}

var errInjected = errors.New("injected")

// failAt makes a change while request number n fails, and returns what the store then holds.
func failAt(t *testing.T, objects map[string]string, n int, change func(*testing.T, *zarr.Group, *zarr.Array) error) (map[string]string, int, error) {
	s := spyOn(storeOf(t, objects))
	g := ok(zarr.OpenGroup(t.Context(), s, "", zarr.WithConcurrency(1)))(t)
	a := ok(g.OpenArray(t.Context(), "g/a"))(t)
	var requests atomic.Int32
	s.before = func(string) error {
		if int(requests.Add(1))-1 == n {
			return errInjected
		}
		return nil
	}
	err := change(t, g, a)
	return testkit.Contents(t, s.Store), int(requests.Load()), err
}

func oldOrNew(t *testing.T, got, before, after map[string]string) {
	t.Helper()
	delete(got, "g/a/.gozarr-append") // a lease that could not be given up ends by itself
	for _, key := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(before))) {
		if got[key] != before[key] && got[key] != after[key] {
			t.Fatalf("%s is neither old nor new: %q", key, got[key])
		}
	}
	s := storeOf(t, got)
	a := ok(zarr.OpenArray(t.Context(), s, "g/a"))(t)
	length := a.Shape()[0]
	values := ok(zarr.Read[int32](t.Context(), a))(t)
	if length == 9 {
		equal(t, values[5:], count(4))
	}
	check(t, a.Resize(t.Context(), 12))
	equal(t, ok(zarr.Read[int32](t.Context(), a))(t), append(values, make([]int32, 12-length)...))
}

func TestNoFlippedBitGivesAWrongValue(t *testing.T) {
	for name, spec := range map[string]zarr.ArraySpec{
		"unsharded": {},
		"sharded":   {ShardShape: []int64{2000}},
		"v2":        {Format: 2},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, s, d := t.Context(), memstore.New(), newDice(1)
			spec.Shape, spec.ChunkShape, spec.DataType = []int64{4000}, []int64{500}, dtype.Int32
			a, values := ok(zarr.CreateArray(ctx, s, "", spec))(t), make([]int32, 4000)
			for i := range values {
				values[i] = d.Int32N(1 << 12)
			}
			check(t, zarr.Write(ctx, a, values))
			stored := testkit.Contents(t, s)
			for range 200 {
				key := ok(a.Locate(ctx, d.Int64N(4000)))(t).Key
				flipped := []byte(stored[key])
				flipped[d.IntN(len(flipped))] ^= 1 << d.IntN(8)
				put(t, s, key, string(flipped))
				var damage *zarr.CorruptError
				if got, err := zarr.Read[int32](ctx, a); err == nil {
					equal(t, got, values)
				} else if !errors.As(err, &damage) || damage.Key != key || !strings.Contains(err.Error(), key) {
					t.Fatalf("%s is damaged, but the error is %v", key, err)
				}
				put(t, s, key, stored[key])
			}
		})
	}
}

func TestAChunkOfTheWrongSizeIsDamage(t *testing.T) {
	for _, codecs := range []string{littleEndian, littleEndian + "," + zstdCodec, shardOf("[4,4]", littleEndian)} {
		a, s := written(t, codecs)
		stored := testkit.Contents(t, s)["c/0/0"]
		for _, damaged := range []string{"", stored[:len(stored)-1], stored + "x"} {
			put(t, s, "c/0/0", damaged)
			for _, err := range []error{
				second(zarr.Read[int32](t.Context(), a)),
				second(zarr.Read[int32](t.Context(), a, zarr.At(0), zarr.At(0))),
				zarr.Write(t.Context(), a, count(1), zarr.At(0), zarr.At(0)),
			} {
				mentions(t, err, "c/0/0 is damaged")
				if codecs == littleEndian {
					mentions(t, err, fmt.Sprint(len(damaged), " bytes"), "256")
				}
			}
			check(t, zarr.Write(t.Context(), a, count(64))) // a whole write repairs it
			equal(t, ok(zarr.Read[int32](t.Context(), a))(t), count(64))
		}
	}
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	ctx := t.Context()
	a, s := written(t, littleEndian)
	before := testkit.Contents(t, s)
	spec := func(edit func(*zarr.ArraySpec)) error {
		spec := pairs(3)
		edit(&spec)
		return second(zarr.CreateArray(ctx, store.Sub(s, "other"), "x/y", spec))
	}
	for want, err := range map[string]error{
		"index 8 is out of range":      zarr.Write(ctx, a, count(8), zarr.At(8)),
		"span from 4 to 9":             zarr.Write(ctx, a, count(40), zarr.Span(4, 9)),
		"the selection has 3 axes":     zarr.Write(ctx, a, count(1), zarr.At(0), zarr.At(0), zarr.At(0)),
		"there are 7 values":           zarr.Write(ctx, a, count(7), zarr.At(0)),
		"float64":                      zarr.Write(ctx, a, make([]float64, 64)),
		"int16":                        second(zarr.Read[int16](ctx, a)),
		"the buffer has 3 elements":    zarr.ReadInto(ctx, a, count(3)),
		`no dimension "time"`:          second(zarr.Read[int32](ctx, a, zarr.Dim("time", zarr.At(0)))),
		"step cannot be 0":             second(zarr.Read[int32](ctx, a, zarr.Slice(0, 1, 0))),
		"nil Index":                    second(zarr.Read[int32](ctx, a, nil)),
		"no whole number of elements":  a.WriteValues(ctx, dtype.Values{Bytes: make([]byte, 255)}),
		"no whole number of slices":    second(zarr.Append(ctx, a, 0, count(9))),
		"along axis 2":                 second(zarr.Append(ctx, a, 2, count(8))),
		"does not have the 2 axes":     a.Resize(ctx, 8),
		"lengths from 0":               a.Resize(ctx, 8, -1),
		"already exists":               second(zarr.CreateArray(ctx, s, "", pairs(3))),
		"is an array, so it cannot":    second(zarr.CreateGroup(ctx, s, "g", zarr.GroupSpec{})),
		"not the path of a node":       second(zarr.OpenArray(ctx, s, "../x")),
		"an array, not a group":        second(zarr.OpenGroup(ctx, s, "")),
		"found no Zarr array or group": zarr.Delete(ctx, s, "c"),
		"needs a data type":            spec(func(s *zarr.ArraySpec) { s.DataType = dtype.Type{} }),
		"fill_value":                   spec(func(s *zarr.ArraySpec) { s.Fill = 1.5 }),
		"does not divide":              spec(func(s *zarr.ArraySpec) { s.ShardShape = []int64{5} }),
		"cannot express shards":        spec(func(s *zarr.ArraySpec) { s.ShardShape, s.Format = []int64{4}, 2 }),
		"2 dimension names":            spec(func(s *zarr.ArraySpec) { s.DimensionNames = []string{"y", "x"} }),
	} {
		mentions(t, err, want)
	}
	sameContents(t, testkit.Contents(t, s), before)
}

func TestANewArrayNeverShowsOldChunks(t *testing.T) {
	s := storeOf(t, map[string]string{"a/c/1": "left over", "a/notes.txt": "harmless"})
	mentions(t, second(zarr.CreateArray(t.Context(), s, "a", pairs(3))), "a/c/1 already exists")
	check(t, s.Delete(t.Context(), "a/c/1", store.Condition{}))
	ok(zarr.CreateArray(t.Context(), s, "a", pairs(3)))(t)
}

func TestAChunkThatIsCutShortIsAnErrorAlsoWhereItsStartWouldDo(t *testing.T) {
	for _, compressor := range []string{
		`{"name":"numcodecs.lz4","configuration":{}}`, `{"name":"zstd","configuration":{"level":1,"checksum":false}}`,
		`{"name":"blosc","configuration":{"cname":"lz4","clevel":1,"shuffle":"shuffle","typesize":4,"blocksize":0}}`,
	} {
		s := memstore.New()
		a := create(t, s, "", document("[200000]", "[200000]", littleEndian+","+compressor))
		check(t, zarr.Write(t.Context(), a, count(200000)))
		chunk := testkit.Contents(t, s)["c/0"]
		put(t, s, "c/0", chunk[:len(chunk)*2/3])
		mentions(t, second(zarr.Read[int32](t.Context(), a, zarr.Span(0, 10))), "c/0")
	}
}
