package hierarchy

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// A batch puts off the refreshing of consolidated metadata. It travels in a context, so that it
// reaches every tree that the caller uses. It holds only paths: the documents are stored at once,
// and read again at the end, so the last word is always the store's.
type batch struct {
	mu     sync.Mutex // also for all in stores
	ended  bool
	stores map[any]*pending
	order  []*pending
}

type batchKey struct{}

// pending is what a batch has put off in one store. A nil one puts off nothing.
type pending struct {
	*batch
	writer *Tree // the first that changed a node

	// changed has the nodes that were changed and the groups above them, each
	// with the names of its members that are in changed too.
	changed map[indexKey][]string
	shrunk  map[string]bool
	groups  map[string]*meta.Node // v3 groups with consolidated metadata, as last read

	followers map[follower]bool
}

// A follower is the handles of one tree, which are to see the result at and above a path.
type follower struct {
	rewritten *sync.Map
	path      string
}

// Batch calls do with a context under which changes leave consolidated metadata alone, and then
// refreshes that once, however do ends. Inside another batch it only calls do.
func Batch(ctx context.Context, do func(context.Context) error) (err error) {
	if outer, ok := ctx.Value(batchKey{}).(*batch); ok && !outer.hasEnded() {
		return do(ctx)
	}
	b := &batch{stores: map[any]*pending{}}
	defer func() {
		if failure := b.end(context.WithoutCancel(ctx)); failure != nil {
			err = errors.Join(err, failure)
		}
	}()
	return do(context.WithValue(ctx, batchKey{}, b))
}

// Unbatched returns a context that is in no batch.
func Unbatched(ctx context.Context) context.Context { return context.WithValue(ctx, batchKey{}, nil) }

func (b *batch) hasEnded() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.ended
}

// end refreshes all that was put off. A change that comes later refreshes for itself.
func (b *batch) end(ctx context.Context) (err error) {
	b.mu.Lock()
	b.ended = true
	b.mu.Unlock()
	for _, p := range b.order {
		err = errors.Join(err, p.refresh(ctx))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stores, b.order = nil, nil
	return err
}

// refresh needs no lock, since nothing changes the paths or the trees once the batch has ended.
func (p *pending) refresh(ctx context.Context) (err error) {
	if p.writer == nil {
		return nil
	}
	paths := map[int][]string{}
	for node := range p.changed {
		paths[node.format] = append(paths[node.format], node.root)
	}
	t := *p.writer
	t.Rewritten = new(sync.Map)
	for _, format := range []int{3, 2} {
		if paths[format] != nil {
			err = errors.Join(err, t.refreshAll(ctx, change{paths: paths[format], format: format}, format == 2))
		}
	}
	for f := range p.followers {
		for _, root := range append(ancestors(f.path), f.path) {
			for format := range paths {
				if ix, ok := t.Rewritten.Load(indexKey{root, format}); ok {
					f.rewritten.Store(indexKey{root, format}, ix)
				}
			}
		}
	}
	return err
}

// pending returns what the batch of ctx has put off in the tree's store, or nil.
func (t *Tree) pending(ctx context.Context) *pending {
	b, ok := ctx.Value(batchKey{}).(*batch)
	if !ok {
		return nil
	}
	// An address would not do: two servers may have buckets of one name.
	var identity any = t.Rewritten
	if reflect.ValueOf(t.Store).Comparable() {
		identity = t.Store
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.stores[identity]
	if b.ended {
		return p // for readers, until the refresh is done
	}
	if p == nil {
		p = &pending{
			batch: b, changed: map[indexKey][]string{}, shrunk: map[string]bool{},
			groups: map[string]*meta.Node{}, followers: map[follower]bool{},
		}
		b.stores[identity] = p
		b.order = append(b.order, p)
	}
	return p
}

// follow makes the tree's handles see what the batch makes of the consolidated metadata at and above path.
func (p *pending) follow(t *Tree, path string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.followers[follower{t.Rewritten, path}] = true
	}
}

// postpone notes a node that t changes, and reports whether its refresh can wait.
func (p *pending) postpone(t *Tree, path string, format int) bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return false
	}
	if p.writer == nil {
		p.writer = t
	}
	p.followers[follower{t.Rewritten, path}] = true
	for _, node := range append(ancestors(path), path) {
		if _, known := p.changed[indexKey{node, format}]; known {
			continue
		}
		p.changed[indexKey{node, format}] = nil
		if folder, name := meta.Split(node); node != "" {
			group := indexKey{folder, format}
			p.changed[group] = append(p.changed[group], name)
		}
	}
	return !p.shrunk[path]
}

// noteShapes makes the refreshes of an array that shrinks wait no longer. Its chunks are about
// to go, and a reader who trusted the old shape would take them for fill. The mark stays, since
// another goroutine's refresh could otherwise use it up.
func (p *pending) noteShapes(path string, before, after *meta.Node) {
	if p == nil {
		return
	}
	from, _ := before.Doc.Get("shape").Ints()
	to, _ := after.Doc.Get("shape").Ints()
	if !slices.EqualFunc(from, to, func(a, b int64) bool { return a <= b }) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.shrunk[path] = true
	}
}

// changes reports whether consolidated metadata may be behind on a node, and on which of its members.
func (p *pending) changes(path string, format int) (members []string, changed bool) {
	if p == nil {
		return nil, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	members, changed = p.changed[indexKey{path, format}]
	return slices.Clip(members), changed
}

// groupAbove is OwnDocuments for a folder above a new node. A v3 group's document holds all its
// consolidated metadata, so a batch reads that once, and from then on asks only for its version.
func (t *Tree) groupAbove(ctx context.Context, folder string) (*meta.Node, error) {
	p := t.pending(ctx)
	if p == nil {
		return t.OwnDocuments(ctx, folder, 0)
	}
	p.mu.Lock()
	last := p.groups[folder]
	p.mu.Unlock()
	if last != nil {
		if now, err := storekit.Stat(ctx, t.Store, meta.Join(folder, meta.V3)); err == nil && now.Version == last.Version {
			return last, nil
		}
	}
	n, err := t.OwnDocuments(ctx, folder, 0)
	if n != nil && n.InlineConsolidated() != nil && n.Version != "" {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.groups[folder] = n
	}
	return n, err
}
