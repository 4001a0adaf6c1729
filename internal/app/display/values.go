// Package display prints values, so that neither a terminal nor a spreadsheet takes
// them for commands. It does no I/O but to the writers that it is given.
package display

import (
	"bufio"
	"context"
	"io"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Selection describes the values that a Printer is given.
type Selection struct {
	Type       dtype.Type
	Picks      index.Picks
	Dimensions []string // of the array; nil, or "" for an axis without a name

	// Coding, unless it is nil, has text and CSV show what the values mean.
	Coding *coding.Coding
	// Labels has a label for each pick, or nil where CSV is to give positions. It may be nil itself.
	Labels []*Label
}

// A Label gives the coordinate along one pick.
type Label struct {
	// Text returns that of the picked position number i.
	Text func(ctx context.Context, i int64) (string, error)
	// Words says that the texts are anybody's, and not numbers or dates.
	Words bool
}

// appendText appends what element i stands for, or reports that it is missing.
func (s *Selection) appendText(dst []byte, values dtype.Values, i int) (_ []byte, missing bool) {
	switch {
	case s.Coding == nil:
		return element.AppendText(dst, s.Type, values, i), false
	case meaning.IsBlank(*s.Coding, values, i):
		return dst, true
	}
	return s.Coding.AppendText(dst, values, i), false
}

// A Printer takes the values of a selection in C order, any number at a time.
type Printer interface {
	// Print does not keep values.
	Print(ctx context.Context, values dtype.Values) error

	// End follows the last value, and flushes.
	End(ctx context.Context) error
}

const bufferSize = 64 << 10

// each calls use for every element, until that fails or the context ends.
func each(ctx context.Context, t dtype.Type, values dtype.Values, use func(i int) error) error {
	for i := range element.Len(t, values) {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := use(i); err != nil {
			return err
		}
	}
	return nil
}

// A cursor is a place in a selection's result.
type cursor struct{ shape, at []int64 }

func newCursor(shape []int64) cursor { return cursor{shape, make([]int64, len(shape))} }

// advance moves on in C order, and returns how many axes that brought to their end.
func (c cursor) advance() (ended int) {
	for axis := len(c.shape) - 1; axis >= 0; axis-- {
		c.at[axis]++
		if c.at[axis] < c.shape[axis] {
			break
		}
		c.at[axis] = 0
		ended++
	}
	return ended
}

// position appends the position in the array of a place in the result.
func (s Selection) position(dst, at []int64) []int64 {
	for _, p := range s.Picks {
		var i int64
		if !p.Dropped {
			i, at = at[0], at[1:]
		}
		if p.Width == 0 {
			dst = append(dst, p.Start+i*p.Step)
		} else {
			dst = p.AppendPoint(dst, i)
		}
	}
	return dst
}

func (s Selection) dimension(axis int) string {
	if s.Dimensions == nil {
		return ""
	}
	return s.Dimensions[axis]
}

type rawPrinter struct{ w *bufio.Writer }

// Raw prints as [element.WriteRaw] does.
func Raw(w io.Writer) Printer { return rawPrinter{bufio.NewWriterSize(w, bufferSize)} }

func (p rawPrinter) Print(_ context.Context, values dtype.Values) error {
	return element.WriteRaw(p.w, values)
}

func (p rawPrinter) End(context.Context) error { return p.w.Flush() }
