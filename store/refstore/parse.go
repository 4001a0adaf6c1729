package refstore

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// Errors here name keys and never a URL, which may hold a token.

var errKey = errors.New("not a key below the store's root")

// parse returns the targets by key. What templates add may take up to limit bytes.
func parse(ctx context.Context, doc jsondoc.Object, limit int64) (map[string]reference.Target, error) {
	version := doc.Get("version")
	if version == nil {
		return parseRefs(doc, nil)
	}
	if n, _ := version.Int(); n != 1 {
		return nil, fmt.Errorf("%w: references of version %.20s", errors.ErrUnsupported, []byte(version))
	}
	refs, templates, gen := doc.Get("refs"), doc.Get("templates"), doc.Get("gen")
	if !refs.IsNull() && !refs.IsObject() || !templates.IsNull() && !templates.IsObject() || !gen.IsNull() && !gen.IsList() {
		return nil, errors.New(`"refs" and "templates" have to be objects, and "gen" a list`)
	}
	e, err := newExpander(templates.Object(), limit)
	if err != nil {
		return nil, err
	}
	urls := e
	if len(e.globals) == 0 {
		urls = nil // without templates fsspec takes braces literally
	}
	targets, err := parseRefs(refs.Object(), urls)
	if err != nil {
		return nil, err
	}

	// A first pass keeps nothing, so that too much is refused before it takes memory.
	left := e.left
	if err := e.generate(ctx, gen.List(), func(string, reference.Target) {}); err != nil {
		return nil, err
	}
	e.left = left
	return targets, e.generate(ctx, gen.List(), func(key string, t reference.Target) { targets[key] = t })
}

// parseRefs takes URLs literally if e is nil.
func parseRefs(refs jsondoc.Object, e *expander) (map[string]reference.Target, error) {
	urls := map[string]string{} // most references share a few
	expand := func(text string) (url string, err error) {
		url, known := urls[text]
		if !known {
			url = text
			if e != nil {
				url, err = e.expand(text)
			}
			urls[text] = url
		}
		return url, err
	}
	targets := make(map[string]reference.Target, len(refs))
	for _, ref := range refs {
		target, err := parseTarget(ref.Value, expand)
		if !store.ValidKey(ref.Name) {
			err = errKey
		}
		if err != nil {
			return nil, fmt.Errorf("the reference %.100q: %w", ref.Name, err)
		}
		targets[ref.Name] = target
	}
	return targets, nil
}

func parseTarget(v jsondoc.Value, expand func(string) (string, error)) (reference.Target, error) {
	if v.IsObject() {
		return reference.Inline(string(v)), nil
	}
	if text, ok := v.Text(); ok {
		data, err := decodeInline(text)
		return reference.Inline(data), err
	}
	malformed := func() (reference.Target, error) {
		return reference.Target{}, errors.New("not a string, an object, [url] or [url, offset, length]")
	}
	items := v.List()
	if len(items) != 1 && len(items) != 3 {
		return malformed()
	}
	url, ok := items[0].Text()
	if !ok {
		return malformed()
	}
	url, err := expand(url)
	if err != nil || len(items) == 1 {
		return reference.Whole(url), err
	}
	offset, hasOffset := items[1].Int()
	length, hasLength := items[2].Int()
	if !hasOffset || !hasLength {
		return malformed()
	}
	return reference.Span(url, offset, length)
}

// decodeInline returns the bytes that inline text stands for.
func decodeInline(text string) (string, error) {
	encoded, ok := strings.CutPrefix(text, "base64:")
	if !ok {
		return text, nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	return string(data), err
}
