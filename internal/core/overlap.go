package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// ErrOverlap refuses a job whose output is, holds or lies in its input.
var ErrOverlap = errors.New("the destination overlaps the source")

// Address says where the node's folder is, as in store.Capabilities.
func (n *Node) Address() string {
	return address.Join(n.env.Tree.Store.Capabilities().Address, n.Entry().Path)
}

// CheckApart fails if the node's folder overlaps the address of an output.
func (n *Node) CheckApart(output string) error {
	if address.Overlap(n.Address(), output) {
		return ErrOverlap
	}
	return nil
}

// CheckLinksApart fails if a symbolic link or a reference below the node leads to an
// output. It lists what the node holds, unless that is in a bucket, which has neither.
func (n *Node) CheckLinksApart(ctx context.Context, output string) error {
	if output == "" {
		return nil
	}
	area := address.NewArea(output)
	root := n.Entry().Path
	for m := range n.Walk(ctx) {
		if m.Err != nil {
			continue // the job reports it
		}
		e := m.Node.Entry()
		stores := []store.Store{store.Sub(n.env.Tree.Store, e.Path)}
		if caps := stores[0].Capabilities(); caps.Write && !caps.Local {
			stores = nil
		}
		if e.Array && m.Node.Layout().Transformed() {
			stores = append(stores, m.Node.Layout().Store)
		}
		for _, s := range stores {
			if key, err := leadsInto(ctx, s, e.Array, area); err != nil {
				return err
			} else if key != "" {
				return fmt.Errorf("%w: %s leads into it", ErrOverlap, meta.Relative(root, meta.Join(e.Path, key)))
			}
		}
	}
	return nil
}

// leadsInto returns a key whose target overlaps an area, or "".
func leadsInto(ctx context.Context, s store.Store, recursive bool, area *address.Area) (string, error) {
	if !s.Capabilities().List {
		return "", nil
	}
	for e, err := range s.List(ctx, "", store.ListOptions{Recursive: recursive}) {
		if err != nil || area.Overlaps(e.Target) {
			return e.Key, err
		}
	}
	return "", nil
}
