package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/format/chain"
)

const (
	// A batch is what a worker takes at a time. It is small enough to stay in
	// the processor's cache, and large enough that handing it out costs nothing.
	batchBytes = 256 << 10

	// A request that is longer than this is better made as several at once.
	maxRequest = 8 << 20
)

// A piece is the bytes that one part of a selection needs.
type piece struct {
	codec.Extent
	part int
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
		groups = append(groups, group{codec.Extent{Offset: from, Length: to - from}, pieces[:n]})
		pieces = pieces[n:]
	}
	return groups
}

// fetch brings pieces of src into memory, with neighbours in one request, and
// hands them to use in batches. Each decodes to about weight bytes. The bytes of a
// piece are data.cut of its extent.
func (w *walk) fetch(src source, pieces []piece, weight int64, use func(batch []piece, data source) error) error {
	count := int(max(1, batchBytes/weight))
	src = src.settled()
	if src.mem != nil {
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
	requests := join(pieces, w.caps.JoinGap, min(maxRequest, w.Budget.Bytes.Size()/2), len(pieces))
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

// index returns where the cells of the container in src lie.
func (w *walk) index(cells *chain.Cells, src source) ([]codec.Extent, error) {
	if w.Cache != nil && !src.settled().atHand() {
		return w.cachedIndex(cells, src)
	}
	return w.readIndex(cells, src)
}

func (w *walk) readIndex(cells *chain.Cells, src source) ([]codec.Extent, error) {
	where := codec.Extent{Length: cells.IndexSize}
	if size := src.len(); size >= 0 && size < cells.IndexSize {
		return nil, w.corrupt(src.key, fmt.Errorf("found %d bytes where the index alone takes %d", size, cells.IndexSize))
	} else if !cells.IndexAtStart {
		where.Offset = max(size, 0) - cells.IndexSize
	}
	data, done, err := w.load(src.cut(where))
	if err != nil {
		return nil, err
	}
	defer done()
	extents := make([]codec.Extent, cells.Count)
	if err := cells.DecodeIndex(extents, data.mem); err != nil {
		return nil, w.corrupt(src.key, fmt.Errorf("shard index: %w", err))
	}
	size := src.len()
	for i, e := range extents {
		if e != absentCell && (e.Offset < 0 || e.Length < 0 || e.Length > size-e.Offset) {
			return nil, w.corrupt(src.key, fmt.Errorf("shard index: entry %d gives %d bytes at %d, but the shard has %d",
				i, uint64(e.Length), uint64(e.Offset), size))
		}
	}
	return extents, nil
}

var absentCell = codec.Extent{Offset: -1, Length: -1}
