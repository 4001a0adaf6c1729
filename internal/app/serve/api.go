package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
)

// serveAPI answers the viewer. These routes ship with the page that uses them, and
// may change in any release; viewer/api.js has the types of their answers.
//
//	site                          the store's name and the colour maps
//	node?path                     an array or a group
//	members?path&from             a page of a group's members
//	fit?path&start&count&step     the part of a window to open with
//	numbers?path&start&count&step the values to draw; &raw keeps the missing ones
//	texts?path&start&count&step   the values, exactly
//	labels?path&at                some positions of a coordinate array
//
// A failure is a status and a sentence for the user.
func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request, name string) {
	answer := map[string]func(context.Context, url.Values) (any, error){
		"site": s.site, "node": s.node, "members": s.members,
		"fit": s.fit, "numbers": s.numbers, "texts": s.texts, "labels": s.labels,
	}[name]
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	// Another site's page could not read the answer, but could still cause the work.
	if site := r.Header.Get("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" {
		http.Error(w, "these routes are private to the viewer", http.StatusForbidden)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), workTimeout)
	defer cancel()
	result, err := answer(ctx, r.URL.Query())
	var head []byte
	if err == nil {
		head, err = json.Marshal(result)
	}
	if err != nil {
		http.Error(w, display.WithFlags(err.Error()), statusOf(err))
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/json")
	body := head
	if f, ok := result.(*frame); ok && f.body != nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Frame", string(head))
		body = f.body
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // fails only if the client has gone
}

func (s *Server) site(context.Context, url.Values) (any, error) {
	type colormap struct {
		Name   string     `json:"name"`
		Colors [][3]uint8 `json:"colors"`
	}
	var maps []colormap
	for _, m := range picture.Colormaps() {
		out := colormap{Name: m.Name}
		for _, c := range m.Colors() {
			out.Colors = append(out.Colors, [3]uint8{c.R, c.G, c.B})
		}
		maps = append(maps, out)
	}
	return map[string]any{"name": s.Name, "colormaps": maps}, nil
}

// A refusal is a request that cannot be answered as it stands.
type refusal struct{ error }

func (refusal) Is(target error) bool { return target == fs.ErrInvalid }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// integers reads a parameter that lists numbers from 0 up.
func integers(q url.Values, name string) ([]int64, error) {
	list := []int64{}
	for text := range strings.FieldsFuncSeq(q.Get(name), func(r rune) bool { return r == ',' }) {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return nil, refuse("%s has to list whole numbers from 0 up", name)
		}
		list = append(list, int64(n))
	}
	return list, nil
}

// open returns the node at path, as it is now.
func (s *Server) open(ctx context.Context, path string) (*core.Node, error) {
	path, err := meta.CleanPath(path)
	if err != nil || reference.Climbs(path) {
		return nil, refusal{errors.New("the path has to stay within the store")}
	}
	root, err := s.root.get(ctx, "", func() (*core.Node, int, error) {
		n, err := s.env.Open(ctx, "")
		return n, 0, err
	})
	if err != nil {
		return nil, err
	}
	n, err := root.Child(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.handles.keep(n), nil
}

// array returns the array at path, as the viewer was last told of it.
func (s *Server) array(ctx context.Context, path string) (_ *core.Array, err error) {
	n := s.handles.find(path)
	if n == nil {
		if n, err = s.open(ctx, path); err != nil {
			return nil, err
		}
	}
	return n.Readable()
}

// handles keeps nodes from one request to the next, since cached chunks belong to a handle.
type handles struct {
	mu    sync.Mutex
	nodes map[string]*core.Node
}

const maxHandles = 256

func (h *handles) find(path string) *core.Node {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.nodes[path]
}

// keep returns the handle that it has on n if the documents are the same, and otherwise n.
func (h *handles) keep(n *core.Node) *core.Node {
	e := n.Entry()
	if !e.Array {
		return n
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if old := h.nodes[e.Path]; old != nil && bytes.Equal(old.Entry().Doc.Value(), e.Doc.Value()) && bytes.Equal(old.Entry().Attrs, e.Attrs) {
		return old
	}
	if h.nodes == nil || len(h.nodes) >= maxHandles {
		h.nodes = map[string]*core.Node{}
	}
	h.nodes[e.Path] = n
	return n
}
