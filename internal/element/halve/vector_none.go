//go:build (!amd64 && !arm64) || purego

package halve

func integerVector[T integer](_, _ []byte, _ run) int { return 0 }

func floatVector(_, _ []byte, _ run) (n int, nan bool) { return 0, false }
