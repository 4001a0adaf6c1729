package rechunk

import (
	"github.com/zarr/zarr/internal/format/chain"
)

// workspace returns about what the compressors of a chain need to encode a chunk of the given size.
func workspace(c *chain.Chain, chunk float64) float64 {
	return float64(c.Workspace(int64(min(chunk, 1<<56))))
}
