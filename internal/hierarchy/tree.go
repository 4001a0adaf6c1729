// Package hierarchy is the one way to the metadata in a store, whichever its
// version and whether it comes from the documents or from consolidated metadata.
// It opens, walks, changes, consolidates and deletes nodes, and knows nothing of their chunks' meaning.
package hierarchy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// A Mode says when consolidated metadata is used.
type Mode int

// The modes.
const (
	Auto Mode = iota
	Require
	Ignore
)

// A Tree is the nodes of one store.
type Tree struct {
	Store  store.Store
	Mode   Mode
	Unsafe bool // rewrite documents in a store that has no conditions
	Warn   func(error)
	Budget *budget.Budget

	MaxDocument int64
	MaxDepth    int

	// Rewritten holds the consolidated metadata that has been rewritten through this tree, so that
	// handles from before see the change. Its keys are indexKeys.
	Rewritten *sync.Map
}

// An Entry is a node that has been found.
type Entry struct {
	Path string
	*meta.Node

	// FromConsolidated says that Node comes from consolidated metadata.
	FromConsolidated bool

	index *index // that lists its members, or nil

	// below, unless it is nil, has the paths from the node that groups above have named.
	below []string
}

// An index is consolidated metadata and the path of its group.
type index struct {
	root string
	*meta.Consolidated
}

type indexKey struct {
	root   string
	format int
}

// Key returns the key of the entry's main document.
func (e *Entry) Key() string { return meta.Join(e.Path, e.Name()) }

// With returns the entry with documents that were read from the store itself.
func (e *Entry) With(n *meta.Node) *Entry { return &Entry{Path: e.Path, Node: n, index: e.index} }

// read returns a document, or nil if there is none. A document that was read
// comes with its version even if it is damaged.
func (t *Tree) read(ctx context.Context, key string) (v jsondoc.Value, cond store.Condition, err error) {
	got, err := t.Store.Get(ctx, key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, store.Condition{Absent: true}, nil
	} else if err != nil {
		return nil, cond, err
	}
	defer got.Body.Close()
	v, err = t.parse(key, got)
	return v, store.Condition{Version: got.Version}, err
}

func (t *Tree) parse(key string, got *store.Object) (jsondoc.Value, error) {
	if got.Length > t.MaxDocument {
		return nil, fmt.Errorf("%s: %w", key, fault.Limit(fmt.Sprintf("a document of %d bytes", got.Length), t.MaxDocument))
	}
	data := make([]byte, got.Length)
	if _, err := io.ReadFull(got.Body, data); err != nil {
		return nil, fmt.Errorf("read %s: %w", key, err)
	}
	v, err := jsondoc.Parse(data, t.MaxDepth)
	if errors.Is(err, fault.ErrLimit) {
		return nil, fmt.Errorf("%s: %w", key, err)
	} else if err != nil {
		return nil, &fault.Corrupt{Key: key, Err: err}
	}
	return v, nil
}

// Document returns the JSON at key, or nil if there is none.
func (t *Tree) Document(ctx context.Context, key string) (jsondoc.Value, error) {
	v, _, err := t.read(ctx, key)
	return v, err
}

// IsDamage reports whether err is about what a document holds, not about getting it.
func IsDamage(err error) bool { return errors.As(err, new(*fault.Corrupt)) }

// write stores a document, on a condition if the store has them.
func (t *Tree) write(ctx context.Context, key string, v jsondoc.Value, cond store.Condition) error {
	// What could not be read back must not replace what can.
	text := v.Indented()
	if int64(len(text)) > t.MaxDocument {
		return fmt.Errorf("%s: %w", key, fault.Limit(fmt.Sprintf("a document of %d bytes", len(text)), t.MaxDocument))
	}
	if _, err := jsondoc.Parse(v, t.MaxDepth); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return lock.PutIfAble(ctx, t.Store, key, bytes.NewReader(text), cond)
}

// CheckWritable fails if the store is read-only.
func (t *Tree) CheckWritable() error {
	if !t.Store.Capabilities().Write {
		return fault.Refusal("the store is read-only")
	}
	return nil
}

// ancestors returns the folders above path, from the root down.
func ancestors(path string) []string {
	if path == "" {
		return nil
	}
	folder, _ := meta.Split(path)
	return append(ancestors(folder), folder)
}

func describe(path string) string {
	if path == "" {
		return "the root"
	}
	return fmt.Sprintf("%q", path)
}
