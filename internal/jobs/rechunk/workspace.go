package rechunk

import (
	"math"
	"strings"

	"github.com/zarr/zarr/internal/format/chain"
)

// workspace returns about what the compressors of a chain need to encode a chunk of the given size.
func workspace(c *chain.Chain, chunk float64) (bytes float64) {
	for ; c != nil; c = inner(c) {
		for _, step := range c.Steps[c.Core+1:] {
			e, _ := chain.ParseEntry(step.Description, "")
			level, _ := e.Config.Object().Get("level").Int()
			switch strings.TrimPrefix(e.Name, "numcodecs.") {
			case "zstd":
				// Its tables double about every third level, and then with each.
				bytes += min(16*chunk, math.Exp2(21+float64(max(level-3, 0))/2.8+float64(max(level-19, 0))*0.6))
			case "lzma":
				bytes += min(12*chunk, 700<<20)
			case "bz2", "blosc":
				bytes += min(16*chunk, 8<<20)
			}
		}
	}
	return bytes
}
