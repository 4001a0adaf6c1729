package display

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/element"
)

// Columns get their widths from a batch of cells that waits to be printed. A later
// batch may widen them.
const (
	batchCells = 1 << 16
	batchBytes = 4 << 20
	maxColumns = 1 << 12 // with a width of their own
	maxPadding = 48
)

// missingCell stands for a missing value, as in NumPy's masked arrays.
const missingCell = "--"

type textPrinter struct {
	w *bufio.Writer
	Selection
	cursor
	columns int64
	words   bool // the cells are text, to be aligned left

	cells   []string
	waiting int // bytes in cells
	widths  []int
	started bool
}

// Text prints values for a person. One axis gives a value on each line, and two give
// aligned columns. More give such a table for each position on the axes before.
func Text(w io.Writer, s Selection) Printer {
	p := &textPrinter{w: bufio.NewWriterSize(w, bufferSize), Selection: s, cursor: newCursor(s.Picks.Shape()), columns: 1}
	if len(p.shape) > 1 {
		p.columns = p.shape[len(p.shape)-1]
	}
	p.words = element.IsText(s.Type) || s.Type.Kind() == dtype.KindStruct || s.Type.Kind() == dtype.KindList
	p.widths = make([]int, min(p.columns, maxColumns))
	return p
}

func (p *textPrinter) Print(ctx context.Context, values dtype.Values) error {
	// Side by side, texts need quotes to show where they end.
	quoted := len(p.shape) > 1 && element.IsText(p.Type)
	var scratch []byte
	return each(ctx, p.Type, values, func(i int) error {
		var missing bool
		scratch, missing = p.appendText(scratch[:0], values, i)
		cell := string(scratch)
		if missing {
			cell = missingCell
		} else if quoted {
			cell = `"` + strings.ReplaceAll(cell, `"`, `\"`) + `"`
		}
		if p.words {
			cell = escape.Text(cell)
		}
		p.cells, p.waiting = append(p.cells, cell), p.waiting+len(cell)
		if len(p.cells) < batchCells && p.waiting < batchBytes {
			return nil
		}
		return p.printBatch()
	})
}

func (p *textPrinter) width(cell string) int {
	if p.words {
		return uniseg.StringWidth(cell)
	}
	return len(cell)
}

func (p *textPrinter) column() int64 {
	if len(p.shape) < 2 {
		return 0
	}
	return p.at[len(p.at)-1]
}

func (p *textPrinter) printBatch() (err error) {
	if len(p.shape) > 1 {
		for i, cell := range p.cells {
			width := &p.widths[(p.column()+int64(i))%p.columns%maxColumns]
			*width = max(*width, min(p.width(cell), maxPadding))
		}
	}
	for _, cell := range p.cells {
		out, column := p.w.AvailableBuffer(), p.column()
		if rank := len(p.shape); rank > 2 && column == 0 && p.at[rank-2] == 0 {
			out = p.appendHeading(out)
		}
		padding := strings.Repeat(" ", max(p.widths[column%maxColumns]-p.width(cell), 0))
		last := column == p.columns-1
		switch {
		case !p.words:
			out = append(append(out, padding...), cell...)
		case last:
			out = append(out, cell...)
		default:
			out = append(append(out, cell...), padding...)
		}
		if last {
			out = append(out, '\n')
		} else {
			out = append(out, "  "...)
		}
		_, err = p.w.Write(out)
		p.advance()
	}
	p.cells, p.waiting = p.cells[:0], 0
	return err
}

// appendHeading names the table that starts at the cursor, such as "[time=3, :, :]".
func (p *textPrinter) appendHeading(out []byte) []byte {
	if p.started {
		out = append(out, '\n')
	}
	p.started = true
	var terms []string
	for axis, at := range p.position(nil, p.at) {
		terms = append(terms, strconv.FormatInt(at, 10))
		if p.dimension(axis) != "" {
			terms[axis] = escape.Text(p.dimension(axis)) + "=" + terms[axis]
		}
	}
	spanned := 0
	for _, pick := range slices.Backward(p.Picks) {
		if !pick.Dropped && spanned < 2 {
			terms[pick.Axis] = ":"
			spanned++
		}
	}
	return append(out, "["+strings.Join(terms, ", ")+"]\n"...)
}

func (p *textPrinter) End(context.Context) error {
	if err := p.printBatch(); err != nil {
		return err
	}
	return p.w.Flush()
}
