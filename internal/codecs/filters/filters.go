// Package filters implements the filters of numcodecs: delta, fixedscaleoffset,
// quantize, bitround, packbits, astype and categorize.
//
// Each factory gives an array codec before the serializer, as in Zarr v3, and a
// bytes codec after it, as in v2. The results have NumPy's bits, except that a value
// which NumPy would overflow or drop is an error on encoding, and so is a fill value
// that would come back as another.
package filters

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// A view is a NumPy data type, as which a filter sees a buffer.
type view struct {
	dtype.Type
	order  element.Order
	format *number.Format // nil unless it is a real number or a time
}

func viewOf(t dtype.Type, big bool) view {
	v := view{Type: t}
	if t != dtype.Bool {
		v.format = number.Of(t)
	}
	if big {
		v.order = element.BigEndian(t)
	}
	return v
}

func readView(s *settings.Reader, name string, fallback view) view {
	text := s.Text(name, "")
	if text == "" {
		return fallback
	}
	t, err := dtype.Parse(text)
	if _, builtIn := element.NumPyCode(t); err != nil || !builtIn {
		s.Fail(name, "a NumPy data type of a fixed size")
		return fallback
	}
	return viewOf(t, strings.HasPrefix(text, ">"))
}

// A mapping turns each element into one of another type. Both sides are little-endian.
type mapping interface {
	encode(dst, src []byte) error
	decode(dst, src []byte) error
}

// sides describes the input and the output of a mapping.
type sides struct {
	from, to view
	fill     []byte // nil if the input is not seen as the type of the fill value

	// fillWraps lets the fill value overflow, since it comes back all the same.
	fillWraps bool

	elementwise, encodeOnly bool
	exact                   bool // it gives back any bytes
}

// readSides reads the two settings that name the data types.
func readSides(s *settings.Reader, in codec.Spec, from, to string) sides {
	// zarr-python supplies the first in v3, where no byte order is uncertain.
	if in.Serialized {
		s.Require(from)
	}
	d := sides{from: readView(s, from, viewOf(in.Type, false))}
	d.to = readView(s, to, d.from)
	if in.Type.Size() == d.from.Size() && len(in.Fill.Bytes) == d.from.Size() {
		d.fill = in.Fill.Bytes
	}
	// zarr-python converts the decoded values, which keeps the bits of integers only.
	own := viewOf(in.Type, false)
	if !in.Serialized && in.Type != d.from.Type && (!own.isInt() || !d.from.isInt() || d.fill == nil) {
		s.Fail(from, "the type of the values, "+in.Type.String())
	}
	return d
}

func (v view) isInt() bool   { return v.format != nil && !v.format.IsFloat }
func (v view) isFloat() bool { return v.format != nil && v.format.IsFloat }

// requireNumbers fails unless both sides are real numbers.
func (d *sides) requireNumbers(s *settings.Reader) {
	if d.from.format == nil {
		s.Fail("dtype", "a type of integers or floats")
	}
	if d.to.format == nil {
		s.Fail("astype", "a type of integers or floats")
	}
}

func (d *sides) isFill(src []byte, i int) bool {
	return d.fill != nil && bytes.Equal(src[i*len(d.fill):][:len(d.fill)], d.fill)
}

// overflow returns the error for element i, or nil if that does no harm.
func (d *sides) overflow(src []byte, i int) error {
	isFill := d.isFill(src, i)
	if isFill && d.fillWraps {
		return nil
	}
	text := element.AppendText(nil, d.from.Type, dtype.Values{Bytes: src}, i)
	if isFill {
		return fmt.Errorf("the fill value %s, which unwritten elements hold too, cannot be stored as %s", text, d.to.Type)
	}
	return fmt.Errorf("%s cannot be stored as %s", text, d.to.Type)
}

// tryFill returns the fill value as NumPy encodes it, and what is lost if it does not come back.
func (d *sides) tryFill(m mapping) (encoded []byte, lost element.LostMark) {
	encoded = make([]byte, d.to.Size())
	if d.fill == nil {
		return encoded, lost
	}
	d.fillWraps = true
	back := make([]byte, len(d.fill)) // shows whether either of these failed
	_ = m.encode(encoded, d.fill)
	_ = m.decode(back, encoded)
	d.fillWraps = d.elementwise && element.Same(d.from.Type, d.fill, back)
	if d.elementwise {
		lost = element.MarkLost(d.from.Type, d.fill, back)
	}
	return encoded, lost
}

// A filter is a bound mapping. It refuses the fill value where that would not come back.
type filter struct {
	mapping
	lostFill element.LostMark
	traits   codec.Traits
}

func (f *filter) Traits() codec.Traits { return f.traits }

func (f *filter) encode(dst, src []byte) error {
	if err := f.lostFill.Check(src); err != nil {
		return err
	}
	return f.mapping.encode(dst, src)
}

// bind returns m, which holds d, as the kind of codec that its place demands.
func (d *sides) bind(m mapping, in codec.Spec, env codec.Env) (codec.Codec, error) {
	fill, lost := d.tryFill(m)
	f := &filter{m, lost, codec.Traits{
		Output:      codec.Spec{Type: d.to.Type, Shape: in.Shape, Fill: dtype.Values{Bytes: fill}},
		EncodeOnly:  d.encodeOnly && d.from.Type == d.to.Type,
		MayRefuse:   !d.exact,
		EncodesEach: d.elementwise && in.Type.Size() == d.from.Size(),
	}}
	if in.Serialized {
		return d.bindBytes(f, in, env)
	}
	// zarr-python hands the fill value on without encoding it, and that is what an
	// absent cell of a following shard stands for.
	if d.from.format != nil && d.to.format != nil {
		_ = convert(d.to.format, fill, d.from.format, d.fill, tolerate)
	}
	back := make([]byte, len(d.fill))
	f.traits.Elementwise = d.elementwise && m.decode(back, fill) == nil && bytes.Equal(back, d.fill)
	return &onValues{f}, nil
}

// onValues is a filter before the serializer.
type onValues struct{ *filter }

func (c *onValues) EncodeValues(dst, src dtype.Values) error { return c.encode(dst.Bytes, src.Bytes) }
func (c *onValues) DecodeValues(dst, src dtype.Values) error { return c.decode(dst.Bytes, src.Bytes) }

// onBytes is a filter after the serializer.
type onBytes struct {
	*filter
	from, to view
	size     bounds.Size

	// foreign says that the bytes are not the numbers that the filter takes them for,
	// so that rounding those would make anything of the values.
	foreign bool
}

func (d *sides) bindBytes(f *filter, in codec.Spec, env codec.Env) (codec.Codec, error) {
	size, err := bounds.Of(in, env)
	if err != nil {
		return nil, err
	}
	from, to := int64(d.from.Size()), int64(d.to.Size())
	if in.Exact && in.MaxSize%from != 0 {
		return nil, errPartial(in.MaxSize, d.from)
	}
	count := int64(size.Max()) / from
	if count > env.MaxChunk()/to {
		if in.Exact && to > from {
			return nil, fault.Limit("the filtered chunk", env.MaxChunk())
		}
		count = min(count, max(in.MaxSize, env.MaxChunk())/to)
	}
	f.traits.Output = f.traits.Output.Bytes(count*to, in.Exact)
	if !d.to.order.IsLittle() {
		// The hint keeps its size, but nothing may take the bytes for little-endian numbers.
		f.traits.Output.Type, _ = dtype.Raw(d.to.Size())
	}
	f.traits.EncodeOnly = f.traits.EncodeOnly && d.from.order.IsLittle() == d.to.order.IsLittle()
	return &onBytes{f, d.from, d.to, size, !d.exact && !d.from.suits(in.Type)}, nil
}

// suits reports whether bytes that hold elements of t can be seen as v. Raw bytes are what
// a filter with big-endian output hands on.
func (v view) suits(t dtype.Type) bool {
	switch {
	case t.Kind() == dtype.KindComplex && t.Elem() == v.Type:
		return true
	case t.Kind() == dtype.KindRaw, viewOf(t, false).isInt() && v.isInt():
		return t.Size() == v.Size()
	}
	return t == v.Type
}

func errPartial(size int64, v view) error {
	return fmt.Errorf("%d bytes are not a whole number of elements of %s", size, v.Type)
}

func (c *onBytes) Encode(dst, src []byte) ([]byte, error) {
	dst, err := apply(c.encode, c.to, dst, c.from, src)
	if err != nil || !c.foreign {
		return dst, err
	}
	if back, err := apply(c.decode, c.from, nil, c.to, dst); err != nil || !bytes.Equal(back, src) {
		return nil, fmt.Errorf("it takes the values for %s, which they are not, and would change them", c.from.Type)
	}
	return dst, nil
}

func (c *onBytes) Decode(dst, src []byte) ([]byte, error) {
	if err := c.size.Check(uint64(len(src)/c.to.Size()) * uint64(c.from.Size())); err != nil {
		return nil, err
	}
	return apply(c.decode, c.from, dst, c.to, src)
}

func apply(do func(dst, src []byte) error, to view, dst []byte, from view, src []byte) ([]byte, error) {
	if len(src)%from.Size() != 0 {
		return nil, errPartial(int64(len(src)), from)
	}
	if len(src) == 0 {
		return dst, nil
	}
	if !from.order.IsLittle() {
		swapped := buffer.Get(len(src))
		defer buffer.Put(swapped)
		from.order.Swap(swapped, src)
		src = swapped
	}
	size := len(src) / from.Size() * to.Size()
	dst = slices.Grow(dst, size)[:size]
	if err := do(dst, src); err != nil {
		return nil, err
	}
	to.order.Swap(dst, dst)
	return dst, nil
}
