package references

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A referrer writes the references of one array. Its first part settles the documents, unless a later
// one shows that they cannot serve. So each part is opened about once, and only a few at a time.
type referrer struct {
	*File
	Array

	model  *source // the part that settles the documents
	result *layout.Layout
	slabs  bool // the values lie in C order, and the chunks are of our choosing
	blank  bool // no chunk is stored, and the codecs are of our choosing too

	made atomic.Int64 // the bytes of the chunks that have been read to be stored inline
}

// So many bytes of an array's chunks may be stored inline without a word.
const notWorthANote = 64 << 10

func (r *referrer) run(ctx context.Context) (s Summary, err error) {
	r.made.Store(0)
	if err := r.layOut(); err != nil {
		return s, err
	}
	s.Node = r.result.Node

	type found struct {
		*source
		chunks []chunk
		err    error
	}
	var start int64 // along the axis, in chunks
	err = budget.InOrder(ctx, scan.ViewsAtOnce, len(r.Parts), func(ctx context.Context, i int) (f found) {
		if f.source, f.err = open(ctx, r.Parts[i]); f.err == nil {
			f.err = r.check(f.source, i)
		}
		if f.err == nil {
			f.chunks, f.err = f.source.chunks(ctx, r.cells(f.source), &r.made)
		}
		return f
	}, func(f found) error {
		if f.err != nil {
			return f.err
		}
		err := r.addPart(f.source, f.chunks, start, &s)
		if cells := r.cells(f.source); r.Axis == scan.NewAxis {
			start++
		} else if len(r.Parts) > 1 {
			start += cells.Shape[r.Axis]
		}
		return err
	})
	if r.Data && r.made.Load() > notWorthANote {
		s.Note = fmt.Sprintf("has %d chunks stored inline, since they are not ranges of any file that Zarr can decode", s.Inline)
	}
	return s, err
}

// fillsAgree reports whether the absent chunks of a part read the same in the result. The fill
// value of v2 is the mark of missing values, which that of the part need not be.
func (r *referrer) fillsAgree(p *source) bool {
	t, fill := r.Spec.Type, element.DefaultFill(r.Spec.Type)
	if r.Spec.Fill != nil {
		fill = *r.Spec.Fill
	}
	return sameElement(t, fill, p.Fill)
}

func sameElement(t dtype.Type, a, b dtype.Values) bool {
	return element.Same(t, element.At(t, a, 0), element.At(t, b, 0))
}

// addPart writes the chunks of a part, which are in order, from a position along the axis on.
func (r *referrer) addPart(p *source, chunks []chunk, start int64, s *Summary) error {
	cells := r.cells(p)
	add := func(c chunk) error {
		coords := cells.Position(c.number)
		if r.Axis == scan.NewAxis {
			coords = slices.Insert(coords, r.At, start)
		} else if start > 0 {
			coords[r.Axis] += start
		}
		return r.addChunk(meta.Join(r.Path, layout.V2Key(coords)), c, s)
	}
	if !r.fillsAgree(p) && !nd.Fits(cells.Shape, int64(len(chunks))) {
		var err error
		if chunks, err = r.withAbsent(p, chunks, s); err != nil {
			return fmt.Errorf("the chunks that %s lacks would read otherwise in v2, where the fill value means \"missing\": %w", p.name, err)
		}
	}
	for _, c := range chunks {
		if err := add(c); err != nil {
			return err
		}
	}
	return nil
}

// withAbsent returns all chunks of a part, with its fill value in those that are not stored.
func (r *referrer) withAbsent(p *source, stored []chunk, s *Summary) ([]chunk, error) {
	cells := r.cells(p)
	if !nd.Fits(cells.Shape, maxChunks) {
		return nil, errTooMany
	}
	data, err := filled(r.result, p.Fill)
	if err != nil {
		return nil, err
	} else if s.InlineBytes+int64(len(data))*int64(cells.Len()-len(stored)) > maxArrayInline {
		return nil, misfit{error: errTooLarge}
	}
	all := make([]chunk, cells.Len())
	for i := range all {
		all[i] = chunk{number: int64(i), data: data}
	}
	for _, c := range stored {
		all[c.number] = c
	}
	return all, nil
}
