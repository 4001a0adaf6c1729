package core

import (
	"cmp"
	"errors"

	"github.com/zarr/zarr/internal/format/blueprint"
)

// CheckSettings fails if an array's codecs have settings that other readers refuse.
func (n *Node) CheckSettings() error {
	if !n.Entry().Array || n.Layout().FirstChain(true) == nil {
		return nil
	}
	return blueprint.CheckSettings(n.Layout().Registry(), n.Layout().FirstChain(true).Entries(), n.Entry().Format)
}

// CheckNew fails if the node's documents hold anything that we would not write.
func (n *Node) CheckNew() error {
	s := n.state.Load()
	required, optional := s.entry.Unknown()
	err := cmp.Or(cmp.Or(required...), cmp.Or(optional...), s.entry.CheckAttributes())
	if err != nil || !s.entry.Array {
		return s.blame(err)
	}
	switch l := s.layout(); {
	case l.ReadError() != nil || len(l.Skipped) > 0:
		err = cmp.Or(l.ReadError(), cmp.Or(l.Skipped...))
	case l.Spelled():
		err = errors.New("codecs has to be a list: the form with a read and a write chain is only a proposal")
	case l.FirstChain(true) == nil || l.Store.Capabilities().Write:
		err = l.WriteError() // a read-only storage transformer is no fault
	case l.ReadOnly != nil:
		err = l.ReadOnly
	}
	return s.blame(err)
}
