// Package extend appends datasets to a dataset, in one visible step that is safe to run again.
//
// Package join orders the sources, and sees that they agree. This one pairs each array of the
// destination with its namesake in them (match.go), finds where their slices belong (place.go), and
// compares and stores the values (values.go). How the step is made visible, and mended after a
// kill, is left to [core.GroupAppend].
package extend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/join"
	"github.com/zarr/zarr/internal/scan"
)

// Options is explained by transfer.AppendOptions.
type Options struct {
	Dimension string
	Replace   bool
	Memory    int64
	Progress  func(done, total int64)
}

// A Result is explained by transfer.Appended.
type Result struct {
	Dimension                     string
	Length, Added, Kept, Replaced int64
}

type job struct {
	Options
	env  *core.Env
	scan *scan.Job

	destination *dataset
	sources     *join.Dataset
	series      []*series
	static      []*variable // without the dimension

	notes []string
}

// Run is explained by transfer.Append.
func Run(ctx context.Context, group *core.Node, sources []join.Source, o Options) (result Result, err error) {
	if len(sources) == 0 {
		return result, errors.New("there is nothing to append")
	}
	// A comparison holds up to four forms of the values. The rest is for the chunks of both sides.
	options := group.Env().Options
	options.Mode, options.Memory, options.Cache = hierarchy.Ignore, o.Memory/4, nil
	j := &job{Options: o, env: group.Env().With(options), scan: scan.NewJob(o.Memory/8, o.Progress)}
	err = group.With(j.env.Options).AppendTogether(ctx, func(ctx context.Context, g *core.GroupAppend) error {
		if err := j.plan(ctx, group, sources, g); err != nil {
			return err
		}
		if err := j.check(ctx); err != nil {
			return err
		}
		result = j.result()
		return j.store(ctx, g)
	})
	if err != nil {
		return Result{}, err
	}
	for _, note := range j.notes {
		options.Warn(fault.Note(note))
	}
	return result, nil
}

// notef keeps a note for the end, since it would mislead beside a refusal.
func (j *job) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(j.notes, note) {
		j.notes = append(j.notes, note)
	}
}

// plan works out where each slice of each source belongs.
func (j *job) plan(ctx context.Context, group *core.Node, sources []join.Source, g *core.GroupAppend) (err error) {
	if err := j.openDestination(ctx, group.Entry().Path); err != nil {
		return err
	}
	apart := func(_ context.Context, root *core.Node, _ []core.Found) error {
		if root.Entry().Array {
			return errors.New("it is an array, and not a group of them")
		}
		return root.CheckApart(group.Address())
	}
	along := func(path string) bool { return j.destination.has(path, j.Dimension) }
	if j.sources, err = join.New(ctx, sources, join.Options{Dimension: j.Dimension, Memory: j.Memory, Check: apart, Along: along}); err != nil {
		return err
	}
	if err := j.eachImage(j.checkSourceImage); err != nil {
		return err
	}
	if err := j.findVariables(ctx, g); err != nil {
		return err
	}
	if err := j.match(ctx); err != nil {
		return err
	}
	for _, s := range j.series {
		if err := j.place(ctx, s); err != nil {
			return err
		}
		for _, v := range s.variables {
			if err := v.fit(s); err != nil {
				return err
			}
			staged, err := g.Stage(v.growth(s))
			if err != nil {
				return err
			}
			v.array = staged.Sparing(v.coding.Marks)
		}
	}
	return nil
}

// check finds all that refuses the append, and changes nothing.
func (j *job) check(ctx context.Context) error {
	if err := j.eachImage(j.checkPlace); err != nil {
		return err
	}
	for _, v := range j.static {
		if err := j.checkStatic(ctx, v); err != nil {
			return err
		}
	}
	return j.eachVariable(func(s *series, v *variable) error {
		if v == s.coordinate {
			return j.checkExact(ctx, s)
		}
		if err := j.findChanges(ctx, s, v); err != nil {
			return err
		}
		return j.checkFit(ctx, s, v)
	})
}

func (j *job) eachVariable(do func(*series, *variable) error) error {
	for _, s := range j.series {
		for _, v := range s.variables {
			if err := do(s, v); err != nil {
				return err
			}
		}
	}
	return nil
}

// store writes the chunks, and then has all shown.
func (j *job) store(ctx context.Context, g *core.GroupAppend) error {
	growths := j.growths()
	if len(growths) == 0 {
		return g.Publish(ctx) // the consolidated metadata may still be behind
	}
	if made, err := j.env.Tree.EnsureConsolidated(ctx, j.destination.root); err != nil {
		return err
	} else if made {
		j.env.Options.Warn(fault.Note("the group now has consolidated metadata, without which readers would see an append in part"))
	}
	err := j.eachVariable(func(s *series, v *variable) error { return j.write(ctx, v, s.runs.within(v.length, s.length)) })
	if err != nil {
		return err
	}
	if err := j.confirmSources(ctx); err != nil {
		return err
	}
	if err := g.Begin(ctx, growths); err != nil {
		return err
	}
	if err := j.eachVariable(func(_ *series, v *variable) error { return j.write(ctx, v, v.changed) }); err != nil {
		return err
	}
	return g.Publish(ctx)
}

// confirmSources fails if a source has changed since it was examined.
func (j *job) confirmSources(ctx context.Context) error {
	if err := j.sources.Confirm(ctx); err != nil {
		return err
	}
	return j.eachVariable(func(_ *series, v *variable) error { return v.member.View(nil).Confirm(ctx) })
}

// growths lists the arrays that change: first those that keep their length, and last the coordinates.
func (j *job) growths() []hierarchy.Growth {
	var same, data, coordinates []hierarchy.Growth
	for _, s := range j.series {
		for _, v := range s.variables {
			switch growth := v.growth(s); {
			case growth.From < growth.To && v == s.coordinate:
				coordinates = append(coordinates, growth)
			case growth.From < growth.To:
				data = append(data, growth)
			case len(v.changed) > 0:
				same = append(same, growth)
			}
		}
	}
	return slices.Concat(same, data, coordinates)
}

// result counts along the first series, which is that of the topmost coordinate.
func (j *job) result() Result {
	s := j.series[0]
	from := slices.MinFunc(s.variables, func(a, b *variable) int { return cmp.Compare(a.length, b.length) }).length
	r := Result{Dimension: j.Dimension, Length: s.length, Added: s.length - from}
	replaced := map[int64]bool{}
	for _, v := range s.variables {
		for _, run := range v.changed.within(0, from) {
			for at := run.at; at < run.end(); at++ {
				replaced[at] = true
			}
		}
	}
	r.Replaced = int64(len(replaced))
	r.Kept = s.runs.within(0, from).count() - r.Replaced
	return r
}
