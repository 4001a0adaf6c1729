package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// buildTimeout is how long a client waits for consolidated metadata before it gets none.
const buildTimeout = 30 * time.Second

// madeDocument returns what is served in place of the stored key, or nil. Clients of a web
// server cannot list, so every group needs a document and consolidated metadata.
func (s *Server) madeDocument(ctx context.Context, key string) []byte {
	if _, name := meta.Split(key); name != meta.V3 && name != meta.V2Consolidated && name != meta.V2Group || !s.store.Capabilities().List {
		return nil
	}
	document, _ := s.documents.get(ctx, key, func() ([]byte, int, error) {
		limited, cancel := context.WithTimeout(ctx, buildTimeout)
		defer cancel()
		document, err := s.makeDocument(limited, key)
		if err != nil && ctx.Err() == nil {
			s.Warn(fmt.Errorf("%s is served as it is stored, since no consolidated metadata could be built: %w", key, err))
		}
		return document, len(document), ctx.Err()
	})
	return document
}

func (s *Server) makeDocument(ctx context.Context, key string) ([]byte, error) {
	folder, name := meta.Split(key)
	keepStored := s.env.Options.Mode != hierarchy.Ignore
	if name == meta.V2Group || name == meta.V2Consolidated && keepStored {
		if _, err := storekit.Stat(ctx, s.store, key); !errors.Is(err, fs.ErrNotExist) {
			return nil, nil //nolint:nilerr // the request for the key meets the same failure
		}
	}
	direct := *s.env.Tree
	direct.Mode = hierarchy.Ignore
	group, err := direct.Open(ctx, folder)
	if err != nil || group.Array || (group.Format == 3) != (name == meta.V3) || keepStored && group.InlineConsolidated() != nil {
		return nil, nil //nolint:nilerr // there is no group to add anything to
	}
	node := group.Node
	if node.Doc == nil {
		node = &meta.Node{Format: node.Format, Doc: meta.Group(node.Format).Doc, Attrs: node.Attrs}
	}
	if name == meta.V2Group {
		return node.Doc.Value(), nil
	}
	c, err := direct.BuildConsolidated(ctx, folder, node.Format)
	if err != nil {
		return nil, err
	}
	if name == meta.V3 {
		return node.WithInlineConsolidated(c.Value()).Doc.Value().Compact(), nil
	}
	c.Set("", node)
	return c.Value().Compact(), nil
}
