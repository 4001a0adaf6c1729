package cli

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/base/escape"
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
	p := a.progress(label, "")
	return &inspection{app: a, progress: p, options: inspect.Options{Progress: p.set}}
}

// each shows the results of an inspection, and reports its failures as blame words them.
func each[R any](ctx context.Context, r *inspection, results iter.Seq2[R, error], blame func(error) error, show func(R) error) error {
	for result, err := range results {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if r.fails(blame(err)) {
			continue
		}
		if err := show(result); err != nil {
			return err
		}
	}
	return nil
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
	r.progress.done()
	if err == nil && r.failed {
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
