package calendar

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/element/number"
)

// A Clock counts units from an epoch. Clocks can be compared with ==.
type Clock struct {
	Calendar Calendar
	Epoch    Instant
	Unit     time.Duration // whole seconds, or a whole part of one
}

// A unit has the name that we write first, and then others that are read.
type unit struct {
	length time.Duration
	names  []string
}

// units run from the longest to the shortest.
var units = []unit{
	{24 * time.Hour, []string{"days", "day", "d"}},
	{time.Hour, []string{"hours", "hour", "hrs", "hr", "h"}},
	{time.Minute, []string{"minutes", "minute", "mins", "min"}},
	{time.Second, []string{"seconds", "second", "secs", "sec", "s"}},
	{time.Millisecond, []string{"milliseconds", "millisecond", "millisecs", "millisec", "msecs", "msec", "ms"}},
	{time.Microsecond, []string{"microseconds", "microsecond", "microsecs", "microsec", "usecs", "usec", "us"}},
	{time.Nanosecond, []string{"nanoseconds", "nanosecond", "nsecs", "nsec", "ns"}},
}

var unitsPattern = regexp.MustCompile(`(?is)^\s*(\w+)\s+(?:since|after|from|ref|@)\s+([+-]?\d.*)$`)

// Clock reads units such as "days since 2025-01-01".
func (c Calendar) Clock(text string) (Clock, error) {
	match := unitsPattern.FindStringSubmatch(text)
	if match == nil {
		return Clock{}, errors.New("they do not count from a date")
	}
	length, err := c.unit(strings.ToLower(match[1]))
	if err != nil {
		return Clock{}, err
	}
	epoch, err := c.Period(match[2])
	return Clock{c, epoch.Start, length}, err
}

// CountsFromDate reports whether units have the form that [Calendar.Clock] reads.
func CountsFromDate(units string) bool { return unitsPattern.MatchString(units) }

func (c Calendar) unit(name string) (time.Duration, error) {
	const day = 24 * time.Hour
	if i := slices.IndexFunc(units, func(u unit) bool { return slices.Contains(u.names, name) }); i >= 0 {
		return units[i].length, nil
	}
	switch one := strings.TrimSuffix(name, "s"); {
	case one == "week":
		return 7 * day, nil
	case one == "common_year":
		return 365 * day, nil
	case one == "month" && c == days360:
		return 30 * day, nil
	case one == "month", one == "year":
		// UDUNITS takes a year for 365.242 days, which hardly any writer means.
		return 0, fmt.Errorf("%ss have no one length in the %s calendar", one, c)
	}
	return 0, fmt.Errorf("%q is not a unit of time", name)
}

// String returns the clock's units, in the longest of days to nanoseconds that divides its own.
// They are those of the clock only if it comes from [Common], or has such a unit anyway.
func (k Clock) String() string {
	i := slices.IndexFunc(units, func(u unit) bool { return k.Unit%u.length == 0 })
	return units[i].names[0] + " since " + strings.Replace(k.Calendar.Date(k.Epoch).String(), "T", " ", 1)
}

// Common returns a clock, with the first one's epoch, in which each whole count of each is whole.
func Common(clocks []Clock) Clock {
	common := clocks[0]
	for _, u := range units {
		common.Unit = u.length
		if !slices.ContainsFunc(clocks, func(k Clock) bool {
			_, whole := common.Count(k.Epoch)
			return !whole || k.Unit%u.length != 0
		}) {
			break
		}
	}
	return common
}

// At returns the instant of a count. It reports false for NaN, and beyond a billion years.
//
// A count with a fraction is rounded to a microsecond, unless the unit is finer, and to a whole
// second if it is that within its own precision: an hour is no exact part of a day in binary.
func (k Clock) At(count number.Value) (Instant, bool) {
	x := count.Float()
	if !(math.Abs(x)*k.Unit.Seconds() < maxSeconds) {
		return Instant{}, false
	}
	n, rest := count.Parts()
	if n.Abs > math.MaxInt64 {
		return Instant{}, false
	}
	whole := int64(n.Abs)
	if n.Negative {
		whole = -whole
	}
	var t Instant
	if k.Unit >= time.Second {
		t = k.Epoch.add(whole*int64(k.Unit/time.Second), 0)
	} else {
		seconds, ticks := divide(whole, int64(time.Second/k.Unit))
		t = k.Epoch.add(seconds, ticks*int64(k.Unit))
	}
	switch {
	case rest == 0:
		return t, true
	case k.Unit <= time.Microsecond:
		return t.add(0, int64(math.RoundToEven(rest*float64(k.Unit)))), true
	}
	t = t.add(0, 1000*int64(math.RoundToEven(rest*float64(k.Unit/1000))))
	size := math.Abs(x)
	slack := int64((math.Nextafter(size, math.Inf(1)) - size) * float64(k.Unit))
	if k.Unit >= time.Second {
		slack = max(slack, 1000) // as in cftime
	}
	if past := min(t.nanos, int64(time.Second)-t.nanos); past <= slack {
		return Instant{seconds: t.add(0, int64(time.Second/2)).seconds}, true
	}
	return t, true
}

// Count returns the count of an instant: exactly if it is whole and has 64 bits, and otherwise the nearest float.
func (k Clock) Count(t Instant) (count number.Value, whole bool) {
	t = t.add(-k.Epoch.seconds, -k.Epoch.nanos)
	if max(t.seconds, -t.seconds) < math.MaxInt64/int64(time.Second) {
		if nanos := t.seconds*int64(time.Second) + t.nanos; nanos%int64(k.Unit) == 0 {
			return number.IntOf(nanos / int64(k.Unit)).Value(), true
		}
	}
	if seconds := int64(k.Unit / time.Second); seconds > 0 && t.nanos == 0 && max(t.seconds, -t.seconds) <= 1<<53 {
		if t.seconds%seconds == 0 {
			return number.IntOf(t.seconds / seconds).Value(), true
		}
		return number.FloatValue(float64(t.seconds) / float64(seconds)), false
	}
	nanos := big.NewInt(t.seconds)
	nanos.Mul(nanos, big.NewInt(int64(time.Second))).Add(nanos, big.NewInt(t.nanos))
	exact := new(big.Rat).SetFrac(nanos, big.NewInt(int64(k.Unit)))
	if exact.IsInt() && exact.Num().IsInt64() {
		return number.IntOf(exact.Num().Int64()).Value(), true
	}
	x, _ := exact.Float64()
	return number.FloatValue(x), false
}
