package transfer

import (
	"cmp"
	"context"
	"errors"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/jobs/copyjob"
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
	for _, note := range p.Notes() {
		(*core.Node)(src).Env().Options.Warn(errors.New(note))
	}
	if err := p.Begin(ctx); err != nil {
		return err
	}
	return p.Publish(ctx)
}

// FinishOverwrite puts in place the complete copy that an interrupted overwrite has left at
// path, and reports whether there was one. Options.Resume does that too, but needs the source.
func FinishOverwrite(ctx context.Context, dst store.Store, path string, opts ...zarr.Option) (bool, error) {
	return copyjob.FinishReplacing(ctx, core.NewEnv(dst, coreOptions(opts)), path, DefaultMemory)
}

// OpenNPY opens the .npy file at key as the source of a copy, which then has the layout
// of a new array unless it is told otherwise.
func OpenNPY(ctx context.Context, s store.Store, key string, opts ...zarr.Option) (*zarr.Node, error) {
	file, err := npy.Open(ctx, s, key)
	if err != nil {
		return nil, err
	}
	n, err := core.NewEnv(file, coreOptions(opts)).Open(ctx, "")
	if err != nil {
		return nil, err
	}
	return (*zarr.Node)(n), n.Check()
}

func coreOptions(opts []zarr.Option) (o core.Options) {
	zarr.WithRegistry(zarr.DefaultRegistry())(&o)
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// A Plan is a copy as a list of tasks. They never share an output object, run in any
// order, and are safe to run again, even twice at once. It is safe for concurrent use.
type Plan struct{ job *copyjob.Job }

// NewPlan plans what [Copy] does. It reads metadata and lists the source, writes nothing,
// and refuses what the version cannot express or the memory cannot hold.
func NewPlan(ctx context.Context, src *zarr.Node, dst store.Store, path string, opts Options) (*Plan, error) {
	compressors, err := blueprint.Entries(opts.Compressors...)
	if err != nil {
		return nil, err
	}
	if opts.Compressors == nil {
		compressors = nil
	}
	job, err := copyjob.New(ctx, (*core.Node)(src), dst, path, copyjob.Options{
		Change: blueprint.Change{
			Chunks: blueprint.Shape(opts.Chunks), Shards: blueprint.Shape(opts.Shards),
			Compressors: compressors, NoChecksum: opts.NoChecksum, Format: opts.Format,
		},
		Codecs: opts.Codecs, Select: opts.Select, Source: opts.Source, Memory: cmp.Or(opts.Memory, DefaultMemory),
		TempDir: opts.TempDir, TempStore: opts.TempStore, Resume: opts.Resume, Overwrite: opts.Overwrite, Progress: opts.Progress,
	})
	if err != nil {
		return nil, err
	}
	return &Plan{job}, nil
}

// String describes the plan to a person: layouts, passes, bytes, memory and temporary space.
func (p *Plan) String() string { return p.job.String() }

// Notes says what the copy leaves out or changes without having been told to.
func (p *Plan) Notes() []string { return p.job.Notes() }

// Tasks returns the number of tasks. Each stores one object at most.
func (p *Plan) Tasks() int64 { return p.job.Tasks() }

// Share returns the tasks of part k of n, for k from 0 to n-1: those from start up to
// stop. The parts hold about the same number of bytes.
func (p *Plan) Share(k, n int) (start, stop int64) { return p.job.Share(k, n) }

// Begin checks the destination, and writes the journal. With Options.Resume, any number
// of processes may call it at once.
func (p *Plan) Begin(ctx context.Context) error { return p.job.Begin(ctx) }

// Run does the tasks from start up to stop, except those that are done, of a copy that this
// process or another has begun. Neighbours share what they read, and each call lists
// what has been stored, so a few long runs cost much less than many short ones.
func (p *Plan) Run(ctx context.Context, start, stop int64) error {
	return p.job.Run(ctx, start, stop)
}

// Publish does the tasks that are left, writes the metadata and removes the journal.
// No other run may be under way. With Options.Resume, it fails on a copy that was
// finished already only if that differs from the source.
func (p *Plan) Publish(ctx context.Context) error { return p.job.Publish(ctx) }
