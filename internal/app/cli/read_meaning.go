package cli

import (
	"context"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/jobs/meaning"
)

// storedCoding returns what an array's own attributes say, as far as they make sense. It makes no request.
func storedCoding(a *core.Array) coding.Coding {
	c, _ := convention.Coding(a.Layout, convention.Surroundings{})
	return c
}

// interpret returns what the values of the view mean. If they are longitudes, it gives them as they were asked for.
func (j *readJob) interpret(ctx context.Context) (coding.Coding, error) {
	c, err := j.finder.Coding(ctx)
	if err != nil {
		return c, withRawHint(err)
	}
	if c.NoClock != nil {
		j.warn(c.NoClock)
	}
	if turns := j.selection.OwnTurns(); turns != nil && c.HasNumbers() {
		j.view, c = coordinate.WithTurns(j.view, c, turns), coordinate.Turned(c)
	}
	return c, nil
}

func withRawHint(err error) error { return fmt.Errorf("%w (--raw gives the stored numbers)", err) }

// decodeIfAsked sets the view for a format that programs read.
func (j *readJob) decodeIfAsked(ctx context.Context) error {
	if !j.decode {
		if c := storedCoding(j.stored.Core); !j.raw && (c.Packed || c.Numbers != c.Stored) {
			j.notef("gozarr: the array is packed, and these are its stored numbers; --decode gives the values")
		}
		return nil
	}
	c, err := j.interpret(ctx)
	switch {
	case err != nil:
	case j.format == "json":
		j.view = meaning.DecodeWithTexts(j.view, c)
	default:
		if j.view, err = meaning.Decode(ctx, j.view, c, j.memory); err == nil && meaning.CountsTime(c) && j.view.Type() == dtype.String {
			j.notef("gozarr: datetime64[ns] lacks these dates of the %s calendar, so they are saved as text", c.Clock.Calendar)
		}
	}
	return err
}

// printTable prints text or CSV.
func (j readJob) printTable(ctx context.Context) error {
	a := j.stored.Core
	s := display.Selection{Type: a.Type, Picks: j.stored.Picks, Dimensions: j.selection.Dimensions}
	if j.format == "csv" {
		s.Dimensions = j.finder.Dimensions(ctx)
	}
	printer := func(s display.Selection) display.Printer {
		if j.format == "csv" {
			return display.CSV(j.w, s, isTerminal(j.w))
		}
		return display.Text(j.w, s)
	}
	if j.raw {
		return j.print(ctx, printer(s), a.Type)
	}
	c, err := j.interpret(ctx)
	if err != nil {
		return err
	}
	s.Type = c.Stored // which turning may have widened
	if len(c.Marks) > 0 || c.Changes() || meaning.CountsTime(c) {
		s.Coding = &c
	}
	width := j.textWidth()
	if width > 0 {
		s.Type, s.Picks, s.Coding = dtype.String, s.Picks[:len(s.Picks)-1], nil
	}
	if j.format == "csv" && a.DimensionNames != nil {
		s.Labels = j.labels(ctx, s.Picks)
	}
	if width > 0 {
		return j.print(ctx, display.Characters(printer(s), width), c.Stored)
	}
	return j.print(ctx, printer(s), c.Stored)
}

// textWidth returns the length of the last axis if that holds the characters of texts, as in
// netCDF classic, and all of it is picked. Otherwise it is 0.
func (j readJob) textWidth() int {
	const longest = 1 << 20
	a, picks := j.stored.Core, j.stored.Picks
	if a.DimensionNames == nil || convention.Rank(a.Layout) == len(a.Shape) {
		return 0
	}
	if p := picks[len(picks)-1]; p.Width == 0 && !p.Dropped && p.Step == 1 && p.Count == a.Shape[p.Axis] && p.Count <= longest {
		return int(p.Count)
	}
	return 0
}
