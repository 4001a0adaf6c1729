package inspect

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math/big"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/jobs/diff"
)

// DiffOptions changes what [Diff] does.
type DiffOptions struct {
	Options
	// The numbers a and b count as equal where |a-b| <= Absolute + Relative*|b|.
	// No tolerance applies to times, nor to a value that only one side lacks. Coordinates and their
	// bounds get no more of it than a rounding to float32 takes.
	Absolute, Relative float64
	// Names are what messages call the two sides. The default is "A" and "B".
	Names [2]string
}

func (o DiffOptions) check() error {
	if o.Where != "" {
		return errors.New("a comparison is of whole arrays, and takes no Options.Where")
	}
	return o.Options.check()
}

// A Difference is what sets the two nodes at a path apart.
type Difference struct {
	Path     string    // from the two roots
	Lines    []string  // one for each difference, that of the values last
	Elements *big.Int  // how many differ; nil if the values were not compared
	Examples []Example // the first of those

	// WentMissing and BecameData count the elements that are missing only in b, and only in a.
	// They may be nil where both are 0.
	WentMissing, BecameData *big.Int
	// With [Options.Decode], these are the largest |a-b| and |a-b|/|b|, or nil where that is 0.
	LargestAbsolute, LargestRelative *Deviation
}

// A Deviation is how far apart two elements are. Of several that are as far apart it has the first.
type Deviation struct {
	Size     float64
	Unit     string // "s" between two times, and otherwise ""
	Position []int64
}

// An Example is an element that differs. One that is marked as missing is null with [Options.Decode],
// and where nothing else sets it apart.
type Example struct {
	Position []int64
	A, B     Value
}

// Diff yields the differences between two arrays or hierarchies, and nothing if they are equal.
//
// Only values, attributes and dimension names count. Layouts, versions and fill values do not, and
// data types only where they have no value in common; otherwise a's [zarr.WithWarnings] is told.
// NaN equals NaN, and integers of any size are compared exactly. A number that only one side marks as missing differs.
//
// With [Options.Decode], packing, the marks of missing values and the units of times do not count either.
// Arrays that differ only within the tolerance are then yielded too, with their largest errors and no Lines.
func Diff(ctx context.Context, a, b *zarr.Node, o DiffOptions) iter.Seq2[Difference, error] {
	return func(yield func(Difference, error) bool) {
		if err := o.check(); err != nil {
			yield(Difference{}, err)
			return
		}
		job, rules := o.job(), diff.Rules{Tolerance: diff.Tolerance{Absolute: o.Absolute, Relative: o.Relative}, Decode: o.Decode}
		names := [2]string{cmp.Or(o.Names[0], "A"), cmp.Or(o.Names[1], "B")}
		var tasks []task[Difference]
		for _, p := range diff.Pairs(nodes(ctx, job, a), nodes(ctx, job, b), names, rules) {
			p.Prepare(ctx, job)
			tasks = append(tasks, func(ctx context.Context) (Difference, error) { return difference(ctx, p, o.Decode) })
		}
		run(ctx, tasks, func(d Difference, err error) bool {
			return d.Lines == nil && d.LargestAbsolute == nil && err == nil || yield(d, err)
		})
	}
}

func difference(ctx context.Context, p *diff.Pair, decoded bool) (Difference, error) {
	c, err := p.Compare(ctx)
	d := Difference{Path: p.Path, Lines: p.Lines}
	if c == nil {
		return d, err
	}
	d.Elements = &c.Count
	for _, m := range c.First {
		texts := p.JSON(m.Values)
		d.Examples = append(d.Examples, Example{m.Position, Value(texts[0]), Value(texts[1])})
	}
	if f := p.Findings(); f != nil {
		d.WentMissing, d.BecameData = &f.WentMissing, &f.BecameData
		if decoded {
			d.LargestAbsolute, d.LargestRelative = deviation(f.Absolute, f.Times), deviation(f.Relative, false)
		}
	}
	return d, nil
}

func deviation(d diff.Deviation, seconds bool) *Deviation {
	switch {
	case d.Size == 0:
		return nil
	case seconds:
		return &Deviation{d.Size, "s", d.Position}
	}
	return &Deviation{d.Size, "", d.Position}
}
