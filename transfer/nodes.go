package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/scan"
)

// planNodes plans all nodes, and numbers their tasks. If the memory is too little, the
// error gives the least for all of them.
func (p *Plan) planNodes(ctx context.Context) error {
	failures := make([]error, len(p.nodes))
	var sampling sync.Mutex
	err := p.nodes[0].source.Env().Tree.Budget.Each(ctx, len(p.nodes), func(i int) error {
		n := p.nodes[i]
		_, name := meta.Split(n.name)
		if strings.HasPrefix(name, "__") && p.change.Format == 3 {
			n.notef("keeps its name, although v3 reserves those that start with two underscores")
		}
		if meta.IsDocument(name) {
			failures[i] = n.blame(meta.CheckName(name))
		} else if n.from != nil {
			failures[i] = n.blame(p.planArray(ctx, n, &sampling))
		}
		return nil
	})
	for _, n := range p.finest() {
		if err == nil && n.plan != nil {
			failures = append(failures, n.blame(p.planLevels(ctx, n)))
		}
	}
	if err := cmp.Or(err, worst(failures)); err != nil {
		return err
	}
	// Groups come last, since they describe the levels.
	err = p.nodes[0].source.Env().Tree.Budget.Each(ctx, len(p.nodes), func(i int) error {
		if n := p.nodes[i]; n.from == nil {
			return n.blame(p.planGroup(ctx, n))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, n := range p.arrays() {
		n.first = p.tasks
		if n.plan.Tasks() > 1<<62-p.tasks {
			return errors.New("the copy would have more than 2^62 chunks or shards: take larger ones, or a selection")
		}
		p.tasks += n.plan.Tasks()
	}
	if p.joined != nil || p.inPlace != nil {
		return nil // a join takes no other files, and says so
	}
	return p.findFiles(ctx)
}

// worst returns the first failure that more memory would not mend, or else the one that asks for the most.
func worst(failures []error) (err error) {
	var most int64
	for _, failure := range failures {
		var tight *rechunk.MemoryError
		if errors.As(failure, &tight) && tight.Least > most {
			most, err = tight.Least, failure
		} else if failure != nil && tight == nil {
			return failure
		}
	}
	return err
}

func (p *Plan) arrays() []*node {
	return slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return n.from == nil })
}

func (n *node) notef(format string, args ...any) {
	n.notes = append(n.notes, fmt.Sprintf(format, args...))
}

func (p *Plan) planGroup(ctx context.Context, n *node) (err error) {
	e, tree := n.source.Entry(), n.source.Env().Tree
	if err := p.convertImages(n); err != nil {
		return err
	}
	n.Node = meta.Group(p.change.Format).WithAttributes(n.attributes)
	_, skipped := e.Unknown()
	for _, unknown := range skipped {
		n.notef("leaves out the %v", unknown)
	}
	switch {
	case p.kind.Name != "": // a file is read whole in a few requests, and so should its copy be
		n.Consolidated = n.Path == ""
	case n.member != nil:
		n.Consolidated = n.member.Consolidated
	default:
		n.Consolidated, err = tree.HasConsolidated(ctx, e)
	}
	return err
}

func (p *Plan) planArray(ctx context.Context, n *node, sampling *sync.Mutex) error {
	survey, err := n.survey(ctx, rechunk.ListingMemory(p.opts.Memory)/int64(min(len(p.nodes), arraysAtOnce)))
	if err != nil {
		return err
	}
	original := blueprint.Original{
		Layout: n.from.Layout, Picks: n.picks, Separator: n.from.Keys.Separator, Complete: survey.Full() && !n.from.Sharded(),
		Plain: p.kind.ValuesOnly && p.joined == nil, Foreign: p.kind.Name != "",
	}
	if survey.Listed && p.joined == nil {
		if original.Separator, err = n.from.Separator(ctx); err != nil {
			return err
		}
	}
	copied, err := p.planDocuments(n, original)
	if err != nil {
		return err
	}
	to, err := p.writer(n, n.Path, copied.Writer)
	if err != nil {
		return err
	}
	from, to := core.Typed(n.from, to)
	if n.member != nil {
		n.view = joinedView{n.member.View(n.picks), n.member}
	} else {
		n.view = scan.Pin(from, n.picks, survey)
	}
	if n.turns != nil {
		survey = survey.Dense()
	}
	modes := map[blueprint.Reuse]rechunk.Mode{blueprint.ReuseChunks: rechunk.Chunks, blueprint.ReuseObjects: rechunk.Objects}

	job := rechunk.Job{
		From: n.edited(n.view), Survey: survey, To: to, Mode: modes[copied.Reuse], Everything: copied.StoreAbsent || n.turns != nil, Memory: p.opts.Memory,
	}
	if n.pyramid != nil {
		n.plan = &rechunk.Plan{Job: job} // for planLevels, which has to know the other images
		return nil
	}
	// Planning may read a chunk, and there is no room for one of each array.
	sampling.Lock()
	defer sampling.Unlock()
	n.plan, err = rechunk.NewPlan(ctx, job)
	return err
}

// survey finds what is stored of the picked elements, in the given memory.
func (n *node) survey(ctx context.Context, memory int64) (*scan.Survey, error) {
	if n.member != nil {
		return n.member.Survey(n.picks, memory), nil
	}
	return scan.TakeSurvey(ctx, scan.Select(n.from, n.picks), memory)
}

// exists is an error that matches fs.ErrExist.
type exists string

func (e exists) Error() string      { return string(e) }
func (exists) Is(target error) bool { return target == fs.ErrExist }
