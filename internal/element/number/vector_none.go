//go:build (!amd64 && !arm64) || purego

package number

import "github.com/zarr/zarr/dtype"

func withVectors(portable Cast, _ dtype.Type, _ *Format) Cast { return portable }

func evaluateVector[T float](_, _ []T, _ Op, _, _ T) int { return 0 }

func roundVector[T float](_, _ []T, _ Rounding) int { return 0 }

func surveyVector[T float](_ []T, _, _ T) (n int, outside, nan bool) { return 0, false, false }

func reverseVector(_, _ []byte, _ int) int { return 0 }
