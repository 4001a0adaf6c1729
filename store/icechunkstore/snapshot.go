package icechunkstore

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// The fields of the tables Snapshot and NodeSnapshot.
const (
	snapshotID      field = 0
	snapshotParent  field = 1
	snapshotNodes   field = 2
	snapshotTime    field = 3
	snapshotMessage field = 4

	nodeID       field = 0
	nodePath     field = 1
	nodeDocument field = 2
	nodeKind     field = 3
	nodeData     field = 4
)

// The kinds of nodes.
const (
	arrayNode = 1
	groupNode = 2
)

func snapshotKey(at id) string { return "snapshots/" + at.String() }

// A snapshot is the [reference.Index] of a commit's documents and chunks.
type snapshot struct {
	nodes     map[string]*node // by path, without the first slash
	paths     storekit.Keys
	manifests manifests
}

type node struct {
	document func() reference.Target
	array    func() (*array, error) // nil for a group
}

func openSnapshot(ctx context.Context, f files, at id, cache int64) (*snapshot, error) {
	key := snapshotKey(at)
	buffer, err := f.load(ctx, key, snapshotFile)
	if err != nil {
		return nil, err
	}
	s := &snapshot{nodes: map[string]*node{}, manifests: manifests{f, reference.NewCache[id, *manifest](cache)}}
	s.paths = storekit.KeysOf(s.nodes)
	return s, parse(key, func() error {
		root, left := rootOf(buffer), allowance(len(buffer))
		if own := root.id(snapshotID); own != at {
			return fmt.Errorf("it holds the snapshot %s", own)
		}
		nodes := root.records(snapshotNodes)
		for i := range nodes.len {
			if err := s.add(key, nodes.at(i), &left); err != nil {
				return err
			}
		}
		return nil
	})
}

// add leaves for later what only a read of the node needs.
func (s *snapshot) add(key string, r record, left *allowance) error {
	spelled, document, kind := r.bytes(nodePath), r.bytes(nodeDocument), r.uint8(nodeKind)
	if err := left.spend(len(spelled) + len(document) + 16); err != nil {
		return err
	}
	path, rooted := strings.CutPrefix(string(spelled), "/")
	if !rooted || path != "" && !store.ValidKey(path) || s.nodes[path] != nil {
		return fmt.Errorf("the path %.100q is not valid, or is there twice", spelled)
	}
	n := new(node)
	s.nodes[path] = n
	switch kind {
	case groupNode:
		n.document = sync.OnceValue(func() reference.Target { return reference.Inline(string(withoutConsolidated(document))) })
	case arrayNode:
		n.document = sync.OnceValue(func() reference.Target { return reference.Inline(string(document)) })
		n.array = sync.OnceValues(func() (a *array, err error) {
			err = parse(key, func() (err error) {
				a, err = newArray(r, document)
				return err
			})
			return a, err
		})
		return left.spend(r.record(nodeData).records(arrayManifests).len * len(id{}))
	default:
		return fmt.Errorf("%.100q is neither an array nor a group", spelled)
	}
	return nil
}

// withoutConsolidated drops a group's copy of the documents below it. Some programs have written
// one, but Icechunk does not keep it current, and zarr-python does not read it there.
func withoutConsolidated(document []byte) []byte {
	const member = "consolidated_metadata"
	if !bytes.Contains(document, []byte(member)) {
		return document
	}
	v, err := jsondoc.Parse(document, reference.MaxJSONDepth)
	if err != nil || v.Object().Get(member).IsNull() {
		return document // whoever opens the group reports what is wrong
	}
	return v.Object().Without(member).Value()
}

// Remote implements reference.Index. Only a manifest could tell where virtual chunks lie.
func (*snapshot) Remote() bool { return true }

// Parted implements reference.PartedIndex.
func (*snapshot) Parted() {}

// Find implements reference.Index.
func (s *snapshot) Find(ctx context.Context, key string) (reference.Target, error) {
	if folder, name := meta.Split(key); name == meta.V3 && s.nodes[folder] != nil {
		return s.nodes[folder].document(), nil
	}
	path, n := s.arrayAbove(key)
	if n == nil {
		return reference.Target{}, fs.ErrNotExist
	}
	a, err := n.array()
	if err != nil {
		return reference.Target{}, err
	}
	return a.find(ctx, s.manifests, meta.Relative(path, key))
}

// arrayAbove returns the nearest array whose folder holds a key or a folder, or nil.
func (s *snapshot) arrayAbove(path string) (string, *node) {
	for path != "" {
		path, _ = meta.Split(path)
		if n := s.nodes[path]; n != nil && n.array != nil {
			return path, n
		}
	}
	return "", nil
}

// Below implements reference.Index.
func (s *snapshot) Below(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[reference.Item, error] {
	return func(yield func(reference.Item, error) bool) {
		for path, n := range s.touching(folder) {
			if !yield(reference.Item{Key: meta.Join(path, meta.V3), Target: n.document()}, nil) {
				return
			}
			// The document stands for the folder of an array that lies deeper.
			if n.array == nil || !opts.Recursive && len(path) > len(folder) {
				continue
			}
			a, err := n.array()
			if err != nil {
				yield(reference.Item{}, err)
				return
			}
			for item, err := range a.chunks(ctx, s.manifests, path == folder && !opts.Recursive) {
				item.Key = meta.Join(path, item.Key)
				if !yield(item, err) || err != nil {
					return
				}
			}
		}
	}
}

// touching yields the nodes at and below a folder, and an array that the folder lies in.
func (s *snapshot) touching(folder string) iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		if path, n := s.arrayAbove(folder); n != nil && !yield(path, n) {
			return
		}
		if n := s.nodes[folder]; n != nil && !yield(folder, n) {
			return
		}
		for path := range s.paths.Below(folder) {
			if path != folder && !yield(path, s.nodes[path]) {
				return
			}
		}
	}
}
