package browser

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// readsTemperature waits until the readout has the value, the date and the place of an element of sst.
func (p page) readsTemperature(day, lat, lon int) {
	p.Helper()
	value := temperatureAt(day, lat, lon) + " K"
	if _, sea := storedAt(day, lat, lon); !sea {
		value = "missing "
	}
	p.shows("#readout", fmt.Sprintf("%stime %slat %slon %d[%d, %d, %d]", value, dateOf(day), latitudeAt(lat), 10*lon, day, lat, lon))
}

func testUnpacked(p page, gozarr, store string) {
	p.until(`document.querySelector(".slider output").textContent === "2004-03-02"`) // in a leap year it would be the 1st
	p.shows("header p", "K")
	var land int
	for i := range 8 {
		at := p.hover(0.2+0.1*float64(i), 0.25+0.06*float64(i)).At
		p.readsTemperature(60, at[1], at[2])
		if _, sea := storedAt(60, at[1], at[2]); !sea {
			land++
		}
	}
	if land == 0 {
		p.Error("no missing value was checked")
	}
	low, _ := strconv.ParseFloat(eval[string](p, `document.querySelector("[name=Lowest]").value`), 64)
	if fmt.Sprint(low) != temperatureAt(60, 0, 0) {
		p.Errorf("the colours start at %v", low)
	}

	place := p.hover(0.4, 0.4)
	printed := run(p.T, gozarr, "read", store+"/sst", "--format", "csv", "-s", fmt.Sprintf("60:61,%d,%d", place.At[1], place.At[2]))
	if want := "2004-03-02T00:00:00,"; !strings.Contains(string(printed), want) || !strings.Contains(string(printed), ","+place.Value+"\n") {
		p.Errorf("the viewer shows %s, and the command prints %s", place.Value, printed)
	}
	p.do(chromedp.MouseClickXY(p.place("canvas", 0.4, 0.4)))
	p.screenshot("packed")
	lat, lon := place.At[1], place.At[2]
	p.click("[name=Stored]")
	if stored, _ := storedAt(60, lat, lon); !strings.HasPrefix(p.text("#readout"), fmt.Sprint(stored, " stored")) {
		p.Errorf("the stored number %d reads %q", stored, p.text("#readout"))
	}
	p.click("[name=Stored]")

	p.click("[name=line]")
	p.readsTemperature(60, lat, lon)
	p.readsTemperature(p.hover(0.9, 0.5).At[0], lat, lon)
	p.screenshot("packed-line")

	p.click("[name=table]")
	if got, want := p.text("tbody tr:nth-child(2) td"), temperatureAt(60, lat+1, lon); got != want || p.text("tbody td:last-child") != "" {
		p.Errorf("the table has %s for %s, and %q on land", got, want, p.text("tbody td:last-child"))
	}
	p.shows("tbody tr:nth-child(2) th", latitudeAt(lat+1))
	p.screenshot("packed-table")
}

func testTimes(p page) {
	if r := p.hover(0.7, 0.5); r.Value != dateOf(r.At[0])+"T00:00:00" {
		p.Errorf("day %v is %s", r.At, r.Value)
	}
	p.screenshot("times")
	p.click("[name=table]")
	p.shows("tbody tr:nth-child(32) td", "2004-02-01T00:00:00")
	p.click("[name=Stored]")
	p.shows("tbody tr:nth-child(32) td", fmt.Sprint(firstDay+31))

	p.pick("onset")
	if r := p.hover(0.6, 0.5); r.Value != dateOf(20*r.At[1])+"T00:00:00" {
		p.Errorf("the date at %v is %s", r.At, r.Value)
	}
	p.shows(".ticks", "2004-07-01")
	p.screenshot("onset")
}

func testOrientation(p page) {
	// Each array's coordinates that grow to the right, and upwards or, with a minus, downwards.
	for _, c := range [][3]string{
		{"sst", "lon", "lat"}, {"sideways", "lon", "lat"}, {"last", "lon", "lat"}, {"mirrored", "east", "north"}, {"section", "lon", "-z"}, {"air", "lon", "-level"},
	} {
		p.pick(c[0])
		at := func(name string, x, y float64) float64 {
			p.hover(x, y)
			p.until(`!document.querySelector("#readout").textContent.includes("…")`)
			return eval[float64](p, `Number([...document.querySelectorAll("#readout small")].find((e) => e.textContent === %s).parentNode.lastChild.data)`, name)
		}
		if left, right := at(c[1], 0.3, 0.5), at(c[1], 0.7, 0.5); left >= right {
			p.Errorf("%s has %s %v on the left of %v", c[0], c[1], left, right)
		}
		name, down := strings.CutPrefix(c[2], "-")
		if top, bottom := at(name, 0.5, 0.3), at(name, 0.5, 0.6); top == bottom || (top < bottom) != down {
			p.Errorf("%s has %s %v above %v", c[0], name, top, bottom)
		}
		p.screenshot(c[0])
	}
	p.pick("curved")
	if at := p.hover(0.3, 0.3).At; at[0] < 4 || at[1] > 5 {
		p.Errorf("the north-west of the curved grid has %v", at)
	}
}

func testTouch(p page) {
	p.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch))
	eval[any](p, `document.querySelector("main").scrollIntoView() ?? 0`)
	p.do()
	x, y := p.place("canvas", 0.5, 0.5)
	p.tap(x, y)
	p.until(`document.querySelector("#readout code")`)
	at := p.reading(x, y).At
	p.readsTemperature(60, at[1], at[2])
	p.screenshot("touch")
	if hidden := eval[[]string](p, `[...document.querySelector("#readout").children].filter((e) => {
		const own = e.getBoundingClientRect(), all = e.parentNode.getBoundingClientRect();
		return own.right > all.right + 1 || own.bottom > all.bottom + 1;
	}).map((e) => e.textContent)`); len(hidden) > 0 {
		p.Errorf("a phone has no room for %q", hidden)
	}

	p.press(slider, kb.ArrowRight)
	p.readsTemperature(61, at[1], at[2])
	if after := p.reading(x, y).At; !slices.Equal(after[1:], at[1:]) {
		p.Errorf("the slider has moved the place from %v to %v", at, after)
	}
}
