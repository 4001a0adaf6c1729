//go:build amd64 && !purego

package pco

import "golang.org/x/sys/cpu"

// vectorized says that whole batches go to the kernels. Each does what the portable loop
// beside its call does.
var vectorized = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

//go:noescape
func symbolsKernel(dst *[batchSize]state, w *window, at uint, states *[1 << maxTableLog]state, current *[lanes]uint64) uint

//go:noescape
func narrowKernel(dst *[batchSize]uint32, symbols *[batchSize]state, w *window, at uint) uint

//go:noescape
func wideKernel(dst *[batchSize]uint64, symbols *[batchSize]state, lowers *uint64, w *window, at uint) uint

//go:noescape
func accumulate32(batch *[batchSize]uint32, start uint32) uint32

//go:noescape
func accumulate64(batch *[batchSize]uint64, start uint64) uint64

//go:noescape
func joinMultiples32(dst, multiples, remainders *[batchSize]uint32, base uint32)

//go:noescape
func joinBits32(dst, high, low *[batchSize]uint32, lowBits uint)

//go:noescape
func multiply32(dst, multiples, distances *[batchSize]uint32, base uint32)

//go:noescape
func multiply64(dst, multiples, distances *[batchSize]uint64, base uint64)

//go:noescape
func store16(dst *[2 * batchSize]byte, batch *[batchSize]uint32, always, negative uint64)

//go:noescape
func store32(dst *[4 * batchSize]byte, batch *[batchSize]uint32, always, negative uint64)

//go:noescape
func store64(dst *[8 * batchSize]byte, batch *[batchSize]uint64, always, negative uint64)
