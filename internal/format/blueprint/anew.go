package blueprint

import (
	"math"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

// encodeAnew keeps those of the original's codecs that cannot change a value, in a form that
// zarr-python decodes, and with a checksum.
func (k *sketch) encodeAnew() (err error) {
	a := k.array
	build := func(s stages) (*meta.Node, error) {
		a.Codecs = s.list()
		return k.build(a)
	}
	s := k.keptFilters()
	if k.change.Compressors == nil {
		s.compressors = k.keptCompressors(s)
	}
	k.Reuse = ReuseNothing
	if k.Node, err = build(s); err != nil {
		return err
	}
	if err := k.check(k.Node); err != nil {
		s = stages{serializer: Serializer(a.Type), compressors: Compressors(k.change.Compressors, a.Format, k.change.NoChecksum)}
		if k.Node, _ = build(s); k.Node == nil || k.check(k.Node) != nil {
			return err
		}
		k.note("gets the default codecs, since its own cannot be written: %v", err)
	}
	s.filters = slices.DeleteFunc(slices.Clone(s.filters), rounds)
	k.Writer, err = build(s)
	return err
}

// keptFilters returns the stages with the filters and the serializer that the copy keeps.
func (k *sketch) keptFilters() stages {
	a, s := &k.array, k.stages
	if len(a.Shape) != len(k.from.Shape) {
		s.filters = slices.DeleteFunc(slices.Clone(s.filters), is("transpose"))
	}
	withinV2 := a.Format == 2 && k.from.Node.Format == 2
	if s.misfit != nil && !withinV2 {
		k.note("its chunks are encoded anew, since %v", s.misfit)
	}
	s, lossy := s.lossless(a.Type)
	if withinV2 {
		lossy = append(lossy, s.omitted...)
	}
	if lossy != nil {
		k.note("leaves out %s, since encoding again could change values; --codecs can ask for it", strings.Join(lossy, " and "))
	}
	s, foreign := s.portableFilters(a.Type, a.Format)
	if foreign != nil {
		k.note("leaves out %s, which zarr-python lacks for these values", strings.Join(foreign, " and "))
	}
	return s
}

// keptCompressors returns what becomes of the original's bytes codecs, after the filters of s.
func (k *sketch) keptCompressors(s stages) []chain.Entry {
	a, noChecksum := &k.array, k.change.NoChecksum
	compressors := slices.DeleteFunc(unconditional(s.compressors), func(e chain.Entry) bool {
		// With v3's crc32c, a v2 array would be closed to tensorstore and netCDF.
		return isChecksum(e) && (noChecksum || a.Format == 2 && e.Name == "crc32c")
	})
	compressors = portableCompressors(compressors, a.Type, k.serializedUnit(s))
	if i := slices.IndexFunc(compressors, is("zstd")); i >= 0 && !slices.ContainsFunc(compressors, isChecksum) {
		compressors[i].Config = compressors[i].Config.Object().With("checksum", jsondoc.Of(true)).Value()
	}
	if a.Format == 2 && !noChecksum && len(s.compressors) > 0 && !slices.ContainsFunc(compressors, detectsDamage) {
		k.note("has no checksum, since tensorstore and netCDF share none for these codecs in v2; zstd has its own")
	}
	return Compressors(compressors, a.Format, noChecksum)
}

// serializedUnit returns a number that divides the size of each chunk that s serializes.
func (k *sketch) serializedUnit(s stages) int64 {
	size := int64(k.array.Type.Size())
	if size == 0 || s.serializer.Name != "bytes" || slices.ContainsFunc(s.filters, is("packbits")) {
		return 1
	}
	if n, ok := nd.Product(math.MaxInt64/size, k.array.Chunks...); ok && !k.keepGrid {
		return n * size
	}
	return size
}
