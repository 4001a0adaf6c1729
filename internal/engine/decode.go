package engine

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// maxSpans bounds the work of telling a codec which bytes are wanted.
const maxSpans = 512

// decode reads a selection from the bytes of one chunk.
func decode(c *chain.Chain, sel nd.Selection, dst dtype.Values, encoded []byte) error {
	s := &c.Steps[c.Core]
	if sel.Direct(s.Strides, s.Len) {
		return c.Deserialize(window(dst, s.Size, sel.Base, s.Len), encoded)
	}
	if !s.Elementwise {
		values := scratch(s.Size, s.Len)
		defer release(values)
		if err := c.Deserialize(values, encoded); err != nil {
			return err
		}
		nd.Copy(sel.InBuffer(dst), sel.InArray(values, s.Strides, 0), s.Size)
		return nil
	}
	var spans func() []codec.Extent
	if s.Identity && sel.Len() <= s.Len/2 {
		spans = func() (wanted []codec.Extent) {
			sel.Spans(s.Strides, maxSpans, func(from, to int64) { wanted = append(wanted, bytesOf(s, from, to)) })
			return wanted
		}
	}
	data, err := c.Unwrap(encoded, nil, spans)
	if err != nil {
		return err
	}
	defer data.Release()
	from, to := sel.Span(s.Strides)
	return scatter(s, sel, dst, window(dtype.Values{Bytes: data.Bytes}, s.Size, from, to-from).Bytes, from)
}

func bytesOf(s *chain.Step, from, to int64) codec.Extent {
	return codec.Extent{Offset: from * int64(s.Size), Length: (to - from) * int64(s.Size)}
}

// scatter reads a selection from the bytes of an element-wise serializer, which start at element first.
func scatter(s *chain.Step, sel nd.Selection, dst dtype.Values, serialized []byte, first int64) error {
	values := dtype.Values{Bytes: serialized}
	if !s.Identity {
		values = scratch(s.Size, int64(len(serialized)/s.Size))
		defer release(values)
		if err := s.Deserialize(values, serialized); err != nil {
			return err
		}
	}
	nd.Copy(sel.InBuffer(dst), sel.InArray(values, s.Strides, first), s.Size)
	return nil
}

// uncompressed reads a selection from just the bytes that cover it. It divides the
// chunk into slabs, which are then fetched as the cells of a container are.
func (r *reader) uncompressed(s *chain.Step, sel nd.Selection, dst dtype.Values, src source) error {
	size := min(max(r.caps.JoinGap, 4<<10), batchBytes)
	slab := make([]int64, len(s.In.Shape))
	for i, length := range s.In.Shape {
		slab[i] = min(max(size/(s.Strides[i]*int64(s.Size)), 1), length)
	}
	steps := make([]int64, len(slab)) // from one slab to the next, in elements
	for i := range steps {
		steps[i] = slab[i] * s.Strides[i]
	}
	parts := sel.Split(nd.Regular(slab))
	pieces := make([]piece, parts.Len())
	for i, part := range parts.All() {
		from, to := part.Span(s.Strides)
		origin := nd.Offset(part.Coords, steps)
		pieces[i] = piece{bytesOf(s, origin+from, origin+to), i}
	}
	return r.fetch(src, pieces, size, func(batch []piece, data source) error {
		return r.Budget.Compute(r.ctx, 0, func() error {
			var part nd.Part
			for _, p := range batch {
				parts.At(p.part, &part)
				from, _ := part.Span(s.Strides)
				if err := scatter(s, part.Selection, dst, data.cut(p.Extent).mem, from); err != nil {
					return r.corrupt(src.key, err)
				}
			}
			return nil
		})
	})
}
