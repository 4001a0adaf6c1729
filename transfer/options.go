package transfer

import (
	"encoding/json"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/store"
)

// DefaultMemory is the budget of a copy that is given none.
const DefaultMemory = 1 << 30

// Options describes a copy. The zero value keeps the layout of the source. It can be
// sent to another process as JSON, except for TempStore and Progress.
type Options struct {
	// Chunks and Shards are the units of reading and of writing.
	Chunks Shape `json:"chunks,omitzero"`
	Shards Shape `json:"shards,omitzero"`

	// Compressors replaces the bytes-to-bytes codecs unless it is nil. In v3 they get
	// a checksum, unless NoChecksum is set.
	Compressors []codec.Config `json:"compressors,omitzero"`
	NoChecksum  bool           `json:"no_checksum,omitzero"`

	// AutoCompressor replaces them with those that a new array of the same type, chunks
	// and version has by default: see [zarr.ArraySpec]. A copy of another file format has those anyway.
	AutoCompressor bool `json:"auto_compressor,omitzero"`

	// Codecs replaces the whole chain of a chunk. It is a list as in a v3 document.
	Codecs json.RawMessage `json:"codecs,omitzero"`

	// Format is the version of Zarr, 2 or 3. A file of another format has none of its own: by
	// default it gets that of the groups above the destination, or 3, or 2 if a type needs that.
	Format int `json:"zarr_format,omitzero"`

	// Select takes part of an array, as in "0,100:200,::2" or "time=0:24". In a
	// hierarchy it goes by name, and applies to each array that has the dimension. In an image it
	// goes by the axes of the finest level, and all levels and labels are cut to the same region.
	Select string `json:"select,omitzero"`

	// Where takes part by coordinates, as in "time=2023-03,lat=35:70,lon=-20:30", along other
	// dimensions than Select. Longitudes across the seam come out in one piece. Either way, a
	// coordinate that loses its axis stays as a scalar, and a part that is empty is refused.
	Where string `json:"where,omitzero"`

	// Variables, unless it is nil, takes only the members at these paths, with their
	// coordinates, bounds and grid mappings.
	Variables []string `json:"variables,omitzero"`

	// KeepBits rounds the floats of the variable at each path to so many bits of mantissa, and
	// those of all other variables by the entry for "". It spares coordinates, times and
	// missing values, as lossy Codecs do too. No reader needs a codec for it.
	KeepBits map[string]int `json:"keep_bits,omitzero"`

	// Levels makes an OME-Zarr pyramid of so many levels, or of [AutoLevels], from the finest level of each
	// image, or from one array. Each halves the axes in space whose spacing is under twice the finest, by
	// the mean, or for labels by the most frequent value.
	Levels int `json:"levels,omitzero"`

	// Concat is the dimension along which [Join] lays its sources end to end, or one that they lack,
	// which becomes a new first axis. For arrays without names it may be the number of an axis.
	// All other options apply to the joined whole.
	Concat string `json:"concat,omitzero"`

	// Source names the source in the journal, so that a copy of another source with
	// the same metadata is not taken for this one. It must hold no secret.
	Source string `json:"source,omitzero"`

	// Memory bounds the bytes that a Plan holds at once, if it runs one call at a time.
	// Go's collector lets garbage grow beside them: see [runtime/debug.SetMemoryLimit].
	Memory int64 `json:"memory,omitzero"`

	// TempStore, or else the folder TempDir, or else the system's temporary folder,
	// holds values between two passes.
	TempDir   string      `json:"temp_dir,omitzero"`
	TempStore store.Store `json:"-"`

	// Resume joins an unfinished copy of the same job, and compares a finished copy with
	// the source. Overwrite replaces either, or any other Zarr node, once the new copy is
	// complete beside it. If that is interrupted, the old node is whole or Resume finishes.
	Resume    bool `json:"resume,omitzero"`
	Overwrite bool `json:"overwrite,omitzero"`

	// Progress is told how many bytes of values a call has dealt with, and out of how many.
	Progress func(done, total int64) `json:"-"`
}

// A Shape is that of chunks or shards. The zero value keeps the source's.
type Shape struct {
	// Lengths counts elements; -1 is a whole axis. With Names, each applies to the
	// dimension of that name, in the arrays that have it, and other axes keep their
	// lengths; a coordinate of up to 1 MiB becomes one chunk instead. Without, they apply to the arrays with that many axes.
	Lengths []int64  `json:"lengths,omitzero"`
	Names   []string `json:"names,omitzero"`

	Auto bool `json:"auto,omitzero"` // choose the lengths
	None bool `json:"none,omitzero"` // have no shards
}
