// Package verify decodes all that a hierarchy stores, and finds what is damaged, stale, stray
// or outside the specification.
package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

type verifier struct {
	env    *core.Env
	report func(Finding)

	mu       sync.Mutex
	totals   Totals
	pending  []Finding
	found    []*core.Array
	nodes    map[string]*core.Node // by path
	unlisted bool                  // some group's members are not known
}

// Run is explained by inspect.Verify.
func Run(ctx context.Context, job *scan.Job, s store.Store, path string, o core.Options, report func(Finding)) (Totals, error) {
	o.Memory, o.Mode = job.Memory.Size(), hierarchy.Ignore
	o.Warn = nil // all that is wrong is a finding
	v := &verifier{env: core.NewEnv(s, o), report: report, totals: Totals{Listed: true}, nodes: map[string]*core.Node{}}
	defer v.flush()
	root := place{path: path, copies: v.consolidatedAbove(ctx, path)}
	visit := func(p place) ([]place, error) { return v.visit(ctx, p, p.path == path) }
	for p, err := range hierarchy.Walk(ctx, v.env.Tree.Budget, root, visit) {
		if errors.Is(err, fault.ErrLimit) {
			v.failed(ctx, p.path, err)
			break
		} else if err != nil {
			return v.totals, err
		}
	}
	v.checkLeftovers(ctx, path)
	err := v.checkArrays(ctx, job)
	if err == nil {
		err = v.checkConventions(ctx, job.Memory.Size(), path)
	}
	return v.totals, err
}

// A place is a folder that may hold a node.
type place struct {
	path   string
	copies []consolidated   // of the groups above it
	listed bool             // the folder exists
	named  *hierarchy.Entry // if the attributes above have led to it, in a store that cannot list
}

// visit checks the metadata at a place, and returns the places below it.
func (v *verifier) visit(ctx context.Context, p place, top bool) ([]place, error) {
	var docs *meta.Node
	e, err := v.env.Tree.Open(ctx, p.path)
	absent := errors.Is(err, fs.ErrNotExist)
	if err == nil {
		docs = e.Node
	} else if !absent {
		v.failed(ctx, p.path, err)
		docs, _ = v.env.Tree.OwnDocuments(ctx, p.path, 0) // there is one if only v2's attributes are damaged
	}
	if docs == nil || !docs.Array {
		p.copies = slices.Concat(p.copies, v.consolidatedAt(ctx, p.path, docs, err == nil || absent))
	}
	if docs != nil {
		v.checkDocuments(ctx, p.path, docs)
		v.checkVersions(ctx, p.path, docs)
	}
	if err == nil || absent {
		v.checkConsolidated(ctx, p, docs)
	}
	if docs == nil {
		// The chunks can still be checked where a server publishes only the copy, or the document is damaged.
		docs = p.copied()
	}
	if docs == nil && absent && p.named != nil {
		docs = p.named.Node // a group without a document, on the way to others
	}
	switch {
	case docs != nil && docs.Array:
		v.addArray(ctx, p.path, docs, err == nil)
		return nil, nil
	case docs != nil:
		v.count(func(t *Totals) {
			t.Groups++
			v.nodes[p.path] = v.env.Node(&hierarchy.Entry{Path: p.path, Node: docs})
		})
		return v.members(ctx, p, docs), nil
	case !absent && v.holdsNodes(ctx, p.path):
		return v.members(ctx, p, nil), nil
	case absent && top && !v.holdsJournal(ctx, p.path):
		return nil, err
	case absent && p.listed:
		v.stray(p.path, "a folder that holds no array or group")
	}
	return nil, nil
}

// checkVersions compares a node's v3 document with the v2 ones beside it.
func (v *verifier) checkVersions(ctx context.Context, path string, docs *meta.Node) {
	key := meta.Join(path, meta.V3)
	if _, err := v.env.V2Beside(ctx, path, docs); errors.Is(err, core.ErrVersions) {
		v.addf(Stale, key, "%s", strings.TrimPrefix(err.Error(), key+": "))
	} else {
		v.failed(ctx, path, err)
	}
}

// holdsNodes tells a group whose document is damaged from such an array.
func (v *verifier) holdsNodes(ctx context.Context, path string) bool {
	for e, err := range v.env.Tree.Store.List(ctx, path, store.ListOptions{}) {
		if _, name := meta.Split(e.Key); err != nil || name == meta.V2Array {
			return false
		} else if e.Folder {
			if n, _ := v.env.Tree.OwnDocuments(ctx, e.Key, 0); n != nil {
				return true
			}
		}
	}
	return false
}

// holdsJournal reports the journal in a folder that has no node, since a copy publishes that last.
func (v *verifier) holdsJournal(ctx context.Context, path string) (found bool) {
	for e, err := range v.env.Tree.Store.List(ctx, path, store.ListOptions{}) {
		if _, name := meta.Split(e.Key); err == nil && strings.HasPrefix(name, hierarchy.Journal) {
			v.stray(e.Key, "")
			found = true
		}
	}
	return found
}

// members returns the folders of a group and whatever its copies name, and checks its files.
// docs is nil if they are damaged.
func (v *verifier) members(ctx context.Context, p place, docs *meta.Node) []place {
	listed, named := map[string]bool{}, map[string]*hierarchy.Entry{}
	for _, c := range p.copies {
		for _, name := range c.Children(meta.Relative(c.root, p.path)) {
			listed[name] = false
		}
	}
	for e, err := range v.env.Tree.Store.List(ctx, p.path, store.ListOptions{}) {
		switch _, name := meta.Split(e.Key); {
		case scan.Unlisted(err) && len(p.copies) > 0:
			v.count(func(t *Totals) { t.Listed = false })
		case scan.Unlisted(err):
			for _, m := range v.namedMembers(ctx, p, docs) {
				_, name := meta.Split(m.Path)
				listed[name], named[name] = false, m.Entry
			}
		case err != nil:
			v.failed(ctx, p.path, err)
		case e.Err != nil && !hierarchy.IsHidden(name):
			v.failed(ctx, e.Key, e.Err)
		case e.Folder && !hierarchy.IsCopyRecord(name):
			listed[name] = true
		case docs != nil:
			v.checkFile(ctx, p.path, name, docs)
		}
	}
	var members []place
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		members = append(members, place{meta.Join(p.path, name), p.copies, listed[name], named[name]})
	}
	return members
}

// namedMembers returns those that the attributes of a group name, which cannot be listed. It reports a group that names none.
func (v *verifier) namedMembers(ctx context.Context, p place, docs *meta.Node) []hierarchy.Member {
	members, err := v.env.Tree.Members(ctx, cmp.Or(p.named, &hierarchy.Entry{Path: p.path, Node: cmp.Or(docs, new(meta.Node))}))
	v.count(func(t *Totals) { t.Listed, v.unlisted = false, v.unlisted || err != nil })
	if err != nil {
		v.addf(Unreadable, p.path, "the store cannot list this group's members, and it has no consolidated metadata: "+
			"name an array, or have the publisher run Group.Consolidate")
	}
	return members
}

// checkFile checks a key in a node's folder that is not that of a chunk.
func (v *verifier) checkFile(ctx context.Context, path, name string, docs *meta.Node) {
	switch key := meta.Join(path, name); {
	case name == hierarchy.Levels:
		v.addf(Stray, key, "unfinished levels, which the image does not list; transfer.Pyramid with Options.Resume finishes them")
	case hierarchy.IsCopyRecord(name) && name != hierarchy.Journal: // that speaks for all
	case name == hierarchy.Journal && v.awaitsReplacement(ctx, path):
		v.addf(Stray, key, "the journal of an unfinished overwrite, which has not touched the %s; transfer.Copy with Options.Resume finishes it", docs.Noun())
	case name == hierarchy.AppendRecord && !docs.Array:
		v.checkAppend(ctx, path, key)
	case strings.Contains(name, "/") || !meta.IsDocument(name):
		v.stray(key, "it is neither a chunk nor a document of the "+docs.Noun())
	case name != docs.Name() && (name == meta.V2Array || name == meta.V2Group):
		v.addf(Nonstandard, key, "it stands beside %s, which is read in its place", docs.Name())
	}
}

// awaitsReplacement reports whether the journal in a folder is that of a copy which is made beside the node.
func (v *verifier) awaitsReplacement(ctx context.Context, path string) bool {
	journal, _ := v.env.Tree.Document(ctx, meta.Join(path, hierarchy.Journal))
	step, _ := journal.Object().Get("replacing").Text()
	return step == "copying"
}

// stray reports a key that belongs to no node, or what it is if it is our own.
func (v *verifier) stray(key, why string) {
	switch _, name := meta.Split(key); {
	case name == hierarchy.LeaseName, name == hierarchy.GroupLeaseName:
		v.addf(Stray, key, "the lease of an appender, which is at work or was killed; the next append takes it over")
	case strings.Contains("/"+key, "/"+hierarchy.Journal):
		v.addf(Unfinished, key, "the journal of an unfinished copy; transfer.Copy with Options.Resume finishes it")
	default:
		v.addf(Stray, key, "%s", why)
	}
}

// checkLeftovers reports the files that no listing shows.
func (v *verifier) checkLeftovers(ctx context.Context, path string) {
	for key := range storekit.Leftovers(ctx, v.env.Tree.Store, path) {
		v.addf(Stray, key, "the temporary or lock file of a writer that is at work or was killed; it can be deleted while none is at work")
	}
}

func (v *verifier) addArray(ctx context.Context, path string, docs *meta.Node, own bool) {
	n := v.env.Node(&hierarchy.Entry{Path: path, Node: docs})
	if !own {
		n = v.env.Stage(path, docs) // there is no document to watch
	}
	for _, err := range n.Layout().Unreadable {
		v.failed(ctx, n.Entry().Key(), err)
	}
	a, err := n.Readable()
	if err == nil {
		for _, text := range arrayDepartures(a.Layout) {
			v.addf(Nonstandard, n.Entry().Key(), "%s", text)
		}
	}
	v.count(func(t *Totals) {
		t.Arrays++
		v.nodes[path] = n
		if err == nil {
			v.found = append(v.found, a)
		}
	})
}
