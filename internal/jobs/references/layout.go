package references

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A coordinate is read whole by every reader, which is slow if it takes a request for each few bytes.
const smallCoordinateChunk = 8 << 10

// layOut sets the documents of the result.
func (r *referrer) layOut() (err error) {
	chunk := r.model.ChunkShape()
	r.blank = r.model.blank && (len(r.Parts) > 1 || !r.fillsAgree(r.model))
	if r.slabs = r.model.rows != nil; r.slabs || r.blank {
		slab, ok := r.slab()
		if r.slabs = r.slabs && ok; ok {
			chunk = slab
		}
	}
	if r.Spec.Chunks = chunk; r.Axis == scan.NewAxis {
		r.Spec.Chunks = slices.Insert(slices.Clone(chunk), r.At, 1)
	}
	if r.isBetterInline() {
		return errBetterInline
	}
	r.result, err = r.over(r.model)
	return err
}

// slab returns the chunks of a part, for values that could be divided in any way.
func (r *referrer) slab() ([]int64, bool) {
	shape, cut := slices.Clone(r.model.Shape), -1
	for _, p := range r.Parts {
		if len(r.Parts) > 1 && r.Axis != scan.NewAxis && p.Shape[r.Axis] != r.model.Shape[r.Axis] {
			shape[r.Axis], cut = nd.GCD(shape[r.Axis], p.Shape[r.Axis]), r.Axis
		}
	}
	if r.model.hasRecords() {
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
	case a.Type.Size() == 0 && r.model.index != nil: // the file has no such bytes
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
		err = errors.New("it has a rectilinear grid, which v2 cannot express")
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
		return slices.Delete(slices.Clone(r.Spec.Chunks), r.At, r.At+1)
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
	case r.blank && !p.blank, r.slabs && p.hasRecords() && chunk[0] > 1:
		return startOver{p}
	case r.slabs && p.rows != nil:
		p.divide(chunk)
	case p.blank:
	case r.slabs:
		return differ("it is stored in one piece in %s, and in chunks of %s in %s", r.model.name, nd.Format(p.ChunkShape()), p.name)
	case !slices.Equal(p.ChunkShape(), chunk):
		return differ("its chunks are %s in %s, and %s in %s", nd.Format(chunk), r.model.name, nd.Format(p.ChunkShape()), p.name)
	}
	if r.Axis != scan.NewAxis && i < len(r.Parts)-1 && p.Shape[r.Axis]%chunk[r.Axis] != 0 {
		return differ("its length of %d along %s in %s is no multiple of its chunks' %d, so those of %s cannot follow",
			p.Shape[r.Axis], r.axisName(), p.name, chunk[r.Axis], r.Parts[i+1].Name)
	}
	if p.blank {
		return nil
	}
	l, err := r.over(p)
	if err == nil && !layout.SameChunks(r.result, l) {
		err = differ("its codecs are %s in %s, and %s in %s", codecsOf(r.result), r.model.name, codecsOf(l), p.name)
	}
	return err
}

func (r *referrer) axisName() string {
	if names := r.Spec.Dimensions; names != nil && names[r.Axis] != "" {
		return names[r.Axis]
	}
	return fmt.Sprint("axis ", r.Axis)
}

// A startOver reports a part that has to be the model: it has chunks, or records, where the model has none.
type startOver struct{ model *source }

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
