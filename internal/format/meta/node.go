// Package meta holds the documents of nodes and their consolidated metadata, without loss.
// It does no I/O and binds no codecs.
package meta

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/store"
)

// The names of documents.
const (
	V3             = "zarr.json"
	V2Array        = ".zarray"
	V2Group        = ".zgroup"
	V2Attributes   = ".zattrs"
	V2Consolidated = ".zmetadata"
)

// IsDocument reports whether key is that of a metadata document.
func IsDocument(key string) bool {
	return slices.Contains([]string{V3, V2Array, V2Group, V2Attributes, V2Consolidated}, path.Base(key))
}

// A Node is the documents of an array or a group. It is not changed once made.
type Node struct {
	Format int
	Array  bool
	Doc    jsondoc.Object // nil for a group that has no document
	Attrs  jsondoc.Value  // v2's second document, or nil

	Version store.Version // of Doc, if that was read from its own object
}

// Group returns the documents of a new group.
func Group(format int) *Node {
	doc := jsondoc.Object{}.With("zarr_format", jsondoc.Of(format))
	if format == 3 {
		doc = doc.With("node_type", jsondoc.Of("group"))
	}
	return &Node{Format: format, Doc: doc}
}

// Parse reads the document with the given name: V3, V2Array or V2Group.
func Parse(name string, v jsondoc.Value) (*Node, error) {
	n := &Node{Format: 2, Array: name == V2Array, Doc: v.Object()}
	if n.Doc == nil {
		return nil, errors.New("it is not a JSON object")
	}
	if name == V3 {
		kind, _ := n.Doc.Get("node_type").Text()
		if kind != "array" && kind != "group" {
			return nil, errors.New(`node_type has to be "array" or "group"`)
		}
		n.Format = 3
		n.Array = kind == "array"
	}
	// netCDF and others leave the version out of some v2 documents.
	declared := n.Doc.Get("zarr_format")
	if format, _ := declared.Int(); int(format) != n.Format && (declared != nil || n.Format == 3) {
		return nil, fmt.Errorf("zarr_format has to be %d in %s", n.Format, name)
	}
	return n, nil
}

// Name returns the name of the node's main document.
func (n *Node) Name() string {
	switch {
	case n.Format == 3:
		return V3
	case n.Array:
		return V2Array
	}
	return V2Group
}

func (n *Node) attributes() jsondoc.Value {
	if n.Format == 3 {
		return n.Doc.Get("attributes")
	}
	return n.Attrs
}

// Attributes returns the node's attributes.
func (n *Node) Attributes() jsondoc.Object { return n.attributes().Object() }

// With returns the node with another value for a member of its main document.
func (n *Node) With(name string, v jsondoc.Value) *Node {
	changed := *n
	changed.Doc = n.Doc.With(name, v)
	changed.Version = ""
	return &changed
}

// WithAttributes returns the node with other attributes. It adds no empty ones.
func (n *Node) WithAttributes(attrs jsondoc.Object) *Node {
	switch {
	case len(attrs) == 0 && n.attributes().IsNull():
		return n
	case n.Format == 3:
		return n.With("attributes", attrs.Value())
	}
	changed := *n
	changed.Attrs = attrs.Value()
	return &changed
}

// isNone reports whether an object is absent. Writers whose language has one empty
// container for both kinds spell that [].
func isNone(v jsondoc.Value) bool { return v.IsNull() || v.IsList() && len(v.List()) == 0 }

// CheckAttributes fails if the node's attributes cannot be edited.
func (n *Node) CheckAttributes() error {
	if v := n.attributes(); !isNone(v) && !v.IsObject() {
		return errors.New("the attributes are not a JSON object")
	}
	if required, _ := n.Unknown(); len(required) > 0 {
		return required[0]
	}
	return nil
}

// Unknown returns the top-level fields that are not understood: those that a
// reader needs, and those that it may skip.
func (n *Node) Unknown() (required, optional []error) {
	if n.Format != 3 {
		return nil, nil
	}
	known := []string{"zarr_format", "node_type", "attributes", consolidatedField}
	if n.Array {
		known = append(known, "shape", "data_type", "chunk_grid", "chunk_key_encoding", "fill_value",
			"codecs", "storage_transformers", "dimension_names")
	}
	for _, m := range n.Doc {
		if slices.Contains(known, m.Name) {
			continue
		}
		unknown := &fault.Unsupported{Kind: "field", Name: m.Name, Pointer: "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(m.Name)}
		if string(m.Value.Object().Get("must_understand")) == "false" {
			unknown.Reason = "a reader may skip it, but a writer may not"
			optional = append(optional, unknown)
		} else {
			required = append(required, unknown)
		}
	}
	return required, optional
}
