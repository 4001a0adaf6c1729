package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"sync"
	"time"

	"github.com/zarr/zarr/internal/base/optional"
)

// A Request is one call of a store, with its outcome, as [Observe] reports it. Like a
// store's address and errors, it holds no credential.
type Request struct {
	// Op is "get", "put", "delete", "list", "lock", "share", "drain" or "move".
	Op string

	// Address is that of the observed store, as in [Capabilities].
	Address string
	// Key is the key, or the folder of a listing. In a store's [Parent] it starts with "..".
	Key string
	// To is the new key of a move.
	To string

	Range     Range     // what a get asked for
	Condition Condition // of a put or delete, or the version that a get was pinned to
	Recursive bool      // of a listing

	// Bytes is how much was read from the body of a get, or stored by a put. It
	// leaves out what the store sends again or skips by itself.
	Bytes int64
	// Entries is how many a listing yielded.
	Entries int

	// Duration includes the store's retries. That of a get lasts until its body is
	// closed, and that of a listing until the loop over it ends.
	Duration time.Duration
	// Err is the error of the call, or else the first one of a get's body.
	Err error
}

// Observe returns s, calling report once for each request when it is over: for a get that
// succeeds, when its body is closed. The request waits for report, which has to be safe for
// concurrent use.
//
// The store keeps the capabilities of s, and a body stays an [io.ReaderAt]. It is a [Locker],
// [Sharer], [Mover] and [Nested], with parents that are observed too. Where s lacks such a
// method, the call fails with [errors.ErrUnsupported] and is not reported.
func Observe(s Store, report func(Request)) Store {
	return &observed{Store: s, observer: observer{report: report, address: s.Capabilities().Address, followBodies: true}}
}

// ObserveAnswers is like [Observe], but reports a get as soon as it is answered, as suits a
// log. Its Bytes are then the length of the body, and its Duration ends before the body is read.
func ObserveAnswers(s Store, report func(Request)) Store {
	return &observed{Store: s, observer: observer{report: report, address: s.Capabilities().Address}}
}

type observed struct {
	Store
	observer
}

// An observer is what a store's parents inherit.
type observer struct {
	report       func(Request)
	address      string
	prefix       string // "../" for each step up from the store at address
	followBodies bool
}

// finish reports a request that began at start.
func (o *observer) finish(r Request, start time.Time, err error) {
	r.Address = o.address
	r.Duration = time.Since(start)
	r.Err = err
	o.report(r)
}

// finishIfSupported leaves out what a store cannot do, since callers try it and then take another way.
func (o *observer) finishIfSupported(r Request, start time.Time, err error) {
	if !errors.Is(err, errors.ErrUnsupported) {
		o.finish(r, start, err)
	}
}

func (o *observed) Get(ctx context.Context, key string, opts GetOptions) (*Object, error) {
	r := Request{Op: "get", Key: o.prefix + key, Range: opts.Range, Condition: Condition{Version: opts.Version}}
	start := time.Now()
	obj, err := o.Store.Get(ctx, key, opts)
	switch {
	case err != nil:
		o.finish(r, start, err)
	case o.followBodies:
		obj.Body = follow(obj.Body, func(read int64, err error) {
			r.Bytes = read
			o.finish(r, start, err)
		})
	default:
		r.Bytes = obj.Length
		o.finish(r, start, nil)
	}
	return obj, err
}

func (o *observed) Put(ctx context.Context, key string, value Value, cond Condition) error {
	r := Request{Op: "put", Key: o.prefix + key, Condition: cond}
	start := time.Now()
	err := o.Store.Put(ctx, key, value, cond)
	if err == nil {
		r.Bytes = value.Size()
	}
	o.finish(r, start, err)
	return err
}

func (o *observed) Delete(ctx context.Context, key string, cond Condition) error {
	start := time.Now()
	err := o.Store.Delete(ctx, key, cond)
	o.finish(Request{Op: "delete", Key: o.prefix + key, Condition: cond}, start, err)
	return err
}

func (o *observed) List(ctx context.Context, folder string, opts ListOptions) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		r := Request{Op: "list", Key: o.prefix + folder, Recursive: opts.Recursive}
		if folder == "" {
			r.Key = strings.TrimSuffix(o.prefix, "/")
		}
		start := time.Now()
		var failure error
		for e, err := range o.Store.List(ctx, folder, opts) {
			failure = err
			if err == nil {
				r.Entries++
			}
			if !yield(e, err) {
				break
			}
		}
		o.finish(r, start, failure)
	}
}

func (o *observed) Lock(ctx context.Context, key string) (func(), error) {
	start := time.Now()
	unlock, err := optional.Methods{Of: o.Store}.Lock(ctx, key)
	o.finishIfSupported(Request{Op: "lock", Key: o.prefix + key}, start, err)
	return unlock, err
}

func (o *observed) Share(ctx context.Context, key string) (func(), error) {
	start := time.Now()
	release, err := optional.Methods{Of: o.Store}.Share(ctx, key)
	o.finishIfSupported(Request{Op: "share", Key: o.prefix + key}, start, err)
	return release, err
}

func (o *observed) Drain(ctx context.Context, key string) error {
	start := time.Now()
	err := optional.Methods{Of: o.Store}.Drain(ctx, key)
	o.finishIfSupported(Request{Op: "drain", Key: o.prefix + key}, start, err)
	return err
}

func (o *observed) Move(ctx context.Context, from, to string) error {
	start := time.Now()
	err := optional.Methods{Of: o.Store}.Move(ctx, from, to)
	o.finishIfSupported(Request{Op: "move", Key: o.prefix + from, To: o.prefix + to}, start, err)
	return err
}

func (o *observed) Parents() (parents []Parent) {
	nested, ok := o.Store.(Nested)
	if !ok {
		return nil
	}
	above := o.observer
	above.prefix += "../"
	for _, p := range nested.Parents() {
		parents = append(parents, Parent{&observed{p.Store, above}, p.Name})
	}
	return parents
}

// follow returns body, calling done at the first Close with the bytes read and the first error.
func follow(body io.ReadCloser, done func(read int64, err error)) io.ReadCloser {
	counted := &countedBody{body: body, done: done}
	if at, ok := body.(io.ReaderAt); ok {
		return countedBodyAt{counted, at}
	}
	return counted
}

type countedBody struct {
	body   io.ReadCloser
	done   func(read int64, err error)
	closed sync.Once

	mu   sync.Mutex // ReadAt may be called concurrently
	read int64
	err  error
}

// count notes the result of a call, and returns it.
func (b *countedBody) count(n int, err error) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.read += int64(n)
	if b.err == nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}

func (b *countedBody) Read(p []byte) (int, error) { return b.count(b.body.Read(p)) }

func (b *countedBody) Close() error {
	err := b.body.Close()
	b.closed.Do(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.done(b.read, cmp.Or(b.err, err))
	})
	return err
}

type countedBodyAt struct {
	*countedBody
	at io.ReaderAt
}

func (b countedBodyAt) ReadAt(p []byte, off int64) (int, error) { return b.count(b.at.ReadAt(p, off)) }
