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
	return (&reader{walk: walk{Array: a, ctx: ctx}, room: room}).run(sel, dst)
}

// count charges a read with the strings that it has taken from one chunk.
func (r *reader) count(s *chain.Step, sel nd.Selection, dst dtype.Values) error {
	if r.room == 0 || s.Size > 0 {
		return nil
	}
	taken := scratch(0, sel.Len())
	nd.Copy(sel.Packed().InBuffer(taken), sel.InBuffer(dst), 0)
	bytes := element.Memory(taken)
	each := nd.CeilDiv(bytes, sel.Len())
	r.StringBytes.Store(each)
	if r.kept.Add(bytes) > r.room {
		return &TooLarge{each}
	}
	return nil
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
