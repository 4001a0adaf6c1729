// Package meaning gives the jobs that only read or write values what those stand for: views that
// decode and encode them, and the codings and selections of the arrays in a hierarchy.
package meaning

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/scan"
)

// notATime is the text of a missing date, as NumPy reads it.
const notATime = "NaT"

var nanoseconds, _ = dtype.Datetime("ns", 1)

// CountsTime reports whether plain numbers stand for dates, which those of a datetime type do by themselves.
func CountsTime(c coding.Coding) bool { return c.Clock != nil && !number.IsTime(c.Stored) }

// Decode returns the view of what stored values stand for, with NaN where one is missing. As in xarray,
// dates are nanoseconds since 1970 if their calendar is the civil one and all of them fit, which
// takes a reading in the given memory to find out. Other dates are texts.
func Decode(ctx context.Context, v scan.View, c coding.Coding, memory int64) (scan.View, error) {
	if !CountsTime(c) || !c.Clock.Calendar.Shares(calendar.Proleptic) {
		return DecodeWithTexts(v, c), nil
	}
	clock := coding.Plain(nanoseconds).Clock
	counts := scan.Map(v, nanoseconds, func(tile scan.Tile, src dtype.Values) error {
		return eachDate(c, src, func(i int, t calendar.Instant, missing bool) error {
			count, fits := clock.Count(t)
			if missing {
				count = number.IntOf(int64(dtype.NaT)).Value()
			} else if !fits {
				return errOutOfRange
			}
			number.Of(dtype.Int64).StoreExact(tile.Values.Bytes, i, count)
			return nil
		})
	})
	err := scan.NewJob(memory, nil).Reader(counts).Blocks(ctx, func(scan.Tile) error { return nil })
	if errors.Is(err, errOutOfRange) {
		return DecodeWithTexts(v, c), nil
	}
	return counts, err
}

var errOutOfRange = errors.New("a date is too far from 1970 to be counted in nanoseconds")

// DecodeWithTexts is [Decode] with all dates that are counted as texts in ISO 8601.
func DecodeWithTexts(v scan.View, c coding.Coding) scan.View {
	if !CountsTime(c) {
		return scan.Decode(v, c)
	}
	return scan.Map(v, dtype.String, func(tile scan.Tile, src dtype.Values) error {
		return eachDate(c, src, func(i int, t calendar.Instant, missing bool) error {
			tile.Values.Strings[i] = notATime
			if !missing {
				tile.Values.Strings[i] = c.Clock.Calendar.Date(t).String()
			}
			return nil
		})
	})
}

func eachDate(c coding.Coding, src dtype.Values, use func(i int, t calendar.Instant, missing bool) error) error {
	for i := range element.Len(c.Stored, src) {
		t, ok := c.Instant(src, i)
		if !ok && !c.IsMissing(src, i) {
			return fmt.Errorf("the count %s is no date in %q", c.AppendText(nil, src, i), c.Units)
		}
		if err := use(i, t, !ok); err != nil {
			return err
		}
	}
	return nil
}

// IsBlank reports whether element i of src has no text: it is marked as missing, or is a count of
// no time. Any other NaN or NaT is shown as such.
func IsBlank(c coding.Coding, src dtype.Values, i int) bool {
	if CountsTime(c) {
		return c.IsMissing(src, i)
	}
	return c.IsMarked(src, i)
}

// AppendJSON appends what element i of src stands for, or null if it is blank.
func AppendJSON(dst []byte, c coding.Coding, src dtype.Values, i int) []byte {
	switch _, isDate := c.Instant(src, i); {
	case IsBlank(c, src, i):
		return append(dst, "null"...)
	case isDate && CountsTime(c):
		return append(c.AppendText(append(dst, '"'), src, i), '"')
	case !c.Packed:
		return element.AppendJSON(dst, c.Numbers, src, i)
	}
	x := c.Number(src, i).Float()
	if number.IsFinite(x) {
		return c.AppendUnpacked(dst, x)
	}
	one := element.Make(dtype.Float64, 1)
	number.Of(dtype.Float64).SetFloat(one.Bytes, 0, x)
	return element.AppendJSON(dst, dtype.Float64, one, 0)
}
