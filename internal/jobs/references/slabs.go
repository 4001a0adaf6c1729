package references

import "slices"

// A chunk of values that lie in C order is best at about slabBytes. Below minSlab
// the references are too many, and past maxSlab zarr-python takes too much at once.
const minSlab, slabBytes, maxSlab = 16 << 10, 4 << 20, 256 << 20

// dividingSlab returns a chunk shape that divides shape, and is 1 up to some axis and whole
// after it. On axis cut, unless that is -1, the length in shape only divides the real ones.
// It reports false if an axis has no divisor that gives chunks of a useful size.
func dividingSlab(shape []int64, cut int, elementSize int64) ([]int64, bool) {
	slab, size := slices.Repeat([]int64{1}, len(shape)), elementSize
	for axis := len(shape) - 1; axis >= 0; axis-- {
		length := max(shape[axis], 1)
		slab[axis] = 1
		for n := min(length, slabBytes/size); n > 1; n-- {
			if length%n == 0 {
				slab[axis] = n
				break
			}
		}
		// The other factor of a length that has only small ones may still do.
		if other := length / slab[axis]; slab[axis]*size < minSlab && other <= maxSlab/size {
			slab[axis] = max(slab[axis], other)
		}
		if size *= slab[axis]; slab[axis] < length || axis == cut {
			return slab, slab[axis] == length || size >= minSlab
		}
	}
	return slab, true
}
