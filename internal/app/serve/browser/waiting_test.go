package browser

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A relay stands between the page and the server, and can hold back or fail some requests.
type relay struct {
	url string
	// rule reports whether a request is to be passed on.
	rule atomic.Pointer[func(route string, r *http.Request) bool]
}

func newRelay(t *testing.T, server string) *relay {
	target, err := url.Parse(server)
	check(t, err)
	proxy, r := httputil.NewSingleHostReverseProxy(target), new(relay)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // the page cancels requests
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if rule := r.rule.Load(); rule == nil || (*rule)(path.Base(req.URL.Path), req) {
			proxy.ServeHTTP(w, req)
		} else {
			http.Error(w, "the line is down", http.StatusBadGateway)
		}
	}))
	t.Cleanup(s.Close)
	r.url = s.URL + "/"
	return r
}

func (r *relay) set(rule func(route string, r *http.Request) bool) { r.rule.Store(&rule) }

func (r *relay) fail(routes ...string) {
	r.set(func(route string, _ *http.Request) bool { return !slices.Contains(routes, route) })
}

// hold keeps the requests of some routes waiting until release is called.
func (r *relay) hold(routes ...string) (release func()) {
	released := make(chan struct{})
	r.set(func(route string, req *http.Request) bool {
		if slices.Contains(routes, route) {
			select {
			case <-released:
			case <-req.Context().Done():
			}
		}
		return true
	})
	return func() { close(released) }
}

func (p page) untilDimmed(dimmed bool, selectors ...string) {
	p.Helper()
	for _, selector := range selectors {
		condition := map[bool]string{true: "< 0.5", false: "== 1"}[dimmed]
		p.until(`getComputedStyle(document.querySelector(%s)).opacity `+condition, selector)
	}
}

func testSlow(browser context.Context, t *testing.T, r *relay) {
	p := open(browser, t, r.url+"#path=sst&at=58,2,3&picked=1")
	p.readsTemperature(58, 2, 3)
	release := r.hold("numbers")
	p.start(chromedp.Focus(chromedp.CSS(slider)), chromedp.KeyEvent(kb.ArrowRight))
	p.shows(".slider output", "2004-03-01")
	p.untilDimmed(true, "canvas", "#readout")
	p.readsTemperature(58, 2, 3)
	p.screenshot("dimmed")
	release()
	p.readsTemperature(59, 2, 3)
	p.untilDimmed(false, "canvas", "#readout")

	// Playing does not leave the date behind, and the value needs no request of its own.
	release = r.hold("labels", "texts")
	p.start(chromedp.Click(chromedp.CSS(".play")))
	p.shows("#readout", temperatureAt(60, 2, 3)+" Ktime …")
	eval[bool](p, `new Promise((done) => setTimeout(done, 200, true))`) // the page's own timer has had two turns by then
	p.start(chromedp.Click(chromedp.CSS(".play")))
	release()
	p.readsTemperature(60, 2, 3)

	p.click("[name=table]")
	release = r.hold("texts")
	p.start(chromedp.Focus(chromedp.CSS(slider)), chromedp.KeyEvent(kb.ArrowRight))
	p.untilDimmed(true, ".table")
	release()
	p.untilDimmed(false, ".table")
	if got := p.text("td"); got != temperatureAt(61, 2, 3) {
		t.Errorf("the table starts with %s", got)
	}
}

func testRecovery(browser context.Context, t *testing.T, r *relay) {
	r.fail("labels", "course")
	p := open(browser, t, r.url+"#path=mirrored")
	p.shows(".unlabelled", "the line is down")
	r.fail()
	p.until(`!document.querySelector(".unlabelled").textContent`)
	p.do()
	if at := p.hover(0.3, 0.3).At; at[0] < 6 || at[1] < 4 {
		t.Errorf("the north-west has %v", at)
	}

	p.pick("sst")
	p.shows(".slider output", "2004-01-01")
	r.fail("labels")
	p.press(slider, kb.ArrowRight)
	p.shows(".slider output", "[1]")
	r.fail()
	p.shows(".slider output", "2004-01-02")
	p.until(`!document.querySelector(".unlabelled").textContent`)
	p.do() // the plot grows into the warning's place, which reads it again
	at := p.hover(0.4, 0.4).At
	p.readsTemperature(1, at[1], at[2])

	r.fail("numbers")
	p.press(slider, kb.ArrowRight)
	p.shows(".problem", "the line is down")
	p.screenshot("failed")
	r.fail()
	p.click(".problem button")
	p.hover(0.4, 0.4)
	p.readsTemperature(2, at[1], at[2])
}

func testYear(browser context.Context, t *testing.T, r *relay) {
	// The piece from day 80 waits until the page gives it up.
	var waiting atomic.Int32
	r.set(func(route string, req *http.Request) bool {
		if route == "piece" && strings.HasPrefix(req.FormValue("start"), "80,") {
			waiting.Add(1)
			defer waiting.Add(-1)
			<-req.Context().Done()
		}
		return route != "texts" // the picked value has to come with the map
	})
	p := open(browser, t, r.url+fmt.Sprintf("#path=year&at=5,%d,%d&picked=1", yearLat, yearLon))
	p.shows("#readout", "5 time 2004-01-06")
	if got := p.text(".notice"); got != "Every 2nd element" {
		t.Errorf("the whole map has the notice %q", got)
	}
	p.start(chromedp.Click(chromedp.CSS("[name=line]")))
	p.shows(".notice", "Reading: 80 of 365 values")
	p.shows("#readout", "5 time 2004-01-06")
	p.screenshot("streaming")
	p.await("the next piece is asked for", func() bool { return waiting.Load() > 0 })
	p.click("[name=image]")
	p.await("it is given up", func() bool { return waiting.Load() == 0 })

	var pieces atomic.Int32
	r.set(func(route string, _ *http.Request) bool {
		if route == "piece" {
			pieces.Add(1)
		}
		return true
	})
	p.click("[name=line]")
	for _, x := range []float64{0.11, 0.5, 0.96} {
		got := p.hover(x, 0.5)
		if got.Value != fmt.Sprint(got.At[0]) || x < 0.2 && got.At[0] > 20 || x > 0.9 && got.At[0] < 350 {
			t.Errorf("at %v of its width the line has %s for %v", x, got.Value, got.At)
		}
	}
	p.screenshot("year")
	read := pieces.Load()
	p.press("canvas", "+"+kb.ArrowRight+"0")
	if again := pieces.Load() - read; again > 0 || p.text(".notice") != "" {
		t.Errorf("zooming read %d pieces again, and the page says %q", again, p.text(".notice"))
	}
}

func testPause(p page) {
	p.shows(".notice", "Paused at 34 of 50 values") // each has a chunk of 244 MiB
	p.screenshot("paused")
	p.click(".notice button")
	if r := p.hover(0.95, 0.5); r.Value != "7" || r.At[0] < 45 {
		p.Errorf("the end of the line is %s at %v", r.Value, r.At)
	}
}
