package ome_test

import (
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store/filestore"
)

const (
	side  = 2048
	stack = 2 * 16 // the frames of a time point
)

// noisyFrames returns a time point of a camera: a gradient under shot noise.
var noisyFrames = sync.OnceValue(func() []uint16 {
	values, noise := make([]uint16, stack*side*side), rand.New(rand.NewPCG(1, 1))
	for i := range values {
		values[i] = uint16(float64(1000+i%side/4) + 40*noise.NormFloat64())
	}
	return values
})

var cameras = []struct {
	name   string
	change func(*ome.Spec)
}{
	{"default", func(*ome.Spec) {}},
	{"halving z", func(s *ome.Spec) { s.Axes[2].Spacing = 1 }},
	{"four channels in turn", func(s *ome.Spec) {
		s.Axes[1].Length, s.Axes[2].Length, s.Axes[2].Spacing, s.Order = 4, 8, 1, []string{"t", "z", "c"}
	}},
	{"deep shards", func(s *ome.Spec) { s.ShardShape = []int64{1, 1, 16, side, side} }},
	{"deep chunks", func(s *ome.Spec) { s.ChunkShape = []int64{1, 1, 8, 256, 256} }},
	{"v2", func(s *ome.Spec) { s.Format = 2 }},
}

// record streams time points into a folder, with three levels.
func record(b *testing.B, folder string, points int, change func(*ome.Spec)) {
	spec := specOf("tczyx", 0, 2, 16, side, side)
	spec.Levels, spec.Axes[2].Spacing = 3, 10
	change(&spec)
	s := ok(ome.NewStream[uint16](b.Context(), ok(filestore.Open(folder))(b), "", spec))(b)
	for n := range points * stack {
		must(b, s.Write(b.Context(), noisyFrames()[n%stack*side*side:][:side*side]))
	}
	must(b, s.Close(b.Context()))
}

// BenchmarkStream reports the rate of a stream with three levels, and as "of-Write" its ratio to the rate at
// which zarr.Write stores the finest level alone, a time point at a time. The target is two thirds.
func BenchmarkStream(b *testing.B) {
	const points = 4
	noisyFrames()
	for _, camera := range cameras {
		b.Run(camera.name, func(b *testing.B) {
			ctx, folder := b.Context(), b.TempDir()
			where := ok(filestore.Open(folder))(b)
			var writing time.Duration
			b.SetBytes(points * stack * side * side * 2)
			for b.Loop() {
				record(b, folder, points, camera.change)

				b.StopTimer()
				document := ok(zarr.OpenArray(ctx, where, "0"))(b).Document()
				must(b, os.RemoveAll(folder))
				alone := ok(ok(zarr.CreateNode(ctx, where, "", document))(b).AsArray())(b)
				began := time.Now()
				for t := range int64(points) {
					must(b, zarr.Write(ctx, alone, noisyFrames(), zarr.At(t)))
				}
				writing += time.Since(began)
				must(b, os.RemoveAll(folder))
				b.StartTimer()
			}
			b.ReportMetric(writing.Seconds()/b.Elapsed().Seconds(), "of-Write")
		})
	}
}

// BenchmarkStreamMemory reports the most that Go has taken from the system for a stream, garbage
// included, where the bound is 256 MiB.
func BenchmarkStreamMemory(b *testing.B) {
	noisyFrames()
	// The collector would let garbage grow as large as the frames, which a camera does not hold.
	defer debug.SetGCPercent(debug.SetGCPercent(100 * 128 / (128 + 256)))
	taken := func() float64 {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		metrics.Read(samples)
		return float64(samples[0].Value.Uint64()-samples[1].Value.Uint64()) / (1 << 20)
	}
	for _, camera := range cameras {
		b.Run(camera.name, func(b *testing.B) {
			runtime.GC() // pools are empty after the second
			debug.FreeOSMemory()
			before := taken()
			var peak float64
			done := make(chan struct{})
			var watcher sync.WaitGroup
			watcher.Go(func() {
				for tick := time.Tick(5 * time.Millisecond); ; peak = max(peak, taken()) {
					select {
					case <-tick:
					case <-done:
						return
					}
				}
			})
			for folder := b.TempDir(); b.Loop(); must(b, os.RemoveAll(folder)) {
				record(b, folder, 3, camera.change)
			}
			close(done)
			watcher.Wait()
			b.ReportMetric(peak-before, "peak-MiB")
		})
	}
}
