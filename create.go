package zarr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// An ArraySpec describes a new array. Only Shape and DataType are required.
type ArraySpec struct {
	Shape    []int64
	DataType dtype.Type

	// Fill is the value of elements that were never written: a Go form of the type,
	// any number that it holds, or a string such as "NaN". Without one it is zero, or
	// NaT, and a v2 array has none, which to xarray means that no value is missing.
	Fill any

	// FillIsMissing tells xarray that Fill marks missing values, by the attribute
	// _FillValue. In v2 it always takes a fill value so.
	FillIsMissing bool

	// ChunkShape is the unit of reading. Without one, chunks take up to 1 MiB, and an axis
	// of length 0 is taken to grow step by step: only small slices along it share a chunk.
	ChunkShape []int64

	// ShardShape, a multiple of ChunkShape, puts several chunks in each stored object.
	ShardShape []int64

	// Lengths makes the grid rectilinear: it lists the lengths of the chunks along each
	// axis. With a ChunkShape, it lists those of the shards.
	Lengths [][]int64

	// Filters turn values into other values, Serializer turns those into bytes, and
	// Compressors turn bytes into other bytes. The default serializer suits the type.
	//
	// Compressors is nothing if it is empty. If it is nil, numbers and times that are wider
	// than a byte after the filters get blosc with a byte shuffle and zstd at level 1. Other
	// values, v2 arrays and chunks of 2 GiB or more get codec.Zstd(3).
	Filters     []codec.Config
	Serializer  codec.Config
	Compressors []codec.Config

	// NoChecksum leaves out the checksum that a v3 array otherwise gets with any compressor,
	// and turns off that of zstd.
	NoChecksum bool

	DimensionNames []string
	Attributes     map[string]any

	// Format is the version of Zarr, 2 or 3. The default is that of the group above, or else 3.
	Format int
}

// CreateArray creates an array at path, and the groups that are missing above it.
// If a node is there already, the error matches [io/fs.ErrExist].
func CreateArray(ctx context.Context, s store.Store, path string, spec ArraySpec, opts ...Option) (*Array, error) {
	env := newEnv(s, opts)
	n, err := env.Create(ctx, path, func(format int) (*meta.Node, error) { return spec.documents(env.Options.Codecs, format) })
	return asArray(core.As[Node](n), err)
}

func (spec ArraySpec) documents(r chain.Registry, format int) (_ *meta.Node, err error) {
	b := blueprint.Spec{
		Format: cmp.Or(spec.Format, format), Shape: spec.Shape, Type: spec.DataType, Registry: r,
		Chunks: spec.ChunkShape, Shards: spec.ShardShape, Lengths: spec.Lengths, Dimensions: spec.DimensionNames,
	}
	if spec.Fill != nil && spec.DataType.Kind() != dtype.KindInvalid {
		fill, err := element.Scalar(spec.DataType, spec.Fill)
		if err != nil {
			return nil, fmt.Errorf("fill_value: %w", err)
		}
		b.Fill = &fill
	}
	if b.Attributes, err = marshalAttributes(spec.Attributes); err != nil {
		return nil, err
	}
	if spec.FillIsMissing && b.Fill == nil {
		return nil, errors.New("FillIsMissing needs a Fill")
	} else if spec.FillIsMissing {
		convention.MarkFillMissing(&b)
	}
	if b.Codecs, err = blueprint.Entries(append(slices.Clone(spec.Filters), spec.Serializer)...); err != nil {
		return nil, err
	}
	if spec.Serializer.Name == "" {
		b.Codecs[len(spec.Filters)] = blueprint.Serializer(spec.DataType)
	}
	compressors, err := blueprint.Entries(spec.Compressors...)
	if err != nil {
		return nil, err
	}
	b.Compress(compressors, spec.NoChecksum)
	return b.Node()
}

// A GroupSpec describes a new group.
type GroupSpec struct {
	Attributes map[string]any

	// Format is the version of Zarr, 2 or 3. The default is that of the group above, or else 3.
	Format int
}

// CreateGroup creates a group at path, and those that are missing above it. If a
// node is there already, the error matches [io/fs.ErrExist].
func CreateGroup(ctx context.Context, s store.Store, path string, spec GroupSpec, opts ...Option) (*Group, error) {
	n, err := newEnv(s, opts).Create(ctx, path, func(format int) (*meta.Node, error) {
		format = cmp.Or(spec.Format, format)
		if format != 2 && format != 3 {
			return nil, fmt.Errorf("the Zarr format has to be 2 or 3, not %d", format)
		}
		attrs, err := marshalAttributes(spec.Attributes)
		return meta.Group(format).WithAttributes(attrs), err
	})
	return asGroup(core.As[Node](n), err)
}

// CreateNode creates a node from a whole zarr.json, .zarray or .zgroup, for layouts that
// an [ArraySpec] cannot describe. It refuses a document with anything that is not understood.
func CreateNode(ctx context.Context, s store.Store, path string, document []byte, opts ...Option) (*Node, error) {
	env := newEnv(s, opts)
	n, err := env.Create(ctx, path, func(int) (*meta.Node, error) {
		v, err := jsondoc.Parse(slices.Clone(document), env.Options.Limits.JSONDepth)
		if err != nil {
			return nil, fmt.Errorf("the document: %w", err)
		}
		name := meta.V3
		switch format, _ := v.Object().Get("zarr_format").Int(); {
		case format == 2 && v.Object().Get("shape") != nil:
			name = meta.V2Array
		case format == 2:
			name = meta.V2Group
		case format != 3:
			return nil, errors.New("the document has to be a JSON object whose zarr_format is 2 or 3")
		}
		docs, err := meta.Parse(name, v)
		if err != nil {
			return nil, fmt.Errorf("the document: %w", err)
		}
		docs = blueprint.Conservative(env.Options.Codecs, docs)
		if docs.Array {
			err = checkNewFill(env.Stage("", docs).Layout())
		}
		return docs, err
	})
	return core.As[Node](n), err
}

// checkNewFill fails for a fill value that only a generous reader takes.
func checkNewFill(l *layout.Layout) error {
	if l.ReadError() != nil {
		return nil //nolint:nilerr // creating the array reports it, with its place
	}
	_, err := element.ParseNewFill(l.Type, l.Node.Doc.Get("fill_value"), l.Node.Format, element.Order{})
	return err
}
