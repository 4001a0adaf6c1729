package inspect

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/core"
)

// walk yields root and all below it, by their paths from it. If stale consolidated metadata
// hides nodes, it yields only that error, since any result would mislead.
func (j *job) walk(ctx context.Context, root *core.Node) iter.Seq2[string, core.Member] {
	return func(yield func(string, core.Member) bool) {
		members := slices.Collect(root.With(j.bounded(root.Env().Options)).Walk(ctx))
		if err := takeCurrent(ctx, members); err != nil {
			members = []core.Member{{Path: root.Entry().Path, Err: err}}
		}
		for _, m := range members {
			if !yield(relative(root.Entry().Path, m.Path), m) {
				return
			}
		}
	}
}

// takeCurrent gives the members their own documents in place of consolidated ones. It passes
// a walk with failures, which are reported in any case.
func takeCurrent(ctx context.Context, members []core.Member) error {
	nodes := make([]*core.Node, len(members))
	for i, m := range members {
		if nodes[i] = m.Node; m.Node == nil {
			return nil
		}
	}
	nodes, err := core.Current(ctx, nodes)
	for i, n := range nodes {
		members[i].Node = n
	}
	return err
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

// relative returns a path from a folder at or above it.
func relative(folder, path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, folder), "/")
}
