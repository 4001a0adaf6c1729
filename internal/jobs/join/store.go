package join

import (
	"context"
	"io/fs"
	"iter"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// Root returns the whole as a node, for code that goes by documents and reads a few coordinates.
// Each of its chunks is encoded when it is asked for, so a job takes its values from [Member.View].
func (d *Dataset) Root(ctx context.Context) (*core.Node, error) {
	s := &presented{Store: memstore.New(), arrays: map[string]*Member{}}
	options := d.options
	options.Mode, options.Cache, options.Resolver = hierarchy.Ignore, nil, nil
	s.options = options
	tree := core.NewEnv(s.Store, options).Tree
	root := ""
	if array := d.Members[0]; array.Node.Array { // which has its coordinates beside it
		for root = "array"; d.Member(root) != nil; {
			root += "_"
		}
		if err := tree.Put(ctx, "", meta.Group(array.Node.Format)); err != nil {
			return nil, err
		}
	}
	for _, m := range d.Members {
		path := m.Name
		if path == "" {
			path = root
		}
		if m.Node.Array {
			s.arrays[path] = m
		}
		if err := tree.Put(ctx, path, m.Node); err != nil {
			return nil, err
		}
	}
	return core.NewEnv(s, options).Open(ctx, root)
}

// presented is a store of the documents of the whole, which makes their chunks.
type presented struct {
	store.Store
	options core.Options
	arrays  map[string]*Member
}

func (p *presented) Capabilities() store.Capabilities {
	return store.Capabilities{List: true, Local: true}
}

// member returns the array whose folder holds a key, or nil, and the rest of the key.
func (p *presented) member(key string) (_ *Member, rest string) {
	for folder := key; folder != ""; folder, _ = meta.Split(folder) {
		if m := p.arrays[folder]; m != nil {
			return m, strings.TrimPrefix(key[len(folder):], "/")
		}
	}
	return nil, ""
}

func (p *presented) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	if m, _ := p.member(folder); m == nil || !opts.Recursive {
		return p.Store.List(ctx, folder, opts)
	}
	return func(yield func(store.Entry, error) bool) {
		yield(store.Entry{}, fault.Refusal("the chunks of a joined array are not listed"))
	}
}

func (p *presented) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	m, rest := p.member(key)
	if m == nil || meta.IsDocument(key) {
		return p.Store.Get(ctx, key, opts)
	}
	coords, isChunk := m.staged.Keys.Coords(rest)
	if !isChunk {
		return nil, fs.ErrNotExist
	}
	if m.staged.ReadOnly != nil && m.Axis == Static { // its chunks cannot be encoded, but the first source has them
		first, err := m.Open(ctx, m.Parts[0])
		if err != nil {
			return nil, err
		}
		return first.Store.Get(ctx, rest, opts)
	}
	all := nd.Whole(m.staged.Shape)
	t := scan.Tile{Box: m.staged.Grid.Cell(coords).Intersect(all)}
	t.Values = element.Make(m.staged.Type, t.Len())
	if err := m.View(index.Box(nil, all.Shape)).Read(ctx, t); err != nil {
		return nil, err
	}
	scratch := memstore.New()
	encoder, err := core.NewEnv(scratch, p.options).Stage("", m.Node).Writable(ctx)
	if err != nil {
		return nil, err
	}
	if err := encoder.WriteFrom(ctx, t.Selection(), t.Values); err != nil {
		return nil, err
	}
	opts.Version = ""
	got, err := scratch.Get(ctx, rest, opts)
	if err == nil {
		got.Version = "" // each encoding gives the same bytes
	}
	return got, err
}
