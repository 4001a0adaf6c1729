// Package trace wraps a store so that it logs each request, as in
//
//	get a/c/0/0 bytes=-68: ok, 68 bytes
//	put a/zarr.json if-version: changed
//
// A line shows keys, and errors as the store words them, so it holds no credential.
package trace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"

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
	return store.ObserveAnswers(s, func(r store.Request) {
		line := printable(question(r, prefix)+": "+answer(r)) + "\n"
		l.mu.Lock()
		defer l.mu.Unlock()
		_, _ = io.WriteString(l.w, line) // a broken log must not fail the request
	})
}

// question says what a request asked for.
func question(r store.Request, prefix string) string {
	text := r.Op + " " + prefix + r.Key
	switch {
	case r.Op == "list" && (r.Key != "" || prefix == ""):
		text += "/"
	case r.Op == "move":
		text += " to " + prefix + r.To
	case r.Range != store.Range{}:
		text += " bytes=" + r.Range.String()
	}
	switch {
	case r.Recursive:
		text += " recursive"
	case r.Condition.Absent:
		text += " if-absent"
	case r.Condition.Version != "":
		text += " if-version"
	}
	return text
}

// answer says how a request ended.
func answer(r store.Request) string {
	switch {
	case errors.Is(r.Err, store.ErrChanged):
		return "changed"
	case errors.Is(r.Err, fs.ErrNotExist):
		return "not found"
	case errors.Is(r.Err, fs.ErrPermission):
		return "denied"
	case r.Err != nil:
		return "failed: " + r.Err.Error()
	case r.Op == "get", r.Op == "put":
		return fmt.Sprintf("ok, %d bytes", r.Bytes)
	case r.Op == "list":
		return fmt.Sprintf("ok, %d entries", r.Entries)
	}
	return "ok"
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
