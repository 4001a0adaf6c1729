// Package serve publishes a store over HTTP, read-only:
//
//	/data/KEY  the store's objects, as a plain web server would give them
//	/          the viewer, whose files are embedded from the folder viewer
//	/api/...   metadata and decoded values, private to the viewer
//
// The folder browser holds the viewer's test and lint settings, in a module of its own.
package serve

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"log"
	"net"
	"net/http"
	"runtime"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

const (
	maxConnections = 1024
	maxRequests    = 128 // the others wait

	headerTimeout = 10 * time.Second
	stallTimeout  = time.Minute // for a client that neither asks nor reads
	workTimeout   = 2 * time.Minute
	shutdownGrace = 2 * time.Second

	// cacheAge is how long the viewer may show a chunk that has been overwritten.
	cacheAge = time.Minute
)

//go:embed viewer
var embedded embed.FS

// Config is what a server can be told.
type Config struct {
	Name    string   // of the store, for the viewer's title
	Origins []string // whose pages may read /data/; "*" is any
	Options []zarr.Option

	// Image is the one that the store is a level of, or nil. The server itself reads nothing above the store.
	Image *meta.Node

	// Warn is told of failures that a client sees only as a status. It may be nil.
	Warn func(error)
}

// A Server serves one store.
type Server struct {
	Config
	store store.Store
	env   *core.Env

	requests budget.Limit
	reading  *scan.Job

	// Long lines are read under limits of their own, so that a picture never waits for one.
	streaming *scan.Job
	streams   *budget.Budget

	documents memo[[]byte]
	root      memo[*core.Node]
	listings  memo[[]summary]
	handles   handles
}

// New returns a server for the hierarchy at the root of st. It fails if there is none.
func New(ctx context.Context, st store.Store, c Config) (*Server, error) {
	root, err := zarr.OpenNode(ctx, &rooted{st, optional.Methods{Of: st}}, "", append([]zarr.Option{zarr.WithCache(cacheBytes, cacheAge)}, c.Options...)...)
	if err != nil {
		return nil, err
	}
	if c.Warn == nil {
		c.Warn = func(error) {}
	}
	env := core.Of(root).Env()
	return &Server{
		Config: c, store: st, env: env,
		streaming: scan.NewJob(maxDecoded/2, nil),
		streams:   budget.New(int(env.Tree.Budget.Requests.Size()), max(runtime.GOMAXPROCS(0)/2, 1), 0),
		requests:  budget.NewLimit(maxRequests), reading: scan.NewJob(2*maxDecoded, nil),
	}, nil
}

// Serve answers requests on l until ctx ends, and then gives those under way a moment
// to finish. It closes l.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	handler := http.Handler(http.HandlerFunc(s.route))
	if IsLoopback(l) {
		handler = localOnly(handler)
	}
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return requests },
		ReadTimeout: headerTimeout, WriteTimeout: stallTimeout, IdleTimeout: stallTimeout, MaxHeaderBytes: 32 << 10,
		DisableGeneralOptionsHandler: true, ErrorLog: log.New(warnings(s.Warn), "", 0),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(l, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(requests, shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace) // what is still open then is cut off
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// IsLoopback reports whether only this machine can reach l.
func IsLoopback(l net.Listener) bool {
	address, ok := l.Addr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}

// route does without http.ServeMux, which would answer ".." with a redirect.
func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	w = patient{w}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Cache-Control", "no-cache")

	key, isData := strings.CutPrefix(r.URL.Path, "/data/")
	if isData && s.share(w, r) {
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the store is served read-only", http.StatusMethodNotAllowed)
		return
	}
	if s.requests.Take(r.Context(), 1) != nil {
		panic(http.ErrAbortHandler)
	}
	defer s.requests.Give(1)
	if name, isAPI := strings.CutPrefix(r.URL.Path, "/api/"); isAPI {
		s.serveAPI(w, r, name)
	} else if isData {
		s.serveData(w, r, key)
	} else {
		serveViewer(w, r)
	}
}

const viewerPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func serveViewer(w http.ResponseWriter, r *http.Request) {
	name := "viewer" + r.URL.Path
	if r.URL.Path == "/" {
		name += "index.html"
	}
	file, err := fs.ReadFile(embedded, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// The system's table of types is not asked: on Windows it can call scripts plain text.
	types := map[string]string{"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[name[strings.LastIndexByte(name, '.')+1:]]+"; charset=utf-8")
	w.Header().Set("Content-Security-Policy", viewerPolicy)
	serveBytes(w, r, file)
}

// patient renews the deadline with each write, so that a large object may take any
// time as long as the client keeps reading.
type patient struct{ http.ResponseWriter }

func (p patient) renew() {
	_ = http.NewResponseController(p.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTimeout))
}

func (p patient) WriteHeader(status int) {
	p.renew()
	p.ResponseWriter.WriteHeader(status)
}

func (p patient) Write(data []byte) (int, error) {
	p.renew()
	return p.ResponseWriter.Write(data)
}

// warnings passes on what package http logs.
type warnings func(error)

func (warn warnings) Write(line []byte) (int, error) {
	warn(errors.New(strings.TrimSpace(string(line))))
	return len(line), nil
}
