package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// errReported ends a command with exit code 1 and no further message.
var errReported = errors.New("failed")

// A usageError ends a command with exit code 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A console is stderr, which messages, traces and a progress bar share.
type console struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	barShown bool
	warnings sync.Map // that have been given
}

func newConsole(w io.Writer) *console { return &console{w: w, terminal: isTerminal(w)} }

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Write writes whole lines, in place of the progress bar.
func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.barShown {
		c.barShown = false
		_, _ = io.WriteString(c.w, "\r\x1b[K")
	}
	return c.w.Write(p)
}

// say writes one line, which may hold anybody's text.
func (c *console) say(line string) { fmt.Fprintln(c, escape.Text(line)) }

// notef tells the user what was done, unless --quiet is set.
func (a *app) notef(format string, args ...any) {
	if !a.quiet {
		a.stderr.say(fmt.Sprintf(format, args...))
	}
}

// warn reports what was worked around, once, unless --quiet is set.
func (a *app) warn(err error) {
	if note := fault.Note(""); errors.As(err, &note) {
		a.notef("gozarr: %s", note)
		return
	}
	text := explain(err)
	if _, repeated := a.stderr.warnings.LoadOrStore(text, true); !repeated {
		a.notef("gozarr: warning: %s", text)
	}
}

// fail reports a failure. A command that goes on after it returns errReported at its end.
func (a *app) fail(err error) { a.stderr.say("gozarr: " + explain(err)) }

// urlSecret matches the password and the query of a URL, which the flag parser would repeat.
var urlSecret = regexp.MustCompile(`(\b(?:https?|s3|gs|az)://)(?:[^/\s"]*@)?([^?\s"]*)(?:\?[^\s"]*)?`)

// explain returns the text of an error, with the flag that overcomes it.
func explain(err error) string {
	text := display.WithFlags(urlSecret.ReplaceAllString(err.Error(), "$1$2"))
	if errors.Is(err, fault.ErrLimit) && !errors.As(err, new(fault.Fixed)) && !strings.Contains(text, "--limit") {
		text += " (--limit raises it)"
	}
	return text
}

// printJSON prints x as strict, indented JSON. Give it floats that may not be finite
// as jsondoc.Value, or through element.AppendJSON.
func (a *app) printJSON(x any) error {
	v, ok := x.(jsondoc.Value)
	if !ok {
		var err error
		if v, err = jsondoc.Marshal(x); err != nil {
			return err
		}
	}
	_, err := a.stdout.Write(escape.JSON(v.Strict().Indented()))
	return err
}
