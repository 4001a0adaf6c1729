//go:build !(amd64 || arm64) || purego

package shuffle

// Without kernels, everything is left to the portable loops.

func vectorized() bool { return false }

func splitVector([]byte, int, []byte, int) int { return 0 }

func joinVector([]byte, [][]byte, int) int { return 0 }

func splitBitsVector([]byte, int, []byte) int { return 0 }

func joinBitsVector([]byte, []byte, int) int { return 0 }
