package calendar

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

type question struct {
	Calendar, Units string
	Count           json.Number
	Float           bool
}

type answer struct {
	Date  [7]int
	Count json.Number
}

func valueOf(n json.Number) number.Value {
	if whole, err := n.Int64(); err == nil {
		return number.IntOf(whole).Value()
	}
	x, _ := n.Float64()
	return number.FloatValue(x)
}

func oneOf[T any](d proptest.Dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// randomEpoch spells a date that all calendars have, often near the reform or the year 1.
func randomEpoch(d proptest.Dice) string {
	year := oneOf(d, 1, -1, 1582, 1582, 1900, 1970, d.Between(1, 2500), d.Between(-3000, -1))
	month, day := oneOf(d, 1, 2, 10, d.Between(1, 12)), oneOf(d, 1, 4, 15, 28)
	text := fmt.Sprintf(oneOf(d, "%d-%d-%d", "%04d-%02d-%02d"), year, month, day)
	if d.OneIn(3) {
		return text
	}
	text += oneOf(d, " ", "T") + fmt.Sprintf(oneOf(d, "%d:%d", "%02d:%02d"), d.IntN(24), d.IntN(60))
	text += oneOf(d, "", ":0", ":0.0", ":59", ":42.5", ":07.250")
	return text + oneOf(d, "", "", "Z", " UTC", " +00:00", "-06:00", " +05:30", "+0100", " -11")
}

func randomQuestion(d proptest.Dice) question {
	q := question{Calendar: oneOf(d, "standard", "standard", "gregorian", "proleptic_gregorian", "julian", "noleap", "365_day", "all_leap", "366_day", "360_day")}
	u := units[d.IntN(len(units)-1)] // cftime has no nanoseconds
	name := oneOf(d, u.names[:2]...)
	if q.Calendar == "360_day" && d.OneIn(5) {
		u.length, name = 30*24*time.Hour, "months"
	} else if q.Calendar == "noleap" && d.OneIn(5) {
		u.length, name = 365*24*time.Hour, "common_years"
	}
	q.Units = oneOf(d, name+" since ", name+"  since  ", name+" SINCE ") + randomEpoch(d)
	days := oneOf(d, 2.0, 40, 800, 1e5, 2e6)
	reach := max(int64(days*secondsPerDay/u.length.Seconds()), 3)
	count := d.Between(-reach, reach)
	q.Count = json.Number(strconv.FormatInt(count, 10))
	if q.Float = d.OneIn(2); q.Float {
		parts := oneOf[int64](d, 1, 2, 24, 1440, 1_000_003)
		q.Count = json.Number(strconv.FormatFloat(float64(count)+float64(d.Int64N(parts))/float64(parts), 'e', -1, 64))
	}
	return q
}

func TestDatesAgreeWithCftime(t *testing.T) {
	python, dice := peers.Zarr(t), proptest.Seeded(1)
	questions := make([]question, 12000)
	for i := range questions {
		questions[i] = randomQuestion(dice)
	}
	text, err := json.Marshal(questions)
	testkit.Must(t, err)
	file := filepath.Join(t.TempDir(), "cases.json")
	testkit.Must(t, os.WriteFile(file, text, 0o600))
	var answers []answer
	testkit.Must(t, json.Unmarshal(peers.Run(t, python, "testdata/dates.py", file), &answers))
	faults := 0
	for i, q := range questions {
		if err := compare(q, answers[i]); err != nil {
			t.Errorf("%v: %v", q, err)
			if faults++; faults == 10 {
				return
			}
		}
	}
}

func compare(q question, a answer) error {
	c, _ := Named(q.Calendar)
	clock, err := c.Clock(q.Units)
	if err != nil {
		return err
	}
	want := Date{a.Date[0], a.Date[1], a.Date[2], a.Date[3], a.Date[4], a.Date[5], a.Date[6]}
	theirs, err := c.Instant(want)
	if err != nil {
		return err
	}
	count := valueOf(q.Count)
	ours, _ := clock.At(count)
	if got := c.Date(ours); got != want {
		// A fraction is only as exact as its float. Within that we take a whole second, and cftime,
		// whose product has only 64 bits, may round to another microsecond.
		_, fraction := count.Parts()
		precision := math.Abs(count.Float()) * 0x1p-52 * clock.Unit.Seconds()
		off := math.Abs(ours.Since(theirs))
		if snapped := got.Nanosecond == 0 && off <= precision+1.1e-6; fraction == 0 || !snapped && off > 1.1e-6 {
			return fmt.Errorf("the date is %s, and cftime's %s", got, want)
		}
	}
	back, whole := clock.Count(theirs)
	if off := back.Distance(valueOf(a.Count)); whole && off != 0 || off > math.Abs(back.Float())*0x1p-51 {
		return fmt.Errorf("the count of %s is %v, and cftime's %s", want, back.Float(), a.Count)
	}
	return nil
}
