package zarrbeam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/app/sources"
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
	// Without a Destination, the job is that of [transfer.Pyramid] on Source, and needs Options.Levels.
	Source, Destination string
	// Sources are joined, together with Source unless that is "", along Options.Concat. Any of
	// them may then be a pattern, as for [location.Opener.Expand], which [Copy] expands once for all workers.
	Sources []string

	// Options says what the copy changes. Memory is for each part that is running. Resume is
	// implied and Overwrite is refused; TempStore and Progress do not reach the workers.
	Options transfer.Options

	// Parts is how many shares the work is divided into, 100 by default, and never more
	// than there are tasks. Each part lists the source, and examines all those of a join.
	Parts int

	// At, Anonymous, Allow and MissingStatus are the options of the package location, for the source.
	// [Copy] looks up a single source's branch once, so that all workers read one snapshot.
	At            string
	Anonymous     bool
	Allow         []string
	MissingStatus []int

	// RequesterPays accepts the charges of Requester Pays buckets, for the destination too. GCS bills them to BillingProject.
	RequesterPays  bool
	BillingProject string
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

func (j Job) locationOptions() []location.Option {
	opts := []location.Option{location.Allow(j.Allow...), location.MissingStatus(j.MissingStatus...), location.At(j.At)}
	if j.Anonymous {
		opts = append(opts, location.Anonymous())
	}
	return append(opts, j.payment()...)
}

func (j Job) payment() []location.Option {
	if !j.RequesterPays {
		return nil
	}
	return []location.Option{location.RequesterPays(j.BillingProject)}
}

// findSources returns those of a join.
func (j Job) findSources(ctx context.Context) (*sources.Set, error) {
	all := j.Sources
	if j.Source != "" {
		all = append([]string{j.Source}, all...)
	}
	return sources.Find(ctx, all, sources.Options{Location: j.locationOptions(), Except: j.Destination})
}

// pinned returns the job with the snapshot that its source has now, if that lies in a repository.
func (j Job) pinned(ctx context.Context) (Job, error) {
	src, err := location.Open(ctx, j.Source, append(j.locationOptions(), location.Search())...)
	if err != nil {
		return j, err
	}
	if src.Repository != nil {
		j.At = src.Repository.Snapshot()
	}
	return j, src.Close()
}

// expanded returns the job with the sources that its patterns match now, so that all workers read the same.
func (j Job) expanded(ctx context.Context) (Job, error) {
	if j.Options.Concat == "" && len(j.Sources) > 0 {
		return j, errors.New("several sources need Options.Concat, the dimension to join them along")
	} else if j.Options.Concat == "" {
		return j.pinned(ctx)
	}
	set, err := j.findSources(ctx)
	if err != nil {
		return j, err
	}
	defer set.Close()
	j.Source, j.Sources = "", set.Locations
	return j, nil
}

// withPlan makes the plan, which is the same on every machine.
func (j Job) withPlan(ctx context.Context, use func(*transfer.Plan, destination) error) error {
	if j.Destination == "" && j.Options.Levels == 0 {
		return errors.New("a job needs a destination, or Options.Levels to make levels in place")
	}
	dst, err := location.Open(ctx, cmp.Or(j.Destination, j.Source), append(j.payment(), location.FindRoot())...)
	if err != nil {
		return err
	}
	defer dst.Close()
	j.Options.Resume = true
	if j.Destination == "" {
		return j.inPlace(ctx, destination{dst}, use)
	}
	finish := func(source fmt.Stringer, plan *transfer.Plan, err error) error {
		if err == nil {
			err = use(plan, destination{dst})
		}
		if err != nil {
			return fmt.Errorf("copy %s to %s: %w", source, dst, err)
		}
		return nil
	}
	if j.Options.Concat != "" {
		set, err := j.findSources(ctx)
		if err != nil {
			return err
		}
		defer set.Close()
		plan, err := transfer.NewJoinPlan(ctx, set.Sources, dst.Store, dst.Path, j.Options)
		return finish(set, plan, err)
	}
	src, err := location.Open(ctx, j.Source, append(j.locationOptions(), location.Search())...)
	if err != nil {
		return err
	}
	defer src.Close()
	plan, err := j.plan(ctx, src, dst)
	return finish(src, plan, err)
}

// inPlace is withPlan for new levels of the image at a location.
func (j Job) inPlace(ctx context.Context, image destination, use func(*transfer.Plan, destination) error) error {
	node, err := zarr.OpenNode(ctx, image.Store, image.Path)
	var plan *transfer.Plan
	if err == nil {
		plan, err = transfer.NewPyramidPlan(ctx, node, j.Options)
	}
	if err == nil {
		err = use(plan, image)
	}
	if err != nil {
		return fmt.Errorf("levels of %s: %w", image, err)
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
		if err := p.Begin(ctx); err != nil || j.Destination != "" && !dst.unfinished(ctx) {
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
