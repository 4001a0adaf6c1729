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

const consolidatedField = "consolidated_metadata"

// Consolidated is consolidated metadata of either version: the documents of the nodes
// below a group, by their paths from it. In v2 it holds the group's own too.
type Consolidated struct {
	Format int

	outer    jsondoc.Object           // what surrounds "metadata"
	docs     map[string]jsondoc.Value // by node in v3, by document key in v2
	children map[string][]string      // names, as parsed
}

// NewConsolidated returns consolidated metadata that lists no node.
func NewConsolidated(format int) *Consolidated {
	outer := `{"kind":"inline","must_understand":false,"metadata":{}}`
	if format == 2 {
		outer = `{"metadata":{},"zarr_consolidated_format":1}`
	}
	return &Consolidated{Format: format, outer: jsondoc.Value(outer).Object(), docs: map[string]jsondoc.Value{}}
}

// InlineConsolidated returns the text of a v3 group's consolidated metadata, or nil.
func (n *Node) InlineConsolidated() jsondoc.Value {
	if v := n.Doc.Get(consolidatedField); n.Format == 3 && !n.Array && !isNone(v) {
		return v
	}
	return nil
}

// WithInlineConsolidated returns a v3 group with the given consolidated metadata, or with none.
func (n *Node) WithInlineConsolidated(v jsondoc.Value) *Node {
	if v == nil {
		return &Node{Format: 3, Doc: n.Doc.Without(consolidatedField)}
	}
	return n.With(consolidatedField, v)
}

// IsParquetReferences reports whether a .zmetadata is that of kerchunk's Parquet references.
func IsParquetReferences(v jsondoc.Value) bool { return v.Object().Get("record_size") != nil }

// ParseConsolidated reads .zmetadata, or the value of consolidated_metadata.
func ParseConsolidated(format int, v jsondoc.Value) (*Consolidated, error) {
	c := &Consolidated{Format: format, outer: v.Object(), docs: map[string]jsondoc.Value{}, children: map[string][]string{}}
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
			listed[node] = true
			c.children[folder] = append(c.children[folder], name)
		}
	}
	for _, names := range c.children {
		slices.Sort(names)
	}
	return c, nil
}

func (c *Consolidated) add(folder string, entries jsondoc.Object) error {
	for _, m := range entries {
		key, err := CleanPath(m.Name)
		if err != nil {
			return err
		}
		key = Join(folder, key)
		if Depth(key) > MaxDepth {
			return fmt.Errorf("one of its paths is past the limit of %d names", MaxDepth)
		}
		c.docs[key] = m.Value
		// The flat form is usual, but a group may hold its own members.
		if c.Format == 3 && key != folder {
			if err := c.add(key, m.Value.Object().Get(consolidatedField).Object().Get("metadata").Object()); err != nil {
				return err
			}
		}
	}
	return nil
}

// nodeOf returns the node that an entry makes exist.
func (c *Consolidated) nodeOf(key string) (string, bool) {
	if c.Format == 3 {
		return key, true
	}
	node, name := Split(key)
	return node, name == V2Array || name == V2Group
}

// Children returns the sorted names of a group's members.
func (c *Consolidated) Children(group string) []string { return c.children[group] }

// document returns the name of a node's main document, and its text or nil.
func (c *Consolidated) document(path string) (string, jsondoc.Value) {
	if c.Format == 3 {
		return V3, c.docs[path]
	}
	if doc := c.docs[Join(path, V2Array)]; doc != nil {
		return V2Array, doc
	}
	return V2Group, c.docs[Join(path, V2Group)]
}

// Text returns all that is said of the node at path, for comparing.
func (c *Consolidated) Text(path string) string {
	_, doc := c.document(path)
	if c.Format == 3 {
		return string(doc)
	}
	return string(doc) + "\x00" + string(c.docs[Join(path, V2Attributes)])
}

// Node returns the node at path, or nil. A failure comes with the name of the document.
func (c *Consolidated) Node(path string) (n *Node, name string, err error) {
	name, doc := c.document(path)
	switch {
	case doc == nil && c.children[path] == nil:
		return nil, name, nil
	case doc == nil:
		n = &Node{Format: c.Format}
	default:
		if n, err = Parse(name, doc); err != nil {
			return nil, name, fmt.Errorf("its consolidated metadata: %w", err)
		}
	}
	if c.Format == 2 {
		n.Attrs = c.docs[Join(path, V2Attributes)]
	} else if !n.Array && n.Doc != nil {
		n = n.WithInlineConsolidated(nil)
	}
	return n, name, nil
}

// Set puts a node's documents in, or takes them out if n is nil or has none.
func (c *Consolidated) Set(path string, n *Node) {
	if c.Format == 3 {
		delete(c.docs, path)
		switch {
		case n == nil || n.Doc == nil || path == "":
		case n.Array:
			c.docs[path] = n.Doc.Value()
		default:
			// zarr-python takes an empty copy to mean that the flat list has the members.
			c.docs[path] = n.WithInlineConsolidated(NewConsolidated(3).Value()).Doc.Value()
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
func (c *Consolidated) Clear(path string) {
	maps.DeleteFunc(c.docs, func(key string, _ jsondoc.Value) bool {
		if c.Format == 2 {
			key, _ = Split(key)
		}
		return key != path && Contains(path, key)
	})
}

// Value returns the text of the metadata. Siblings stand together, and after their
// parents, which is the order that zarr-python relies on.
func (c *Consolidated) Value() jsondoc.Value {
	entries := make(jsondoc.Object, 0, len(c.docs))
	for key, doc := range c.docs {
		entries = append(entries, jsondoc.Member{Name: key, Value: doc})
	}
	slices.SortFunc(entries, func(a, b jsondoc.Member) int {
		return cmp.Or(strings.Count(a.Name, "/")-strings.Count(b.Name, "/"), strings.Compare(a.Name, b.Name))
	})
	return c.outer.With("metadata", entries.Value()).Value()
}

// Clone returns metadata that changes to c leave alone.
func (c *Consolidated) Clone() *Consolidated {
	clone := *c
	clone.docs = maps.Clone(c.docs)
	return &clone
}

// Resized returns the paths of the arrays that before lists with another shape.
func (c *Consolidated) Resized(before *Consolidated) (paths []string) {
	for key, doc := range c.docs {
		old := before.docs[key]
		if path, ok := c.nodeOf(key); ok && old != nil && !slices.Equal(old, doc) {
			if from, to := old.Object().Get("shape"), doc.Object().Get("shape"); from != nil && to != nil && !jsondoc.Equal(from, to) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
