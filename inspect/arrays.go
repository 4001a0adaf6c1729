package inspect

import (
	"context"
	"fmt"
	"iter"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/jobs/meaning"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// A part is what an inspection takes of one array.
type part struct {
	array  *core.Array
	picks  index.Picks
	coding coding.Coding
}

// An arrayJob is an inspection that has a result for each array.
type arrayJob[R any] struct {
	Options
	selection string
	decodes   bool
	at        func(path string) R
	plan      func(*scan.Job, R, part) task[R]
}

// each yields the results of the tasks that the plan makes for the arrays at and below root.
func (j arrayJob[R]) each(ctx context.Context, root *zarr.Node) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		tasks, err := j.tasks(ctx, root)
		if err != nil {
			yield(j.at(""), err)
			return
		}
		run(ctx, tasks, yield)
	}
}

func (j arrayJob[R]) tasks(ctx context.Context, root *zarr.Node) (tasks []task[R], _ error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	terms, err := index.Parse(j.selection)
	if err != nil {
		return nil, fmt.Errorf("selection: %w", err)
	}
	conditions, err := coordinate.Parse(j.Where)
	if err != nil {
		return nil, fmt.Errorf("the conditions: %w", err)
	}
	job := j.job()
	found := nodes(ctx, job, root)
	h := meaning.NewHierarchy(found)
	selection, err := h.Select(ctx, terms, conditions)
	if err != nil {
		return nil, err
	}
	for _, note := range selection.Notes {
		core.Of(root).Env().Options.Warn(fault.Note(note))
	}
	for _, f := range found {
		if f.Err != nil {
			tasks = append(tasks, failed(j.at(f.Name), f.Err))
		} else if !f.Node.Entry().Array || selection.Omits(f.Name) {
			continue
		} else if p, err := j.partOf(ctx, f, h, selection); err != nil {
			tasks = append(tasks, failed(j.at(f.Name), err))
		} else {
			tasks = append(tasks, j.plan(job, j.at(f.Name), p))
		}
	}
	return tasks, nil
}

func (j arrayJob[R]) partOf(ctx context.Context, f core.Found, h *meaning.Hierarchy, s *meaning.Selection) (p part, err error) {
	if p.array, err = f.Node.Readable(); err != nil {
		return p, err
	}
	if p.coding = coding.Plain(p.array.Type); j.decodes {
		if p.coding, err = h.Coding(ctx, f.Name); err != nil {
			return p, fault.At(f.Name, err)
		}
	}
	p.picks, err = s.Picks(f.Name)
	return p, err
}
