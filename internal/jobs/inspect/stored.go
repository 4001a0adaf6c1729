package inspect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const (
	// Asking for this few objects is cheaper than a listing, which may be long.
	fewObjects = 64

	// maxPlaces bounds the objects that are asked for one by one, and the chunks of one shard.
	maxPlaces = 1 << 26
)

// requests returns how many objects of an array to work on at once.
func requests(a *core.Array) int {
	if n := a.Store.Capabilities().Concurrency; n > 0 {
		return max(n, runtime.GOMAXPROCS(0))
	}
	return max(8, 2*runtime.GOMAXPROCS(0))
}

// cannotList reports whether a listing failed in a way that still lets objects be read.
func cannotList(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission)
}

// errUnlisted is the error of a listing that was refused from the start.
var errUnlisted = errors.New("the store cannot list")

// A visitor is given a stored object, or one that could not be asked for and why.
type visitor func(context.Context, core.Object, error) error

// list visits everything in an array's folder, several objects at once.
func list(ctx context.Context, a *core.Array, visit visitor) error {
	var failure error
	objects := func(yield func(core.Object) bool) {
		first := true
		for o, err := range a.Objects(ctx) {
			if failure = err; first && cannotList(err) {
				failure = errUnlisted
			}
			if first = false; err != nil || !yield(o) {
				return
			}
		}
	}
	if err := each(ctx, requests(a), objects, func(ctx context.Context, o core.Object) error { return visit(ctx, o, nil) }); err != nil {
		return err
	}
	return failure
}

// probe visits the stored objects that hold picked elements, by asking for each.
func probe(ctx context.Context, a *core.Array, picks index.Picks, visit visitor) error {
	if slices.Contains(picks.Shape(), 0) {
		return nil
	} else if !touchesAtMost(a.Grid, picks, maxPlaces) {
		return fmt.Errorf("%w, and %w", errUnlisted, fault.Limit("the number of chunks to ask for", maxPlaces))
	}
	parts := picks.Selection().Split(a.Grid)
	cells := func(yield func([]int64) bool) {
		var part nd.Part
		for i := range parts.Len() {
			if parts.At(i, &part); !yield(slices.Clone(part.Coords)) {
				return
			}
		}
	}
	return each(ctx, requests(a), cells, func(ctx context.Context, coords []int64) error {
		got, err := storekit.Stat(ctx, a.Store, a.Keys.Key(coords))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		o := core.Object{Entry: store.Entry{Key: a.StoredKey(coords), Size: got.Size}, IsChunk: true, Coords: coords, Inside: true}
		return visit(ctx, o, err)
	})
}

// touchesAtMost reports whether the picked elements surely lie in at most n cells.
func touchesAtMost(grid nd.Grid, picks index.Picks, n int64) bool {
	counts := make([]int64, len(picks))
	for i, p := range picks {
		if counts[i] = p.Count; p.Width == 0 && p.Count > 0 {
			across := grid[p.Axis].Find(p.Start+(p.Count-1)*p.Step) - grid[p.Axis].Find(p.Start)
			counts[i] = min(p.Count, max(across, -across)+1)
		}
	}
	return fits(counts, n)
}

// extent returns the part of an object that lies within the array.
func extent(a *core.Array, o core.Object) box {
	origin := a.Grid.Cell(o.Coords).Origin
	return box{origin, a.Grid.Clip(nil, o.Coords, a.Shape)}
}

// storedChunks returns the chunks that are stored of an object with the given extent.
// It reads only indexes. A box lasts until the next is yielded.
func storedChunks(ctx context.Context, a *core.Array, object box) (iter.Seq[box], error) {
	if !a.Sharded() {
		return slices.Values([]box{object}), nil
	}
	shape := a.ChunkShape()
	corners := core.Corners(object.origin, object.shape, nd.Regular(shape))
	if !fits(corners.Shape(), maxPlaces) {
		return nil, fault.Limit("the number of chunks in a shard", maxPlaces)
	}
	places, err := a.Engine.Locate(ctx, corners.Selection())
	return func(yield func(box) bool) {
		chunk, counts := box{make([]int64, len(shape)), shape}, corners.Shape()
		for i, place := range places {
			if !place.Stored {
				continue
			}
			unravel(chunk.origin, int64(i), counts)
			for axis, cell := range chunk.origin {
				chunk.origin[axis] = object.origin[axis] + cell*shape[axis]
			}
			if !yield(chunk) {
				return
			}
		}
	}, err
}

// pieceShape returns the shape in which an object is taken: whole, unless it is a
// large shard, whose empty parts are worth skipping.
func (j *job) pieceShape(a *core.Array, object []int64) []int64 {
	limit := j.limit(a.Type)
	if !a.Sharded() || fits(object, limit) {
		return object
	}
	chunk := a.ChunkShape()
	shape := index.Box(nil, object).BlockShape(nd.Regular(chunk), limit)
	for axis := range shape {
		if shape[axis] < object[axis] {
			shape[axis] -= shape[axis] % chunk[axis]
		}
	}
	return shape
}

// eachPiece calls do for the parts of an object that hold the given chunks, several at once.
func (j *job) eachPiece(ctx context.Context, a *core.Array, object box, chunks iter.Seq[box], do func(context.Context, box) error) error {
	shape := j.pieceShape(a, object.shape)
	if slices.Equal(shape, object.shape) {
		return do(ctx, object)
	}
	c := newCover(object, shape)
	for chunk := range chunks {
		c.add(chunk)
	}
	return each(ctx, runtime.GOMAXPROCS(0), c.boxes(), do)
}
