package acquire

import (
	"cmp"
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/halve"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// Create stores an image without frames, and returns its stream. The spec has passed [Spec.Check].
// If it is refused here, nothing is stored.
func Create(ctx context.Context, where store.Store, path string, spec Spec, o core.Options) (_ *Stream, err error) {
	if o.Requests <= 0 {
		// The objects of coarse levels are small, so their requests mostly wait, as for a sync.
		o.Requests = max(where.Capabilities().Concurrency, 16)
	}
	env := core.NewEnv(where, o)
	if path, err = meta.CleanPath(path); err != nil {
		return nil, err
	}
	if err := env.Tree.CheckRewritable(ctx, path); err != nil {
		return nil, err
	}
	ctx = hierarchy.Unbatched(ctx)
	s := &Stream{env: env, crew: newCrew(ctx), publishing: budget.NewLimit(1)}
	if s.sequence, err = newSequence(&spec.Image, spec.Order); err != nil {
		return nil, err
	}
	if s.kernel, err = halve.New(spec.Type, halve.Mean, nil); err != nil {
		return nil, err
	}
	spec.Chunks = spec.chunks(&s.sequence)
	if s.image, err = spec.pyramid(&s.sequence, spec.Chunks); err != nil {
		return nil, err
	}
	// The group claims the place, and says that it is an image only once it has its levels.
	s.group, err = env.Create(ctx, path, func(format int) (*meta.Node, error) {
		spec.Format = cmp.Or(spec.Format, format)
		return meta.Group(spec.Format), s.plan(ctx, path, spec)
	})
	if err != nil {
		return nil, err
	}
	return s, hierarchy.Batch(ctx, s.storeDocuments)
}

// plan lays out the levels, and shares out the memory.
func (s *Stream) plan(ctx context.Context, path string, spec Spec) error {
	memory := cmp.Or(max(s.env.Options.Memory, 0), defaultMemory)
	if spec.Shards == nil && spec.Format == 3 {
		spec.Shards = s.defaultShards(spec.Chunks, spec.Type, memory)
	} else if spec.Shards != nil {
		if _, err := nd.CellCounts(spec.Shards, spec.Chunks); err != nil {
			return err
		}
	}
	thinning := int64(1)
	for i, geometry := range s.image.Levels {
		docs, err := s.documents(spec, geometry.Shape, thinning)
		if err != nil {
			return err
		}
		staged := s.env.Stage(meta.Join(path, geometry.Path), docs)
		if err := staged.CheckNew(); err != nil {
			return err
		}
		array, err := staged.Writable(ctx)
		if err := cmp.Or(err, staged.CheckSettings()); err != nil {
			return err
		}
		l := newLevel(array, s.z, thinning)
		s.levels = append(s.levels, l)
		if i+1 < len(s.image.Levels) {
			if l.halved = s.image.Halved(geometry); l.isPaired() {
				thinning *= 2
			}
		}
	}
	return s.shareMemory(memory)
}

// defaultShards returns shards of whole planes, unless those are huge. Frames are not safe until their
// shard is full, so only small ones share one, and the less so along time, which may pass slowly.
func (s *Stream) defaultShards(chunks []int64, t dtype.Type, memory int64) []int64 {
	const bytesInSpace, bytesInTime, mostFrames = 8 << 20, 1 << 20, 64
	y := len(chunks) - 2
	shards := slices.Concat(chunks[:y], blueprint.AutoShards(s.shape[y:], chunks[y:], t))
	frameBytes := nd.Volume(s.shape[y:]) * float64(t.Size())
	for _, axis := range s.order {
		bytes := map[string]int64{multiscale.Space: bytesInSpace, multiscale.Time: bytesInTime}[s.image.Axes[axis].Type]
		frames := min(int64(float64(min(bytes, memory/16))/frameBytes), mostFrames)
		shards[axis] *= max(frames/s.steps[axis]/chunks[axis], 1)
	}
	return shards
}

// documents describes a level with the shape that it has once all frames have come.
func (s *Stream) documents(spec Spec, shape []int64, thinning int64) (*meta.Node, error) {
	fill := element.Make(spec.Type, 1)
	b := blueprint.Spec{
		Format: spec.Format, Shape: shape, Type: spec.Type, Fill: &fill, Separator: "/",
		Codecs: []chain.Entry{blueprint.Serializer(spec.Type)}, Registry: s.env.Options.Codecs,
	}
	b.Chunks, b.Shards = multiscale.Trim(spec.Chunks, spec.Shards, shape)
	if b.Shards != nil && thinning > 1 {
		// So the shards of all levels are full at the same frame, where the chunks allow it.
		b.Shards[s.z] = min(b.Shards[s.z], nd.CeilDiv(nd.CeilDiv(spec.Shards[s.z], thinning), b.Chunks[s.z])*b.Chunks[s.z])
	}
	if slices.Equal(b.Shards, b.Chunks) {
		b.Shards = nil
	}
	if spec.Format == 3 { // in v2 the names would tell xarray that zeros are missing
		b.Dimensions = s.image.Names()
	}
	compressors, err := blueprint.Entries(spec.Compressors...)
	if err != nil {
		return nil, err
	}
	b.Compress(compressors, false)
	return b.Node()
}

// storeDocuments makes the stream's group an image without frames.
func (s *Stream) storeDocuments(ctx context.Context) error {
	group := s.group.Entry()
	for i, l := range s.levels {
		n, err := s.env.Create(ctx, meta.Join(group.Path, s.image.Levels[i].Path), func(int) (*meta.Node, error) {
			return l.Resized(l.Node, s.shapeAfter(l, 0)), nil
		})
		if err != nil {
			return err
		}
		if l.created, err = n.Readable(); err != nil {
			return err
		}
	}
	if err := s.env.Tree.Consolidate(ctx, group.Path); err != nil {
		return err
	}
	return s.group.UpdateAttributes(ctx, func(jsondoc.Object) jsondoc.Object {
		return s.withProgress(convention.DescribeImage(s.image, group.Format), 0)
	})
}
