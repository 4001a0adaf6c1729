package engine_test

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// Whatever the layout, the store and the budget, an array behaves as a slice in memory.
// What it has stored then depends on the values alone, and not on the writes that led to them.
func TestAnyNestingOfShardsBehavesAsAFlatArray(t *testing.T) {
	proptest.Check(t, 300, func(t *proptest.T) {
		ctx := t.Context()
		shape, chunks := drawShapes(t)
		codecs := drawCodecs(t, chunks, t.IntN(4))
		a := newArray(t, drawStore(t), shape, chunks, codecs...)
		if t.OneIn(2) {
			a.Budget = budget.New(1+t.IntN(4), 1+t.IntN(4), t.Between(1, 4000))
		}
		if t.OneIn(3) {
			a.Cache = engine.NewCache(t.Between(1, 1<<16), time.Hour)
		}
		flat := slices.Repeat([]int32{fill}, nd.Whole(shape).Len())

		write := func(value func() int32) {
			regions, offsets := drawRegions(t, shape)
			for i, region := range regions {
				for place, offset := range offsets[i] {
					flat[offset] = value()
					buffer.As[int32](region.Values.Bytes)[place] = flat[offset]
				}
			}
			check(t, a.WriteRegions(ctx, regions))
		}
		last := int32(fill)
		next := func() int32 {
			last++
			return last
		}
		t.Repeat(map[string]func(*rapid.T){
			"read":             func(*rapid.T) { readRegions(t, flat, a) },
			"write fill":       func(*rapid.T) { write(func() int32 { return fill }) },
			"write new values": func(*rapid.T) { write(next) },
		})

		all := make([]int32, len(flat))
		check(t, a.Read(ctx, nd.All(shape), valuesOf(all)))
		if !slices.Equal(all, flat) {
			t.Fatalf("the array holds %v, want %v", all, flat)
		}
		atOnce := newArray(t, memstore.New(), shape, chunks, codecs...)
		check(t, atOnce.Write(ctx, nd.All(shape), valuesOf(flat)))
		if got, want := testkit.Contents(t, a.Store), testkit.Contents(t, atOnce.Store); !maps.Equal(got, want) {
			t.Fatalf("the store holds %q, but one write gives %q", got, want)
		}
	})
}

func TestACacheNeverAddsARequest(t *testing.T) {
	proptest.Check(t, 300, func(t *proptest.T) {
		shape, chunks := drawShapes(t)
		codecs := drawCodecs(t, chunks, t.IntN(3))
		bare := newBucket()
		bare.caps.JoinGap = t.Between(0, 40)
		flat := make([]int32, nd.Whole(shape).Len())
		stored := t.IntN(len(flat) + 1)
		for i := range flat {
			flat[i] = fill
			if i < stored {
				flat[i] = int32(100 + i)
			}
		}
		check(t, newArray(t, bare.Store, shape, chunks, codecs...).Write(t.Context(), nd.All(shape), valuesOf(flat)))

		// No cache, one of only indexes, and one of chunks too.
		buckets := []*bucket{bare, {Store: bare.Store, caps: bare.caps}, {Store: bare.Store, caps: bare.caps}}
		var arrays []*engine.Array
		for i, cache := range []*engine.Cache{nil, engine.NewCache(0, 0), engine.NewCache(t.Between(1, 1<<16), 0)} {
			arrays = append(arrays, newArray(t, buckets[i], shape, chunks, codecs...))
			arrays[i].Cache = cache
		}
		for range 12 {
			readRegions(t, flat, arrays...)
			for _, b := range buckets[1:] {
				if len(b.log) > len(bare.log) {
					t.Fatalf("with a cache the requests are %q, and without %q", b.log, bare.log)
				}
				b.log = nil
			}
			bare.log = nil
		}
	})
}

// readRegions reads the same regions from each array, and compares them with flat.
func readRegions(t *proptest.T, flat []int32, arrays ...*engine.Array) {
	regions, offsets := drawRegions(t, arrays[0].Shape)
	for _, a := range arrays {
		for _, region := range regions {
			clear(region.Values.Bytes)
		}
		check(t, a.ReadRegions(t.Context(), regions))
		for i, region := range regions {
			for place, got := range buffer.As[int32](region.Values.Bytes) {
				if offset := offsets[i][place]; got != flat[offset] {
					t.Fatalf("element %d reads as %d, want %d", offset, got, flat[offset])
				}
			}
		}
	}
}

func drawShapes(t *proptest.T) (shape, chunks []int64) {
	shape = make([]int64, t.Between(1, 3))
	chunks = make([]int64, len(shape))
	for i := range shape {
		shape[i] = t.Between(1, []int64{0, 40, 14, 7}[len(shape)])
		chunks[i] = []int64{4, 6, 8, 12, 1, 3}[t.IntN(6)]
	}
	return shape, chunks
}

// drawRegions returns one region or a few, which may overlap, with the offsets of each.
func drawRegions(t *proptest.T, shape []int64) (regions engine.Regions, offsets [][]int64) {
	for len(regions) == 0 || len(regions) < 5 && t.OneIn(2) {
		sel, at := drawSelection(t, shape)
		regions = append(regions, engine.Region{Selection: sel, Values: valuesOf(make([]int32, len(at)))})
		offsets = append(offsets, at)
	}
	return regions, offsets
}

// drawCodecs returns a chain with depth shards inside each other, and any codecs around each.
func drawCodecs(t *proptest.T, shape []int64, depth int) (codecs []string) {
	for t.OneIn(3) {
		switch t.IntN(4) {
		case 0:
			codecs = append(codecs, elementwise)
		case 1:
			codecs = append(codecs, delta)
		default:
			order := t.Perm(len(shape))
			codecs = append(codecs, transpose(order...))
			shape = nd.Permute(shape, order)
		}
	}
	if depth == 0 {
		codecs = append(codecs, []string{plain, bigEndian}[t.IntN(2)])
	} else {
		cell := slices.Clone(shape)
		for i := range cell {
			if parts := t.Between(1, 3); cell[i]%parts == 0 {
				cell[i] /= parts
			}
		}
		codecs = append(codecs, shard(cell, []string{"end", "start"}[t.IntN(2)], drawCodecs(t, cell, depth-1)...))
	}
	if t.OneIn(4) {
		codecs = append(codecs, []string{checksum, zstd}[t.IntN(2)])
	}
	return codecs
}

func drawStore(t *proptest.T) store.Store {
	if !t.OneIn(2) {
		return memstore.New()
	}
	b := newBucket()
	b.caps.JoinGap = t.Between(0, 40)
	if t.OneIn(2) {
		b.after = func(o *store.Object) {
			data, err := io.ReadAll(o.Body)
			check(t, err)
			o.Body = storekit.Cut(localFile{bytes.NewReader(data)}, nil, o.Length, "", store.Range{}).Body
		}
	}
	return b
}

// A localFile can be read while its object is replaced.
type localFile struct{ io.ReaderAt }

func (localFile) OutlivesName() bool { return true }

// drawSelection also returns, for each place in the buffer, the element's offset in the flat array.
func drawSelection(t *proptest.T, shape []int64) (nd.Selection, []int64) {
	sel := nd.All(shape)
	offsets := []int64{0}
	stride := int64(1)
	for axis, length := range slices.Backward(shape) {
		d := &sel.Dims[axis]
		d.Stride = int64(len(offsets))
		var picked []int64
		if t.OneIn(5) {
			d.Count = t.Between(1, min(length, 5))
			d.Points = &nd.Points{Axes: []int{axis}}
			for i, at := range t.Perm(int(length))[:d.Count] {
				picked = append(picked, int64(at))
				d.Points.Places = append(d.Points.Places, int64(i)*d.Stride)
			}
			d.Points.Coords = picked
		} else {
			if t.OneIn(2) {
				d.Start, d.Step = t.Int64N(length), max(t.Between(0, 3), 1)
				d.Count = t.Between(1, (length-d.Start-1)/d.Step+1)
			}
			for i := range d.Count {
				picked = append(picked, d.Start+i*d.Step)
			}
		}
		t.Logf("axis %d: %v", axis, picked)
		var longer []int64
		for _, at := range picked {
			for _, inner := range offsets {
				longer = append(longer, at*stride+inner)
			}
		}
		offsets = longer
		stride *= length
	}
	return sel, offsets
}
