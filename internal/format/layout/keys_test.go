package layout

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/zarr/zarr/internal/testkit/proptest"
)

var anyKeys = rapid.Custom(func(t *rapid.T) Keys {
	return Keys{
		rank:      rapid.IntRange(0, 4).Draw(t, "rank"),
		prefix:    rapid.SampledFrom([]string{"c", ""}).Draw(t, "prefix"),
		Separator: rapid.SampledFrom([]string{"/", "."}).Draw(t, "separator"),
	}
})

func anyCoords(k Keys) *rapid.Generator[[]int64] {
	return rapid.SliceOfN(rapid.Int64Range(0, MaxLength), k.rank, k.rank)
}

func TestAKeyListsItsCoordinates(t *testing.T) {
	proptest.Check(t, 500, func(t *proptest.T) {
		k := anyKeys.Draw(t.T, "keys")
		coords := anyCoords(k).Draw(t.T, "coords")
		fields := strings.Fields(k.prefix)
		for _, coord := range coords {
			fields = append(fields, strconv.FormatInt(coord, 10))
		}
		want := strings.Join(fields, k.Separator)
		if want == "" {
			want = "0" // v2's one chunk of a scalar
		}
		if got := k.Key(coords); got != want {
			t.Fatalf("the key is %q, want %q", got, want)
		}
		if back, ok := k.Coords(want); !ok || !slices.Equal(back, coords) {
			t.Fatalf("%q stands for %v, %v", want, back, ok)
		}
	})
}

// Otherwise a listing would take a stray file for a chunk, or find one chunk twice.
func TestAChunkHasOneKey(t *testing.T) {
	proptest.Check(t, 500, func(t *proptest.T) {
		k := anyKeys.Draw(t.T, "keys")
		coords := anyCoords(k).Draw(t.T, "coords")
		key := k.Key(coords)
		at := rapid.IntRange(0, len(key)).Draw(t.T, "place")
		extra := rapid.SampledFrom([]string{"0", "7", "+", "-", " ", "/", ".", "c", "/0", ".0", ".tmp"}).Draw(t.T, "extra")
		got, ok := k.Coords(key[:at] + extra + key[at:])
		isDigit := extra == "0" || extra == "7"
		if ok && (!isDigit || slices.Equal(got, coords)) {
			t.Fatalf("%q with %q at %d is taken for %v", key, extra, at, got)
		}
	})
}
