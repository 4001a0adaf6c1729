package icechunkstore

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"strings"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/stores/reference"
)

// The fields of the tables ArrayNodeData, DimensionShapeV2 and ManifestRef.
const (
	arrayShapeV1   field = 0
	arrayManifests field = 2
	arrayShape     field = 3

	dimensionChunks field = 1

	regionManifest field = 0
	regionExtents  field = 1
)

// maxRank bounds the work for each chunk. It is far above what any Zarr library allows.
const maxRank = 255

// An array knows which manifest holds each of its chunks.
type array struct {
	node    [8]byte
	grid    []int64 // the number of chunks on each axis; a manifest may still hold some that a resize has cut off
	keys    layout.Keys
	regions *regions
}

// newArray runs inside parse.
func newArray(node record, document []byte) (*array, error) {
	data := node.record(nodeData)
	a := &array{node: [8]byte(node.fixed(nodeID, 8))}
	doc, _ := jsondoc.Parse(document, reference.MaxJSONDepth) // whoever opens the array reports what is wrong
	if data.has(arrayShape) {
		axes := data.records(arrayShape)
		for i := range min(axes.len, maxRank+1) {
			a.grid = append(a.grid, int64(axes.at(i).uint32(dimensionChunks)))
		}
	} else {
		a.grid = gridOfVersion1(data, doc)
	}
	if len(a.grid) > maxRank {
		return nil, fmt.Errorf("an array has more than %d axes", maxRank)
	} else if shape := doc.Object().Get("shape"); shape.IsList() && len(shape.List()) != len(a.grid) {
		return nil, fmt.Errorf("an array has %d axes, and its document %d", len(a.grid), len(shape.List()))
	}
	// A manifest has only coordinates, and readers ask by the keys that the document gives them.
	encoding, _ := chain.ParseEntry(doc.Object().Get("chunk_key_encoding"), "")
	a.keys, _ = layout.KeysOf(encoding, len(a.grid))

	refs := data.records(arrayManifests)
	list := make([]region, refs.len)
	for i := range list {
		ref := refs.at(i)
		list[i].manifest = ref.id(regionManifest)
		list[i].extents, _ = ref.vector(regionExtents, 8)
	}
	a.regions = newRegions(list, len(a.grid))
	return a, nil
}

// gridOfVersion1 divides each axis by the length of a chunk, which says nothing of a grid that is not regular.
func gridOfVersion1(data record, doc jsondoc.Value) (grid []int64) {
	name, _ := doc.Object().Get("chunk_grid").Object().Get("name").Text()
	axes, _ := data.vector(arrayShapeV1, 16)
	for ; len(axes) > 0 && len(grid) <= maxRank; axes = axes[16:] {
		length, chunk, count := binary.LittleEndian.Uint64(axes), binary.LittleEndian.Uint64(axes[8:]), uint64(math.MaxUint32)
		if name == "regular" && chunk > 0 {
			count = min(count, length/chunk+min(length%chunk, 1))
		}
		grid = append(grid, int64(count))
	}
	return grid
}

// holder returns the region that a chunk is read from, or nil.
func (a *array) holder(coords []int64) *region {
	for axis, at := range coords {
		if at >= a.grid[axis] {
			return nil
		}
	}
	return a.regions.find(coords)
}

// find returns the chunk at a key in the array's folder.
func (a *array) find(ctx context.Context, from manifests, key string) (reference.Target, error) {
	coords, isChunk := a.keys.Coords(key)
	if !isChunk {
		return reference.Target{}, fs.ErrNotExist
	}
	r := a.holder(coords)
	if r == nil {
		return reference.Target{}, fs.ErrNotExist
	}
	m, chunks, err := from.open(ctx, r.manifest, a.node)
	if err != nil {
		return reference.Target{}, err
	}
	return m.find(chunks, coords)
}

// chunks yields what find would give, by keys in the array's folder. With topOnly, one stands for all in the folder "c".
func (a *array) chunks(ctx context.Context, from manifests, topOnly bool) iter.Seq2[reference.Item, error] {
	type loaded struct {
		*manifest
		region *region
		chunks []chunk
	}
	ahead := 4 // each takes a request, and memory that the cache may have given up
	if topOnly {
		ahead = 1
	}
	load := func(ctx context.Context, i int) (loaded, error) {
		m, chunks, err := from.open(ctx, a.regions.list[i].manifest, a.node)
		return loaded{m, &a.regions.list[i], chunks}, err
	}
	return func(yield func(reference.Item, error) bool) {
		var coords []int64
		for l, err := range budget.Ahead(ctx, ahead, len(a.regions.list), load) {
			if err != nil {
				yield(reference.Item{}, err)
				return
			}
			for _, c := range l.chunks {
				if coords = l.appendCoords(coords[:0], c); len(coords) != len(a.grid) || a.holder(coords) != l.region {
					continue
				}
				key := a.keys.Key(coords)
				target, err := l.target(c)
				if !yield(reference.Item{Key: key, Target: target}, err) || err != nil || topOnly && strings.HasPrefix(key, "c/") {
					return
				}
			}
		}
	}
}
