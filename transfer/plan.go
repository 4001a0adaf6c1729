package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/join"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// A Plan is a copy as a list of tasks. They never share an output object, run in any
// order, and are safe to run again, even twice at once. It is safe for concurrent use.
type Plan struct {
	opts   Options
	change blueprint.Change // what opts says of the layout, parsed
	env    *core.Env        // of the destination
	path   string
	nodes  []*node // each group before its members
	tasks  int64

	catalog
	kind   foreign.Kind  // of the source
	joined *join.Dataset // if the source is several, for which its nodes only stand

	inPlace  *inPlace          // or nil
	labelled *multiscale.Image // the stored image among whose labels the copy lies, or nil
}

// A node is the copy of an array or a group.
type node struct {
	hierarchy.Draft
	name   string       // its path from the root of the copy
	source *core.Node   // with its own documents, where those can be had
	walked *meta.Node   // the documents that the walk gave, which may be consolidated ones
	member *join.Member // in a join
	notes  []string

	documented    bool          // it, or a group above it in the copy, has a document
	files         []store.Entry // other than Zarr's, by their paths from its folder
	linkedMembers []string      // the names of its members that are links out of the source

	// Of a group.
	attributes jsondoc.Object // that the copy is to have
	picture    *picture       // if it is an image

	// Of an array.
	image   *multiscale.Image // if it is a level: as the copy has that
	pyramid *pyramid          // if it gets coarser levels
	names   []string          // of its dimensions, or of its image's axes
	from    *core.Array
	picks   index.Picks
	turns   []float64 // to add to each picked longitude, or nil
	edits   []edit
	view    sourceView // before the edits
	plan    *rechunk.Plan
	first   int64 // the number of its first task
}

// A sourceView is the picked values of an array of the source, in the state that the copy is of.
type sourceView interface {
	scan.View
	// Tracked reports whether Confirm can speak for all that has been read.
	Tracked() bool
}

// under returns where a path of the copy lies if its root is elsewhere.
func (p *Plan) under(root, path string) string { return meta.Join(root, meta.Relative(p.path, path)) }

// drafts returns all nodes that the copy stores.
func (p *Plan) drafts() []hierarchy.Draft {
	drafts := p.added()
	for i := 0; i < len(p.nodes) && p.inPlace == nil; i++ {
		drafts = append(drafts, p.nodes[i].Draft)
	}
	return drafts
}

// blame names the node in an error.
func (n *node) blame(err error) error { return fault.At(n.name, err) }

// NewPlan plans what [Copy] does. It reads metadata and lists the source, writes nothing,
// and refuses what the version cannot express or the memory cannot hold.
func NewPlan(ctx context.Context, source *zarr.Node, dst store.Store, path string, opts Options) (*Plan, error) {
	src := core.Of(source)
	if opts.Concat != "" {
		only := Source{cmp.Or(opts.Source, "the source"), func(context.Context) (*zarr.Node, error) { return source, nil }}
		return NewJoinPlan(ctx, []Source{only}, dst, path, opts)
	}
	p, err := newPlan(src, dst, path, opts)
	if err != nil {
		return nil, err
	}
	if src, err = src.AsStored(ctx); err != nil {
		return nil, err
	}
	if err := p.checkApart(ctx, src); err != nil {
		return nil, err
	}
	p.kind = src.Foreign()
	return p.finishPlanning(ctx, src)
}

// newPlan returns a plan that knows its options and its destination, which is opened as src was.
func newPlan(src *core.Node, dst store.Store, path string, opts Options) (_ *Plan, err error) {
	options := src.Env().Options
	options.Mode = hierarchy.Ignore
	options.Cache = nil
	options.Resolver = nil
	p := &Plan{opts: opts, env: core.NewEnv(dst, options)}
	if p.path, err = meta.CleanPath(path); err != nil {
		return nil, err
	}
	return p, p.parseOptions()
}

// finishPlanning does all that is the same for one source and for a join, which src then stands for.
func (p *Plan) finishPlanning(ctx context.Context, src *core.Node) (*Plan, error) {
	if err := p.findNodes(ctx, src); err != nil {
		return nil, err
	}
	if err := p.selectParts(ctx); err != nil {
		return nil, err
	}
	if err := p.chooseFormat(ctx, src); err != nil {
		return nil, err
	}
	if err := p.checkKeepBits(); err != nil {
		return nil, err
	}
	if err := p.planNodes(ctx); err != nil {
		return nil, err
	}
	p.planLinks()
	if err := p.planRecords(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) parseOptions() (err error) {
	p.opts.Memory = cmp.Or(p.opts.Memory, DefaultMemory)
	p.change = blueprint.Change{
		Chunks: blueprint.Shape(p.opts.Chunks), Shards: blueprint.Shape(p.opts.Shards), Format: p.opts.Format,
		AutoCompressor: p.opts.AutoCompressor, NoChecksum: p.opts.NoChecksum,
	}
	if p.opts.Compressors != nil {
		if p.change.Compressors, err = blueprint.Entries(p.opts.Compressors...); err != nil {
			return err
		}
	}
	if p.opts.Codecs != nil {
		list, err := jsondoc.Parse(slices.Clone(p.opts.Codecs), p.env.Options.Limits.JSONDepth)
		if err != nil {
			return fmt.Errorf("codecs: %w", err)
		}
		if p.change.Codecs, err = chain.ParseList(list, "codecs"); err != nil {
			return err
		}
	}
	if p.opts.TempDir != "" {
		if p.opts.TempDir, err = address.Abs(p.opts.TempDir); err != nil {
			return fmt.Errorf("the temporary store (Options.TempDir or TempStore): %w", err)
		}
	}
	if p.opts.Levels < AutoLevels || p.opts.Levels > multiscale.MaxLevels {
		return fmt.Errorf("Options.Levels has to be from 1 to %d, not %d", multiscale.MaxLevels, p.opts.Levels)
	}
	if p.opts.Resume && p.opts.Overwrite {
		return errors.New("a copy cannot both resume and overwrite")
	}
	return p.change.Check()
}

// chooseFormat gives all nodes one version, which the groups above have too.
func (p *Plan) chooseFormat(ctx context.Context, src *core.Node) (err error) {
	var placement hierarchy.Placement
	if p.env.Tree.CheckWritable() == nil { // a finished copy is only read
		if placement, err = p.env.Tree.CheckPlacement(ctx, p.path); err != nil {
			return err
		}
	}
	if p.kind.Name == "" {
		p.change.Format = cmp.Or(p.change.Format, src.Entry().Format)
	} else if p.change.Format = cmp.Or(p.change.Format, placement.Format); p.change.Format == 0 {
		p.change.Format = p.formatForFile()
	}
	if err := placement.Admits(p.change.Format); err != nil {
		return fmt.Errorf("%w: give Options.Format = %d", err, placement.Format)
	}
	return nil
}
