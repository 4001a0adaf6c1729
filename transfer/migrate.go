package transfer

import (
	"context"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/migrate"
)

// MigrateOptions changes what [Migrate] does.
type MigrateOptions struct {
	DryRun   bool // check and report, but change nothing
	RemoveV2 bool // remove the v2 documents once all v3 documents stand
}

// A Migration lists the keys of the documents that were written and removed.
type Migration struct{ Written, Removed []string }

// Migrate gives a v2 hierarchy its v3 documents, without touching a chunk. It checks every
// node before it changes any, and can be run again after an interruption. A zarr.json
// that is there already stays, if it agrees with the v2 documents.
func Migrate(ctx context.Context, root *zarr.Node, opts MigrateOptions) (Migration, error) {
	p, err := migrate.NewPlan(ctx, core.Of(root), opts.RemoveV2)
	if err == nil && !opts.DryRun {
		err = p.Run(ctx)
	}
	if err != nil {
		return Migration{}, err
	}
	return Migration{Written: p.Written(), Removed: p.Removed()}, nil
}
