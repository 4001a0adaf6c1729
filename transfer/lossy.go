package transfer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// checkKeepBits fails for a variable that cannot be rounded as it is told by name.
func (p *Plan) checkKeepBits() error {
	for _, name := range slices.Sorted(maps.Keys(p.opts.KeepBits)) {
		if bits := p.opts.KeepBits[name]; bits < 0 || bits > 52 {
			return fmt.Errorf("Options.KeepBits has to be from 0 to 52, not %d", bits)
		} else if name == "" {
			continue
		}
		if path, err := p.variable(name); err != nil {
			return fmt.Errorf("Options.KeepBits: %w", err)
		} else if n := p.sources[path]; path != name || n == nil || !n.Entry().Array {
			return fmt.Errorf("Options.KeepBits: %q is not the path of an array", name)
		} else if why := cmp.Or(p.whyExact(path), p.whyNoFloats(path)); why != "" {
			return fmt.Errorf("Options.KeepBits cannot round %s, since it %s", name, why)
		}
	}
	return nil
}

// whyExact says why no lossy step may touch an array, or returns "". One that is copied by itself gets what it is told.
func (c catalog) whyExact(path string) string {
	if path == "" {
		return ""
	}
	own, _ := c.dataset.Coding(path)
	_, name := meta.Split(path)
	direction := convention.Direction(name, c.sources[path].Entry().Node)
	switch {
	case !c.dataset.IsData(path) || direction == role.Longitude || direction == role.Latitude || c.isNamedAsBounds(path):
		return "says where or when the values of others are"
	case own.Clock != nil || own.NoClock != nil:
		return "holds times"
	}
	return ""
}

// isNamedAsBounds knows time_bnds beside time, whose attribute "bounds" is easily lost in arithmetic.
func (c catalog) isNamedAsBounds(path string) bool {
	return slices.ContainsFunc([]string{"_bnds", "_bounds"}, func(ending string) bool {
		owner, found := strings.CutSuffix(path, ending)
		return found && !c.dataset.IsData(owner)
	})
}

// whyNoFloats says why an array has no mantissas to round, or returns "".
func (c catalog) whyNoFloats(path string) string {
	t := c.sources[path].Layout().Type
	if f := number.Of(t); f == nil || !f.IsFloat || f.Size < 2 {
		return fmt.Sprintf("is stored as %s", t)
	}
	return ""
}

// planRounding applies Options.KeepBits to an array that has the given coding.
func (p *Plan) planRounding(n *node, c coding.Coding) {
	bits, told := p.opts.KeepBits[n.name]
	if !told {
		bits, told = p.opts.KeepBits[""]
	}
	switch why := cmp.Or(p.whyExact(n.name), p.whyNoFloats(n.name)); {
	case !told:
	case why == "":
		n.edits = append(n.edits, edit{name: fmt.Sprint("round ", bits), view: func(v scan.View) scan.View { return scan.Round(v, bits, c.Marks) }})
	case (c.Packed || n.name == "") && p.dataset.IsData(n.name):
		n.notef("is not rounded, since it %s", why)
	}
}

// planLayout describes the copy of an array, which lossy codecs reach only if it holds data that they can take.
func (p *Plan) planLayout(n *node, change blueprint.Change, original blueprint.Original) (*blueprint.Result, error) {
	if !change.IsLossy(original.Layout) {
		return p.apply(n, change, original)
	}
	why := p.whyExact(n.name)
	if why == "" {
		others := n.edits
		c, _ := p.dataset.Coding(n.name)
		if e, needed := sparingMarks(c, n.from.Fill); needed {
			n.edits = append(n.edits, e)
		}
		copied, err := p.apply(n, change, original)
		if why = p.whyNoFloats(n.name); err == nil || why == "" || n.name == "" {
			return copied, err
		}
		n.edits, why = others, why+", which they refuse"
	}
	n.notef("does not get the lossy codecs, since it %s", why)
	change.Codecs = nil
	return p.apply(n, change, original)
}

// writer returns the copy of an array, as it is written at path. No codec rounds a mark of a missing value, or a value to one.
func (p *Plan) writer(n *node, path string, docs *meta.Node) (*core.Array, error) {
	to, err := p.env.Stage(path, docs).Readable()
	if err != nil || !p.change.IsLossy(to.Layout) || n.turns != nil {
		return to, err
	}
	c, _ := p.dataset.Coding(n.name)
	return to.Sparing(c.Marks), nil
}

// sparingMarks makes the fill value the one mark of a missing value, since that is the element
// which a lossy codec keeps as it is, or else refuses.
func sparingMarks(from coding.Coding, fill dtype.Values) (e edit, needed bool) {
	marks := slices.DeleteFunc(slices.Clone(from.Marks), func(mark dtype.Values) bool { return coding.Plain(from.Stored).IsMissing(mark, 0) })
	if !from.HasNumbers() || len(marks) == 0 || len(marks) == 1 && from.IsMarked(fill, 0) && slices.Equal(marks[0].Bytes, fill.Bytes) {
		return e, false
	}
	return edit{
		name: "one mark",
		view: func(v scan.View) scan.View {
			return scan.Map(v, from.Stored, func(t scan.Tile, src dtype.Values) error {
				copy(t.Values.Bytes, src.Bytes)
				for start, end := range from.Missing(src) {
					if size := from.Stored.Size(); from.IsMarked(src, start) {
						nd.Fill(dtype.Values{Bytes: t.Values.Bytes[start*size : end*size]}, marks[0])
					}
				}
				return nil
			})
		},
		describe: func(a *blueprint.Spec) { a.Fill = &marks[0] },
	}, true
}
