package location

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
	"github.com/zarr/zarr/store/refstore"
	"github.com/zarr/zarr/store/zipstore"
)

// An Icechunk repository and Parquet references are containers too, but folders, which may have
// any name. They are known by what they hold, and hold no document of a node.

func isFolderContainerName(name string) bool {
	return slices.Contains([]string{".icechunk", ".parq", ".parquet"}, strings.ToLower(path.Ext(name)))
}

// search returns the nearest such folder at or above p, or else in, the file that p leads into or nil.
func (o *opener) search(ctx context.Context, in *container, p place) (*container, error) {
	top, anyName := 0, p.isFile() || o.searches || o.findRoot || o.at != ""
	if in != nil {
		if _, isZip := in.store.(*zipstore.Store); !isZip {
			return in, nil
		}
		top, anyName = len(in.names), true
	}
	for n := len(p.names); n >= top; n-- {
		at := p.head(n)
		if anyName || isFolderContainerName(at.name()) {
			s, isZarr, err := o.examine(ctx, in, at)
			if err != nil || s != nil {
				return &container{at, s}, err
			} else if isZarr {
				break
			}
		}
		// So a bucket with a repository at its top can still take an ordinary store.
		if strings.HasSuffix(strings.ToLower(at.name()), ".zarr") && o.at == "" {
			break
		}
	}
	return in, nil
}

// examine opens a folder if it is a container, and otherwise reports whether it is a node of Zarr's.
func (o *opener) examine(ctx context.Context, in *container, at place) (_ store.Store, isZarr bool, err error) {
	folder, err := o.within(ctx, in, at)
	if err != nil {
		return nil, false, err
	}
	// On a disk, a look at the names keeps the search out of traces, and away from pipes.
	has := func(key string) bool {
		if in != nil || !at.isFile() {
			return true
		}
		info, err := os.Stat(at.join(key).String())
		return err == nil && info.Mode().IsRegular()
	}
	if !has("repo") && !has("refs/branch.main/ref.json") && !has(meta.V2Consolidated) {
		return nil, slices.ContainsFunc(nodeDocuments, has), nil
	}
	for _, name := range nodeDocuments {
		if has(name) && (in == nil && at.isFile() || startsObject(ctx, folder, name)) {
			return nil, true, nil
		}
	}
	if has("repo") || has("refs/branch.main/ref.json") {
		repository, err := icechunkstore.Open(ctx, folder, icechunkstore.At(o.at),
			icechunkstore.Resolver(o.resolver(at, in)), icechunkstore.MaxDocument(o.maxDocument))
		if err == nil {
			return repository, false, nil
		} else if !errors.Is(err, icechunkstore.ErrNoRepository) {
			return nil, false, err
		}
	}
	if !has(meta.V2Consolidated) {
		return nil, false, nil
	}
	return o.examineConsolidated(ctx, in, at, folder)
}

var nodeDocuments = []string{meta.V3, meta.V2Group, meta.V2Array}

// within returns the store at a place, which lies in a container unless in is nil.
func (o *opener) within(ctx context.Context, in *container, at place) (store.Store, error) {
	if in != nil {
		return store.Sub(in.store, in.key(at)), nil
	}
	return o.elsewhere(ctx, at, o.confined)
}

// startsObject reports whether a key is seen to hold a JSON object. A web server may send a page for any path.
func startsObject(ctx context.Context, s store.Store, key string) bool {
	start := peek(ctx, s, key, 256)
	return bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("{"))
}

// peek returns the first bytes of an object, or as many as it gets. Whoever reads it in earnest reports a failure.
func peek(ctx context.Context, s store.Store, key string, most int64) []byte {
	obj, err := s.Get(ctx, key, store.GetOptions{})
	if err != nil {
		return nil
	}
	defer obj.Body.Close()
	data, _ := io.ReadAll(io.LimitReader(obj.Body, most))
	return data
}

// examineConsolidated tells Parquet references from the consolidated metadata that their document looks like.
func (o *opener) examineConsolidated(ctx context.Context, in *container, at place, folder store.Store) (_ store.Store, isZarr bool, err error) {
	doc, _ := jsondoc.Parse(peek(ctx, folder, meta.V2Consolidated, o.maxDocument), o.maxJSONDepth)
	if !meta.IsParquetReferences(doc) {
		return nil, doc.IsObject(), nil
	}
	// Its paths are relative to the folder above, as those of a file of references are.
	above := at.parent()
	if in != nil && !in.contains(above) {
		above = at
	}
	holder, err := o.within(ctx, in, above)
	if err != nil {
		return nil, false, err
	}
	s, err := refstore.OpenParquet(ctx, holder, above.key(at), refstore.Resolver(o.resolver(above, in)),
		refstore.MaxDocument(o.maxDocument), refstore.MaxJSONDepth(o.maxJSONDepth))
	if err != nil {
		return nil, false, err
	}
	return s, false, nil
}
