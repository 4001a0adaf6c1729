package scan

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// A Survey is what a listing has shown of the objects that hold a view's elements.
type Survey struct {
	// Listed says that the other fields are known.
	Listed         bool
	Objects, Bytes int64
	// Fingerprint is a hash of the objects' places and sizes, and Versions one of their
	// versions. Journals hold both, so neither may change its form.
	Fingerprint, Versions uint64
	// Versioned says that the listing has given every version.
	Versioned bool
	// Linked says that a chunk may be a symbolic link or a reference, and so be any file at all.
	Linked bool
	// Others is what the listing has shown beside chunks and the array's documents.
	Others []store.Entry

	tiling   Tiling
	memory   int64
	stored   *nd.Set // all of them, or some if overflow is set
	overflow bool
	full     bool
	biggest  Object
	// sample, in the survey of a joined view, returns that of the part with the biggest object.
	sample func(context.Context) (*Survey, error)
}

// TakeSurvey lists a view's objects, if that is possible and worth it, into the given memory.
func TakeSurvey(ctx context.Context, v View, memory int64) (*Survey, error) {
	t := v.Tiling()
	s := &Survey{Listed: true, Versioned: true, tiling: t, memory: memory, stored: nd.NewSet(nd.Whole(t.Extent).Cells(t.Objects).Shape, memory)}
	for o, err := range v.Objects(ctx) {
		folder, _ := meta.Split(o.Key)
		switch {
		case Unlisted(err) && t.source == nil:
			return &Survey{tiling: t, memory: memory}, nil
		case Unlisted(err):
			caps := t.source.Store.Capabilities()
			return &Survey{Linked: caps.List && (caps.Local || !caps.Write), tiling: t, memory: memory}, nil
		case err != nil:
			return nil, err
		case o.Picked:
			s.add(o)
		case !o.IsChunk && (folder != "" || !meta.IsDocument(o.Key)):
			s.Others = append(s.Others, o.Entry)
		}
	}
	s.full = float64(s.Objects) == t.Picks.Overlay(t.Objects).Count()
	return s, nil
}

func (s *Survey) add(o Object) {
	s.Objects++
	s.Bytes += o.Size
	s.Fingerprint += xxhash.Sum64String(fmt.Sprintf("%d %d", o.Coords, o.Size))
	s.Versions += xxhash.Sum64String(fmt.Sprintf("%d%s", o.Coords, o.Version))
	s.Versioned = s.Versioned && o.Version != ""
	s.Linked = s.Linked || o.Target != ""
	if !s.stored.Add(o.Coords) {
		s.overflow = true
	}
	if o.Size > s.biggest.Size || o.Size == s.biggest.Size && o.Key < s.biggest.Key {
		s.biggest = o
	}
}

// Has reports whether an object is known to be stored.
func (s *Survey) Has(coords []int64) bool { return s.Listed && s.stored.Has(coords) }

// Full reports whether every object is known to be stored.
func (s *Survey) Full() bool { return s.full }

// Sparse reports whether some objects are absent, and it is known which.
func (s *Survey) Sparse() bool { return s.Listed && !s.overflow && !s.full }

// Dense returns the survey for a view whose values depend on their places, and so are not its fill where nothing is stored.
func (s *Survey) Dense() *Survey {
	dense := *s
	dense.full = true
	return &dense
}

// Boxes yields the boxes of the view in which a sparse survey has found objects.
func (s *Survey) Boxes() iter.Seq[nd.Box] {
	return func(yield func(nd.Box) bool) {
		overlay := s.tiling.Picks.Overlay(s.tiling.Objects)
		for coords := range s.stored.From(0) {
			if b, _ := overlay.Box(coords); !yield(b) {
				return
			}
		}
	}
}

// Holds reports whether a stored object may hold an element of b.
func (s *Survey) Holds(b nd.Box) bool {
	return !s.Sparse() || s.tiling.Picks.Part(b).Touches(s.tiling.Objects, s.stored.Has)
}

// StringBytes returns the memory that a string of the view takes, for a plan that has to be made
// before the values are read. It goes by the largest chunk of the largest object, with room for
// longer strings and for those that they keep alive.
func (s *Survey) StringBytes(ctx context.Context) (float64, error) {
	const margin = 3
	if s.sample != nil {
		part, err := s.sample(ctx)
		if err != nil {
			return 0, err
		}
		return part.StringBytes(ctx)
	}
	t, a := s.tiling, s.tiling.source
	if a.Type.Size() > 0 { // which the view converts
		return element.StringHeader + float64(a.Type.Size()), nil
	}
	if t.Box().Empty() || s.Listed && s.Objects == 0 {
		return element.StringHeader, nil
	}
	var sample nd.Box
	for cell := range t.Picks.Part(nd.Whole(slices.Repeat([]int64{1}, len(t.Picks)))).Cells(t.Chunks) {
		sample = t.Chunks.Cell(cell).Intersect(nd.Whole(t.Extent)) // that of the first element
	}
	if s.Listed {
		chunks, err := a.ChunksIn(ctx, s.biggest)
		if err != nil {
			return 0, err
		}
		var longest int64
		for _, c := range chunks {
			if c.Length > longest {
				sample, longest = nd.Box{Origin: c.Origin, Shape: c.Shape}, c.Length
			}
		}
	}
	values := element.Make(a.Type, sample.Len())
	if err := a.ReadInto(ctx, sample.Selection(), values, 0); err != nil {
		return 0, err
	}
	n := float64(sample.Len())
	stored := float64(element.Memory(values)) - (element.StringHeader-4)*n // each after its length
	return element.StringHeader + margin*stored/n, nil
}
