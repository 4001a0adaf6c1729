package acquire

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/zarrerr"
)

func (s *Stream) withProgress(attrs jsondoc.Object, frames int64) jsondoc.Object {
	return convention.WithProgress(attrs, convention.Progress{Frames: frames, Order: nd.Permute(s.image.Names(), s.order)})
}

// shapeAfter returns the shape of a level that holds so many frames.
func (s *Stream) shapeAfter(l *level, frames int64) []int64 {
	shape := slices.Clone(l.Shape)
	if s.growing >= 0 {
		shape[s.growing] = nd.CeilDiv(frames, s.steps[s.growing])
		if s.growing == s.z {
			shape[s.z] = nd.CeilDiv(shape[s.z], l.thinning)
		}
	}
	return shape
}

// stored returns the number of frames whose rows are all stored. The crew is locked.
func (s *Stream) stored() int64 {
	frames := s.Frames()
	for _, l := range s.levels {
		for _, r := range l.rows.open {
			frames = min(frames, r.first)
		}
	}
	return frames
}

// startPublisher has the documents follow the rows. The crew is locked.
func (s *Stream) startPublisher() {
	if s.hasPublisher {
		return
	}
	// Frames may come a thousand times a second, and some object stores let a key change only once in that time.
	pause := time.Second
	if s.env.Tree.Store.Capabilities().Local {
		pause /= 10
	}
	c, ctx := s.crew, s.crew.ctx
	s.hasPublisher = true
	c.goroutines.Go(func() {
		c.Lock()
		defer c.Unlock()
		var err error
		for err == nil && s.stored() > s.Safe() {
			frames := s.stored()
			c.Unlock()
			if err = s.publish(ctx, frames); err == nil {
				s.memory.collect()
				err = lock.Sleep(ctx, pause)
			}
			c.Lock()
		}
		s.hasPublisher = false
		c.note(err)
	})
}

// publish shows frames that are stored, and then calls them safe.
//
// The levels grow as the arrays of a dataset do, so the group's consolidated metadata, which the
// stream keeps for this reason, shows them all before or all after.
func (s *Stream) publish(ctx context.Context, frames int64) error {
	return s.publishing.With(ctx, 1, func() error {
		if frames <= s.Safe() {
			return nil
		}
		err := s.group.AppendTogether(ctx, func(ctx context.Context, g *core.GroupAppend) error { return s.grow(ctx, g, frames) })
		if err != nil {
			return err
		}
		err = s.group.UpdateAttributes(hierarchy.Unbatched(ctx), func(attrs jsondoc.Object) jsondoc.Object { return s.withProgress(attrs, frames) })
		if err == nil {
			s.safe.Store(frames)
		}
		return err
	})
}

// grow gives the levels the shapes that hold so many frames, unless they are no longer the stream's.
func (s *Stream) grow(ctx context.Context, g *core.GroupAppend, frames int64) error {
	var paths []string
	for _, l := range s.image.Levels {
		paths = append(paths, l.Path)
	}
	arrays, err := g.Hold(ctx, paths)
	if err != nil {
		return err
	}
	var growths []hierarchy.Growth
	for i, a := range slices.Backward(arrays) { // the finest last, so that what it shows, all show
		l := s.levels[i]
		// An attempt that failed may have got as far as a new shape.
		least, most := s.shapeAfter(l, s.Safe()), s.shapeAfter(l, s.Frames())
		if !layout.SameChunks(a.Layout, l.Layout) || !slices.Equal(a.Shape, nd.Greatest(least, nd.Least(a.Shape, most))) {
			err := fmt.Errorf("%s is no longer the stream's: %w", a.Key(a.Node.Name()), zarrerr.ErrClash)
			s.lost.Store(&err)
			return err
		}
		if axis, shape := s.growing, s.shapeAfter(l, frames); axis >= 0 && a.Shape[axis] < shape[axis] {
			growths = append(growths, hierarchy.Growth{Path: paths[i], Axis: axis, From: a.Shape[axis], To: shape[axis]})
		}
	}
	if growths == nil {
		return nil
	}
	if err := g.Begin(ctx, growths); err != nil {
		return err
	}
	return g.Publish(ctx)
}

// finishDocuments leaves a plain image. Programs that add labels to one do not keep consolidated metadata current.
func (s *Stream) finishDocuments(ctx context.Context) error {
	if s.isWhole(s.Frames()) {
		if err := s.group.UpdateAttributes(ctx, convention.WithoutProgress); err != nil {
			return err
		}
	}
	return s.env.Tree.RemoveConsolidated(ctx, s.group.Entry().Path)
}
