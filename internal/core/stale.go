package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/zarrerr"
)

type staleError struct {
	text string
	gone bool
}

func (e *staleError) Error() string { return e.text }

func (e *staleError) Is(target error) bool {
	return target == zarrerr.ErrStale || e.gone && target == fs.ErrNotExist
}

const isGone = "is gone"

// stale says what has become of the state's document.
func (s *state) stale(what string) error {
	text := "the node has changed since it was opened: %s %s; open it again"
	if s.entry.FromConsolidated {
		text = "the consolidated metadata is stale: %s %s; run Group.Consolidate, or read with ConsolidatedIgnore"
	}
	return &staleError{fmt.Sprintf(text, s.entry.Key(), what), what == isGone}
}

// replacedBy says how stored documents make the node another one than the state's, or
// returns "". Its shape and its attributes do not count.
func (s *state) replacedBy(stored *state) string {
	switch {
	case stored.entry.Array != s.entry.Array:
		return "now describes another kind of node"
	case !s.entry.Array || s.layout().ReadError() != nil:
		return ""
	case stored.layout().ReadError() != nil || !sameChunks(s.layout(), stored.layout(), s.env.Bind):
		return "describes other chunks"
	}
	return ""
}

// A watch is the stale check of one state of an array.
type watch struct {
	*state
	cheap bool

	fetching lock.Joint
	mu       sync.Mutex // for replacing last
	last     atomic.Pointer[look]

	// v2Beside says that v2 documents may stand beside the v3 one.
	v2Beside atomic.Bool
	// compared is when a read last compared the two versions.
	compared atomic.Pointer[time.Time]
	warned   atomic.Bool
}

// A look is what was found of the document.
type look struct {
	began   time.Time
	docs    *meta.Node     // the last that described the array,
	layout  *layout.Layout // and their meaning
	own     bool           // the array's own document has been seen, and not only the consolidated one
	problem error          // if it does not describe the array now
	unseen  bool           // problem says only that there is no own document to be had
	changes int64
}

func newWatch(s *state) *watch {
	w := &watch{state: s, cheap: s.env.Tree.Store.Capabilities().Local}
	w.v2Beside.Store(s.entry.Format == 3 && (w.cheap || s.layout().Keys.AsInV2()))
	first := &look{docs: s.entry.Node, layout: s.layout(), own: !s.entry.FromConsolidated}
	if first.own && (w.cheap || !w.v2Beside.Load()) {
		first.began = s.read
	}
	w.last.Store(first)
	return w
}

func (w *watch) Cheap() bool { return w.cheap }

func (w *watch) Changes() int64 { return w.last.Load().changes }

func (w *watch) Age() time.Duration {
	last := w.last.Load()
	if last.began.IsZero() || last.problem != nil && !last.unseen {
		return engine.Never
	}
	return lock.Since(last.began)
}

func (w *watch) Fetch(ctx context.Context) error {
	if w.cheap {
		return w.fetch(ctx)
	}
	return w.fetching.Do(ctx, func() error { return w.fetch(ctx) })
}

func (w *watch) fetch(ctx context.Context) error {
	before := w.last.Load()
	next := *before
	next.began, next.problem, next.unseen = time.Now(), nil, false
	tree, path := w.env.Tree, w.entry.Path
	docs, err := tree.Reread(ctx, path, before.docs)
	if docs == nil && (err == nil || errors.Is(err, fs.ErrPermission)) {
		// It may have been migrated, or replaced by a program for the other version.
		if other, failure := tree.OtherVersion(ctx, path, before.docs.Format); other != nil || failure != nil {
			docs, err = other, failure
		}
	}
	switch {
	case err != nil && (before.own || !errors.Is(err, fs.ErrPermission) && !hierarchy.IsDamage(err)):
		return err
	case docs == nil:
		// A server may publish only the consolidated metadata and the chunks.
		next.problem, next.unseen = cmp.Or(err, w.stale(isGone)), !before.own
	case docs != before.docs:
		stored := w.env.newState(w.entry.With(docs))
		if why := w.replacedBy(stored); why != "" {
			next.problem = w.stale(why)
		} else {
			next.docs, next.layout, next.own = docs, stored.layout(), true
		}
	}
	changed := next.problem != nil && !next.unseen || before.unseen && next.own || before.own && !sameDocument(before.docs, next.docs)
	w.record(&next, changed)
	if next.problem == nil {
		w.warnOfVersions(ctx)
	}
	return nil
}

func sameDocument(a, b *meta.Node) bool {
	if a.Version != "" && b.Version != "" {
		return a.Version == b.Version
	}
	return jsondoc.Equal(a.Doc.Value(), b.Doc.Value())
}

// record keeps a look unless one that began later has overtaken it.
func (w *watch) record(next *look, changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := *w.last.Load()
	next.changes = last.changes
	if next.began.Before(last.began) {
		next = &last
	}
	if changed {
		next.changes++
	}
	w.last.Store(next)
}

func (w *watch) Verdict(sel nd.Selection, sawGap bool) error {
	last := w.last.Load()
	if last.problem != nil && (sawGap || !last.unseen) {
		return last.problem
	}
	for axis, length := range last.layout.Shape {
		if length < w.layout().Shape[axis] && sel.End(axis) > length {
			return w.stale(fmt.Sprintf("has shrunk to the shape %v", last.layout.Shape))
		}
	}
	return nil
}
