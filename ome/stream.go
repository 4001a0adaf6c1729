package ome

import (
	"cmp"
	"context"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/acquire"
	"github.com/zarr/zarr/store"
)

// A Spec describes the image of a [Stream]. Only Axes and DataType are required.
type Spec struct {
	Name string

	// Axes are in OME-Zarr's order: time, channel, z, y, x. All but the last two, which span a frame, may be
	// left out. The slowest in Order may have the length 0, for no end, unless it is that of the channels.
	Axes []Axis

	// DataType is one of integers or floats.
	DataType dtype.Type

	// Channels has one entry for each channel, or none. Colors and windows have defaults.
	Channels []Channel

	// Order names the axes other than y and x as the frames run through them, the slowest first. The default is
	// that of Axes. {"t", "z", "c"} is for a microscope that takes all channels before it moves the focus.
	Order []string

	// Levels is their number, the finest included. The default stops when a plane fits one chunk. Each level
	// is the mean of the one before, halved along the axes in space whose spacing is under twice the finest.
	Levels int

	// ChunkShape is the unit of reading. The default is 512 by 512 pixels, of several z if planes are smaller.
	ChunkShape []int64

	// ShardShape, a multiple of ChunkShape, is the unit of storing: a frame is not safe before its shard is full.
	// The default is one plane, and for small planes up to 64 frames, which take at most 8 MiB along z and
	// 1 MiB along time. A ShardShape that equals ChunkShape stores each chunk alone, as Zarr v2 always does.
	// Levels that halve z have shards that are less deep.
	ShardShape []int64

	// Compressors is as in [zarr.ArraySpec].
	Compressors []codec.Config

	// Format is the version of Zarr: 3 for OME-Zarr 0.5, or 2 for 0.4. The default is that of the group above, or else 3.
	Format int
}

// A Stream stores frames as they come, in an image with levels. It encodes them in the background,
// and stores each shard once, when it is full. Only [Stream.Safe] and [Stream.Frames] may be
// called while another method runs.
//
// Whenever the process is killed, it leaves a valid image with all frames that were safe. The slowest axis
// whose length is not 1 grows with those frames, even if the [Spec] gives it a length; that of the channels
// never does. The rest of its last position reads as zeros, which [Image.Unfinished] tells from frames.
// A power cut is no worse in a store that syncs its files, as filestore does by default.
//
// Until it is closed, the image has consolidated metadata, in which all levels grow in one step.
// A reader that ignores it may find coarser levels one such step ahead of the finest.
//
// A frame that has been accepted is kept until it is stored. So after an error or a cancellation
// the same call can be made again, which also tries again what has failed in the background.
type Stream[T any] struct {
	stream   *acquire.Stream
	dataType dtype.Type
	binding  element.Binding[T]
}

// NewStream creates an image without frames at path, and the groups that are missing above it. If a
// node is there already, the error matches [io/fs.ErrExist]. T is as for [zarr.Write]. The end of ctx
// does not stop the stream: [Stream.Close] does.
//
// The stream holds at most 256 MiB, or the bound of [zarr.WithMemory]. If the frames that wait for
// their chunks and shards could take more, the error matches [zarr.ErrLimit].
func NewStream[T any](ctx context.Context, s store.Store, path string, spec Spec, opts ...zarr.Option) (*Stream[T], error) {
	job := spec.job()
	if err := job.Check(); err != nil {
		return nil, err
	}
	binding, err := element.ForWrite[T](spec.DataType)
	if err != nil {
		return nil, err
	}
	r := zarr.DefaultRegistry()
	stream, err := acquire.Create(ctx, s, path, job, core.Apply(core.Options{Codecs: r.Codecs, Transformers: r.Transformers}, opts...))
	if err != nil {
		return nil, err
	}
	return &Stream[T]{stream: stream, dataType: spec.DataType, binding: binding}, nil
}

func (spec Spec) job() acquire.Spec {
	m, finest := multiscale.Image{Name: spec.Name}, multiscale.Level{}
	for _, a := range spec.Axes {
		m.Axes = append(m.Axes, multiscale.Axis{Name: a.Name, Type: cmp.Or(a.Type, multiscale.AxisNamed(a.Name).Type), Unit: a.Unit})
		finest.Shape = append(finest.Shape, a.Length)
		finest.Scale = append(finest.Scale, cmp.Or(a.Spacing, 1))
		finest.Translation = append(finest.Translation, a.Origin)
	}
	if !slices.ContainsFunc(spec.Axes, func(a Axis) bool { return a.Origin != 0 }) {
		finest.Translation = nil
	}
	m.Levels = []multiscale.Level{finest}
	for _, c := range spec.Channels {
		w := multiscale.FullWindow(spec.DataType)
		if c.Black != 0 || c.White != 0 {
			w = &multiscale.Window{Start: c.Black, End: c.White, Min: min(w.Min, c.Black, c.White), Max: max(w.Max, c.Black, c.White)}
		}
		m.Channels = append(m.Channels, multiscale.Display{Label: c.Label, Color: c.Color, Window: w, Hidden: c.Hidden})
	}
	return acquire.Spec{
		Image: m, Type: spec.DataType, Order: spec.Order, Levels: spec.Levels,
		Chunks: spec.ChunkShape, Shards: spec.ShardShape, Compressors: spec.Compressors, Format: spec.Format,
	}
}

// Write takes the next frame, row by row, and does not keep the slice. It waits while the stream's memory
// is full. If it fails, also for an error in the background, it has not accepted the frame.
func (s *Stream[T]) Write(ctx context.Context, frame []T) error {
	values, direct := s.binding.View(frame)
	if !direct {
		var release func()
		values, release = element.Scratch(s.dataType, len(frame))
		defer release()
		if err := s.binding.FromGo(values, frame); err != nil {
			return err
		}
	}
	return s.stream.Write(ctx, values.Bytes)
}

// WriteBytes is [Stream.Write] for a frame that is at hand as little-endian bytes, whatever T is.
func (s *Stream[T]) WriteBytes(ctx context.Context, frame []byte) error {
	return s.stream.Write(ctx, frame)
}

// Frames returns the number of frames that have been accepted.
func (s *Stream[T]) Frames() int64 { return s.stream.Frames() }

// Safe returns the number of frames, from the first, that are stored at every level and that readers see.
// It follows the shards ten times a second in files, and once a second in other stores.
func (s *Stream[T]) Safe() int64 { return s.stream.Safe() }

// Flush makes all frames safe. Shards that are not full are stored again when more frames follow.
func (s *Stream[T]) Flush(ctx context.Context) error { return s.stream.Flush(ctx) }

// Close flushes, and ends the stream. Even if it fails, nothing goes on in the background, but the stream
// then stays open and keeps its frames. Once it has succeeded, calling it again does nothing.
//
// Where the end of ctx is what stops an acquisition, pass [context.WithoutCancel] of it.
func (s *Stream[T]) Close(ctx context.Context) error { return s.stream.Close(ctx) }
