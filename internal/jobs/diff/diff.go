// Package diff compares two hierarchies: their structure, attributes and values.
package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A Pair is the nodes at one path of two hierarchies. Either may be missing.
type Pair struct {
	Path  string
	Lines []string // one for each difference, that of the values last

	names [2]string
	nodes [2]*core.Node
	err   error // why the comparison cannot be complete

	// Of arrays whose values can be compared.
	values *scan.Comparison
	a      *scan.Reader
	b      scan.View
}

// Pairs pairs the nodes of two sides with the given names, each group before its members.
// It leaves out what lies below a difference of structure, which follows from that.
func Pairs(a, b []core.Found, names [2]string) (pairs []*Pair) {
	byPath := map[string]*Pair{}
	for side, nodes := range [][]core.Found{a, b} {
		for _, f := range nodes {
			if byPath[f.Name] == nil {
				byPath[f.Name] = &Pair{Path: f.Name, names: names}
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
func (p *Pair) Prepare(job *scan.Job, tol Tolerance) {
	switch a, b := p.nodes[0], p.nodes[1]; {
	case p.err != nil:
	case a == nil || b == nil:
		p.addf("only in %s", p.names[1-slices.Index(p.nodes[:], nil)])
	case !p.matched():
		p.addf("%s != %s", a.Entry().Noun(), b.Entry().Noun())
	default:
		if !a.Foreign().ValuesOnly && !b.Foreign().ValuesOnly {
			p.compareAttributes()
		}
		if a.Entry().Array {
			p.prepareValues(job, tol)
		}
	}
}

func (p *Pair) prepareValues(job *scan.Job, tol Tolerance) {
	var arrays [2]*core.Array
	for side, n := range p.nodes {
		var err error
		if arrays[side], err = n.Readable(); err != nil {
			p.err = fmt.Errorf("%s: %w", p.names[side], err)
			return
		}
	}
	a, b := core.Typed(arrays[0], arrays[1])
	equal := tol.equality(a.Type, b.Type)
	if equal == nil {
		p.addf("data type: %s != %s", a.Type, b.Type)
	}
	if !slices.Equal(a.Shape, b.Shape) {
		p.addf("shape: %s != %s", nd.Format(a.Shape), nd.Format(b.Shape))
		return
	} else if equal == nil {
		return
	}
	if a.Type != b.Type {
		about := strings.TrimPrefix(p.Path+": ", ": ")
		p.nodes[0].Env().Options.Warn(fault.Note(fmt.Sprintf("%scomparing %s with %s by value", about, a.Type, b.Type)))
	}
	p.values = &scan.Comparison{Types: [2]dtype.Type{a.Type, b.Type}, Equal: equal}
	p.a, p.b = job.Reader(scan.Whole(a)), scan.Whole(b)
}

// Compare compares the values of a prepared pair. It returns nil if it has none to compare.
func (p *Pair) Compare(ctx context.Context) (*scan.Comparison, error) {
	if p.values == nil {
		return nil, p.err
	}
	if err := p.values.Run(ctx, p.a, p.b, p.names); err != nil {
		return nil, err
	}
	if p.values.Count.Sign() > 0 {
		p.addf("values differ in %d of %d elements", &p.values.Count, nd.Count(p.b.Tiling().Box().Shape))
	}
	return p.values, nil
}
