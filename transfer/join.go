package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/join"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// A Source is one of the arrays or groups that are joined.
type Source struct {
	// Name stands in messages and in the journal, so it must hold no secret, and be the same on every machine.
	Name string
	// Open may be called many times, and from several goroutines: a join keeps only as many
	// sources open as its memory allows. The options of the first node apply to the destination too.
	Open func(context.Context) (*zarr.Node, error)
}

// Join is [Copy] for sources that are laid end to end along the dimension Options.Concat.
//
// They go in the order of its coordinate, whatever units of time each has, or without one in the
// natural order of their names, in which z2 is before z10. A dimension that they lack becomes a
// new first axis of the data variables, with a scalar of its name for a coordinate.
//
// Images are joined along an axis of theirs, in the order of their translations if those differ, or along
// a new one, which takes its place in the order t, c, z, y, x. They need the same axes, pixel sizes and,
// unless those are joined, channels. Levels that are coarser along the axis are left out.
//
// Packing that differs is undone, into the smallest float that tells its steps apart. The layout
// and the attributes are the first source's. Sources that overlap are refused, and so are those
// that differ in their variables, dimensions, units or calendars, or in any value of an array
// that is not joined. Variables that Options.Variables leaves out need not agree.
func Join(ctx context.Context, sources []Source, dst store.Store, path string, opts Options) error {
	p, err := NewJoinPlan(ctx, sources, dst, path, opts)
	if err != nil {
		return err
	}
	return p.do(ctx)
}

// NewJoinPlan plans what [Join] does, as [NewPlan] does for a copy. It also reads the sources'
// coordinates, and the arrays that have to be equal. The order of the sources makes no difference.
func NewJoinPlan(ctx context.Context, sources []Source, dst store.Store, path string, opts Options) (*Plan, error) {
	p, root, err := joinSources(ctx, sources, dst, path, opts)
	if err != nil {
		return nil, err
	}
	return p.finishPlanning(ctx, root)
}

// joinSources returns a plan that has its sources, and the node that stands for them.
func joinSources(ctx context.Context, sources []Source, dst store.Store, path string, opts Options) (*Plan, *core.Node, error) {
	if len(sources) == 0 {
		return nil, nil, errors.New("there are no sources to join")
	}
	all := internalSources(sources)
	first, err := all[0].Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	p, err := newPlan(first, dst, path, opts)
	if err != nil {
		return nil, nil, err
	}
	p.joined, err = join.New(ctx, all, join.Options{
		Dimension: opts.Concat, Format: opts.Format, Memory: p.opts.Memory, Check: p.checkOne,
		Choose: func(found []core.Found) ([]core.Found, error) {
			c := newCatalog(found)
			found, err := c.wanted(opts.Variables)
			if opts.Levels != 0 { // so the sources need not agree in those that are made anew
				found = slices.DeleteFunc(slices.Clone(found), func(f core.Found) bool {
					m, g := c.album.Level(f.Name)
					return m != nil && opts.Variables == nil && m.LevelAt(meta.Relative(g.Path, f.Name)) > 0
				})
			}
			return found, err
		},
	})
	if err != nil {
		return nil, nil, err
	}
	p.kind, p.opts.Source = p.joined.Kind, cmp.Or(opts.Source, p.joined.String())
	root, err := p.joined.Root(ctx)
	return p, root, err
}

// checkOne makes the checks of one source among several.
func (p *Plan) checkOne(ctx context.Context, root *core.Node, found []core.Found) error {
	if err := p.checkApart(ctx, root); err != nil {
		return err
	}
	area := address.NewArea(root.Address())
	for _, f := range found {
		if _, err := checkDocuments(ctx, f.Node, area); err != nil {
			return (&node{name: f.Name}).blame(err)
		}
	}
	return nil
}

// findMembers gives each node what the join knows of it.
func (p *Plan) findMembers() {
	for _, n := range p.nodes {
		n.member = p.joined.Member(n.name)
		n.notes = append(n.notes, n.member.Notes...)
	}
}

type joinedView struct {
	scan.View
	member *join.Member
}

func (v joinedView) Tracked() bool { return v.member.Tracked() }

func describeParts(m *join.Member) string {
	switch first, last := m.Parts[0].Source(), m.Parts[len(m.Parts)-1].Source(); {
	case m.Axis == join.Static:
		return first + ", as it is the same in all"
	case len(m.Parts) == 1:
		return first
	default:
		return fmt.Sprintf("%d parts, from %s to %s", len(m.Parts), first, last)
	}
}
