package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/scan"
)

// checkConventions checks what the nodes at and below root are to each other.
func (v *verifier) checkConventions(ctx context.Context, memory int64, root string) error {
	dataset := core.DatasetOf(v.nodes)
	for _, p := range dataset.Check() {
		if p.Missing && v.unlisted {
			continue
		} else if p.Absent == "" || !v.mayLieOutside(ctx, root, p.Absent) {
			v.addProblem(p)
		}
	}
	var coordinates []string
	for path, n := range v.nodes {
		if n.Entry().Array && len(n.Layout().Shape) == 1 && convention.Labels(n.Layout(), n.Name()) {
			coordinates = append(coordinates, path)
		}
	}
	job := scan.NewJob(memory, nil)
	return budget.NewPool(scan.ViewsAtOnce).Each(ctx, len(coordinates), func(i int) error {
		v.checkOrder(ctx, job, dataset, coordinates[i])
		return context.Cause(ctx)
	})
}

func (v *verifier) addProblem(p convention.Problem) {
	kind := Unconventional
	if p.Grave {
		kind = Inconsistent
	}
	v.addf(kind, p.Path, "%s", p.Text)
}

// mayLieOutside reports whether a name may lead to an array above or beside the part of a hierarchy that is verified.
func (v *verifier) mayLieOutside(ctx context.Context, root, name string) bool {
	top := v.nodes[root]
	if top == nil {
		return true
	}
	group, err := top.Parent(ctx)
	if group == nil {
		return err != nil || top.Entry().Array
	}
	found, err := coordinate.Around(group).Array(ctx, name)
	return found != nil || err != nil || strings.Contains(name, "/")
}

var errEnough = errors.New("the rest is not needed")

// checkOrder reads a coordinate of numbers or times up to its first problem. Whatever keeps it
// from being read is a finding of the other checks.
func (v *verifier) checkOrder(ctx context.Context, job *scan.Job, dataset *convention.Dataset, path string) {
	a, err := v.nodes[path].Readable()
	if err != nil || a.Type == dtype.Bool || !number.IsReal(a.Type) && !number.IsTime(a.Type) {
		return
	}
	var order convention.Order
	if order.Coding, err = dataset.Coding(path); err != nil {
		return
	}
	_ = job.Reader(scan.Whole(a)).Stream(ctx, 1<<20, func(values dtype.Values) error {
		if order.Add(values); order.Problem() != nil {
			return errEnough
		}
		return nil
	})
	if p := order.Problem(); p != nil {
		p.Path = path
		v.addProblem(*p)
	}
}

// checkAppend reports the record of an append in a group.
func (v *verifier) checkAppend(ctx context.Context, group, key string) {
	growths, err := v.env.Tree.Growths(ctx, group)
	if v.failed(ctx, key, err); growths == nil {
		return
	}
	what := "an append"
	if last := growths[len(growths)-1]; last.To > last.From {
		what = fmt.Sprintf("an append that takes %s from %d to %d", meta.Join(group, last.Path), last.From, last.To)
	}
	v.addf(Unfinished, key, "the record of %s, which is at work or was killed; running it again finishes it, and Group.Consolidate leaves all of it or none", what)
}
