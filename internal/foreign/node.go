package foreign

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
)

// A Node is a group or an array of a file.
type Node struct {
	Document jsondoc.Value
	V2       bool // the document is a .zarray, and no zarr.json

	// Members is set for a group.
	Members Lazy[[]Member]
	// Prefetch, if set, follows Members in a listing, after which most of them are opened.
	Prefetch Lazy[struct{}]

	// Chunks or Index is set for an array that can be read.
	Chunks Lazy[Chunks]
	Index  Index
	Rank   int
}

// A Member is a name in a group. Its Node may be nil, for what is neither an array nor a group.
type Member struct {
	Name     string
	Node     Lazy[*Node]
	Unlisted bool // it opens by its name, but no listing shows it
}

// Chunks says where the stored chunks of an array are.
type Chunks interface {
	Find(coords []int64) (Chunk, bool)
	// All may reuse its slice.
	All() iter.Seq2[[]int64, Chunk]
}

// A Chunk is Length bytes of the file from Offset on, unless the store has to make its bytes.
type Chunk struct {
	Offset, Length int64

	// File is the one that the chunk comes from. It may be nil in an array that lies wholly in the presented file.
	File *File
	// Err says why a chunk cannot be had. Its fellows still can.
	Err error

	// Make, if set, returns the chunk. Length is then what it takes in the file.
	Make func(ctx context.Context) ([]byte, error)
	// Fill, if set, is Make for a chunk that is known to have Length bytes. It is given the reader's own memory where that has room.
	Fill func(ctx context.Context, dst []byte) error

	scattered *runs // if set, the chunk is these bytes and then zeros
}

// Made reports whether the chunk is something other than one range of the file.
func (c Chunk) Made() bool { return c.Make != nil || c.Fill != nil || c.scattered != nil }

// Padded returns a chunk of size bytes, of which the file has only the first, from offset on.
func Padded(offset, stored, size int64) Chunk {
	c := Chunk{Offset: offset, Length: size}
	if stored < size {
		c.scattered = &runs{offset, stored, stored, stored}
	}
	return c
}

// A Lazy is a value that may have to be read from the file first.
type Lazy[T any] func(context.Context) (T, error)

// Known returns a Lazy that reads nothing.
func Known[T any](value T, err error) Lazy[T] {
	return func(context.Context) (T, error) { return value, err }
}

// Once returns a Lazy that keeps the first value that load gives. It keeps no error, which may be one of the network's.
func Once[T any](load Lazy[T]) Lazy[T] {
	var (
		mu    sync.Mutex
		value T
	)
	return func(ctx context.Context) (_ T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if load != nil {
			if value, err = load(ctx); err == nil {
				load = nil
			}
		}
		return value, err
	}
}

// Group returns the node of a group. A name that a node cannot have is changed, as is one that is taken.
func Group(attributes jsondoc.Object, members Lazy[[]Member]) *Node {
	return &Node{
		Document: meta.Group(3).WithAttributes(attributes).Doc.Value(),
		Members: Once(func(ctx context.Context) ([]Member, error) {
			found, err := members(ctx)
			return named(found), err
		}),
	}
}

// named returns members with names that are keys, sorted by them. A good name is never given up for a changed one.
func named(members []Member) []Member {
	members = slices.Clone(members)
	taken := make(map[string]bool, len(members))
	var changed []*Member
	for i, m := range members {
		if keyFor(m.Name) != m.Name || taken[m.Name] {
			changed = append(changed, &members[i])
		}
		taken[m.Name] = true
	}
	n := 1
	for _, m := range changed {
		key := keyFor(m.Name)
		for m.Name = key; taken[m.Name]; m.Name = fmt.Sprintf("%s_%d", key, n) {
			n++
		}
		taken[m.Name] = true
	}
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	return members
}

// keyFor escapes the bytes that a key cannot have, and puts "_" before a name that Zarr or our own records use.
func keyFor(name string) string {
	var b strings.Builder
	for len(name) > 0 {
		r, n := utf8.DecodeRuneInString(name)
		if r == '/' || r == 0 || r == utf8.RuneError && n == 1 {
			fmt.Fprintf(&b, "%%%02X", name[0])
		} else {
			b.WriteString(name[:n])
		}
		name = name[n:]
	}
	key := b.String()
	if strings.Trim(key, ".") == "" || meta.IsDocument(key) || strings.HasPrefix(key, ".gozarr") {
		return "_" + key
	}
	return key
}

// Unfollowed is the error of a member that is a link to nothing that can be shown. The file is not damaged.
type Unfollowed string

func (u Unfollowed) Error() string { return string(u) }
