package engine

import (
	"cmp"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// maxSpans bounds the work of telling a codec which bytes are wanted.
const maxSpans = 512

// decode reads regions from the bytes of one chunk.
func decode(c *chain.Chain, rs Regions, encoded []byte) error {
	s := &c.Steps[c.Core]
	if r := &rs[0]; len(rs) == 1 && r.Direct(s.Strides, s.Len) {
		return c.Deserialize(window(r.Values, s.Size, r.Base, s.Len), encoded)
	}
	if !s.Elementwise {
		values := scratch(s.Size, s.Len)
		defer release(values)
		if err := c.Deserialize(values, encoded); err != nil {
			return err
		}
		rs.takeFrom(values, s.Strides, 0, s.Size)
		return nil
	}
	from, to := rs.span(s.Strides)
	var spans func() []codec.Extent
	switch {
	case rs.count() > s.Len/2:
	case s.Identity || sparse(rs, to-from):
		spans = func() []codec.Extent { return wantedBytes(s, rs) }
	default: // scatter deserializes what lies between the elements too
		spans = func() []codec.Extent { return []codec.Extent{bytesOf(s, from, to)} }
	}
	data, err := c.Unwrap(encoded, nil, spans)
	if err != nil {
		return err
	}
	defer data.Release()
	return scatter(s, rs, window(dtype.Values{Bytes: data.Bytes}, s.Size, from, to-from).Bytes, from)
}

// wantedBytes returns disjoint extents, in order, that hold all selected elements.
func wantedBytes(s *chain.Step, rs Regions) (wanted []codec.Extent) {
	for i := range rs {
		rs[i].Spans(s.Strides, max(maxSpans/int64(len(rs)), 1), func(from, to int64) { wanted = append(wanted, bytesOf(s, from, to)) })
	}
	if len(rs) == 1 {
		return wanted
	}
	slices.SortFunc(wanted, func(a, b codec.Extent) int { return cmp.Compare(a.Offset, b.Offset) })
	merged := wanted[:1]
	for _, e := range wanted[1:] {
		if last := &merged[len(merged)-1]; e.Offset <= last.Offset+last.Length {
			last.Length = max(last.Length, e.Offset+e.Length-last.Offset)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// sparse reports whether so few of n elements are selected that they are better picked before they are deserialized.
func sparse(rs Regions, n int64) bool { return rs.count() <= n/4 }

// scatter reads regions from the bytes of an element-wise serializer, which start at element first.
func scatter(s *chain.Step, rs Regions, serialized []byte, first int64) error {
	values := dtype.Values{Bytes: serialized}
	switch n := int64(len(serialized) / s.Size); {
	case s.Identity:
	case sparse(rs, n):
		for i := range rs {
			if err := pick(s, &rs[i], values, first); err != nil {
				return err
			}
		}
		return nil
	default:
		values = scratch(s.Size, n)
		defer release(values)
		if err := s.Deserialize(values, serialized); err != nil {
			return err
		}
	}
	rs.takeFrom(values, s.Strides, first, s.Size)
	return nil
}

// pick is scatter for one region, of which it deserializes only the selected elements.
func pick(s *chain.Step, r *Region, serialized dtype.Values, first int64) error {
	if r.cached {
		return nil
	}
	packed := r.Packed()
	picked, values := scratch(s.Size, r.Len()), scratch(s.Size, r.Len())
	defer release(picked)
	defer release(values)
	nd.Copy(packed.InBuffer(picked), r.InArray(serialized, s.Strides, first), s.Size)
	if err := s.Deserialize(values, picked.Bytes); err != nil {
		return err
	}
	nd.Copy(r.InBuffer(r.Values), packed.InBuffer(values), s.Size)
	return nil
}

func bytesOf(s *chain.Step, from, to int64) codec.Extent {
	return codec.Extent{Offset: from * int64(s.Size), Length: (to - from) * int64(s.Size)}
}
