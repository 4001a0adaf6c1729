package display

import (
	"context"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

type characterPrinter struct {
	Printer
	width   int
	pending []byte // the start of a text
}

// Characters takes single bytes, and gives a printer of strings a text for each width of them.
func Characters(texts Printer, width int) Printer {
	return &characterPrinter{Printer: texts, width: width}
}

func (p *characterPrinter) Print(ctx context.Context, values dtype.Values) error {
	const batch = 4096
	var texts []string
	for rest := values.Bytes; len(rest) > 0; {
		n := min(len(rest), p.width-len(p.pending))
		if p.pending, rest = append(p.pending, rest[:n]...), rest[n:]; len(p.pending) == p.width {
			texts, p.pending = append(texts, element.JoinCharacters(p.pending)), p.pending[:0]
		}
		if len(texts) == batch || len(rest) == 0 {
			if err := p.Printer.Print(ctx, dtype.Values{Strings: texts}); err != nil {
				return err
			}
			texts = texts[:0]
		}
	}
	return nil
}
