package zarrbeam

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

// A Job is a copy. The runner stores and may show it, so leave credentials to the workers' environment.
type Job struct {
	// Source and Destination are the paths or URLs of nodes, which mean the same to every worker.
	Source, Destination string

	// Options says what the copy changes. Memory is for each part that is running. Resume is
	// implied and Overwrite is refused; TempStore and Progress do not reach the workers.
	Options transfer.Options

	// Parts is how many shares the work is divided into, 100 by default, and never more
	// than there are tasks. Each part lists the source.
	Parts int

	// Anonymous, Allow and MissingStatus are the options of the package location, for the source.
	Anonymous     bool
	Allow         []string
	MissingStatus []int
}

type destination struct{ *location.Location }

// unfinished reports whether the journal of a copy may be there.
func (d destination) unfinished(ctx context.Context) bool {
	got, err := store.Sub(d.Store, d.Path).Get(ctx, hierarchy.Journal, store.GetOptions{})
	if err == nil {
		got.Body.Close()
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// withPlan makes the plan, which is the same on every machine.
func (j Job) withPlan(ctx context.Context, use func(*transfer.Plan, destination) error) error {
	opts := []location.Option{location.Allow(j.Allow...), location.MissingStatus(j.MissingStatus...)}
	if j.Anonymous {
		opts = append(opts, location.Anonymous())
	}
	src, err := location.Open(ctx, j.Source, opts...)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := location.Open(ctx, j.Destination, location.FindRoot())
	if err != nil {
		return err
	}
	defer dst.Close()
	plan, err := j.plan(ctx, src, dst)
	if err == nil {
		err = use(plan, destination{dst})
	}
	if err != nil {
		return fmt.Errorf("copy %s to %s: %w", src, dst, err)
	}
	return nil
}

func (j Job) plan(ctx context.Context, src, dst *location.Location) (*transfer.Plan, error) {
	if dst.Overlaps(src) {
		return nil, core.ErrOverlap
	}
	node, err := zarr.OpenNode(ctx, src.Store, src.Path, zarr.WithResolver(src.Resolver))
	if err != nil {
		return nil, err
	}
	o := j.Options
	o.Resume = true
	// The source is named as gozarr names it, so that either can finish the other's copy.
	if name := src.String(); o.Source == "" && strings.Contains(name, "://") {
		o.Source = strings.TrimRight(name, "/")
	} else if o.Source == "" {
		if o.Source, err = address.Abs(name); err != nil {
			return nil, err
		}
	}
	return transfer.NewPlan(ctx, node, dst.Store, dst.Path, o)
}

// runPart does share k of the tasks.
func (j Job) runPart(ctx context.Context, k int) error {
	return j.withPlan(ctx, func(p *transfer.Plan, dst destination) error {
		// A finished destination has no work left. Publishing checks that it is this copy.
		if err := p.Begin(ctx); err != nil || !dst.unfinished(ctx) {
			return err
		}
		from, to := p.Share(k, j.Parts)
		return p.Run(ctx, from, to)
	})
}

// publish finishes the copy, and returns the name of its destination.
func (j Job) publish(ctx context.Context) (name string, err error) {
	err = j.withPlan(ctx, func(p *transfer.Plan, dst destination) error {
		name = dst.String()
		return p.Publish(ctx)
	})
	return name, err
}
