package meta

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

const copyField = "consolidated_metadata"

// maxNames bounds a path in a copy. Each name implies a group with a path of its own,
// so the cost of a path grows with the square of its length.
const maxNames = 64

// A Copy is consolidated metadata of either version: the documents of the nodes
// below a group, by their paths from it. A v2 copy holds the group's own too.
type Copy struct {
	Format int

	outer    jsondoc.Object           // what surrounds "metadata"
	docs     map[string]jsondoc.Value // by node in v3, by document key in v2
	children map[string][]string      // names, as parsed
}

// NewCopy returns an empty copy.
func NewCopy(format int) *Copy {
	outer := `{"kind":"inline","must_understand":false,"metadata":{}}`
	if format == 2 {
		outer = `{"metadata":{},"zarr_consolidated_format":1}`
	}
	return &Copy{Format: format, outer: jsondoc.Value(outer).Object(), docs: map[string]jsondoc.Value{}}
}

// InlineCopy returns the text of a v3 group's copy, or nil.
func (n *Node) InlineCopy() jsondoc.Value {
	if v := n.Doc.Get(copyField); n.Format == 3 && !n.Array && !isNone(v) {
		return v
	}
	return nil
}

// WithInlineCopy returns a v3 group with the given copy, or with none.
func (n *Node) WithInlineCopy(v jsondoc.Value) *Node {
	if v == nil {
		return &Node{Format: 3, Doc: n.Doc.Without(copyField)}
	}
	return n.With(copyField, v)
}

// ParseCopy reads .zmetadata, or the value of consolidated_metadata.
func ParseCopy(format int, v jsondoc.Value) (*Copy, error) {
	c := &Copy{Format: format, outer: v.Object(), docs: map[string]jsondoc.Value{}, children: map[string][]string{}}
	if kind, _ := c.outer.Get("kind").Text(); format == 3 && kind != "inline" {
		return nil, errors.New(`its kind is not "inline"`)
	}
	if version, _ := c.outer.Get("zarr_consolidated_format").Int(); format == 2 && version != 1 {
		return nil, errors.New("its zarr_consolidated_format is not 1")
	}
	entries := c.outer.Get("metadata").Object()
	if entries == nil {
		return nil, errors.New(`it has no object "metadata"`)
	}
	if err := c.add("", entries); err != nil {
		return nil, err
	}
	listed := map[string]bool{"": true}
	for key := range c.docs {
		node, ok := c.nodeOf(key)
		for ; ok && !listed[node]; node, _ = Split(node) {
			folder, name := Split(node)
			listed[node], c.children[folder] = true, append(c.children[folder], name)
		}
	}
	for _, names := range c.children {
		slices.Sort(names)
	}
	return c, nil
}

func (c *Copy) add(folder string, entries jsondoc.Object) error {
	for _, m := range entries {
		key, err := CleanPath(m.Name)
		if err != nil {
			return err
		}
		if key = Join(folder, key); strings.Count(key, "/") >= maxNames {
			return fmt.Errorf("one of its paths is past the limit of %d names", maxNames)
		}
		c.docs[key] = m.Value
		// The flat form is usual, but a group may hold its own members.
		if c.Format == 3 && key != folder {
			if err := c.add(key, m.Value.Object().Get(copyField).Object().Get("metadata").Object()); err != nil {
				return err
			}
		}
	}
	return nil
}

// nodeOf returns the node that an entry makes exist.
func (c *Copy) nodeOf(key string) (string, bool) {
	if c.Format == 3 {
		return key, true
	}
	node, name := Split(key)
	return node, name == V2Array || name == V2Group
}

// Children returns the sorted names of a group's members.
func (c *Copy) Children(group string) []string { return c.children[group] }

// Node returns the node at path, or nil. A failure comes with the name of the document.
func (c *Copy) Node(path string) (n *Node, name string, err error) {
	name, doc := V3, c.docs[path]
	if c.Format == 2 {
		if name, doc = V2Array, c.docs[Join(path, V2Array)]; doc == nil {
			name, doc = V2Group, c.docs[Join(path, V2Group)]
		}
	}
	switch {
	case doc == nil && c.children[path] == nil:
		return nil, name, nil
	case doc == nil:
		n = &Node{Format: c.Format}
	default:
		if n, err = Parse(name, doc); err != nil {
			return nil, name, fmt.Errorf("its consolidated copy: %w", err)
		}
	}
	if c.Format == 2 {
		n.Attrs = c.docs[Join(path, V2Attributes)]
	} else if !n.Array && n.Doc != nil {
		n = n.WithInlineCopy(nil)
	}
	return n, name, nil
}

// Set puts a node's documents in, or takes them out if n is nil or has none.
func (c *Copy) Set(path string, n *Node) {
	if c.Format == 3 {
		switch delete(c.docs, path); {
		case n == nil || n.Doc == nil || path == "":
		case n.Array:
			c.docs[path] = n.Doc.Value()
		default:
			// zarr-python takes an empty copy to mean that the flat list has the members.
			c.docs[path] = n.WithInlineCopy(NewCopy(3).Value()).Doc.Value()
		}
		return
	}
	for _, name := range []string{V2Array, V2Group, V2Attributes} {
		delete(c.docs, Join(path, name))
	}
	if n != nil && n.Doc != nil {
		c.docs[Join(path, n.Name())] = n.Doc.Value()
	}
	if n != nil && n.Attrs != nil {
		c.docs[Join(path, V2Attributes)] = n.Attrs
	}
}

// Clear takes out the nodes below path.
func (c *Copy) Clear(path string) {
	maps.DeleteFunc(c.docs, func(key string, _ jsondoc.Value) bool {
		if c.Format == 2 {
			key, _ = Split(key)
		}
		return key != path && (path == "" || strings.HasPrefix(key, path+"/"))
	})
}

// Value returns the text of the copy. Siblings stand together, and after their
// parents, which is the order that zarr-python relies on.
func (c *Copy) Value() jsondoc.Value {
	entries := make(jsondoc.Object, 0, len(c.docs))
	for key, doc := range c.docs {
		entries = append(entries, jsondoc.Member{Name: key, Value: doc})
	}
	slices.SortFunc(entries, func(a, b jsondoc.Member) int {
		return cmp.Or(strings.Count(a.Name, "/")-strings.Count(b.Name, "/"), strings.Compare(a.Name, b.Name))
	})
	return c.outer.With("metadata", entries.Value()).Value()
}
