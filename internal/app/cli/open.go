package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/app/sources"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/foreign/tiff"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/transfer"
)

// A target is an opened location. Its String has no secrets.
type target struct {
	*location.Location
	options []zarr.Option // for the root package
	env     *core.Env
	node    *core.Node // nil if the target comes from place
}

// blame names the location in an error. It leaves nil as it is.
func (t *target) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t, err)
}

// relative returns a path from the store's root as one from the target, which is "" itself.
func (t *target) relative(path string) string {
	return meta.Relative(t.Path, path)
}

// withoutRoot returns the app for a location that --root does not concern, such as the source of a copy.
func (a *app) withoutRoot() *app {
	other := *a
	other.root = ""
	return &other
}

// locationOptions returns what the global flags say about locations, except for --root.
func (a *app) locationOptions() []location.Option {
	opts := []location.Option{location.Allow(a.allow...), location.MissingStatus(a.missingStatus...)}
	if a.anonymous {
		opts = append(opts, location.Anonymous())
	}
	if a.payer.Pays {
		opts = append(opts, location.RequesterPays(a.payer.Project))
	}
	if a.trace {
		opts = append(opts, location.Trace(a.stderr))
	}
	if a.limits.DocumentBytes > 0 {
		opts = append(opts, location.MaxDocument(a.limits.DocumentBytes))
	}
	if a.limits.JSONDepth > 0 {
		opts = append(opts, location.MaxJSONDepth(a.limits.JSONDepth))
	}
	return opts
}

// nodeOptions returns what the global flags say about nodes.
func (a *app) nodeOptions() []zarr.Option {
	modes := map[string]zarr.ConsolidatedMode{"require": zarr.ConsolidatedRequire, "ignore": zarr.ConsolidatedIgnore}
	opts := []zarr.Option{
		zarr.WithRegistry(zarr.DefaultRegistry()), zarr.WithConsolidated(modes[a.consolidated]),
		zarr.WithConcurrency(a.concurrency), zarr.WithLimits(a.limits), zarr.WithWarnings(a.warn),
	}
	if a.unsafeWrites {
		opts = append(opts, zarr.WithUnsafeWrites())
	}
	return opts
}

// place opens a location, which need not hold a node. For a change, pass location.FindRoot.
// The caller closes the target.
func (a *app) place(ctx context.Context, loc string, more ...location.Option) (*target, error) {
	opts := append(a.locationOptions(), more...)
	if a.root != "" {
		opts = append(opts, location.Root(a.root))
	}
	l, err := location.Open(ctx, loc, opts...)
	if err != nil {
		return nil, err
	}
	t := &target{Location: l}
	t.options = append(a.nodeOptions(), zarr.WithResolver(l.Resolver), zarr.WithWarnings(func(err error) { a.warn(t.blame(err)) }))
	t.env = core.NewEnv(l.Store, core.Apply(core.Options{}, t.options...))
	return t, nil
}

func (a *app) open(ctx context.Context, loc string, more ...location.Option) (*target, error) {
	t, err := a.place(ctx, loc, more...)
	if err != nil {
		return nil, err
	}
	if t.node, err = t.env.Open(ctx, t.Path); err != nil {
		_ = t.Abort()
		return nil, sources.Marked(t.Location, t.blame(t.explainAbsence(err)))
	}
	return t, nil
}

// explainAbsence keeps Zarr's documents out of the error for a location that names another format.
func (t *target) explainAbsence(err error) error {
	switch kind := foreign.KindOf(t.Store); {
	case !hierarchy.IsNotFound(err):
	case t.Repository != nil:
		return fmt.Errorf("found no such array or group in the snapshot %s; gozarr info lists those that it has", t.Repository.Snapshot())
	case kind.Name != "":
		return fmt.Errorf("found no such array or group in %s; gozarr info lists those that it has", kind.Name)
	case slices.ContainsFunc(strings.Split(t.String(), "/"), func(name string) bool { return netcdf.HasName(name) || tiff.HasName(name) }):
		return fmt.Errorf("found no such file, and %w", err)
	}
	return err
}

// openToRead opens the node at a location. A search above it takes requests, so that is made
// only if the node may be in a repository, or in consolidated metadata there and nowhere else.
// The caller closes the target.
func (a *app) openToRead(ctx context.Context, loc string) (*target, error) {
	t, err := a.open(ctx, loc, a.atOption())
	if err == nil {
		return t, nil
	}
	absent := sources.MayLieAbove(err)
	search := location.Search()
	if a.root == "" && (a.consolidated == "require" || a.consolidated == "auto" && absent) {
		search = location.FindRoot()
	} else if !absent {
		return nil, err
	}
	t, failure := a.open(ctx, loc, a.atOption(), search)
	if failure == nil || errors.As(failure, new(fault.Found)) {
		return t, failure
	}
	return nil, err
}

// openToChange opens the node at a location in a store that reaches up to the
// hierarchy's root. The caller closes the target.
func (a *app) openToChange(ctx context.Context, loc string) (*target, error) {
	return a.open(ctx, loc, location.FindRoot())
}

// reading runs work on the node at a location, and names the location in its error.
func (a *app) reading(ctx context.Context, loc string, work func(*target) error) error {
	t, err := a.openToRead(ctx, loc)
	if err != nil {
		return err
	}
	defer t.Close()
	return t.blame(work(t))
}

// changing is reading for work that changes the node.
func (a *app) changing(ctx context.Context, loc string, work func(*target) error) error {
	t, err := a.openToChange(ctx, loc)
	if err != nil {
		return err
	}
	defer t.Close()
	return t.blame(work(t))
}

// openNPY opens a .npy file, at a path or URL, as an array.
func (a *app) openNPY(ctx context.Context, loc string) (*core.Node, error) {
	s, key, err := location.OpenObject(ctx, loc, a.locationOptions()...)
	if err != nil {
		return nil, err
	}
	n, err := transfer.OpenNPY(ctx, s, key, a.nodeOptions()...)
	if err != nil {
		return nil, err
	}
	return core.Of(n), nil
}

// checkArray fails for a group, and then names some of its arrays.
func (t *target) checkArray(ctx context.Context) error {
	if t.node.Entry().Array {
		return nil
	}
	const most = 10
	var paths []string
	for m := range t.node.Walk(ctx) {
		if m.Err != nil || !m.Node.Entry().Array {
			continue
		}
		if len(paths) == most {
			paths = append(paths, "... (gozarr info lists all)")
			break
		}
		paths = append(paths, t.relative(m.Path))
	}
	if len(paths) == 0 {
		return errors.New("it is a group, not an array")
	}
	return fmt.Errorf("it is a group: add the path of one of its arrays: %s", strings.Join(paths, ", "))
}

// readable returns the target's array for reading.
func (t *target) readable(ctx context.Context) (*core.Array, error) {
	if err := t.checkArray(ctx); err != nil {
		return nil, err
	}
	return t.node.Readable()
}

// writable returns the target's array for writing.
func (t *target) writable(ctx context.Context) (*core.Array, error) {
	if err := t.checkArray(ctx); err != nil {
		return nil, err
	}
	return t.node.Writable(ctx)
}
