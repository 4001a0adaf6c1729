package refstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// Errors here name keys and never a URL, which may hold a token.

// A document gathers a JSON file of references while it is read. The version may come
// last, so until then each member is also taken for a reference of version 0.
type document struct {
	scanner *scanner
	plain   refList // of version 0

	version, templates, gen jsondoc.Value
	refs                    refList
	malformedRefs           bool
}

// parse reads a JSON file of references. What its templates add may take up to o.maxDocument bytes.
func parse(ctx context.Context, src io.Reader, o options) (*packedIndex, error) {
	d := &document{scanner: newScanner(ctx, src, o.maxDepth)}
	if err := d.scanner.document(d.readMember); err != nil {
		return nil, err
	}
	if d.version == nil {
		if d.plain.err != nil {
			return nil, d.plain.err
		}
		return d.plain.finish(), nil
	}
	if n, _ := d.version.Int(); n != 1 {
		return nil, fmt.Errorf("%w: references of version %.20s", errors.ErrUnsupported, []byte(d.version))
	}
	if d.malformedRefs || !d.templates.IsNull() && !d.templates.IsObject() || !d.gen.IsNull() && !d.gen.IsList() {
		return nil, errors.New(`"refs" and "templates" have to be objects, and "gen" a list`)
	}
	if d.refs.err != nil {
		return nil, d.refs.err
	}
	if err := d.expand(ctx, o.maxDocument); err != nil {
		return nil, err
	}
	return d.refs.finish(), nil
}

func (d *document) readMember(name []byte) error {
	if string(name) == "refs" && d.scanner.peek() == '{' {
		return d.readRefs(name)
	}
	var v jsondoc.Value
	var err error
	if d.version == nil {
		v, err = d.plain.read(d.scanner, name)
	} else {
		v, err = d.scanner.value()
	}
	switch string(name) {
	case "version":
		d.version, d.plain = bytes.Clone(v), refList{}
	case "templates":
		d.templates = bytes.Clone(v)
	case "gen":
		d.gen = bytes.Clone(v)
	case "refs":
		d.refs, d.malformedRefs = refList{}, !v.IsNull()
	}
	return err
}

func (d *document) readRefs(name []byte) error {
	d.refs, d.malformedRefs = refList{}, false
	d.scanner.keep()
	err := d.scanner.members(func(key []byte) error {
		_, err := d.refs.read(d.scanner, key)
		return err
	})
	// In version 0 it is an inline document like any other. One too long to keep is no such thing.
	if text := d.scanner.release(); text != nil {
		d.plain.addInline(name, string(text))
	} else {
		d.plain.fail(name, errors.New(`it seems to hold references of version 1, but there is no "version"`))
	}
	return err
}

// expand applies the templates to the URLs, and adds the references of "gen".
func (d *document) expand(ctx context.Context, limit int64) error {
	e, err := newExpander(d.templates.Object(), limit)
	if err != nil {
		return err
	}
	if len(e.globals) > 0 { // without templates fsspec takes braces literally
		if key, err := d.refs.rewriteURLs(e.expand); err != nil {
			return referenceError(key, err)
		}
	}
	// A first pass keeps nothing, so that too much is refused before it takes memory.
	items, left := d.gen.List(), e.left
	if err := e.generate(ctx, items, func(generated) error { return nil }); err != nil {
		return err
	}
	e.left = left
	return e.generate(ctx, items, func(g generated) error {
		if g.whole {
			d.refs.addWhole([]byte(g.key), []byte(g.url))
			return nil
		}
		return d.refs.addSpan([]byte(g.key), []byte(g.url), g.offset, g.length)
	})
}
