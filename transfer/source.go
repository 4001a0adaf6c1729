package transfer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/scan"
)

// checkApart fails if the copy would write into its source, or replace any of it.
func (p *Plan) checkApart(ctx context.Context, src *core.Node) error {
	from, to := src.Env().Tree.Store, p.env.Tree.Store
	path := src.Entry().Path
	if reflect.ValueOf(from).Comparable() && from == to && (meta.Contains(p.path, path) || meta.Contains(path, p.path)) {
		return core.ErrOverlap // even if the store cannot say what it is
	}
	output := p.folder().Capabilities().Address
	if err := src.CheckApart(output); err != nil {
		return err
	}
	if temp := p.tempAddress(); address.Contains(src.Address(), temp) || address.Contains(output, temp) {
		return errors.New("the temporary store (Options.TempDir or TempStore) lies in the source or the destination")
	}
	if !p.opts.Overwrite {
		return nil
	}
	return src.CheckLinksApart(ctx, output)
}

// findNodes walks the source.
func (p *Plan) findNodes(ctx context.Context, src *core.Node) error {
	p.catalog = newCatalog(src.Snapshot(ctx))
	found, err := p.wanted(p.opts.Variables)
	if err != nil {
		return err
	}
	if p.inPlace != nil {
		found = p.onlyImages(found)
	}
	for _, f := range found {
		n := &node{name: f.Name, source: f.Node, walked: f.Listed}
		if f.Err != nil {
			return n.blame(f.Err)
		}
		n.Path = meta.Join(p.path, n.name)
		p.nodes = append(p.nodes, n)
	}
	if p.joined != nil {
		p.findMembers()
		return nil
	}
	area := address.NewArea(src.Address())
	return src.Env().Tree.Budget.Each(ctx, len(p.nodes), func(i int) error {
		n := p.nodes[i]
		both, err := checkDocuments(ctx, n.source, area)
		if both && p.inPlace != nil {
			return n.blame(fault.Refusal("it has v2 documents too, which would keep the old levels: migrate and remove those first"))
		} else if both && i == 0 {
			n.notef("gets documents of one version only, where the source has both")
		}
		return n.blame(err)
	})
}

// checkDocuments fails for a node of a source whose documents cannot be trusted. It reports whether it has those of both versions.
func checkDocuments(ctx context.Context, n *core.Node, source *address.Area) (both bool, err error) {
	if err := checkAttributesFile(ctx, n, source); err != nil {
		return false, err
	}
	v2, err := n.Env().V2Beside(ctx, n.Entry().Path, n.Entry().Node)
	return v2 != nil, err
}

// checkUnchanged fails unless the source is still in the state that the copy is of.
func (p *Plan) checkUnchanged(ctx context.Context, book *journal) error {
	if p.joined != nil {
		if err := p.joined.Confirm(ctx); err != nil {
			return err
		}
	}
	var comparing sync.Mutex // each takes all the memory
	env := p.nodes[0].source.Env()
	return env.Tree.Budget.Each(ctx, len(p.nodes), func(i int) error {
		n := p.nodes[i]
		e := n.source.Entry()
		if n.plan != nil {
			err := n.view.Confirm(ctx)
			if errors.Is(err, scan.ErrOtherVersions) {
				comparing.Lock()
				defer comparing.Unlock()
				if differs := p.compareUnfinished(ctx, book, n); differs == nil {
					err = nil
				} else {
					err = fmt.Errorf("%w, and %w", err, differs)
				}
			}
			if err != nil {
				return n.blame(err)
			}
		}
		if e.FromConsolidated || e.Doc == nil {
			return nil
		}
		now, err := env.Tree.OwnDocuments(ctx, e.Path, e.Format)
		if err == nil && (now == nil || !jsondoc.Equal(now.Attributes().Value(), e.Attributes().Value())) {
			err = fmt.Errorf("%w: its attributes are not those that were read", scan.ErrChanged)
		}
		return n.blame(err)
	})
}
