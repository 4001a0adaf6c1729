package hdf5

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// datatype reads a type that lies within depth others. The result is never nil.
func (c *cursor) datatype(depth int) *Type {
	first, flags := c.u8(), int(c.uint(3))
	version := first >> 4
	t := &Type{Class: Class(first & 15), Size: c.size(4)}
	switch {
	case version < 1 || version > 5:
		c.refuse("datatype version", version)
	case t.Class > Complex:
		c.refuse("datatype class", int(t.Class))
	case t.Size == 0:
		c.fail("has elements of no bytes")
	case depth > maxNesting:
		c.stop(fault.FixedLimit("the nesting of an HDF5 type", maxNesting))
	}
	if c.err != nil {
		return &Type{}
	}
	switch t.Class {
	case Integer, Bitfield:
		c.bitRange(t, flags)
		t.Signed = t.Class == Integer && flags&8 != 0
		t.Standard = t.Precision == 8*t.Size && t.Size <= 8 && log2(int64(t.Size)) >= 0
	case Float:
		c.float(t, flags)
	case Time:
		t.BigEndian, t.Precision = flags&1 != 0, c.u16()
	case String:
		c.text(t, flags)
	case Opaque:
		t.Tag = string(untilNull(c.bytes(flags & 0xff)))
	case Compound:
		c.fields(t, version, flags&0xffff, depth)
	case Reference:
		t.ObjectReference = flags&15 == 0
	case Enum:
		c.members(t, version, flags&0xffff, depth)
	case Sequence:
		c.sequence(t, flags, depth)
	case Array:
		c.array(t, version, depth)
	case Complex:
		const twoRectangularParts = 1
		if flags&7 != twoRectangularParts {
			c.refuse("form of complex numbers", flags&7)
		}
		c.numbersOf(t, Float, 2, depth)
	}
	return t
}

func (c *cursor) bitRange(t *Type, flags int) {
	t.BigEndian, t.Offset, t.Precision = flags&1 != 0, c.u16(), c.u16()
	if t.Precision == 0 || (t.Offset+t.Precision+7)/8 > t.Size {
		c.fail("has %d bits from bit %d on, in %d bytes", t.Precision, t.Offset, t.Size)
	}
}

func (c *cursor) float(t *Type, flags int) {
	const vaxOrder, impliedFirstBit = 1 << 6, 2
	c.bitRange(t, flags)
	exponentAt, exponent, mantissaAt, mantissa, bias := c.u8(), c.u8(), c.u8(), c.u8(), c.u32()
	signAt := flags >> 8 & 0xff
	ieeeExponent, known := map[int]int{2: 5, 4: 8, 8: 11}[t.Size]
	t.Signed = true
	t.Standard = known && t.Precision == 8*t.Size && flags&vaxOrder == 0 && flags>>4&3 == impliedFirstBit &&
		exponent == ieeeExponent && bias == 1<<(ieeeExponent-1)-1 &&
		mantissaAt == 0 && exponentAt == mantissa && signAt == mantissa+exponent && signAt == t.Precision-1
}

func (c *cursor) text(t *Type, flags int) {
	charset := flags >> 4 & 15
	t.Padding, t.UTF8 = Padding(flags&15), charset == 1
	if t.Padding > SpacePadded {
		c.refuse("string padding", t.Padding)
	} else if charset > 1 {
		c.refuse("character set", charset)
	}
}

// nameAlignment returns what the names of fields and members are padded to.
func nameAlignment(version int) int {
	if version < 3 {
		return 8
	}
	return 1
}

func (c *cursor) fields(t *Type, version, count, depth int) {
	offsetField := 4
	if version >= 3 {
		offsetField = bytesFor(uint64(t.Size))
	}
	for ; count > 0 && c.err == nil; count-- {
		field := Field{Name: c.name(nameAlignment(version)), Offset: c.size(offsetField)}
		var shape []int64
		if version == 1 {
			// Before there were array types, a field had a shape of its own.
			rank := c.u8()
			c.skip(11)
			if shape = c.numbers(4, 4); rank > len(shape) {
				c.fail("has a field with %d axes", rank)
			}
			shape = shape[:min(rank, len(shape))]
		}
		field.Type = c.datatype(depth + 1)
		if len(shape) > 0 {
			size := c.atMost(uint64(times(int64(field.Type.Size), shape...)), uint64(t.Size))
			field.Type = &Type{Class: Array, Size: int(size), Base: field.Type, Shape: shape}
		}
		t.Fields = append(t.Fields, field)
	}
	end := 0
	for _, field := range slices.SortedFunc(slices.Values(t.Fields), func(a, b Field) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if field.Offset < end || field.Type.Size == 0 || field.Type.Size > t.Size-field.Offset {
			c.fail("has no room for its field %q", field.Name)
		}
		end = field.Offset + field.Type.Size
	}
}

func (c *cursor) members(t *Type, version, count, depth int) {
	c.numbersOf(t, Integer, 1, depth)
	for ; count > 0 && c.err == nil; count-- {
		t.Members = append(t.Members, Member{Name: c.name(nameAlignment(version))})
	}
	for i := range t.Members {
		t.Members[i].Value = bytes.Clone(c.bytes(t.Size))
	}
}

// numbersOf reads the base of a type whose elements are count numbers of a class.
func (c *cursor) numbersOf(t *Type, class Class, count int64, depth int) {
	b := c.datatype(depth + 1)
	if b.Class != class || int64(t.Size) != count*int64(b.Size) {
		c.fail("makes a %v of %d bytes from a %v of %d", t.Class, t.Size, b.Class, b.Size)
	}
	t.Base, t.BigEndian, t.Signed, t.Offset, t.Precision, t.Standard = b, b.BigEndian, b.Signed, b.Offset, b.Precision, b.Standard
}

func (c *cursor) sequence(t *Type, flags, depth int) {
	base := c.datatype(depth + 1)
	switch kind := flags & 15; kind {
	case 0:
		t.Base = base
	case 1:
		t.Class = VarString
		c.text(t, flags>>4)
	default:
		c.refuse("kind of variable-length type", kind)
	}
	if t.Size != c.f.variableSize() {
		c.fail("has variable-length elements of %d bytes, instead of %d", t.Size, c.f.variableSize())
	}
}

func (c *cursor) array(t *Type, version, depth int) {
	rank := c.u8()
	if version < 3 {
		c.skip(3)
	}
	t.Shape = c.numbers(rank, 4)
	if version < 3 {
		c.skip(4 * rank) // an order of the axes, which was never used
	}
	t.Base = c.datatype(depth + 1)
	if times(int64(t.Base.Size), t.Shape...) != int64(t.Size) {
		c.fail("has %d bytes for an array of %v elements of %d", t.Size, t.Shape, t.Base.Size)
	}
}

func (c *cursor) numbers(count, size int) []int64 {
	out := make([]int64, count)
	for i := range out {
		out[i] = c.number(size)
	}
	return out
}
