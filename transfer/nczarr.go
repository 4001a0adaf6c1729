package transfer

import (
	"context"
	"strings"

	"github.com/zarr/zarr/internal/convention/nczarr"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
)

// planNetCDF rewrites the planned documents of what netCDF wrote, so that it opens the copy.
func (p *Plan) planNetCDF(ctx context.Context) error {
	var roots []*node
	for _, n := range p.nodes {
		source := n.source.Entry().Node
		if !nczarr.IsArray(source) && !nczarr.IsGroup(source) {
			continue
		}
		var axes []int
		for _, pick := range n.picks {
			if !pick.Dropped {
				axes = append(axes, pick.Axis)
			}
		}
		n.Node = nczarr.Carry(source, n.Node, axes)
		if n.name != "" { // netCDF opens only groups, so a single array keeps its shape
			n.Node = nczarr.AsScalar(n.Node)
		}
		if nczarr.IsRoot(n.Node) {
			roots = append(roots, n)
		}
	}
	if top := p.nodes[0]; nczarr.IsGroup(top.Node) && !nczarr.IsRoot(top.Node) {
		// A group that takes the place of one in a dataset goes on referring to that.
		if above, err := p.env.NetCDFAbove(ctx, p.path); err != nil {
			return err
		} else if above == nil {
			p.changeDataset(top, nczarr.Detach)
			roots = append(roots, top)
		}
	}
	for _, root := range roots {
		p.changeDataset(root, nczarr.Reconcile)
	}
	return nil
}

// changeDataset applies a change to the planned documents at and below root.
func (p *Plan) changeDataset(root *node, change func(nczarr.Dataset) nczarr.Dataset) {
	dataset, nodes := nczarr.Dataset{}, map[string]*node{}
	for _, n := range p.nodes {
		if root.name == "" || strings.HasPrefix(n.name+"/", root.name+"/") {
			path := strings.TrimPrefix(strings.TrimPrefix(n.name, root.name), "/")
			dataset[path], nodes[path] = n.Node, n
		}
	}
	for path, docs := range change(dataset) {
		nodes[path].Node = docs
	}
}

// reconcileNetCDF tells the dataset about a published copy that has replaced one of its members.
func (p *Plan) reconcileNetCDF(ctx context.Context, format int) error {
	if format != 2 {
		return nil
	}
	dataset, err := p.env.NetCDFAbove(ctx, p.path)
	if err != nil {
		return err
	}
	return dataset.Reconcile(ctx)
}

// changeOf returns what the copy changes of an array. netCDF refuses a store in which a
// scalar has blosc, and one element gains nothing from any compressor.
func (p *Plan) changeOf(n *node) blueprint.Change {
	change, source := p.change, n.source.Entry().Node
	if change.Format == 2 && n.name != "" && nczarr.IsArray(source) && (nczarr.IsScalar(source) || len(n.picks.Shape()) == 0) {
		change.Codecs, change.Compressors = nil, []chain.Entry{}
	}
	return change
}
