package blueprint

import (
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
)

// This file chooses the default compressor. zstd is slow on numbers, and finds little in them,
// while their bytes are interleaved. Blosc is the only core codec that shuffles them apart.

const (
	// bloscLimit is the most that a blosc frame holds: its length, with the header, is an int32.
	bloscLimit = math.MaxInt32 - 16

	// On real arrays smaller blocks store more and larger ones no less. Higher levels save about
	// 1% at a third of the speed, and a bit shuffle stores an eighth more.
	shuffledBlock = 512 << 10
)

// shuffled returns the default compressor for numbers of so many bytes.
func shuffled(size int) chain.Entry {
	return entry("blosc", "cname", "zstd", "clevel", 1, "shuffle", "shuffle", "typesize", size, "blocksize", shuffledBlock)
}

// defaultCompressor returns the compressor that suits what the array's codecs yield.
func (a *Spec) defaultCompressor() chain.Entry {
	// In v2 there is no checksum for blosc that tensorstore and netCDF know, and zstd has its own.
	if a.Format == 3 && a.Registry["blosc"] != nil && a.Registry[defaultChecksum] != nil {
		if t, bytes := a.serialized(); isWideNumber(t) && bytes <= bloscLimit {
			return shuffled(t.Size())
		}
	}
	return entry("zstd", "level", 3, "checksum", true)
}

func isWideNumber(t dtype.Type) bool {
	switch t.Kind() {
	case dtype.KindInt, dtype.KindUint, dtype.KindFloat, dtype.KindComplex, dtype.KindDatetime, dtype.KindTimedelta:
		return t.Size() > 1
	default:
		return false
	}
}

// serialized returns the type of the elements that the array's codecs lay side by side, which
// a filter may have changed, and their bytes in the largest chunk. The type is zero if
// the bytes are anything else, or if the array is faulty.
func (a *Spec) serialized() (t dtype.Type, bytes int64) {
	if a.check() != nil {
		return t, 0
	}
	// Only a bound codec knows for certain what it yields.
	in := codec.Spec{Type: a.Type, Shape: a.largestChunk(), Fill: element.DefaultFill(a.Type)}
	if a.Fill != nil {
		in.Fill = *a.Fill
	}
	c := a.catalog()
	binder := chain.Binder{Codecs: a.Registry, Format: 3, Write: true, MaxChunk: math.MaxInt64, MaxDepth: chain.TrialDepth}
	bound, err := binder.Bind(c.completeAll(c.typed(a.Codecs)), "", in)
	if err != nil {
		return t, 0
	}
	if last := bound.Steps[len(bound.Steps)-1]; last.Entry.Name == basic.BytesName {
		return last.In.Type, last.Bytes()
	}
	return t, 0
}

// largestChunk returns a shape that holds any of the array's chunks.
func (a *Spec) largestChunk() []int64 {
	if a.Chunks != nil || a.Lengths == nil {
		return a.chunks()
	}
	shape := make([]int64, len(a.Lengths))
	for axis, lengths := range a.Lengths {
		shape[axis] = slices.Max(append([]int64{1}, lengths...))
	}
	return shape
}

// IsShuffledByDefault reports whether a readable array has the compressors that we give to numbers,
// with or without the checksum.
func IsShuffledByDefault(l *layout.Layout) bool {
	compressors := stagesOf(l).compressors
	if l.Node.Format != 3 || len(compressors) == 0 || len(compressors) > 2 {
		return false
	}
	size, _ := compressors[0].Get("typesize").Int()
	ours := []chain.Entry{shuffled(int(size)), entry(defaultChecksum)}
	return size > 1 && jsondoc.Equal(chain.List(compressors...), chain.List(ours[:len(compressors)]...))
}
