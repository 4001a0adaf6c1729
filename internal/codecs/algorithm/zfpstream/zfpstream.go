// Package zfpstream decodes zfp's compressed arrays, to the same bits as libzfp 1.0 in its
// default build.
//
// A stream is an optional header and then blocks of 4 values along each axis, in C order,
// with nothing between them. Its bits are read from the low end of each byte. A block holds
// the bit planes of its transform's coefficients, and a block of floats an exponent before them.
package zfpstream

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
)

// MaxRank is the most axes that a stream has.
const MaxRank = 4

// A Scalar is the type of a stream's values.
type Scalar uint8

// The scalars, as a header numbers them.
const (
	Int32 Scalar = iota
	Int64
	Float32
	Float64
)

func (s Scalar) String() string { return [...]string{"int32", "int64", "float32", "float64"}[s] }

// Size returns the bytes in a value.
func (s Scalar) Size() int { return [...]int{4, 8, 4, 8}[s] }

// exponentBits returns the width of a block's exponent, which is 0 for integers.
func (s Scalar) exponentBits() uint { return [...]uint{0, 0, 8, 11}[s] }

// A Format is what has to be known to decode a stream.
type Format struct {
	Scalar Scalar
	Shape  []int64 // in C order, so zfp's x is the last axis
	Mode   Mode

	headerBits int64
}

var errTruncated = errors.New("the zfp stream is truncated")

// Decode sets dst, which has room for exactly the values, from the whole of a stream.
func (f Format) Decode(dst, src []byte) error {
	if len(f.Shape) == 0 || len(f.Shape) > MaxRank || slices.Min(f.Shape) < 1 {
		return fmt.Errorf("a zfp stream cannot have the shape %v", f.Shape)
	}
	room := int64(len(dst) / f.Scalar.Size())
	if n, ok := nd.Product(room, f.Shape...); !ok || n*int64(f.Scalar.Size()) != int64(len(dst)) {
		return fmt.Errorf("a zfp stream of %s with the shape %v does not decode to %d bytes", f.Scalar, f.Shape, len(dst))
	}
	if err := f.Mode.Check(); err != nil {
		return err
	}
	r := reader{src: src, at: f.headerBits}
	var err error
	if f.Scalar.Size() == 4 {
		err = decodeArray(buffer.As[int32](dst), &r, f)
	} else {
		err = decodeArray(buffer.As[int64](dst), &r, f)
	}
	if err != nil {
		return err
	}
	// There is no checksum. Data that is left over is the only sign of damage or of a wrong mode.
	if !allZero(r.rest()) {
		return fmt.Errorf("the zfp stream goes on for %d bytes after its last block", len(r.rest()))
	}
	return nil
}
