// Package dtype describes the type of an array's elements, whichever version of
// Zarr stores them.
//
// A [Type] has no byte order: in memory every element of a fixed size is packed
// and little-endian, and storing it otherwise is the business of a codec. The
// common types are variables of this package. [Parse] gives the rest by name,
// such as "int4", "float8_e4m3fn" and "complex_bfloat16".
//
// # Go forms
//
// Each type is read into and written from these Go types, and named types that
// are defined by them:
//
//	bool                     bool
//	integers                 int8 to uint64; int8 and uint8 for the narrower ones
//	floats                   float32, float64; float32 for the narrower ones
//	complex numbers          complex64, complex128
//	datetime64               time.Time, or int64 for the count of units
//	timedelta64              time.Duration, or int64 for the count of units
//	text                     string
//	byte strings             []byte or string
//	raw bits                 [N]byte or []byte
//	structs                  a struct, with arrays for sub-arrays
//	lists                    a slice
//
// A number also converts where no value can change, such as int16 into float64.
// A struct's fields are matched by a `zarr:"name"` tag, or else by name without
// regard to case; `zarr:"-"` leaves a Go field out. A read may leave some of the
// stored fields out, and a write may not.
//
// [NaT] is the zero time.Time, and time.Duration(NaT). A value that its
// destination cannot hold exactly is an error.
package dtype

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
	"unique"

	"github.com/zarr/zarr/internal/base/fault"
)

// A Type is a data type. Equal types are equal under ==. The zero Type is invalid.
type Type struct {
	h unique.Handle[description]
}

type description struct {
	kind   Kind
	name   string // of a type without parameters
	size   int
	bits   int // where fewer than 8*size
	depth  int
	unit   string
	scale  int
	elem   Type
	fields unique.Handle[fieldList]
}

// A fieldList is linked because a slice is not comparable.
type fieldList struct {
	name  string
	typ   Type
	rank  int
	shape [maxFieldRank]int32
	next  unique.Handle[fieldList]
}

func (d description) intern() Type { return Type{unique.Make(d)} }

func (t Type) describe() description {
	if t == (Type{}) {
		return description{}
	}
	return t.h.Value()
}

// A Kind is a family of types.
type Kind uint8

// The kinds of type. KindString, KindBytes and KindList have variable length.
const (
	KindInvalid     Kind = iota
	KindBool             // one byte, 0 or 1
	KindInt              // int2 and int4 take one byte, sign-extended
	KindUint             // uint2 and uint4 take one byte
	KindFloat            // at least one byte, with unused upper bits clear
	KindComplex          // two floats
	KindDatetime         // an int64 count of units since 1970
	KindTimedelta        // an int64 count of units
	KindRaw              // bytes without a meaning
	KindFixedBytes       // bytes, padded with zeros
	KindFixedString      // UTF-32 text, padded with zeros
	KindStruct           // fields without padding
	KindString           // UTF-8 text
	KindBytes            // bytes
	KindList             // items of a fixed size, packed
)

// NaT ("not a time") is the count that marks a missing datetime or timedelta.
const NaT = math.MinInt64

// Limits keep a few bytes of metadata from demanding gigabytes or a deep stack.
const (
	maxSize      = 64 << 20
	maxDepth     = 32
	maxFieldRank = 16
)

// The common types.
var (
	Bool       = named("bool")
	Int8       = named("int8")
	Int16      = named("int16")
	Int32      = named("int32")
	Int64      = named("int64")
	Uint8      = named("uint8")
	Uint16     = named("uint16")
	Uint32     = named("uint32")
	Uint64     = named("uint64")
	Float16    = named("float16")
	BFloat16   = named("bfloat16")
	Float32    = named("float32")
	Float64    = named("float64")
	Complex64  = named("complex64")
	Complex128 = named("complex128")
	String     = named("string")
	Bytes      = named("bytes")
)

// Raw returns the type of size bytes without a meaning: Zarr's "r<bits>" and NumPy's "V".
func Raw(size int) (Type, error) { return sized(KindRaw, size, 1) }

// FixedBytes returns the type of byte strings of at most length bytes: NumPy's "S".
func FixedBytes(length int) (Type, error) { return sized(KindFixedBytes, length, 1) }

// FixedString returns the type of text of at most length code points: NumPy's "U".
func FixedString(length int) (Type, error) { return sized(KindFixedString, length, 4) }

func sized(kind Kind, length, width int) (Type, error) {
	if length < 1 {
		return Type{}, fmt.Errorf("the length of a data type has to be positive, not %d", length)
	}
	if length > maxSize/width {
		return Type{}, errTooLarge()
	}
	return description{kind: kind, size: length * width}.intern(), nil
}

func errTooLarge() error { return fault.FixedLimit("the size of an element", maxSize) }
func errTooDeep() error  { return fault.FixedLimit("the nesting of a data type", maxDepth) }

// Datetime returns the type of moments, counted since 1970 in steps of scale
// units. The unit is one of Y, M, W, D, h, m, s, ms, us, ns, ps, fs, as and generic.
func Datetime(unit string, scale int) (Type, error) { return temporal(KindDatetime, unit, scale) }

// Timedelta returns the type of durations, with the units of [Datetime].
func Timedelta(unit string, scale int) (Type, error) { return temporal(KindTimedelta, unit, scale) }

func temporal(kind Kind, unit string, scale int) (Type, error) {
	switch unit {
	case "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic":
	case "\u03bcs", "\u00b5s":
		unit = "us"
	default:
		return Type{}, fmt.Errorf("%q is not a unit of time", unit)
	}
	if scale < 1 || scale > math.MaxInt32 {
		return Type{}, fmt.Errorf("the scale factor has to be from 1 to %d, not %d", math.MaxInt32, scale)
	}
	return description{kind: kind, size: 8, unit: unit, scale: scale}.intern(), nil
}

// List returns the type of lists of any length, as numcodecs' vlen-array stores
// them. The items have a fixed size.
func List(item Type) (Type, error) {
	d := item.describe()
	if d.size == 0 {
		return Type{}, fmt.Errorf("the items of a list need a fixed size, which %s lacks", item)
	}
	if d.depth >= maxDepth {
		return Type{}, errTooDeep()
	}
	return description{kind: KindList, elem: item, depth: d.depth + 1}.intern(), nil
}

// A Field is one member of a struct.
type Field struct {
	Name string
	Type Type

	// Shape makes the field an array of Type, in C order. Only Zarr v2 can store one.
	Shape []int

	// Offset is the field's place in an element, in bytes. Struct ignores it.
	Offset int
}

// Len returns the number of values in the field: 1, unless it has a Shape.
func (f Field) Len() int {
	n := 1
	for _, length := range f.Shape {
		n *= length
	}
	return n
}

// Struct returns the type of records with the given fields, which have distinct
// names and types of a fixed size.
func Struct(fields ...Field) (Type, error) {
	if len(fields) == 0 {
		return Type{}, errors.New("a struct needs at least one field")
	}
	d := description{kind: KindStruct}
	seen := make(map[string]bool, len(fields))
	for _, f := range slices.Backward(fields) {
		if f.Name == "" || seen[f.Name] || !utf8.ValidString(f.Name) {
			return Type{}, fmt.Errorf("the field name %q is empty, repeated or not UTF-8", f.Name)
		}
		seen[f.Name] = true
		size, err := f.size()
		if err != nil {
			return Type{}, fmt.Errorf("field %q: %w", f.Name, err)
		}
		d.size += size
		if d.size > maxSize {
			return Type{}, errTooLarge()
		}
		d.depth = max(d.depth, f.Type.describe().depth+1)
		link := fieldList{name: f.Name, typ: f.Type, rank: len(f.Shape), next: d.fields}
		for i, length := range f.Shape {
			link.shape[i] = int32(length)
		}
		d.fields = unique.Make(link)
	}
	if d.depth > maxDepth {
		return Type{}, errTooDeep()
	}
	return d.intern(), nil
}

func (f Field) size() (int, error) {
	size := f.Type.Size()
	if size == 0 {
		return 0, fmt.Errorf("a field needs a fixed size, which %s lacks", f.Type)
	}
	if len(f.Shape) > maxFieldRank {
		return 0, fault.FixedLimit("the rank of a field", maxFieldRank)
	}
	for _, length := range f.Shape {
		if length < 1 {
			return 0, fmt.Errorf("the shape %v has a length that is not positive", f.Shape)
		}
		if length > maxSize/size {
			return 0, errTooLarge()
		}
		size *= length
	}
	return size, nil
}

// Kind returns the family that t belongs to.
func (t Type) Kind() Kind { return t.describe().kind }

// Size returns the bytes that an element takes in memory, or 0 if its length varies.
func (t Type) Size() int { return t.describe().size }

// Bits returns how many bits of an element carry its value: 8 times its Size,
// except for bool and the numbers that are narrower than a byte.
func (t Type) Bits() int {
	if bits := t.describe().bits; bits != 0 {
		return bits
	}
	return 8 * t.Size()
}

// Unit returns the unit and scale factor of a datetime or timedelta, and "", 0
// for any other type.
func (t Type) Unit() (unit string, scale int) {
	d := t.describe()
	return d.unit, d.scale
}

// Elem returns the type of a list's items or of a complex number's parts, and
// the zero Type for any other.
func (t Type) Elem() Type { return t.describe().elem }

// Fields returns the fields of a struct, in order, and nil for any other type.
func (t Type) Fields() []Field {
	var fields []Field
	offset := 0
	for h := t.describe().fields; h != (unique.Handle[fieldList]{}); {
		link := h.Value()
		f := Field{Name: link.name, Type: link.typ, Offset: offset}
		for _, length := range link.shape[:link.rank] {
			f.Shape = append(f.Shape, int(length))
		}
		fields = append(fields, f)
		offset += f.Len() * f.Type.Size()
		h = link.next
	}
	return fields
}

// Values holds elements of a type that is known only at run time, in C order.
type Values struct {
	// Bytes holds elements of a fixed size, packed and little-endian.
	Bytes []byte

	// Strings holds elements of variable length, one each.
	Strings []string
}
