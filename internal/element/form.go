package element

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

// A form moves n elements to or from the n Go values that start at p.
type form struct {
	same   bool // the Go values are the elements, byte for byte or string for string
	toGo   func(p unsafe.Pointer, n int, src Values) error
	fromGo func(dst Values, p unsafe.Pointer, n int) error
}

func formOf(t Type, g reflect.Type, write bool) (form, error) {
	switch kind := t.Kind(); {
	case kind == dtype.KindInvalid:
		return form{}, errors.New("the data type is not set")
	case kind == dtype.KindBool, isNumber(t):
		if like, ok := numberLike(g); ok && (Lossless(like, t) && !write || write && (Lossless(t, like) || like == naturalNumber(t))) {
			f := convertedForm(t, like)
			f.same = t == like || !write && t.Size() == 1 && like.Size() == 1
			return f, nil
		}
	case number.IsTime(t):
		return temporalForm(t, g)
	case kind == dtype.KindRaw && holdsBytes(g, reflect.Array) && g.Len() == t.Size():
		return convertedForm(t, t), nil
	case IsText(t) && g.Kind() == reflect.String:
		f := stringForm[string](t)
		f.same = t.Size() == 0
		return f, nil
	case (IsText(t) && !isUnicode(t) || kind == dtype.KindRaw) && holdsBytes(g, reflect.Slice):
		return stringForm[[]byte](t), nil
	case kind == dtype.KindStruct && g.Kind() == reflect.Struct:
		return structForm(t, g, write)
	case kind == dtype.KindList && g.Kind() == reflect.Slice:
		return listForm(t.Elem(), g, write)
	}
	return form{}, errUse(t)
}

// holdsBytes reports whether g is a slice or an array of bytes, as kind says.
func holdsBytes(g reflect.Type, kind reflect.Kind) bool {
	return g.Kind() == kind && g.Elem().Kind() == reflect.Uint8
}

func errUse(t Type) error { return fmt.Errorf("use %s", goForm(t)) }

func goForm(t Type) string {
	switch t.Kind() {
	case dtype.KindDatetime, dtype.KindTimedelta:
		if !clockOf(t).absolute() {
			return "int64"
		} else if t.Kind() == dtype.KindDatetime {
			return "time.Time or int64"
		}
		return "time.Duration or int64"
	case dtype.KindString, dtype.KindFixedString:
		return "string"
	case dtype.KindBytes, dtype.KindFixedBytes:
		return "[]byte or string"
	case dtype.KindRaw:
		return "[" + strconv.Itoa(t.Size()) + "]byte or []byte"
	case dtype.KindStruct:
		return "a struct"
	case dtype.KindList:
		return "a slice of " + goForm(t.Elem())
	}
	return naturalNumber(t).String()
}

// naturalNumber returns the smallest type of t's kind that Go has and that holds t.
func naturalNumber(t Type) Type {
	switch kind := t.Kind(); {
	case kind == dtype.KindInt && t.Size() == 1:
		return dtype.Int8
	case kind == dtype.KindUint && t.Size() == 1:
		return dtype.Uint8
	case kind == dtype.KindFloat && t.Size() < 4:
		return dtype.Float32
	case kind == dtype.KindComplex && t.Size() < 8:
		return dtype.Complex64
	}
	return t
}

// numberLike returns the data type that has the layout of a Go bool or number.
func numberLike(g reflect.Type) (Type, bool) {
	name := g.Kind().String()
	switch kind := g.Kind(); {
	case kind == reflect.Int || kind == reflect.Uint:
		name += strconv.Itoa(g.Bits())
	case kind == reflect.Uintptr || kind > reflect.Complex128:
		return Type{}, false
	}
	t, err := dtype.Parse(name)
	return t, err == nil
}

// convertedForm is for Go values that have the layout of like.
func convertedForm(t, like Type) form {
	read, write := converterOf(like, t), converterOf(t, like)
	size := like.Size()
	return form{
		same: t == like,
		toGo: func(p unsafe.Pointer, n int, src Values) error {
			return read(Values{Bytes: unsafe.Slice((*byte)(p), n*size)}, src)
		},
		fromGo: func(dst Values, p unsafe.Pointer, n int) error {
			return write(dst, Values{Bytes: unsafe.Slice((*byte)(p), n*size)})
		},
	}
}

// formByElement makes a form of functions that treat element i.
func formByElement[G any](get func(src Values, i int) (G, error), put func(dst Values, i int, x G) error) form {
	return form{
		toGo: func(p unsafe.Pointer, n int, src Values) (err error) {
			out := unsafe.Slice((*G)(p), n)
			for i := 0; i < n && err == nil; i++ {
				out[i], err = get(src, i)
			}
			return err
		},
		fromGo: func(dst Values, p unsafe.Pointer, n int) error {
			for i, x := range unsafe.Slice((*G)(p), n) {
				if err := put(dst, i, x); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func stringForm[G string | []byte](t Type) form {
	return formByElement(
		func(src Values, i int) (G, error) {
			s, err := Text(t, src, i)
			return G(s), err
		},
		func(dst Values, i int, x G) error { return putString(t, dst, i, string(x)) })
}

func temporalForm(t Type, g reflect.Type) (form, error) {
	c := clockOf(t)
	switch {
	case g == reflect.TypeFor[time.Duration]():
		if c.absolute() && !c.calendar {
			nanoseconds, err := dtype.Timedelta("ns", 1)
			return convertedForm(t, nanoseconds), err
		}
	case g.Kind() == reflect.Int64:
		return convertedForm(t, t), nil
	case isTime(g) && c.absolute() && c.calendar:
		return formByElement(
			func(src Values, i int) (time.Time, error) { return getTime(t, c, At(t, src, i)) },
			func(dst Values, i int, x time.Time) error { return putTime(t, c, At(t, dst, i), x) }), nil
	}
	return form{}, errUse(t)
}

func isTime(g reflect.Type) bool {
	return g.Kind() == reflect.Struct && g.ConvertibleTo(reflect.TypeFor[time.Time]())
}

func getTime(t Type, c clock, b []byte) (time.Time, error) {
	count := int64(load(b))
	if count == dtype.NaT {
		return time.Time{}, nil
	}
	i, ok := c.instant(count)
	moment, inRange := i.time()
	// The first moment of the year 1 would be taken for NaT.
	if !ok || !inRange || i.attos%attosPerNano != 0 || moment.IsZero() {
		return time.Time{}, fmt.Errorf("time.Time cannot hold the %s value %s exactly; use int64", t, appendText(nil, t, b))
	}
	return moment, nil
}

func putTime(t Type, c clock, b []byte, x time.Time) error {
	count, ok := int64(dtype.NaT), true
	if !x.IsZero() {
		count, ok = c.count(instantOf(x))
	}
	if !ok {
		return fmt.Errorf("%s cannot hold %s exactly", t, x.Format(time.RFC3339Nano))
	}
	store(b, uint64(count))
	return nil
}

func listForm(item Type, g reflect.Type, write bool) (form, error) {
	inner, err := formOf(item, g.Elem(), write)
	if err != nil {
		return form{}, fmt.Errorf("for the items, %w", err)
	}
	return form{
		toGo: func(p unsafe.Pointer, n int, src Values) error {
			lists := reflect.SliceAt(g, p, n)
			for i, list := range src.Strings {
				items, length, err := listItems(item, list)
				if err != nil {
					return err
				}
				out := reflect.MakeSlice(g, length, length)
				if err := inner.toGo(out.UnsafePointer(), length, items); err != nil {
					return err
				}
				lists.Index(i).Set(out)
			}
			return nil
		},
		fromGo: func(dst Values, p unsafe.Pointer, n int) error {
			lists := reflect.SliceAt(g, p, n)
			for i := range n {
				in := lists.Index(i)
				items := Make(item, in.Len())
				if err := inner.fromGo(items, in.UnsafePointer(), in.Len()); err != nil {
					return err
				}
				dst.Strings[i] = string(items.Bytes)
			}
			return nil
		},
	}, nil
}
