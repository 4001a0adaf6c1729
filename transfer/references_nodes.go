package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/join"
	"github.com/zarr/zarr/internal/jobs/references"
	"github.com/zarr/zarr/internal/scan"
)

// addNodes writes all chunks, and then the documents, which depend on them. name is that of a single source.
func (r *References) addNodes(ctx context.Context, name string) (err error) {
	p := r.plan
	r.summaries = map[*node]references.Summary{}
	for _, n := range p.nodes {
		switch _, own := meta.Split(n.name); {
		case meta.IsDocument(own):
			err = meta.CheckName(own)
		case n.from == nil:
			err = r.addGroup(ctx, n)
		default:
			err = r.addArray(ctx, n, name)
		}
		if err != nil {
			return n.blame(err)
		}
	}
	p.planLinks()
	if err := p.planRecords(ctx); err != nil {
		return err
	}
	for _, n := range p.nodes {
		if err := r.file.AddDocuments(n.name, n.Node); err != nil {
			return err
		}
	}
	r.content, err = r.file.Finish()
	return err
}

func (r *References) addGroup(ctx context.Context, n *node) error {
	if err := r.plan.planGroup(ctx, n); err != nil || n.member != nil || n.source.Foreign().Name != "" { // a join has its own note on other files
		return err
	}
	s := &sorting{node: n, source: address.NewArea(n.source.Address())}
	err := s.listGroup(ctx, n.source.Env().Tree, r.plan.sources)
	n.noteSome("leaves out files that are no part of Zarr", s.loose)
	if errors.Is(err, errUnlisted) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func (r *References) addArray(ctx context.Context, n *node, source string) error {
	a := references.Array{Path: n.name, Data: r.plan.dataset.IsData(n.name)}
	a.Spec, _ = blueprint.Of(n.from.Layout) // the codecs are those of the parts
	if names := a.Spec.Dimensions; blueprint.Named(names) && slices.Contains(names, "") {
		n.notef("loses the names of its dimensions, %q, since in v2 all axes have one or none has", names)
		a.Spec.Dimensions = nil
	}
	r.plan.album.ConvertArray(n.name, &a.Spec, 2)
	if n.member == nil {
		a.View = scan.Whole(n.from)
		a.Parts = []references.Part{{Name: source, Shape: n.from.Shape, Open: func(context.Context) (*core.Array, error) { return n.from, nil }}}
	} else {
		a.View, a.Coding, a.At = n.member.View(n.picks), n.member.Coding, n.member.At
		a.Parts, a.Axis = partsOf(n.member, n.from.Shape)
	}
	s, err := r.file.Add(ctx, a)
	if err != nil {
		return err
	}
	n.Node, r.summaries[n] = s.Node, s
	if own := n.from.Node; own.Format == 2 && len(a.Spec.Shape) == 0 {
		n.Node = n.WithAttributes(own.Attributes()) // which need not be xarray's
	}
	if s.Note != "" {
		n.notef("%s", s.Note)
	}
	for _, unknown := range n.from.Skipped {
		n.notef("leaves out the %v", unknown)
	}
	return nil
}

// partsOf returns the parts of a joined array that has the given shape, and the axis along which they lie.
func partsOf(m *join.Member, shape []int64) (parts []references.Part, axis int) {
	for _, part := range m.Parts {
		own := slices.Clone(shape)
		if m.Axis == join.NewAxis {
			own = slices.Delete(own, m.At, m.At+1)
		} else if m.Axis != join.Static {
			own[m.Axis] = part.Length
		}
		parts = append(parts, references.Part{
			Name: part.Source(), Shape: own, Coding: part.Coding(),
			Open: func(ctx context.Context) (*core.Array, error) { return m.Open(ctx, part) },
		})
	}
	if m.Axis == join.Static {
		return parts, 0
	}
	return parts, m.Axis
}
