package serve

import (
	"net/url"
	"slices"
	"sort"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// What one request of the viewer may read. A stride does not make a view cheap: every
// chunk that it touches is decoded whole.
const (
	maxChunks  = 4096
	maxDecoded = 256 << 20

	// quickShare is the part of these that an opening view or a piece of a line may take.
	quickShare = 0.125

	// The cache takes only reads that fill less than half of it.
	cacheBytes = 2*maxDecoded + 8<<20
)

// A window is Count positions on each axis, Step apart.
type window struct {
	Start []int64 `json:"start"`
	Count []int64 `json:"count"`
	Step  []int64 `json:"step"`
}

func parseWindow(q url.Values, shape []int64) (w window, err error) {
	for name, list := range map[string]*[]int64{"start": &w.Start, "count": &w.Count, "step": &w.Step} {
		if *list, err = integers(q, name); err != nil {
			return w, err
		}
		if len(*list) != len(shape) {
			return w, refuse("%s has to list %d numbers", name, len(shape))
		}
	}
	for axis, length := range shape {
		if w.Count[axis] < 1 || w.Step[axis] < 1 || w.Start[axis] >= length || w.Count[axis]-1 > (length-1-w.Start[axis])/w.Step[axis] {
			return w, refuse("the view lies outside the array, whose shape is %v: reload the page", shape)
		}
	}
	return w, nil
}

func (w window) picks() index.Picks {
	picks := index.Box(w.Start, w.Count)
	for axis := range picks {
		picks[axis].Step = w.Step[axis]
	}
	return picks
}

// last returns the last position on an axis.
func (w window) last(axis int) int64 { return w.Start[axis] + (w.Count[axis]-1)*w.Step[axis] }

// A cost is what a read decodes, at most. Its numbers can exceed any integer.
type cost struct {
	Chunks float64 `json:"chunks"`
	Bytes  float64 `json:"bytes"`
}

func (c cost) within(share float64) bool {
	return c.Chunks <= share*maxChunks && c.Bytes <= share*maxDecoded || c.Chunks == 1 && c.Bytes <= maxDecoded
}

// A meter prices the reads of one array.
type meter struct {
	grid     nd.Grid
	itemSize float64

	// inParts says that chunks are too large for the cache and are not compressed, so
	// that only the bytes around the window are read.
	inParts bool
}

func newMeter(a *core.Array) meter {
	m := meter{grid: a.ChunkGrid(), itemSize: float64(element.Expected(a.Type))}
	c := a.FirstChain(false)
	if c.Wrapped() {
		m.grid = a.Grid // a shard that is compressed as a whole
	}
	leaf := c.Leaf()
	m.inParts = leaf.Partial() && leaf.Core == 0 && !c.Wrapped() && leaf.Bytes() > cacheBytes/2
	return m
}

// along returns the chunks, and their total length, that count positions from first to last touch.
func (m meter) along(axis int, first, last, count int64) (chunks, length float64) {
	cells := m.grid[axis]
	from, to := cells.Find(first), cells.Find(last)
	start, _ := cells.Cell(from)
	end, size := cells.Cell(to)
	chunks = float64(min(count, to-from+1))
	if m.inParts {
		return chunks, float64(last - first + 1)
	}
	return chunks, min(float64(end+size-start), chunks*float64(slices.Max(cells.Lengths())))
}

func (m meter) price(w window) cost {
	c := cost{1, m.itemSize}
	for axis := range w.Start {
		chunks, length := m.along(axis, w.Start[axis], w.last(axis), w.Count[axis])
		c = cost{min(c.Chunks*chunks, 1e100), min(c.Bytes*length, 1e100)}
	}
	return c
}

// shrink returns the middle of a window, as far as a share of the limits allows.
func (m meter) shrink(w window, share float64) (window, error) {
	whole := w
	w.Start, w.Count = slices.Clone(w.Start), slices.Clone(w.Count)
	for !m.price(w).within(share) {
		widest := -1
		for axis := range w.Start {
			chunks, _ := m.along(axis, w.Start[axis], w.last(axis), w.Count[axis])
			if (chunks > 1 || m.inParts && w.Count[axis] > 1) && (widest < 0 || w.last(axis)-w.Start[axis] > w.last(widest)-w.Start[widest]) {
				widest = axis
			}
		}
		if widest < 0 {
			return w, refuse("one chunk takes %.0f MiB, and the viewer decodes at most %d MiB at a time: "+
				"gozarr copy --chunks auto makes smaller ones", m.price(w).Bytes/(1<<20), maxDecoded>>20)
		}
		w.Count[widest] -= max(w.Count[widest]/16, 1)
		w.Start[widest] = whole.Start[widest] + (whole.Count[widest]-w.Count[widest])/2*w.Step[widest]
	}
	return w, nil
}

// lead returns the start of a window along one axis, up to the edge of a chunk, as far as a
// share of the limits allows. It has at least one position.
func (m meter) lead(w window, axis int, share float64) window {
	most := int(w.Count[axis])
	w.Count = slices.Clone(w.Count)
	count := sort.Search(most, func(i int) bool {
		w.Count[axis] = int64(i) + 1
		return !m.price(w).within(share)
	})
	w.Count[axis] = int64(max(count, 1))
	return w
}
