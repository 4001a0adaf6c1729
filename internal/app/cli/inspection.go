package cli

import (
	"fmt"
	"io"

	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/jobs/inspect"
)

// An inspection is a run of verify, diff, digest or stats. They print as they go, and go on past failures.
type inspection struct {
	app      *app
	progress *progress
	options  inspect.Options
	failed   bool
}

// inspection starts the progress bar. The caller has to call end.
func (a *app) inspection(label string) *inspection {
	p := a.progress(label, "", 0)
	return &inspection{app: a, progress: p, options: inspect.Options{Progress: p.set}}
}

// print writes to stdout, where the progress bar may be too.
func (r *inspection) print(text string) error {
	_, _ = r.app.stderr.Write(nil)
	_, err := io.WriteString(r.app.stdout, text)
	return err
}

// fails reports err, and whether there is one.
func (r *inspection) fails(err error) bool {
	if err != nil {
		r.app.fail(err)
		r.failed = true
	}
	return err != nil
}

// end returns the result of the command.
func (r *inspection) end(err error) error {
	if r.progress.done(); err == nil && r.failed {
		return errReported
	}
	return err
}

// about returns a line about the node at path. The path of the location itself is left out.
func about(path, text string) string {
	if path != "" {
		text = path + ": " + text
	}
	return escape.Text(text)
}

// counted returns a number and its noun, such as "1 chunk" or "2 chunks".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
