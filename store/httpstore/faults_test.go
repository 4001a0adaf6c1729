package httpstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/store"
)

// wantError wants err to hold the given words and to match kind, if that is not
// nil, and no other error that a caller acts on.
func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("the error is %v, want one that matches %v", err, kind)
	}
	for _, other := range []error{fs.ErrNotExist, fs.ErrPermission, store.ErrChanged, io.EOF} {
		if errors.Is(err, other) && !errors.Is(kind, other) {
			t.Errorf("the error %q matches %q", err, other)
		}
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error %q lacks %q", err, word)
		}
	}
}

// status answers with a page that repeats the request, as many servers do.
func status(code int, header ...string) quirk {
	return func(w http.ResponseWriter, r *http.Request, _ []byte) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		http.Error(w, r.RequestURI, code)
	}
}

// raw answers with text and resets the connection.
func raw(text string) quirk {
	return func(w http.ResponseWriter, r *http.Request, _ []byte) {
		if conn, _, err := w.(http.Hijacker).Hijack(); err == nil {
			_, _ = io.WriteString(conn, strings.ReplaceAll(text, "$URI", r.RequestURI))
			_ = conn.(*net.TCPConn).SetLinger(0)
			conn.Close()
		}
	}
}

// hangs never finishes the answer that next begins.
func hangs(next quirk) quirk {
	return func(w http.ResponseWriter, r *http.Request, data []byte) {
		next(w, r, data)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func silent(_ http.ResponseWriter, r *http.Request, _ []byte) { <-r.Context().Done() }

func replaced(next quirk) quirk {
	return func(w http.ResponseWriter, r *http.Request, data []byte) {
		next(w, r, bytes.Repeat([]byte{1}, len(data)))
	}
}

func TestPassingFaultsAreRetriedWithinBounds(t *testing.T) {
	data := noise(1000)
	for name, broken := range map[string]quirk{
		"408": status(408), "429": status(429), "500": status(500), "502": status(502), "503": status(503),
		"reset":                        raw(""),
		"short":                        cutAfter(10, honest),
		"short, weak ETag":             cutAfter(10, weak),
		"short, no ETag":               cutAfter(10, untagged),
		"short, Range ignored":         cutAfter(10, ignoresRanges),
		"short, gzip without a length": without("Content-Length", cutAfter(10, storesGzip)),
	} {
		for _, r := range []store.Range{{}, {Offset: 100, Length: 500}, {Offset: -500}} {
			t.Run(fmt.Sprint(name, "/", r), func(t *testing.T) {
				wantBytes(t, open(t, serve(t, data, broken, broken, broken, honest).URL), r, data)

				server := serve(t, data, broken)
				_, _, err := get(t, open(t, server.URL), "a/k", store.GetOptions{Range: r})
				wantError(t, err, nil, "a/k", "tried 6 times")
				if n := len(server.seen()); n > 12 {
					t.Errorf("%d requests were made", n)
				}
			})
		}
	}
}

func TestLastingRefusalsAreNotRetried(t *testing.T) {
	for _, test := range []struct {
		answer quirk
		opts   []Option
		kind   error
		word   string
	}{
		{status(404), nil, fs.ErrNotExist, "404"},
		{status(410), nil, fs.ErrNotExist, "410"},
		{status(401), nil, fs.ErrPermission, "the option MissingStatus for 401"},
		{status(403), nil, fs.ErrPermission, "the option MissingStatus for 403"},
		{status(403), []Option{MissingStatus(403)}, fs.ErrNotExist, "403"},
		{status(400), nil, nil, "400"},
		{status(204), nil, nil, "204"},
		{status(304), nil, nil, "304"},
		{status(429, "Retry-After", "3600"), nil, nil, "pause of 1h"},
		{status(503, "Date", "Mon, 01 Jan 2001 00:00:00 GMT", "Retry-After", "Mon, 01 Jan 2001 02:00:00 GMT"), nil, nil, "pause of 2h"},
		{status(200, "Content-Encoding", "br"), nil, nil, "Content-Encoding br"},
		{status(206), nil, nil, "Content-Range"},
		{status(206, "Content-Range", "bytes 9-2/100"), nil, nil, "Content-Range"},
		{status(206, "Content-Range", "bytes 50-54/100"), nil, nil, "when asked for"},
		{storesGzip, []Option{MaxBuffer(999)}, fault.ErrLimit, "999"},
	} {
		t.Run(test.word, func(t *testing.T) {
			server := serve(t, make([]byte, 1000), test.answer)
			_, _, err := get(t, open(t, server.URL, test.opts...), "a/k", store.GetOptions{})
			wantError(t, err, test.kind, "a/k", test.word)
			server.wantRanges(t, "all")
		})
	}
}

func TestABodyGoesOnWhereItBroke(t *testing.T) {
	data := noise(1000)
	server := serve(t, data, cutAfter(100, honest), status(503), cutAfter(200, honest), honest)
	wantBytes(t, open(t, server.URL), store.Range{Offset: -900}, data)
	server.wantRanges(t, "-900 200-999 200-999 400-999")

	// A transfer that makes headway outlasts the number of attempts.
	data = noise(3_000_000)
	wantBytes(t, open(t, serve(t, data, cutAfter(300_000, honest)).URL), store.Range{}, data)
}

func TestTwoVersionsAreNeverMixed(t *testing.T) {
	data := noise(1000)
	deaf := func(w http.ResponseWriter, r *http.Request, data []byte) {
		r.Header.Del("If-Match")
		honest(w, r, data)
	}
	for name, answer := range map[string]quirk{"strong": honest, "weak": weak, "If-Match ignored": deaf, "Range ignored": ignoresRanges, "gzip": storesGzip} {
		t.Run("between index and cells/"+name, func(t *testing.T) {
			index, _, err := get(t, open(t, serve(t, data, answer).URL), "a/k", store.GetOptions{Range: store.Range{Offset: -68}})
			must(t, err)
			cells := store.GetOptions{Range: store.Range{Length: 100}, Version: index.Version}
			_, _, err = get(t, open(t, serve(t, data, replaced(answer)).URL), "a/k", cells)
			wantError(t, err, store.ErrChanged, "a/k")
		})
	}
	for name, script := range map[string][]quirk{
		"strong":  {cutAfter(10, honest), replaced(honest)},
		"weak":    {cutAfter(10, weak), replaced(weak)},
		"deleted": {cutAfter(10, honest), status(404)},
	} {
		t.Run("within a body/"+name, func(t *testing.T) {
			_, _, err := get(t, open(t, serve(t, data, script...).URL), "a/k", store.GetOptions{})
			wantError(t, err, store.ErrChanged, "a/k")
		})
	}
	t.Run("between size and suffix", func(t *testing.T) {
		shorter := func(w http.ResponseWriter, r *http.Request, data []byte) { honest(w, r, data[:990]) }
		wantBytes(t, open(t, serve(t, data, status(400), shorter, honest).URL), store.Range{Offset: -68}, data)
	})
}

func TestRefusedSuffixesAreRemembered(t *testing.T) {
	data := noise(2_000_000)
	for want, answer := range map[string]quirk{
		"-4 0-0 1999996-1999999 0-0 1999996-1999999": refusesSuffixes(http.StatusBadRequest),
		"-4 1999996-1999999 0-0 1999996-1999999":     ignoresSuffixes,
		"-4 -4":                                      without("Accept-Ranges", ignoresRanges),
	} {
		server := serve(t, data, answer)
		s := open(t, server.URL)
		for range 2 {
			wantBytes(t, s, store.Range{Offset: -4}, data)
		}
		server.wantRanges(t, want)
	}
}

func TestAnIgnoredRangeHandsOverTheWholeObject(t *testing.T) {
	data := noise(2_000_000)
	server := serve(t, data, without("Accept-Ranges", ignoresRanges))
	o, got, err := get(t, open(t, server.URL), "a/k", store.GetOptions{Range: store.Range{Offset: -68}, AcceptWhole: true})
	must(t, err)
	if o.Offset != 0 || !bytes.Equal(got, data) {
		t.Errorf("the answer is %d bytes from %d on", len(got), o.Offset)
	}
	server.wantRanges(t, "-68")
	if encoding := server.seen()[0].Header.Get("Accept-Encoding"); encoding != "identity" {
		t.Errorf("Accept-Encoding is %q", encoding)
	}
}

func TestStalls(t *testing.T) {
	data := noise(1000)
	impatient := func(o *options) { o.config.Retry.Stall = 20 * time.Millisecond }
	persistent := func(o *options) { o.config.Retry.Attempts = 20 } // for a machine that stalls by itself
	for name, stalled := range map[string]quirk{"headers": silent, "body": hangs(cutAfter(10, honest))} {
		t.Run(name, func(t *testing.T) {
			wantBytes(t, open(t, serve(t, data, stalled, honest).URL, impatient, persistent), store.Range{}, data)

			_, _, err := get(t, open(t, serve(t, data, stalled).URL, impatient), "a/k", store.GetOptions{})
			wantError(t, err, nil, "a/k", "no progress for 20ms")

			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			o, err := open(t, serve(t, data, stalled).URL).Get(ctx, "a/k", store.GetOptions{})
			if err == nil {
				defer o.Body.Close()
				_, err = io.ReadAll(o.Body)
			}
			wantError(t, err, context.DeadlineExceeded, "a/k")
		})
	}
}

func TestConnectionsAreReused(t *testing.T) {
	const readers = 16
	var arrived sync.WaitGroup
	together := func(w http.ResponseWriter, r *http.Request, data []byte) {
		arrived.Done()
		arrived.Wait()
		honest(w, r, data)
	}
	data := noise(10_000)
	arrived.Add(readers)
	script := append(slices.Repeat([]quirk{together}, readers), status(404), status(500), ignoresRanges, storesGzip, honest)
	server := serve(t, data, script...)
	s := open(t, server.URL)
	for range 10 {
		var all sync.WaitGroup
		for i := range readers {
			all.Go(func() {
				o, err := s.Get(t.Context(), "a/k", store.GetOptions{Range: store.Range{Offset: 1, Length: 5000}})
				if err == nil {
					// Every other reader leaves its body unfinished.
					_, err = io.ReadFull(o.Body, make([]byte, 5000-i%2*4000))
					o.Body.Close()
				}
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
	connections := map[string]bool{}
	for _, r := range server.seen() {
		connections[r.RemoteAddr] = true
	}
	// A request may dial while a connection is on its way back to the pool.
	if len(connections) > 2*readers {
		t.Errorf("%d requests took %d connections", len(server.seen()), len(connections))
	}
}

func TestAnUntrustedCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { honest(w, r, []byte("x")) }))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, _, err := get(t, open(t, server.URL), "a/k", store.GetOptions{})
	wantError(t, err, nil, "a/k", "certificate")
	if strings.Contains(err.Error(), "tried") {
		t.Errorf("the error is %v", err)
	}
	wantBytes(t, open(t, server.URL, Client(server.Client())), store.Range{}, []byte("x"))
}
