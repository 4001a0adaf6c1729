package zfp

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/codecs/algorithm/zfpstream"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// maxRate is far more bits than any value needs, and gives blocks whose size libzfp can count.
const maxRate = 1 << 20

// readMode reads the settings of the codec "zfp", for blocks with rank axes.
func readMode(s *settings.Reader, scalar zfpstream.Scalar, rank int) zfpstream.Mode {
	unsigned := func(name string) int64 {
		s.Require(name)
		return s.Int(name, 0, 0, math.MaxUint32)
	}
	s.Require("mode")
	switch s.Text("mode", "", "reversible", "fixed_accuracy", "fixed_precision", "fixed_rate", "expert") {
	case "fixed_accuracy":
		tolerance, ok := readNumber(s, "tolerance")
		if !ok {
			s.Fail("tolerance", "a number")
		}
		return zfpstream.FixedAccuracy(tolerance)
	case "fixed_precision":
		return zfpstream.FixedPrecision(unsigned("precision"))
	case "fixed_rate":
		rate, ok := readNumber(s, "rate")
		if !ok || rate < 0 || rate > maxRate {
			s.Fail("rate", fmt.Sprintf("a number from 0 to %d", maxRate))
		}
		return zfpstream.FixedRate(rate, scalar, rank)
	case "expert":
		s.Require("minexp")
		return zfpstream.Mode{
			MinBits: unsigned("minbits"), MaxBits: unsigned("maxbits"), MaxPlanes: unsigned("maxprec"),
			MinExponent: s.Int("minexp", 0, math.MinInt32, math.MaxInt32),
		}
	}
	return zfpstream.Reversible()
}

// readNumber returns a setting that is a finite number, or else 0 and false.
func readNumber(s *settings.Reader, name string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.Trim(string(s.Raw(name)), `"`), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, false
	}
	return x, true
}
