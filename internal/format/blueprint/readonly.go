package blueprint

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/format/chain"
)

// This file has the rules for codecs that only decode. Some, such as pcodec, are serializers
// in v3. In v2, where the data type is the serializer, those stand as compressors.

// startsAfresh reports whether a copy that encodes chunks anew keeps none of the original's codecs,
// because one is read-only. If that is a compressor, and others are asked for, the rest can stay.
func (p *planner) startsAfresh(c catalog) bool {
	s := p.stages
	return p.from.ReadOnly != nil && (!p.told || c.anyOf(append(slices.Clone(s.filters), s.serializer), func(f chain.Facts) bool { return f.ReadOnly }))
}

// ReadOnlyNote says what a copy that encodes chunks anew has in place of a read-only codec.
func ReadOnlyNote(e *chain.ReadOnlyError, c Change) string {
	if c.Compressors != nil || c.Codecs != nil {
		return fmt.Sprintf("leaves out %s, which can be read, but not written", e.Name)
	}
	return fmt.Sprintf("gets the default codecs, since its chunks are encoded anew and %s can be read, but not written", e.Name)
}

// isReadOnlySerializer reports whether a codec only decodes, and takes values. One that
// refuses the array's type is still no bytes codec, so the most usual type is tried too.
func (c catalog) isReadOnlySerializer(e chain.Entry) bool {
	return c.facts(e).ReadOnly && (c.Serializes(e, c.t, []int64{1}) || c.Serializes(e, dtype.Float32, []int64{1}))
}

// misplaced says what keeps a read-only serializer from meaning the same in both versions, after the
// given codecs, or returns "". v2 hands it bytes, which it takes for the array's own little-endian values.
func (c catalog) misplaced(e chain.Entry, before []chain.Entry, chunk []int64) string {
	for _, other := range before {
		endian, _ := other.Get("endian").Text()
		switch {
		case c.transposes(other) && c.facts(e).Effect != codec.Lossless: // its blocks may depend on the shape
			return "for transposed values"
		case other.Name == basic.BytesName && endian == "big":
			return "for big-endian values"
		case other.Name != basic.BytesName && !c.transposes(other):
			return fmt.Sprintf("after %q", other.ID())
		}
	}
	if !c.Serializes(e, c.t, chunk) {
		return fmt.Sprintf("for chunks of %s with the shape %v", c.t, chunk)
	}
	return ""
}

// checkV2Serializer fails if a read-only serializer would mean something else as a compressor of v2.
func (a *Spec) checkV2Serializer() error {
	c := a.catalog()
	if at := slices.IndexFunc(a.Codecs, c.isReadOnlySerializer); at >= 0 {
		if where := c.misplaced(a.Codecs[at], a.Codecs[:at], a.Chunks); where != "" {
			return lacking(fmt.Sprintf("the codec %q %s", a.Codecs[at].Name, where))
		}
	}
	return nil
}
