package element

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
)

// Lossless reports whether every value of from is also one of to, so that
// Convert cannot fail on valid elements.
func Lossless(to, from Type) bool {
	switch {
	case to == from:
		return true
	case isReal(to) && isReal(from):
		return numericOf(to).holds(numericOf(from))
	case to.Kind() == dtype.KindComplex && isNumber(from):
		if isReal(from) { // the imaginary part needs a zero
			return Lossless(to.Elem(), from) && numericOf(to.Elem()).format.family != powerOfTwo
		}
		return Lossless(to.Elem(), from.Elem())
	case to.Kind() == dtype.KindString:
		return from.Kind() == dtype.KindFixedString
	case to.Kind() == dtype.KindBytes:
		return from.Kind() == dtype.KindFixedBytes
	case to.Kind() != from.Kind():
		return false
	case IsText(to):
		return to.Size() >= from.Size()
	case to.Kind() == dtype.KindList:
		return Lossless(to.Elem(), from.Elem())
	}
	pairs, ok := pairFields(to, from)
	return ok && !slices.ContainsFunc(pairs, func(p fieldPair) bool { return !Lossless(p.to.Type, p.from.Type) })
}

// Convert sets dst to the values of src. The two have the same length and do not
// overlap. It fails, leaving dst partly set, on a value that to cannot hold exactly.
//
// Numbers and bools convert among themselves, as do text and byte strings, times
// of one kind, lists, and structs whose fields have the same names and shapes.
func Convert(to Type, dst Values, from Type, src Values) error {
	convert := converterOf(to, from)
	if convert == nil {
		return fmt.Errorf("cannot convert %s to %s", from, to)
	}
	if err := sameLength(Len(to, dst), Len(from, src)); err != nil {
		return err
	}
	return convert(dst, src)
}

func sameLength(dst, src int) error {
	if dst != src {
		return fmt.Errorf("there are %d values for %d elements", src, dst)
	}
	return nil
}

// A converter works on equal numbers of elements.
type converter func(dst, src Values) error

// converterOf returns nil if the types have nothing in common.
func converterOf(to, from Type) converter {
	switch {
	case to == from:
		return copyValues
	case (isNumber(to) || to == dtype.Bool) && (isNumber(from) || from == dtype.Bool):
		return numberConverter(to, from)
	case IsText(to) && IsText(from):
		return stringConverter(to, from)
	case to.Kind() != from.Kind():
		return nil
	case isTemporal(to):
		return timeConverter(to, from)
	case to.Kind() == dtype.KindList:
		return listConverter(to.Elem(), from.Elem())
	}
	return structConverter(to, from)
}

func copyValues(dst, src Values) error {
	copy(dst.Bytes, src.Bytes)
	copy(dst.Strings, src.Strings)
	return nil
}

// elementwise makes a converter of a function that reports whether it was exact.
func elementwise(to, from Type, convert func(dst, src []byte) bool) converter {
	toSize, fromSize := to.Size(), from.Size()
	return func(dst, src Values) error {
		for d, s := dst.Bytes, src.Bytes; len(s) >= fromSize; d, s = d[toSize:], s[fromSize:] {
			if !convert(d[:toSize], s[:fromSize]) {
				return fmt.Errorf("%s cannot hold the %s value %s exactly", to, from, appendText(nil, from, s[:fromSize]))
			}
		}
		return nil
	}
}

// partOf returns the type of a complex number's parts, or t.
func partOf(t Type) Type {
	if t.Kind() == dtype.KindComplex {
		return t.Elem()
	}
	return t
}

func numberConverter(to, from Type) converter {
	toPart, fromPart := partOf(to), partOf(from)
	if (toPart == to) == (fromPart == from) && Lossless(to, from) {
		if cast := castOf(toPart, fromPart); cast != nil {
			return func(dst, src Values) error {
				cast(dst.Bytes, src.Bytes)
				return nil
			}
		}
	}
	out, in := numericOf(toPart), numericOf(fromPart)
	toSize, fromSize := toPart.Size(), fromPart.Size()
	return elementwise(to, from, func(dst, src []byte) bool {
		var imaginary number
		if len(src) > fromSize {
			imaginary = in.get(src[fromSize:])
		}
		exact := out.put(dst[:toSize], in.get(src[:fromSize]))
		if len(dst) > toSize {
			return exact && out.put(dst[toSize:], imaginary)
		}
		return exact && imaginary.float == 0
	})
}

func timeConverter(to, from Type) converter {
	out, in := clockOf(to), clockOf(from)
	return elementwise(to, from, func(dst, src []byte) bool {
		count, ok := out.recount(int64(load(src)), in)
		store(dst, uint64(count))
		return ok
	})
}

func stringConverter(to, from Type) converter {
	return func(dst, src Values) error {
		for i := range Len(from, src) {
			s, err := getString(from, src, i)
			if err == nil {
				err = putString(to, dst, i, s)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func listConverter(to, from Type) converter {
	convert := converterOf(to, from)
	if convert == nil {
		return nil
	}
	return func(dst, src Values) error {
		for i, list := range src.Strings {
			in, n, err := listItems(from, list)
			if err != nil {
				return err
			}
			out := Make(to, n)
			if err := convert(out, in); err != nil {
				return err
			}
			dst.Strings[i] = string(out.Bytes)
		}
		return nil
	}
}

// listItems returns the items of a list, which must not be changed, and their number.
func listItems(item Type, list string) (Values, int, error) {
	if len(list)%item.Size() != 0 {
		return Values{}, 0, fmt.Errorf("a list of %s cannot have %d bytes", item, len(list))
	}
	return Values{Bytes: stringBytes(list)}, len(list) / item.Size(), nil
}

type fieldPair struct{ to, from dtype.Field }

// pairFields matches the fields of two structs by name. Only padding may be left over.
func pairFields(to, from Type) ([]fieldPair, bool) {
	sources := map[string]dtype.Field{}
	for _, f := range from.Fields() {
		sources[f.Name] = f
	}
	var pairs []fieldPair
	for _, f := range to.Fields() {
		source, ok := sources[f.Name]
		if !ok && isPadding(f) {
			continue
		}
		if !ok || !slices.Equal(f.Shape, source.Shape) {
			return nil, false
		}
		pairs = append(pairs, fieldPair{f, source})
		delete(sources, f.Name)
	}
	for _, f := range sources {
		if !isPadding(f) {
			return nil, false
		}
	}
	return pairs, pairs != nil
}

func structConverter(to, from Type) converter {
	pairs, ok := pairFields(to, from)
	if !ok {
		return nil
	}
	converters := make([]converter, len(pairs))
	for i, p := range pairs {
		if converters[i] = converterOf(p.to.Type, p.from.Type); converters[i] == nil {
			return nil
		}
	}
	return func(dst, src Values) error {
		clear(dst.Bytes)
		for i := range Len(from, src) {
			out, in := at(to, dst, i), at(from, src, i)
			for j, p := range pairs {
				if err := converters[j](Values{Bytes: fieldBytes(out, p.to)}, Values{Bytes: fieldBytes(in, p.from)}); err != nil {
					return fmt.Errorf("field %q: %w", p.to.Name, err)
				}
			}
		}
		return nil
	}
}
