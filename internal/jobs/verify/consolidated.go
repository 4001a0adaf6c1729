package verify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
)

// A consolidated is the consolidated metadata of the group at root.
type consolidated struct {
	*meta.Consolidated
	root, key string

	// leftover says that the group has since been given a document of the other version.
	leftover bool
}

// consolidatedAbove returns the copies of the folders above path.
func (v *verifier) consolidatedAbove(ctx context.Context, path string) []consolidated {
	if path == "" {
		return nil
	}
	folder, _ := meta.Split(path)
	docs, err := v.env.Tree.OwnDocuments(ctx, folder, 0)
	return append(v.consolidatedAbove(ctx, folder), v.consolidatedAt(ctx, folder, docs, err == nil)...)
}

// consolidatedAt returns the copies in a folder, whose documents may be nil. It reports those
// that are unusable. reachable says that a failed request has not been reported yet.
func (v *verifier) consolidatedAt(ctx context.Context, path string, docs *meta.Node, reachable bool) (copies []consolidated) {
	add := func(format int, name string, text jsondoc.Value) {
		key := meta.Join(path, name)
		if c, err := meta.ParseConsolidated(format, text); err != nil {
			v.addf(Damaged, key, "the consolidated metadata is unusable (Group.Consolidate rebuilds it): %v", err)
		} else {
			copies = append(copies, consolidated{c, path, key, docs != nil && docs.Doc != nil && docs.Format != format})
		}
	}
	if docs != nil && docs.InlineConsolidated() != nil {
		add(3, meta.V3, docs.InlineConsolidated())
	}
	key := meta.Join(path, meta.V2Consolidated)
	switch text, err := v.env.Tree.Document(ctx, key); {
	case meta.IsParquetReferences(text):
		v.addf(Unreadable, key, "it is that of Parquet references, which refstore.OpenParquet or location.Search opens")
	case text != nil:
		add(2, meta.V2Consolidated, text)
	case errors.Is(err, fs.ErrPermission): // as for any absent key, in a bucket that denies listing
	case reachable || hierarchy.IsDamage(err):
		v.failed(ctx, key, err)
	}
	return copies
}

// checkConsolidated compares a node's documents, or nil, with each copy of them.
func (v *verifier) checkConsolidated(ctx context.Context, p place, docs *meta.Node) {
	for _, c := range p.copies {
		path := meta.Relative(c.root, p.path)
		if c.Format == 3 && path == "" {
			continue
		}
		copied, _, err := c.Node(path)
		if err != nil {
			v.addf(Damaged, c.key, "%q: %v", path, err)
			continue
		}
		stored := docs
		if docs != nil && docs.Format != c.Format {
			// A migration keeps the old documents, and old readers go by the old copy.
			if stored, err = v.env.Tree.OwnDocuments(ctx, p.path, c.Format); err != nil {
				v.failed(ctx, p.path, err)
				continue
			} else if stored == nil && (!c.leftover || docs.Doc == nil && copied != nil) {
				stored = docs
			}
		}
		if why := v.outdated(p.path, copied, stored); why != "" {
			v.addf(Stale, c.key, "the consolidated metadata of %s %s; Group.Consolidate rebuilds it", describe(path), why)
		}
	}
}

// copied returns what the nearest copy has at a place, or nil.
func (p place) copied() *meta.Node {
	for _, c := range slices.Backward(p.copies) {
		if n, _, _ := c.Node(meta.Relative(c.root, p.path)); n != nil && !c.leftover {
			return n
		}
	}
	return nil
}

func describe(path string) string {
	if path == "" {
		return "the group itself"
	}
	return fmt.Sprintf("%q", path)
}

// outdated says how a copy differs in meaning from the stored documents, or else "".
func (v *verifier) outdated(path string, copied, stored *meta.Node) string {
	switch {
	case stored == nil && (copied == nil || copied.Doc == nil):
		return ""
	case stored == nil:
		return "has no document behind it"
	case copied == nil:
		return "is missing"
	case copied.Array != stored.Array:
		return fmt.Sprintf("describes the %s as another kind of node", stored.Noun())
	}
	var differs []string
	if stored.Array {
		differs = outdatedLayout(v.env.Bind(path, copied), v.env.Bind(path, stored))
	}
	if names := jsondoc.ChangedMembers(copied.Attributes().Map(), stored.Attributes().Map()); len(names) > 0 {
		differs = append(differs, "the attributes "+jsondoc.Brief(jsondoc.Of(names)))
	}
	if differs == nil {
		return ""
	}
	return "differs in " + strings.Join(differs, " and in ")
}

func outdatedLayout(copied, stored *layout.Layout) (differs []string) {
	if !slices.Equal(copied.Shape, stored.Shape) {
		differs = append(differs, fmt.Sprintf("the shape (%s, not %s)", nd.Format(copied.Shape), nd.Format(stored.Shape)))
	}
	// Two documents that cannot be read may only be spelled differently.
	if readable := stored.ReadError() == nil; readable != (copied.ReadError() == nil) || readable && !layout.SameChunks(copied, stored) {
		differs = append(differs, "the data type, fill value, chunks or codecs")
	}
	if stored.Node.Format == 3 && !slices.Equal(copied.DimensionNames, stored.DimensionNames) {
		differs = append(differs, "the dimension names")
	}
	return differs
}
