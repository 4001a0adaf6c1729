package codec

// A Config names a codec and its settings, as a Zarr v3 document does. A codec of
// numcodecs has "numcodecs." before its id. In a v2 array it is translated.
type Config struct {
	Name          string         `json:"name"`
	Configuration map[string]any `json:"configuration,omitempty"`
}

// Zstd is the zstd compressor, with a checksum. Levels go up to 22; 0 is the default, 3.
func Zstd(level int) Config {
	return Config{"zstd", map[string]any{"level": level, "checksum": true}}
}

// Gzip is the gzip compressor, at a level from 0 to 9.
func Gzip(level int) Config { return Config{"gzip", map[string]any{"level": level}} }

// A Shuffle is how blosc rearranges the bytes before it compresses them.
type Shuffle string

// The shuffles of blosc.
const (
	NoShuffle   Shuffle = "noshuffle"
	ByteShuffle Shuffle = "shuffle"
	BitShuffle  Shuffle = "bitshuffle"
)

// Blosc is the blosc compressor, at a level from 0 to 9. method is "lz4", "lz4hc",
// "blosclz", "zstd", "zlib" or "snappy".
func Blosc(method string, level int, shuffle Shuffle) Config {
	return Config{"blosc", map[string]any{"cname": method, "clevel": level, "shuffle": shuffle}}
}

// Transpose is the filter that stores axis order[i] of a chunk as its axis i.
func Transpose(order ...int) Config {
	return Config{"transpose", map[string]any{"order": append([]int{}, order...)}}
}

// BitRound is the filter that keeps the given number of a float's mantissa bits, so
// that it compresses better.
func BitRound(keep int) Config { return Config{"bitround", map[string]any{"keepbits": keep}} }
