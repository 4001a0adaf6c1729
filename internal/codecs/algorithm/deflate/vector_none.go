//go:build !(amd64 || arm64) || purego

package deflate

// Without kernels, everything is left to the portable loops.

var vectorized = false

func (*inflater) symbolsVector() bool { return true }

func sumsVector([]byte) (sum, weighted uint32) { return 0, 0 }
