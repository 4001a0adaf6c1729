// Package acquire stores frames, as they come from a camera, in an image with levels.
//
// The caller's goroutine copies a frame into a slab, which holds the planes of some chunks, and halves it
// into the slabs of the other levels. A full slab is encoded in the background, into a row of shards,
// and a full row is stored. The documents follow, and only then do its frames count as safe.
package acquire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/halve"
	"github.com/zarr/zarr/internal/nd"
)

// A Stream takes the frames of one image. Only Frames and Safe may be called beside its other methods.
type Stream struct {
	sequence
	env    *core.Env
	group  *core.Node
	image  *multiscale.Image
	levels []*level
	kernel *halve.Kernel

	crew     *crew
	memory   account
	workers  budget.Limit
	encoders budget.Pool

	frames, safe atomic.Int64
	publishing   budget.Limit          // held while the documents change
	hasPublisher bool                  // guarded by the crew's lock
	lost         atomic.Pointer[error] // set once another writer has taken over, whose shards have to stay
	closed       bool
}

// Frames returns the number of frames that have been accepted.
func (s *Stream) Frames() int64 { return s.frames.Load() }

// Safe returns the number of frames that are stored at every level, and that the documents show.
func (s *Stream) Safe() int64 { return s.safe.Load() }

// Write takes the next frame, unless it fails.
func (s *Stream) Write(ctx context.Context, frame []byte) error {
	finest, plane := s.levels[0], s.shape[len(s.shape)-2:]
	switch size := nd.Whole(plane).Len() * finest.Type.Size(); {
	case s.closed:
		return errors.New("the stream is closed")
	case len(frame) != size:
		return fmt.Errorf("the frame has %d bytes, but %d by %d pixels of %s take %d", len(frame), plane[0], plane[1], finest.Type, size)
	case s.Frames() == s.total:
		return fmt.Errorf("the image has all its %d frames", s.total)
	}
	at := s.position(s.Frames())
	if err := s.admit(ctx, at); err != nil {
		return s.explain(err)
	}
	for _, l := range s.levels {
		own := l.place(at)
		if l.slabs.at(own) == nil {
			l.slabs.open[l.slabs.key(own)] = newStack(l.slabs.box(own), l.Type.Size())
		}
		if l.isPaired() && l.pairs.at(own) == nil {
			l.pairs.open[l.pairs.key(own)] = newStack(l.pairs.box(own), l.Type.Size())
		}
	}
	copy(finest.slabs.at(at).plane(at), frame)
	s.pass(0, at, frame, true)
	return nil
}

func (s *Stream) explain(err error) error {
	return fmt.Errorf("%d of %d frames are safe: %w", s.Safe(), s.Frames(), err)
}

// admit waits for the memory of the next frame, and counts it as accepted.
func (s *Stream) admit(ctx context.Context, finest []int64) error {
	c, need := s.crew, s.needed(finest)
	c.Lock()
	defer c.Unlock()
	if err := c.report(); err != nil {
		return err
	}
	c.retry()
	if err := c.await(ctx, func() bool { return c.failure != nil || s.memory.hasRoom(need) }); err != nil {
		return err
	}
	if err := c.report(); err != nil {
		return err
	}
	s.memory.held += need
	for _, l := range s.levels {
		if at := l.place(finest); l.rows.at(at) == nil {
			l.rows.open[l.rows.key(at)] = l.newRow(at, s.Frames())
		}
	}
	s.frames.Add(1)
	return nil
}

// pass hands a plane that has been written into its slab on to the next level. One that
// is not final stands in during a flush, and is written again.
func (s *Stream) pass(i int, at []int64, plane []byte, final bool) {
	l := s.levels[i]
	if l.isPaired() {
		pair := l.pairs.at(at)
		copy(pair.plane(at), plane)
		if final {
			pair.missing--
		}
		if pair.missing == 0 {
			s.halve(i, pair.Origin, pair.values, true)
			delete(l.pairs.open, l.pairs.key(at))
			buffer.Put(pair.values)
		}
	} else if l.halved != nil {
		s.halve(i, at, plane, final)
	}
	if !final {
		return
	}
	s.crew.Lock()
	defer s.crew.Unlock()
	slab := l.slabs.at(at)
	if slab.missing--; slab.missing == 0 {
		delete(l.slabs.open, l.slabs.key(at))
		r := l.rows.at(at)
		s.memory.backlog += int64(len(slab.values))
		s.crew.start(func(ctx context.Context) error { return s.finishSlab(ctx, l, slab, r) })
	}
}

// halve makes a plane of the next level from one or two of level i, which start at a position.
func (s *Stream) halve(i int, from []int64, planes []byte, final bool) {
	l, y := s.levels[i], len(from)-2
	at, shape := slices.Clone(from), slices.Concat(slices.Repeat([]int64{1}, y), l.Shape[y:])
	if l.isPaired() {
		at[l.z] /= 2
		shape[l.z] = int64(len(planes) / l.Type.Size() / nd.Whole(shape).Len())
	}
	halved := s.levels[i+1].slabs.at(at).plane(at)
	s.kernel.Apply(halved, planes, shape, l.halved)
	s.pass(i+1, at, halved, final)
}

// encode sets the chunks of a slab in its row, and returns them.
func (s *Stream) encode(ctx context.Context, l *level, slab *stack, r *row) ([][]byte, error) {
	chunks, cells := l.chunksOf(slab, r)
	return chunks, s.encoders.Each(ctx, len(chunks), func(i int) error {
		return s.workers.With(ctx, 1, func() (err error) {
			buffer.Put(chunks[i]) // what a flush has left
			chunks[i], err = l.encode(slab, cells.Position(int64(i)))
			return err
		})
	})
}

// finishSlab encodes a full slab, and has its row stored if that fills it.
func (s *Stream) finishSlab(ctx context.Context, l *level, slab *stack, r *row) error {
	chunks, err := s.encode(ctx, l, slab, r)
	if err != nil {
		return err
	}
	buffer.Put(slab.values)
	var held int64
	for _, chunk := range chunks {
		held += int64(cap(chunk))
	}
	s.crew.Lock()
	defer s.crew.Unlock()
	held = min(held, int64(l.encodedBytes(slab.Shape)))
	r.held += held
	s.memory.backlog -= int64(len(slab.values))
	s.memory.held += held - l.slabBytes(slab.Shape)
	if r.missing -= len(chunks); r.missing == 0 {
		key := l.rows.key(slab.Origin)
		r.held, s.memory.held = r.held+taskBytes, s.memory.held+taskBytes
		s.crew.start(func(ctx context.Context) error { return s.finishRow(ctx, l, key, r) })
	}
	return nil
}

func (s *Stream) store(ctx context.Context, l *level, r *row) error {
	if lost := s.lost.Load(); lost != nil {
		return *lost
	}
	return l.store(ctx, r)
}

// finishRow stores a full row.
func (s *Stream) finishRow(ctx context.Context, l *level, key [3]int64, r *row) error {
	if err := s.store(ctx, l, r); err != nil {
		return err
	}
	for _, chunk := range r.chunks {
		buffer.Put(chunk)
	}
	s.crew.Lock()
	defer s.crew.Unlock()
	delete(l.rows.open, key)
	s.memory.held -= r.held
	s.startPublisher()
	return nil
}

// Flush makes all frames safe, or else as many as it can.
func (s *Stream) Flush(ctx context.Context) error {
	if s.Safe() == s.Frames() {
		return nil
	}
	c := s.crew
	c.Lock()
	c.retry()
	err := cmp.Or(c.await(ctx, func() bool { return false }), c.report())
	frames := s.stored()
	c.Unlock()
	if err == nil {
		if err = s.storeUnfinished(ctx); err == nil {
			frames = s.Frames()
		}
	}
	if ctx.Err() == nil {
		err = cmp.Or(err, s.publish(ctx, frames))
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil && s.Safe() < s.Frames() {
		return s.explain(err)
	}
	return nil
}

// storeUnfinished stores the rows that are not full, while no task runs. They stay open for the frames to come.
func (s *Stream) storeUnfinished(ctx context.Context) error {
	for i, l := range s.levels {
		for _, pair := range l.pairs.open {
			pair.blank()
			// Where z grows, the second plane may not be in the image yet.
			planes := min(s.shapeAfter(l, s.Frames())[l.z]-pair.Origin[l.z], pair.Shape[l.z])
			s.halve(i, pair.Origin, pair.values[:len(pair.values)/len(pair.written)*int(planes)], false)
		}
		for _, slab := range l.slabs.open {
			slab.blank()
			if _, err := s.encode(ctx, l, slab, l.rows.at(slab.Origin)); err != nil {
				return err
			}
		}
		rows := slices.Collect(maps.Values(l.rows.open))
		if err := l.Budget().Each(ctx, len(rows), func(j int) error { return s.store(ctx, l, rows[j]) }); err != nil {
			return err
		}
	}
	return nil
}

// Close flushes, and ends the stream. However it ends, nothing goes on in the background.
// If it fails, the stream keeps its frames and can be used again.
func (s *Stream) Close(ctx context.Context) error {
	if s.closed {
		return nil
	}
	err := s.Flush(ctx)
	s.crew.stop()
	if err != nil {
		return err
	}
	if err := s.finishDocuments(ctx); err != nil {
		return s.explain(err)
	}
	for _, l := range s.levels {
		l.slabs.open, l.pairs.open, l.rows.open = nil, nil, nil
	}
	s.closed = true
	return nil
}
