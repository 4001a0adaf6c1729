package references

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A referrer writes the references of one array. Its first part settles the documents, so
// that each part is opened once, and only a few at a time.
type referrer struct {
	*File
	Array

	// What a later part has shown, for which the work starts over.
	anyRecords, anyStored bool

	first  *source
	result *layout.Layout
	slabs  bool // the values lie in C order, and the chunks are of our choosing
	blank  bool // no chunk is stored, and the codecs are of our choosing too

	made atomic.Int64 // the bytes of the chunks that have been read to be stored inline
}

// A coordinate is read whole by every reader, which is slow if it takes a request for each few bytes.
const smallCoordinateChunk = 8 << 10

func (r *referrer) run(ctx context.Context) (s Summary, err error) {
	r.made.Store(0)
	if err := r.layOut(ctx); err != nil {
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
		if f.source = r.first; i > 0 {
			f.source, f.err = open(ctx, r.Parts[i])
		}
		if f.err == nil {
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
	return s, err
}

// layOut sets the documents of the result.
func (r *referrer) layOut(ctx context.Context) (err error) {
	if r.first, err = open(ctx, r.Parts[0]); err != nil {
		return err
	}
	chunk := r.first.ChunkShape()
	r.blank = !r.anyStored && r.first.isBlank() && !r.fillsAgree(r.first)
	if r.slabs = r.first.rows != nil; r.slabs || r.blank {
		slab, ok := r.slab()
		if r.slabs = r.slabs && ok; ok {
			chunk = slab
		}
	}
	if r.Spec.Chunks = chunk; r.Axis == scan.NewAxis {
		r.Spec.Chunks = append([]int64{1}, chunk...)
	}
	if r.isBetterInline() {
		return errBetterInline
	}
	r.result, err = r.over(r.first)
	return err
}

// slab returns the chunks of a part, for values that could be divided in any way.
func (r *referrer) slab() ([]int64, bool) {
	shape, cut := slices.Clone(r.first.Shape), -1
	for _, p := range r.Parts[1:] {
		if r.Axis != scan.NewAxis && p.Shape[r.Axis] != r.first.Shape[r.Axis] {
			shape[r.Axis], cut = nd.GCD(shape[r.Axis], p.Shape[r.Axis]), r.Axis
		}
	}
	if len(shape) > 0 && (r.anyRecords || r.first.hasRecords()) {
		shape[0] = 1
	}
	return dividingSlab(shape, cut, leastSize(r.Spec.Type))
}

// isBetterInline reports whether references would take about as much room as the values, or slow every reader down.
func (r *referrer) isBetterInline() bool {
	a := r.Spec
	chunk := nd.Least(a.Chunks, a.Shape)
	switch {
	case !fits(a.Shape, a.Type, maxArrayInline):
		return false
	case a.Type.Size() == 0 && r.first.index != nil: // the file has no such bytes
		return true
	case r.Data:
		return len(a.Shape) <= 1 && nd.Fits(chunk, 1)
	}
	return fits(a.Shape, a.Type, notWorthCompressing) || !slices.Equal(chunk, a.Shape) && (len(a.Shape) == 1 || fits(chunk, a.Type, smallCoordinateChunk))
}

// over returns the result as it would be with the codecs of a part.
func (r *referrer) over(p *source) (l *layout.Layout, err error) {
	var docs *meta.Node
	switch {
	case r.blank:
		docs, err = withOwnCodecs(r.Spec)
	case p.Transformed():
		err = errors.New("it has storage transformers")
	case !p.Regular() && !p.Sharded():
		err = errors.New("Zarr v2 cannot express a rectilinear grid")
	default:
		docs, err = r.Spec.Over(p.Layout)
	}
	if err == nil {
		l, err = r.bind(docs)
	}
	if err != nil {
		return nil, misfit{error: p.blame(err)}
	}
	return l, nil
}

// ownChunk returns the shape of the result's chunks along the axes that the parts have.
func (r *referrer) ownChunk() []int64 {
	if r.Axis == scan.NewAxis {
		return r.Spec.Chunks[1:]
	}
	return r.Spec.Chunks
}

// cells returns the chunks of the result that a part has, by its own coordinates.
func (r *referrer) cells(p *source) nd.Box { return nd.Whole(p.Shape).Cells(nd.Regular(r.ownChunk())) }

// check fails unless part number i lines up with the first, and gives values in C order their chunks.
func (r *referrer) check(p *source, i int) error {
	chunk := r.ownChunk()
	switch {
	case !slices.Equal(p.Shape, r.Parts[i].Shape):
		return p.blame(scan.ErrChanged)
	case r.blank && !p.isBlank(), r.slabs && p.hasRecords() && chunk[0] > 1:
		return startOver{p.hasRecords()}
	case r.slabs && p.rows != nil:
		p.divide(chunk)
	case r.slabs && !p.isBlank():
		return differ("it is stored in one piece in %s, and in chunks of %s in %s", r.first.name, nd.Format(p.ChunkShape()), p.name)
	case !r.blank && !r.slabs && !slices.Equal(p.ChunkShape(), chunk):
		return differ("its chunks are %s in %s, and %s in %s", nd.Format(chunk), r.first.name, nd.Format(p.ChunkShape()), p.name)
	}
	if r.Axis != scan.NewAxis && i < len(r.Parts)-1 && p.Shape[r.Axis]%chunk[r.Axis] != 0 {
		return differ("its length of %d along %s in %s is no multiple of its chunks' %d, so those of %s cannot follow",
			p.Shape[r.Axis], r.axisName(), p.name, chunk[r.Axis], r.Parts[i+1].Name)
	}
	l, err := r.over(p)
	if err == nil && !layout.SameChunks(r.result, l) {
		err = differ("its codecs are %s in %s, and %s in %s", codecsOf(r.result), r.first.name, codecsOf(l), p.name)
	}
	return err
}

func (r *referrer) axisName() string {
	if names := r.Spec.Dimensions; names != nil && names[r.Axis] != "" {
		return names[r.Axis]
	}
	return fmt.Sprint("axis ", r.Axis)
}

// A startOver reports a part that stores chunks, for which the layout has to be chosen again.
type startOver struct{ hasRecords bool }

func (startOver) Error() string { return "the references of the array have to start over" }

// codecsOf returns all that a v2 document says of the bytes of a chunk.
func codecsOf(l *layout.Layout) string {
	doc := l.Node.Doc
	words := []string{strings.Trim(string(doc.Get("dtype").Compact()), `"`)}
	if order, _ := doc.Get("order").Text(); order == "F" {
		words = append(words, "order F")
	}
	for _, c := range append(doc.Get("filters").List(), doc.Get("compressor")) {
		if !c.IsNull() {
			words = append(words, jsondoc.Brief(c.Compact()))
		}
	}
	return "(" + strings.Join(words, ", ") + ")"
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
			coords = append([]int64{start}, coords...)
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
