package diff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A side is one of two arrays.
type side struct {
	view   scan.View
	coding coding.Coding
}

// openSides finds the codings only where the rules depend on them.
func (p *Pair) openSides(ctx context.Context) (err error) {
	var arrays [2]*core.Array
	for i, n := range p.nodes {
		if arrays[i], err = n.Readable(); err != nil {
			return fmt.Errorf("%s: %w", p.names[i], err)
		}
	}
	arrays[0], arrays[1] = core.Typed(arrays[0], arrays[1])
	matters := p.rules.Decode || p.rules.Tolerance != (Tolerance{}) || p.marksDiffer()
	for i, a := range arrays {
		p.sides[i] = side{scan.Whole(a), coding.Plain(a.Type)}
		if matters {
			// Stored numbers can be compared without their packing.
			if p.sides[i].coding, err = p.hierarchies[i].Coding(ctx, p.Path); err != nil && p.rules.Decode {
				return fmt.Errorf("%s: %w", p.names[i], err)
			}
		}
	}
	for i, n := range p.nodes {
		if n.Foreign().ValuesOnly {
			p.sides[i].follow(p.sides[1-i].coding, p.rules.Decode)
		}
	}
	return nil
}

// marksDiffer reports whether equal numbers may be missing on one side only, as by two fill values in v2.
// It makes no request.
func (p *Pair) marksDiffer() bool {
	var marks [2]coding.Coding
	for i, n := range p.nodes {
		c, _ := convention.Coding(n.Layout(), convention.Surroundings{}) // the packing does not matter
		// v3 has no mark for texts, and a plain scalar in v2 looks like one of xarray's.
		if n.Foreign().ValuesOnly || !c.HasNumbers() || len(n.Layout().Shape) == 0 {
			return false
		}
		marks[i] = coding.Plain(c.Stored)
		if marks[i].Marks = c.Marks; !marks[i].Changes() {
			marks[i].Marks = nil // NaN is missing anyway
		}
	}
	return len(marks[0].Marks)+len(marks[1].Marks) > 0 && !marks[0].Equal(marks[1])
}

// follow takes bare values for what a read of the other side gives: with its marks, or its dates as texts.
func (s *side) follow(other coding.Coding, decoded bool) {
	if decoded {
		if other.Clock != nil && element.IsText(s.coding.Stored) {
			s.view, s.coding = meaning.ParseDates(s.view, *other.Clock)
		}
		return
	}
	for _, mark := range other.Marks {
		if own := element.Make(s.coding.Stored, 1); element.Convert(s.coding.Stored, own, other.Stored, mark) == nil {
			s.coding.Marks = append(s.coding.Marks, own)
		}
	}
}

func (p *Pair) prepareValues(job *scan.Job) {
	a, b, tol := p.sides[0].coding, p.sides[1].coding, p.rules.Tolerance
	if a.Clock != nil || b.Clock != nil {
		tol = Tolerance{} // what is small beside a count of seconds is another day
	} else if !p.hierarchies[0].IsData(p.Path) || !p.hierarchies[1].IsData(p.Path) {
		tol = tol.forPlaces(a.Unpacked(), b.Unpacked())
	}
	p.exact = tol != p.rules.Tolerance
	values := &scan.Comparison{Types: [2]dtype.Type{a.Stored, b.Stored}, Equal: tol.equality(a.Stored, b.Stored)}
	if p.rules.Decode || len(a.Marks)+len(b.Marks) > 0 {
		if p.judge = newJudge(a, b, tol, p.rules.Decode); p.judge != nil {
			values.Judge = p.judge
		}
	}
	before := len(p.Lines)
	switch {
	case p.rules.Decode && meaning.CountsTime(a) && b.Clock == nil, p.rules.Decode && meaning.CountsTime(b) && a.Clock == nil:
		p.addf("values: %s != %s", describe(a), describe(b))
	case values.Equal == nil && p.judge == nil:
		p.addf("data type: %s != %s", a.Stored, b.Stored)
	case p.judge != nil && p.judge.Times && !a.Clock.Calendar.Shares(b.Clock.Calendar):
		p.addf("calendar: %s != %s", a.Clock.Calendar, b.Clock.Calendar)
	}
	if x, y := p.nodes[0].Layout().Shape, p.nodes[1].Layout().Shape; !slices.Equal(x, y) {
		p.addf("shape: %s != %s", nd.Format(x), nd.Format(y))
	}
	if len(p.Lines) > before {
		return
	}
	if a.Stored != b.Stored && !p.rules.Decode {
		about := strings.TrimPrefix(p.Path+": ", ": ")
		p.nodes[0].Env().Options.Warn(fault.Note(fmt.Sprintf("%scomparing %s with %s by value", about, a.Stored, b.Stored)))
	}
	p.values, p.reader = values, job.Reader(p.sides[0].view)
}

func describe(c coding.Coding) string {
	if c.Clock != nil {
		return "dates"
	}
	return c.Unpacked().String()
}

// Compare compares the values of a prepared pair. It returns nil if it has none to compare.
func (p *Pair) Compare(ctx context.Context) (*scan.Comparison, error) {
	if p.values == nil {
		return nil, p.err
	}
	if err := p.values.Run(ctx, p.reader, p.sides[1].view, p.names); err != nil {
		return nil, err
	}
	if f := p.Findings(); f != nil && f.WentMissing.Sign()+f.BecameData.Sign() > 0 {
		p.addf("the mask differs: %d went missing, and %d became data", &f.WentMissing, &f.BecameData)
	}
	if p.values.Count.Sign() > 0 {
		var remark string
		if p.exact {
			remark = "; no tolerance applies to coordinates and times"
		}
		p.addf("values differ in %d of %d elements%s", &p.values.Count, nd.Count(p.nodes[0].Layout().Shape), remark)
	}
	return p.values, nil
}

// Findings returns those of [Pair.Compare], or nil if it had no reason to look at marks and errors.
func (p *Pair) Findings() *Findings {
	if p.judge == nil {
		return nil
	}
	return &p.judge.Findings
}

// JSON spells out an element of each side, as they were compared.
func (p *Pair) JSON(values [2]dtype.Values) (texts [2]jsondoc.Value) {
	for i, s := range p.sides {
		if p.rules.Decode && s.coding.HasNumbers() {
			texts[i] = meaning.AppendJSON(nil, s.coding, values[i], 0)
		} else {
			texts[i] = storedJSON(s.coding.Stored, values[i])
		}
	}
	// If they read the same, what differs is that one is missing.
	for i, s := range p.sides {
		if slices.Equal(texts[0], texts[1]) && s.coding.IsMarked(values[i], 0) {
			texts[i] = jsondoc.Value("null")
		}
	}
	return texts
}
