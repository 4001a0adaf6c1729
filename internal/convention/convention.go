// Package convention knows what other programs make of attributes. A convention does no
// I/O: it answers questions about documents. The layers above ask all conventions through
// the functions here, and so know none by name.
//
// A new convention is a package in this folder, with a type that implements one or more of
// the interfaces below, and an entry in the list of each. It sees every node, and leaves
// alone those that are not its own. A new question is a method and a function that asks it.
package convention

import (
	"cmp"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/cf"
	"github.com/zarr/zarr/internal/convention/nczarr"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

var (
	translators = []translator{cf.Convention{}}
	selectors   = []selector{cf.Convention{}}
	recorders   = []recorder{nczarr.Convention{}}
)

// A translator spells something differently in each version of Zarr.
type translator interface {
	Convert(a *blueprint.Spec, from int)
	Translated() []string
	Compare(l, other *layout.Layout, equal func(a, b dtype.Values) bool) (dimensions, settled []string)
}

// A selector narrows or refuses the selection of each array.
type selector interface {
	Select(groups []*meta.Node, arrays []*layout.Layout, selections [][]index.Term) error
}

// A recorder keeps records that have to follow the changes to a hierarchy.
type recorder interface {
	Edited(before, after jsondoc.Object) jsondoc.Object
	CheckRename(n *meta.Node) error
	WithoutRecords(doc jsondoc.Object) jsondoc.Object
	AdjustChange(change *blueprint.Change, source *meta.Node, picks index.Picks)
	Copy(copies, sources map[string]*meta.Node, picks map[string]index.Picks, inDataset func() (bool, error)) error
}

// Convert gives an array from [blueprint.Of] a version, in which it means what it did.
// That can change the fill value, but only towards v2.
func Convert(a *blueprint.Spec, format int) {
	from := a.Format
	a.Format = format
	for _, c := range translators {
		c.Convert(a, from)
	}
}

// Translated returns the names of the attributes that [Convert] may change.
func Translated() (names []string) {
	for _, c := range translators {
		names = append(names, c.Translated()...)
	}
	return names
}

// Compare prepares an array's attributes for a comparison with another's. It returns the
// dimension names, wherever they are kept, and the attributes that need no comparing: those
// that spell the names, or what the other array says too. equal takes an element of each.
func Compare(l, other *layout.Layout, equal func(a, b dtype.Values) bool) (dimensions, settled []string) {
	dimensions = l.DimensionNames
	for _, c := range translators {
		names, attributes := c.Compare(l, other, equal)
		settled = append(settled, attributes...)
		if dimensions == nil {
			dimensions = names
		}
	}
	return dimensions, settled
}

// Select turns the selection of a hierarchy, or of one array, into one for each array.
func Select(groups []*meta.Node, arrays []*layout.Layout, terms []index.Term) ([][]index.Term, error) {
	selections := make([][]index.Term, len(arrays))
	for i := range selections {
		selections[i] = slices.Clone(terms)
	}
	for _, c := range selectors {
		if err := c.Select(groups, arrays, selections); err != nil {
			return nil, err
		}
	}
	return selections, nil
}

// Edited returns the attributes to store after an edit.
func Edited(before, after jsondoc.Object) jsondoc.Object {
	for _, c := range recorders {
		after = c.Edited(before, after)
	}
	return after
}

// CheckRename fails if an array's dimensions cannot be given other names.
func CheckRename(n *meta.Node) (err error) {
	for _, c := range recorders {
		err = cmp.Or(err, c.CheckRename(n))
	}
	return err
}

// WithoutRecords returns an array's main document without what changes along with other arrays.
func WithoutRecords(doc jsondoc.Object) jsondoc.Object {
	for _, c := range recorders {
		doc = c.WithoutRecords(doc)
	}
	return doc
}

// AdjustChange takes from a group's copy what must not apply to one of its arrays.
func AdjustChange(change *blueprint.Change, source *meta.Node, picks index.Picks) {
	for _, c := range recorders {
		c.AdjustChange(change, source, picks)
	}
}

// Copy brings the records in the documents of a copy up to date. The maps go by the paths from
// its root. inDataset, which may make requests, says whether a dataset lists its destination.
func Copy(copies, sources map[string]*meta.Node, picks map[string]index.Picks, inDataset func() (bool, error)) (err error) {
	for _, c := range recorders {
		err = cmp.Or(err, c.Copy(copies, sources, picks, inDataset))
	}
	return err
}
