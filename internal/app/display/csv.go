package display

import (
	"bufio"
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
	w   *csv.Writer
	out *bufio.Writer // below w
	Selection
	cursor
	fields   []dtype.Field
	terminal bool
}

// CSV prints a header and a line for each element: its label or position on each axis of the array, and its
// value, or a struct's fields. A missing value is empty. For a terminal it escapes control characters.
func CSV(w io.Writer, s Selection, terminal bool) Printer {
	out := bufio.NewWriterSize(w, bufferSize)
	p := &csvPrinter{csv.NewWriter(out), out, s, newCursor(s.Picks.Shape()), s.Type.Fields(), terminal}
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
	return each(ctx, p.Type, values, func(i int) (err error) {
		position = p.position(position[:0], p.at)
		if record, err = p.appendPlace(ctx, record[:0], position); err != nil {
			return err
		}
		if p.fields == nil {
			scratch, _ = p.appendText(scratch[:0], values, i)
			record = append(record, p.cell(string(scratch), element.IsText(p.Type)))
		} else if record, err = p.appendFields(record, element.At(p.Type, values, i)); err != nil {
			return err
		}
		p.advance()
		if len(record) == 1 && record[0] == "" {
			_, err = p.out.WriteString("\"\"\n") // readers skip an empty line
			return err
		}
		return p.w.Write(record)
	})
}

// appendPlace appends a cell for each axis.
func (p *csvPrinter) appendPlace(ctx context.Context, record []string, position []int64) ([]string, error) {
	at := p.at
	for i := range p.Picks {
		pick := &p.Picks[i]
		var picked int64
		if !pick.Dropped {
			picked, at = at[0], at[1:]
		}
		if p.Labels == nil || p.Labels[i] == nil {
			for _, n := range position[pick.Axis:][:max(pick.Width, 1)] {
				record = append(record, strconv.FormatInt(n, 10))
			}
			continue
		}
		text, err := p.Labels[i].Text(ctx, picked)
		if err != nil {
			return nil, err
		}
		record = append(record, p.cell(text, p.Labels[i].Words))
	}
	return record, nil
}

func (p *csvPrinter) appendFields(record []string, item []byte) (_ []string, err error) {
	for _, f := range p.fields {
		t, part := f.Type, dtype.Values{Bytes: item[f.Offset:][:f.Len()*f.Type.Size()]}
		if f.Shape != nil {
			if t, err = dtype.List(f.Type); err != nil {
				return nil, err
			}
			part = dtype.Values{Strings: []string{string(part.Bytes)}}
		}
		record = append(record, p.cell(string(element.AppendText(nil, t, part, 0)), element.IsText(t)))
	}
	return record, nil
}

// cell guards a text, which for words may be anybody's.
func (p *csvPrinter) cell(text string, words bool) string {
	switch {
	case words:
		return p.text(text)
	case p.terminal:
		return escape.Text(text)
	}
	return text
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
