// Package element works on the values of a data type: their forms in metadata,
// in stored bytes, in Go and as text, and conversions between types. It does no
// I/O and knows nothing of arrays or codecs.
package element

import (
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element/number"
)

// Short names for what nearly every function here takes.
type (
	// Type is a data type.
	Type = dtype.Type
	// Values is elements of one type.
	Values = dtype.Values
	// Value is a piece of JSON.
	Value = jsondoc.Value
)

// Make returns n elements whose bytes are zero, or which are empty.
func Make(t Type, n int) Values {
	if size := t.Size(); size > 0 {
		return Values{Bytes: buffer.Make[byte](n * size)}
	}
	return Values{Strings: buffer.Make[string](n)}
}

// Len returns the number of elements in v.
func Len(t Type, v Values) int {
	if size := t.Size(); size > 0 {
		return len(v.Bytes) / size
	}
	return len(v.Strings)
}

// Slice returns the elements from from up to to, in the memory of v. It has no
// spare capacity, so that a decoder cannot write past its end.
func Slice(t Type, v Values, from, to int) Values {
	if size := t.Size(); size > 0 {
		return Values{Bytes: v.Bytes[from*size : to*size : to*size]}
	}
	return Values{Strings: v.Strings[from:to:to]}
}

// At returns the bytes of element i, which must not be changed if it is a string.
func At(t Type, v Values, i int) []byte {
	if size := t.Size(); size > 0 {
		return v.Bytes[i*size : (i+1)*size]
	}
	return stringBytes(v.Strings[i])
}

// Single returns the one element that has the bytes b.
func Single(t Type, b []byte) Values {
	if t.Size() > 0 {
		return Values{Bytes: b}
	}
	return Values{Strings: []string{string(b)}}
}

// Copy sets dst to the elements of src. It never fails, and returns an error only so that
// it can serve as a conversion.
func Copy(dst, src Values) error {
	copy(dst.Bytes, src.Bytes)
	copy(dst.Strings, src.Strings)
	return nil
}

// fieldBytes returns the part of a record that holds f.
func fieldBytes(record []byte, f dtype.Field) []byte {
	return record[f.Offset:][:f.Len()*f.Type.Size()]
}

// load reads all of b, which has 1, 2, 4 or 8 bytes.
func load(b []byte) uint64 { return number.Word(b, len(b), 0) }

// store is the inverse of load.
func store(b []byte, x uint64) { number.SetWord(b, len(b), 0, x) }

// isNumber reports whether t is a type of real or complex numbers.
func isNumber(t Type) bool { return number.IsReal(number.Part(t)) }
