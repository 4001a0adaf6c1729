package refstore

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// A grid numbers the chunks of an array in C order, whatever the array's own order is.
// Chunk n is row n % recordSize of partition n / recordSize.
type grid struct {
	array      string
	counts     []int64 // of chunks along each axis; a scalar has one axis
	chunks     int64
	separator  string
	recordSize int64
}

// A chunkRange is the chunks with the numbers from first up to, but without, end.
type chunkRange struct {
	grid       *grid
	first, end int64
}

func parseGrid(array string, zarray jsondoc.Object, recordSize int64) (*grid, error) {
	shape, hasShape := zarray.Get("shape").Listed().Ints()
	chunk, hasChunks := zarray.Get("chunks").Listed().Ints()
	malformed := errors.New(`its "shape" and "chunks" make no grid`)
	if !hasShape || !hasChunks || len(shape) != len(chunk) {
		return nil, malformed
	}
	g := &grid{array: array, chunks: 1, separator: ".", recordSize: recordSize}
	if separator, _ := zarray.Get("dimension_separator").Text(); separator == "/" {
		g.separator = separator
	}
	if len(shape) == 0 {
		shape, chunk = []int64{1}, []int64{1}
	}
	if slices.Contains(shape, 0) {
		g.counts, g.chunks = make([]int64, len(shape)), 0
		return g, nil
	}
	for i, length := range shape {
		if length < 0 || chunk[i] < 1 {
			return nil, malformed
		}
		count := (length-1)/chunk[i] + 1
		if g.chunks > math.MaxInt64/count {
			return nil, errors.New("it has too many chunks to number them")
		}
		g.counts = append(g.counts, count)
		g.chunks *= count
	}
	return g, nil
}

// number returns the number of the chunk with the given name, if the array has one.
func (g *grid) number(name string) (n int64, ok bool) {
	chunks, axes := g.startingWith(name)
	return chunks.first, axes == len(g.counts)
}

// inFolder returns the chunks below a subfolder of the array, which only the separator "/" makes.
func (g *grid) inFolder(name string) chunkRange {
	if chunks, axes := g.startingWith(name); g.separator == "/" && axes < len(g.counts) {
		return chunks
	}
	return chunkRange{grid: g}
}

// startingWith returns the chunks whose first coordinates are those in name, and how many those are.
// Both are empty unless the coordinates are in the grid, and spelled as in a key.
func (g *grid) startingWith(name string) (chunks chunkRange, axes int) {
	first, length := int64(0), g.chunks
	for part := range strings.SplitSeq(name, g.separator) {
		at, err := strconv.ParseUint(part, 10, 63)
		if err != nil || part[0] == '0' && part != "0" || axes == len(g.counts) || int64(at) >= g.counts[axes] {
			return chunkRange{grid: g}, 0
		}
		length /= g.counts[axes]
		first += int64(at) * length
		axes++
	}
	return chunkRange{g, first, first + length}, axes
}

// key returns the key of chunk n.
func (g *grid) key(n int64) string {
	key := append(make([]byte, 0, 64), storekit.Prefix(g.array)...)
	stride := g.chunks
	for i, count := range g.counts {
		if i > 0 {
			key = append(key, g.separator...)
		}
		stride /= count
		key = strconv.AppendInt(key, n/stride%count, 10)
	}
	return string(key)
}

// rows returns how many chunks belong to a partition.
func (g *grid) rows(partition int64) int64 {
	return min(g.recordSize, g.chunks-partition*g.recordSize)
}
