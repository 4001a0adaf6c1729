package blueprint_test

import (
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/blueprint"
)

func TestDefaultChunksAndShards(t *testing.T) {
	type lengths = []int64
	for _, c := range []struct {
		t                     dtype.Type
		shape, chunks, shards lengths
	}{
		{dtype.Uint16, lengths{}, lengths{}, lengths{}},
		{dtype.Uint16, lengths{100, 2, 16, 2048, 2048}, lengths{25, 2, 16, 16, 32}, lengths{100, 2, 16, 64, 128}},
		{dtype.Float32, lengths{365, 721, 1440}, lengths{46, 46, 90}, lengths{184, 184, 360}},

		// A large plane that grows has chunks of its own, and lies in one shard.
		{dtype.Uint16, lengths{0, 2, 16, 2048, 2048}, lengths{1, 1, 1, 512, 1024}, lengths{1, 1, 8, 2048, 2048}},
		{dtype.Uint16, lengths{0, 0, 2048, 2048}, lengths{1, 1, 512, 1024}, lengths{2, 1, 2048, 2048}},
		{dtype.Uint16, lengths{3, 0, 2048, 2048}, lengths{1, 1, 512, 1024}, lengths{3, 1, 2048, 2048}},
		{dtype.Uint16, lengths{0, 100, 512, 512}, lengths{1, 1, 512, 512}, lengths{1, 100, 512, 512}},
		{dtype.Uint8, lengths{0, 2048, 2048, 3}, lengths{1, 512, 512, 3}, lengths{1, 2048, 2048, 3}},
		{dtype.Float32, lengths{0, 721, 1440}, lengths{1, 361, 720}, lengths{4, 722, 1440}},
		{dtype.Float32, lengths{721, 1440, 0}, lengths{361, 720, 1}, lengths{722, 1440, 4}},
		{dtype.Float32, lengths{0, 37, 721, 1440}, lengths{1, 1, 361, 720}, lengths{1, 10, 722, 1440}},
		{dtype.Float32, lengths{0, 37, 90, 180}, lengths{1, 37, 45, 90}, lengths{4, 37, 90, 180}},
		{dtype.Float64, lengths{0, 1e6}, lengths{1, 125000}, lengths{2, 1e6}},

		// Small slices share a chunk.
		{dtype.Uint16, lengths{0, 64, 64}, lengths{32, 64, 64}, lengths{1024, 64, 64}},
		{dtype.Float64, lengths{0, 10}, lengths{1024, 10}, lengths{1024, 10}},
		{dtype.Float64, lengths{0, 0}, lengths{256, 128}, lengths{1024, 1024}},
		{dtype.String, lengths{0}, lengths{1024}, lengths{1024}},
	} {
		chunks := blueprint.AutoChunks(c.shape, c.t)
		if shards := blueprint.AutoShards(c.shape, chunks, c.t); !slices.Equal(chunks, c.chunks) || !slices.Equal(shards, c.shards) {
			t.Errorf("%v of %s: got %v in %v, want %v in %v", c.shape, c.t, chunks, shards, c.chunks, c.shards)
		}
	}
}
