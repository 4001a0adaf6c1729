//go:build (amd64 || arm64) && !purego

package number

import (
	"math"
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/zarr/zarr/dtype"
)

// The functions here check the bounds for the kernels, do whole steps with them, and
// return how many numbers that was.

var vectorized = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

func wholeSteps(n, step int) int {
	if !vectorized {
		return 0
	}
	return n &^ (step - 1)
}

// first returns the address of the first n numbers of s.
func first[T any](s []T, n int) *byte {
	_ = s[n-1]
	return (*byte)(unsafe.Pointer(&s[0]))
}

// wide picks from a pair of kernels: the first is for float32, and the second for float64.
func wide[T float]() int { return int(unsafe.Sizeof(T(0)) / 8) }

func bitsOf[T float](x T) uint64 {
	if wide[T]() == 0 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

// withVectors returns a cast that leaves only the last few numbers to the portable one.
func withVectors(portable Cast, to dtype.Type, from *Format) Cast {
	kernel, toSize := castKernels[[2]dtype.Type{from.Type, to}], to.Size()
	if kernel == nil {
		return portable
	}
	return func(dst, src []byte) {
		n := wholeSteps(len(src)/from.Size, 8)
		if n > 0 {
			kernel(first(dst, n*toSize), &src[0], n)
		}
		portable(dst[n*toSize:], src[n*from.Size:])
	}
}

func evaluateVector[T float](dst, src []T, op Op, scale, offset T) int {
	n := wholeSteps(len(src), 8)
	if n > 0 {
		formulaKernels[op][wide[T]()](first(dst, n), first(src, n), n, bitsOf(scale), bitsOf(offset))
	}
	return n
}

func roundVector[T float](dst, src []T, r Rounding) int {
	n, kernel := wholeSteps(len(src), 8), roundingKernels[r][wide[T]()]
	if n == 0 || kernel == nil {
		return 0
	}
	kernel(first(dst, n), first(src, n), n)
	return n
}

func surveyVector[T float](src []T, low, high T) (n int, outside, nan bool) {
	n = wholeSteps(len(src), 8)
	if n > 0 {
		outside, nan = surveyKernels[wide[T]()](first(src, n), n, bitsOf(low), bitsOf(high))
	}
	return n, outside, nan
}

// reverseVector counts in bytes.
func reverseVector(dst, src []byte, size int) int {
	n := wholeSteps(len(src), 32)
	if n > 0 {
		reverse(first(dst, n), &src[0], n, size-1)
	}
	return n
}

// castKernels is by the types of the source and the destination.
var castKernels = map[[2]dtype.Type]func(dst, src *byte, n int){
	{dtype.Int8, dtype.Float32}:    int8ToFloat32,
	{dtype.Uint8, dtype.Float32}:   uint8ToFloat32,
	{dtype.Int16, dtype.Float32}:   int16ToFloat32,
	{dtype.Uint16, dtype.Float32}:  uint16ToFloat32,
	{dtype.Int8, dtype.Float64}:    int8ToFloat64,
	{dtype.Uint8, dtype.Float64}:   uint8ToFloat64,
	{dtype.Int16, dtype.Float64}:   int16ToFloat64,
	{dtype.Uint16, dtype.Float64}:  uint16ToFloat64,
	{dtype.Int32, dtype.Float64}:   int32ToFloat64,
	{dtype.Uint32, dtype.Float64}:  uint32ToFloat64,
	{dtype.Float32, dtype.Float64}: float32ToFloat64,
	{dtype.Float64, dtype.Float32}: float64ToFloat32,
	{dtype.Float32, dtype.Int8}:    float32ToBits8,
	{dtype.Float32, dtype.Uint8}:   float32ToBits8,
	{dtype.Float32, dtype.Int16}:   float32ToBits16,
	{dtype.Float32, dtype.Uint16}:  float32ToBits16,
	{dtype.Float32, dtype.Int32}:   float32ToBits32,
	{dtype.Float32, dtype.Uint32}:  float32ToBits32,
	{dtype.Float64, dtype.Int8}:    float64ToBits8,
	{dtype.Float64, dtype.Uint8}:   float64ToBits8,
	{dtype.Float64, dtype.Int16}:   float64ToBits16,
	{dtype.Float64, dtype.Uint16}:  float64ToBits16,
	{dtype.Float64, dtype.Int32}:   float64ToBits32,
	{dtype.Float64, dtype.Uint32}:  float64ToBits32,
}

var formulaKernels = [...][2]func(dst, src *byte, n int, scale, offset uint64){
	SubtractMultiply: {subtractMultiply32, subtractMultiply64},
	DivideAdd:        {divideAdd32, divideAdd64},
	MultiplyAdd:      {multiplyAdd32, multiplyAdd64},
}

var roundingKernels = [...][2]func(dst, src *byte, n int){
	NearestEven:     {nearestEven32, nearestEven64},
	TowardsZero:     {towardsZero32, towardsZero64},
	TowardsPositive: {towardsPositive32, towardsPositive64},
	TowardsNegative: {towardsNegative32, towardsNegative64},
}

var surveyKernels = [2]func(src *byte, n int, low, high uint64) (outside, nan bool){survey32, survey64}

// The kernels take n numbers, a positive multiple of 8, and their constants as bits. Those
// that make integers keep the lowest bits, and so serve the signed and the unsigned.

func int8ToFloat32(dst, src *byte, n int)
func uint8ToFloat32(dst, src *byte, n int)
func int16ToFloat32(dst, src *byte, n int)
func uint16ToFloat32(dst, src *byte, n int)
func int8ToFloat64(dst, src *byte, n int)
func uint8ToFloat64(dst, src *byte, n int)
func int16ToFloat64(dst, src *byte, n int)
func uint16ToFloat64(dst, src *byte, n int)
func int32ToFloat64(dst, src *byte, n int)
func uint32ToFloat64(dst, src *byte, n int)
func float32ToFloat64(dst, src *byte, n int)
func float64ToFloat32(dst, src *byte, n int)
func float32ToBits8(dst, src *byte, n int)
func float32ToBits16(dst, src *byte, n int)
func float32ToBits32(dst, src *byte, n int)
func float64ToBits8(dst, src *byte, n int)
func float64ToBits16(dst, src *byte, n int)
func float64ToBits32(dst, src *byte, n int)

func nearestEven32(dst, src *byte, n int)
func nearestEven64(dst, src *byte, n int)
func towardsZero32(dst, src *byte, n int)
func towardsZero64(dst, src *byte, n int)
func towardsPositive32(dst, src *byte, n int)
func towardsPositive64(dst, src *byte, n int)
func towardsNegative32(dst, src *byte, n int)
func towardsNegative64(dst, src *byte, n int)

func subtractMultiply32(dst, src *byte, n int, scale, offset uint64)
func subtractMultiply64(dst, src *byte, n int, scale, offset uint64)
func divideAdd32(dst, src *byte, n int, scale, offset uint64)
func divideAdd64(dst, src *byte, n int, scale, offset uint64)
func multiplyAdd32(dst, src *byte, n int, scale, offset uint64)
func multiplyAdd64(dst, src *byte, n int, scale, offset uint64)

func survey32(src *byte, n int, low, high uint64) (outside, nan bool)
func survey64(src *byte, n int, low, high uint64) (outside, nan bool)

// reverse sets byte i of dst to byte i^flip of src, for n bytes, a positive multiple of 32.
//
//go:noescape
func reverse(dst, src *byte, n, flip int)
