package blosc

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/algorithm/shuffle"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

type filter struct {
	size        bounds.Size
	traits      codec.Traits
	elementSize int
}

// Shuffle binds the shuffle filter of numcodecs, a byte shuffle of the whole chunk.
// netCDF-C writes an "elementsize" of 0 for the size of the data type, which is also
// what zarr-python takes in v3 where there is none; a v2 array is bound with 4 instead.
// The specification of the conditional codec spells the setting "element_size".
func Shuffle(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	size, err := bounds.Of(in, env)
	if err != nil {
		return nil, err
	}
	s := settings.Read(config)
	name := "elementsize"
	if s.Raw(name) == nil {
		name = "element_size"
	}
	f := &filter{size, codec.Traits{Output: in}, elementSize(s, name, in)}
	if err := s.Err(); err != nil {
		return nil, err
	}
	if s.Raw(name) == nil {
		f.traits.Config = s.With("elementsize", f.elementSize) // since the default differs between the versions
	}
	return f, nil
}

func (f *filter) Traits() codec.Traits { return f.traits }

func (f *filter) Encode(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, len(src))[:len(src)]
	shuffle.Bytes(dst, src, f.elementSize)
	return dst, nil
}

func (f *filter) Decode(dst, src []byte) ([]byte, error) {
	if err := f.size.Check(uint64(len(src))); err != nil {
		return nil, err
	}
	dst = slices.Grow(dst, len(src))[:len(src)]
	shuffle.UndoBytes(dst, src, f.elementSize)
	return dst, nil
}
