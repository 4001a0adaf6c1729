package inspect

import (
	"cmp"
	"context"
	"iter"
	"math/big"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/jobs/diff"
)

// DiffOptions changes what [Diff] does.
type DiffOptions struct {
	Options
	// The numbers a and b count as equal where |a-b| <= Absolute + Relative*|b|.
	Absolute, Relative float64
	// Names are what messages call the two sides. The default is "A" and "B".
	Names [2]string
}

// A Difference is what sets the two nodes at a path apart.
type Difference struct {
	Path     string    // from the two roots
	Lines    []string  // one for each difference, that of the values last
	Elements *big.Int  // how many differ; nil if the values were not compared
	Examples []Example // the first of those
}

// An Example is an element that differs.
type Example struct {
	Position []int64
	A, B     Value
}

// Diff yields the differences between two arrays or hierarchies, and nothing if they are equal.
//
// Only values, attributes and dimension names count. Layouts, versions and fill values do not, and
// data types only where they have no value in common; otherwise a's [zarr.WithWarnings] is told.
// NaN equals NaN, and integers of any size are compared exactly.
func Diff(ctx context.Context, a, b *zarr.Node, o DiffOptions) iter.Seq2[Difference, error] {
	return func(yield func(Difference, error) bool) {
		job := o.job()
		names := [2]string{cmp.Or(o.Names[0], "A"), cmp.Or(o.Names[1], "B")}
		var tasks []task[Difference]
		for _, p := range diff.Pairs(nodes(ctx, job, a), nodes(ctx, job, b), names) {
			p.Prepare(job, diff.Tolerance{Absolute: o.Absolute, Relative: o.Relative})
			tasks = append(tasks, func(ctx context.Context) (Difference, error) { return difference(ctx, p) })
		}
		run(ctx, tasks, func(d Difference, err error) bool { return d.Lines == nil && err == nil || yield(d, err) })
	}
}

func difference(ctx context.Context, p *diff.Pair) (Difference, error) {
	c, err := p.Compare(ctx)
	d := Difference{Path: p.Path, Lines: p.Lines}
	if c != nil {
		d.Elements = &c.Count
		for _, m := range c.First {
			d.Examples = append(d.Examples, Example{m.Position, Value(diff.JSON(c.Types[0], m.Values[0])), Value(diff.JSON(c.Types[1], m.Values[1]))})
		}
	}
	return d, err
}
