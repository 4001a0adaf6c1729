package element

import (
	"reflect"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

// An Order says which parts of a stored element are big-endian. The zero Order
// is little-endian throughout.
type Order struct{ swap *swap }

// A swap reverses each word of size bytes, or, if it has parts, treats those
// parts of each record of size bytes.
type swap struct {
	size  int
	parts []swapPart
}

type swapPart struct {
	from, to int
	swap     *swap
}

// BigEndian returns the order in which every part of t is big-endian. For a list
// it describes the items.
func BigEndian(t Type) Order {
	switch t.Kind() {
	case dtype.KindInt, dtype.KindUint, dtype.KindFloat, dtype.KindDatetime, dtype.KindTimedelta:
		if t.Size() > 1 {
			return Order{&swap{size: t.Size()}}
		}
	case dtype.KindFixedString:
		return Order{&swap{size: 4}}
	case dtype.KindComplex, dtype.KindList:
		return BigEndian(t.Elem())
	case dtype.KindStruct:
		var orders []Order
		for _, f := range t.Fields() {
			orders = append(orders, BigEndian(f.Type))
		}
		return structOrder(t, orders)
	}
	return Order{}
}

// structOrder combines the orders of t's fields.
func structOrder(t Type, orders []Order) Order {
	s := swap{size: t.Size()}
	for i, f := range t.Fields() {
		if !orders[i].IsLittle() {
			s.parts = append(s.parts, swapPart{f.Offset, f.Offset + f.Len()*f.Type.Size(), orders[i].swap})
		}
	}
	if s.parts == nil {
		return Order{}
	}
	return Order{&s}
}

// IsLittle reports whether stored elements are as they are in memory.
func (o Order) IsLittle() bool { return o.swap == nil }

// Uniform reports whether o is big-endian for elements of t. ok is false if some
// fields are and some are not.
func (o Order) Uniform(t Type) (big, ok bool) {
	big = !o.IsLittle() && reflect.DeepEqual(o, BigEndian(t))
	return big, big || o.IsLittle()
}

// Swap copies whole elements from src to dst, from order o to little-endian or
// back. The two are the same memory or do not overlap.
func (o Order) Swap(dst, src []byte) {
	if len(src) == 0 {
		return
	}
	dst = dst[:len(src)]
	if (o.swap == nil || o.swap.parts != nil) && &dst[0] != &src[0] {
		copy(dst, src)
		src = dst
	}
	if o.swap != nil {
		o.swap.apply(dst, src)
	}
}

// apply leaves alone the bytes of dst that belong to no part.
func (s *swap) apply(dst, src []byte) {
	if s.parts == nil {
		number.ReverseWords(dst, src, s.size)
		return
	}
	for i := 0; i+s.size <= len(src); i += s.size {
		for _, p := range s.parts {
			p.swap.apply(dst[i+p.from:i+p.to], src[i+p.from:i+p.to])
		}
	}
}

// field returns the order of one field of a struct.
func (o Order) field(f dtype.Field) Order {
	if o.swap == nil {
		return o
	}
	i, ok := slices.BinarySearchFunc(o.swap.parts, f.Offset, func(p swapPart, offset int) int { return p.from - offset })
	if !ok {
		return Order{}
	}
	return Order{o.swap.parts[i].swap}
}
