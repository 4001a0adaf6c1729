package hdf5

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
)

// A LinkKind says how a link names its target.
type LinkKind int

// The kinds of link.
const (
	Hard LinkKind = iota
	Soft
	External
	UserDefined
)

// A Link gives something a name in a group.
type Link struct {
	Name    string // not empty, and without a slash
	Kind    LinkKind
	Address Address // of Hard
	Path    string  // of Soft and External
	File    string  // of External

	order int64 // of its creation, or 0 if the group does not track that
}

// Links returns a group's links, in the order of their creation if it tracks that, and otherwise by name.
func (o *Object) Links(ctx context.Context) ([]Link, error) {
	return o.f.newWalk(ctx, maxDescription).links(o)
}

func (w *walk) links(o *Object) ([]Link, error) {
	links, err := run(w, task{o.Address, "links"}, func() ([]Link, error) {
		if o.header.has(linkInfoMessage) {
			return w.linkMessages(o.header)
		}
		return w.symbolTable(o.header)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Compare(a.Name, b.Name) })
	for i, link := range links {
		if link.Name == "" || strings.Contains(link.Name, "/") || i > 0 && link.Name == links[i-1].Name {
			return nil, w.corrupt("the group at address %d has the impossible or repeated name %q", o.Address, link.Name)
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.order, b.order) })
	return links, nil
}

// denseStorage reads a message that says where links or attributes are once they have left the
// header: in a heap, with a tree of their names. The heap is nil while they have not.
func (w *walk) denseStorage(c *cursor, counterSize int) (heap *fractalHeap, names Address, err error) {
	c.version(0, 0)
	if c.u8()&1 != 0 {
		c.skip(counterSize)
	}
	at, names := c.address(), c.address()
	if c.err != nil || at == undefined {
		return nil, undefined, c.err
	}
	heap, err = w.fractalHeap(at)
	return heap, names, err
}

func (w *walk) linkMessages(h *header) ([]Link, error) {
	var links []Link
	add := func(data []byte) error {
		c := w.parse("link", h.at, data)
		links = append(links, c.link())
		c.stop(w.makeEntry())
		return c.err
	}
	for _, m := range h.messages {
		if m.kind == linkMessage {
			if err := add(m.data); err != nil {
				return nil, err
			}
		}
	}
	heap, names, err := w.denseStorage(w.required("link information", h, linkInfoMessage), 8)
	if heap == nil {
		return links, err
	}
	err = w.btree2(names, linkNameRecord, func(record *cursor) {
		record.skip(4) // a hash of the name
		data, err := w.heapObject(heap, record.data)
		record.stop(err)
		record.stop(add(data))
	})
	return links, err
}

func (c *cursor) link() (l Link) {
	const hasOrder, hasKind, hasCharset = 1 << 2, 1 << 3, 1 << 4
	const hard, soft, external = 0, 1, 64
	c.version(1, 1)
	flags, kind := c.u8(), hard
	if flags&hasKind != 0 {
		kind = c.u8()
	}
	if flags&hasOrder != 0 {
		l.order = c.number(8)
	}
	if flags&hasCharset != 0 {
		c.skip(1)
	}
	l.Name = string(c.bytes(c.size(1 << (flags & 3))))
	switch kind {
	case hard:
		l.Address = c.address()
	case soft:
		l.Kind, l.Path = Soft, string(c.bytes(c.u16()))
	case external:
		c.skip(3) // the length of the rest, and its version
		l.Kind, l.File, l.Path = External, c.name(1), c.name(1)
	default:
		l.Kind = UserDefined
	}
	return l
}

// Resolve returns the object that a path leads to, from a group or, if it starts with a slash,
// from the root. If there is none the error matches [fs.ErrNotExist].
func (f *File) Resolve(ctx context.Context, group Address, path string) (Address, error) {
	return f.resolve(ctx, group, path, &journey{})
}

// A journey counts what following a path has taken.
type journey struct{ steps, softLinks int }

func (f *File) resolve(ctx context.Context, at Address, path string, j *journey) (Address, error) {
	if strings.HasPrefix(path, "/") {
		at = f.root
	}
	for name := range strings.SplitSeq(path, "/") {
		if j.steps++; j.steps > maxSteps {
			return 0, fault.FixedLimit("the number of steps in a path", maxSteps)
		}
		if name == "" || name == "." {
			continue
		}
		members, err := f.members(ctx, at)
		if err != nil {
			return 0, err
		}
		switch link, found := members[name]; {
		case !found:
			return 0, fmt.Errorf("%s has nothing at %q: %w", f.r.Key(), path, fs.ErrNotExist)
		case link.Kind == Hard:
			at = link.Address
		case link.Kind == Soft:
			if j.softLinks++; j.softLinks > maxSoftLinks {
				return 0, fault.FixedLimit("the number of soft links in a path", maxSoftLinks)
			}
			if at, err = f.resolve(ctx, at, link.Path, j); err != nil {
				return 0, err
			}
		case link.Kind == External:
			return 0, &fault.Unsupported{Kind: "HDF5 external link", Name: name, Reason: fmt.Sprintf("it leads to the file %q", link.File)}
		default:
			return 0, &fault.Unsupported{Kind: "HDF5 user-defined link", Name: name}
		}
	}
	return at, nil
}

// members returns an object's links by name. They are kept, or many soft links would each read the same groups.
func (f *File) members(ctx context.Context, at Address) (map[string]Link, error) {
	type result struct {
		members map[string]Link
		err     error
	}
	if known, found := f.groups.Load(at); found {
		return known.(result).members, known.(result).err
	}
	o, err := f.Object(ctx, at)
	var links []Link
	if err == nil && o.Kind == KindGroup {
		links, err = o.Links(ctx)
	}
	members := make(map[string]Link, len(links))
	for _, link := range links {
		members[link.Name] = link
	}
	if err == nil || isOwnFault(err) {
		f.groups.Store(at, result{members, err})
	}
	return members, err
}
