//go:build !(amd64 || arm64) || purego

package lz4block

// Without a kernel, every sequence is left to the portable loop.

func vectorized() bool { return false }

func commonSequences(_, _ []byte, out, in, _ int) (int, int) { return out, in }

func searchVectorized() bool { return false }

func (*encoder) searchMost(_, _ []byte) {}
