package refstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// OpenParquet opens the Parquet references in a folder of s, as kerchunk and fsspec write them.
// It makes one request, for the folder's .zmetadata, which holds all documents. The error matches
// [io/fs.ErrNotExist] only if there is no such file. s need not be able to list.
//
// The references of an array lie in partitions, <array>/refs.N.parq. Each is read when it is
// first needed, and up to 256 MiB of them are kept. The writers leave out a partition in which no
// chunk is stored, and keep no record of that. So the chunks of a missing partition are "not
// found", as long as .zmetadata is still what it was. Any other failure to read one is an error.
//
// A relative path starts from the folder that holds the given one. If folder is "", that lies
// outside s: the [Resolver] is then given the path with "../" before it, which the default refuses.
func OpenParquet(ctx context.Context, s store.Store, folder string, opts ...Option) (*Store, error) {
	if err := storekit.CheckFolder(ctx, folder); err != nil {
		return nil, storekit.Error("open", folder, err)
	}
	o := newOptions(opts)
	files := newParquetFolder(s, folder, o.maxDocument)
	text, err := files.readMetadata(ctx)
	if err != nil {
		return nil, err
	}
	index := &parquetIndex{files: files, remote: o.resolver != nil}
	if err := index.parse(text, o.maxDepth); err != nil {
		return nil, storekit.Error("open", files.metadataKey(), err)
	}
	resolve := o.resolveBeside(s, folder)
	if folder == "" {
		resolve = fromAbove(resolve)
	}
	return newStore(index, resolve, s, folder), nil
}

// fromAbove makes relative paths start one folder higher.
func fromAbove(resolve reference.Resolve) reference.Resolve {
	return func(ctx context.Context, ref string) (store.Store, string, error) {
		if ref != "" && !reference.IsAbsolute(ref) {
			ref = "../" + ref
		}
		return resolve(ctx, ref)
	}
}

// A parquetIndex is a [reference.Index] with its documents in memory, and its chunks in partitions.
type parquetIndex struct {
	files     *parquetFolder
	documents reference.Index
	grids     map[string]func() (*grid, error) // by array; parsed on demand, so that a bad one spoils no other
	remote    bool
}

func (x *parquetIndex) parse(text []byte, maxDepth int) error {
	v, err := jsondoc.Parse(text, maxDepth)
	if err != nil {
		return err
	}
	doc := v.Object()
	recordSize, ok := doc.Get("record_size").Int()
	if !ok || recordSize < 1 || !doc.Get("metadata").IsObject() {
		return errors.New(`it lacks the positive "record_size" or the object "metadata" of Parquet references`)
	}
	if len(doc.Get("metadata").Object()) == 0 {
		return errors.New("these Parquet references have no documents: their writer has not flushed them")
	}
	x.grids = map[string]func() (*grid, error){}
	documents := map[string]reference.Target{}
	var consolidated jsondoc.Object
	for _, m := range doc.Get("metadata").Object() {
		// Only with a slash before its keys does fsspec write an array at the root.
		key := strings.TrimPrefix(m.Name, "/")
		if !store.ValidKey(key) {
			return fmt.Errorf("the document %.100q: %w", m.Name, errKey)
		}
		documents[key] = reference.Inline(string(m.Value))
		node, name := meta.Split(key)
		if name == meta.V2Array {
			x.grids[node] = sync.OnceValues(func() (*grid, error) {
				g, err := parseGrid(node, m.Value.Object(), recordSize)
				if err != nil {
					return nil, &fault.Corrupt{Key: key, Err: err}
				}
				return g, nil
			})
		}
		if name == meta.V2Array || name == meta.V2Group || name == meta.V2Attributes {
			consolidated = append(consolidated, jsondoc.Member{Name: key, Value: m.Value})
		}
	}
	documents[meta.V2Consolidated] = reference.Inline(`{"metadata":` + string(consolidated.Value()) + `,"zarr_consolidated_format":1}`)
	x.documents = reference.Map(documents)
	return nil
}

// Remote cannot know where the partitions point. But only a Resolver leads out of their store.
func (x *parquetIndex) Remote() bool { return x.remote }

// Parted makes it a [reference.PartedIndex].
func (*parquetIndex) Parted() {}

func (x *parquetIndex) Find(ctx context.Context, key string) (reference.Target, error) {
	target, err := x.documents.Find(ctx, key)
	if err == nil {
		return target, nil
	}
	g, rest, err := x.arrayAbove(key)
	if err != nil {
		return target, err
	} else if g == nil {
		return target, fs.ErrNotExist
	}
	chunk, ok := g.number(rest)
	if !ok {
		return target, fs.ErrNotExist
	}
	p, err := x.files.partition(ctx, g, chunk/g.recordSize)
	if err != nil {
		return target, err
	}
	return p.target(chunk % g.recordSize)
}

// arrayAbove returns the array of which key may name a chunk or a folder of chunks, or nil, and the rest of the key.
func (x *parquetIndex) arrayAbove(key string) (g *grid, rest string, err error) {
	for array := key; array != ""; {
		var name string
		array, name = meta.Split(array)
		if name == "" || name[0] < '0' || name[0] > '9' {
			break
		}
		if parse := x.grids[array]; parse != nil {
			g, err = parse()
			return g, key[len(storekit.Prefix(array)):], err
		}
	}
	return nil, "", nil
}

func (x *parquetIndex) Below(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[reference.Item, error] {
	return func(yield func(reference.Item, error) bool) {
		for item, err := range x.documents.Below(ctx, folder, opts) {
			if !yield(item, err) {
				return
			}
		}
		ranges, err := x.chunksBelow(folder, opts.Recursive)
		if err != nil {
			yield(reference.Item{}, err)
			return
		}
		for _, chunks := range ranges {
			for item, err := range x.files.list(ctx, chunks) {
				if !yield(item, err) || err != nil {
					return
				}
			}
		}
	}
}

// chunksBelow returns the chunks that a listing has to look for. Unless
// it is recursive, an array in a subfolder is known by its document alone.
func (x *parquetIndex) chunksBelow(folder string, recursive bool) ([]chunkRange, error) {
	var ranges []chunkRange
	if g, rest, err := x.arrayAbove(folder); err != nil {
		return nil, err
	} else if g != nil {
		ranges = append(ranges, g.inFolder(rest))
	}
	arrays := []string{folder}
	if recursive {
		arrays = slices.Sorted(maps.Keys(x.grids))
	}
	for _, array := range arrays {
		parse := x.grids[array]
		if parse == nil || array != folder && !strings.HasPrefix(array, storekit.Prefix(folder)) {
			continue
		}
		g, err := parse()
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, chunkRange{g, 0, g.chunks})
	}
	return ranges, nil
}
