package foreign

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
)

type withGap struct {
	store.Store
	gap int64
}

func (s withGap) Capabilities() store.Capabilities { return store.Capabilities{JoinGap: s.gap} }

func TestAnyRangeOfASlabHasItsValuesAndThenZeros(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		shape := []int64{t.Between(1, 7), t.Between(1, 7), t.Between(1, 7)}[t.IntN(3):]
		rows := Rows{Offset: 3, Shape: shape, ElementSize: 2, ChunkShape: Slab(shape, t.Between(0, 200))}
		between := t.Between(0, 5)
		rows.Stride = rows.RowBytes() + between

		// The values count from 1, all else is 0xff, and the file ends with the last value.
		content, numbers := []byte{0xff, 0xff, 0xff}, map[string]uint16{}
		for at := range nd.Whole(shape).Positions() {
			if len(numbers) > 0 && int64(2*len(numbers))%rows.RowBytes() == 0 {
				content = append(content, slices.Repeat([]byte{0xff}, int(between))...)
			}
			numbers[nd.Format(at)] = uint16(len(numbers) + 1)
			content = binary.LittleEndian.AppendUint16(content, uint16(len(numbers)))
		}
		holder := withGap{testkit.Holding(t, map[string]string{"f": string(content)}), []int64{0, 3, 1 << 20}[t.IntN(3)]}
		f, _, err := OpenFile(t.Context(), holder, "f")
		testkit.Must(t, err)
		n, err := Array{Shape: shape, ChunkShape: rows.ChunkShape, Type: dtype.Uint16, Fill: element.Make(dtype.Uint16, 1)}.Node(Known[Chunks](rows, nil))
		testkit.Must(t, err)
		s := Present(Kind{}, f, n)

		for coords := range rows.All() {
			var want []byte
			for at := range nd.Regular(rows.ChunkShape).Cell(coords).Positions() {
				want = binary.LittleEndian.AppendUint16(want, numbers[nd.Format(at)])
			}
			r := store.Range{Offset: t.Between(0, int64(len(want))), Length: t.Between(0, 40)}
			offset, length := r.Clip(int64(len(want)))
			if got, err := testkit.ReadRange(t, s, string(n.appendKey(nil, coords)), r); err != nil || got != string(want[offset:][:length]) {
				t.Fatalf("bytes %v of the chunk at %v are %x with the error %v; all are %x", r, coords, got, err, want)
			}
		}
	})
}

func TestSlabsAreEven(t *testing.T) {
	for _, c := range []struct{ shape, want []int64 }{
		{[]int64{10, 10}, []int64{10, 10}},
		{[]int64{0, 10}, []int64{1, 10}},
		{[]int64{365, 10}, []int64{73, 10}},
		{[]int64{367, 10}, []int64{92, 10}},
		{[]int64{5, 3, 600}, []int64{1, 1, 600}},
		{[]int64{5, 2400}, []int64{1, 800}},
	} {
		if got := Slab(c.shape, 1000); !slices.Equal(got, c.want) {
			t.Errorf("%v has slabs of %v, want %v", c.shape, got, c.want)
		}
	}
}
