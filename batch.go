package zarr

import (
	"context"

	"github.com/zarr/zarr/internal/hierarchy"
)

// Batch calls do, and updates consolidated metadata once for all the changes that do makes with
// the context that it is given. Otherwise each change rewrites all of that metadata, so that
// creating many arrays takes a time that grows with the square of their number.
//
// A batch is no transaction. Each node's own documents and chunks are stored at once, and nothing is
// undone. Only the consolidated metadata waits: for new nodes, attributes, dimension names and arrays
// that grow. Deleting a node, shrinking an array or publishing a copy updates it at once, and at the
// usual cost, so that none of its readers takes missing chunks for fill values. Calls with the batch's
// context, on the same store, see all its changes. Other readers of the consolidated metadata see them
// when Batch returns, until when a verification calls it stale. What other writers change meanwhile is
// kept. In v3 a group's attributes share a document with its consolidated
// metadata, so each edit of those rewrites it.
//
// The update is also made if do fails or panics, or if ctx ends. If the process is killed, the
// metadata is behind as after a change by a tool that does not maintain it: it lacks the new nodes,
// and shows old attributes and shorter shapes, until [Group.Consolidate] is called.
//
// do may use any handles and any number of goroutines. Changes are gathered by store, and each
// [store.Sub] is another: so open a store once, reach its nodes by their paths, and keep it open until
// Batch returns. A batch inside another is part of the outer one.
// Handles and the context stay usable afterwards, and each change then updates the metadata as usual.
func Batch(ctx context.Context, do func(ctx context.Context) error) error {
	return hierarchy.Batch(ctx, do)
}
