package zarr

import (
	"errors"
	"math"

	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/nd/index"
)

// An Index selects along one axis, or along several that follow each other. A selection
// is a list of them, in the order of the axes; axes that it leaves out are taken whole.
//
// As in NumPy, a negative position counts from the end. Unlike there, lists on
// different axes select independently; [Points] pairs them up.
type Index interface {
	term() index.Term
}

type term index.Term

func (t term) term() index.Term { return index.Term(t) }

// At selects one position, and drops the axis from the result.
func At(i int64) Index { return term{Kind: index.At, Start: i} }

// All selects a whole axis.
func All() Index { return term(index.All()) }

// Span selects the positions from start up to stop, which is not included. It is an
// error if they do not all lie within the axis.
func Span(start, stop int64) Index { return term{Kind: index.Span, Start: start, Stop: stop, Step: 1} }

// None stands for a start or stop that is left out of a [Slice].
const None int64 = math.MinInt64

// Slice selects as NumPy's start:stop:step does. The step may be negative, and what
// lies outside the axis is left out.
func Slice(start, stop, step int64) Index {
	return term{Kind: index.Slice, Start: start, Stop: stop, Step: step}
}

// List selects positions of one axis, in any order and with repeats. Of two values
// that are written to one element, the later wins.
func List(positions ...int64) Index { return Points(positions) }

// Points selects single elements over several axes, and makes one axis of them. It takes
// a list of positions for each axis: Points(ys, xs) is (ys[0], xs[0]), (ys[1], xs[1]) and so on.
func Points(axes ...[]int64) Index { return term{Kind: index.Points, Coords: axes} }

// Mask selects the elements at which mask, in C order, is true, and makes one axis of
// them. shape is that of the axes which it covers; without one it covers one axis.
func Mask(mask []bool, shape ...int64) Index {
	if len(shape) == 0 {
		shape = []int64{int64(len(mask))}
	}
	return term{Kind: index.Mask, Mask: mask, MaskShape: shape}
}

// Rest stands for as many whole axes as the other indices leave, like NumPy's "...".
func Rest() Index { return term{Kind: index.Rest} }

// Dim applies an index to the dimension with the given name, wherever it stands in the selection.
func Dim(name string, i Index) Index {
	if i == nil {
		return nil
	}
	t := term(i.term())
	t.Name, t.Named = name, true
	return t
}

// ParseSelection reads a selection as NumPy has it between brackets, such as "0,100:200,::2",
// "...,-1" or "[3,7,9],:". A term may start with the name of a dimension, as in "time=0:24"; a
// name with a comma or "=" in it needs double quotes. Empty text selects everything.
func ParseSelection(text string) ([]Index, error) {
	parsed, err := index.Parse(text)
	if err != nil {
		return nil, err
	}
	where := make([]Index, len(parsed))
	for i, t := range parsed {
		where[i] = term(t)
	}
	return where, nil
}

func terms(where []Index) ([]index.Term, error) {
	out := make([]index.Term, len(where))
	for i, w := range where {
		if w == nil {
			return nil, errors.New("the selection has a nil Index")
		}
		out[i] = w.term()
	}
	return out, nil
}

func resolve(l *layout.Layout, where []Index) (index.Picks, error) {
	t, err := terms(where)
	if err != nil {
		return nil, err
	}
	return index.Resolve(t, l.Shape, l.DimensionNames)
}

// SelectionShape returns the shape of what a selection reads or writes.
func (a *Array) SelectionShape(where ...Index) ([]int64, error) {
	picks, err := resolve(a.core().Layout(), where)
	if err != nil {
		return nil, err
	}
	return picks.Shape(), nil
}
