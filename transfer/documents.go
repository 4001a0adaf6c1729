package transfer

import (
	"context"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// planDocuments works out the documents of an array's copy, and notes what they leave out.
func (p *Plan) planDocuments(n *node, original blueprint.Original) (*blueprint.Result, error) {
	change := p.change
	if n.name != "" {
		convention.AdjustChange(&change, n.source.Entry().Node, n.picks)
	}
	copied, err := change.Apply(original, convention.Convert, func(docs *meta.Node) error { return p.env.Stage("", docs).CheckNew() })
	if err != nil {
		return nil, err
	}
	// Only what was asked for is held to the rules of a new array, and not what is inherited.
	if p.change.Codecs != nil || p.change.SetsCodecs() && n.source.CheckSettings() == nil {
		if err := p.env.Stage("", copied.Node).CheckSettings(); err != nil {
			return nil, err
		}
	}
	n.Node = copied.Node
	n.notes = append(n.notes, copied.Notes...)
	for _, unknown := range n.from.Skipped {
		n.notef("leaves out the %v", unknown)
	}
	for _, v := range n.from.Node.Doc.Get("storage_transformers").List() {
		if e, _ := chain.ParseEntry(v, ""); p.env.Options.Transformers[e.Name] != nil && n.from.Node.Format == 3 {
			n.notef("leaves out the storage transformer %q, and holds the chunks itself", e.Name)
		}
	}
	return copied, nil
}

// planRecords lets the conventions rewrite the planned documents, now that all are known.
func (p *Plan) planRecords(ctx context.Context) error {
	copies, sources := map[string]*meta.Node{}, map[string]*meta.Node{}
	picks := map[string]index.Picks{}
	for _, n := range p.nodes {
		copies[n.name] = n.Node
		sources[n.name] = n.source.Entry().Node
		picks[n.name] = n.picks
	}
	err := convention.Copy(copies, sources, picks, func() (bool, error) { return p.env.InDataset(ctx, p.path) })
	for _, n := range p.nodes {
		n.Node = copies[n.name]
	}
	return err
}
