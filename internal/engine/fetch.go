package engine

import (
	"cmp"
	"slices"

	"github.com/zarr/zarr/codec"
)

const (
	// A batch is what a worker takes at a time. It is small enough to stay in
	// the processor's cache, and large enough that handing it out costs nothing.
	batchBytes = 256 << 10

	// A request that is longer than this is better made as several at once.
	maxRequest = 8 << 20
)

// requestBytes returns the most that pieces are joined into.
func (a *Array) requestBytes() int64 { return min(maxRequest, a.Budget.Bytes.Size()/2) }

// A piece is the bytes that one cell of a division needs.
type piece struct {
	codec.Extent
	cell   int
	cached bool // it only joins its neighbors
}

func withoutCached(pieces []piece) []piece {
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.cached })
}

// A group is pieces that are fetched together.
type group struct {
	codec.Extent
	pieces []piece
}

// join groups sorted pieces: at most count, within maxLength bytes, with no wider gap.
func join(pieces []piece, gap, maxLength int64, count int) []group {
	var groups []group
	for len(pieces) > 0 {
		from, to := pieces[0].Offset, pieces[0].Offset+pieces[0].Length
		n := 1
		for ; n < min(len(pieces), count); n++ {
			end := max(to, pieces[n].Offset+pieces[n].Length)
			if pieces[n].Offset-to > gap || end-from > maxLength {
				break
			}
			to = end
		}
		if wanted := withoutCached(pieces[:n]); len(wanted) > 0 {
			groups = append(groups, groupOf(wanted))
		}
		pieces = pieces[n:]
	}
	return groups
}

func groupOf(sorted []piece) group {
	g := group{codec.Extent{Offset: sorted[0].Offset}, sorted}
	for _, p := range sorted {
		g.Length = max(g.Length, p.Offset+p.Length-g.Offset)
	}
	return g
}

// fetch brings pieces of src into memory, with neighbours in one request, and
// hands them to use in batches. Each decodes to about weight bytes. The bytes of a
// piece are data.cut of its extent.
func (w *walk) fetch(src source, pieces []piece, weight int64, use func(batch []piece, data source) error) error {
	count := int(max(1, batchBytes/weight))
	src = src.settled()
	if src.mem != nil {
		pieces = withoutCached(pieces)
		return w.Budget.Computing.Each(w.ctx, (len(pieces)+count-1)/count, func(i int) error {
			return use(pieces[i*count:min((i+1)*count, len(pieces))], src)
		})
	}
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.Offset, b.Offset) })
	if src.file != nil {
		batches := join(pieces, w.caps.JoinGap, maxRequest, count)
		return w.Budget.Computing.Each(w.ctx, len(batches), func(i int) error {
			data, done, err := w.load(src.cut(batches[i].Extent))
			if err != nil {
				return err
			}
			defer done()
			return use(batches[i].relative(), data)
		})
	}
	requests := join(pieces, w.caps.JoinGap, w.requestBytes(), len(pieces))
	request := func(i int) error {
		data, done, err := w.open(src.cut(requests[i].Extent))
		if err != nil {
			return err
		}
		defer done()
		return w.fetch(data, requests[i].relative(), weight, use)
	}
	if src.size < 0 && len(requests) > 1 {
		if err := request(0); err != nil {
			return err
		}
		requests = requests[1:]
	}
	return w.Budget.Each(w.ctx, len(requests), request)
}

// relative makes the offsets of the pieces start at the group.
func (g group) relative() []piece {
	for i := range g.pieces {
		g.pieces[i].Offset -= g.Offset
	}
	return g.pieces
}
