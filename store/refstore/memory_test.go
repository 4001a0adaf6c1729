package refstore

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
)

// manyReferences returns a store whose refs.json has count references, as kerchunk spells them.
// It is on disk, so that the text is no part of the heap.
func manyReferences(t testing.TB, count, perFile int) store.Store {
	doc := bytes.NewBufferString(`{"version":1,"refs":{".zgroup":"{\"zarr_format\":2}"`)
	for i := range count {
		fmt.Fprintf(doc, `,"sst\/%d.%d.%d":["s3:\/\/bucket\/ocean\/daily\/sst.%07d.nc",%d,%d]`, i/1000, i/40%25, i%40, i/perFile, 8192+i%perFile*50000, 40000+i%9973)
	}
	doc.WriteString("}}")
	s, err := filestore.Open(t.TempDir(), filestore.NoSync())
	must(t, err)
	must(t, s.Put(t.Context(), "refs.json", bytes.NewReader(doc.Bytes()), store.Condition{}))
	return s
}

// heap returns the bytes of all objects, also those that await collection.
func heap() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	return heap()
}

// peakHeap returns the most that heap was seen to be while do ran.
func peakHeap(do func()) int64 {
	done, peak := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for tick := time.Tick(time.Millisecond); ; most = max(most, heap()) {
			select {
			case <-tick:
			case <-done:
				peak <- max(most, heap())
				return
			}
		}
	}()
	do()
	close(done)
	return <-peak
}

// BenchmarkOpenJSON reports the memory for each of a million references: at the peak, with
// the garbage, and what the store retains once it has been listed.
func BenchmarkOpenJSON(b *testing.B) {
	const count = 1_000_000
	for _, perFile := range []int{1000, 1} {
		b.Run(fmt.Sprintf("PerFile=%d", perFile), func(b *testing.B) {
			holder := manyReferences(b, count, perFile)
			var peak, retained int64
			for b.Loop() {
				b.StopTimer()
				before := liveHeap()
				b.StartTimer()
				var s *Store
				var err error
				peak = peakHeap(func() { s, err = Open(b.Context(), holder, "refs.json") }) - before
				b.StopTimer()
				must(b, err)
				for _, err := range s.List(b.Context(), "", store.ListOptions{}) {
					must(b, err)
				}
				retained = liveHeap() - before
				runtime.KeepAlive(s)
				b.StartTimer()
			}
			b.ReportMetric(float64(peak)/count, "peak-B/ref")
			b.ReportMetric(float64(retained)/count, "retained-B/ref")
		})
	}
}
