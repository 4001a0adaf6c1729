package remote

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http/httptrace"
	"sync"

	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// lend lets send read part of value until it returns. net/http may go on
// reading a request's body after that, when the caller has its buffer back.
//
// The watch of ctx learns of the request's progress, if that is made with the context that send gets.
func lend(ctx context.Context, value store.Value, offset, length int64, send func(context.Context, *io.SectionReader) error) error {
	l := &loan{ctx: ctx, value: value}
	retry.AskBeforeCancelling(ctx, l.wire.moving)
	err := send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: l.wire.attach}), io.NewSectionReader(l, offset, length))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.value = nil
	if l.err != nil {
		// It would otherwise pass for a fault of the network, and be retried.
		return fmt.Errorf("reading the value: %w", l.err)
	}
	return err
}

type loan struct {
	ctx   context.Context
	wire  wire
	mu    sync.Mutex
	value io.ReaderAt
	err   error
}

func (l *loan) ReadAt(p []byte, offset int64) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.value == nil {
		return 0, fs.ErrClosed
	}
	n, err := l.value.ReadAt(p, offset)
	retry.Progress(l.ctx)
	if n == len(p) {
		return n, nil
	}
	l.err = storekit.Early(err)
	return n, l.err
}

// A wire is the connection of an upload. The system takes megabytes at once, so on a slow
// link minutes can pass in which the body is not read, and yet bytes arrive all the time.
type wire struct {
	mu        sync.Mutex
	conn      net.Conn
	delivered uint64 // at the last look
}

// chatter is more than the pings of an idle connection come to between two looks.
const chatter = 4 << 10

func (w *wire) attach(info httptrace.GotConnInfo) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.conn = info.Conn
	if secure, ok := w.conn.(*tls.Conn); ok {
		w.conn = secure.NetConn()
	}
	w.delivered = delivered(w.conn)
}

// moving reports whether the other end has received more since the last look.
func (w *wire) moving() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.delivered
	w.delivered = delivered(w.conn)
	return w.delivered > before+chatter
}
