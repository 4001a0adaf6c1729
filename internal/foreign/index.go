package foreign

import (
	"context"

	"github.com/zarr/zarr/internal/stores/reference"
)

// An Index is like [Chunks], but may read as it is asked. So it need not be held in memory, nor reach all of its files.
type Index interface {
	// Locate reports a failure as a stored chunk with an Err.
	Locate(ctx context.Context, coords []int64) (_ Chunk, stored bool)
	// Each visits the stored chunks until that fails, and may reuse its slice. It fails if any file
	// that they depend on has changed, other than the presented one.
	Each(ctx context.Context, visit func(coords []int64, c Chunk) error) error
}

// IndexOf returns chunks as an Index.
func IndexOf(chunks Chunks) Index { return held{chunks} }

type held struct{ Chunks }

func (h held) Locate(_ context.Context, coords []int64) (Chunk, bool) { return h.Find(coords) }

func (h held) Each(_ context.Context, visit func([]int64, Chunk) error) error {
	for coords, c := range h.All() {
		if err := visit(coords, c); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) readable() bool { return n.Chunks != nil || n.Index != nil }

// index returns that of a readable array, and the chunks that it is made from, if any.
func (n *Node) index(ctx context.Context) (Index, Chunks, error) {
	if n.Index != nil {
		return n.Index, nil, nil
	}
	chunks, err := n.Chunks(ctx)
	if err != nil {
		return nil, nil, reference.Required(err)
	}
	return IndexOf(chunks), chunks, nil
}
