package transfer

import (
	"context"
	"fmt"
	"path"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// checkAttributesFile fails if a node's v2 attributes are some other file outside the source.
// Any JSON object passes for attributes, a key file too, and to leave them out could change
// what the values mean. It admits a link to another .zattrs, and a node whose main document
// is a link as well, as all files are in the folders of git-annex and of download caches.
func checkAttributesFile(ctx context.Context, n *core.Node, source *address.Area) error {
	e := n.Entry()
	if e.Format != 2 || len(e.Attributes()) == 0 {
		return nil
	}
	targets, err := documentTargets(ctx, n)
	if err != nil {
		return err
	}
	leadsOut := func(name string) bool { return targets[name] != "" && !source.Contains(targets[name]) }
	if leadsOut(meta.V2Attributes) && path.Base(targets[meta.V2Attributes]) != meta.V2Attributes && !leadsOut(e.Name()) {
		return fmt.Errorf("%s leads to a file outside the source, which may be private: put a copy of that in its place", meta.V2Attributes)
	}
	return nil
}

// documentTargets returns where a node's documents really are, by their names, in a store
// that can have links or references.
func documentTargets(ctx context.Context, n *core.Node) (map[string]string, error) {
	targets := map[string]string{}
	folder := store.Sub(n.Env().Tree.Store, n.Entry().Path)
	switch caps := folder.Capabilities(); {
	case caps.Local && caps.Write: // without a listing, which can be long
		for _, name := range []string{n.Entry().Name(), meta.V2Attributes} {
			targets[name] = address.Resolved(address.Join(caps.Address, name))
		}
	case reference.IsParted(folder): // it holds its documents itself, and a listing would load all its parts
	case caps.List && !caps.Write:
		for e, err := range folder.List(ctx, "", store.ListOptions{}) {
			if err != nil {
				return nil, err
			} else if meta.IsDocument(e.Key) {
				targets[e.Key] = e.Target
			}
		}
	}
	return targets, nil
}
