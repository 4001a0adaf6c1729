package copyjob

import (
	"context"

	"github.com/zarr/zarr/internal/core"
)

// checkCurrent fails if stale consolidated metadata hides nodes or values of the source.
// The copy would silently lack them.
func (j *Job) checkCurrent(ctx context.Context) error {
	sources := make([]*core.Node, len(j.nodes))
	for i, n := range j.nodes {
		sources[i] = n.source
	}
	otherAttributes, err := core.CheckCurrent(ctx, sources)
	for _, i := range otherAttributes {
		j.nodes[i].notef("gets the attributes of the consolidated metadata, which differ from its own; --consolidated ignore takes those")
	}
	return err
}
