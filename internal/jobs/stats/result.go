package stats

import (
	"math"
	"math/big"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/jobs/meaning"
)

// Result returns the least and the greatest value and the mean, without what is missing. What the values do not have is nil.
func (t *Tally) Result() (low, high, mean jsondoc.Value) {
	switch {
	case t.first != nil:
		low = element.AppendJSON(nil, t.Type, element.Single(t.Type, t.first), 0)
		return low, element.AppendJSON(nil, t.Type, element.Single(t.Type, t.last), 0), nil
	case t.valid.Sign() == 0:
		return nil, nil, nil
	}
	c := t.coding
	c.Stored, c.Marks = c.Numbers, nil
	low, high = numberJSON(c, t.low), numberJSON(c, t.high)
	if c.Scale < 0 {
		low, high = high, low
	}
	return low, high, t.mean()
}

// mean is a float64, or for times the nearest time. The sum is of stored numbers, so that only the mean is unpacked.
func (t *Tally) mean() jsondoc.Value {
	c := t.coding
	mean := number.NewSum().Quo(t.sum, new(big.Float).SetInt(&t.valid))
	if c.Packed {
		mean.Mul(mean, big.NewFloat(c.Scale)).Add(mean, big.NewFloat(c.Offset))
	}
	x, _ := mean.Float64()
	for _, end := range []float64{t.low.Float(), t.high.Float()} {
		if math.IsInf(end, 0) {
			x += end * c.Scale
		}
	}
	result := coding.Plain(dtype.Float64)
	switch {
	case number.IsTime(t.Type):
		result = coding.Plain(t.Type)
	case c.Clock != nil && c.Clock.Unit <= time.Microsecond && math.Abs(x) < math.MaxInt64:
		result = coding.Plain(dtype.Int64) // a float64 would lose whole ticks
		result.Clock = c.Clock
	default:
		result.Clock = c.Clock
		return numberJSON(result, number.FloatValue(x))
	}
	count, _ := mean.Add(mean, big.NewFloat(float64(mean.Sign())/2)).Int64()
	return numberJSON(result, number.IntOf(count).Value())
}

// numberJSON writes what v, which the stored type holds, stands for.
func numberJSON(c coding.Coding, v number.Value) jsondoc.Value {
	one := element.Make(c.Stored, 1)
	number.Of(c.Stored).StoreExact(one.Bytes, 0, v)
	return meaning.AppendJSON(nil, c, one, 0)
}
