package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// A line is an array of 48 elements in three objects. The first two are stored, and c/2 is not.
// Each of its operations checks the values, and that it made exactly the given requests.
type line struct {
	*engine.Array
	t      *testing.T
	bucket *bucket
	codecs []string
	flat   []int32
}

// cells divides an object into four cells of 4 elements and 20 bytes. The index follows in bytes 80-143.
var cells = shard([]int64{4}, "end", plain, checksum)

func newLine(t *testing.T, codecs ...string) *line {
	l := &line{t: t, bucket: newBucket(), codecs: codecs, flat: slices.Repeat([]int32{fill}, 48)}
	l.Array = newArray(t, l.bucket, []int64{48}, []int64{16}, codecs...)
	for i := range 32 {
		l.flat[i] = int32(100 + i)
	}
	check(t, l.Write(t.Context(), span(0, 32), valuesOf(l.flat[:32])))
	l.made("put c/0", "put c/1")
	return l
}

func span(from, to int64) nd.Selection {
	return nd.Box{Origin: []int64{from}, Shape: []int64{to - from}}.Selection()
}

func (l *line) made(requests ...string) {
	l.t.Helper()
	if !slices.Equal(l.bucket.log, requests) {
		l.t.Errorf("the requests were\n\t%s\nwant\n\t%s", strings.Join(l.bucket.log, "\n\t"), strings.Join(requests, "\n\t"))
	}
	l.bucket.log = nil
}

func (l *line) read(sel nd.Selection, requests ...string) {
	l.t.Helper()
	got := make([]int32, sel.Len())
	check(l.t, l.Read(l.t.Context(), sel, valuesOf(got)))
	for i, value := range got {
		if at := sel.Dims[0].Start + int64(i)*sel.Dims[0].Step; value != l.flat[at] {
			l.t.Errorf("element %d reads as %d, want %d", at, value, l.flat[at])
		}
	}
	l.made(requests...)
}

func (l *line) set(a *engine.Array, sel nd.Selection, value int32) error {
	part := l.flat[sel.Dims[0].Start:][:sel.Len()]
	for i := range part {
		part[i] = value
	}
	return a.Write(l.t.Context(), sel, valuesOf(part))
}

func (l *line) write(sel nd.Selection, value int32, requests ...string) {
	l.t.Helper()
	check(l.t, l.set(l.Array, sel, value))
	l.made(requests...)
}

// rivalWrites has another writer, whose requests are not logged, get ahead of a request.
func (l *line) rivalWrites(sel nd.Selection, value int32, request string) {
	rival := newArray(l.t, l.bucket.Store, l.Shape, []int64{16}, l.codecs...)
	l.bucket.before = map[string]func(){request: func() { check(l.t, l.set(rival, sel, value)) }}
}

func TestAReadAsksOnceForEachChunkThatItTouches(t *testing.T) {
	l := newLine(t, plain, zstd)
	l.read(span(3, 4), "get c/0")
	l.read(span(15, 17), "get c/0", "get c/1")
	l.read(span(0, 48), "get c/0", "get c/1", "get c/2")
	l.read(span(5, 5))
}

func TestAnUncompressedChunkIsReadInPart(t *testing.T) {
	newLine(t, plain).read(span(2, 5), "get c/0 bytes 8-19")
}

func TestPartOfAShardTakesItsIndexAndThenItsCells(t *testing.T) {
	l := newLine(t, cells)
	l.read(span(5, 6), "get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged")
	l.read(span(5, 9), "get c/0 bytes -64", "get c/0 bytes 20-59 if unchanged")
	l.read(span(33, 34), "get c/2 bytes -64")

	l = newLine(t, shard([]int64{4}, "start", plain, checksum))
	l.read(span(5, 6), "get c/0 bytes 0-63", "get c/0 bytes 84-103 if unchanged")
}

func TestAShardWhoseCellsAreAllNeededTakesOneRequest(t *testing.T) {
	l := newLine(t, cells)
	l.read(span(0, 16), "get c/0")
	l.read(span(3, 13), "get c/0")
}

func TestCellsShareARequestAcrossAGapThatTheStoreFindsCheap(t *testing.T) {
	l := newLine(t, cells)
	firstAndThird := nd.Selection{Dims: []nd.Dim{{Step: 8, Count: 2, Stride: 1}}}
	l.bucket.caps.JoinGap = 19
	l.read(firstAndThird, "get c/0 bytes -64", "get c/0 bytes 0-19 if unchanged", "get c/0 bytes 40-59 if unchanged")
	l.bucket.caps.JoinGap = 20
	l.read(firstAndThird, "get c/0 bytes -64", "get c/0 bytes 0-59 if unchanged")
}

func TestAnAbsentCellTakesNoRequest(t *testing.T) {
	l := newLine(t, cells)
	l.write(span(4, 8), fill, "get c/0", "put c/0 if unchanged")
	l.read(span(4, 8), "get c/0 bytes -64")
}

func TestEachLevelOfShardsAddsOneRequest(t *testing.T) {
	// An inner shard has two cells of 20 bytes and an index of 32.
	l := newLine(t, shard([]int64{8}, "end", cells))
	l.read(span(13, 14), "get c/0 bytes -32", "get c/0 bytes 112-143 if unchanged", "get c/0 bytes 92-111 if unchanged")
}

func TestWhichCodecsBesideAShardKeepPartialReads(t *testing.T) {
	partial := []string{"get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged"}
	newLine(t, transpose(0), cells).read(span(5, 6), partial...)
	newLine(t, elementwise, cells).read(span(5, 6), partial...)
	newLine(t, delta, cells).read(span(5, 6), "get c/0")
	newLine(t, cells, zstd).read(span(5, 6), "get c/0")
}

func TestAReadStartsAgainIfTheShardChangesAfterItsIndex(t *testing.T) {
	l := newLine(t, cells)
	l.rivalWrites(span(0, 4), fill, "get c/0 bytes 20-39 if unchanged") // which moves the second cell
	l.read(span(5, 6), "get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged", "get c/0 bytes -64", "get c/0 bytes 0-19 if unchanged")
}

func TestACacheKeepsIndexesAndChunksUntilAWrite(t *testing.T) {
	l := newLine(t, cells)
	l.Cache = engine.NewCache(1<<20, time.Hour)
	l.read(span(5, 6), "get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged")
	l.read(span(6, 7))
	l.read(span(9, 10), "get c/0 bytes 40-59 if unchanged")
	l.write(span(0, 16), 1, "put c/0")
	l.read(span(5, 6), "get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged")
}

func TestWhatAWriteAsksFor(t *testing.T) {
	for name, codecs := range map[string][]string{"chunks": {plain, zstd}, "shards": {cells}} {
		t.Run(name, func(t *testing.T) {
			l := newLine(t, codecs...)
			// A covered object is not read.
			l.write(span(0, 16), 1, "put c/0")
			// Any other is, and is replaced only if nobody else has done so.
			l.write(span(17, 18), 2, "get c/1", "put c/1 if unchanged")
			l.write(span(33, 34), 3, "get c/2", "put c/2 if absent")
			// The same bytes are not stored again.
			l.write(span(17, 18), 2, "get c/1")
			// An object of only fill is not kept.
			l.write(span(0, 16), fill, "delete c/0")
			l.write(span(33, 34), fill, "get c/2", "delete c/2 if unchanged")
			l.write(span(33, 34), fill, "get c/2")
			l.read(span(0, 48), "get c/0", "get c/1", "get c/2")
		})
	}
}

func TestFillIsStoredOnRequestOrWhereADeleteCouldLoseAWrite(t *testing.T) {
	l := newLine(t, plain)
	l.bucket.caps.ConditionalDelete = false
	l.write(span(0, 8), fill, "get c/0", "put c/0 if unchanged")
	l.write(span(8, 16), fill, "get c/0", "put c/0 if unchanged")
	l.KeepFill = true
	l.write(span(32, 48), fill, "put c/2")
}

func TestAWriteThatLosesARaceMergesAgain(t *testing.T) {
	l := newLine(t, cells)
	l.rivalWrites(span(9, 10), 1, "put c/0 if unchanged")
	l.write(span(5, 6), 2, "get c/0", "put c/0 if unchanged", "get c/0", "put c/0 if unchanged")
	l.read(span(0, 16), "get c/0")
}

func TestWithoutConditionsOnlyWholeObjectsAreWritten(t *testing.T) {
	l := newLine(t, cells)
	l.bucket.caps.ConditionalPut, l.bucket.caps.ConditionalDelete = false, false
	l.write(span(0, 16), 1, "put c/0")
	if err := l.Write(t.Context(), span(0, 17), valuesOf(make([]int32, 17))); !errors.Is(err, fault.ErrUnsafe) {
		t.Errorf("got the error %v", err)
	}
	l.made()
	l.Unsafe = true
	l.write(span(16, 17), 1, "get c/1", "put c/1")
}

func TestADamagedObjectIsNamedAndACoveringWriteRepairsIt(t *testing.T) {
	l := newLine(t, cells)
	check(t, l.bucket.Store.Put(t.Context(), "c/1", strings.NewReader("short"), store.Condition{}))
	var corrupt *fault.Corrupt
	if err := l.Read(t.Context(), span(16, 32), valuesOf(make([]int32, 16))); !errors.As(err, &corrupt) || corrupt.Key != "c/1" {
		t.Errorf("got the error %v", err)
	}
	l.made("get c/1")
	l.write(span(16, 32), 1, "put c/1")
	l.read(span(16, 32), "get c/1")
}

func TestACacheJoinsRequestsAlsoAcrossTheChunksThatItHas(t *testing.T) {
	l := newLine(t, cells)
	l.Cache = engine.NewCache(1<<20, 0)
	l.read(span(0, 16), "get c/0")
	l.read(span(0, 16))
	l.read(span(21, 22), "get c/1 bytes -64", "get c/1 bytes 20-39 if unchanged")
	l.read(span(16, 28), "get c/1 bytes 0-59 if unchanged")

	l.Cache.Clear()
	l.read(span(0, 1), "get c/0 bytes -64", "get c/0 bytes 0-19 if unchanged")
	l.read(span(0, 12), "get c/0 bytes 20-59 if unchanged")
}

func TestAKeptIndexIsUsedOnlyWhereARequestConfirmsIt(t *testing.T) {
	l := newLine(t, cells)
	l.Cache = engine.NewCache(0, 0)
	rival := newArray(t, l.bucket.Store, l.Shape, []int64{16}, cells)
	l.read(span(5, 6), "get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged")
	l.read(span(5, 6), "get c/0 bytes 20-39 if unchanged")

	check(t, l.set(rival, span(0, 4), fill)) // which moves the second cell
	l.read(span(5, 6), "get c/0 bytes 20-39 if unchanged", "get c/0 bytes -64", "get c/0 bytes 0-19 if unchanged")
	// The kept index says that the first cell is absent.
	check(t, l.set(rival, span(0, 4), 1))
	l.read(span(0, 1), "get c/0 bytes -64", "get c/0 bytes 0-19 if unchanged")

	l.write(span(5, 6), 2, "get c/0", "put c/0 if unchanged")
	l.read(span(5, 6), "get c/0 bytes -64", "get c/0 bytes 20-39 if unchanged")
	check(t, l.set(rival, span(0, 16), fill))
	l.read(span(5, 6), "get c/0 bytes 20-39 if unchanged", "get c/0 bytes -64")
}

func TestNoIndexIsKeptUnderAVersionThatMayNotShowAChange(t *testing.T) {
	for _, weaken := range []func(*store.Object){
		func(o *store.Object) { o.Strong = false },
		func(o *store.Object) { o.Version = "" },
	} {
		l := newLine(t, cells)
		l.Cache, l.bucket.after = engine.NewCache(0, 0), weaken
		for range 2 {
			check(t, l.Read(t.Context(), span(5, 6), valuesOf(make([]int32, 1))))
		}
		if len(l.bucket.log) != 4 {
			t.Errorf("the requests were %q", l.bucket.log)
		}
	}
}

func TestRegionsShareTheirRequests(t *testing.T) {
	l := newLine(t, cells)
	got := make([]int32, 4)
	var regions engine.Regions
	for i, at := range []int64{9, 5, 6, 17} {
		regions = append(regions, engine.Region{Selection: span(at, at+1), Values: valuesOf(got[i : i+1])})
	}
	check(t, l.ReadRegions(t.Context(), regions))
	l.made("get c/0 bytes -64", "get c/0 bytes 20-59 if unchanged", "get c/1 bytes -64", "get c/1 bytes 0-19 if unchanged")
	if want := []int32{109, 105, 106, 117}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	slices.Reverse(got)
	check(t, l.WriteRegions(t.Context(), regions))
	l.made("get c/0", "put c/0 if unchanged", "get c/1", "put c/1 if unchanged")
}
