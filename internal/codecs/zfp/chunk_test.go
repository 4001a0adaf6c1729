package zfp

import (
	"math"
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/codecs/algorithm/zfpstream"
)

func TestRoundingBelowZeroIsUndoneInAnUnsignedType(t *testing.T) {
	got := []int32{-1, 0, 7, math.MaxInt32}
	if err := raiseToZero(got, zfpstream.FixedPrecision(20)); err != nil || !slices.Equal(got, []int32{0, 0, 7, math.MaxInt32}) {
		t.Errorf("got %v, %v", got, err)
	}
}
