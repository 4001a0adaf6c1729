package element

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

// Scalar returns x as one element of t. It is lenient in the way of Go's untyped
// constants: any number serves for a float and is rounded to the nearest, and any
// whole number in range serves for an integer or a count of time. Every NaN
// becomes the canonical one.
//
// Besides the Go forms of t, x may be a string that spells a number or a time as
// a fill value does, a map from the names of a struct's fields, or Values.
func Scalar(t Type, x any) (Values, error) {
	if t.Kind() == dtype.KindInvalid {
		return Values{}, errors.New("the data type is not set")
	}
	if v, ok := x.(Values); ok {
		if Len(t, v) != 1 || len(v.Bytes) != t.Size() {
			return Values{}, fmt.Errorf("the values are not one element of %s", t)
		}
		return Single(t, slices.Clone(At(t, v, 0))), nil
	}
	v := Make(t, 1)
	if err := putScalar(t, v, reflect.ValueOf(x)); err != nil {
		return Values{}, fmt.Errorf("cannot use the Go value %.40s of type %T as %s: %w", fmt.Sprint(x), x, t, err)
	}
	return v, nil
}

// putScalar sets dst, which is one element of zeros.
func putScalar(t Type, dst Values, x reflect.Value) error {
	if x.Kind() == reflect.Interface {
		x = x.Elem()
	}
	if !x.IsValid() {
		return errUse(t)
	}
	g := x.Type()
	kind := t.Kind()
	listed := g.Kind() == reflect.Slice || g.Kind() == reflect.Array
	switch {
	case IsText(t) && g.Kind() == reflect.String:
		return putString(t, dst, 0, x.String())
	case (IsText(t) || kind == dtype.KindRaw) && listed && g.Elem().Kind() == reflect.Uint8:
		b := make([]byte, x.Len())
		for i := range b {
			b[i] = byte(x.Index(i).Uint())
		}
		return putString(t, dst, 0, string(b))
	case kind == dtype.KindStruct:
		return putRecord(t, dst.Bytes, x)
	case kind == dtype.KindList && listed:
		items := Make(t.Elem(), x.Len())
		err := putArray(t.Elem(), []int{x.Len()}, items.Bytes, x)
		dst.Strings[0] = string(items.Bytes)
		return err
	case kind == dtype.KindDatetime && isTime(g):
		return putTime(t, clockOf(t), dst.Bytes, x.Convert(reflect.TypeFor[time.Time]()).Interface().(time.Time))
	case number.IsTime(t) && g == reflect.TypeFor[time.Duration]():
		f, err := temporalForm(t, g)
		if err != nil {
			return err
		}
		return f.fromGo(dst, first([]int64{x.Int()}), 1)
	case number.Of(number.Part(t)) != nil:
		return putNumber(t, dst.Bytes, x)
	}
	return errUse(t)
}

func putNumber(t Type, b []byte, x reflect.Value) error {
	var re, im number.Value
	switch {
	case x.Kind() == reflect.String:
		return fillParser{}.parseSpelled(t, b, x.String())
	case x.Kind() == reflect.Bool && t == dtype.Bool:
		if x.Bool() {
			re = number.Int{Abs: 1}.Value()
		}
	case x.CanInt():
		re = number.IntOf(x.Int()).Value()
	case x.CanUint():
		re = number.IntOf(x.Uint()).Value()
	case x.CanFloat():
		re = number.FloatValue(x.Float())
	case x.CanComplex():
		re, im = number.FloatValue(real(x.Complex())), number.FloatValue(imag(x.Complex()))
	default:
		return errUse(t)
	}
	part := number.Of(number.Part(t))
	store := part.StoreExact
	if part.IsFloat {
		store = func(dst []byte, i int, v number.Value) bool { return part.Store(dst, i, v, number.Rule{}) }
	}
	if !storeComplex(store, b, len(b) > part.Size, re, im) {
		return errors.New("the type has no such value")
	}
	return nil
}

func putRecord(t Type, b []byte, x reflect.Value) error {
	values := map[string]reflect.Value{}
	switch g := x.Type(); {
	case g.Kind() == reflect.Struct:
		members, err := matchFields(t, g, true)
		if err != nil {
			return err
		}
		for _, m := range members {
			values[m.stored.Name] = x.FieldByIndex(m.field.Index)
		}
	case g.Kind() == reflect.Map && g.Key().Kind() == reflect.String:
		for name, value := range x.Seq2() {
			values[name.String()] = value
		}
	default:
		return errUse(t)
	}
	for _, f := range t.Fields() {
		value, ok := values[f.Name]
		if !ok && isPadding(f) {
			continue
		} else if !ok {
			return fmt.Errorf("it lacks the field %q", f.Name)
		}
		if err := putArray(f.Type, f.Shape, fieldBytes(b, f), value); err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
		delete(values, f.Name)
	}
	if len(values) > 0 {
		return errors.New("it has fields that the type lacks")
	}
	return nil
}

func putArray(t Type, shape []int, b []byte, x reflect.Value) error {
	if len(shape) == 0 {
		return putScalar(t, Values{Bytes: b}, x)
	}
	if x.Kind() == reflect.Interface {
		x = x.Elem()
	}
	if x.Kind() != reflect.Slice && x.Kind() != reflect.Array || x.Len() != shape[0] {
		return fmt.Errorf("use an array of %d", shape[0])
	}
	for i := range x.Len() {
		size := len(b) / x.Len()
		if err := putArray(t, shape[1:], b[i*size:][:size], x.Index(i)); err != nil {
			return err
		}
	}
	return nil
}
