package display

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/element"
)

type jsonPrinter struct {
	w *bufio.Writer
	t dtype.Type
	cursor
	empty  bool // the shape was cut at an axis of length 0, so each item is "[]"
	opened int  // lists that the next item starts
}

// JSON prints strict JSON: nested lists with a line for each row, or one value.
func JSON(w io.Writer, s Selection) Printer {
	p := &jsonPrinter{w: bufio.NewWriterSize(w, bufferSize), t: s.Type}
	shape := s.Picks.Shape()
	if axis := slices.Index(shape, 0); axis >= 0 {
		shape, p.empty = shape[:axis], true
	}
	p.cursor, p.opened = newCursor(shape), len(shape)
	return p
}

func (p *jsonPrinter) Print(ctx context.Context, values dtype.Values) error {
	var item []byte
	return each(ctx, p.t, values, func(i int) error {
		item = element.AppendJSON(item[:0], p.t, values, i)
		if bytes.ContainsFunc(item, escape.IsControl) {
			item = escape.JSON(item)
		}
		return p.item(item)
	})
}

func (p *jsonPrinter) item(text []byte) error {
	out := append(append(p.w.AvailableBuffer(), strings.Repeat("[", p.opened)...), text...)
	p.opened = p.advance()
	out = append(out, strings.Repeat("]", p.opened)...)
	switch p.opened {
	case len(p.shape):
		out = append(out, '\n')
	case 0:
		out = append(out, ", "...)
	default:
		out = append(append(out, ",\n"...), strings.Repeat(" ", len(p.shape)-p.opened)...)
	}
	_, err := p.w.Write(out)
	return err
}

func (p *jsonPrinter) End(ctx context.Context) error {
	for more := p.empty; more; more = p.opened < len(p.shape) {
		if err := p.item([]byte("[]")); err != nil {
			return err
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return p.w.Flush()
}
