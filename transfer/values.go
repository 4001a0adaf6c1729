package transfer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// An edit is a change that an array's values undergo on their way into the copy.
type edit struct {
	name     string // for the journal
	view     func(scan.View) scan.View
	describe func(*blueprint.Spec) // may be nil
}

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
		} else if why := p.whyExact(path, true); why != "" {
			return fmt.Errorf("Options.KeepBits cannot round %s, since it %s", name, why)
		}
	}
	return nil
}

// whyExact says why no lossy step may touch an array, or returns "". floats is set for one that takes only those.
func (p *Plan) whyExact(path string, floats bool) string {
	n := p.sources[path]
	c, _ := p.dataset.Coding(path) // all but the packing is known in any case
	_, name := meta.Split(path)
	direction, f := convention.Direction(name, n.Entry().Node), number.Of(c.Stored)
	switch {
	case path != "" && (!p.dataset.IsData(path) || direction == role.Longitude || direction == role.Latitude):
		return "says where or when the values of others are"
	case path != "" && (c.Clock != nil || c.NoClock != nil):
		return "holds times"
	case floats && (f == nil || !f.IsFloat || f.Size < 2):
		return fmt.Sprintf("is stored as %s", c.Stored)
	}
	return ""
}

// planEdits works out what becomes of an array's values, and takes from the change what must not apply to them.
func (p *Plan) planEdits(n *node, change *blueprint.Change) error {
	c, err := p.dataset.Coding(n.name)
	if n.turns != nil {
		if err != nil {
			return err
		}
		n.edits = append(n.edits, n.turning(c))
	}
	bits, rounds := p.opts.KeepBits[n.name]
	if !rounds {
		bits, rounds = p.opts.KeepBits[""]
	}
	if why := p.whyExact(n.name, true); rounds && why == "" {
		n.edits = append(n.edits, edit{name: fmt.Sprint("round ", bits), view: func(v scan.View) scan.View { return scan.Round(v, bits, c.Marks) }})
	} else if rounds && (c.Packed || n.name == "") && p.dataset.IsData(n.name) {
		n.notef("is not rounded, since it %s", why)
	}
	if !change.IsLossy(n.from.Layout) {
		return nil
	}
	if why := p.whyExact(n.name, false); why != "" {
		change.Codecs = nil
		n.notef("does not get the lossy codecs, since it %s", why)
	} else if e, needed := sparingMarks(c, n.from.Fill); needed {
		n.edits = append(n.edits, e)
	}
	return nil
}

// turning gives picked longitudes, or their bounds, the turns that put them in one piece.
func (n *node) turning(from coding.Coding) edit {
	to := coordinate.Turned(from)
	return edit{
		name: fmt.Sprint("turn ", n.turns),
		view: func(v scan.View) scan.View {
			return scan.Map(v, to.Stored, func(t scan.Tile, src dtype.Values) error {
				coordinate.AddTurns(to, t.Values, from, src, func(i int) float64 {
					if t.Shape == nil {
						return 0 // the fill value
					}
					return n.turns[t.Origin[0]+int64(i/nd.Whole(t.Shape[1:]).Len())]
				})
				return nil
			})
		},
		describe: func(a *blueprint.Spec) {
			convention.Recode(a, from, to)
			convention.ForgetLimits(a)
		},
	}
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

// edited returns the view of what the copy holds.
func (n *node) edited(v scan.View) scan.View {
	for _, e := range n.edits {
		v = e.view(v)
	}
	return v
}
