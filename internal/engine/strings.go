package engine

import (
	"context"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// The size of strings shows only once they are decoded, so a read counts them as it goes.

// TooLarge ends a read whose strings take more room than it was given.
type TooLarge struct {
	ElementBytes int64 // in the chunk that took it past the limit
}

func (*TooLarge) Error() string { return "the strings take more room than was expected" }

// ReadWithin is Read, but fails with TooLarge once the strings in dst take more than room bytes.
func (a *Array) ReadWithin(ctx context.Context, sel nd.Selection, dst dtype.Values, room int64) error {
	return (&reader{walk: walk{Array: a, ctx: ctx}, room: room}).run(One(sel, dst))
}

// count charges a read with the strings that it has taken from one chunk.
func (r *reader) count(s *chain.Step, sel nd.Selection, dst dtype.Values) error {
	if r.room == 0 || s.Size > 0 {
		return nil
	}
	bytes := element.StringHeader*sel.Len() + textBytes(dst.Strings, sel.Base, sel.Dims)
	each := nd.CeilDiv(bytes, sel.Len())
	r.StringBytes.Store(each)
	if r.kept.Add(bytes) > r.room {
		return &TooLarge{each}
	}
	return nil
}

// textBytes adds up the lengths of the strings that dims place from base on.
func textBytes(texts []string, base int64, dims []nd.Dim) (n int64) {
	if len(dims) == 0 {
		return int64(len(texts[base]))
	}
	d := &dims[0]
	if len(dims) == 1 && d.Points == nil && d.Stride == 1 {
		for _, text := range texts[base:][:d.Count] {
			n += int64(len(text))
		}
		return n
	}
	for i := range d.Count {
		n += textBytes(texts, base+d.Place(i), dims[1:])
	}
	return n
}

// scratchFor returns the space that decoding a chunk takes.
func (r *reader) scratchFor(c *chain.Chain) int64 {
	if r.room == 0 || c.Steps[0].Size > 0 {
		return c.Bytes()
	}
	if each := r.StringBytes.Load(); each > 0 {
		return 2 * each * c.Steps[0].Len // as bytes, and as strings
	}
	return max(c.Bytes(), r.Budget.Bytes.Size()/4) // so that few are decoded at once until one is known
}
