package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"math/big"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/scan"
)

// Tasks returns the number of tasks. Each stores one object at most, and in a pyramid the finer ones under it.
func (p *Plan) Tasks() int64 { return p.tasks }

// taskBytes returns the bytes of values that a task of a plan moves, on average.
func taskBytes(plan *rechunk.Plan) float64 {
	return plan.Summary().Values / float64(max(plan.Tasks(), 1))
}

// Share returns the tasks of part k of n, for k from 0 to n-1: those from start up to
// stop. The parts hold about the same number of bytes.
func (p *Plan) Share(k, n int) (start, stop int64) {
	if k < 0 || k >= n {
		return 0, 0
	}
	return p.boundary(k, n), p.boundary(k+1, n)
}

// boundary returns the first task that starts after k/n of the bytes. It counts exactly,
// so that all machines agree.
func (p *Plan) boundary(k, n int) int64 {
	weigh := func(a *node) (one, all *big.Int) {
		one = big.NewInt(a.plan.Weight())
		return one, new(big.Int).Mul(one, big.NewInt(a.plan.Tasks()))
	}
	rest := new(big.Int)
	for _, a := range p.arrays() {
		_, all := weigh(a)
		rest.Add(rest, all)
	}
	rest.Mul(rest, big.NewInt(int64(k))).Div(rest, big.NewInt(int64(n)))
	for _, a := range p.arrays() {
		one, all := weigh(a)
		if rest.Cmp(all) < 0 {
			return a.first + rest.Div(rest, one).Int64()
		}
		rest.Sub(rest, all)
	}
	return p.tasks
}

// Run does the tasks from start up to stop, except those that are done, of a copy that this
// process or another has begun. Neighbours share what they read, and each call lists
// what has been stored, so a few long runs cost much less than many short ones.
func (p *Plan) Run(ctx context.Context, start, stop int64) error {
	if start < 0 || start > stop || stop > p.tasks {
		return fmt.Errorf("there are no tasks from %d to %d among %d", start, stop, p.tasks)
	}
	book, err := p.readJournal(ctx)
	if err != nil || p.isPending() {
		return err
	} else if book == nil {
		return errNotBegun
	} else if book.complete() {
		return nil
	} else if err := p.match(book); err != nil {
		return err
	}
	leave, err := p.joinWriters(ctx, book)
	if err != nil {
		return err
	}
	defer leave()
	tasks := rechunk.Span{From: start, To: stop}
	if omitted, err := p.carryOn(ctx, book, tasks); !omitted || err != nil {
		return err
	}
	// A straggler must leave no record in a copy that has been published meanwhile.
	if book, err := p.readJournal(ctx); book == nil {
		return err
	}
	return p.mark(ctx, book, tasks)
}

var errNotBegun = errors.New("the destination holds no unfinished copy: it is finished already, or has not been begun")

// carryOn does the tasks that are not done.
func (p *Plan) carryOn(ctx context.Context, book *journal, tasks rechunk.Span) (omitted bool, err error) {
	done, err := p.marked(ctx, book)
	if err != nil {
		return false, err
	}
	var steps []step
	for _, n := range p.arrays() {
		own := func(s rechunk.Span) rechunk.Span {
			return rechunk.Span{From: max(s.From-n.first, 0), To: min(s.To-n.first, n.plan.Tasks())}
		}
		plan, err := p.planIn(book, n)
		if err != nil {
			return false, err
		}
		s := step{n, plan, rechunk.Work{Tasks: own(tasks)}}
		for _, span := range done {
			span = own(span)
			if span.From < span.To {
				s.work.Done = append(s.work.Done, span)
			}
		}
		if s.work.Tasks.From < s.work.Tasks.To {
			steps = append(steps, s)
		}
	}
	return p.runSteps(ctx, book, steps, p.opts.Progress)
}

// joinWriters keeps an overwrite from reusing the destination while a job stores objects there.
func (p *Plan) joinWriters(ctx context.Context, book *journal) (leave func(), err error) {
	if book.Replacing != "" {
		return func() {}, nil // its objects have a folder of their own
	}
	leave, _, err = p.env.Tree.JoinWriters(ctx, p.path)
	return leave, err
}

// mayStore fails once the destination is no longer a job's.
func (p *Plan) mayStore(ctx context.Context, book *journal) error {
	keep := book.permit.Keep
	if p.env.Tree.LacksFileLocks() {
		keep = book.permit.Renew // see lock.Trust
	}
	return keep(ctx, func() error {
		_, err := p.standing(ctx, book)
		return err
	})
}

// planIn returns the plan of an array for the folder that a job's objects are written to.
func (p *Plan) planIn(book *journal, n *node) (*rechunk.Plan, error) {
	if book.Replacing == "" {
		return n.plan, nil
	}
	to, err := p.writer(n, p.under(p.rootOf(book), n.Path), n.plan.To.Node)
	if err != nil {
		return nil, err
	}
	pyramid, err := p.pyramidIn(p.rootOf(book), n.pyramid, 0)
	return n.plan.Into(to, pyramid), err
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
func (p *Plan) runSteps(ctx context.Context, book *journal, steps []step, progress func(done, total int64)) (bool, error) {
	job := scan.NewJob(p.opts.Memory, progress)
	for i, s := range steps {
		bytes := taskBytes(s.plan)
		share := job.Expect(bytes * float64(s.work.Tasks.To-s.work.Tasks.From))
		steps[i].work.Progress = func(done, skipped float64) { share.Add(done*bytes, skipped*bytes) }
		steps[i].work.MayStore = func(ctx context.Context) error { return p.mayStore(ctx, book) }
	}
	rounds := 1
	if p.joined != nil && len(steps) > 1 {
		rounds = p.joined.Rounds()
	}
	var omitted atomic.Bool
	err := budget.Range(ctx, budget.NewPool(arraysAtOnce), inRounds(steps, rounds), func(ctx context.Context, s step) error {
		memory := s.plan.MemoryOf(s.work.Tasks)
		return job.Memory.With(ctx, max(memory, p.opts.Memory/arraysAtOnce), func() error {
			some, err := p.runStep(ctx, book.ID, s)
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

// inRounds divides each step into shares, and puts the first of all before the second of any.
func inRounds(steps []step, rounds int) iter.Seq[step] {
	return func(yield func(step) bool) {
		shares := make([]func(int) rechunk.Work, len(steps))
		for i, s := range steps {
			shares[i] = s.plan.Divide(s.work, rounds)
		}
		for round := range rounds {
			for i, s := range steps {
				if s.work = shares[i](round); s.work.Tasks.From < s.work.Tasks.To && !yield(s) {
					return
				}
			}
		}
	}
}

// cleanupTime bounds the removal of temporary objects after an interruption.
const cleanupTime = 5 * time.Second

func (p *Plan) runStep(ctx context.Context, id string, s step) (omitted bool, err error) {
	s.work.TempDir = p.opts.TempDir
	if s.plan.Summary().Passes > 1 {
		run := rand.Text()
		if s.work.Temp, err = p.openTemp(id, run); err != nil {
			return false, fmt.Errorf("the temporary store (Options.TempDir or TempStore): %w", err)
		}
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
			defer cancel()
			_ = p.clearTemp(ctx, id, run) // publishing tries again
		}()
	}
	return s.plan.Run(ctx, s.work)
}
