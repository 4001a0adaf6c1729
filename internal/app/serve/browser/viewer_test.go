package browser

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestViewer(t *testing.T) {
	browser, dir := startBrowser(t), t.TempDir()
	run(t, "go", "build", "-o", dir, "./cmd/gozarr")
	gozarr, sample := filepath.Join(dir, "gozarr"), filepath.Join(dir, "sample.zarr")
	run(t, gozarr, "sample", sample)
	climate, odd := serve(t, gozarr, sample), serve(t, gozarr, writeOddStore(t))

	// The values of temperature, in C order, by another way than the viewer's.
	values := make([]float32, 120*90*180)
	_, err := binary.Decode(run(t, gozarr, "read", sample+"/temperature", "--format", "raw"), binary.LittleEndian, values)
	check(t, err)

	t.Run("image", func(t *testing.T) { testImage(open(browser, t, climate), values) })
	t.Run("line and table", func(t *testing.T) { testLine(open(browser, t, climate+"#path=temperature&at=3,0,0"), values) })
	t.Run("pan and zoom", func(t *testing.T) { testMoving(browser, t, climate, values) })
	t.Run("text stays text", func(t *testing.T) { testText(open(browser, t, odd)) })
	t.Run("exact values", func(t *testing.T) { testExact(open(browser, t, odd+"#path=deep/large")) })
	t.Run("failures", func(t *testing.T) { testFailures(open(browser, t, odd)) })
	t.Run("huge", func(t *testing.T) { testHuge(open(browser, t, odd+"#path=huge")) })
	t.Run("long line", func(t *testing.T) { testPause(open(browser, t, odd+"#path=long&mode=line")) })

	ocean := writeOceanStore(t)
	sea := serve(t, gozarr, ocean)
	t.Run("unpacked", func(t *testing.T) { testUnpacked(open(browser, t, sea+"#path=sst&at=60,0,0"), gozarr, ocean) })
	t.Run("times", func(t *testing.T) { testTimes(open(browser, t, sea+"#path=time")) })
	t.Run("orientation", func(t *testing.T) { testOrientation(open(browser, t, sea)) })
	t.Run("touch", func(t *testing.T) { testTouch(open(browser, t, sea+"#path=sst&at=60,0,0")) })
	t.Run("slow server", func(t *testing.T) { testSlow(browser, t, newRelay(t, sea)) })
	t.Run("recovery", func(t *testing.T) { testRecovery(browser, t, newRelay(t, sea)) })
	t.Run("year", func(t *testing.T) { testYear(browser, t, newRelay(t, sea)) })

	slides := serve(t, gozarr, writeSlides(t, gozarr))
	t.Run("pyramid", func(t *testing.T) { testPyramid(browser, t, newRelay(t, slides)) })
	t.Run("layers", func(t *testing.T) {
		testLayers(open(browser, t, slides+"#path=slide&at=1,0,2,0,0&view=9216.5,20480.5,90"))
	})
	t.Run("stale tiles", func(t *testing.T) { testStaleTiles(browser, t, newRelay(t, slides)) })
	t.Run("failed tile", func(t *testing.T) { testFailedTile(browser, t, newRelay(t, slides)) })
	t.Run("odd images", func(t *testing.T) { testOddImages(open(browser, t, slides)) })
	t.Run("damage", func(t *testing.T) { testDamage(browser, t, slides) })
	t.Run("zeros", func(t *testing.T) { testZeros(open(browser, t, serve(t, gozarr, writeOldImage(t)))) })
	t.Run("zeros of a level", func(t *testing.T) { checkZeroOfLevel(open(browser, t, serve(t, gozarr, writeOldImage(t)+"/0"))) })
	t.Run("filter", func(t *testing.T) { testFilter(open(browser, t, serve(t, gozarr, writeCrowd(t)))) })
	t.Run("kept state of an array", func(t *testing.T) { testKeptState(open(browser, t, climate+"#path=temperature")) })
	t.Run("kept state of an image", func(t *testing.T) { testKeptState(open(browser, t, slides+"#path=slide")) })
}

const slider = `input[type=range]`

func testImage(p page, values []float32) {
	p.shows(".cards a", "time 120 × lat 90 × lon 180")
	p.screenshot("group")
	p.pick("temperature")
	p.shows("aside", "120 chunks of 63.3 KiB")
	p.shows("aside .chain", "zstd")
	checkMap(p, values, 0)

	p.press(slider, strings.Repeat(kb.ArrowRight, 45))
	p.shows(".slider output", "2025-02-15")
	checkMap(p, values, 45)
	if north, south := p.hover(0.5, 0.3), p.hover(0.5, 0.6); north.At[1] <= south.At[1] {
		p.Errorf("latitude grows downwards: %v lies above %v", north.At, south.At)
	}
	p.hover(0.3, 0.35)
	p.screenshot("light")
	p.click("#theme")
	p.hover(0.3, 0.35)
	p.screenshot("dark")
	p.click("#theme")

	p.do(chromedp.MouseClickXY(p.place(slider, 0.999, 0.5)))
	checkMap(p, values, 119)
	p.start(chromedp.Click(chromedp.CSS(".play"))) // on a slow machine, a page that plays is always busy
	p.until(`document.querySelector(%s).value < 119`, slider)
	p.click(".play")

	p.do(chromedp.EmulateViewport(420, 900))
	p.screenshot("phone")
}

// checkMap compares the numbers and the colours under the pointer with one day's data.
func checkMap(p page, values []float32, day int) {
	p.Helper()
	plane := values[day*90*180:][:90*180]
	sea := slices.DeleteFunc(slices.Clone(plane), func(x float32) bool { return math.IsNaN(float64(x)) })
	low, high := float64(slices.Min(sea)), float64(slices.Max(sea))
	colors := eval[[][3]int](p, `fetch("api/site").then((r) => r.json()).then((site) => site.colormaps[0].colors)`)
	drawn, missing := 0, 0
	for i := range 24 {
		r := p.hover(0.2+0.029*float64(i), 0.3+0.017*float64(i*7%24))
		if len(r.At) != 3 || r.At[0] != day {
			p.Fatalf("the pointer is at %v, not on day %d", r.At, day)
		}
		want := float64(plane[r.At[1]*180+r.At[2]])
		if got, _ := strconv.ParseFloat(r.Value, 32); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			p.Errorf("the value at %v reads %s, not %v", r.At, r.Value, want)
		}
		switch {
		case !r.Plain:
		case math.IsNaN(want):
			missing++
			if slices.Contains(colors, r.Color) {
				p.Errorf("the missing value at %v has the colour %v", r.At, r.Color)
			}
		default:
			drawn++
			if r.Color != colors[int(math.Round((want-low)/(high-low)*254))] {
				p.Errorf("%v at %v has the colour %v, number %d", want, r.At, r.Color, slices.Index(colors, r.Color))
			}
		}
	}
	if drawn < 3 || missing < 1 {
		p.Errorf("only %d colours and %d missing values were checked", drawn, missing)
	}
}

func testLine(p page, values []float32) {
	place := p.hover(0.3, 0.35).At
	p.do(chromedp.MouseClickXY(p.place("canvas", 0.3, 0.35)))
	p.click("[name=line]")
	r := p.hover(0.5, 0.5)
	if want := fmt.Sprint(values[(r.At[0]*90+place[1])*180+place[2]]); r.Value != want || r.At[0] < 50 || r.At[0] > 70 {
		p.Errorf("the middle of the line through %v is %s at %v, not %s", place, r.Value, r.At, want)
	}
	p.screenshot("line")

	p.click("[name=table]")
	if got, want := p.text("tbody tr:nth-child(2) td:nth-of-type(3)"), fmt.Sprint(values[(3*90+place[1]+1)*180+place[2]+2]); got != want {
		p.Errorf("the table from %v has %s, not %s", place, got, want)
	}
	p.screenshot("table")

	p.pick("lat")
	if r := p.hover(0.7, 0.5); r.Value != fmt.Sprint(2*r.At[0]-89) {
		p.Errorf("latitude %v is %s", r.At, r.Value)
	}
}

func testMoving(browser context.Context, t *testing.T, url string, values []float32) {
	p := open(browser, t, url+"#path=temperature&at=7,0,0")
	before := p.hover(0.4, 0.4)
	x, y := p.place("canvas", 0.4, 0.4)
	wheel := func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = 1, -300 }
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x, y, wheel), chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x, y, wheel))
	p.shows(".notice", "Zoomed in")
	if after := p.hover(0.4, 0.4); !slices.Equal(after.At, before.At) {
		t.Errorf("zooming moved %v away from the pointer, which is at %v", before.At, after.At)
	}
	toX, toY := p.place("canvas", 0.7, 0.6)
	p.do(chromedp.DragAndDropXY(x, y, toX, toY))
	after := p.hover(0.7, 0.6)
	if !slices.Equal(after.At, before.At) {
		t.Errorf("dragging %v brought %v", before.At, after.At)
	}

	p.press("canvas", kb.ArrowRight)
	p.click("[name=Chunks]")
	moved := p.hover(0.7, 0.6)
	if moved.At[2] <= after.At[2] {
		t.Errorf("the right arrow went from %v to %v", after.At, moved.At)
	}
	p.until(`location.hash.includes("grid=1")`)
	p.do(chromedp.Reload())
	if again := p.hover(0.7, 0.6); !slices.Equal(again.At, moved.At) {
		t.Errorf("a reload went from %v to %v", moved.At, again.At)
	}

	// With time down the picture and latitude across it, the rows are not those of the array.
	p = open(browser, t, url+"#path=temperature&axes=2,0,1&at=0,60,0")
	for _, x := range []float64{0.45, 0.5, 0.6} {
		if r := p.hover(x, 0.8); r.At[1] != 60 || r.Value != fmt.Sprint(values[(r.At[0]*90+60)*180+r.At[2]]) {
			t.Errorf("the turned picture has %s at %v", r.Value, r.At)
		}
	}
}

const (
	script = `<script>document.title = "ran"</script><img src=x onerror="document.title = 'ran'">`
	name   = `<b>a&b #?%41`
)

func testText(p page) {
	p.shows("#attributes dd", script)
	p.shows("#attributes dt", "<i>key</i>")
	p.shows("#attributes dd", "18446744073709551615")
	p.click(`#tree a[title^="<b>"]`)
	p.shows("h1", name)
	p.shows("header p", script)
	p.shows("td", "<u>cell</u>")
	p.shows("th", "<s>axis</s>")
	p.screenshot("text")
	if eval[bool](p, `document.title === "ran" || Boolean(document.querySelector("body :is(script, u, s, img[src=x], h1 b, dt i)"))`) {
		p.Error("text from the store became markup")
	}

	eval[any](p, `(window.drawn = [], CanvasRenderingContext2D.prototype.fillText = (text) => drawn.push(text), 0)`)
	p.pick("downloads")
	p.until(`drawn.includes("1.10")`) // not the number 1.1
}

func testExact(p page) {
	p.shows("#tree [aria-current]", "large")
	for i, at := range [][2]float64{{0.4, 0.2}, {0.65, 0.2}, {0.4, 0.7}, {0.65, 0.7}} {
		want := fmt.Sprint(1<<62 + 1 + 4096*i)
		if i == 3 {
			want = "missing"
		}
		if r := p.hover(at[0], at[1]); r.Value != want || !slices.Equal(r.At, []int{i / 2, i % 2}) {
			p.Errorf("quarter %d is %s at %v, not %s", i, r.Value, r.At, want)
		}
	}
	p.click("[name=Stored]")
	if r := p.hover(0.65, 0.7); r.Value != fmt.Sprint(1<<62+12289) {
		p.Errorf("as it is stored, the _FillValue reads %q", r.Value)
	}
	p.pick("scalar")
	p.shows(".scalar", "42")
	p.press("#tree [aria-current]", kb.ArrowUp+kb.Enter)
	p.shows("h1 span", "large")
}

func testFailures(p page) {
	p.pick("unknown")
	p.shows(".problem", "wavelet9000")
	p.shows("aside", "8 × 8")
	p.shows("main pre", `"codecs"`)
	p.screenshot("unknown")
	p.pick("damaged")
	p.shows(".problem", "damaged/c/0/0")
	p.screenshot("damaged")
	p.pick("unparsable")
	p.shows(".problem", "unparsable/zarr.json")
	p.pick("empty")
	p.shows("main", "no elements")
}

func testHuge(p page) {
	p.shows(".notice", "Zoomed in")
	if r := p.hover(0.5, 0.5); r.Value != "7" || math.Abs(float64(r.At[0]-50000)) > 3000 {
		p.Errorf("the middle is %s at %v", r.Value, r.At)
	}
	p.press("canvas", "0")
	p.shows(".notice", "Only the middle is read: this view spans 10,000 chunks, 37.3 GiB")
	p.screenshot("huge")
}

// writeOddStore writes arrays that are hard to show, without compression.
func writeOddStore(t *testing.T) string {
	large, _ := binary.Append(nil, binary.LittleEndian, []int64{1<<62 + 1, 1<<62 + 4097, 1<<62 + 8193, 1<<62 + 12289})
	return writeStore(t, "odd.zarr", map[string]string{
		"zarr.json":             js(`{"zarr_format": 3, "node_type": "group", "attributes": {"<i>key</i>": %s, "id": 18446744073709551615}}`, script),
		name + "/zarr.json":     array("2", "2", "string", `"<u>cell</u>"`, `"vlen-utf8"`, js(`, "dimension_names": ["<s>axis</s>"], "attributes": {"title": %s}`, script)),
		"release/zarr.json":     array("2", "2", "string", `"1.10"`, `"vlen-utf8"`, `, "dimension_names": ["release"]`),
		"downloads/zarr.json":   array("2", "2", "int8", "0", plain, `, "dimension_names": ["release"]`),
		"deep/large/zarr.json":  array("2, 2", "2, 2", "int64", "0", plain, fmt.Sprintf(`, "attributes": {"_FillValue": %d}`, 1<<62+12289)),
		"deep/large/c/0/0":      string(large),
		"deep/scalar/zarr.json": array("", "", "int8", "42", plain, ""),
		"huge/zarr.json":        array("100000, 100000", "1000, 1000", "float32", "7", plain, ""),
		"long/zarr.json":        array("50, 8000, 8000", "1, 8000, 8000", "float32", "7", plain, ""),
		"empty/zarr.json":       array("0, 8", "8, 8", "int8", "0", plain, ""),
		"unknown/zarr.json":     array("8, 8", "8, 8", "int8", "0", plain+`, "wavelet9000"`, ""),
		"damaged/zarr.json":     array("8, 8", "8, 8", "int8", "0", plain, ""),
		"damaged/c/0/0":         "short",
		"unparsable/zarr.json":  "{",
	})
}
