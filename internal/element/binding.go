package element

import (
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// A Binding moves the elements of one data type to and from the Go type T. The
// package comment of dtype lists the pairs. It is safe for concurrent use.
type Binding[T any] struct {
	t     Type
	form  form
	write bool
}

// ForRead returns the binding for reading elements of t into T.
func ForRead[T any](t Type) (Binding[T], error) {
	g := reflect.TypeFor[T]()
	f, err := formOf(t, g, false)
	if err != nil {
		return Binding[T]{}, fmt.Errorf("cannot read %s into the Go type %s: %w", t, g, err)
	}
	return Binding[T]{t: t, form: f}, nil
}

// ForWrite returns the binding for writing T as elements of t.
func ForWrite[T any](t Type) (Binding[T], error) {
	g := reflect.TypeFor[T]()
	f, err := formOf(t, g, true)
	if err != nil {
		return Binding[T]{}, fmt.Errorf("cannot write the Go type %s as %s: %w", g, t, err)
	}
	return Binding[T]{t: t, form: f, write: true}, nil
}

// View returns the memory of s as elements, if it can serve as that without a
// conversion or a check. View(nil) tells whether the layouts agree.
func (b Binding[T]) View(s []T) (Values, bool) {
	switch {
	case !b.form.same:
		return Values{}, false
	case b.t.Size() > 0:
		return Values{Bytes: buffer.Bytes(s)}, true
	}
	texts := unsafe.Slice((*string)(first(s)), len(s))
	if b.write && b.t == dtype.String && slices.ContainsFunc(texts, func(s string) bool { return !utf8.ValidString(s) }) {
		return Values{}, false // FromGo says what is wrong
	}
	return Values{Strings: texts}, true
}

// ToGo sets dst to the elements of src, which has the same length.
func (b Binding[T]) ToGo(dst []T, src Values) error {
	if err := sameLength(len(dst), Len(b.t, src)); err != nil {
		return err
	}
	return b.form.toGo(first(dst), len(dst), src)
}

// FromGo sets dst to the values of src, which has the same length.
func (b Binding[T]) FromGo(dst Values, src []T) error {
	if err := sameLength(Len(b.t, dst), len(src)); err != nil {
		return err
	}
	return b.form.fromGo(dst, first(src), len(src))
}

func first[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }
