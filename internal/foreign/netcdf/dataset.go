package netcdf

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/hdf5"
	"github.com/zarr/zarr/internal/nd"
)

const maxElement = 16 << 20

// arrayNode returns the node of a dataset. The axes of an array type follow the dataset's own.
func (f *file) arrayNode(ctx context.Context, in *group, name string, o *hdf5.Object, list []hdf5.Attribute, attributes jsondoc.Object) (*foreign.Node, error) {
	d, err := o.Dataset(ctx)
	if err != nil {
		return nil, err
	}
	if d.Type.Size > maxElement {
		return nil, fault.FixedLimit("the size of an element", maxElement)
	}
	item, inner := unwrapArrays(d.Type)
	s := &storage{file: f, address: o.Address, rank: len(d.Space.Shape), extent: slices.Concat(d.Space.Shape, inner)}
	a := foreign.Array{Shape: slices.Clone(s.extent), Attributes: attributes}
	if place, ok := f.variables[o.Address]; ok {
		a.Dimensions = slices.Clone(place.dimensions)
		copy(a.Shape, place.shape)
	} else if a.Dimensions, err = f.axisNames(ctx, in, name, list, s.rank); err != nil {
		return nil, err
	}
	if a.Dimensions != nil {
		a.Dimensions = append(a.Dimensions, make([]string, len(inner))...)
	}
	if d.Space.Null {
		a.Shape, a.Dimensions = []int64{0}, nil
	}

	s.form, err = f.formOf(item)
	if f.netCDF() && item.Class == hdf5.String && item.Size > 1 {
		s.form = form{typ: dtype.String, stored: item}
	}
	if err == nil {
		a.Type, a.BigEndian = s.form.typ, s.form.asIs && s.form.bigEndian
		err = s.settleFill(ctx, &a, d)
	}
	if refused := refusedType(""); errors.As(err, &refused) {
		a.Type, a.RefusedType = dtype.Type{}, string(refused)
	} else if err != nil {
		return nil, err
	}

	elements := slabBytes / int64(item.Size)
	if item.Class == hdf5.VarString {
		elements = f.slabStrings(d.Space.Len())
	}
	a.ChunkShape = foreign.Slab(a.Shape, elements)
	chunks := foreign.Known[foreign.Chunks](noChunks{}, nil)
	switch l := d.Layout; {
	case l.Class == hdf5.Virtual:
		a.RefusedStorage = "HDF5 virtual dataset"
	case l.Class == hdf5.ExternalFiles:
		a.RefusedStorage = "HDF5 external storage"
	case d.Space.Null:
	case l.Class == hdf5.Chunked:
		a.ChunkShape, chunks = slices.Concat(l.Chunk, inner), s.readIndex
		var known bool
		// Where the store converts the elements, it has undone the filters, unless they are the reason for a refusal.
		if s.filters, known = codecsOf(d.Filters, d.Type.Size); s.form.asIs || !known {
			a.Codecs = s.filters
		}
	case l.Class == hdf5.Compact:
		s.compact = bytes.Clone(l.Data)
		chunks = foreign.Known(s.contiguous(0, a.ChunkShape), nil)
	case l.Offset >= 0:
		chunks = foreign.Known(s.contiguous(l.Offset, a.ChunkShape), nil)
	}
	s.shape, s.chunkShape, s.fill = a.Shape, a.ChunkShape, a.Fill
	if err := f.describe(len(s.compact) + 2*int(element.Memory(a.Fill))); err != nil { // the document has the fill value too
		return nil, err
	}
	return a.Node(chunks)
}

// slabStrings returns how many of a dataset's strings go into a chunk of contiguous data.
// Their lengths are not known, but all together are no longer than the file.
func (f *file) slabStrings(count int64) int64 {
	const least, most = 1 << 10, 1 << 14
	mean := max(f.bytes.Size()/max(count, 1), 1)
	return min(max(slabBytes/mean, least), most)
}

// settleFill gives an array the value of what was never written, and its mark of missing values.
func (s *storage) settleFill(ctx context.Context, a *foreign.Array, d *hdf5.Dataset) error {
	marker := markMissing(a)
	short := !d.Space.Null && !slices.Equal(a.Shape, s.extent)
	switch {
	case d.Fill != nil:
		values, err := s.file.values(ctx, s.form, d.Fill)
		if err != nil {
			return err
		}
		if a.Fill = element.Slice(a.Type, values, 0, 1); !nd.IsFill(values, a.Fill) {
			return refusedType("HDF5 array whose fill value has different items")
		}
	case marker != nil && s.file.netCDF() && (short || d.NeverFill):
		a.Fill = *marker
	case short:
		a.Fill = defaultFill(a.Type)
	default:
		a.Fill = element.Make(a.Type, 1)
	}
	return nil
}
