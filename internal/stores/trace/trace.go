// Package trace wraps a store so that it logs each request, as in
//
//	get a/c/0/0 bytes=-68: ok, 68 bytes
//	put a/zarr.json if-version: changed
//
// A line shows keys, and errors as the store words them, so it holds no credential.
package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Wrap returns s, logging to w a line for each request once it is answered.
func Wrap(s store.Store, w io.Writer) store.Store {
	return NewLog(w).Wrap(s, "")
}

// A Log lets several stores write to one writer without mixing their lines.
type Log struct {
	mu sync.Mutex
	w  io.Writer
}

// NewLog returns a log that writes to w.
func NewLog(w io.Writer) *Log { return &Log{w: w} }

// Wrap returns s, logging its requests with prefix before each key.
func (l *Log) Wrap(s store.Store, prefix string) store.Store {
	return &traced{s, l, prefix}
}

type traced struct {
	store.Store
	log    *Log
	prefix string
}

// Get hands the body on as it is, so that it stays an io.ReaderAt if it was one.
func (t *traced) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	obj, err := t.Store.Get(ctx, key, opts)
	var detail, amount string
	if opts.Range != (store.Range{}) {
		detail = " bytes=" + opts.Range.String()
	}
	if err == nil {
		amount = fmt.Sprintf(", %d bytes", obj.Length)
	}
	t.print("get", key, detail+condition(store.Condition{Version: opts.Version}), amount, err)
	return obj, err
}

func (t *traced) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	err := t.Store.Put(ctx, key, value, cond)
	t.print("put", key, condition(cond), fmt.Sprintf(", %d bytes", value.Size()), err)
	return err
}

func (t *traced) Delete(ctx context.Context, key string, cond store.Condition) error {
	err := t.Store.Delete(ctx, key, cond)
	t.print("delete", key, condition(cond), "", err)
	return err
}

func (t *traced) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		var n int
		var failure error
		for e, err := range t.Store.List(ctx, folder, opts) {
			n, failure = n+1, err
			if !yield(e, err) {
				break
			}
		}
		name, detail := folder, ""
		if folder != "" || t.prefix == "" {
			name += "/"
		}
		if opts.Recursive {
			detail = " recursive"
		}
		t.print("list", name, detail, fmt.Sprintf(", %d entries", n), failure)
	}
}

func (t *traced) Lock(ctx context.Context, key string) (func(), error) {
	l, ok := t.Store.(store.Locker)
	if !ok {
		return nil, fmt.Errorf("lock %s: %w", key, errors.ErrUnsupported)
	}
	unlock, err := l.Lock(ctx, key)
	t.print("lock", key, "", "", err)
	return unlock, err
}

func (t *traced) Share(ctx context.Context, key string) (func(), error) {
	release, err := storekit.Share(ctx, t.Store, key)
	t.printIfSupported("share", key, "", err)
	return release, err
}

func (t *traced) Drain(ctx context.Context, key string) error {
	err := storekit.Drain(ctx, t.Store, key)
	t.printIfSupported("drain", key, "", err)
	return err
}

func (t *traced) Move(ctx context.Context, from, to string) error {
	err := storekit.Move(ctx, t.Store, from, to)
	t.printIfSupported("move", from, " to "+t.prefix+to, err)
	return err
}

// Parents returns stores that log their keys after "../".
func (t *traced) Parents() (parents []store.Parent) {
	if nested, ok := t.Store.(store.Nested); ok {
		for _, p := range nested.Parents() {
			parents = append(parents, store.Parent{Store: t.log.Wrap(p.Store, t.prefix+"../"), Name: p.Name})
		}
	}
	return parents
}

// printIfSupported leaves out what a store cannot do, since callers try it and then take another way.
func (t *traced) printIfSupported(verb, key, detail string, err error) {
	if !errors.Is(err, errors.ErrUnsupported) {
		t.print(verb, key, detail, "", err)
	}
}

func condition(cond store.Condition) string {
	switch {
	case cond.Absent:
		return " if-absent"
	case cond.Version != "":
		return " if-version"
	}
	return ""
}

func (t *traced) print(verb, key, detail, amount string, err error) {
	outcome := "ok" + amount
	switch {
	case errors.Is(err, store.ErrChanged):
		outcome = "changed"
	case errors.Is(err, fs.ErrNotExist):
		outcome = "not found"
	case errors.Is(err, fs.ErrPermission):
		outcome = "denied"
	case err != nil:
		outcome = "failed: " + err.Error()
	}
	line := printable(verb+" "+t.prefix+key+detail+": "+outcome) + "\n"
	t.log.mu.Lock()
	defer t.log.mu.Unlock()
	_, _ = io.WriteString(t.log.w, line) // a broken log must not fail the request
}

// printable escapes what could forge a line or steer a terminal.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
