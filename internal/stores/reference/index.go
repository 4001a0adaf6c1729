package reference

import (
	"context"
	"io/fs"
	"iter"
	"strings"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// An Index holds the targets of a [Table]. It may load them on demand, and is safe for concurrent use.
type Index interface {
	// Find returns the target at key. Its error matches fs.ErrNotExist only if the index
	// is known to lack the key, since that reads as the fill value.
	Find(ctx context.Context, key string) (Target, error)

	// Below yields the objects below a folder, each once. Unless the listing is recursive, any
	// one key in a subfolder can stand for it. Keys outside the folder are passed over.
	Below(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[Item, error]

	// Remote reports whether targets may lie across a network. It makes no request.
	Remote() bool
}

// An Item is a key with its target.
type Item struct {
	Key    string
	Target Target
}

// IsRemote reports whether a path or URL leads across a network.
func IsRemote(ref string) bool {
	return strings.Contains(ref, "://") && !strings.HasPrefix(ref, "file://")
}

// Map returns the index of targets, which it keeps.
func Map(targets map[string]Target) Index { return mapIndex{targets, storekit.KeysOf(targets)} }

type mapIndex struct {
	targets map[string]Target
	keys    storekit.Keys
}

func (m mapIndex) Find(_ context.Context, key string) (Target, error) {
	target, listed := m.targets[key]
	if !listed {
		return Target{}, fs.ErrNotExist
	}
	return target, nil
}

func (m mapIndex) Below(_ context.Context, folder string, _ store.ListOptions) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for key := range m.keys.Below(folder) {
			if !yield(Item{key, m.targets[key]}, nil) {
				return
			}
		}
	}
}

func (m mapIndex) Remote() bool {
	for _, t := range m.targets {
		if t.kind != inline && IsRemote(t.text) {
			return true
		}
	}
	return false
}

// A PartedIndex loads its parts on demand, so that a listing costs more than a few lookups do.
type PartedIndex interface {
	Index
	Parted()
}

// IsParted reports whether s stands on the table of a [PartedIndex].
func IsParted(s any) bool {
	switch found := s.(type) {
	case interface{ parted() bool }:
		return found.parted()
	case interface{ Wrapped() (any, string) }:
		inner, _ := found.Wrapped()
		return IsParted(inner)
	}
	return false
}

func (t *Table) parted() bool {
	_, parted := t.index.(PartedIndex)
	return parted
}
