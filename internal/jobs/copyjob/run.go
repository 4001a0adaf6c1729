package copyjob

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/scan"
)

// Tasks returns the number of tasks.
func (j *Job) Tasks() int64 { return j.tasks }

// taskBytes returns the bytes of values that a task of a plan moves, on average.
func taskBytes(p *rechunk.Plan) float64 { return p.Summary().Values / float64(max(p.Tasks(), 1)) }

// Share returns the tasks of part k of n.
func (j *Job) Share(k, n int) (from, to int64) {
	if k < 0 || k >= n {
		return 0, 0
	}
	return j.boundary(k, n), j.boundary(k+1, n)
}

// boundary returns the first task that starts after k/n of the bytes. It counts exactly,
// so that all machines agree.
func (j *Job) boundary(k, n int) int64 {
	weigh := func(a *node) (one, all *big.Int) {
		one = big.NewInt(a.plan.Weight())
		return one, new(big.Int).Mul(one, big.NewInt(a.plan.Tasks()))
	}
	rest := new(big.Int)
	for _, a := range j.arrays() {
		_, all := weigh(a)
		rest.Add(rest, all)
	}
	rest.Mul(rest, big.NewInt(int64(k))).Div(rest, big.NewInt(int64(n)))
	for _, a := range j.arrays() {
		one, all := weigh(a)
		if rest.Cmp(all) < 0 {
			return a.first + rest.Div(rest, one).Int64()
		}
		rest.Sub(rest, all)
	}
	return j.tasks
}

// Run does some tasks of a job that has been begun.
func (j *Job) Run(ctx context.Context, from, to int64) error {
	if from < 0 || from > to || to > j.tasks {
		return fmt.Errorf("there are no tasks from %d to %d among %d", from, to, j.tasks)
	}
	book, err := j.readJournal(ctx)
	if err != nil {
		return err
	} else if book == nil {
		return errNotBegun
	} else if book.complete() {
		return nil
	} else if err := j.match(book); err != nil {
		return err
	}
	leave, err := j.joinWriters(ctx, book)
	if err != nil {
		return err
	}
	defer leave()
	tasks := rechunk.Span{From: from, To: to}
	if omitted, err := j.carryOn(ctx, book, tasks); !omitted || err != nil {
		return err
	}
	// A straggler must leave no record in a copy that has been published meanwhile.
	if book, err := j.readJournal(ctx); book == nil {
		return err
	}
	return j.mark(ctx, book, tasks)
}

var errNotBegun = errors.New("the destination holds no unfinished copy: it is finished already, or has not been begun")

// carryOn does the tasks that are not done.
func (j *Job) carryOn(ctx context.Context, book *journal, tasks rechunk.Span) (omitted bool, err error) {
	done, err := j.marked(ctx, book)
	if err != nil {
		return false, err
	}
	var steps []step
	for _, n := range j.arrays() {
		own := func(s rechunk.Span) rechunk.Span {
			return rechunk.Span{From: max(s.From-n.first, 0), To: min(s.To-n.first, n.plan.Tasks())}
		}
		plan, err := j.planIn(book, n)
		if err != nil {
			return false, err
		}
		s := step{n, plan, rechunk.Work{Tasks: own(tasks)}}
		for _, span := range done {
			if span = own(span); span.From < span.To {
				s.work.Done = append(s.work.Done, span)
			}
		}
		if s.work.Tasks.From < s.work.Tasks.To {
			steps = append(steps, s)
		}
	}
	return j.runSteps(ctx, book, steps)
}

// joinWriters keeps an overwrite from reusing the destination while a job stores objects there.
func (j *Job) joinWriters(ctx context.Context, book *journal) (leave func(), err error) {
	if book.Replacing != "" {
		return func() {}, nil // its objects have a folder of their own
	}
	leave, _, err = j.env.Tree.JoinWriters(ctx, j.path)
	return leave, err
}

// mayStore fails once the destination is no longer a job's.
func (j *Job) mayStore(ctx context.Context, book *journal) error {
	return book.permit.Keep(ctx, func() error {
		_, err := j.standing(ctx, book)
		return err
	})
}

// planIn returns the plan of an array for the folder that a job's objects are written to.
func (j *Job) planIn(book *journal, n *node) (*rechunk.Plan, error) {
	if book.Replacing == "" {
		return n.plan, nil
	}
	to, err := j.env.Stage(meta.Join(j.rootOf(book), n.name), n.plan.To.Node).Readable()
	return n.plan.Into(to), err
}

// A step is work on one array.
type step struct {
	node *node
	plan *rechunk.Plan
	work rechunk.Work
}

// Small arrays cost requests and not memory, so this many run at once.
const arraysAtOnce = 16

// runSteps runs as many steps at once as the memory holds.
func (j *Job) runSteps(ctx context.Context, book *journal, steps []step) (bool, error) {
	job := scan.NewJob(j.Memory, j.Progress)
	for i, s := range steps {
		bytes := taskBytes(s.plan)
		share := job.Expect(bytes * float64(s.work.Tasks.To-s.work.Tasks.From))
		steps[i].work.Progress = func(done, skipped float64) { share.Add(done*bytes, skipped*bytes) }
		steps[i].work.MayStore = func(ctx context.Context) error { return j.mayStore(ctx, book) }
	}
	var omitted atomic.Bool
	err := budget.Range(ctx, budget.NewPool(arraysAtOnce), slices.Values(steps), func(ctx context.Context, s step) error {
		memory := int64(s.plan.Summary().Memory)
		return job.Memory.With(ctx, max(memory, j.Memory/arraysAtOnce), func() error {
			some, err := j.runStep(ctx, book.ID, s)
			if some {
				omitted.Store(true)
			}
			if len(steps) > 1 && memory > 32<<20 {
				runtime.GC() // or the next array's buffers would stand beside these
			}
			return s.node.blame(err)
		})
	})
	return omitted.Load(), err
}

// cleanupTime bounds the removal of temporary objects after an interruption.
const cleanupTime = 5 * time.Second

func (j *Job) runStep(ctx context.Context, id string, s step) (omitted bool, err error) {
	s.work.TempDir = j.TempDir
	if s.plan.Summary().Passes > 1 {
		run := rand.Text()
		if s.work.Temp, err = j.openTemp(id, run); err != nil {
			return false, fmt.Errorf("the temporary store (--temp): %w", err)
		}
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
			defer cancel()
			_ = j.clearTemp(ctx, id, run) // publishing tries again
		}()
	}
	return s.plan.Run(ctx, s.work)
}
