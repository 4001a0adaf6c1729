package meaning

import (
	"fmt"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/scan"
)

// Encode returns the view of the numbers that a coding stores for values such as [Decode] gives.
// A read fails for a value that does not fit.
func Encode(v scan.View, to coding.Coding) (scan.View, error) {
	from := coding.Plain(v.Type())
	switch {
	case !CountsTime(to) && !to.Changes():
		return scan.Convert(v, to.Stored), nil
	case CountsTime(to) && element.IsText(v.Type()):
		v, from = ParseDates(v, *to.Clock)
	case CountsTime(to) && from.Clock == nil:
		return nil, fmt.Errorf("the array holds dates, which have to come as datetime64 or as text, and not as %s", v.Type())
	case CountsTime(to) && !to.Clock.Calendar.Shares(from.Clock.Calendar):
		return nil, fmt.Errorf("datetime64 has no dates of the %s calendar: give them as text", to.Clock.Calendar)
	case !CountsTime(to) && !number.IsReal(number.Part(v.Type())):
		return nil, fmt.Errorf("the array holds numbers, but the values have the type %s", v.Type())
	}
	return scan.Recode(v, from, to), nil
}

// ParseDates returns the view of texts as counts of time, in the calendar of a clock and at least as fine.
func ParseDates(texts scan.View, clock calendar.Clock) (scan.View, coding.Coding) {
	clock.Unit = min(clock.Unit, time.Microsecond)
	c, f := coding.Plain(dtype.Int64), number.Of(dtype.Int64)
	c.Clock, c.Units, c.Marks = &clock, clock.String(), []dtype.Values{element.DefaultFill(nanoseconds)}
	return scan.Map(texts, c.Stored, func(tile scan.Tile, src dtype.Values) error {
		for i := range element.Len(texts.Type(), src) {
			text, err := element.Text(texts.Type(), src, i)
			if err != nil {
				return err
			} else if text == notATime || text == "" {
				copy(tile.Values.Bytes[i*f.Size:], c.MissingElement())
				continue
			}
			period, err := clock.Calendar.Period(text)
			if err != nil {
				return err
			}
			count, whole := clock.Count(period.Start)
			if !whole || !f.StoreExact(tile.Values.Bytes, i, count) {
				return fmt.Errorf("the time %.60s is no count of %s", text, c.Units)
			}
		}
		return nil
	}), c
}
