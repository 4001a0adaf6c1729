// Package diff compares two hierarchies: their structure, attributes and values.
package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/scan"
)

// A Pair is the nodes at one path of two hierarchies. Either may be missing.
type Pair struct {
	Path  string
	Lines []string // one for each difference, that of the values last

	names       [2]string
	nodes       [2]*core.Node
	hierarchies [2]*meaning.Hierarchy
	rules       Rules
	err         error // why the comparison cannot be complete

	sides [2]side // of two arrays that can be read

	// Of arrays whose values can be compared.
	values *scan.Comparison
	reader *scan.Reader // of the first side
	judge  *judge       // or nil, if stored elements are compared and none is marked
	exact  bool         // the tolerance is set aside
}

// Rules say which values count as equal.
type Rules struct {
	Tolerance
	// Decode compares what the stored numbers stand for.
	Decode bool
}

// Pairs pairs the nodes of two sides with the given names, each group before its members.
// It leaves out what lies below a difference of structure, which follows from that.
func Pairs(a, b []core.Found, names [2]string, rules Rules) (pairs []*Pair) {
	hierarchies := [2]*meaning.Hierarchy{meaning.NewHierarchy(a), meaning.NewHierarchy(b)}
	byPath := map[string]*Pair{}
	for side, nodes := range [][]core.Found{a, b} {
		for _, f := range nodes {
			if byPath[f.Name] == nil {
				byPath[f.Name] = &Pair{Path: f.Name, names: names, hierarchies: hierarchies, rules: rules}
			}
			if f.Err != nil {
				byPath[f.Name].err = fmt.Errorf("%s: %w", names[side], f.Err)
			} else {
				byPath[f.Name].nodes[side] = f.Node
			}
		}
	}
	for _, path := range slices.SortedFunc(maps.Keys(byPath), meta.ComparePaths) {
		if folder, _ := meta.Split(path); path == "" || byPath[folder].matched() {
			pairs = append(pairs, byPath[path])
		}
	}
	return pairs
}

func (p *Pair) addf(format string, args ...any) {
	p.Lines = append(p.Lines, fmt.Sprintf(format, args...))
}

// matched reports whether there are two nodes of one kind.
func (p *Pair) matched() bool {
	a, b := p.nodes[0], p.nodes[1]
	return p.err == nil && a != nil && b != nil && a.Entry().Array == b.Entry().Array
}

// Prepare compares the metadata, and adds the values to the job if they can be compared.
func (p *Pair) Prepare(ctx context.Context, job *scan.Job) {
	switch a, b := p.nodes[0], p.nodes[1]; {
	case p.err != nil:
	case a == nil || b == nil:
		p.addf("only in %s", p.names[1-slices.Index(p.nodes[:], nil)])
	case !p.matched():
		p.addf("%s != %s", a.Entry().Noun(), b.Entry().Noun())
	default:
		if a.Entry().Array {
			p.err = p.openSides(ctx)
		}
		if !a.Foreign().ValuesOnly && !b.Foreign().ValuesOnly {
			p.compareAttributes(ctx)
		}
		if a.Entry().Array && p.err == nil {
			p.prepareValues(job)
		}
	}
}
