package display

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/element"
)

type csvPrinter struct {
	w *csv.Writer
	Selection
	cursor
	fields   []dtype.Field
	terminal bool
}

// CSV prints a header and a line for each element: its position on each axis of the
// array, and its value, or a struct's fields. For a terminal it escapes control characters.
func CSV(w io.Writer, s Selection, terminal bool) Printer {
	p := &csvPrinter{csv.NewWriter(w), s, newCursor(s.Picks.Shape()), s.Type.Fields(), terminal}
	var header []string
	for axis := range s.Picks.End() {
		if name := s.dimension(axis); name != "" {
			header = append(header, p.text(name))
		} else {
			header = append(header, "dim_"+strconv.Itoa(axis))
		}
	}
	for _, f := range p.fields {
		header = append(header, p.text(f.Name))
	}
	if p.fields == nil {
		header = append(header, "value")
	}
	_ = p.w.Write(header) // the writer repeats its first error
	return p
}

func (p *csvPrinter) Print(ctx context.Context, values dtype.Values) error {
	var record []string
	var position []int64
	var scratch []byte
	return each(ctx, p.Type, values, func(i int) error {
		record, position = record[:0], p.position(position[:0], p.at)
		for _, at := range position {
			record = append(record, strconv.FormatInt(at, 10))
		}
		add := func(t dtype.Type, v dtype.Values, i int) {
			scratch = element.AppendText(scratch[:0], t, v, i)
			if element.IsText(t) {
				record = append(record, p.text(string(scratch)))
			} else if p.terminal {
				record = append(record, escape.Text(string(scratch)))
			} else {
				record = append(record, string(scratch))
			}
		}
		for _, f := range p.fields {
			part := values.Bytes[i*p.Type.Size()+f.Offset:][:f.Len()*f.Type.Size()]
			if f.Shape == nil {
				add(f.Type, dtype.Values{Bytes: part}, 0)
				continue
			}
			list, err := dtype.List(f.Type)
			if err != nil {
				return err
			}
			add(list, dtype.Values{Strings: []string{string(part)}}, 0)
		}
		if p.fields == nil {
			add(p.Type, values, i)
		}
		p.advance()
		return p.w.Write(record)
	})
}

// text puts an apostrophe before what a spreadsheet would run as a formula.
func (p *csvPrinter) text(s string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(s, func(r rune) bool { return unicode.IsSpace(r) || escape.IsControl(r) }))
	if strings.ContainsRune("=+-@＝＋－＠", first) || strings.IndexAny(s, "\t\r") == 0 {
		s = "'" + s
	}
	if p.terminal {
		return escape.Text(s)
	}
	return s
}

func (p *csvPrinter) End(context.Context) error {
	p.w.Flush()
	return p.w.Error()
}
