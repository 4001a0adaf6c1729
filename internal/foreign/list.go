package foreign

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// List makes one request to see that the file has not changed, unless it shows only documents
// and folders. A chunk that has a Make is listed with the size that it has in the file.
func (p *presented) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		n, rest, err := p.descend(ctx, folder)
		if err != nil || n.Members != nil && rest != "" {
			return err
		}
		path := strings.TrimSuffix(strings.TrimSuffix(folder, rest), "/")
		if !opts.Recursive && rest == "" && (n.Members != nil || n.Rank > 0 && !n.V2) {
			return p.listFolder(ctx, n, path, emit)
		}
		if err := p.file.Confirm(ctx); err != nil {
			return err
		}
		var failure error
		objects := func(yield func(store.Entry, error) bool) {
			failure = p.listAll(ctx, n, path, func(e store.Entry) bool { return yield(e, nil) })
		}
		// An error of Fold's own is the context's, which Listing reports.
		for e, err := range storekit.Fold(ctx, folder, opts, objects) {
			if err != nil {
				return ctx.Err()
			} else if !emit(e) {
				return nil
			}
		}
		return failure
	})
}

func (p *presented) document(n *Node, path string) store.Entry {
	return store.Entry{Key: meta.Join(path, n.documentName()), Size: int64(len(n.Document)), Version: p.file.version}
}

// listFolder lists a node's folder without a look at its members or chunks.
func (p *presented) listFolder(ctx context.Context, n *Node, path string, emit func(store.Entry) bool) error {
	if !emit(p.document(n, path)) {
		return nil
	}
	if n.Members == nil {
		emit(store.Entry{Key: meta.Join(path, "c"), Folder: true})
		return nil
	}
	members, err := n.listed(ctx)
	for _, m := range members {
		if !emit(store.Entry{Key: meta.Join(path, m.Name), Folder: true}) {
			break
		}
	}
	return err
}

// listed returns the members of a group that a listing shows.
func (n *Node) listed(ctx context.Context) ([]Member, error) {
	members, err := n.Members(ctx)
	if err == nil && n.Prefetch != nil {
		_, err = n.Prefetch(ctx)
	}
	if err != nil {
		return nil, reference.Required(err)
	}
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Unlisted }), nil
}

var errEnough = errors.New("the listing is not wanted further")

// listAll lists the objects of a node and of all below it.
func (p *presented) listAll(ctx context.Context, n *Node, path string, emit func(store.Entry) bool) error {
	if !emit(p.document(n, path)) {
		return errEnough
	}
	if n.Members == nil {
		return p.listChunks(ctx, n, path, emit)
	}
	members, err := n.listed(ctx)
	if err != nil {
		return err
	}
	for _, m := range members {
		below := meta.Join(path, m.Name)
		member, err := m.Node(ctx)
		if err != nil && !emit(store.Entry{Key: below, Err: reference.Required(err)}) {
			return errEnough
		}
		if err == nil && member != nil {
			if err := p.listAll(ctx, member, below, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *presented) listChunks(ctx context.Context, n *Node, path string, emit func(store.Entry) bool) error {
	if !n.readable() {
		return nil
	}
	index, _, err := p.wholeIndex(ctx, n)
	if err != nil {
		return err
	}
	prefix := append(make([]byte, 0, len(path)+64), storekit.Prefix(path)...)
	return reference.Required(index.Each(ctx, func(coords []int64, c Chunk) error {
		if !emit(store.Entry{Key: string(n.appendKey(prefix, coords)), Size: c.Length, Version: p.fileOf(c).state, Err: reference.Required(c.Err)}) {
			return errEnough
		}
		return nil
	}))
}

// wholeIndex is [Node.index], unless some chunks lie past the end of the file:
// a few bytes of a header could promise more of those than can ever be listed.
func (p *presented) wholeIndex(ctx context.Context, n *Node) (Index, Chunks, error) {
	index, chunks, err := n.index(ctx)
	if rows, ok := chunks.(Rows); ok {
		if err := p.file.holds(rows.end()); err != nil {
			return nil, nil, &fault.Corrupt{Key: p.file.key, Err: err}
		}
	}
	return index, chunks, err
}
