package transfer

import (
	"context"
	"errors"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/store"
)

// Copy copies src, with all below it, to path in dst, and creates the groups above that.
// The options that src was opened with apply to dst too. If something is there
// already, the error matches [io/fs.ErrExist]. It fails if the destination overlaps the
// source, or if the source changes meanwhile. Each of the [Plan.Notes] is a warning, as
// for [zarr.WithWarnings].
func Copy(ctx context.Context, src *zarr.Node, dst store.Store, path string, opts Options) error {
	p, err := NewPlan(ctx, src, dst, path, opts)
	if err != nil {
		return err
	}
	return p.do(ctx)
}

func (p *Plan) do(ctx context.Context) error {
	for _, note := range p.Notes() {
		p.env.Options.Warn(errors.New(note))
	}
	if err := p.Begin(ctx); err != nil {
		return err
	}
	return p.Publish(ctx)
}

// OpenNPY opens the .npy file at key as the source of a copy, which then has the layout
// of a new array unless it is told otherwise.
func OpenNPY(ctx context.Context, s store.Store, key string, opts ...zarr.Option) (*zarr.Node, error) {
	file, err := npy.Open(ctx, s, key)
	if err != nil {
		return nil, err
	}
	n, err := newEnv(file, opts).Open(ctx, "")
	if err != nil {
		return nil, err
	}
	return core.As[zarr.Node](n), n.Check()
}

func newEnv(s store.Store, opts []zarr.Option) *core.Env {
	defaults := core.Apply(core.Options{}, zarr.WithRegistry(zarr.DefaultRegistry()))
	return core.NewEnv(s, core.Apply(defaults, opts...))
}
