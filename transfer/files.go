package transfer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// A group's folder may hold files that are no part of Zarr, such as SpatialData's tables.
// They are copied as they are, but for hidden files and links that lead out of the source.
// Any folder with a node below it opens as a group, so that goes only for what lies in a
// node with a document.

// A sorting divides the other files of a node into those that are copied and those that are not.
type sorting struct {
	*node
	source                            *address.Area
	resolved                          string // its address, without links
	hidden, linked, likeChunks, loose []string
}

func (s *sorting) add(e store.Entry) {
	folder, name := meta.Split(e.Key)
	switch {
	case strings.HasPrefix(e.Key, ".gozarr"): // our own records
	case !s.documented:
		s.loose = append(s.loose, e.Key)
	case hierarchy.IsHidden(meta.Join(s.name, folder)) || hierarchy.IsHidden(name) && !meta.IsDocument(name):
		s.hidden = append(s.hidden, e.Key)
	case s.leadsOut(e):
		s.linked = append(s.linked, e.Key)
	case hierarchy.IsHidden(strings.TrimPrefix(e.Target, s.resolved)):
		s.hidden = append(s.hidden, e.Key)
	case s.from != nil && takenForChunk.MatchString(e.Key):
		s.likeChunks = append(s.likeChunks, e.Key)
	default:
		s.files = append(s.files, e)
	}
}

// takenForChunk matches the keys that could be, or stand in the way of, a chunk of the copy.
var takenForChunk = regexp.MustCompile(`^(c|[0-9]+)(\.[0-9]+)*(/|$)`)

func (s *sorting) leadsOut(e store.Entry) bool {
	return e.Err != nil || e.Target != "" && !s.source.Contains(e.Target)
}

func (s *sorting) finish() {
	slices.SortFunc(s.files, func(a, b store.Entry) int { return strings.Compare(a.Key, b.Key) })
	s.noteSome("leaves out files that lie in no array or group", s.loose)
	s.noteSome("leaves out hidden files", s.hidden)
	s.noteSome("leaves out links that lead out of the source", s.linked)
	s.noteSome("leaves out files that could be taken for chunks", s.likeChunks)
}

// noteSome makes a note with the first few keys, if there are any.
func (n *node) noteSome(what string, keys []string) {
	const most = 10
	slices.Sort(keys)
	if len(keys) > most {
		n.notef("%s: %q and %d more", what, keys[:most], len(keys)-most)
	} else if keys != nil {
		n.notef("%s: %q", what, keys)
	}
}

// findFiles finds the other files of all nodes, which have been planned.
func (p *Plan) findFiles(ctx context.Context) error {
	root := p.nodes[0]
	tree, area := root.source.Env().Tree, address.NewArea(root.source.Address())
	resolved := address.Resolved(root.source.Address())
	byName := map[string]*node{}
	for _, n := range p.nodes {
		folder, _ := meta.Split(n.name)
		byName[n.name] = n
		n.documented = n.source.Entry().Doc != nil || byName[folder].documented
	}
	var unlisted atomic.Bool
	err := tree.Budget.Each(ctx, len(p.nodes), func(i int) (err error) {
		s := &sorting{node: p.nodes[i], source: area, resolved: resolved}
		if s.from == nil {
			err = s.listGroup(ctx, tree, p.sources)
		} else if !s.plan.Survey.Listed && s.from.Store.Capabilities().List {
			s.notef("has none of the other files that its folder may hold, since that was not listed")
		} else if !s.from.Transformed() { // behind which the other files hold the chunks
			for _, e := range s.plan.Survey.Others {
				s.add(e)
			}
		}
		s.finish()
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, errUnlisted) {
			unlisted.Store(true)
			return nil
		}
		return s.blame(err)
	})
	if unlisted.Load() {
		root.notef("has only the arrays and groups that its metadata names, since the source cannot be listed for other files")
	}
	behindLink := map[string]bool{}
	for _, n := range p.nodes {
		folder, name := meta.Split(n.name)
		behindLink[n.name] = n != root && (behindLink[folder] || slices.Contains(byName[folder].linkedMembers, name))
		var keys []string
		for _, e := range n.files {
			keys = append(keys, e.Key)
		}
		if behindLink[n.name] {
			n.noteSome("leaves out other files behind a link that leads out of the source", keys)
			n.files = nil
		} else if n.from != nil || p.opts.Select+p.opts.Where != "" || p.change.Format != root.source.Entry().Format {
			n.noteSome("has other files, which are copied as they are", keys)
		}
	}
	return err
}

var errUnlisted = errors.New("the group cannot be listed")

func (s *sorting) listGroup(ctx context.Context, tree *hierarchy.Tree, nodes map[string]*core.Node) error {
	path := s.node.source.Entry().Path
	folder := store.Sub(tree.Store, path)
	if !folder.Capabilities().List {
		return errUnlisted
	}
	for e, err := range folder.List(ctx, "", store.ListOptions{}) {
		_, isNode := nodes[meta.Join(s.name, e.Key)]
		switch {
		case errors.Is(err, fs.ErrPermission) && !folder.Capabilities().Local:
			return errUnlisted // a bucket may deny just that
		case err != nil:
			return err
		case isNode:
			if s.leadsOut(e) {
				s.linkedMembers = append(s.linkedMembers, e.Key)
			}
		case meta.IsDocument(e.Key) && !e.Folder:
		case !e.Folder || !s.documented || hierarchy.IsHidden(e.Key) || s.leadsOut(e):
			s.add(e)
		case tree.HasJournal(ctx, meta.Join(path, e.Key)):
			s.notef("leaves out the unfinished copy in %q", e.Key)
		default:
			for inner, err := range folder.List(ctx, e.Key, store.ListOptions{Recursive: true}) {
				if err != nil {
					return err
				}
				s.add(inner)
			}
		}
	}
	return nil
}

// eachFile calls do for the other files of all nodes, with a key from the root of the copy.
func (p *Plan) eachFile(ctx context.Context, do func(key string, got *store.Object) error) error {
	source := p.nodes[0].source
	from := store.Sub(source.Env().Tree.Store, source.Entry().Path)
	for _, n := range p.nodes {
		err := p.env.Tree.Budget.Each(ctx, len(n.files), func(i int) error {
			key := meta.Join(n.name, n.files[i].Key)
			got, err := from.Get(ctx, key, store.GetOptions{Version: n.files[i].Version})
			if errors.Is(err, store.ErrChanged) || errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%w: %s is not as it was listed", scan.ErrChanged, key)
			} else if err != nil {
				return err
			}
			defer got.Body.Close()
			return do(key, got)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// copyFiles copies the other files.
func (p *Plan) copyFiles(ctx context.Context, book *journal) error {
	return p.eachFile(ctx, func(key string, got *store.Object) error {
		if err := p.mayStore(ctx, book); err != nil {
			return err
		}
		return p.put(ctx, meta.Join(p.rootOf(book), key), got)
	})
}

// put stores an object in the destination, in a share of the memory.
func (p *Plan) put(ctx context.Context, key string, got *store.Object) error {
	tree := p.env.Tree
	if got.Length > p.opts.Memory/(4*tree.Budget.Requests.Size()) {
		value, done, err := scan.OnDisk(got, p.opts.TempDir)
		if err != nil {
			return err
		}
		defer done()
		return tree.Store.Put(ctx, key, value, store.Condition{})
	}
	data := make([]byte, got.Length)
	if _, err := io.ReadFull(got.Body, data); err != nil {
		return err
	}
	return tree.Store.Put(ctx, key, bytes.NewReader(data), store.Condition{})
}

// compareFiles fails with rechunk.ErrDiffers unless the finished copy has the other files.
func (p *Plan) compareFiles(ctx context.Context) error {
	return p.eachFile(ctx, func(key string, want *store.Object) error {
		got, err := p.folder().Get(ctx, key, store.GetOptions{})
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: it lacks %s", rechunk.ErrDiffers, key)
		} else if err != nil {
			return err
		}
		defer got.Body.Close()
		a, b := sha256.New(), sha256.New()
		if _, err := io.Copy(a, want.Body); err != nil {
			return err
		}
		if _, err = io.Copy(b, got.Body); err == nil && !bytes.Equal(a.Sum(nil), b.Sum(nil)) {
			err = fmt.Errorf("%w in %s", rechunk.ErrDiffers, key)
		}
		return err
	})
}
