package transfer

import (
	"cmp"
	"context"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/extend"
	"github.com/zarr/zarr/internal/jobs/join"
)

// AppendOptions changes what [Append] does.
type AppendOptions struct {
	// Dimension is the one that grows. It may be left out if the dataset has just one dimension of time.
	Dimension string

	// Replace overwrites the slices that are there already with other values. Unlike the new
	// slices, those change one chunk at a time.
	Replace bool

	// Memory bounds the bytes that are held at once, unless one object is larger. It is [DefaultMemory] if 0.
	Memory int64

	// Progress is told how many bytes of values have been dealt with, and out of how many so far.
	Progress func(done, total int64)
}

// Appended counts what [Append] has done, in slices along the dimension.
type Appended struct {
	Dimension string
	Length    int64 // afterwards
	Added     int64
	Kept      int64 // which were there already, and equal
	Replaced  int64
}

// Append adds the sources to every array at and below dst that has the dimension, in that array's
// packing and time units. Arrays are matched by their paths, and dimensions by their names. A source
// that lacks the dimension is one slice.
//
// The dimension's coordinate orders the sources, and shows which slices are there already. Those
// are skipped if they are equal. Without a coordinate the sources go by their names, and are skipped
// only if dst ends with their values. Among themselves they have to agree as for [Join].
// Whatever does not agree or fit refuses the whole append.
//
// A reader of the consolidated metadata, which dst gets if it has none, sees all of the new slices
// or none. After an interruption any append to dst works, the same one included. Of two at once,
// one waits. Notes on what was rounded or left out are warnings, as for [zarr.WithWarnings].
func Append(ctx context.Context, dst *zarr.Group, sources []Source, opts AppendOptions) (Appended, error) {
	opts.Memory = cmp.Or(max(opts.Memory, 0), DefaultMemory)
	result, err := extend.Run(ctx, core.Of(dst), internalSources(sources), extend.Options(opts))
	return Appended(result), err
}

func internalSources(sources []Source) []join.Source {
	all := make([]join.Source, len(sources))
	for i, s := range sources {
		all[i] = join.Source{Name: s.Name, Open: func(ctx context.Context) (*core.Node, error) {
			n, err := s.Open(ctx)
			if err != nil {
				return nil, err
			}
			return core.Of(n), nil
		}}
	}
	return all
}
