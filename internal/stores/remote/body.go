package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

const (
	// headway is how much must arrive for a transfer to get its attempts back,
	// so that a long one survives many breaks and a hopeless one still ends.
	headway = 256 << 10

	// drainTime is how long a connection is worth waiting for once its body is not needed.
	drainTime = time.Second
)

// A body yields exactly the bytes that were promised, all of one version. If its
// response breaks off, it goes on with another.
type body struct {
	ctx     context.Context
	store   *Store
	key     string
	version store.Version
	size    int64

	next, rest int64 // the offset of the next byte, and how many are to come
	response   io.ReadCloser
	watch      *retry.Watch
	sum        *checksum

	failures int
	moved    int64 // since the last failure
	err      error
}

func (b *body) Read(p []byte) (int, error) {
	for b.err == nil && len(p) > 0 {
		b.watch.Resume()
		n, err := b.response.Read(p[:min(int64(len(p)), b.rest)])
		b.watch.Suspend()
		b.sum.add(p[:n])
		b.next += int64(n)
		b.rest -= int64(n)
		b.moved += int64(n)
		switch {
		case b.rest == 0:
			if err := cmp.Or(b.finish(err), b.sum.verdict()); err != nil {
				// The bytes are withheld, since io.ReadFull drops an error that comes with the last of them.
				b.err = b.store.describe("get", b.key, err)
				return 0, b.err
			}
			b.err = io.EOF
		case err != nil:
			b.err = b.store.describe("get", b.key, b.resume(b.watch.Explain(brokenBody(err))))
		}
		if n > 0 {
			return n, nil
		}
	}
	return 0, b.err
}

// finish reads on to the end of the last response, which is where an SDK compares its checksum.
func (b *body) finish(err error) error {
	defer b.endResponse()
	b.watch.Hurry(drainTime)
	if err == nil {
		var n int
		n, err = io.ReadFull(b.response, make([]byte, 1))
		if n > 0 {
			return errors.New("the server sent more bytes than it announced")
		}
	}
	if interrupted(err) || errors.Is(err, io.EOF) {
		return nil
	}
	return Failure(err)
}

// resume replaces a response that failed with cause.
func (b *body) resume(cause error) error {
	b.endResponse()
	if b.moved >= headway {
		b.failures = 0
	}
	b.moved = 0
	if b.version == "" && b.ctx.Err() == nil {
		return fmt.Errorf("%s, and it cannot be resumed, as the server gives neither ETag nor Last-Modified", cause.Error())
	}
	for {
		b.failures++
		if err := b.store.config.Retry.Pause(b.ctx, b.failures, cause); err != nil {
			return err
		}
		opts := store.GetOptions{Range: store.Range{Offset: b.next, Length: b.rest}, Version: b.version}
		obj, watch, err := b.store.attempt(b.ctx, b.key, opts)
		if errors.Is(err, fs.ErrNotExist) {
			// Half of an object must not be taken for an absent one.
			return store.ErrChanged
		} else if err != nil {
			cause = err
			continue
		}
		b.response, b.watch = obj.Body, watch
		if obj.Size != b.size {
			return store.ErrChanged
		}
		return nil
	}
}

func (b *body) endResponse() {
	if b.response == nil {
		return
	}
	b.watch.Hurry(drainTime)
	b.response.Close()
	b.watch.End()
	b.response = nil
}

func (b *body) Close() error {
	if b.err == nil && b.rest <= drainLimit {
		b.watch.Hurry(drainTime)
		_, _ = io.CopyN(io.Discard, b.response, b.rest+1)
	}
	b.endResponse()
	b.err = fs.ErrClosed
	return nil
}
