package foreign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Present returns the store of a file, whose objects have the version of the file that they come from.
func Present(kind Kind, f *File, root *Node) store.Store {
	caps := storekit.Inside(f.holder)
	caps.Address = f.address()
	return &presented{kind, f, root, caps}
}

type presented struct {
	kind Kind
	file *File
	root *Node
	caps store.Capabilities
}

func (p *presented) Capabilities() store.Capabilities { return p.caps }

func (p *presented) Put(_ context.Context, key string, _ store.Value, _ store.Condition) error {
	return storekit.Error("put", key, p.readOnly())
}

func (p *presented) Delete(_ context.Context, key string, _ store.Condition) error {
	return storekit.Error("delete", key, p.readOnly())
}

func (p *presented) readOnly() error { return fault.Refusal(p.kind.Name + " is read-only") }

func (p *presented) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	got, err := p.get(ctx, key, opts)
	if cut := (truncation{}); errors.As(err, &cut) {
		return nil, &fault.Corrupt{Key: key, Err: cut}
	} else if link := Unfollowed(""); errors.As(err, &link) {
		return nil, err // it names the link, which has no document
	}
	return got, storekit.Error("get", key, err)
}

func (p *presented) get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := storekit.Check(ctx, key); err != nil {
		return nil, err
	}
	n, rest, err := p.descend(ctx, key)
	if err != nil {
		return nil, err
	}
	if rest == n.documentName() {
		if err := storekit.Pinned(opts, p.file.version); err != nil {
			return nil, err
		}
		return inMemory(n.Document, p.file.version, opts.Range), nil
	}
	c, err := n.chunk(ctx, rest)
	if err != nil {
		return nil, err
	}
	if err := storekit.Pinned(opts, p.fileOf(c).state); err != nil {
		return nil, err
	}
	got, err := p.open(ctx, c, opts)
	return got, reference.Required(err)
}

// descend returns the last node on the way to a key or folder, and the rest of the way.
func (p *presented) descend(ctx context.Context, path string) (n *Node, rest string, err error) {
	for n = p.root; n.Members != nil && path != "" && !meta.IsDocument(firstName(path)); {
		members, err := n.Members(ctx)
		if err != nil {
			return nil, "", reference.Required(err)
		}
		name, below, _ := strings.Cut(path, "/")
		i, found := slices.BinarySearchFunc(members, name, func(m Member, name string) int { return strings.Compare(m.Name, name) })
		if !found {
			break
		}
		member, err := members[i].Node(ctx)
		if err != nil {
			return nil, "", reference.Required(err)
		} else if member == nil {
			break
		}
		n, path = member, below
	}
	return n, path, nil
}

func firstName(path string) string {
	name, _, _ := strings.Cut(path, "/")
	return name
}

func (n *Node) documentName() string {
	if n.V2 {
		return meta.V2Array
	}
	return meta.V3
}

// chunk finds the chunk at a key in the node's folder.
func (n *Node) chunk(ctx context.Context, key string) (Chunk, error) {
	coords := make([]int64, n.Rank)
	fields := strings.FieldsFunc(key, func(r rune) bool { return r == '/' || r == '.' })
	for i, field := range fields[max(len(fields)-n.Rank, 0):] {
		coords[i], _ = strconv.ParseInt(field, 10, 64) // what is no number does not give the key back
	}
	if !n.readable() || slices.ContainsFunc(coords, func(i int64) bool { return i < 0 }) || string(n.appendKey(nil, coords)) != key {
		return Chunk{}, fs.ErrNotExist
	}
	index, _, err := n.index(ctx)
	if err != nil {
		return Chunk{}, err
	}
	if c, stored := index.Locate(ctx, coords); stored {
		return c, reference.Required(c.Err)
	}
	return Chunk{}, fs.ErrNotExist
}

func (n *Node) appendKey(dst []byte, coords []int64) []byte {
	if n.V2 {
		return append(dst, layout.V2Key(coords)...)
	}
	dst = append(dst, 'c')
	for _, i := range coords {
		dst = strconv.AppendInt(append(dst, '/'), i, 10)
	}
	return dst
}

func (p *presented) fileOf(c Chunk) *File { return cmp.Or(c.File, p.file) }

func (p *presented) open(ctx context.Context, c Chunk, opts store.GetOptions) (*store.Object, error) {
	f := p.fileOf(c)
	if c.Make != nil {
		data, err := c.Make(ctx)
		if err != nil {
			return nil, err
		}
		if opts.AcceptWhole {
			opts.Range = store.Range{}
		}
		return inMemory(data, f.state, opts.Range), nil
	}
	if c.Fill != nil && opts.AcceptWhole {
		opts.Range = store.Range{}
	}
	offset, length := opts.Range.Clip(c.Length)
	var got *store.Object
	switch {
	case c.Fill != nil:
		got = &store.Object{Body: &filling{ctx: ctx, chunk: c, next: offset, end: offset + length}, Length: length}
	case c.scattered != nil:
		data := make([]byte, length)
		if err := c.scattered.read(ctx, f, data, offset); err != nil {
			return nil, err
		}
		got = inMemory(data, f.version, store.Range{})
	default:
		var err error
		if got, err = f.getChunk(ctx, store.Range{Offset: c.Offset + offset, Length: length}, c.Length); err != nil {
			return nil, err
		}
	}
	got.Offset, got.Size, got.Version = offset, c.Length, f.state
	return got, nil
}

// A Source says where the bytes of an array lie, for whoever writes references to them.
type Source struct {
	// File is the address of the file, as in [store.Capabilities].
	File  string
	Index Index
	// Chunks is set where Index is made from it. It is a Rows where the values lie in C order, and so could as well be divided otherwise.
	Chunks Chunks
}

// SourceOf returns the source of the array at a path in a store that presents a file, or a folder of one.
func SourceOf(ctx context.Context, s store.Store, path string) (Source, error) {
	p, prefix := presenter(s)
	if p == nil {
		return Source{}, fault.Refusal("the store presents no file of another format")
	}
	n, rest, err := p.descend(ctx, prefix+path)
	if err != nil {
		return Source{}, err
	} else if rest != "" || !n.readable() {
		return Source{}, fmt.Errorf("%s has no array that can be read at %q", p.file.key, prefix+path)
	}
	index, chunks, err := p.wholeIndex(ctx, n)
	return Source{p.caps.Address, index, chunks}, err
}
