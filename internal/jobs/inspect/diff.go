package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
)

// A Side is one of the two things that are compared.
type Side struct {
	Name string // for messages
	Root *core.Node

	// Bare says that it can hold only values, as a .npy file does.
	Bare bool
}

// A Difference is what sets the two nodes at a path apart.
type Difference struct {
	Path     string
	Lines    []string  // one for each difference, that of the values last
	Examples []Example // the first elements that differ

	Note string // what differs but does not count
	Err  error  // why the comparison is not complete
}

// Diff gives use what it finds at each path of either side, in order, unless that is nothing.
//
// Only values, attributes and dimension names count. Layouts, versions and fill values do
// not, and data types only where they have no value in common.
func Diff(ctx context.Context, a, b Side, tol Tolerance, o Options, use func(*Difference) error) error {
	j, sides := newJob(o), [2]Side{a, b}
	pairs := map[string]*pair{}
	for i, side := range sides {
		for path, m := range j.walk(ctx, side.Root) {
			if pairs[path] == nil {
				pairs[path] = &pair{Difference: Difference{Path: path}, sides: &sides}
			}
			if m.Err != nil {
				pairs[path].Err = fmt.Errorf("%s: %w", side.Name, m.Err)
			} else {
				pairs[path].nodes[i] = m.Node
			}
		}
	}
	var tasks []func(context.Context) *Difference
	for _, path := range slices.SortedFunc(maps.Keys(pairs), comparePaths) {
		p := pairs[path]
		// What lies below a difference of structure follows from it.
		if folder, _ := meta.Split(path); path != "" && !pairs[folder].matched() {
			continue
		}
		c := p.prepare(j, tol)
		tasks = append(tasks, func(ctx context.Context) *Difference {
			if c != nil {
				p.compare(ctx, c)
			}
			return &p.Difference
		})
	}
	return inOrder(ctx, tasks, func(d *Difference) error {
		if d.Lines == nil && d.Note == "" && d.Err == nil {
			return nil
		}
		return use(d)
	})
}

// comparePaths puts a group just before its members.
func comparePaths(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}

// A pair is the nodes at one path. Either may be nil.
type pair struct {
	Difference
	sides *[2]Side
	nodes [2]*core.Node
}

func (p *pair) addf(format string, args ...any) {
	p.Lines = append(p.Lines, fmt.Sprintf(format, args...))
}

// matched reports whether there are two nodes of one kind.
func (p *pair) matched() bool {
	a, b := p.nodes[0], p.nodes[1]
	return p.Err == nil && a != nil && b != nil && a.Entry().Array == b.Entry().Array
}

// prepare compares the metadata, and returns the comparison of the values if there can be one.
func (p *pair) prepare(j *job, tol Tolerance) *comparison {
	switch a, b := p.nodes[0], p.nodes[1]; {
	case p.matched():
	case p.Err != nil:
		return nil
	case a == nil || b == nil:
		p.addf("only in %s", p.sides[1-slices.Index(p.nodes[:], nil)].Name)
		return nil
	default:
		p.addf("%s != %s", kindOf(a.Entry().Node), kindOf(b.Entry().Node))
		return nil
	}
	if !p.sides[0].Bare && !p.sides[1].Bare {
		p.compareAttributes()
	}
	if !p.nodes[0].Entry().Array {
		return nil
	}
	var arrays [2]*core.Array
	for i, n := range p.nodes {
		var err error
		if arrays[i], err = n.Readable(); err != nil {
			p.Err = fmt.Errorf("%s: %w", p.sides[i].Name, err)
			return nil
		}
	}
	a, b := core.Typed(arrays[0], arrays[1])
	equal := tol.equality(a.Type, b.Type)
	if equal == nil {
		p.addf("data type: %s != %s", a.Type, b.Type)
	}
	if !slices.Equal(a.Shape, b.Shape) {
		p.addf("shape: %s != %s", FormatPosition(a.Shape), FormatPosition(b.Shape))
		return nil
	} else if equal == nil {
		return nil
	}
	if a.Type != b.Type {
		p.Note = fmt.Sprintf("comparing %s with %s by value", a.Type, b.Type)
	}
	return &comparison{job: j, a: a, b: b, names: [2]string{p.sides[0].Name, p.sides[1].Name}, equal: equal, meter: j.meter(weight(a.Type, a.Shape))}
}

func (p *pair) compare(ctx context.Context, c *comparison) {
	defer c.meter.finish()
	if p.Err = c.run(ctx); p.Err == nil && c.count.Sign() > 0 {
		p.addf("values differ in %d of %d elements", &c.count, volume(c.a.Shape))
		p.Examples = c.examples
	}
}

func kindOf(n *meta.Node) string {
	if n.Array {
		return "array"
	}
	return "group"
}

// FormatPosition writes a position or a shape, such as "[3,0,17]".
func FormatPosition(at []int64) string { return strings.ReplaceAll(fmt.Sprint(at), " ", ",") }
