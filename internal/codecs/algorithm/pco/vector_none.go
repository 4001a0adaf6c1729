//go:build !amd64 || purego

package pco

// Without kernels, every batch is left to the portable loops, and none of these is called.
var vectorized = false

func symbolsKernel(*[batchSize]state, *window, uint, *[1 << maxTableLog]state, *[lanes]uint64) uint {
	return 0
}

func narrowKernel(*[batchSize]uint32, *[batchSize]state, *window, uint) uint        { return 0 }
func wideKernel(*[batchSize]uint64, *[batchSize]state, *uint64, *window, uint) uint { return 0 }

func accumulate32(*[batchSize]uint32, uint32) uint32 { return 0 }
func accumulate64(*[batchSize]uint64, uint64) uint64 { return 0 }

func joinMultiples32(_, _, _ *[batchSize]uint32, _ uint32) {}
func joinBits32(_, _, _ *[batchSize]uint32, _ uint)        {}

func multiply32(_, _, _ *[batchSize]uint32, _ uint32) {}
func multiply64(_, _, _ *[batchSize]uint64, _ uint64) {}

func store16(_ *[2 * batchSize]byte, _ *[batchSize]uint32, _, _ uint64) {}
func store32(_ *[4 * batchSize]byte, _ *[batchSize]uint32, _, _ uint64) {}
func store64(_ *[8 * batchSize]byte, _ *[batchSize]uint64, _, _ uint64) {}
