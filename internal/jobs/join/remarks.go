package join

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/natural"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// remarks collects what the sources hold and the whole does not. It is safe for concurrent use.
type remarks struct {
	mu    sync.Mutex
	files int
	file  string // the first of them by name
}

// compareAttributes adds to a member's list those in which a source differs from the reference.
func (r *remarks) compareAttributes(m *Member, own, reference *core.Node) {
	attributes := func(n *core.Node) map[string]jsondoc.Value {
		if !m.Node.Array && convention.IsImage(m.Node) { // whose levels and channels are compared by their meaning
			return convention.WithoutImage(n.Entry().Attributes()).Map()
		}
		return n.Entry().Attributes().Map()
	}
	for _, name := range jsondoc.ChangedMembers(attributes(own), attributes(reference)) {
		if m.Node.Array && (isCoding(own.Layout(), name) || isCoding(reference.Layout(), name)) {
			continue
		}
		r.mu.Lock()
		if m.disputed == nil {
			m.disputed = map[string]bool{}
		}
		m.disputed[name] = true
		r.mu.Unlock()
	}
}

// isCoding reports whether an attribute says how an array's values are stored, which a join reconciles.
func isCoding(l *layout.Layout, attribute string) bool {
	without := &layout.Layout{Node: l.Node.WithAttributes(l.Node.Attributes().Without(attribute)), Type: l.Type, Fill: l.Fill, NullFill: l.NullFill}
	before, _ := convention.Coding(l, convention.Surroundings{})
	after, _ := convention.Coding(without, convention.Surroundings{})
	return slices.Contains(convention.Translated(), attribute) || !reflect.DeepEqual(before, after)
}

// disputesLimits reports whether the sources differ in which values are valid, so that the first one's word could hide others'.
func (m *Member) disputesLimits() bool {
	var a blueprint.Spec
	for name := range m.disputed {
		a.Attributes = a.Attributes.With(name, jsondoc.Of(0))
	}
	convention.ForgetRange(&a)
	before := len(a.Attributes)
	convention.ForgetLimits(&a)
	return len(a.Attributes) < before
}

// noteDisputed names the attributes that are the first source's, and not those of all.
func (m *Member) noteDisputed(first *source, own *meta.Node) {
	const most = 10
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(m.disputed)), func(name string) bool {
		return own.Attributes().Get(name) != nil && m.Node.Attributes().Get(name) == nil // it has been left out
	})
	if len(names) > most {
		m.notef("has the attributes of %s, from which others differ in %q and %d more", first.Name, names[:most], len(names)-most)
	} else if len(names) > 0 {
		m.notef("has the attributes of %s, from which others differ in %q", first.Name, names)
	}
}

// listGroup adds the files in a group's folder that are no part of Zarr, if it can be listed.
func (r *remarks) listGroup(ctx context.Context, s *source, name string, c *contents) {
	n := c.nodes[name]
	if n.Foreign().Name != "" {
		return
	}
	for e, err := range store.Sub(n.Env().Tree.Store, n.Entry().Path).List(ctx, "", store.ListOptions{}) {
		if err != nil {
			return
		} else if key := meta.Join(name, e.Key); c.nodes[key] == nil && !c.leftOut[key] && !meta.IsDocument(key) {
			r.addFile(s, key)
		}
	}
}

func (r *remarks) addFile(s *source, key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if hierarchy.IsHidden(key) {
		return
	}
	if name := strings.TrimSuffix(s.Name, "/") + "/" + key; r.files == 0 || natural.Compare(name, r.file) < 0 {
		r.file = name
	}
	r.files++
}

// noteFiles says that the other files are left out, since those of many sources have no one place.
func (r *remarks) noteFiles(root *Member) {
	more := ""
	if r.files > 1 {
		more = fmt.Sprintf(" and %d more", r.files-1)
	}
	if r.files > 0 {
		root.notef("leaves out what is no part of Zarr: %q%s", r.file, more)
	}
}
