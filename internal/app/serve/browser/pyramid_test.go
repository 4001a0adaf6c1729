package browser

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// values returns the readout's value of each layer that is on.
func (p page) values() []string {
	p.Helper()
	return eval[[]string](p, `[...document.querySelectorAll("#readout b")].map((e) => e.textContent)`)
}

// wheel zooms in twofold about a place of the canvas.
func (p page) wheel(x, y float64) {
	p.Helper()
	left, top := p.place("canvas", x, y)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, left, top, func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = 1, -300 }))
}

// corner returns the place of the canvas that lies at these shares of a square picture that is all in view.
func (p page) corner(x, y float64) (_, _ float64) {
	p.Helper()
	size := eval[[2]float64](p, `[document.querySelector("canvas").clientWidth, document.querySelector("canvas").clientHeight]`)
	side := size[1] - 60
	return (76 + (size[0]-104-side)/2 + x*side) / size[0], (14 + y*side) / size[1]
}

func (p page) back() {
	p.Helper()
	eval[bool](p, `new Promise((done) => (addEventListener("hashchange", () => done(true)), history.back()))`)
	p.do()
}

// selectText makes the next keys replace what a field holds.
func (p page) selectText(selector string) {
	p.Helper()
	eval[bool](p, `((field) => (field.focus(), field.select(), true))(document.querySelector(%s))`, selector)
}

// striped reports whether a place of the canvas has the marks of damage.
func (p page) striped(x, y float64) bool {
	p.Helper()
	return eval[bool](p, `(() => {
		const canvas = document.querySelector("canvas");
		const { data } = canvas.getContext("2d").getImageData(%s * canvas.width, %s * canvas.height, 8, 1);
		return data.join().includes("229,72,77");
	})()`, x, y)
}

func near(a, b [3]int) bool {
	return max(a[0]-b[0], b[0]-a[0], a[1]-b[1], b[1]-a[1], a[2]-b[2], b[2]-a[2]) <= 2
}

func testPyramid(browser context.Context, t *testing.T, r *relay) {
	var mu sync.Mutex
	asked := map[string]int{} // tiles, by level
	r.set(func(route string, req *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if route == "numbers" {
			asked[req.FormValue("path")]++
		}
		return true
	})
	p := open(browser, t, r.url+"#path=slide&at=1,0,2,0,0")
	p.shows(".notice", "Level 6, 1:64")
	p.shows(".scalebar", "2 mm")
	p.shows(".layers", script)
	p.shows(".remark", "The label image gone is left out")
	if first, last := p.hover(p.corner(0.01, 0.01)), p.hover(p.corner(0.99, 0.99)); slices.Max(first.At[2:]) > 600 || slices.Min(last.At[2:]) < 29400 {
		t.Errorf("the whole picture reaches from %v to %v", first.At, last.At)
	} else if first.Color != [3]int{fillOf(6), fillOf(6) / 2, 0} || last.Color != [3]int{200, fillOf(6) / 2, 0} {
		t.Errorf("its corners have the colours %v and %v", first.Color, last.Color)
	}
	if got := p.values(); !slices.Equal(got, []string{"10", "10", "0"}) {
		t.Errorf("the readout has %q, which is not from the finest level", got)
	}
	p.screenshot("pyramid-whole")

	x, y := p.corner(float64(patchX+patchSide/2)/slideSide, float64(patchY+patchSide/2)/slideSide)
	for level := 5; level >= -5; level-- {
		p.wheel(x, y)
		if level > 0 {
			p.shows(".notice", fmt.Sprintf("Level %d, 1:%d", level, 1<<level))
			// The patch has labels over it.
			if got := p.hover(x+0.3, y).Color; got != [3]int{fillOf(level), fillOf(level) / 2, 0} {
				t.Errorf("level %d has the colour %v", level, got)
			}
		}
	}
	p.shows(".notice", "Finest level")
	p.shows(".scalebar", "1 µm")
	checkPixels(p)
	p.screenshot("pyramid-pixels")
	p.press("canvas", kb.ArrowDown+kb.ArrowRight+kb.ArrowRight)
	checkPixels(p)

	mu.Lock()
	for level := range slideLevels {
		// The view touches at most 4 by 2 tiles, in two channels.
		if n := asked[fmt.Sprint("slide/", level)]; n == 0 || n > 16 {
			t.Errorf("level %d has been asked for %d tiles", level, n)
		}
	}
	clear(asked)
	mu.Unlock()
	p.press("canvas", "0")
	p.shows(".notice", "Level 6")
	mu.Lock()
	defer mu.Unlock()
	if len(asked) > 0 {
		t.Errorf("going back asked for %v again", asked)
	}
}

// checkPixels compares the readout and the colours with the slide's patch, which fills the view.
func checkPixels(p page) {
	p.Helper()
	tints := map[uint64][3]int{} // what each label adds to half of the channels
	for i := range 28 {
		r := p.hover(0.15+0.027*float64(i), 0.1+0.026*float64(i*11%28))
		y, x := r.At[2], r.At[3]
		red, green, cell := int(pixelAt(0, y, x)), int(pixelAt(1, y, x)), cellAt(y/2, x/2)
		if got, want := p.values(), strings.Fields(fmt.Sprint(red, green, cell)); !slices.Equal(got, want) {
			p.Fatalf("the pixel at %v reads %q, not %q", r.At, got, want)
		}
		p.shows("#readout", fmt.Sprintf("t 30 sz 4 µmy %g µmx %g µm", float64(y)/4, float64(x)/4))
		tint := [3]int{r.Color[0] - red/2, r.Color[1] - green/4, r.Color[2]}
		switch earlier, seen := tints[cell]; {
		case !r.Plain:
		case cell == 0 && !near(r.Color, [3]int{red, green / 2, 0}), cell == 5 && !near(tint, [3]int{0, 0, 100}), cell != 0 && seen && !near(tint, earlier):
			p.Errorf("%d, %d and the label %d at %v have the colour %v", red, green, cell, r.At, r.Color)
		default:
			tints[cell] = tint
		}
	}
	if len(tints) < 4 || near(tints[1<<63+1], tints[1<<63+2]) {
		p.Errorf("the labels add the colours %v", tints)
	}
}

func testLayers(p page) {
	x, y := 0.525, 0.46
	at := p.hover(x, y).At
	red, blue := int(pixelAt(0, at[2], at[3])), int(pixelAt(2, at[2], at[3]))
	expect := func(what string, want [3]int) {
		p.Helper()
		if got := p.hover(x, y).Color; !near(got, want) {
			p.Errorf("%s, the colour is %v and not %v", what, got, want)
		}
	}
	p.click(".layers li:nth-child(2) [type=checkbox]")
	p.click(".layers li:nth-child(4) [type=checkbox]")
	expect("with one channel", [3]int{red, 0, 0})
	p.selectText(`[type=text][aria-label="Brightest value of actin"]`)
	p.do(chromedp.KeyEvent("1020" + kb.Enter))
	expect("with a wider window", [3]int{red / 4, 0, 0})
	// Its window is all that the type holds, and the values reach from 0 to 250.
	p.click(".layers li:nth-child(3) [type=checkbox]")
	expect("with a channel that was off", [3]int{red / 4, 0, blue * 255 / 250})
	p.do(chromedp.Reload())
	expect("after a reload", [3]int{red / 4, 0, blue * 255 / 250})

	p.press(`.slider [type=range][aria-label=z]`, kb.ArrowRight)
	p.shows(".slider output", "6 µm")
	expect("in the next plane", [3]int{fillOf(0) / 4, 0, 10 * 255 / 250})
	// The coarsest level has one plane for those two, and one for the first two.
	p.press("canvas", "0")
	x, y = p.corner(0.99, 0.99)
	expect("in the whole plane", [3]int{200 / 4, 0, fillOf(6) * 255 / 250})
	p.press(`.slider [type=range][aria-label=z]`, kb.ArrowLeft+kb.ArrowLeft)
	expect("two planes before", [3]int{fillOf(6) / 4, 0, fillOf(6) * 255 / 250})

	p.click("#levels li:nth-child(2) a")
	p.until(`document.querySelector("h1 span").textContent === "1" && !document.querySelector(".layers")`)

	p.do(chromedp.Navigate(eval[string](p, "location.origin") + "/?#path=slide/labels/cells&at=2,0,0&view=4609.5,10240.5,90"))
	if r := p.hover(0.525, 0.46); r.Value != "5" || r.Color != [3]int{0, 0, 200} {
		p.Errorf("by itself, the label image has %s at %v, in the colour %v", r.Value, r.At, r.Color)
	}
}

func testStaleTiles(browser context.Context, t *testing.T, r *relay) {
	p := open(browser, t, r.url+"#path=slide")
	var waiting atomic.Int32
	r.set(func(route string, req *http.Request) bool {
		if route == "numbers" && req.FormValue("path") == "slide/5" {
			waiting.Add(1)
			defer waiting.Add(-1)
			<-req.Context().Done()
		}
		return true
	})
	p.start(chromedp.Focus(chromedp.CSS("canvas")), chromedp.KeyEvent("+"))
	p.await("the next level is asked for", func() bool { return waiting.Load() > 0 })
	p.until(`document.querySelector("#readout[aria-busy=false] code")`)
	if got := p.reading(p.place("canvas", 0.5, 0.5)).Color; got[0] != fillOf(6) {
		t.Errorf("meanwhile the picture has the colour %v", got)
	}
	p.press("canvas", "+")
	p.shows(".notice", "Level 4")
	p.await("it is given up", func() bool { return waiting.Load() == 0 })

	// Tiles that claim 8 MiB each come into view, one after the other.
	kept := eval[[]int](p, `import("./tiles.js").then(async ({ Tiles }) => {
		const tiles = new Tiles(() => {}), layer = { fetch: async () => ({ count: [1], values: { byteLength: 2 ** 23 } }) };
		for (let i = 0; i < 100; i++) await tiles.want([tiles.get(layer, { level: {}, region: { start: [i], count: [1] } })]);
		return [...tiles].map((tile) => tile.region.start[0]);
	})`)
	if len(kept) != 31 || kept[0] != 69 {
		t.Errorf("256 MiB hold the tiles %v", kept)
	}
}

func testFailedTile(browser context.Context, t *testing.T, r *relay) {
	r.set(func(route string, req *http.Request) bool {
		return route != "numbers" || req.FormValue("start") != "0,1,2,512,512"
	})
	p := open(browser, t, r.url+"#path=slide&view=512,512,4")
	p.shows(".notice", "the line is down")
	if !p.striped(0.8, 0.8) || p.striped(0.2, 0.2) {
		t.Error("the stripes are not on the tile that has failed")
	}
	r.fail()
	p.click(".notice button")
	if got := p.hover(0.8, 0.8).Color; p.striped(0.8, 0.8) || got != [3]int{fillOf(0), fillOf(0) / 2, 0} {
		t.Errorf("at the second try it has the colour %v", got)
	}
}

func testOddImages(p page) {
	p.click(".plate a")
	p.shows("h1", "B27")
	p.do()
	if r := p.hover(0.5, 0.5); r.Value != "3" || r.Color != [3]int{255, 255, 255} {
		p.Errorf("the well's image has %s, in the colour %v", r.Value, r.Color)
	}
	p.back()
	p.shows(".plate", "B2")
	p.screenshot("plate")

	p.pick("wrong")
	p.shows(".problem", "along y, the level 1 spans 0.5 times as much as the first")
	p.shows(".cards a", "32 × 32")
	p.screenshot("wrong")

	// It has one level, of 2 TB.
	p.pick("flat")
	p.shows(".notice", "Every 32768th pixel")
	p.shows(".scalebar", "200 m")
	if r := p.hover(p.corner(0.99, 0.99)); r.Value != "9" || r.At[0] < 980000 || r.Color != [3]int{255, 255, 255} {
		p.Errorf("its last corner has %s at %v, in the colour %v", r.Value, r.At, r.Color)
	}
}

func testDamage(browser context.Context, t *testing.T, url string) {
	for path, text := range map[string]string{"torn": "unreadable", "torn/0": "damaged"} {
		p := open(browser, t, url+"#path="+path)
		p.shows(".notice", "torn/0/c/0/1 is damaged")
		if r := p.hover(p.corner(0.75, 0.25)); r.Value != text || !p.striped(p.corner(0.75, 0.25)) {
			t.Errorf("%s: the damaged chunk reads %q, or is not marked", path, r.Value)
		}
		p.screenshot(strings.ReplaceAll(path, "/", "-"))
		for _, at := range [][2]float64{{0.25, 0.25}, {0.25, 0.75}, {0.75, 0.75}} {
			if r := p.hover(p.corner(at[0], at[1])); r.Value != fmt.Sprint(r.At[0]+r.At[1]) || p.striped(p.corner(at[0], at[1])) {
				t.Errorf("%s: a sound chunk has %q at %v, or is marked", path, r.Value, r.At)
			}
		}
	}
	p := open(browser, t, url+"#path=torn/0&mode=line")
	if p.striped(0.3, 0.5) || !p.striped(0.8, 0.5) || p.hover(0.8, 0.5).Value != "damaged" {
		t.Error("the line does not mark its damaged half")
	}
	p = open(browser, t, url+"#path=torn/0&mode=table&at=0,31")
	p.until(`document.querySelector("td").textContent === "31" && document.querySelector("td + td.damaged")`)
}

func testZeros(p page) {
	if r := p.hover(p.corner(0.25, 0.25)); r.Value != "0" || r.Color != [3]int{} {
		p.Errorf("the image's zero reads %q, in the colour %v", r.Value, r.Color)
	}
	p.shows(".scalebar", "px")
	p.pick("0")
	checkZeroOfLevel(p)
}

func checkZeroOfLevel(p page) {
	first := eval[[3]int](p, `fetch("api/site").then((r) => r.json()).then((site) => site.colormaps[0].colors[0])`)
	if r := p.hover(p.corner(0.25, 0.25)); r.Value != "0" || r.Color != first || strings.Contains(p.text("#readout"), "missing") {
		p.Errorf("the level's zero reads %q, in the colour %v", p.text("#readout"), r.Color)
	}
}

func testFilter(p page) {
	p.shows(".cards .note", "1500 more")
	for _, list := range []string{".cards", "#tree ul"} {
		p.press(list+" [type=search]", "ber199")
		p.until(`document.querySelectorAll(%s).length === 10`, list+" a")
	}
	p.screenshot("filter")
	p.click(".cards li:last-child a")
	p.shows("h1 span", "Member1999")
	p.back()
	p.until(`document.querySelectorAll(".cards a").length === 10`)
	p.press(".cards [type=search]", "x")
	p.shows(".cards", "No member matches")
}

// testKeptState leaves each view at once, since a page that saves after a while would pass otherwise.
func testKeptState(p page) {
	p.wheel(0.3, 0.3)
	p.wheel(0.3, 0.3)
	before := p.hover(0.6, 0.6).At
	p.click("[name=line]")
	p.press("canvas", "+")
	along := p.hover(0.2, 0.5).At
	p.click("[name=image]")
	if after := p.hover(0.6, 0.6).At; !slices.Equal(after, before) {
		p.Errorf("the way through Line has moved the picture from %v to %v", before, after)
	}
	p.click("[name=line]")
	if after := p.hover(0.2, 0.5).At; !slices.Equal(after, along) {
		p.Errorf("the way through Image has moved the line from %v to %v", along, after)
	}
	p.click("[name=image]")

	p.start(chromedp.MouseClickXY(p.place("canvas", 0.6, 0.6)))
	saved := eval[string](p, "location.href")
	if !strings.Contains(saved, "picked") {
		p.Errorf("right after a click the address is %s", saved)
	}
	// A reload goes by the browser's own record, which follows the page's by a moment.
	p.await("the browser has the address", func() bool {
		history, err := chromedp.Run(p.ctx, chromedp.NavigationEntries())
		return err == nil && strings.Contains(history.Entries[history.CurrentIndex].URL, "picked")
	})
	p.do(chromedp.Reload())
	p.hover(0.01, 0.01)
	if after := p.reading(p.place("canvas", 0.5, 0.5)).At; !slices.Equal(after, before) {
		p.Errorf("a reload has moved the picked place from %v to %v", before, after)
	}

	const field = ".slider [type=number]"
	p.selectText(field)
	p.do(chromedp.KeyEvent("1"), chromedp.Click(chromedp.CSS("h1 a")))
	p.until(`document.querySelector(".cards")`)
	p.back()
	p.until(`document.querySelector(%s)?.valueAsNumber === 1`, field)
}
