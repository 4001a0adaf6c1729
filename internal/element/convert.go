package element

import (
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element/number"
)

// Lossless reports whether every value of from is also one of to, so that
// Convert cannot fail on valid elements.
func Lossless(to, from Type) bool {
	switch {
	case to == from:
		return true
	case number.IsReal(to) && number.IsReal(from):
		return number.Of(to).HoldsAll(number.Of(from))
	case to.Kind() == dtype.KindComplex && isNumber(from):
		// A real number needs a zero for its imaginary part, which one type of floats lacks.
		hasZero := number.Of(to.Elem()).Nearest(0) == 0
		return Lossless(to.Elem(), number.Part(from)) && (hasZero || !number.IsReal(from))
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

// ToFloat64 sets dst to the nearest values to those of src, for statistics and
// pictures. A bool is 0 or 1, a time is its count, and NaT is NaN. Other types
// than these and the real numbers are an error, also when src is empty.
func ToFloat64(dst []float64, t Type, src Values) error {
	format := number.Of(t)
	if format == nil {
		return fmt.Errorf("the values of %s are not real numbers", t)
	}
	if err := sameLength(len(dst), Len(t, src)); err != nil {
		return err
	}
	format.CastTo(dtype.Float64)(buffer.Bytes(dst), src.Bytes)
	if number.IsTime(t) {
		for i, count := range buffer.As[int64](src.Bytes) {
			if count == dtype.NaT {
				dst[i] = math.NaN()
			}
		}
	}
	return nil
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
		return Copy
	case (isNumber(to) || to == dtype.Bool) && (isNumber(from) || from == dtype.Bool):
		return numberConverter(to, from)
	case IsText(to) && IsText(from):
		return stringConverter(to, from)
	case to.Kind() != from.Kind():
		return nil
	case number.IsTime(to):
		return timeConverter(to, from)
	case to.Kind() == dtype.KindList:
		return listConverter(to.Elem(), from.Elem())
	}
	return structConverter(to, from)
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

func numberConverter(to, from Type) converter {
	out, in := number.Of(number.Part(to)), number.Of(number.Part(from))
	if cast := in.CastTo(out.Type); cast != nil && number.IsReal(to) == number.IsReal(from) && Lossless(to, from) {
		return func(dst, src Values) error {
			cast(dst.Bytes, src.Bytes)
			return nil
		}
	}
	return elementwise(to, from, func(dst, src []byte) bool {
		if len(dst) == out.Size && len(src) == in.Size {
			return out.StoreExact(dst, 0, in.Load(src, 0))
		}
		re, im := in.LoadComplex(src)
		return storeComplex(out.StoreExact, dst, len(dst) > out.Size, re, im)
	})
}

// storeComplex sets one element, which needs two parts unless im is zero.
func storeComplex(store func([]byte, int, number.Value) bool, dst []byte, twoParts bool, re, im number.Value) bool {
	if twoParts {
		return store(dst, 0, re) && store(dst, 1, im)
	}
	return store(dst, 0, re) && im.Float() == 0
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
			s, err := Text(from, src, i)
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
		converters[i] = converterOf(p.to.Type, p.from.Type)
		if converters[i] == nil {
			return nil
		}
	}
	return func(dst, src Values) error {
		clear(dst.Bytes)
		for i := range Len(from, src) {
			out, in := At(to, dst, i), At(from, src, i)
			for j, p := range pairs {
				if err := converters[j](Values{Bytes: fieldBytes(out, p.to)}, Values{Bytes: fieldBytes(in, p.from)}); err != nil {
					return fmt.Errorf("field %q: %w", p.to.Name, err)
				}
			}
		}
		return nil
	}
}
