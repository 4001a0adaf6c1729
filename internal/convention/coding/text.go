package coding

import (
	"math"
	"strconv"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// AppendText appends what element i of src stands for, whether or not it is missing: a date
// in ISO 8601, an unpacked number, or else the element itself.
func (c Coding) AppendText(dst []byte, src dtype.Values, i int) []byte {
	if t, ok := c.Instant(src, i); ok && !number.IsTime(c.Stored) {
		return c.Clock.Calendar.Date(t).Append(dst)
	}
	if c.Packed {
		return c.AppendUnpacked(dst, c.Number(src, i).Float())
	}
	return element.AppendText(dst, c.Numbers, src, i)
}

// AppendUnpacked appends an unpacked number without the digits that are only the rounding of
// its arithmetic: 302.02, and not 302.02000000000004.
func (c Coding) AppendUnpacked(dst []byte, x float64) []byte {
	const sure = 15 // digits of a float64
	if x != 0 && number.IsFinite(x) && !number.Of(c.Numbers).IsFloat {
		magnitude := func(x float64) int { return int(math.Floor(math.Log10(math.Abs(x)))) }
		last := magnitude(max(math.Abs(x), math.Abs(c.Offset))) - sure + 1
		switch digits := magnitude(x) - last; {
		case last >= magnitude(c.Scale): // the steps need them all
		case digits < 0:
			x = 0
		default:
			var room [32]byte
			x, _ = strconv.ParseFloat(string(strconv.AppendFloat(room[:0], x, 'e', digits, 64)), 64)
		}
	}
	return number.Of(dtype.Float64).AppendFloat(dst, x)
}
