package foreign

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/scratch"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const (
	recentBytes     = 16 << 20
	longestInMemory = 4 << 20
	// An excerpt counts for at least so much, which keeps the list short and few temporary files open.
	leastWeight, fileWeight = 32 << 10, 512 << 10
)

// recent holds what has been fetched beyond the need of the moment. All files share it,
// so that its memory does not grow with the number that are open.
var recent excerpts

type excerpts struct {
	mu     sync.Mutex
	list   []*excerpt // the one that was used last is last
	weight int64
}

// An excerpt is a range of a file: in memory or, if it is long, in a temporary file.
type excerpt struct {
	file   *File
	span   store.Range
	weight int64

	ready          chan struct{} // closed once the fields below are set
	bytes          io.ReaderAt   // nil if the request has failed
	temp           scratch.File
	recent, strong bool // as in store.Object

	users atomic.Int32 // the list, and each who has been given the excerpt
}

// newExcerpt returns one that the caller has to fill and to release.
func newExcerpt(f *File, span store.Range) *excerpt {
	e := &excerpt{file: f, span: span, ready: make(chan struct{})}
	e.users.Store(1)
	return e
}

// find returns an excerpt that holds r, or will. If there is none and around is not empty,
// it lists a new one, which is the caller's to fill.
func (c *excerpts) find(f *File, r, around store.Range) (_ *excerpt, mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, e := range slices.Backward(c.list) {
		if e.file == f && e.span.Offset <= r.Offset && r.Offset+r.Length <= e.span.Offset+e.span.Length {
			c.list = append(slices.Delete(c.list, i, i+1), e)
			e.users.Add(1)
			return e, false
		}
	}
	if around.Length == 0 {
		return nil, false
	}
	e := newExcerpt(f, around)
	e.users.Add(1)
	c.list = append(c.list, e)
	return e, true
}

// fill sets an excerpt from the outcome of a request. After a failure the caller has nothing to release.
func (c *excerpts) fill(e *excerpt, got *store.Object, err error) error {
	defer close(e.ready)
	if err == nil {
		err = e.load(got)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.list, e); i >= 0 {
		c.remove(i)
	}
	if err != nil {
		_ = e.Close()
		return err
	}
	e.span, e.weight = store.Range{Offset: got.Offset, Length: got.Length}, max(got.Length, leastWeight)
	if e.temp.File != nil {
		e.weight = fileWeight
	}
	e.users.Add(1)
	c.list, c.weight = append(c.list, e), c.weight+e.weight
	for c.weight > recentBytes {
		c.remove(slices.IndexFunc(c.list, func(e *excerpt) bool { return e.weight > 0 }))
	}
	return nil
}

func (c *excerpts) remove(i int) {
	c.weight -= c.list[i].weight
	_ = c.list[i].Close()
	c.list = slices.Delete(c.list, i, i+1)
}

func (e *excerpt) load(got *store.Object) (err error) {
	defer got.Body.Close()
	e.recent, e.strong = got.Recent, got.Strong
	if got.Length <= longestInMemory {
		data := make([]byte, got.Length)
		if _, err := io.ReadFull(got.Body, data); err != nil {
			return storekit.Early(err)
		}
		e.bytes = bytes.NewReader(data)
		return nil
	}
	if e.temp, err = scratch.Create(""); err != nil {
		return err
	}
	if _, err := io.Copy(e.temp, got.Body); err != nil {
		return err
	}
	e.bytes = e.temp
	return nil
}

// open waits for an excerpt, and passes the caller's hold on to a body. It returns nil if the request has failed.
func (e *excerpt) open(ctx context.Context, r store.Range) (*store.Object, error) {
	select {
	case <-e.ready:
		if e.bytes != nil {
			return e.cut(r), nil
		}
	case <-ctx.Done():
	}
	_ = e.Close()
	return nil, ctx.Err()
}

func (e *excerpt) cut(r store.Range) *store.Object {
	r.Offset -= e.span.Offset
	got := storekit.Cut(e.bytes, &onceCloser{Closer: e}, e.span.Length, e.file.version, r)
	got.Offset, got.Size, got.Recent, got.Strong = got.Offset+e.span.Offset, e.file.size, e.recent, e.strong
	return got
}

// Close gives up one hold on the excerpt.
func (e *excerpt) Close() error {
	if e.users.Add(-1) == 0 {
		e.temp.Remove()
	}
	return nil
}

// A onceCloser lets a body be closed twice.
type onceCloser struct {
	io.Closer
	closed atomic.Bool
}

func (c *onceCloser) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	return c.Closer.Close()
}

func inMemory(data []byte, version store.Version, r store.Range) *store.Object {
	return storekit.Cut(bytes.NewReader(data), nil, int64(len(data)), version, r)
}
