package zarr

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A selection is indices that have been applied to an array.
type selection struct {
	*core.Array
	picks index.Picks
	count int
}

func (a *Array) selection(ctx context.Context, write bool, where []Index) (s selection, err error) {
	t, err := terms(where)
	if err != nil {
		return s, err
	}
	if write {
		s.Array, err = a.core().Writable(ctx)
	} else {
		s.Array, err = a.core().Readable()
	}
	if err == nil {
		s.picks, s.count, err = s.Select(t)
	}
	return s, err
}

// Read returns the selected values, in C order. T is a Go form of the array's type, which
// the package dtype lists, or one that holds all of its values: float64 for int16.
func Read[T any](ctx context.Context, a *Array, where ...Index) ([]T, error) {
	return read(ctx, a, where, func(n int) ([]T, error) { return buffer.MakeResident[T](n), nil })
}

// ReadInto is [Read] into dst, which has the length of the selection. It overwrites all
// of dst. After an error, dst holds anything.
func ReadInto[T any](ctx context.Context, a *Array, dst []T, where ...Index) error {
	_, err := read(ctx, a, where, func(n int) ([]T, error) {
		if n != len(dst) {
			return nil, errBufferLength(len(dst), n)
		}
		return dst, nil
	})
	return err
}

func errBufferLength(has, needs int) error {
	return fmt.Errorf("the buffer has %d elements, but the selection has %d", has, needs)
}

func read[T any](ctx context.Context, a *Array, where []Index, room func(n int) ([]T, error)) ([]T, error) {
	s, err := a.selection(ctx, false, where)
	if err != nil {
		return nil, err
	}
	binding, err := element.ForRead[T](s.Type)
	if err != nil {
		return nil, err
	}
	dst, err := room(s.count)
	if err != nil {
		return nil, err
	}
	values, direct := binding.View(dst)
	if !direct {
		values = element.Make(s.Type, s.count)
	}
	if err = s.Read(ctx, s.picks, values); err == nil && !direct {
		err = binding.ToGo(dst, values)
	}
	if err != nil {
		return nil, err
	}
	return dst, nil
}

// Write stores values, in C order, in the selected elements. T is a Go form of the array's
// type, or one whose values it holds.
//
// Each stored object changes atomically, and no other writer's update is lost. A value that
// the type or a built-in codec refuses changes nothing. After any other error, some objects
// may be new and others old.
//
// Part of an object is changed by rewriting all of it, so pass many small changes to [WriteMany].
// Goroutines that wait for the same object of one handle commit together. The store then sees the
// context values of one of them, so open a handle for each caller that it has to tell apart. A writer
// whose context ends during such a commit returns when that has ended.
func Write[T any](ctx context.Context, a *Array, values []T, where ...Index) error {
	s, err := a.selection(ctx, true, where)
	if err != nil {
		return err
	}
	src, err := fromGo(s.Type, values)
	if err != nil {
		return err
	}
	return s.WriteChecked(ctx, s.picks, src)
}

func fromGo[T any](t dtype.Type, values []T) (dtype.Values, error) {
	binding, err := element.ForWrite[T](t)
	if err != nil {
		return dtype.Values{}, err
	}
	if src, direct := binding.View(values); direct {
		return src, nil
	}
	src := element.Make(t, len(values))
	return src, binding.FromGo(src, values)
}

// countedFromGo is fromGo for a call that takes its length from the number of values. There
// nothing would show that the raw bytes of wider elements were taken for a number each.
func countedFromGo[T any](t dtype.Type, values []T) (dtype.Values, error) {
	if reflect.TypeFor[T]().Kind() == reflect.Uint8 && t.Size() > 1 {
		return dtype.Values{}, fmt.Errorf("each byte would become one element of %s: pass little-endian raw bytes as "+
			"dtype.Values{Bytes: b} to Array.AppendValues or Writer.WriteValues, or convert the numbers to the array's type", t)
	}
	return fromGo(t, values)
}

// Fill returns the value of the elements that were never written. It is zero, and ok is
// false, for a v2 array without one.
func Fill[T any](a *Array) (value T, ok bool, err error) {
	l := a.core().Layout()
	binding, err := element.ForRead[T](l.Type)
	if err != nil {
		return value, false, err
	}
	dst := make([]T, 1)
	err = binding.ToGo(dst, l.Fill)
	return dst[0], !l.NullFill, err
}

// ReadValues is [Read] for a program that learns the type at run time.
func (a *Array) ReadValues(ctx context.Context, where ...Index) (dtype.Values, error) {
	s, err := a.selection(ctx, false, where)
	if err != nil {
		return dtype.Values{}, err
	}
	values := new(element.Buffer).Take(s.Type, s.count)
	if err := s.Read(ctx, s.picks, values); err != nil {
		return dtype.Values{}, err
	}
	return values, nil
}

// WriteValues is [Write] for a program that learns the type at run time.
func (a *Array) WriteValues(ctx context.Context, values dtype.Values, where ...Index) error {
	s, err := a.selection(ctx, true, where)
	if err != nil {
		return err
	}
	if values, err = checked(s.Type, values); err != nil {
		return err
	}
	return s.WriteChecked(ctx, s.picks, values)
}

// checked returns untyped values in the one form that they have in memory.
func checked(t dtype.Type, v dtype.Values) (dtype.Values, error) {
	if size := t.Size(); size == 0 && len(v.Bytes) > 0 || size > 0 && (len(v.Strings) > 0 || len(v.Bytes)%size != 0) {
		return v, fmt.Errorf("%d bytes and %d strings are no whole number of elements of %s", len(v.Bytes), len(v.Strings), t)
	}
	if t == dtype.String {
		if i := slices.IndexFunc(v.Strings, func(s string) bool { return !utf8.ValidString(s) }); i >= 0 {
			return v, fmt.Errorf("string %d is not valid UTF-8", i)
		}
	}
	if t.Kind() == dtype.KindList {
		if i := slices.IndexFunc(v.Strings, func(s string) bool { return len(s)%t.Elem().Size() != 0 }); i >= 0 {
			return v, fmt.Errorf("list %d is no whole number of items of %s", i, t.Elem())
		}
	}
	if normalize := element.Normalizer(t); normalize != nil {
		v.Bytes = slices.Clone(v.Bytes)
		normalize(v.Bytes)
	}
	return v, nil
}

// Append adds values, in C order, at the end of an axis, and returns the position of the
// first. Their number decides how much the axis grows. The new shape is stored last, so a
// reader sees all of them or none.
//
// A []byte is refused for a type whose elements are wider, since it may be meant as their
// raw bytes. [Array.AppendValues] takes those.
//
// In files, appenders take turns. In an object store, one that meets another gets [ErrClash].
func Append[T any](ctx context.Context, a *Array, axis int, values []T) (start int64, err error) {
	return a.append(ctx, axis, func(t dtype.Type) (dtype.Values, error) { return countedFromGo(t, values) })
}

// AppendValues is [Append] for a program that learns the type at run time.
func (a *Array) AppendValues(ctx context.Context, axis int, values dtype.Values) (start int64, err error) {
	return a.append(ctx, axis, func(t dtype.Type) (dtype.Values, error) { return checked(t, values) })
}

func (a *Array) append(ctx context.Context, axis int, convert func(dtype.Type) (dtype.Values, error)) (int64, error) {
	var src dtype.Values
	var shape []int64
	measure := func(stored *core.Array) (_ int64, err error) {
		if src, err = convert(stored.Type); err != nil {
			return 0, err
		}
		shape = slices.Clone(stored.Shape)
		shape[axis] = 1
		count := int64(element.Len(stored.Type, src))
		slice, ok := nd.Product(math.MaxInt64, shape...)
		if !ok || slice == 0 || count%slice != 0 {
			return 0, fmt.Errorf("%d values are no whole number of slices of shape %v", count, shape)
		}
		shape[axis] = count / slice
		return shape[axis], nil
	}
	return a.core().Append(ctx, axis, measure, func(grown *core.Array, start int64) error {
		origin := make([]int64, len(shape))
		origin[axis] = start
		return grown.WriteChecked(ctx, index.Box(origin, shape), src)
	})
}
