package zarr_test

import (
	"math/rand/v2"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/filestore"
)

// peakMemory returns how far do raises the memory that Go holds from the system, garbage included.
func peakMemory(do func()) uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	held := func() uint64 {
		metrics.Read(samples)
		return samples[0].Value.Uint64() - samples[1].Value.Uint64()
	}
	debug.FreeOSMemory()
	debug.FreeOSMemory() // pools last through one collection
	before, peak := held(), make(chan uint64)
	go func() {
		for most, tick := before, time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				most = max(most, held())
			case peak <- most:
				return
			}
		}
	}()
	do()
	return <-peak - before
}

// BenchmarkWriter stores 1 GiB of noisy frames. peak-MiB is beside the caller's values, and is to stay under 256.
func BenchmarkWriter(b *testing.B) {
	const frame = 2048 * 2048
	frames, volumes := []int64{0, 2048, 2048}, []int64{0, 2, 16, 2048, 2048}
	for _, c := range []struct {
		name                  string
		shape, chunks, shards []int64
		atOnce                int
	}{
		{"frames/default", frames, nil, nil, 1},
		{"frames/cubes", frames, []int64{64, 64, 128}, nil, 1},
		{"frames/chunks=32MiB", frames, []int64{4, 2048, 2048}, nil, 1},
		{"frames/shards=64MiB", frames, []int64{1, 512, 512}, []int64{8, 2048, 2048}, 1},
		{"frames/row=128MiB", frames, []int64{1, 512, 512}, []int64{16, 1024, 2048}, 1},
		{"frames/row=256MiB", frames, []int64{1, 512, 512}, []int64{32, 1024, 1024}, 1},
		{"frames/shards=512MiB", frames, []int64{1, 512, 512}, []int64{64, 2048, 2048}, 1},
		{"volumes/default", volumes, nil, nil, 32},
		{"volumes/shards=64MiB", volumes, []int64{1, 1, 1, 512, 512}, []int64{1, 1, 8, 2048, 2048}, 32},
		{"volumes/shards=256MiB", volumes, []int64{1, 1, 1, 512, 512}, []int64{1, 2, 16, 2048, 2048}, 32},
		{"volumes/frames", volumes, nil, nil, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			ctx, rng, values := b.Context(), rand.New(rand.NewPCG(1, 1)), make([]uint16, c.atOnce*frame)
			for i := range values {
				values[i] = uint16(rng.Uint32() >> 20)
			}
			b.SetBytes(128 * 2 * frame)
			var peak uint64
			for b.Loop() {
				s := ok(filestore.Open(b.TempDir()))(b)
				a := ok(zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: c.shape, ChunkShape: c.chunks, ShardShape: c.shards, DataType: dtype.Uint16}))(b)
				peak = max(peak, peakMemory(func() {
					w := ok(zarr.NewWriter[uint16](ctx, a, 0))(b)
					for range 128 / c.atOnce {
						check(b, w.Write(ctx, values))
					}
					check(b, w.Close(ctx))
				}))
			}
			b.ReportMetric(float64(peak>>20), "peak-MiB")
		})
	}
}
