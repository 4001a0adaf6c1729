package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/app/picture"
)

// serveAPI answers the viewer. These routes ship with the page that uses them, and
// may change in any release; viewer/api.js has the types of their answers.
//
//	site                          the store's name and the colour maps
//	node?path                     an array or a group, which may be an image
//	members?path&from&match       a page of a group's members
//	fit?path&start&count&step     the part of a window to open with
//	numbers?path&start&count&step the values to draw
//	names?path&start&count&step   the same for a label image, with 64-bit integers as they are
//	piece?path&start&count&step   the same for a line, as far as is quick to read
//	texts?path&start&count&step   the values, exactly
//	labels?path&at                some positions of a coordinate array
//	course?path                   which way a coordinate runs
//	dates?path&low&high&count     round dates for the scale of an array of times
//
// Values are what the stored numbers stand for, unless &raw is given. A failure is a status and a sentence for the user.
func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request, name string) {
	answer := map[string]func(context.Context, url.Values) (any, error){
		"site": s.site, "node": s.node, "members": s.members,
		"fit": s.fit, "numbers": s.numbers, "names": s.names, "piece": s.piece, "texts": s.texts,
		"labels": s.labels, "course": s.course, "dates": s.dates,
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
		w.Header().Set("Frame", url.PathEscape(string(head))) // a header has no encoding
		body = append(f.body, f.damaged...)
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
