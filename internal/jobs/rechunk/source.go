package rechunk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
)

// A Source is a selection of an array, and what a listing has shown of its objects.
type Source struct {
	*core.Array
	Picks index.Picks // with lists on single axes only

	// Listed says that Objects, Bytes and Fingerprint are known. They are those of the
	// objects that hold picked elements.
	Listed         bool
	Objects, Bytes int64
	Fingerprint    uint64 // of their places and sizes
	Versions       uint64 // likewise of their versions

	// Versioned says that the listing has given every version. Otherwise reads has those that were read.
	Versioned bool
	reads     *versionLog
	// Linked says that a chunk may be a symbolic link or a reference, and so be any file at all.
	Linked bool
	// Others is what the listing has shown beside chunks and the array's documents.
	Others []store.Entry
	memory int64

	stored   *set // all of them, or some if overflow is set; nil if there was no listing
	overflow bool
	full     bool
	biggest  core.Object
	lists    []map[int64][2]int64 // for each list, the first and last position in each object
}

// Asking for this many objects is cheaper than listing an array of any size.
const fewObjects = 256

// Survey lists an array, if that is possible and worth it, into the given memory.
func Survey(ctx context.Context, a *core.Array, picks index.Picks, memory int64) (*Source, error) {
	s := &Source{Array: a, Picks: picks, memory: memory, lists: make([]map[int64][2]int64, len(picks))}
	for i, p := range picks {
		s.lists[i] = map[int64][2]int64{}
		for at, position := range p.Coords {
			cell := a.Grid[i].Find(position)
			span, seen := s.lists[i][cell]
			if span[1] = int64(at); !seen {
				span[0] = span[1]
			}
			s.lists[i][cell] = span
		}
	}
	counts, touched := cellCounts(a.Grid, a.Shape), s.touched(a.Grid)
	s.reads = &versionLog{seen: newSet(counts, memory)}
	unlisted, stored := *s, newSet(counts, memory)
	caps := a.Store.Capabilities()
	unlisted.Linked = caps.List && (caps.Local || !caps.Write)
	if !caps.List || touched <= fewObjects && volume(counts) > 16*fewObjects || stored == nil {
		return &unlisted, nil
	}
	s.Versioned = true
	for o, err := range a.Objects(ctx) {
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
			return &unlisted, nil // reading it may still be allowed
		} else if err != nil {
			return nil, err
		}
		if folder, _ := meta.Split(o.Key); !o.IsChunk && (folder != "" || !meta.IsDocument(o.Key)) {
			s.Others = append(s.Others, o.Entry)
		}
		if !o.Inside {
			continue
		}
		if _, picked := s.image(o.Coords); !picked {
			continue
		}
		s.Objects, s.Bytes = s.Objects+1, s.Bytes+o.Size
		s.Fingerprint += xxhash.Sum64String(fmt.Sprint(o.Coords, o.Size))
		s.Versions += xxhash.Sum64String(fmt.Sprint(o.Coords, o.Version))
		s.Versioned, s.Linked = s.Versioned && o.Version != "", s.Linked || o.Target != ""
		s.overflow = !stored.add(o.Coords) || s.overflow
		if o.Size > s.biggest.Size || o.Size == s.biggest.Size && o.Key < s.biggest.Key {
			s.biggest = o
		}
	}
	s.Listed, s.stored, s.full = true, stored, float64(s.Objects) == touched
	return s, nil
}

// touched returns how many cells of a grid hold picked elements.
func (s *Source) touched(grid nd.Grid) float64 {
	n := 1.0
	for i, p := range s.Picks {
		switch {
		case p.Count == 0:
			return 0
		case p.Width > 0:
			cells := map[int64]bool{}
			for _, position := range p.Coords {
				cells[grid[i].Find(position)] = true
			}
			n *= float64(len(cells))
		default:
			span := grid[i].Find(p.Start+(p.Count-1)*p.Step) - grid[i].Find(p.Start)
			n *= float64(min(p.Count, max(span, -span)+1))
		}
	}
	return n
}

// Full reports whether every object is known to be stored.
func (s *Source) Full() bool { return s.full }

// sparse reports whether some objects are absent, and it is known which.
func (s *Source) sparse() bool { return s.Listed && !s.overflow && !s.Full() }

// image returns the box of the copy that holds what is picked of an object, if anything is.
func (s *Source) image(coords []int64) (b box, picked bool) {
	b = box{make([]int64, 0, len(coords)), make([]int64, 0, len(coords))}
	for i, p := range s.Picks {
		start, length := s.Grid[i].Cell(coords[i])
		var first, last int64
		if p.Width > 0 {
			span, ok := s.lists[i][coords[i]]
			if first, last = span[0], span[1]; !ok {
				return b, false
			}
		} else {
			near, far, step := start-p.Start, start+length-1-p.Start, p.Step
			if step < 0 {
				near, far, step = -far, -near, -step
			}
			if first, last = ceilDiv(max(near, 0), step), min(far/step, p.Count-1); far < 0 || first > last {
				return b, false
			}
		}
		if !p.Dropped {
			b.origin, b.shape = append(b.origin, first), append(b.shape, last-first+1)
		}
	}
	return b, true
}

// images yields the boxes of the copy in which a sparse source has stored objects.
func (s *Source) images() iter.Seq[box] {
	return func(yield func(box) bool) {
		for coords := range s.stored.from(0) {
			if b, _ := s.image(coords); !yield(b) {
				return
			}
		}
	}
}

// holds reports whether a stored object may hold an element of b.
func (s *Source) holds(b box) bool {
	if !s.sparse() {
		return true
	}
	parts := s.Picks.Part(b.origin, b.shape).Selection().Split(s.Grid)
	var part nd.Part
	for i := range parts.Len() {
		if parts.At(i, &part); s.stored.has(part.Coords) {
			return true
		}
	}
	return false
}

// elementBytes returns the memory that an element takes. Where that varies, it goes by a
// chunk of the largest object, with room for longer strings and for those that they keep alive.
func (s *Source) elementBytes(ctx context.Context) (float64, error) {
	if size := s.Type.Size(); size > 0 {
		return float64(size), nil
	}
	const header, margin = 16, 3
	if s.touched(s.Grid) == 0 || s.Listed && s.Objects == 0 {
		return header, nil
	}
	first := s.Picks.Part(make([]int64, len(s.Picks)), slices.Repeat([]int64{1}, len(s.Picks))).End()
	for i := range first {
		first[i] = s.ChunkGrid()[i].Find(first[i] - 1)
	}
	sample := whole(s.Shape).cut(s.ChunkGrid(), first)
	if s.Listed {
		chunks, err := s.ChunksIn(ctx, s.biggest)
		if err != nil {
			return 0, err
		}
		var longest int64
		for _, c := range chunks {
			if c.Length > longest {
				sample, longest = box{c.Origin, c.Shape}, c.Length
			}
		}
	}
	values := element.Make(s.Type, sample.len())
	if err := s.Read(ctx, index.Box(sample.origin, sample.shape), values); err != nil {
		return 0, err
	}
	total := 0
	for _, text := range values.Strings {
		total += 4 + len(text)
	}
	return header + margin*float64(total)/float64(sample.len()), nil
}
