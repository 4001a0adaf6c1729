package inspect

import (
	"context"
	"iter"

	"github.com/zarr/zarr/internal/core"
)

// walk yields the snapshot of root, by the paths from it.
func (j *job) walk(ctx context.Context, root *core.Node) iter.Seq2[string, core.Member] {
	return func(yield func(string, core.Member) bool) {
		for _, f := range root.With(j.bounded(root.Env().Options)).Snapshot(ctx) {
			if !yield(f.Name, f.Member) {
				return
			}
		}
	}
}

// arrays yields the arrays at and below root by their paths from it, and the
// nodes that cannot be opened, listed or read with their errors.
func (j *job) arrays(ctx context.Context, root *core.Node) iter.Seq[found] {
	return func(yield func(found) bool) {
		for path, m := range j.walk(ctx, root) {
			f := found{path: path, err: m.Err}
			if m.Err == nil && !m.Node.Entry().Array {
				continue
			} else if m.Err == nil {
				f.array, f.err = m.Node.Readable()
			}
			if !yield(f) {
				return
			}
		}
	}
}

type found struct {
	path  string
	array *core.Array
	err   error
}
