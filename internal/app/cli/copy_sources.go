package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/app/sources"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/transfer"
)

var errNoConcat = usagef("several sources need --concat DIM, the dimension to join them along")

// copied is what a copy reads: one source, or any number that it joins.
type copied interface {
	fmt.Stringer
	// overlapping returns the name of a source that is seen to overlap a location, or "".
	overlapping(*location.Location) string
	each(context.Context, func(*core.Node) error) error
	plan(context.Context, *location.Location, transfer.Options) (*transfer.Plan, error)
	close()
}

// findSources returns those that the locations name or match, of which none has been opened yet.
// No pattern matches except, which may be "". The caller closes the set.
func (a *app) findSources(ctx context.Context, locations []string, except string) (*sources.Set, error) {
	opts := append(a.locationOptions(), a.atOption())
	return sources.Find(ctx, locations, sources.Options{Location: opts, Node: a.nodeOptions(), Warn: a.warn, Except: except})
}

// openCopied opens the sources of a copy, and names a single one in the options.
func (a *app) openCopied(ctx context.Context, from []string, to string, opts *transfer.Options) (copied, error) {
	if opts.Concat != "" {
		if !opts.Resume {
			to = "" // so that an overwrite never takes one of its sources for the place of its result
		}
		set, err := a.findSources(ctx, from, to)
		return joined{set}, err
	}
	src, err := a.openSource(ctx, from[0])
	if err != nil && location.IsPattern(from[0]) {
		src, err = a.openOnlyMatch(ctx, from[0], err)
	}
	if err != nil {
		return nil, err
	}
	opts.Source = strings.TrimRight(src.name, "/")
	if !strings.Contains(src.name, "://") {
		opts.Source, err = address.Abs(src.name)
	}
	return single{src}, err
}

// openOnlyMatch opens the one match of a pattern that, taken as a name, has given an error.
func (a *app) openOnlyMatch(ctx context.Context, pattern string, asName error) (*copyEnd, error) {
	set, err := a.findSources(ctx, []string{pattern}, "")
	if err != nil {
		return nil, err
	}
	defer set.Close()
	switch {
	case len(set.Locations) > 1:
		return nil, errNoConcat
	case set.Locations[0] == pattern:
		return nil, asName
	}
	return a.openSource(ctx, set.Locations[0])
}

type single struct{ src *copyEnd }

func (s single) String() string { return s.src.name }
func (s single) close()         { _ = s.src.Close() }

func (s single) overlapping(l *location.Location) string {
	if l.Overlaps(s.src.Location) {
		return s.src.name
	}
	return ""
}

func (s single) each(_ context.Context, do func(*core.Node) error) error { return do(s.src.node) }

func (s single) plan(ctx context.Context, dst *location.Location, opts transfer.Options) (*transfer.Plan, error) {
	return transfer.NewPlan(ctx, core.As[zarr.Node](s.src.node), dst.Store, dst.Path, opts)
}

type joined struct{ *sources.Set }

func (j joined) close() { j.Close() }

// overlapping leaves it to the plan, which opens each source.
func (joined) overlapping(*location.Location) string { return "" }

func (j joined) each(ctx context.Context, do func(*core.Node) error) error {
	for _, s := range j.Sources {
		n, err := s.Open(ctx)
		if err != nil {
			return err
		} else if err := do(core.Of(n)); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}

func (j joined) plan(ctx context.Context, dst *location.Location, opts transfer.Options) (*transfer.Plan, error) {
	return transfer.NewJoinPlan(ctx, j.Sources, dst.Store, dst.Path, opts)
}
