package copyjob

import (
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
func (j *Job) planNodes(ctx context.Context) error {
	failures := make([]error, len(j.nodes))
	var sampling sync.Mutex
	err := j.nodes[0].source.Env().Tree.Budget.Each(ctx, len(j.nodes), func(i int) error {
		n := j.nodes[i]
		_, name := meta.Split(n.name)
		if strings.HasPrefix(name, "__") && j.Change.Format == 3 {
			n.notef("keeps its name, although v3 reserves those that start with two underscores")
		}
		switch {
		case meta.IsDocument(name):
			failures[i] = meta.CheckName(name)
		case n.from == nil:
			failures[i] = j.planGroup(ctx, n)
		default:
			failures[i] = j.planArray(ctx, n, &sampling)
		}
		return nil
	})
	var most int64
	for i, failure := range failures {
		var tight *rechunk.MemoryError
		if errors.As(failure, &tight) && tight.Least > most {
			most, err = tight.Least, j.nodes[i].blame(failure)
		} else if failure != nil && tight == nil {
			return j.nodes[i].blame(failure)
		}
	}
	if err != nil {
		return err
	}
	for _, n := range j.arrays() {
		if n.first = j.tasks; n.plan.Tasks() > 1<<62-j.tasks {
			return errors.New("the copy would have more than 2^62 chunks or shards: take larger ones, or a selection")
		}
		j.tasks += n.plan.Tasks()
	}
	return j.findFiles(ctx)
}

func (j *Job) arrays() []*node {
	return slices.DeleteFunc(slices.Clone(j.nodes), func(n *node) bool { return n.from == nil })
}

func (n *node) notef(format string, args ...any) {
	n.notes = append(n.notes, fmt.Sprintf(format, args...))
}

func (j *Job) planGroup(ctx context.Context, n *node) (err error) {
	e, tree := n.source.Entry(), n.source.Env().Tree
	n.Node = meta.Group(j.Change.Format).WithAttributes(e.Attributes())
	_, skipped := e.Unknown()
	for _, unknown := range skipped {
		n.notef("leaves out the %v", unknown)
	}
	n.Consolidated, err = tree.HasCopy(ctx, e)
	return err
}

func (j *Job) planArray(ctx context.Context, n *node, sampling *sync.Mutex) error {
	survey, err := scan.TakeSurvey(ctx, scan.Select(n.from, n.picks), rechunk.ListingMemory(j.Memory)/int64(min(len(j.nodes), arraysAtOnce)))
	if err != nil {
		return err
	}
	original := blueprint.Original{
		Layout: n.from.Layout, Picks: n.picks, Separator: n.from.Keys.Separator,
		Complete: survey.Full() && !n.from.Sharded(), Plain: n.source.Foreign().ValuesOnly,
	}
	if survey.Listed {
		if original.Separator, err = n.from.Separator(ctx); err != nil {
			return err
		}
	}
	copied, err := j.planDocuments(n, original)
	if err != nil {
		return err
	}
	to, err := j.env.Stage(n.Path, copied.Writer).Readable()
	if err != nil {
		return err
	}
	from, to := core.Typed(n.from, to)
	n.view = scan.Pin(from, n.picks, survey)
	modes := map[blueprint.Reuse]rechunk.Mode{blueprint.ReuseChunks: rechunk.Chunks, blueprint.ReuseObjects: rechunk.Objects}

	// Planning may read a chunk, and there is no room for one of each array.
	sampling.Lock()
	defer sampling.Unlock()
	n.plan, err = rechunk.NewPlan(ctx, rechunk.Job{
		From: n.view, Survey: survey, To: to, Mode: modes[copied.Reuse], Everything: copied.StoreAbsent, Memory: j.Memory,
	})
	return err
}

// exists is an error that matches fs.ErrExist.
type exists string

func (e exists) Error() string      { return string(e) }
func (exists) Is(target error) bool { return target == fs.ErrExist }
