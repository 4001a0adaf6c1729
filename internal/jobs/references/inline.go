package references

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// Values of up to so many bytes are shorter than the names of the codecs that would compress them.
const notWorthCompressing = 64

var errTooLarge = fault.FixedLimit("the size of an array that references hold inline", maxArrayInline)

func fits(shape []int64, t dtype.Type, bytes int64) bool {
	return nd.Fits(shape, bytes/element.Expected(t))
}

// inline stores the values of an array as one chunk.
func (f *File) inline(ctx context.Context, a Array) (s Summary, err error) {
	all := nd.Whole(a.Spec.Shape)
	if !nd.Fits(all.Shape, maxArrayInline/leastSize(a.Spec.Type)) {
		return s, errTooLarge
	}
	a.Spec.Chunks = make([]int64, len(all.Shape))
	for axis, length := range all.Shape {
		a.Spec.Chunks[axis] = 1
		if !all.Empty() {
			a.Spec.Chunks[axis] = length
		}
	}
	if s.Node, err = withOwnCodecs(a.Spec); err != nil || all.Empty() {
		return s, err
	}
	l, err := f.bind(s.Node)
	if err != nil {
		return s, err
	}
	values := element.Make(l.Type, all.Len())
	err = a.View.Read(ctx, scan.Tile{Box: all, Values: values, Room: 2 * maxArrayInline})
	if tooLarge := (*core.TooLarge)(nil); errors.As(err, &tooLarge) || element.Memory(values) > maxArrayInline {
		return s, errTooLarge
	} else if err != nil {
		return s, err
	}
	if err := a.View.Confirm(ctx); err != nil {
		return s, err
	}
	data, err := encode(l, values)
	if err != nil {
		return s, err
	}
	return s, f.addChunk(meta.Join(a.Path, layout.V2Key(all.Origin)), chunk{data: data}, &s)
}

// leastSize returns the memory of the shortest element of a type.
func leastSize(t dtype.Type) int64 {
	if t.Size() == 0 {
		return element.StringHeader
	}
	return int64(t.Size())
}

// withOwnCodecs returns the documents of an array whose chunks are all encoded here. Its
// compressor is one that every reader has, and whose bytes are the same in every build.
func withOwnCodecs(a blueprint.Spec) (_ *meta.Node, err error) {
	var compressors []codec.Config
	if !fits(a.Chunks, a.Type, notWorthCompressing) {
		if size := a.Type.Size(); size > 1 && !element.IsText(a.Type) {
			compressors = append(compressors, codec.Config{Name: "numcodecs.shuffle", Configuration: map[string]any{"elementsize": size}})
		}
		compressors = append(compressors, codec.Config{Name: "numcodecs.zlib", Configuration: map[string]any{"level": 6}})
	}
	entries, err := blueprint.Entries(compressors...)
	if err != nil {
		return nil, err
	}
	a.Codecs = append(append(a.Codecs[:0:0], blueprint.Serializer(a.Type)), entries...)
	return a.Node()
}

func encode(l *layout.Layout, values dtype.Values) ([]byte, error) {
	if err := l.WriteError(); err != nil {
		return nil, misfit{error: err}
	}
	return l.FirstChain(true).Encode(nil, values)
}

// filled returns a chunk of an array in which every element is the given one.
func filled(l *layout.Layout, fill dtype.Values) ([]byte, error) {
	shape := l.ChunkShape()
	if !fits(shape, l.Type, maxSlab) {
		return nil, misfit{error: fmt.Errorf("a chunk of %s is too large to be made", nd.Format(shape))}
	}
	values := element.Make(l.Type, nd.Whole(shape).Len())
	nd.Fill(values, fill)
	return encode(l, values)
}
