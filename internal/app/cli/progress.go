package cli

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A progress counts work, and shows a bar on a terminal once that has taken a second.
// It is safe for concurrent use.
type progress struct {
	count, total atomic.Int64
	ended        chan struct{}
	endOnce      sync.Once
	drawing      sync.WaitGroup
}

// progress starts counting. The unit is what is counted, such as "chunks", or "" for bytes.
// The caller has to call done.
func (a *app) progress(label, unit string) *progress {
	p := &progress{ended: make(chan struct{})}
	if a.stderr.terminal && !a.quiet && !a.trace {
		p.drawing.Go(func() { p.draw(a.stderr, label, unit) })
	}
	return p
}

// noCount is the unit of work that cannot be counted, and only shows its time.
const noCount = "-"

func (p *progress) add(n int64) { p.count.Add(n) }

func (p *progress) set(count, total int64) {
	p.total.Store(total)
	p.count.Store(count)
}

// done takes the bar away. Calling it again does nothing.
func (p *progress) done() {
	p.endOnce.Do(func() { close(p.ended) })
	p.drawing.Wait()
}

func (p *progress) draw(c *console, label, unit string) {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(barWriter{c, time.Now().Add(time.Second)}), progressbar.OptionSetDescription(label),
		progressbar.OptionUseANSICodes(true), progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionShowBytes(unit == ""), progressbar.OptionUseIECUnits(true),
	}
	if unit != "" && unit != noCount {
		options = append(options, progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit))
	}
	var bar *progressbar.ProgressBar
	for wait := time.Duration(0); ; wait = 200 * time.Millisecond {
		select {
		case <-p.ended:
			_, _ = c.Write(nil)
			return
		case <-time.After(wait):
		}
		count, total := p.count.Load(), p.total.Load()
		if total <= 0 {
			total = -1
		} else {
			count = min(count, total-1) // a full bar would never be drawn again
		}
		if bar == nil || bar.GetMax64() != total {
			bar = progressbar.NewOptions64(total, options...)
		}
		_ = bar.Set64(count)
		bar.Describe(label) // draws it even if the percentage stands still
	}
}

// A barWriter draws on the console's last line. The bar runs unseen at first, so that its rate is right.
type barWriter struct {
	*console
	from time.Time
}

func (b barWriter) Write(p []byte) (int, error) {
	if time.Now().Before(b.from) {
		return len(p), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.barShown = true
	return b.w.Write(p)
}
