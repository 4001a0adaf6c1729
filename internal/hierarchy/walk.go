package hierarchy

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/meta"
)

// Walk yields root and all below it, depth first, each node before its members. The caller says
// what a node is, and how its members are found. members is called for many nodes at once, each
// after its parent. If it fails, or the members lie too deep, the node is yielded a second time
// with the error, and the walk goes on. It ends with an error if ctx does.
//
// The limit on the depth stops a walk that a symbolic link has sent round in a circle.
func Walk[N any](ctx context.Context, b *budget.Budget, root N, members func(N) ([]N, error)) iter.Seq2[N, error] {
	return walk(ctx, b, maxDepth, root, members)
}

const maxDepth = 1000

// A step is a node of a walk, and what has been found below it.
type step[N any] struct {
	node     N
	expanded bool
	members  []*step[N]
	err      error
}

// maxAhead bounds the nodes whose members are sought in one round.
const maxAhead = 4096

func walk[N any](ctx context.Context, b *budget.Budget, maxDepth int, root N, members func(N) ([]N, error)) iter.Seq2[N, error] {
	return func(yield func(N, error) bool) {
		first := &step[N]{node: root}
		waiting := map[int][]*step[N]{0: {first}} // by depth, in the order of the walk
		ahead := int(b.Requests.Size())

		// expand finds the members of the next nodes at a depth. The rounds start small, so that
		// a caller who stops early pays for little.
		expand := func(depth int) error {
			round := waiting[depth][:min(ahead, len(waiting[depth]))]
			waiting[depth] = waiting[depth][len(round):]
			ahead = min(ahead+len(round), maxAhead)
			err := b.Each(ctx, len(round), func(i int) error {
				round[i].expand(members, depth, maxDepth)
				return nil
			})
			for _, s := range round {
				waiting[depth+1] = append(waiting[depth+1], s.members...)
			}
			return err
		}

		var visit func(s *step[N], depth int) bool
		visit = func(s *step[N], depth int) bool {
			if err := context.Cause(ctx); !yield(s.node, err) || err != nil {
				return false
			}
			if !s.expanded {
				if err := expand(depth); err != nil {
					yield(s.node, err)
					return false
				}
			}
			if s.err != nil {
				return yield(s.node, s.err)
			}
			for _, member := range s.members {
				if !visit(member, depth+1) {
					return false
				}
			}
			s.members = nil // so that a long walk does not keep all that it has seen
			return true
		}
		visit(first, 0)
	}
}

func (s *step[N]) expand(members func(N) ([]N, error), depth, maxDepth int) {
	found, err := members(s.node)
	if err == nil && len(found) > 0 && depth == maxDepth {
		err = fault.FixedLimit("the depth of the hierarchy", int64(maxDepth))
	}
	s.expanded, s.err = true, err
	if err == nil {
		for _, node := range found {
			s.members = append(s.members, &step[N]{node: node})
		}
	}
}

// Drain runs a walk to its end or to its first error, for a caller who does all in members.
func Drain[N any](walk iter.Seq2[N, error]) error {
	for _, err := range walk {
		if err != nil {
			return err
		}
	}
	return nil
}

// deepestFirst calls do with the index of each path, level by level from the deepest up.
func (t *Tree) deepestFirst(ctx context.Context, paths []string, do func(i int) error) error {
	levels := map[int][]int{}
	for i, path := range paths {
		depth := meta.Depth(path)
		levels[depth] = append(levels[depth], i)
	}
	for _, depth := range slices.Backward(slices.Sorted(maps.Keys(levels))) {
		level := levels[depth]
		if err := t.Budget.Each(ctx, len(level), func(i int) error { return do(level[i]) }); err != nil {
			return err
		}
	}
	return nil
}
