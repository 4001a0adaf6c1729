package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/address"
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
	s := store.Sub(n.env.Tree.Store, n.Entry().Path)
	if caps := s.Capabilities(); caps.Local || !caps.Write {
		if err := checkTargets(ctx, s, output); err != nil {
			return err
		}
	}
	for m := range n.Walk(ctx) {
		if m.Err == nil && m.Node.Entry().Array && m.Node.Layout().Transformed() {
			if err := checkTargets(ctx, m.Node.Layout().Store, output); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkTargets(ctx context.Context, s store.Store, output string) error {
	if output == "" || !s.Capabilities().List {
		return nil
	}
	area := address.NewArea(output)
	for e, err := range s.List(ctx, "", store.ListOptions{Recursive: true}) {
		if err != nil {
			return err
		} else if area.Overlaps(e.Target) {
			return fmt.Errorf("%w: %s leads into it", ErrOverlap, e.Key)
		}
	}
	return nil
}
