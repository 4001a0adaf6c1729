package rechunk

import "github.com/zarr/zarr/internal/nd"

// A frame is a box as it lies in a buffer: in C order, perhaps with a gap after each slice.
type frame struct {
	nd.Box
	gap   int64 // in elements
	spare int   // elements after it, for coarser levels
}

// frame lays a tile out. If its slices were a multiple of a page apart, those of a chunk that
// crosses them would all fall in a few sets of the processor's cache, so it leaves a gap.
func (r *run) frame(b nd.Box) frame {
	const page, gap = 4096, 64
	if r.depth > 0 {
		return frame{Box: b, spare: int(r.coarseRoom(b.Shape))}
	}
	size := int64(r.To.Type.Size())
	if len(b.Shape) < 2 || size == 0 || size > gap || r.Mode != Values || r.array == nil || r.source.cell[0] >= r.To.ChunkShape()[0] {
		return frame{Box: b}
	}
	first, slice := r.tiling.Picks[0], int64(b.Len())/b.Shape[0]*size
	if slice%page == 0 && slice >= 256*gap && first.Width == 0 && first.Step > 0 && !first.Dropped {
		return frame{Box: b, gap: gap / size}
	}
	return frame{Box: b}
}

// room returns the number of elements of the buffer.
func (f frame) room() int {
	if f.gap == 0 {
		return f.Len() + f.spare
	}
	return f.Len() + int(f.Shape[0]*f.gap)
}

// places selects a part of the frame, with its places in the buffer.
func (f frame) places(part nd.Box) nd.Selection {
	sel := part.Within(f.Box)
	if f.gap > 0 {
		sel.Dims[0].Stride += f.gap
		sel.Base += (part.Origin[0] - f.Origin[0]) * f.gap
	}
	return sel
}
