package browser

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save screenshots in this folder")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = "../../../..", t.Output()
	out, err := cmd.Output()
	check(t, err)
	return out
}

// serve starts the command, and returns the viewer's URL.
func serve(t *testing.T, gozarr, store string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), gozarr, "serve", store, "--listen", "127.0.0.1:0", "--quiet")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	check(t, err)
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.WSURLReadTimeout(2 * time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, name := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
		"disable-component-update", "disable-sync", "disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	check(t, chromedp.Do(ctx))
	return ctx
}

// A page is a tab. Each of its actions waits until the page has drawn what it asked for.
type page struct {
	*testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, url string) page {
	t.Helper()
	p := newTab(browser, t)
	p.do(chromedp.Navigate(url))
	return p
}

// newTab fails the test on an exception or a breach of the content security policy.
func newTab(browser context.Context, t *testing.T) page {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	messages := chromedp.Console(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Type == "error" && m.Source != "network") {
				t.Errorf("the console says: %s", m)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(cancel)
	p := page{t, ctx}
	p.start(chromedp.EmulateViewport(1360, 760))
	return p
}

// start is the one action that does not wait.
func (p page) start(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	check(p.T, chromedp.Do(p.ctx, steps...))
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.start(steps...)
	eval[bool](p, `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
	p.until(`document.querySelector("h1") && !document.querySelector("[aria-busy=true]")`)
}

func eval[T any](p page, script string, args ...any) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](js(script, args...), chromedp.EvalAwaitPromise))
	check(p.T, err)
	return value
}

// js puts values in the place of each %s.
func js(script string, args ...any) string {
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i], _ = json.Marshal(arg)
	}
	return fmt.Sprintf(script, texts...)
}

// until polls by itself, since chromedp.Poll needs the eval that the page forbids.
func (p page) until(condition string, args ...any) {
	p.Helper()
	p.await(js(condition, args...), func() bool { return eval[bool](p, "Boolean("+condition+")", args...) })
}

func (p page) await(condition string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\nat %s:\n%q", condition, eval[string](p, "location.hash"), eval[string](p, `document.querySelector("main")?.innerText ?? ""`))
		}
	}
}

// shows waits for an element that holds the text.
func (p page) shows(selector, text string) {
	p.Helper()
	p.until(`[...document.querySelectorAll(%s)].some((e) => e.textContent.includes(%s))`, selector, text)
}

func (p page) text(selector string) string {
	p.Helper()
	return eval[string](p, `document.querySelector(%s)?.textContent ?? ""`, selector)
}

func (p page) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p page) press(selector, keys string) {
	p.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// tap touches a pixel of the window with a finger, which slips a little.
func (p page) tap(x, y float64) {
	p.Helper()
	p.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		for _, event := range []input.DispatchTouchEventParams{
			{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{{X: x - 5, Y: y}}},
			{Type: input.DispatchTouchEventTypeTouchMove, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}},
			{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
		} {
			if _, err := cdp.Call(ctx, t, input.DispatchTouchEvent, event); err != nil {
				return err
			}
		}
		return nil
	}))
}

// pick opens a node from the tree.
func (p page) pick(name string) {
	p.Helper()
	p.click(js(`#tree a[title=%s]`, name))
	p.until(`document.querySelector("h1 span").textContent === %s`, name)
	p.do()
}

// place returns the pixel of the window that lies at these shares of an element's width and height.
func (p page) place(selector string, x, y float64) (left, top float64) {
	p.Helper()
	box := eval[struct{ X, Y, Width, Height float64 }](p, `document.querySelector(%s).getBoundingClientRect().toJSON()`, selector)
	return float64(int(box.X + x*box.Width)), float64(int(box.Y + y*box.Height))
}

// A reading is what the page shows at the pointer.
type reading struct {
	At    []int
	Value string
	Color [3]int
	Plain bool // the pixels around have the same colour, so it is no edge of an element
}

func (p page) hover(x, y float64) reading {
	p.Helper()
	left, top := p.place("canvas", x, y)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, left, top))
	return p.reading(left, top)
}

// reading returns what the readout shows, and the colour of a pixel of the window.
func (p page) reading(left, top float64) reading {
	p.Helper()
	return eval[reading](p, `(() => {
		const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
		const { data } = canvas.getContext("2d").getImageData(%s - box.x - 1, %s - box.y - 1, 3, 3);
		return {
			At: JSON.parse(document.querySelector("#readout code")?.textContent ?? "null"),
			Value: document.querySelector("#readout b")?.textContent,
			Color: [...data.slice(16, 19)],
			Plain: data.every((v, i) => v === data[i & 3]),
		};
	})()`, left, top)
}

func (p page) screenshot(name string) {
	p.Helper()
	if *screenshots == "" {
		return
	}
	p.start(chromedp.Sleep(500 * time.Millisecond))
	data, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	check(p.T, err)
	check(p.T, os.WriteFile(filepath.Join(*screenshots, name+".png"), data, 0o666))
}
