package copyjob

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/rechunk"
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
func (j *Job) runSteps(ctx context.Context, book *journal, steps []step) (omitted bool, err error) {
	m := &meter{report: j.Progress}
	for _, s := range steps {
		m.total += taskBytes(s.plan) * float64(s.work.Tasks.To-s.work.Tasks.From)
	}
	m.add(0, 0)
	memory := semaphore.NewWeighted(j.Memory)
	group, inner := errgroup.WithContext(ctx)
	var once sync.Once
	for _, s := range steps {
		need := min(max(int64(s.plan.Summary().Memory), j.Memory/arraysAtOnce), j.Memory)
		if memory.Acquire(inner, need) != nil {
			break
		}
		group.Go(func() error {
			defer memory.Release(need)
			bytes := taskBytes(s.plan)
			s.work.Progress = func(done, skipped float64) { m.add(done*bytes, skipped*bytes) }
			s.work.MayStore = func(ctx context.Context) error { return j.mayStore(ctx, book) }
			some, err := j.runStep(inner, book.ID, s)
			if some {
				once.Do(func() { omitted = true })
			}
			if len(steps) > 1 && s.plan.Summary().Memory > 32<<20 {
				runtime.GC() // or the next array's buffers would stand beside these
			}
			return s.node.blame(err)
		})
	}
	err = cmp.Or(group.Wait(), context.Cause(ctx))
	return omitted, err
}

// cleanupTime bounds the removal of intermediate objects after an interruption.
const cleanupTime = 5 * time.Second

func (j *Job) runStep(ctx context.Context, id string, s step) (omitted bool, err error) {
	if s.work.TempDir = j.TempDir; s.plan.Summary().Passes > 1 {
		run := rand.Text()
		if s.work.Temp, err = j.openTemp(id, run); err != nil {
			return false, fmt.Errorf("the intermediate store (--temp): %w", err)
		}
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
			defer cancel()
			_ = j.clearTemp(ctx, id, run) // publishing tries again
		}()
	}
	return s.plan.Run(ctx, s.work)
}

// A meter adds up progress. What needed no work leaves the total, so that the rate is true.
type meter struct {
	sync.Mutex
	done, total float64
	report      func(done, total int64)
}

func (m *meter) add(done, skipped float64) {
	if m.report == nil {
		return
	}
	m.Lock()
	defer m.Unlock()
	m.done, m.total = m.done+done, m.total-skipped
	whole := func(x float64) int64 { return int64(math.Round(min(max(x, 0), 1<<62))) }
	m.report(whole(min(m.done, m.total)), whole(m.total))
}
